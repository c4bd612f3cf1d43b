"""The example that a claim gives for its assumptions. It is checked like any model."""

from collections.abc import Iterator
from dataclasses import replace

from verify._check.validity import false_regardless, refuse_values_out_of_range
from verify._core.build import ONE, OO, ZERO, L, T, all_of, compare, div, is_infinite
from verify._core.claim import Claim, Named
from verify._core.errors import InputError, Place
from verify._core.evidence import Fails, Undecided
from verify._core.model import Model
from verify._core.names import with_key
from verify._core.printing import show
from verify._core.terms import Cost, Forall, Mean, Var
from verify._evaluate import decide
from verify._language import is_boundedness
from verify._search import Findings, Search

_STEPS = 20_000


def from_example(claim: Claim, seed: int) -> Findings | str:
    """What the example shows, with whatever it leaves out filled in, or why it shows nothing.

    Raises InputError if it is certainly outside the class or breaks an assumption.
    """
    try:
        return _examined(claim, seed)
    except InputError as error:
        part = "at" if error.place.key == "parameters" else error.place.key
        raise InputError(
            error.cause, Place(claim.source.file, f"example.{part}".strip("."))
        ) from None


def _examined(claim: Claim, seed: int) -> Findings | str:
    assert claim.example is not None
    given = replace(claim, model=claim.model.overlaid(claim.example), example=None)
    refuse_values_out_of_range(given)
    for each, fails in false_regardless(given, claim.assumptions):
        at = ", ".join(f"{name} = {show(x)}" for name, x in fails.at.items())
        raise InputError(f"it breaks the assumption {each.name}{at and f' at {at}'}")
    search = Search(given, seed)
    found = search.draw(1)
    if not found.example and not given.is_one_model:
        found = search.solve_for_models(1, _STEPS)
    model = found.counterexample.model if found.counterexample else found.example
    if model is None:
        return "the example is not used, since it could not be shown to meet the assumptions"
    for each in _of_unknown_parts(claim, claim.example):
        match decide(each.statement, model):
            case Fails():
                raise InputError(f"it is outside the class of models, in which {each.gloss}")
            case Undecided():
                return f"the example is not used, since it could not be shown that {each.gloss}"
    return found


def _of_unknown_parts(claim: Claim, example: Model) -> Iterator[Named]:
    """What the class asks of an unknown part, beyond what it asks of a given one."""
    yield from (each for each in claim.standing if is_boundedness(each))
    (lo, hi), u = claim.model.span.ends, Var("u")
    for owner in example.costs if not is_infinite(lo) else ():
        cost, later = Cost(owner, lo, T), Cost(owner, lo, u)
        pairs = all_of([compare("<", lo, T), compare("<=", T, u), compare("<=", u, hi)])
        rises = [compare("<=", ZERO, cost), compare("<=", cost, later), compare("<", later, OO)]
        gloss = f"{with_key('cost', owner)} is bounded, and a cost from {show(lo)} too"
        yield Named("", "", Forall((T.name, u.name), pairs, all_of(rises)), gloss=gloss)
    for name, population in example.populations.items():
        if population.of_positives:
            mass = Mean(name, True, L.name, div(ONE, population.rate))
            gloss = f"{with_key('positives', name)} have a population of finite mass"
            yield Named("", "", compare("<", mass, OO), gloss=gloss)
