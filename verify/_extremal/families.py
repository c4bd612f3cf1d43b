"""A family of models in which every blank is linear in a few unknown numbers.

A law is a mixture of atoms and uniform cells with unknown masses. A cost or a function is a sum of
basis terms with unknown weights. Each basis term of a cost is in the class, so any weights that are
not negative give a cost. Atoms, cells and knots are laid out on [0, 1], and stretched over a
window of the span.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations, pairwise
from math import inf
from random import Random

import numpy as np

from verify._core.build import ONE, ZERO, L, T, add, compare, mul, num, power, sub
from verify._core.claim import Claim
from verify._core.dependencies import function_blank, stated_needs
from verify._core.laws import Atom, Shape, Uniform
from verify._core.model import Mixture, Model, Population
from verify._core.shapes.goals import Goal, bounds
from verify._core.terms import Apply, Compare, Cost, If, Max, Mean, Min, Node, Num, Term, Var
from verify._core.tree import free, substitute, walk
from verify._extremal.clauses import Clausifier
from verify._extremal.jets import Array
from verify._extremal.windows import Window

KNOT = Var("@knot")
# No unknown is larger than this.
LARGEST = 1000.0
CELLS = 8
_BESIDE = Fraction(1, 1000)
_SPARE_ATOMS = 8
_MOST_LANDMARKS = 3
_TWO, _D = num(2), sub(T, L)
_QUARTERS = tuple(Fraction(n, 4) for n in (2, 1, 3))
_FEW_ATOMS = (Fraction(1), *_QUARTERS, _BESIDE)
_MORE_ATOMS = tuple(map(Fraction, ["1/3", "2/3", "1/8", "3/8", "5/8", "7/8", "1/100"]))
_FAR_ATOMS = tuple(map(Fraction, [2, -1, 16, -15]))
_OTHER_KNOTS = tuple(map(Fraction, ["1/8", "3/8", "5/8", "7/8", "1/100", "99/100", "1", "2", "0"]))

# Where a bounded unknown starts within its range: at a plain place, or away from every kink.
_PLAIN, _GENERIC = (
    (0, 0.25, 0.25, 0.5, 0.5, 0.5, 0.75, 0.75, 1),
    (0.2, 0.3, 0.4, 0.45, 0.6, 0.7, 0.8),
)


def _step(lower: Term, upper: Term, *, strict: bool = False) -> Term:
    return If(compare("<" if strict else "<=", lower, upper), ONE, ZERO)


def _hinge(x: Term, knot: Term = KNOT) -> Term:
    return Max(sub(x, knot), ZERO)


_CONTINUOUS_COSTS = (
    power(_D, _TWO),
    sub(mul(_TWO, _D), power(_D, _TWO)),
    sub(power(T, _TWO), power(L, _TWO)),
    Min(_D, KNOT),
    _hinge(_D),
    sub(Max(T, KNOT), Max(L, KNOT)),
    sub(Min(T, KNOT), Min(L, KNOT)),
    mul(_hinge(KNOT, L), _D),
    mul(_hinge(L), _D),
)
_JUMPING_COSTS = _step(KNOT, T), _step(L, KNOT, strict=True), _step(KNOT, L)


@dataclass(frozen=True)
class Style:
    """How rich a family is. `functions` is "affine", "hinges", "steps" or "squares"."""

    functions: str = "affine"
    rich_costs: bool = False
    cells: bool = False


@dataclass(eq=False)
class Combination:
    """A weighted sum of basis terms. A template with `KNOT` gives one term for each knot."""

    arguments: tuple[str, ...]
    templates: Sequence[Term]
    knots: Sequence[Fraction]
    columns: Array = field(init=False)
    # The terms' values and gradients, at the arguments that they were last asked for.
    tables: dict[object, tuple[Array, Array | None]] = field(default_factory=dict)

    @property
    def terms(self) -> list[Term]:
        return [
            substitute(template, {KNOT.name: Num(knot)})
            for template in self.templates
            for knot in (self.knots if KNOT.name in free(template) else self.knots[:1])
        ]

    def formula(self, numbers: Sequence[Fraction]) -> Term:
        weighted = zip((Num(numbers[each]) for each in self.columns), self.terms, strict=True)
        return add(
            *(
                If(term.test, weight, ZERO) if isinstance(term, If) else mul(weight, term)
                for weight, term in weighted
                if weight != ZERO
            )
        )


@dataclass(eq=False)
class Masses:
    """An unknown law. Its columns are those of the atoms and then those of the cells.

    If `tilted`, the unknowns are shares of the positives under the rate `l`, in which a mean over
    the positives is linear. The atoms from `fixed` on are spare ones, which `Family.refine` moves.
    """

    atoms: list[Fraction]
    fixed: int
    cells: list[tuple[Fraction, Fraction]]
    tilted: bool
    window: Window
    columns: Array = field(init=False)

    @property
    def scales(self) -> list[Fraction]:
        """The mass that one unit of each unknown stands for."""
        means = [*self.atoms, *((a + b) / 2 for a, b in self.cells)]
        return [1 / each if self.tilted else Fraction(1) for each in means]

    def used(self, x: Array) -> list[Fraction]:
        return [atom for atom, k in zip(self.atoms, self.columns, strict=False) if x[k] > 0]

    def filled(self, population: Population, numbers: Sequence[Fraction]) -> Population:
        """The population with this law, which is given as the positives' if that is plainer."""
        shapes: list[Shape] = [Atom(Num(x)) for x in self.atoms]
        shapes += [Uniform(Num(a), Num(b)) for a, b in self.cells]
        of_positives = self.tilted and not any(numbers[k] for k in self.columns[len(self.atoms) :])
        masses: dict[Shape, Fraction] = {}
        for shape, scale, column in zip(shapes, self.scales, self.columns, strict=True):
            if mass := numbers[column] * (1 if of_positives else scale):
                shape, mass = _merged(masses, shape, mass)
                masses[shape] = masses.get(shape, 0) + mass
        total = sum(masses.values())
        law = Mixture(tuple((Num(mass / total), shape) for shape, mass in masses.items()))
        return replace(population, law=law, of_positives=of_positives and len(masses) > 1)


