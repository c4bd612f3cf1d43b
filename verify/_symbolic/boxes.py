"""Signs by interval arithmetic: on a box around a region, by bisection, and at sample points."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from math import inf, isfinite, isinf, pow
from random import Random

import sympy as sp

from verify._semantics.budget import Budget, Unsupported
from verify._symbolic.bridge import Expr
from verify._symbolic.enclosures import LINE, Box, Interval, Program, plus, times
from verify._symbolic.facts import ANY, NOT_NEGATIVE, NOT_POSITIVE, Fact, Signs

_OPERATIONS_A_STEP = 200
_OPERATIONS_A_SLOPE = 4
_HALVINGS_A_VARIABLE = 18
_DRAWS, _SAMPLES = 120, 24
_SHARES = (1e-3, 0.03, 0.15, 0.3, 0.45, 0.5, 0.55, 0.7, 0.85, 0.97, 0.999)


def signs_of(values: Interval) -> Signs:
    lower, upper = values
    possible = lower < 0, lower <= 0 <= upper, upper > 0
    return frozenset(sign for sign, it in zip((-1, 0, 1), possible, strict=True) if it)


class Boxes:
    """The points that meet some facts, each of which is smooth where those before it hold."""

    def __init__(self, facts: Sequence[Fact], variables: Sequence[Expr], effort: Budget) -> None:
        self.facts, self.variables, self.effort = facts, tuple(variables), effort
        self._conditions = self._program(*(fact for fact, _ in facts))
        self._bounds = [
            (index, side, self._program(end))
            for index, x in enumerate(variables)
            for fact in facts
            for side, end in _solved(fact, x)
        ]

    def _program(self, *exprs: Expr) -> Program:
        return _program(exprs, self.variables)

    def _run(self, program: Program, box: Box) -> list[Interval]:
        self.effort.spend((5 + len(program)) / _OPERATIONS_A_STEP)
        return program(box)

    def _enclosure(self, program: Program, box: Box) -> Interval:
        return self._run(program, box)[program.places[0]]

    def _narrowed(self, box: Box) -> list[Interval] | None:
        """A box that still holds all the points in this one, or None if there are none."""
        found = list(box)
        for index, side, end in self._bounds:
            (lower, upper), (least, most) = found[index], self._enclosure(end, found)
            found[index] = (max(lower, least), upper) if side > 0 else (lower, min(upper, most))
            if found[index][0] > found[index][1] or inf in (found[index][0], -found[index][1]):
                return None
        return found

    @cached_property
    def hull(self) -> list[Interval]:
        box = [LINE] * len(self.variables)
        for _ in self.variables:
            box = self._narrowed(box) or box
        return box

    def _signs(self, box: Box) -> Iterator[tuple[Signs, Signs]]:
        """For each fact, the signs that it may have in the box and those that it should have."""
        values = self._run(self._conditions, box)
        for place, (_, allowed) in zip(self._conditions.places, self.facts, strict=True):
            yield signs_of(values[place]), allowed

    def _is_inside(self, box: Box) -> bool:
        return all(signs <= allowed for signs, allowed in self._signs(box))

    def possible_signs(self, expr: Expr) -> Signs:
        return signs_of(self._enclosure(self._program(expr), self.hull))

    def is_within(self, expr: Expr, size: float) -> bool:
        return max(map(abs, self._enclosure(self._program(expr), self.hull))) < size

    @cached_property
    def samples(self) -> list[Box]:
        """Points that certainly meet the facts, some of them near the ends."""
        random = Random(0)

        def drawn() -> Box:
            box = self.hull
            for index in range(len(box)):
                box = self._narrowed(box) or box
                x = _at_share(box[index], random.choice(_SHARES) * random.uniform(0.999, 1))
                box = [*box[:index], (x, x), *box[index + 1 :]]
            return box

        return list(islice(filter(self._is_inside, (drawn() for _ in range(_DRAWS))), _SAMPLES))

    def sampled(self, expr: Expr) -> Iterator[tuple[Box, int]]:
        """Each sample at which the expression is certainly not 0, with its sign there."""
        program = self._program(expr)
        for point in self.samples:
            if 0 not in (signs := signs_of(self._enclosure(program, point))):
                yield point, min(signs)

    def seen_signs(self, expr: Expr) -> Signs:
        seen = frozenset[int]()
        with suppress(Unsupported):
            for _, sign in self.sampled(expr):
                if len(seen := seen | {sign}) == 2:
                    break
        return seen

    def may_vanish(self, expr: Expr) -> bool:
        """Whether it can't be told from 0 at a few samples."""
        with suppress(Unsupported):
            program = self._program(expr)
            return all(0 in signs_of(self._enclosure(program, at)) for at in self.samples[:4])
        return False

    def exception(self, expr: Expr, sign: int, steps: float) -> Box | None:
        """A point at which the expression has the opposite sign, or None if it is certain to have
        this one everywhere. The box with the worst enclosure is halved first, so that where there
        is no slack the search soon gives up."""
        function = sign * expr
        value = self._program(function)
        self.effort.spend(len(value) * len(self.variables) / _OPERATIONS_A_SLOPE)
        stop = self.effort.steps - steps
        slopes = self._program(function, *(function.diff(x) for x in self.variables))
        pending = [(self.hull, 0, self._lowest(value, slopes, self.hull))]
        while pending:
            box, depth, (lowest, index) = pending.pop()
            if lowest > 0:
                continue
            centre = _centre(box)
            if self._enclosure(value, centre)[1] < 0 and self._is_inside(centre):
                return centre
            if depth > _HALVINGS_A_VARIABLE * len(box) or self.effort.steps < stop:
                raise Unsupported("bisection could not tell a quantity from 0")
            index = depth % len(box) if index is None or depth % 8 == 7 else index
            (lower, upper), middle, halves = box[index], centre[index][0], []
            for half in ((lower, middle), (middle, upper)):
                part = self._narrowed([*box[:index], half, *box[index + 1 :]])
                if part and all(signs & allowed for signs, allowed in self._signs(part)):
                    halves.append((part, depth + 1, self._lowest(value, slopes, part)))
            pending += sorted(halves, key=lambda each: -each[2][0])
        return None

    def _lowest(self, value: Program, slopes: Program, box: Box) -> tuple[float, int | None]:
        """A lower bound on a function in the box, and the variable that widens it most.

        Where the function is smooth on the whole box, the mean value theorem gives a second bound.
        It is taken from the lowest face along each variable in which the function is monotone.
        """
        if (lowest := self._enclosure(value, box)[0]) > 0:
            return lowest, None
        parts = self._run(slopes, box)
        if not all(isfinite(lower) and isfinite(upper) for lower, upper in parts):
            return lowest, None
        gradient = [parts[place] for place in slopes.places[1:]]
        base = [
            (lower, lower) if least >= 0 else (upper, upper) if most <= 0 else middle
            for (lower, upper), (least, most), middle in zip(
                box, gradient, _centre(box), strict=True
            )
        ]
        total, losses = self._enclosure(value, base), []
        for side, slope, (x, _) in zip(box, gradient, base, strict=True):
            total = plus(total, times(slope, plus(side, (-x, -x))))
            losses.append((slope[1] - slope[0]) * (side[1] - side[0]))
        return max(lowest, total[0]), losses.index(max(losses))


