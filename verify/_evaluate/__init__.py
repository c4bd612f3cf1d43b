"""Values and truth in one model: by exact arithmetic where it applies, else by enclosures.
A table of many scores goes to `tabular` first.

The model has no blanks. `model.values` has every parameter, and applies to the term or statement
as well as to the model's own formulas.
"""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from verify._core.build import conjuncts
from verify._core.evidence import Decision, Fails, Holds, Interval, NoValue, Undecided, Value
from verify._core.model import Model
from verify._core.terms import Statement, Term
from verify._evaluate import exact
from verify._evaluate.exact import is_quick
from verify._evaluate.submodels import has_many_scores, mentions, submodel_for
from verify._semantics.budget import GaveUp, Unsupported

__all__ = ["decide", "is_quick", "margin", "sample_of", "value", "where"]

if TYPE_CHECKING:
    from verify._evaluate.tabular.rows import Sample


def value(term: Term, model: Model, *, digits: int = 15) -> Value | NoValue | Undecided:
    """A closed term, to `digits` significant digits, or as many places around 0."""
    if has_many_scores(term, model):
        from verify._evaluate import tabular

        term = tabular.reduced(term, sample_of(model))
        with suppress(Unsupported):
            return tabular.value(term, sample_of(model), digits)
    with suppress(GaveUp):
        return exact.value(term, model, digits=digits)
    from verify._evaluate import balls

    return balls.value(term, model, digits=digits)


def decide(statement: Statement, model: Model, *, quick: bool = False) -> Decision:
    """Whether a closed statement is true. `quick` sets the small budget that suits a search."""
    costs, laws = mentions(statement)
    if costs and laws:
        return _decide(statement, model, quick)
    return _decide_once(statement, submodel_for(statement, model), quick)


def where(statement: Statement, variable: str, model: Model) -> tuple[Interval, ...] | Undecided:
    """The reals at which a statement with one free variable is true, in order."""
    if has_many_scores(statement, model):
        from verify._evaluate import tabular

        with suppress(Unsupported):
            return tabular.where(
                tabular.reduced(statement, sample_of(model)), variable, sample_of(model)
            )
    with suppress(GaveUp):
        return exact.where(statement, variable, model)
    from verify._evaluate import balls

    return balls.where(statement, variable, model)


def margin(statement: Statement, model: Model) -> float | None:
    """Untrusted: how near a statement is to failing, from 1 down to 0, and negative beyond."""
    with suppress(GaveUp):
        return exact.margin(statement, model)
    return None


@lru_cache(maxsize=2)
def sample_of(model: Model) -> "Sample":
    """A model of tables as `tabular` takes it, with the means to ask about its cost."""
    from verify._evaluate.tabular.rows import Sample

    return Sample(model, decide, value)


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


_decide_once = lru_cache(maxsize=1024)(_decide)


def _decide_part(statement: Statement, model: Model, quick: bool) -> Decision:
    if not has_many_scores(statement, model):
        return _interpreted(statement, model, quick)
    from verify._evaluate import tabular

    reduced = tabular.reduced(statement, sample_of(model))
    try:
        decision: Decision = tabular.decide(reduced, sample_of(model))
    except Unsupported:
        decision = _interpreted(reduced, model, quick)
    if isinstance(decision, Undecided) or tabular.is_exact(statement, sample_of(model)):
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
