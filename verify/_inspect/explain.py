"""The few comparisons, with the value of each side, that make a statement false in a model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from math import inf, isnan
from typing import TYPE_CHECKING

from verify import _evaluate
from verify._core import build, terms
from verify._core.build import all_of, compare, num
from verify._core.evidence import Fails, Failure, Holds, NoValue, Reading, Undecided, Value
from verify._core.model import Model
from verify._core.terms import Compare, Forall, Statement, Term, Var
from verify._core.tree import free, fresh, instantiate, substitute

_MOST_TRIED = 4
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
        case Compare(_, terms.Sup(_, terms.And((_, terms.Not(terms.Defined())))), _) | Compare(
            _, _, terms.Inf(_, terms.And((_, terms.Not(terms.Defined()))))
        ):
            return  # That a missing derivative is not isolated is plain from its being reported.
        case Compare():
            yield from _reading(statement, truth, model)
        case terms.Defined(term) if not truth:
            yield from _reading(Compare("==", term, term), False, model)
        case terms.Continuous() if not truth and (sides := _across_a_jump(statement, model)):
            if _truth(level := Compare("==", *sides), model) is False:
                yield from _reading(level, False, model)
        case terms.Not(inner):
            yield from _readings(inner, not truth, model)
        case terms.Implies(premise, consequence):
            yield from _readings(terms.Or((build.negate(premise), consequence)), truth, model)
        case terms.And(parts) | terms.Or(parts):
            if truth != isinstance(statement, terms.And):
                parts = _deciding(parts, truth, model)
            for part in parts:
                yield from _readings(part, truth, model)
        case terms.Iff(left, right) if (first := _truth(left, model)) is not None:
            yield from _readings(left, first, model)
            yield from _readings(right, first == truth, model)
        case Forall() if not truth:
            if at := _witness(statement, model):
                yield from _readings(instantiate(statement, at), False, model)
        case terms.Exists(variables, limits, body) if truth:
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


if TYPE_CHECKING:
    from verify._inspect.piecewise_formulas import Sketch

_STEP, _FAR = Fraction(1, 10**6), 10**6


def _across_a_jump(node: terms.Continuous, model: Model) -> tuple[Term, Term] | None:
    """The body at the two ends of a very short interval on which it is certainly not continuous.

    Floats propose places, and the evaluator confirms one.
    """
    # It loads `balls`, which is seldom needed.
    from verify._inspect.piecewise_formulas import sketch_of

    lo, hi = (
        end if isinstance(end, Fraction) else near + (_FAR if end > 0 else -_FAR)
        for end, near in zip(model.span, model.span.window, strict=True)
    )
    for name, body in _broken_lines(node, model):
        if (sketch := sketch_of(body, name, model, (lo, hi))) is None:
            continue
        is_open = len(node.variables) == 2 and name == node.variables[0]
        steps = (each for each in _steps(sketch) if not (is_open and each[1] == num(lo)))
        for _, start, stop in sorted(steps, key=lambda step: -step[0])[:_MOST_TRIED]:
            there = substitute(body, {name: terms.Max(start, terms.Min(Var(name), stop))})
            if isinstance(_evaluate.decide(terms.Continuous((name,), there), model), Fails):
                return substitute(body, {name: start}), substitute(body, {name: stop})
    return None


def _broken_lines(node: terms.Continuous, model: Model) -> Iterator[tuple[str, Term]]:
    """The body as a function of one variable, with any other fixed where that is not continuous."""
    if len(node.variables) == 1:
        yield node.variables[0], node.body
        return
    (l, t), (lo, hi) = node.variables, model.span.ends
    k = fresh("k", {l, t, *free(node.body), *model.values})
    person = [compare("<", lo, Var(k)), compare("<=", Var(k), hi)]
    threshold = [compare("<=", lo, Var(t)), compare("<=", Var(t), hi)]
    along_t = terms.Continuous((t,), substitute(node.body, {l: Var(k)}))
    if at := _quick_witness(Forall((k,), all_of(person), along_t), model).get(k):
        yield t, substitute(node.body, {l: at})
    # A likelihood never reaches `lo`, so a line of them stops at some k above it.
    along_l = terms.Continuous((l,), substitute(node.body, {l: terms.Max(Var(l), Var(k))}))
    if at := _quick_witness(Forall((t, k), all_of(threshold + person), along_l), model).get(t):
        yield l, substitute(node.body, {t: at})


def _quick_witness(statement: Forall, model: Model) -> Mapping[str, Term]:
    decision = _evaluate.decide(statement, model, quick=True)
    return decision.at if isinstance(decision, Fails) else {}


def _steps(sketch: Sketch) -> Iterator[tuple[float, Term, Term]]:
    """Short intervals at the break points, each with how much the term changes on it."""
    breaks = sketch.breaks
    for index, cut in enumerate(breaks):
        lower, upper = Fraction(cut.lower), Fraction(cut.upper)
        before, after = (round(lower / _STEP) - 1) * _STEP, (round(upper / _STEP) + 1) * _STEP
        points: list[tuple[Term, float]] = []
        if breaks[0].upper < before:
            points.append((num(before), sketch.height(before)))
        if cut.exact is not None:
            points.append((cut.exact, sketch.at_break(index)))
        if after < breaks[-1].lower:
            points.append((num(after), sketch.height(after)))
        for (start, first), (stop, second) in pairwise(points):
            if isnan(first) or isnan(second):
                yield (0 if isnan(first) and isnan(second) else inf), start, stop
            else:
                yield abs(second - first), start, stop