def _merged(masses: dict[Shape, Fraction], shape: Shape, mass: Fraction) -> tuple[Shape, Fraction]:
    """A cell joined to the one before it, which is taken out, if they have the same density."""
    match next(reversed(masses), None), shape:
        case Uniform(Num(a), Num(b)) as last, Uniform(Num(c), Num(d)):
            if b == c and masses[last] * (d - c) == mass * (b - a):
                return Uniform(Num(a), Num(d)), mass + masses.pop(last)
    return shape, mass


class Family:
    """The unknowns for a claim's blanks and for the witnesses of some clauses, and where they
    start. A blank that no clause depends on gets a plain filling and no unknowns."""

    def __init__(
        self, claim: Claim, found: Clausifier, objective: Term | None, style: Style, random: Random
    ) -> None:
        self._random = random
        self._columns: list[tuple[float, float, float]] = []
        trees = [*(each.statement for each in found.clauses), *filter(None, [objective])]
        nodes = _reached(trees, claim.model)
        unbroken = _reached(found.continuous, claim.model)
        conditions = {each.name for each in claim.in_class}
        stated = (each.statement for each in found.clauses if each.name not in conditions)
        self.given = _without_idle_rates(claim.model, [*stated, *filter(None, [objective])])
        numbers = [x.value for x in nodes if isinstance(x, Num)]
        self.window = Window.on(claim.model.span, numbers, random)
        self._marks = list(dict.fromkeys(numbers))
        landmarks = map(self.window.share, self._landmarks(self.window))
        # These are shares of the window.
        self.knots = list(dict.fromkeys([*_QUARTERS, random.choice(_OTHER_KNOTS), *landmarks]))
        self.laws = {
            name: self._law(name, nodes, unbroken, found, style)
            for name, each in claim.model.populations.items()
            if each.law is None and any(isinstance(x, Mean) and x.law == name for x in nodes)
        }
        self.costs = {
            owner: self._cost(style, jumps=not any(isinstance(x, Cost) for x in unbroken))
            for owner, each in claim.model.costs.items()
            if each is None and any(isinstance(x, Cost) and x.owner == owner for x in nodes)
        }
        self.functions = {
            name: self._function(name, style, jumps=not _calls(unbroken, name))
            for name, each in self.given.functions.items()
            if each.body is None and _calls(nodes, name)
        }
        # Rounding goes in order, so what is left to solve an equation for is in no formula.
        inside = frozenset[str]().union(*map(free, claim.model.formulas()))
        self.parameters = tuple(sorted(claim.open_parameters, key=lambda name: name not in inside))
        plain = tuple(each.body for each in found.clauses if not (each.variables or each.aimed))
        goal = Goal((*self.parameters, *found.witnesses), plain)
        self._is_generic = any(x.cells for x in self.laws.values()) or random.random() < 0.2
        self.scalars = {name: self._scalar(goal, name) for name in goal.variables}
        self.lower, self.upper, self.start = np.reshape(self._columns, (-1, 3)).T
        self.sizes = np.isin(np.arange(len(self.start)), [*self.scalars.values()])
        self.sizes &= (self.lower == 0) & (self.upper >= LARGEST)

    @property
    def blocks(self) -> list[Array]:
        """The columns of the laws, and those of the sums. With the rest held still, most
        statements are linear in either."""
        sums = [*self.costs.values(), *self.functions.values()]
        groups = [x.columns for x in self.laws.values()], [x.columns for x in sums]
        return [np.concatenate(each) for each in groups if each]

    def model(self, numbers: Sequence[Fraction]) -> Model:
        given = self.given
        laws = {x: each.filled(given.populations[x], numbers) for x, each in self.laws.items()}
        costs = {owner: each.formula(numbers) for owner, each in self.costs.items()}
        functions = {
            name: replace(given.functions[name], body=each.formula(numbers))
            for name, each in self.functions.items()
        }
        values = {name: Num(numbers[self.scalars[name]]) for name in self.parameters}
        return given.overlaid(Model(costs, laws, functions, values)).plainly_filled()

    def refine(self, x: Array, fineness: int) -> bool:
        """Column generation: move the spare atoms that have no mass to new places, beside the
        thresholds and 1/`fineness` from the atoms in use. Return whether any has moved."""
        moved = False
        thresholds = [Fraction(x[each]).limit_denominator(1000) for each in self.scalars.values()]
        for law in self.laws.values():
            masses = x[law.columns[: len(law.atoms)]]
            used, width = law.used(x), law.window.width
            places = [atom + width * side / fineness for atom in used for side in (-1, 1)]
            places += [x + side * width * _BESIDE for x in thresholds for side in (-1, 0, 1)]
            new = [*filter(law.window.has_people_at, dict.fromkeys(places))]
            new = [each for each in new if each not in law.atoms]
            self._random.shuffle(new)
            spare = (i for i in range(law.fixed, len(law.atoms)) if masses[i] <= 0)
            for index, place in zip(spare, new, strict=False):
                law.atoms[index], moved = place, True
        return moved

    def _landmarks(self, window: Window) -> list[Fraction]:
        """The claim's own numbers within a window."""
        return [x for x in self._marks if window.lo < x < window.hi][:_MOST_LANDMARKS]

    def _add(self, lower: float, upper: float, starts: Sequence[float]) -> Array:
        self._columns += [(lower, upper, each) for each in starts]
        return np.arange(len(self._columns) - len(starts), len(self._columns))

    def _law(
        self,
        name: str,
        nodes: Collection[Node],
        unbroken: Collection[Node],
        found: Clausifier,
        style: Style,
    ) -> Masses:
        def speaks_of_it(among: Collection[Node]) -> bool:
            return any(isinstance(each, Mean) and each.law == name for each in among)

        population = self.given.populations[name]
        window = Window.on(population.span, [], self._random) if population.span else self.window
        everywhere = [x for x in found.clauses if x.variables and speaks_of_it([*walk(x.body)])]
        # Atoms alone can't make a distribution function rise strictly.
        is_strict = any(isinstance(x.body, Compare) and x.body.relation == "<" for x in everywhere)
        atoms = [] if speaks_of_it(unbroken) else [*map(window.at, _FEW_ATOMS)]
        # A clause in several variables is imposed at few points, and they must take in every atom.
        is_fine = bool(atoms) and all(len(each.variables) < 3 for each in everywhere)
        if is_fine:
            marks = map(window.share, self._landmarks(window))
            beside = (each + side * _BESIDE for each in marks for side in (0, -1, 1))
            more = map(window.at, (*_MORE_ATOMS, *beside, *_FAR_ATOMS))
            atoms = [*filter(window.has_people_at, dict.fromkeys([*atoms, *more]))]
        edges = [window.at(Fraction(n, CELLS)) for n in range(CELLS + 1)]
        cells = list(pairwise(edges)) if style.cells or is_strict or not atoms else []
        means = [each for each in nodes if isinstance(each, Mean) and each.law == name]
        tilted = population.rate == L and window.lo >= 0 and all(each.positives for each in means)
        law = Masses(
            [*atoms, *[window.hi] * (_SPARE_ATOMS * is_fine)],
            len(atoms),
            cells,
            tilted,
            window,
        )
        start = np.zeros(len(law.scales))
        if law.cells:
            slope = self._random.choice((0, 0, -1, 1))
            start[len(law.atoms) :] = [
                (2 + slope * (-1) ** (window.share(b) <= 0.5)) / 2 / CELLS for _, b in cells
            ]
        else:
            np.add.at(start, self._random.choices(range(law.fixed), k=2), 1 / 2)
        law.columns = self._add(0, inf, list(start))
        return law

    def _cost(self, style: Style, *, jumps: bool) -> Combination:
        templates = [_D, *[ONE] * jumps]
        if style.rich_costs:
            templates += [*_CONTINUOUS_COSTS, *_JUMPING_COSTS * jumps]
        shares = {x.name: self.window.unit(x) for x in (L, T)}
        templates = [substitute(each, shares) for each in templates]
        cost = Combination((L.name, T.name), templates, [x for x in self.knots if 0 < x <= 1])
        starts = [self._random.choice((1.0, 1.0, 2.0, 4.0))] + [0.0] * (len(cost.terms) - 1)
        if self._random.random() < 0.5:
            starts[self._random.randrange(len(starts))] += self._random.choice((1, 4, 16))
        cost.columns = self._add(0, LARGEST, starts)
        return cost

    def _function(self, name: str, style: Style, *, jumps: bool) -> Combination:
        arguments = self.given.functions[name].arguments
        xs: list[Term] = [Var(each) for each in arguments]
        # A rate stays within [0, 1] over the whole span, so its terms must be bounded.
        if any(_calls([each.rate], name) for each in self.given.people.values()):
            xs = [*map(self.window.unit, xs)]
        kind = "hinges" if style.functions == "steps" and not jumps else style.functions
        function = Combination(arguments, [ONE, *xs, *_basis(kind, xs)], self.knots)
        starts = [self._random.choice((0.0, 0.0, 0.5, 1.0))]
        starts += [self._random.choice((1.0, 1.0, -1.0, 0.0, 2.0)) for _ in xs]
        starts += [0.0] * (len(function.terms) - len(starts))
        if kind != "affine" and self._random.random() < 0.5:
            starts[self._random.randrange(len(starts))] += self._random.choice((1, -1, 2))
        function.columns = self._add(-LARGEST, LARGEST, starts)
        return function

    def _scalar(self, goal: Goal, name: str) -> int:
        def ends(side: int) -> Iterator[float]:
            terms = (each.term for each in bounds(goal, name, side))
            return (float(x.value) for x in terms if isinstance(x, Num) and abs(x.value) < 1e9)

        lower, upper = max(ends(-1), default=None), min(ends(1), default=None)
        shares = _GENERIC if self._is_generic else _PLAIN
        size = self._random.choice((1.0, 1.0, 1.0, 0.5, 0.5, 2.0, 0.25, 4.0))
        if lower is not None and upper is not None:
            start = lower + (upper - lower) * self._random.choice(shares)
        elif lower is not None or upper is not None:
            start = (upper or 0) - size if lower is None else lower + size
        else:
            start = size * self._random.choice((1, 0, -1))
        reach = LARGEST * float(self.window.size)
        lower = min(start, 0) - reach if lower is None else lower
        upper = max(start, 0) + reach if upper is None else upper
        return int(self._add(lower, upper, [start])[0])


