"""The exact set of parameters for which a claim holds.

In a family, closed forms decide every cell. With unknown parts, each direction has its own
evidence: counterexamples, or models that tend to an extreme, rule values out, and a proof covers
the rest.
"""

from dataclasses import replace
from functools import partial

from verify._check.journal import Journal
from verify._check.proving import assuming, concluding, proofs
from verify._check.settings import EVIDENCE, Settings
from verify._check.standing import established
from verify._check.workers import Routine, Stopped
from verify._core.bounds import End, Question, may_lack_value
from verify._core.build import FALSE, OO, TRUE, ZERO, all_of, compare, conjuncts, div, neg, sub
from verify._core.claim import Claim
from verify._core.dependencies import VALUES, needs
from verify._core.model import Model
from verify._core.terms import Compare, Forall, Num, Statement
from verify._core.tree import free, opened, substitute
from verify._core.verdict import Proved, Refuted, Result
from verify._search import Search

MOST_PARAMETERS = 3
_MOST_MODELS = 3


def own_parameters(claim: Claim) -> tuple[str, ...]:
    """An unknown share is a part of the model, unless the claim speaks of it."""
    return tuple(each for each in claim.open_parameters if each not in claim.shares)


def has_region(claim: Claim) -> bool:
    is_plain = not claim.existential and claim.model.features is None
    return is_plain and 0 < len(own_parameters(claim)) <= MOST_PARAMETERS


def region(result: Result, claim: Claim, settings: Settings) -> Routine[list[Statement]]:
    """The condition, if both directions are established. `claim` has no witness's values."""
    if isinstance(result.verdict, Proved):
        return [TRUE]
    found = result.verdict.counterexample.model if isinstance(result.verdict, Refuted) else None
    ways = [partial(_by_extremes, claim, settings), partial(_by_models, claim, found, settings)]
    for way in ways[claim.model.is_given :]:
        condition: Statement | Stopped | None = yield way
        if isinstance(condition, Statement):
            return [condition]
    return []


def _by_models(
    claim: Claim, model: Model | None, settings: Settings, _: Journal
) -> Statement | None:
    """Each counterexample's parts make a family. What none of them rules out may have a proof, and
    otherwise it has a new counterexample."""
    from verify._prove.family.region import not_refuted, shortened

    names = own_parameters(claim)
    condition: Statement = TRUE
    for _turn in range(_MOST_MODELS):
        if not (found := (model or claim.model.is_given) and not_refuted(_family(claim, model))):
            return None
        condition = shortened(all_of([condition, found[0]]), names, ranges_of(claim))
        if (claim.model.is_given and found[1]) or _suffices(claim, condition):
            return condition
        search = Search(assuming(claim, condition), settings.seed)
        if claim.model.is_given or not (other := search.draw(EVIDENCE).counterexample):
            return None
        model = other.model
    return None


def _family(claim: Claim, model: Model | None) -> Claim:
    """With the model's parts for the blanks. Where these leave the class, nothing is ruled out."""
    if model is None or claim.model.is_given:
        return claim
    values = {k: x for k, x in model.values.items() if k not in own_parameters(claim)}
    assumptions = (*claim.assumptions, *claim.in_class)
    return replace(claim, model=replace(model, values=values), assumptions=assumptions)


def ranges_of(claim: Claim) -> Statement:
    ranges = conjuncts(substitute(claim.ranges, claim.model.values))
    return all_of(each for each in ranges if free(each) <= {*own_parameters(claim)})


def _suffices(claim: Claim, condition: Statement) -> bool:
    return condition == FALSE or bool(established(assuming(claim, condition), proofs))


def _by_extremes(claim: Claim, settings: Settings, _: Journal) -> Statement | None:
    """For conclusions that each bound something with no parameter in it."""
    names = own_parameters(claim)
    given = all_of(each.statement for each in (*claim.assumptions, *claim.in_class))
    if VALUES in needs(given, claim.model, names):
        return None
    parts = [x for each in claim.conclusions for x in conjuncts(each.statement)]
    conditions = [_by_extreme(claim, each, settings) for each in parts]
    return None if None in conditions else all_of(filter(None, conditions))


def _by_extreme(claim: Claim, statement: Statement, settings: Settings) -> Statement | None:
    """The statement says that `size <= level*unit`, where only the level has parameters."""
    from verify._bound.forms import separated
    from verify._check.ends import find_end

    variables, limits, body = opened(substitute(statement, claim.model.values))
    if not isinstance(body, Compare) or body.relation not in ("<", "<="):
        return None
    names = own_parameters(claim)
    parts = separated(sub(body.right, body.left), claim.model, names)
    if not parts or free(limits) & {*names}:
        return None
    level, unit, size = parts
    for sign in (1, -1):
        level, unit = (level, unit) if sign > 0 else (neg(level), neg(unit))
        positive = (
            Forall(variables, limits, compare("<=", ZERO, unit))
            if variables
            else compare("<=", ZERO, unit)
        )
        if (
            unit.value > 0
            if isinstance(unit, Num)
            else established(concluding(claim, positive), proofs)
        ):
            break
    else:
        return None
    bare = _without_parameters(claim)
    question = bare and Question(bare, div(size, unit), variables, range=limits)
    end = question and find_end(question, settings)
    if not isinstance(end, End) or end.exact is None:
        return None
    if end.exact == OO:
        return FALSE
    is_strict = body.relation == "<"
    if is_strict and end.attained is None:
        return None
    condition = compare("<" if is_strict and end.attained else "<=", end.exact, level)
    # The end passes over models in which the ratio has no value, and the statement doesn't.
    is_whole = isinstance(unit, Num) and not may_lack_value(body)
    return condition if is_whole or _suffices(concluding(claim, statement), condition) else None


def _without_parameters(claim: Claim) -> Claim | None:
    """With any values for them, as the question doesn't depend on them."""
    found = Search(replace(claim, conclusions=()), 0).draw(1).example
    values = found and {name: found.values[name] for name in own_parameters(claim)}
    model = values and replace(claim.model, values={**claim.model.values, **values})
    return replace(claim, model=model, conclusions=()) if model else None