_program = lru_cache(maxsize=2000)(Program)


def _solved(fact: Fact, x: Expr) -> Iterator[tuple[int, Expr]]:
    """What a fact says that the variable is at least (side 1) or at most (side -1)."""
    expr, allowed = fact
    if allowed != ANY and x in expr.free_symbols:
        rest, own = expr.as_independent(x, as_Add=True)
        slope, variable = own.as_coeff_Mul(rational=True)
        for side, signs in ((1, NOT_NEGATIVE), (-1, NOT_POSITIVE)) if variable == x else ():
            if allowed <= signs:
                yield side * int(sp.sign(slope)), -rest / slope


def _at_share(side: Interval, share: float) -> float:
    """A point of the interval. An unbounded one is covered on the scale of its finite end."""
    lower, upper = side
    if isinf(lower) and isinf(upper):
        return (2 * share - 1) / pow(share * (1 - share), 0.4)
    if isinf(upper):
        return lower + (1 + abs(lower)) * pow(share / (1 - share), 0.7)
    if isinf(lower):
        return -_at_share((-upper, inf), 1 - share)
    return min(max(lower * (1 - share) + upper * share, lower), upper)


def _centre(box: Box) -> Box:
    points = [_at_share(side, 0.5) for side in box]
    if not all(map(isfinite, points)):
        raise Unsupported("a number is too large")
    return [(x, x) for x in points]
