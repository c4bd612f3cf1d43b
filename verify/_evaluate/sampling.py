"""Certified evaluation at chosen points, for a statement that can't be decided for all of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache, cached_property
from itertools import islice, pairwise, product
from typing import Any, ClassVar, Generic, TypeVar

from verify._core.shapes.goals import Goal, bounds
from verify._core.terms import Integral, Mean, Node, Statement, Term
from verify._core.tree import binding, children, free, walk
from verify._evaluate.rationals import intricacy, simplest
from verify._semantics.budget import GaveUp
from verify._semantics.interpreter import Interpreter

V = TypeVar("V")

_MOST_BREAKS = 12
_MOST_VALUES = 200
_TRIES_A_SAMPLE = 10
_SIXTEENTHS = [Fraction(step, 16) for step in (8, 4, 12, 2, 14, 6, 10, *range(1, 16, 2))]
_FAR = (Fraction(1, 4), 1, 4, 25, 1000)
_NEARNESS = [Fraction(1, 10**power) for power in (2, 3, 4, 6, 9)]


class Sampler(ABC, Generic[V]):
    """Looks for a point at which one statement fails, and counts those at which it holds."""

    patience: ClassVar[int]
    """How many samples the engine may give up on before the search ends."""

    def __init__(self, statement: Statement, most: int) -> None:
        self.statement, self.most = statement, most

    @abstractmethod
    def start(self) -> Interpreter[V]:
        """An interpreter for one sample."""

    @abstractmethod
    def fraction_near(self, constant: Any) -> Fraction:
        """A finite constant itself if it is rational, and otherwise a close fraction."""

    @abstractmethod
    def break_points(self, term: Term, variable: str) -> Iterable[V]:
        """Where the formula of a term of one variable changes."""

    def search(self, goal: Goal) -> Mapping[str, V] | int:
        """A point that meets the goal, or else the number of points that certainly don't."""

        def meets(at: dict[str, V]) -> dict[str, V] | None:
            return None if self.start().formula(**at).any_is(False, goal.conditions) else at

        points = islice(self.points(goal, len(goal.variables)), self.most)
        return self.first(points, meets, self.patience)

    @staticmethod
    def first(
        points: Iterable[dict[str, V]],
        witness: Callable[[dict[str, V]], Mapping[str, V] | None],
        patience: int,
    ) -> Mapping[str, V] | int:
        """The first witness, or else the number of points at which there is certainly none."""
        held = 0
        for point in points:
            try:
                if found := witness(point):
                    return found
                held += 1
            except GaveUp:
                if not (patience := patience - 1):
                    break
        return held

    def points(self, goal: Goal, count: int) -> Iterator[dict[str, V]]:
        """Values in range for the first `count` variables. Each variable's next value is tried
        with all the earlier values of the others."""
        names, later = goal.variables[:count], goal.variables[count:]
        ranges = Goal(goal.variables, goal.conditions[:-1])
        cheap = [x for x in ranges.conditions if free(x).isdisjoint(later) and not _is_costly(x)]

        def started(values: tuple[Fraction, ...]) -> tuple[Interpreter[V], dict[str, V]]:
            run = self.start()
            at = dict(zip(names, map(run.number, values), strict=False))
            return run.formula(**at), at

        @cache
        def choices(values: tuple[Fraction, ...]) -> list[Fraction]:
            run, at = started(values)
            return self._values(run, ranges.without(at), names[len(values)])

        for indices in islice(_by_largest_index(count), _TRIES_A_SAMPLE * self.most):
            values: tuple[Fraction, ...] = ()
            for index in indices:
                if index >= len(choices(values)):
                    break
                values += (choices(values)[index],)
            else:
                run, at = started(values)
                with suppress(GaveUp):
                    if not run.any_is(False, cheap):
                        yield at

    def _values(self, run: Interpreter[V], ranges: Goal, name: str) -> list[Fraction]:
        """One variable's values, the most telling first: the ends of its range, break points,
        points between those, and then points near them."""
        span = run.model.span
        lo, hi = span.window
        lower, upper = (self._bounds(run, ranges, name, side) for side in (-1, 1))
        start = max(lower, default=min([lo, *(end - 1 for end in upper if end <= lo)]))
        stop = min(upper, default=hi if start < hi else start + 1)
        if (width := stop - start) <= 0:
            return [start]
        cuts = sorted({start, stop, *(x for x in (lo, hi, *self._breaks) if start < x < stop)})
        grid = [start + width * share for share in _SIXTEENTHS]
        near_ends = [x for gap in _NEARNESS for x in (stop - width * gap, start + width * gap)]
        near_cuts = [x + side * width * gap for gap in _NEARNESS for x in cuts for side in (-1, 1)]
        middles = [simplest(*pair) for pair in pairwise(cuts)]
        ordered = [*cuts, *middles, *near_ends[:2], *grid[:7], *near_ends, *grid, *near_cuts]
        inside = [each for each in dict.fromkeys(ordered) if start <= each <= stop]
        if span.is_bounded:
            return [*inside, stop + width, start - width]
        # Beyond the window come the other break points, and points ever further out.
        far = [x for times in _FAR for x in (stop + width * times, start - width * times)]
        outside = [x for x in (*self._breaks, *far) if not start <= x <= stop]
        allowed = [x for x in outside if max(lower, default=x) <= x <= min(upper, default=x)]
        return [*inside[: len(cuts)], *allowed, *inside[len(cuts) :]]

    def _bounds(self, run: Interpreter[V], ranges: Goal, name: str, side: int) -> list[Fraction]:
        found = []
        for bound in bounds(ranges, name, side):
            with suppress(GaveUp):
                found.append(self.fraction_near(run.real(bound.term)))
        return found

    @cached_property
    def _breaks(self) -> list[Fraction]:
        """The simplest break points of the statement's means and integrals of one variable."""
        found: set[Fraction] = set()
        parameters = self.start().model.values.keys()
        for part in dict.fromkeys(walk(self.statement)):
            if isinstance(part, Mean | Integral) and len(names := free(part) - parameters) == 1:
                with suppress(GaveUp):
                    found.update(map(self.fraction_near, self.break_points(part, *names)))
        return sorted(found, key=lambda x: (intricacy(x), x))[:_MOST_BREAKS]


def _by_largest_index(count: int) -> Iterator[tuple[int, ...]]:
    for largest in range(_MOST_VALUES if count else 0):
        yield from (each for each in product(range(largest + 1), repeat=count) if largest in each)


def _is_costly(node: Node) -> bool:
    return bool(binding(node)[0] and free(node)) or any(map(_is_costly, children(node)))
