"""Sequential linear programming over a family's unknowns.

Each step solves the linear program that the gradients give, within a trust region. A claim is
linear in the laws when the cost is held still, and the other way round, so a step in one of those
blocks is exact and goes straight to a vertex. A step in all the unknowns also moves the parameters
and thresholds, and is followed by Newton steps back onto the constraints.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import product

import numpy as np

from verify._core.build import ZERO, add, div, negate, num, sub
from verify._core.terms import Add, Call, Compare, If, Mean, Num, Statement, Term, Truth
from verify._core.tree import free, substitute, walk
from verify._extremal import simplex
from verify._extremal.clauses import Clause
from verify._extremal.families import Family
from verify._extremal.floats import Member, Scope
from verify._extremal.jets import Array, Jet, finite
from verify._semantics.budget import Budget, Unsupported

TOLERANCE = 1e-9
# A strict comparison gets only this share of the room if it is aimed at, or is one of many.
_TIGHT = 1e-3
# What a violation costs when the constraints are restored, and a move when the aim is improved.
_PENALTY, _DRAG = 1e4, 1e-7
_FLATTEST, _STEEPEST = 1e-6, 1e8
_CYCLES, _BACKTRACKS, _NEWTON_STEPS = 14, 3, 6
_STEPS_A_PROGRAM, _ENTRIES_A_STEP = 50, 150


@dataclass(frozen=True)
class Rows:
    """Slacks that must not be negative, with their gradients."""

    values: Array
    gradients: Array

    @property
    def violation(self) -> float:
        return -float(self.values.min(initial=0))


@dataclass(frozen=True)
class Iterate:
    """A point, with the constraints and the aim linearised there."""

    x: Array
    constraints: Sequence[Rows]
    aim: Rows
    barred: Array

    @property
    def value(self) -> float:
        return float(self.aim.values.min(initial=np.inf))

    def demands(self, floor: float | None) -> list[Rows]:
        """The constraints, and with a floor also that the aim stays above it."""
        aim = [] if floor is None else [Rows(self.aim.values - floor, self.aim.gradients)]
        return [*self.constraints, *aim]

    def violation(self, floor: float | None = None) -> float:
        return sum(each.violation for each in self.demands(floor))


@dataclass
class Program:
    """Maximise `objective`, or else the least slack of the clauses that are aimed at, subject to
    the other clauses. With `relative`, such a slack is a share of the sizes of its two sides, so
    that nothing is gained by making both small."""

    family: Family
    clauses: list[Clause]
    objective: Term | None
    room: float
    relative: bool
    budget: Budget
    # The columns of atoms that must get no mass.
    barred: list[int] = field(default_factory=list)

    def at(self, x: Array) -> Iterate:
        x = np.clip(x, self.family.lower, self.family.upper)
        x[abs(x) < 1e-13] = 0
        member = Member(self.family, x, self.budget)
        member.barred[self.barred] = True
        nothing = Rows(np.zeros(0), np.zeros((0, len(x))))
        constraints = [
            nothing,
            *(self._total(x, each.columns) for each in self.family.laws.values()),
        ]
        aims = [nothing]
        with np.errstate(all="ignore"):
            scope = member.scope()
            for clause in [each for each in self.clauses if not each.is_lazy]:
                try:
                    (aims if clause.aimed else constraints).append(self._rows(scope, clause))
                except Unsupported:
                    if clause.aimed:
                        raise
                    self.clauses.remove(clause)  # The evaluator will still ask for it.
            if self.objective is not None:
                found = scope.term(self.objective)
                defined = Jet(np.where(np.isnan(found.value), -np.inf, found.value), found.gradient)
                aims.append(Rows(*_flat(defined, np.array(True), len(x))))
        return Iterate(x, constraints, _stacked(aims), member.barred)

    def restored(
        self,
        point: Iterate,
        *,
        floor: float | None = None,
        fixed: Mapping[int, float] | None = None,
        patient: bool = False,
        tolerance: float = TOLERANCE,
    ) -> Iterate | None:
        """A point near this one that meets the constraints, and has the `fixed` values. Unless
        `patient`, it gives up as soon as the linearised constraints can't all be met."""
        radius = 2.0
        for _ in range(_NEWTON_STEPS * (3 if patient else 1)):
            moves = {k: v - point.x[k] for k, v in (fixed or {}).items()}
            before, jump = point.violation(floor), max(map(abs, moves.values()), default=0)
            if before <= tolerance and jump <= 1e-13:
                return point
            lower, upper = self._region(point, radius)
            for column, move in moves.items():
                lower[column] = upper[column] = move
            found = self._repair(point.demands(floor), lower, upper, min(1, max(before, jump)))
            if found is None or found[1] > (0.99 * before if patient else tolerance + before / 100):
                return None
            moved = self.at(point.x + found[0])
            if jump > 1e-13 or moved.violation(floor) < before:
                point = moved
            elif patient:
                radius = float(abs(found[0] / self._scales(point)).max()) / 4
            else:
                return None
        return None

    def ascended(
        self, point: Iterate, enough: float, precision: float, *, jointly: bool = True
    ) -> Iterate:
        """A local maximum to about this precision, or the first point with `enough`. Unless
        `jointly`, the parameters and thresholds stay where they are."""
        everything = np.arange(len(point.x))
        blocks = [x for x in self.family.blocks if len(x) < len(everything)]
        blocks += [everything] * jointly
        radii, coarsest = [1.0] * len(blocks), precision
        for _ in range(_CYCLES):
            before, hope = point.value, 0.0
            if self.objective is None:  # Near 0, a small gain may be all that is missing.
                precision = min(coarsest, max(abs(before) / 50, coarsest / 1000))
            for index, block in enumerate(blocks):
                if point.value >= enough:
                    return point
                point, radii[index], hope = self._stepped(point, block, radii[index], precision)
            if not point.value - before > precision and hope <= precision:
                break
        return point

    def on_face(self, point: Iterate) -> "Program | None":
        """The program in which the atoms in use keep their side of each test inside a mean, and no
        other atom is used. Nothing jumps there, so a step can go right up to a tie."""
        family, sides = self.family, []
        trees = [
            *(x.body for x in self.clauses if not x.variables),
            *filter(None, [self.objective]),
        ]
        means = dict.fromkeys(x for tree in trees for x in walk(tree) if isinstance(x, Mean))
        known = {*family.scalars, *family.given.values}
        with np.errstate(all="ignore"):
            scope = Member(family, point.x, self.budget).scope()
            for mean in (each for each in means if each.law in family.laws):
                tests = [each.test for each in walk(mean.body) if isinstance(each, If)]
                for test, atom in product(tests, family.laws[mean.law].used(point.x)):
                    there = substitute(test, {mean.variable: Num(atom)})
                    if free(there) <= known and not isinstance(there, Truth):
                        sides.append(there if scope.truth(there) else negate(there))
        clauses = [*self.clauses, *(Clause("", x, is_instance=True) for x in dict.fromkeys(sides))]
        atoms = (k for law in family.laws.values() for k in law.columns[: len(law.atoms)])
        barred = [column for column in atoms if point.x[column] <= 0]
        return replace(self, clauses=clauses, barred=barred) if sides else None

    def _rows(self, scope: Scope, clause: Clause) -> Rows:
        body = _relative(clause.body) if clause.aimed and self.relative else clause.body
        is_tight = clause.variables or clause.is_instance or clause.aimed
        room = self.room * (_TIGHT if is_tight else 1)
        if clause.variables:
            scope = scope.over(clause.variables, clause.range, body)
        # Near the end of its range a strict comparison may have little slack in every model.
        is_scaled = (
            is_tight and not clause.aimed and isinstance(body, Compare) and body.relation == "<"
        )
        slack, within = scope.slack(body, 0 if is_scaled else room), scope.truth(clause.range)
        axes = [scope.values[name].value for name in clause.variables]
        _, within, *_ = np.broadcast_arrays(slack.value, within, *axes)
        values, gradients = _flat(slack, within, len(scope.member.x))
        if not is_scaled:
            return Rows(values, gradients)
        scales = 1 / np.clip(abs(gradients).max(1), _FLATTEST, 1)
        return Rows(values * scales - room, gradients * scales[:, None])

    @staticmethod
    def _total(x: Array, columns: Array) -> Rows:
        """That a law's masses sum to 1."""
        row = np.zeros(len(x))
        row[columns] = 1
        return Rows(np.array([1, -1]) * (row @ x - 1), np.stack([row, -row]))

    def _scales(self, point: Iterate) -> Array:
        """A positive parameter moves by factors, and anything else by at least 1."""
        is_size = self.family.sizes & (point.x > 0)
        return np.where(is_size, np.maximum(point.x, 0.01), np.maximum(1, abs(point.x)))

    def _region(self, point: Iterate, radius: float) -> tuple[Array, Array]:
        """The least and the greatest move of each unknown."""
        reach = radius * self._scales(point)
        upper = np.where(point.barred, 0, self.family.upper)
        lower = np.maximum(self.family.lower - point.x, -reach)
        return lower, np.clip(upper - point.x, lower, reach)

    def _stepped(
        self, point: Iterate, block: Array, radius: float, precision: float
    ) -> tuple[Iterate, float, float]:
        """The point after a step, the next radius, and what a shorter step might still gain."""
        lower, upper = self._region(point, radius)
        still = np.ones(len(point.x), dtype=bool)
        still[block] = False
        lower[still] = upper[still] = 0
        if not np.isfinite(point.value) or (move := self._climb(point, lower, upper)) is None:
            return point, radius, 0
        for shortened in range(_BACKTRACKS):
            gain = (point.aim.values + point.aim.gradients @ move).min() - point.value
            if gain <= precision / 4:
                return point, radius, 0
            moved = self.restored(self.at(point.x + move))
            if moved and moved.value > point.value + gain / 100:
                return moved, radius if shortened else min(2 * radius, 4), gain
            move = move / 3
            radius = float(abs(move / self._scales(point)).max())
        return point, radius, gain / 3

    def _climb(self, point: Iterate, lower: Array, upper: Array) -> Array | None:
        rows = _stacked(point.constraints)
        matrix = np.concatenate([rows.gradients, point.aim.gradients])
        values = np.concatenate([np.maximum(rows.values, 0), point.aim.values - point.value])
        gain = np.where(np.arange(len(values)) < len(rows.values), 0.0, -1.0)[:, None]
        return self._solved(values, matrix, gain, np.array([-1.0]), lower, upper, _DRAG)

    def _repair(
        self, demands: Sequence[Rows], lower: Array, upper: Array, size: float
    ) -> tuple[Array, float] | None:
        """The shortest move that leaves the least violation, and that violation. The program is
        scaled to `size`, so that the solver's tolerance doesn't limit how small it gets."""
        rows = _stacked(demands)
        counts = [len(each.values) for each in demands]
        excuses = np.repeat(np.eye(len(demands)), counts, axis=0)
        lower, upper = (np.clip(each / size, -_PENALTY, _PENALTY) for each in (lower, upper))
        prices = np.full(len(demands), _PENALTY)
        found = self._solved(rows.values / size, rows.gradients, excuses, prices, lower, upper, 1)
        if found is None:
            return None
        move = found * size
        return move, sum(-(x.values + x.gradients @ move).min(initial=0) for x in demands)

    def _solved(
        self,
        values: Array,
        matrix: Array,
        extra: Array,
        prices: Array,
        lower: Array,
        upper: Array,
        drag: float,
    ) -> Array | None:
        """The move d and the e >= 0 with `values + matrix @ d + extra @ e >= 0` that minimise
        `prices @ e + drag*|d|`. The solver sees no row that can't bind, and no row twice."""
        base: Array = np.clip(0, lower, upper)
        moving = np.flatnonzero(lower < upper)
        values, matrix = values + matrix @ base, matrix[:, moving]
        up, down = (upper - base)[moving], (base - lower)[moving]
        worst = values - np.maximum(matrix, 0) @ down + np.minimum(matrix, 0) @ up
        rows = np.flatnonzero((worst < 0) | (extra < 0).any(1))
        whole = np.hstack([matrix[rows], -matrix[rows], extra[rows]])
        signature = whole @ np.cos(np.arange(whole.shape[1])) + values[rows]
        kept = np.unique(signature, return_index=True)[1]
        rows, whole = rows[kept], whole[kept]
        self.budget.spend(_STEPS_A_PROGRAM + whole.size / _ENTRIES_A_STEP)
        costs = np.concatenate([np.full(2 * len(moving), float(drag)), prices])
        ceilings = np.concatenate([up, down, np.full(len(prices), np.inf)])
        found = simplex.minimise(costs, whole, -values[rows], np.zeros(len(costs)), ceilings)
        if found is None:
            return None
        base[moving] += found[: len(moving)] - found[len(moving) : 2 * len(moving)]
        return base


def _flat(found: Jet, within: Array, width: int) -> tuple[Array, Array]:
    found = found.spread(within.shape)
    values = found.value[within]
    if found.gradient is None:
        return values, np.zeros((len(values), width))
    gradients = np.clip(finite(found.gradient[within]), -_STEEPEST, _STEEPEST)
    gradients[abs(gradients) < 1e-13] = 0
    return values, gradients


def _stacked(parts: Sequence[Rows]) -> Rows:
    values, gradients = [each.values for each in parts], [each.gradients for each in parts]
    return Rows(np.concatenate(values), np.concatenate(gradients))


@lru_cache(maxsize=256)
def _relative(body: Statement) -> Statement:
    if not isinstance(body, Compare):
        return body
    sides = [each for each in (body.left, body.right) if each != ZERO]
    if len(sides) == 1 and isinstance(sides[0], Add):
        sides = list(sides[0].terms)
    if len(sides) < 2:
        return body
    size = add(Num(Fraction(1, 10**6)), *(Call("abs", each) for each in sides))
    return Compare(body.relation, num(0), div(sub(body.right, body.left), size))
