"""Values and truth in one model: by exact arithmetic where it applies, else by enclosures.
A table of many scores goes to `tabular` first.

The model has no blanks. `model.values` has every parameter, and applies to the term or statement
as well as to the model's own formulas.
"""

from contextlib import suppress
from dataclasses import replace

from verify._core.build import conjuncts
from verify._core.evidence import Decision, Fails, Holds, Interval, NoValue, Undecided, Value
from verify._core.model import Model
from verify._core.terms import Statement, Term
from verify._core.tree import free
from verify._evaluate import exact
from verify._evaluate.exact import is_quick
from verify._evaluate.submodels import Memory, context, has_many_scores, mentions
from verify._semantics.budget import GaveUp, Unsupported

__all__ = ["decide", "is_quick", "margin", "value", "where"]

_DECISIONS: Memory[Decision] = Memory(1024)


def value(term: Term, model: Model, *, digits: int = 15) -> Value | NoValue | Undecided:
    """A closed term, to `digits` significant digits, or as many places around 0."""
    if has_many_scores(term, model):
        from verify._evaluate import tabular

        term = tabular.reduced(term, model)
        with suppress(Unsupported):
            return tabular.value(term, model, digits)
    with suppress(GaveUp):
        return exact.value(term, model, digits=digits)
    from verify._evaluate import balls

    return balls.value(term, model, digits=digits)


def decide(statement: Statement, model: Model, *, quick: bool = False) -> Decision:
    """Whether a closed statement is true. `quick` sets the small budget that suits a search."""
    costs, laws = mentions(statement)
    if costs and laws:
        return _decide(statement, model, quick)
    key = (statement, quick, context(model, costs=costs, laws=laws, names=free(statement)))
    return _DECISIONS.get(key, lambda: _decide(statement, model, quick))


def where(statement: Statement, variable: str, model: Model) -> tuple[Interval, ...] | Undecided:
    """The reals at which a statement with one free variable is true, in order."""
    if has_many_scores(statement, model):
        from verify._evaluate import tabular

        with suppress(Unsupported):
            return tabular.where(tabular.reduced(statement, model), variable, model)
    with suppress(GaveUp):
        return exact.where(statement, variable, model)
    from verify._evaluate import balls

    return balls.where(statement, variable, model)


def margin(statement: Statement, model: Model) -> float | None:
    """Untrusted: how near a statement is to failing, from 1 down to 0, and negative beyond."""
    with suppress(GaveUp):
        return exact.margin(statement, model)
    return None


def _decide(statement: Statement, model: Model, quick: bool) -> Decision:
    doubts: list[Undecided] = []
    exactly = True
    for part in conjuncts(statement):
        match decision := _decide_part(part, model, quick):
            case Fails():
                return decision
            case Undecided():
                doubts.append(decision)
            case Holds():
                exactly = exactly and decision.exactly
    return min(doubts, key=lambda each: each.samples) if doubts else Holds(exactly)


def _decide_part(statement: Statement, model: Model, quick: bool) -> Decision:
    if not has_many_scores(statement, model):
        return _interpreted(statement, model, quick)
    from verify._evaluate import tabular

    reduced = tabular.reduced(statement, model)
    try:
        decision: Decision = tabular.decide(reduced, model)
    except Unsupported:
        decision = _interpreted(reduced, model, quick)
    if isinstance(decision, Undecided) or tabular.is_exact(statement, model):
        return decision
    return replace(decision, exactly=False)


def _interpreted(statement: Statement, model: Model, quick: bool) -> Decision:
    sampled = None
    with suppress(GaveUp):
        decision = exact.decide(statement, model, quick=quick)
        if not isinstance(decision, Undecided) or (quick and decision.samples):
            return decision
        sampled = decision
    from verify._evaluate import balls

    enclosed = balls.decide(statement, model, quick=quick)
    if sampled and isinstance(enclosed, Undecided) and enclosed.samples <= sampled.samples:
        return sampled
    return enclosed
