"""Terms and statements in one member of a family, in floats and with gradients. It only proposes.

Each bound variable takes an array of values along a new first axis, so a subterm is computed once
for each combination of the variables that it has. A quantifier ranges over a few points, and an
integral is a Gauss rule between the break points that can be seen.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, mul

import numpy as np

from verify._core import terms
from verify._core.build import L, T, negate, sub
from verify._core.functions import FUNCTIONS, X, Y
from verify._core.laws import Atom, WithDensity
from verify._core.model import Mixture
from verify._core.shapes.goals import Goal, bounds, conditions
from verify._core.terms import Node, Statement, Term
from verify._core.tree import binding, children, free, walk
from verify._extremal import jets
from verify._extremal.families import CELLS, KNOT, Combination, Family, Masses
from verify._extremal.jets import Array, Jet, along, chain, constant, finite, select
from verify._extremal.windows import bulk
from verify._semantics.budget import Budget, Unsupported

# Numbers this close are equal, and this large is as good as infinite.
_TIE, _HUGE = 1e-11, 1e9
_STEP = 1e-5
_BESIDE = 1 / 2000
_FAR = 64.0
_ZOOMS, _ZOOM = 4, 16
_MOST_ENTRIES, _ENTRIES_A_STEP = 2e7, 3000
# How many points a variable ranges over, by the number of variables that are quantified together.
_POINTS = 48, 48, 20, 11, 7, 4
_SIXTEENTHS = [n / 16 for n in (8, 4, 12, 2, 14, 6, 10, *range(1, 16, 2))]
_GAUSS_NODES, _GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(3)
_UNDEFINED, _ZERO, _ONE = constant(math.nan), constant(0), constant(1)


class Member:
    """The member of a family at which the unknowns are `x`. `barred` collects the atoms at which
    the body of a mean has no value, and which must therefore get no mass."""

    def __init__(self, family: Family, x: Array, budget: Budget) -> None:
        self.family, self.x, self.budget = family, x, budget
        self.barred = np.zeros(len(x), dtype=bool)
        self._identity = np.eye(len(x))

    def unknown(self, columns: Array | int) -> Jet:
        return Jet(self.x[columns], self._identity[columns])

    def scope(self) -> Scope:
        empty = Scope(self, {})
        values = {name: empty.term(each) for name, each in self.family.given.values.items()}
        return Scope(self, values | {k: self.unknown(v) for k, v in self.family.scalars.items()})


class Scope:
    """Values for the variables, which lie along `depth` axes."""

    def __init__(self, member: Member, values: Mapping[str, Jet], depth: int = 0) -> None:
        self.member, self.values, self.depth = member, values, depth
        self._model, self._window = member.family.given, member.family.window
        self._far = _FAR * float(self._window.size)
        self._outer: Scope | None = None
        self._own: frozenset[str] = frozenset()
        self._known: dict[Term, Jet] = {}

    def let(self, values: Mapping[str, Jet], new_axes: int = 0) -> Scope:
        inner = Scope(self.member, {**self.values, **values}, self.depth + new_axes)
        # A parameter is also in the model's formulas, where `free` doesn't see it.
        if values.keys().isdisjoint((*self.member.family.parameters, *self._model.values)):
            inner._outer, inner._own = self, frozenset(values)
        return inner

    def term(self, node: Term) -> Jet:
        if self._outer and self._own.isdisjoint(free(node)):
            return self._outer.term(node)
        if (found := self._known.get(node)) is None:
            found = self._known[node] = self._spent(self._term(node))
        return found

    def truth(self, node: Statement) -> Array:
        return self.slack(node, None).value >= -_TIE

    def slack(self, node: Statement, room: float | None) -> Jet:
        """A number that is negative where the statement is false. A strict comparison must hold
        with `room` to spare. With None only the sign is wanted."""
        match node:
            case terms.Not(inner):
                return self._spent(self._slack(inner, False, room))
        return self._spent(self._slack(node, True, room))

    def over(self, names: Sequence[str], limits: Statement, body: Node) -> Scope:
        """The scope in which some variables range over their points, the first on the last axis."""
        goal = Goal(tuple(names), conditions(limits))
        count = _POINTS[min(self.depth + len(names) + _rank(body), len(_POINTS) - 1)]
        marks = self._marks(limits, body)
        values = {
            name: constant(along(self._points(goal, name, marks)[:count], self.depth + index))
            for index, name in enumerate(names)
        }
        return self._with_axes(values, [limits, body])

    def _spent(self, found: Jet) -> Jet:
        entries = found.value if found.gradient is None else found.gradient
        self.member.budget.spend(1 + entries.size / _ENTRIES_A_STEP)
        return found

    def _with_axes(self, values: Mapping[str, Jet], users: Sequence[Node]) -> Scope:
        inner = self.let(values, len(values))
        names = inner.values.keys() & frozenset[str]().union(*map(free, users))
        shape = np.broadcast_shapes(*(inner.values[name].value.shape for name in names))
        if math.prod(shape) * len(self.member.x) > _MOST_ENTRIES:
            raise Unsupported("it has too many variables at once")
        return inner

    # Terms

    def _term(self, node: Term) -> Jet:
        match node:
            case terms.Var(name):
                return self.values[name]
            case terms.Num(x) if abs(x) < 1e300:
                return constant(float(x))
            case terms.Add(parts):
                return reduce(add, map(self.term, parts))
            case terms.Mul(parts):
                return reduce(mul, map(self.term, parts))
            case terms.Div(top, bottom):
                return self.term(top) / self.term(bottom)
            case terms.Pow(base, exponent):
                return _power(self.term(base), self.term(exponent))
            case terms.Max(left, right):
                return jets.greater(self.term(left), self.term(right))
            case terms.Min(left, right):
                return jets.lesser(self.term(left), self.term(right))
            case terms.If(test, then, otherwise):
                return select(self.truth(test), self.term(then), self.term(otherwise))
            case terms.Call(name, argument):
                return self._call(name, self.term(argument))
            case terms.Cost(owner, l, t):
                return self._cost(owner, self.term(l), self.term(t))
            case terms.Apply(name, arguments):
                function, at = self._model.functions[name], [self.term(x) for x in arguments]
                if function.body is None:
                    return self._combined(self.member.family.functions[name], at)
                return self.let(dict(zip(function.arguments, at, strict=True))).term(function.body)
            case terms.Mean():
                return self._mean(node)
            case terms.Integral(name, body, lower, upper):
                nodes, weights = self._quadrature(name, body, self.term(lower), self.term(upper))
                inner = self._with_axes({name: nodes}, [body])
                return jets.inner(weights, inner.term(body), inner.depth)
            case terms.Derivative():
                return self._derivative(node)
            case terms.Sup() | terms.Inf():
                return self._bound(node)
            case terms.Pi() | terms.Infinity():
                return constant(math.pi if isinstance(node, terms.Pi) else math.inf)
            case terms.Undefined():
                return _UNDEFINED
        raise Unsupported("floats can't compute it")

    def _call(self, name: str, x: Jet) -> Jet:
        if name == "abs":
            return jets.greater(x, -x)
        record = FUNCTIONS[name]
        value = _elementary(record.math, x.value)
        if record.domain == "positive":
            value = np.where(x.value > 0, value, math.nan)
        if x.gradient is None:
            return Jet(value)
        if record.derivative is None:
            slope = (_elementary(record.math, x.value + _STEP) - value) / _STEP
        else:
            at = Scope(self.member, {X.name: Jet(x.value), Y.name: Jet(value)}, self.depth)
            slope = at.term(record.derivative).value
        return chain(value, (finite(slope), x))

    def _cost(self, owner: str, l: Jet, t: Jet) -> Jet:
        if (formula := self._model.costs[owner]) is None:
            paid = self._combined(self.member.family.costs[owner], [l, t])
        else:
            paid = self.let({L.name: l, T.name: t}).term(formula)
        paid = select(l.value < t.value - _TIE, paid, _ZERO)
        least, most = np.minimum(l.value, t.value), np.maximum(l.value, t.value)
        lo, hi = map(float, self._model.span)
        inside = (least >= lo - _TIE) & (most <= hi + _TIE)
        return paid if inside.all() else select(inside, paid, _UNDEFINED)

    def _combined(self, combination: Combination, at: Sequence[Jet]) -> Jet:
        moves = any(each.gradient is not None for each in at)
        key = moves, *((each.value.shape, each.value.tobytes()) for each in at)
        if key not in combination.tables:
            if len(combination.tables) > 32:
                combination.tables.clear()
            combination.tables[key] = self._table(combination, at, moves)
        basis, slopes = combination.tables[key]
        weights = self.member.x[combination.columns]
        gradient = np.zeros((*basis.shape[:-1], len(self.member.x)))
        gradient[..., combination.columns] = basis
        found = Jet(basis @ weights, gradient)
        if slopes is None:
            return found
        partials = slopes @ weights
        return found + chain(_ZERO.value, *((partials[..., i], x) for i, x in enumerate(at)))

    def _table(
        self, combination: Combination, at: Sequence[Jet], moves: bool
    ) -> tuple[Array, Array | None]:
        """The basis terms along a last axis, and if wanted their slopes in each argument."""
        depth, identity = max(each.value.ndim for each in at), np.eye(len(at))
        values = {
            name: Jet(each.value, identity[index] if moves else None)
            for index, (name, each) in enumerate(zip(combination.arguments, at, strict=True))
        }
        values[KNOT.name] = constant(along([*map(float, combination.knots)], depth))
        scope = Scope(self.member, values, depth + 1)
        table = jets.joined([scope.term(each) for each in combination.templates], depth + 1)
        slopes = None if table.gradient is None else np.moveaxis(table.gradient, 0, -1)
        return np.moveaxis(table.value, 0, -1), slopes

    def _derivative(self, node: terms.Derivative) -> Jet:
        at = self.term(node.at)
        before, here, after = (
            self.let({node.variable: at + constant(side * _STEP)}).term(node.body)
            for side in (-1, 0, 1)
        )
        left, right = (here - before) / constant(_STEP), (after - here) / constant(_STEP)
        is_kink = abs(left.value - right.value) > 0.01 * (1 + abs(left.value))
        slope = select(is_kink, _UNDEFINED, (left + right) / constant(2))
        if node.one_sided:
            lo, hi = map(float, self._model.span)
            slope = select(at.value < lo + _STEP, right, select(at.value > hi - _STEP, left, slope))
        return slope

    # Means and integrals

    def _mean(self, node: terms.Mean) -> Jet:
        population = self._model.populations[node.law]
        top, bottom = _ZERO, _ZERO
        for at, mass, columns in self._people(node):
            inner = self._with_axes({node.variable: at}, [node.body])
            if node.positives != population.of_positives:
                rate = self.let({L.name: at}, 1).term(population.rate)
                mass = mass * rate if node.positives else mass / rate
            mass = mass.with_axes(inner.depth)
            body = inner.term(node.body).with_axes(inner.depth)
            if (missing := ~np.isfinite(body.value)).any():
                if columns is not None and len(missing) > 1:
                    alone = (missing & ~missing.all(0)).reshape(len(missing), -1).any(1)
                    self.member.barred[columns[alone]] = True
                body = select(missing & (mass.value == 0), _ZERO, body)
            top += jets.inner(mass, body, inner.depth)
            bottom += jets.inner(mass, _ONE, inner.depth)
        return top / bottom

    def _people(self, node: terms.Mean) -> Iterator[tuple[Jet, Jet, Array | None]]:
        """Likelihoods with their masses along a new axis, and the columns of unknown atoms."""
        law = self._model.populations[node.law].law
        if law is None:
            yield from self._unknown_people(node, self.member.family.laws[node.law])
            return
        if not isinstance(law, Mixture):
            raise Unsupported("floats take no table")
        span = self._model.span_of(node.law).ends
        for weight, shape in law.parts:
            if isinstance(shape, Atom):
                yield self.term(shape.x), self.term(weight), None
            elif isinstance(shape, WithDensity):
                lower, upper = map(self.term, bulk(shape, span))
                at, mass = self._quadrature(node.variable, node.body, lower, upper)
                mass *= self.let({L.name: at}, 1).term(shape.density(span))
                yield at, mass * (self.term(weight) / jets.inner(mass, _ONE, self.depth + 1)), None
            else:
                raise Unsupported("floats take no Cdf")

    def _unknown_people(
        self, node: terms.Mean, law: Masses
    ) -> Iterator[tuple[Jet, Jet, Array | None]]:
        count, scales = len(law.atoms), np.array(law.scales, dtype=float)

        def masses(index: Array) -> Jet:
            return self.member.unknown(law.columns[index]) * constant(scales[index])

        if count:
            atoms = constant(along([*map(float, law.atoms)], self.depth))
            yield atoms, masses(along(np.arange(count), self.depth)), law.columns[:count]
        if law.cells:
            lo, hi = float(law.window.lo), float(law.window.hi)
            at, width = self._quadrature(node.variable, node.body, constant(lo), constant(hi))
            cell = np.clip((at.value - lo) / (hi - lo) * CELLS, 0, CELLS - 1).astype(int)
            density = masses(count + cell) * constant(CELLS / (hi - lo))
            yield at, width * density, None

    def _quadrature(self, name: str, body: Term, lower: Jet, upper: Jet) -> tuple[Jet, Jet]:
        """Nodes and weights along a new axis. Pieces end where a test in the body first changes."""
        if np.isinf(lower.value).all() or np.isinf(upper.value).all():
            raise Unsupported("floats take no integral over an unbounded range")
        axes = self.depth + 1
        shares = constant(along(np.linspace(0, 1, CELLS + 1), self.depth))
        grid, edges = self.let({name: lower + (upper - lower) * shares}, 1), [shares]
        for switch in _switches(body, name):
            gap = grid.term(switch).with_axes(axes)
            changes = (gap.value[:-1] > 0) != (gap.value[1:] > 0)
            if changes.any():
                first = changes.argmax(0)
                a, b = gap.pick(first), gap.pick(first + 1)
                root = (constant(first) + a / (a - b)) / constant(CELLS)
                edges.append(select(changes.any(0) & np.isfinite(root.value), root, _ZERO))
        ends = jets.joined(edges, axes)
        ends = ends.take(np.argsort(ends.value, axis=0, kind="stable"))
        pieces = len(ends.value) - 1
        index = along(np.repeat(np.arange(pieces), len(_GAUSS_NODES)), self.depth)
        nodes, weights = (
            constant(along(np.tile(each / 2, pieces), self.depth))
            for each in (1 + _GAUSS_NODES, _GAUSS_WEIGHTS)
        )
        start = ends.take(index)
        width = ends.take(index + 1) - start
        return lower + (upper - lower) * (start + width * nodes), (upper - lower) * width * weights

    # Bounds

    def _bound(self, node: terms.Sup | terms.Inf) -> Jet:
        side, name = (1 if isinstance(node, terms.Sup) else -1), node.variable
        match conditions(node.condition)[-1:]:
            case [terms.Exists(names, limits, terms.Compare("<=", left, right))]:
                own, other = (left, right)[::side]
                if own == terms.Var(name) and name not in free(other) | free(limits):
                    inner, sign = self.over(names, limits, other), constant(side)
                    found = inner.term(other) * sign
                    counts = inner.truth(limits) & ~np.isnan(found.value)
                    return self._greatest(inner, select(counts, found, constant(-math.inf))) * sign
        goal = Goal((name,), conditions(node.condition))
        outer, other_end = (self._end(goal, name, way, way * self._far) for way in (side, -side))
        a, b = outer.value, other_end.value
        shares = along(np.linspace(0, 1, _ZOOM + 1), self.depth)
        for zoom in range(_ZOOMS):
            scope = self._with_axes({name: constant(a + (b - a) * shares)}, [node.condition])
            holds = scope.truth(node.condition) | np.zeros(shares.shape, dtype=bool)
            if not zoom:
                is_empty, at_end = ~holds.any(0), holds[0]
            step = (b - a) / _ZOOM
            b = a + step * np.maximum(holds.argmax(0), 1)
            a = b - step
        # The crossing of the slack between the last two points carries the gradient.
        out, within = (self.let({name: constant(x)}).slack(node.condition, 0) for x in (a, b))
        share = out / (out - within)
        share = select((share.value >= 0) & (share.value <= 1), share, _ONE)
        found = select(at_end, outer, constant(a) + constant(b - a) * share)
        is_unbounded = at_end & (abs(outer.value) == self._far)
        infinity = constant(np.where(is_empty, -side, side) * math.inf)
        return select(is_empty | is_unbounded, infinity, found)

    def _end(self, goal: Goal, name: str, side: int, farthest: float) -> Jet:
        ends = (self.term(each.term) for each in bounds(goal, name, side))
        return reduce(jets.lesser if side > 0 else jets.greater, ends, constant(farthest))

    def _greatest(self, inner: Scope, found: Jet) -> Jet:
        for axes in range(inner.depth, self.depth, -1):
            found = found.with_axes(axes)
            found = found.pick(found.value.argmax(0))
        return found

    # Statements

    def _slack(self, node: Statement, holds: bool, room: float | None) -> Jet:
        def part(each: Statement, scope: Scope = self) -> Jet:
            return scope.slack(each if holds else negate(each), room)

        every, some = (jets.lesser, jets.greater)[:: 1 if holds else -1]
        match node:
            case terms.Compare():
                return self._comparison(node, holds, room)
            case terms.And(parts) | terms.Or(parts):
                return reduce(every if isinstance(node, terms.And) else some, map(part, parts))
            case terms.Implies(premise, consequence):
                return some(part(negate(premise)), part(consequence))
            case terms.Iff(left, right):
                return every(part(terms.Implies(left, right)), part(terms.Implies(right, left)))
            case terms.Forall(names, limits, body) | terms.Exists(names, limits, body):
                inner = self.over(names, limits, body)
                sign = constant(1 if isinstance(node, terms.Exists) == holds else -1)
                found = select(inner.truth(limits), part(body, inner) * sign, constant(-_HUGE))
                return self._greatest(inner, found) * sign
            case terms.Defined(term):
                return constant(np.where(np.isnan(self.term(term).value) == holds, -_HUGE, _HUGE))
            case terms.Truth(value):
                return constant(_HUGE if value == holds else -_HUGE)
        raise Unsupported("floats can't decide it")

    def _comparison(self, node: terms.Compare, holds: bool, room: float | None) -> Jet:
        left, right = self.term(node.left), self.term(node.right)
        gap = Jet(right.value - left.value) if room is None else right - left
        if node.relation in ("==", "!="):
            gap = jets.greater(gap, -gap)
        if (node.relation == "==") == holds:
            gap = -gap
        is_strict = (node.relation in ("<", "!=")) == holds
        spare = (2 * _TIE if room is None else room) * is_strict
        value = gap.value - spare
        if not (is_finite := np.isfinite(value)).all():
            undefined = np.where(left.value == right.value, -spare, -1.0 if holds else 1.0)
            other = np.where(np.isnan(value), undefined, np.sign(value))
            return select(is_finite, Jet(value, gap.gradient), Jet(other))
        return Jet(value, gap.gradient)

    def _marks(self, limits: Statement, body: Node) -> list[float]:
        """The points at which a statement is likely to be tight, the likeliest first."""
        member, family = self.member, self.member.family
        names = sorted((free(limits) | free(body)) & family.scalars.keys())
        scalars = [float(member.x[family.scalars[name]]) for name in names]
        laws = [family.laws[name] for name in _laws(body) if name in family.laws]
        used = [float(atom) for law in laws for atom in law.used(member.x)]
        atoms = (float(atom) for law in laws for atom in law.atoms)
        knots = [float(self._window.at(each)) for each in family.knots]
        spread = (float(self._window.at(Fraction(each))) for each in _SIXTEENTHS[:7])
        before = (each - _BESIDE * float(self._window.width) for each in (*knots, *used))
        return [*knots, *scalars, *used, *atoms, *spread, *before]

    def _points(self, goal: Goal, name: str, marks: Sequence[float]) -> list[float]:
        ends: list[float] = []
        beyond: list[float] = []
        for side in -1, 1:
            end = float((self._end(goal, name, side, side * self._far).value * side).max()) * side
            is_strict = any(each.strict for each in bounds(goal, name, side))
            ends.append(end - side * _BESIDE * is_strict)
            beyond += [max(side, 0) + side * x for x in (0, 1, 3)] * (abs(end) > 1)
        lower, upper = ends
        spread = (lower + (upper - lower) * each for each in _SIXTEENTHS)
        inside = (x for x in (*ends, *beyond, *marks, *spread) if lower <= x <= upper)
        return list(dict.fromkeys(inside)) or [0.0]


def _power(base: Jet, exponent: Jet) -> Jet:
    x, n = base.value, exponent.value
    value = np.where((x == 0) & (n < 0), math.nan, x**n)
    found = Jet(value)
    if base.gradient is not None:
        found = chain(value, (finite(n * x ** (n - 1)), base))
    if exponent.gradient is not None:
        found += chain(_ZERO.value, (finite(value * np.log(x)), exponent))
    return found


def _elementary(name: str | None, x: Array) -> Array:
    def one(each: float) -> float:
        try:
            return float(getattr(math, name or "")(each))
        except (ValueError, OverflowError):
            return math.nan

    if name is None:
        raise Unsupported("a function has no floating-point form")
    return np.asarray(getattr(np, name, np.vectorize(one, otypes=[float]))(x))


@lru_cache(maxsize=1024)
def _rank(node: Node) -> int:
    """The most variables that quantifiers and bounds within a tree bind at once."""
    is_bound = isinstance(node, terms.Forall | terms.Exists | terms.Sup | terms.Inf)
    return is_bound * len(binding(node)[0]) + max(map(_rank, children(node)), default=0)


@lru_cache(maxsize=1024)
def _laws(node: Node) -> tuple[str, ...]:
    return tuple(sorted({each.law for each in walk(node) if isinstance(each, terms.Mean)}))


@lru_cache(maxsize=1024)
def _switches(node: Node, name: str) -> tuple[Term, ...]:
    """Terms in a variable at whose zeros a tree may have a kink or a jump."""
    if name not in free(node) or binding(node)[0]:
        return ()
    found = [each for part in children(node) for each in _switches(part, name)]
    match node:
        case terms.Compare(_, a, b) | terms.Min(a, b) | terms.Max(a, b) | terms.Cost(_, a, b):
            found.append(sub(a, b))
        case terms.Call("abs", argument):
            found.append(argument)
    return tuple(dict.fromkeys(found))
