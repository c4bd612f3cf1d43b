"""Searching the parameters and the free variables one at a time, on plain fractions.

A value may be a term in `EPS`: just inside an open end or a jump, or on the way to infinity.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from random import Random
from typing import TypeAlias

from flint import fmpq

from verify._bound import numbers
from verify._bound.paths import SMALL
from verify._core.bounds import EPS
from verify._core.build import HALF, add, div, mul, num
from verify._core.model import Model
from verify._core.shapes.goals import Goal, bounds, conditions
from verify._core.terms import Statement, Term
from verify._core.tree import free, substitute

Values: TypeAlias = Mapping[str, Term]
Score: TypeAlias = Callable[[Values], fmpq | None]
"""None where the values are ruled out."""

_SHARES = tuple(fmpq(*each) for each in ((1, 2), (1, 4), (3, 4), (1, 8), (3, 8), (5, 8), (7, 8)))
_DISTANCES = tuple(fmpq(*each) for each in ((1, 1), (1, 2), (2, 1), (1, 4), (4, 1), (16, 1)))
_STEP, _GAIN = numbers.tiny(9), numbers.tiny(12)
_NO_MODEL = Model({}, {})
_SWEEPS = 4


def nearly(values: Values) -> dict[str, Term]:
    """The values at a small `EPS`."""
    return {name: substitute(x, {EPS.name: num(1, SMALL)}) for name, x in values.items()}


def best_values(
    names: Sequence[str], limits: Statement, score: Score, start: Values | None = None
) -> Values | None:
    """A point that no change in one value improves."""
    goal, scores = Goal(tuple(names), conditions(limits)), dict[tuple[Term, ...], fmpq | None]()

    def scored(values: Values) -> fmpq | None:
        if (key := tuple(values.values())) not in scores:
            scores[key] = score(nearly(values))
        return scores[key]

    starts = [start] if start is not None else _starts(goal)
    if (best := next((each for each in starts if scored(each) is not None), None)) is None:
        return None
    for _ in range(_SWEEPS if names[1:] else 1):
        before = best
        for name in names:
            best = {**best, name: _along(goal, name, best, scored)}
        if best == before:
            break
    return best


def inner_points(names: Sequence[str], limits: Statement) -> Iterator[Values]:
    """Plain points, spread over the inside of the limits."""
    goal, random = Goal(tuple(names), conditions(limits)), Random(0)
    while True:
        values: dict[str, Term] = {}
        for name in names:
            values[name] = random.choice(_candidates(goal, name, values)[:-2])
        yield values


def _starts(goal: Goal) -> Iterator[Values]:
    """Each value is chosen within the limits that the earlier ones leave."""
    for turn in range(9 * len(goal.variables) + 1):
        values: dict[str, Term] = {}
        for index, name in enumerate(goal.variables):
            options = _candidates(goal, name, values) or [HALF]
            values[name] = options[(turn + index * (turn // 3)) % len(options)]
        yield values


def _candidates(goal: Goal, name: str, values: Values) -> list[Term]:
    """The plainest first, and the ends last."""
    others = {each: x for each, x in values.items() if each != name}
    ends: dict[int, tuple[fmpq, Term]] = {}
    for side in -1, 1:
        for bound in bounds(goal.without(others), name, side):
            end = substitute(bound.term, others)
            end = add(end, mul(num(-side), EPS)) if bound.strict else end
            place = _place(end)
            if place is not None and (side not in ends or side * place < side * ends[side][0]):
                ends[side] = place, end
    plain = {side: numbers.near(x, numbers.tiny(15)) for side, (x, _) in ends.items()}
    if len(plain) == 2:
        inside = [plain[-1] + (plain[1] - plain[-1]) * share for share in _SHARES]
    else:
        ways = [(-side, x) for side, x in plain.items()] or [(1, fmpq(0)), (-1, fmpq(0))]
        inside = [x + way * each for each in _DISTANCES for way, x in ways] + [fmpq(0)] * (
            not plain
        )
    outer = (ends[side][1] if side in ends else div(num(side), EPS) for side in (1, -1))
    return [*map(numbers.term, inside), *outer]


def _place(value: Term) -> fmpq | None:
    small = nearly({"": value})[""]
    return None if free(small) else numbers.number(small, _NO_MODEL)


def _along(goal: Goal, name: str, values: Values, scored: Score) -> Term:
    def score(x: Term) -> fmpq | None:
        return scored({**values, name: x})

    def beats(x: Term, other: Term, by: fmpq = _GAIN) -> bool:
        first, second = score(x), score(other)
        return first is not None and (
            second is None or first > second + by * max(fmpq(1), abs(second))
        )

    best, options = values[name], _candidates(goal, name, values)
    for each in options:
        best = each if beats(each, best) else best
    places = sorted({x for each in (*options, best) if (x := _place(each)) is not None})
    cells, here = list(pairwise(places)), _place(best)
    # Bisect a neighbouring cell on the sign of the slope.
    for lower, upper in (cell for cell in cells if here in cell and cell[1] - cell[0] < 10**6):
        assert here is not None
        inwards = numbers.term(here + (_STEP if here == lower else -_STEP))
        if not beats(inwards, best, _GAIN * _STEP):
            continue
        while upper - lower > 8 * _STEP:
            x = numbers.between(lower + (upper - lower) / 16, upper - (upper - lower) / 16)
            middle, before, after = (numbers.term(x + side * _STEP) for side in (0, -1, 1))
            best = middle if beats(middle, best, 0 * _GAIN) else best
            if score(middle) is None or (
                beats(best, middle, numbers.tiny(3))
                and (place := _place(best))
                and lower <= place <= upper
            ):
                lower, upper = (lower, x) if (_place(best) or 0) < x else (x, upper)
            elif beats(after, middle, _GAIN * _STEP):
                lower = x
            elif beats(before, middle, _GAIN * _STEP):
                upper = x
            else:
                break
        else:
            edge = numbers.term(numbers.between(lower - _STEP, upper + _STEP))
            for each in (edge, *(add(edge, mul(num(side), EPS)) for side in (-1, 1))):
                best = each if beats(each, best, 0 * _GAIN) else best
    return best