def _basis(kind: str, xs: Sequence[Term]) -> Iterator[Term]:
    pairs = list(combinations(xs, 2))
    if kind == "squares":
        yield from (power(x, _TWO) for x in xs)
        yield from (mul(x, z) for x, z in pairs)
    if kind == "hinges":
        yield from map(_hinge, xs)
        yield from (_hinge(z, x) for x, z in pairs)
    if kind == "steps":
        yield from (_step(KNOT, x) for x in xs)
        yield from (_step(x, z, strict=True) for x, z in pairs)


def _without_idle_rates(model: Model, trees: Sequence[Node]) -> Model:
    """The model with 1 for each unknown rate that only weights an unknown law, if no mean is over
    everyone under that law. Every law of the positives can still be had."""
    needed = {blank for each in trees for blank in stated_needs(each, model)}
    means = [each for each in _reached(trees, model) if isinstance(each, Mean)]
    kinds = {(each.law, each.positives) for each in means}
    mixed = {model.populations[law].rate for law, kind in kinds if (law, not kind) in kinds}
    functions = {
        rate.name: replace(model.functions[rate.name], body=ONE)
        for rate in model.unknown_rates - mixed
        if function_blank(rate.name) not in needed
    }
    return model.overlaid(Model({}, {}, functions))


def _calls(nodes: Collection[Node], name: str) -> bool:
    return any(isinstance(each, Apply) and each.name == name for each in nodes)


def _reached(trees: Sequence[Node], model: Model) -> Mapping[Node, None]:
    """Every part of the trees, and of the given formulas that they use, in a fixed order."""
    found: dict[Node, None] = {}
    waiting = list(trees)
    for tree in waiting:
        for node in (each for each in walk(tree) if each not in found):
            found[node] = None
            match node:
                case Cost(owner):
                    waiting += filter(None, [model.costs[owner]])
                case Apply(name):
                    waiting += filter(None, [model.functions[name].body])
                case Mean(law):
                    waiting += model.populations[law].formulas()
    return found
