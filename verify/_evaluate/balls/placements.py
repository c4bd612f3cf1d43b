"""What can be said of points from the runs that they lie in, without knowing where in them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, product
from typing import TypeAlias

from verify._core.terms import And, Implies, Not, Or
from verify._evaluate.balls import extended
from verify._evaluate.balls.cells import Budget
from verify._evaluate.balls.forms import ZERO, Form
from verify._evaluate.balls.limits import Beyond
from verify._evaluate.exact.trends import Formula, Joined, Label, Order

Place: TypeAlias = tuple[int, int]
"""A point's run, and its rank among the points in that run."""

_ANY = frozenset([-1, 0, 1])


@dataclass(frozen=True)
class Run:
    """A point, or an interval on which each label is constant and each function is monotone.

    For each function, `slopes` has its direction inside, `jumps` the sign of its change on coming
    from the run before (None if unknown), and `beyond` its value if that is not a real number.
    A jump that can only go the way of the interval next to it may be given as 0.
    """

    lower: Form | None
    upper: Form | None
    labels: tuple[bool, ...]
    beyond: tuple[Beyond | None, ...]
    slopes: tuple[int, ...] | None
    jumps: tuple[int | None, ...] = ()


class Line:
    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        # Run i is entered by move 2*i, and crossed by move 2*i + 1.
        moves = [
            [move for run in runs for move in (run.jumps[f], run.slopes[f] if run.slopes else 0)]
            for f in range(len(runs[0].beyond))
        ]
        self.counts = [
            {way: [0, *accumulate(move in (way, None) for move in each)] for way in (-1, 1)}
            | {0: [0, *accumulate(move is None for move in each)]}
            for each in moves
        ]

    def placements(
        self, formula: Formula, count: int, budget: Budget, indices: tuple[int, ...] = ()
    ) -> Iterator[tuple[Place, ...]]:
        """Each way to put points in runs, but for those that the first few points rule out."""
        budget.spend()
        if len(indices) == count:
            yield from self._rankings(indices)
            return
        for index in range(len(self.runs)):
            longer = (*indices, index)
            if any(self.meets(formula, each) is not False for each in self._rankings(longer)):
                yield from self.placements(formula, count, budget, longer)
        budget.spend(len(self.runs) // 4)

    def _rankings(self, indices: tuple[int, ...]) -> Iterator[tuple[Place, ...]]:
        shared = [1 if self.runs[i].slopes is None else indices.count(i) for i in indices]
        for ranks in product(*map(range, shared)):
            places = tuple(zip(indices, ranks, strict=True))
            if all(not rank or (index, rank - 1) in places for index, rank in places):
                yield places

    def changes(self, function: int | None, left: Place, right: Place) -> frozenset[int | None]:
        """The signs that f(left) - f(right) may have. None stands for undefined."""
        way = (left > right) - (left < right)
        if function is None:
            return frozenset([way])
        first, last = (self.runs[index].beyond[function] for index, _ in (left, right))
        if first or last:
            return frozenset([extended.order(first or ZERO, last or ZERO, lambda _: 0)])
        start, stop = 2 * min(left, right)[0] + 1, 2 * max(left, right)[0] + 2
        fell, rose, unknown = (
            self.counts[function][each][stop] > self.counts[function][each][start]
            for each in (-1, 1, 0)
        )
        if way and (unknown or (fell and rose)):
            return _ANY
        return frozenset([way * (rose - fell)])

    def meets(self, formula: Formula, places: Sequence[Place]) -> bool | None:
        """Whether points in these places meet the formula, or None if more must be known."""
        match formula:
            case Label(_, point) if point >= len(places):
                return None
            case Order(_, _, left, right) if max(left, right) >= len(places):
                return None
            case Label(index, point):
                return self.runs[places[point][0]].labels[index]
            case Order(relation, function, left, right):
                changes = self.changes(function, places[left], places[right])
                truths = {extended.holds(relation, each) for each in changes}
                return truths.pop() if len(truths) == 1 else None
        assert isinstance(formula, Joined)
        parts = [self.meets(part, places) for part in formula.parts]
        if formula.connective in (Not, Implies):
            parts[0] = None if parts[0] is None else not parts[0]
        if formula.connective in (And, Or, Not, Implies):
            decisive = formula.connective is not And
            return decisive if decisive in parts else None if None in parts else not decisive
        return None if None in parts else parts[0] == parts[1]
