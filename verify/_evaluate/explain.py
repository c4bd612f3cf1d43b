"""The few comparisons, with the value of each side, that make a statement false in a model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from verify import _evaluate
from verify._core import build
from verify._core.evidence import Fails, Failure, Holds, NoValue, Reading, Undecided, Value
from verify._core.model import Model
from verify._core.terms import (
    And,
    Compare,
    Continuous,
    Defined,
    Exists,
    Forall,
    Iff,
    Implies,
    Inf,
    Not,
    Or,
    Statement,
    Sup,
    Term,
)
from verify._core.tree import instantiate
from verify._evaluate.jumps import across_a_jump

_DIGITS = (15, 40, 120)


def explain(name: str, statement: Statement, model: Model, fails: Fails) -> Failure:
    """Check again that the statement is false at `fails.at`, and say which comparisons make it so.

    Raises ValueError if it is not certainly false there. A side whose value is a `NoValue` shows
    that the failure rests on something undefined. A jump is shown by the values just across it.
    """
    instance = instantiate(statement, fails.at)
    again = _evaluate.decide(instance, model)
    if not isinstance(again, Fails):
        raise ValueError(f"{name} is not certainly false at its witness")
    readings = dict.fromkeys(_readings(instantiate(instance, again.at), False, model))
    return Failure(name, {**again.at, **fails.at}, tuple(readings), again.exactly)


def _readings(statement: Statement, truth: bool, model: Model) -> Iterator[Reading]:
    """Why a statement has the truth value that it is known to have."""
    match statement:
        case Compare(_, Sup(_, And((_, Not(Defined())))), _) | Compare(
            _, _, Inf(_, And((_, Not(Defined()))))
        ):
            return  # That a missing derivative is not isolated is plain from its being reported.
        case Compare():
            yield from _reading(statement, truth, model)
        case Defined(term) if not truth:
            yield from _reading(Compare("==", term, term), False, model)
        case Continuous() if not truth and (sides := across_a_jump(statement, model)):
            if _truth(level := Compare("==", *sides), model) is False:
                yield from _reading(level, False, model)
        case Not(inner):
            yield from _readings(inner, not truth, model)
        case Implies(premise, consequence):
            yield from _readings(Or((build.negate(premise), consequence)), truth, model)
        case And(parts) | Or(parts):
            if truth != isinstance(statement, And):
                parts = _deciding(parts, truth, model)
            for part in parts:
                yield from _readings(part, truth, model)
        case Iff(left, right) if (first := _truth(left, model)) is not None:
            yield from _readings(left, first, model)
            yield from _readings(right, first == truth, model)
        case Forall() if not truth:
            if at := _witness(statement, model):
                yield from _readings(instantiate(statement, at), False, model)
        case Exists(variables, limits, body) if truth:
            yield from _readings(Forall(variables, limits, build.negate(body)), False, model)


def _deciding(parts: tuple[Statement, ...], truth: bool, model: Model) -> tuple[Statement, ...]:
    """The first part with this truth value, since one is enough to settle the whole."""
    return next(((part,) for part in parts if _truth(part, model) is truth), ())


def _truth(statement: Statement, model: Model) -> bool | None:
    decision = _evaluate.decide(statement, model)
    return None if isinstance(decision, Undecided) else isinstance(decision, Holds)


def _witness(statement: Statement, model: Model) -> Mapping[str, Term]:
    decision = _evaluate.decide(statement, model)
    return decision.at if isinstance(decision, Fails) else {}


def _reading(comparison: Compare, truth: bool, model: Model) -> Iterator[Reading]:
    """The comparison with enough digits to tell its sides apart, if both have a value."""
    found: Reading | None = None
    for digits in _DIGITS:
        left = _evaluate.value(comparison.left, model, digits=digits)
        right = _evaluate.value(comparison.right, model, digits=digits)
        if isinstance(left, Undecided) or isinstance(right, Undecided):
            break
        reading = Reading(
            comparison.relation, comparison.left, comparison.right, left, right, truth
        )
        if _is_clear(left, right):
            found = reading
            break
        # Sides that never come apart are a tie, which more digits would only clutter.
        found = found or reading
    if found:
        yield found


def _is_clear(left: Value | NoValue, right: Value | NoValue) -> bool:
    if isinstance(left, NoValue) or isinstance(right, NoValue):
        return True
    is_same = left.exact is not None and left.exact == right.exact
    return is_same or left.upper < right.lower or right.upper < left.lower
