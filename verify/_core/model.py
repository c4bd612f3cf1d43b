"""Laws, costs and models. `None` stands for a part that is unknown, and so quantified over."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf

from verify._core.build import (
    ONE,
    TRUE,
    ZERO,
    L,
    T,
    all_of,
    any_of,
    choose,
    compare,
    extended,
    sub,
    up_to,
)
from verify._core.interning import Interned, interned
from verify._core.laws import Atom, Parametric, Shape, Uniform
from verify._core.terms import Apply, Min, Num, Statement, Term
from verify._core.tree import substitute


@interned
class Span(Interned):
    """Where scores and thresholds lie. A threshold may be at either end, but a person is at `lo`
    only if the span `is_closed`, as a table's is. An infinite end is a float, and is no point."""

    lo: Fraction | float = Fraction(0)
    hi: Fraction | float = Fraction(1)
    is_closed: bool = False

    def __iter__(self) -> Iterator[Fraction | float]:
        return iter((self.lo, self.hi))

    @property
    def is_bounded(self) -> bool:
        return float not in map(type, self)

    @property
    def ends(self) -> tuple[Term, Term]:
        return extended(self.lo), extended(self.hi)

    @property
    def window(self) -> tuple[Fraction, Fraction]:
        """The span if it is bounded, and else a part of it. It serves to draw and to propose."""
        lo, hi = self
        low = lo if isinstance(lo, Fraction) else min(Fraction(-2), hi - 4)
        return Fraction(low), Fraction(hi if isinstance(hi, Fraction) else max(2, low + 4))

    def holds(self, x: Term) -> Statement:
        lo, hi = self.ends
        return all_of([up_to(lo, x), up_to(x, hi)])

    def has_people_at(self, x: Term) -> Statement:
        lo, hi = self.ends
        return all_of([up_to(lo, x) if self.is_closed else compare("<", lo, x), up_to(x, hi)])


UNIT_SPAN = Span()
LINE = Span(-inf, inf)


@interned
class Mixture(Interned):
    """Shapes, each of mass 1, with weights that sum to 1."""

    parts: tuple[tuple[Term, Shape], ...]

    @staticmethod
    def of(shape: Shape) -> Mixture:
        return Mixture(((ONE, shape),))

    def substitute(self, values: Mapping[str, Term]) -> Mixture:
        def filled(shape: Shape) -> Shape:
            return type(shape)(*(substitute(each, values) for each in shape.fields))

        return Mixture(tuple((substitute(w, values), filled(shape)) for w, shape in self.parts))


def uniform_on(span: Span) -> Mixture:
    return Mixture.of(Uniform(*map(Num, span.window)))


@dataclass(frozen=True, eq=False)
class Table:
    """A group's rows of data as atoms, in integers so that a million of them stay cheap.

    Atom i is at `scores[i]/scale`, in rising order. Its mass is proportional to `weights[i]`, which
    is positive, and its outcome rate is `positives[i]/weights[i]`, which may be 0.
    """

    scores: tuple[int, ...]
    scale: int
    weights: tuple[int, ...]
    positives: tuple[int, ...]


@interned
class Population(Interned):
    """A group's law of `l`: everyone's, or the positives' when `of_positives` is set.

    `rate`, a formula in `l`, is the chance that y = 1; a table has its own. It lies in (0, 1], or
    in [0, 1] if it `may_vanish`. The positives' law is proportional to the rate times everyone's.

    A trait's law is one of these too, with rate 1 and a `span` of its own: the line if the claim
    gives the law, and else (0, 1].
    """

    law: Mixture | Table | None = None
    of_positives: bool = False
    rate: Term = L
    may_vanish: bool = False
    span: Span | None = None

    @property
    def has_positives(self) -> bool:
        """Whether someone certainly has y = 1."""
        if isinstance(self.law, Table):
            return any(self.law.positives)
        return self.of_positives or not self.may_vanish

    def formulas(self) -> Iterator[Term]:
        yield self.rate
        if isinstance(self.law, Mixture):
            for weight, shape in self.law.parts:
                yield weight
                yield from shape.fields


@interned
class TraitCost(Interned):
    """A cost whose formula has `traits` as further variables, which lie in `values`. Lowering
    writes it out wherever it is called, so no `Cost` refers to it."""

    formula: Term
    traits: tuple[str, ...]
    values: Statement

    @property
    def where_it_applies(self) -> Term:
        return choose(self.values, self.formula, ZERO)


@interned
class Function(Interned):
    """A function that a claim declares. An unknown one is finite on all the reals, bounded on
    bounded sets, and has finitely many break points along any line."""

    arguments: tuple[str, ...]
    body: Term | None = None

    def at(self, arguments: Sequence[Term]) -> Term:
        """The body of a given function, with these arguments written in."""
        assert self.body is not None
        return substitute(self.body, dict(zip(self.arguments, arguments, strict=True)))


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """The points 1 to n, `costs[i][j]` to move between two, and a classifier. Empty if unknown."""

    likelihoods: tuple[Fraction, ...] = ()
    masses: tuple[Fraction, ...] = ()
    costs: tuple[tuple[Fraction, ...], ...] = ()
    accepts: tuple[bool, ...] = ()
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    """What `Cost`, `Mean` and `Apply` refer to, and values for some or all of the parameters.

    `costs` has "" and any group with a cost of its own, but for those in `trait_costs`. A formula
    is in `l` and `t`, holds for l < t, and may use parameters, functions and (for a group) the
    top-level cost. `populations` has "" for a claim with one group, else each group that doesn't
    take the first one's law; and then the traits' laws, under `names.trait_law`. `values` are
    constants. A feature space is also among `functions`, which is all that engines need of it.
    """

    costs: Mapping[str, Term | None]
    populations: Mapping[str, Population]
    functions: Mapping[str, Function] = field(default_factory=dict)
    values: Mapping[str, Term] = field(default_factory=dict)
    span: Span = UNIT_SPAN
    features: FeatureSpace | None = None
    trait_costs: Mapping[str, TraitCost] = field(default_factory=dict)

    def __hash__(self) -> int:
        """A model is a cache's key, and equality then compares all its fields."""
        laws, functions = self.populations.values(), self.functions.values()
        return hash(frozenset((*self.costs.values(), *laws, *functions, *self.values.items())))

    @property
    def is_given(self) -> bool:
        """Whether no cost, law or function is unknown. Parameters may still be open."""
        return (
            all(formula is not None for formula in self.costs.values())
            and all(each.law is not None for each in self.populations.values())
            and all(each.body is not None for each in self.functions.values())
        )

    @property
    def people(self) -> dict[str, Population]:
        """The laws of `l`."""
        return {name: each for name, each in self.populations.items() if each.span is None}

    @property
    def traits(self) -> dict[str, Population]:
        return {name: each for name, each in self.populations.items() if each.span is not None}

    @property
    def unknown_rates(self) -> set[Apply]:
        """The rates that are an unknown function, and nothing more."""
        calls = (each.rate for each in self.people.values() if isinstance(each.rate, Apply))
        return {each for each in calls if self.functions[each.name].body is None}

    def span_of(self, law: str) -> Span:
        """Where a law's mass lies, and what its shapes are cut to."""
        own = self.populations.get(law)
        return (own and own.span) or self.span

    def has_mass_at(self, law: str, x: Term) -> Statement:
        """A condition on x that holds for almost everyone under the law."""
        span, own = self.span_of(law), self.populations.get(law)
        if not own or not isinstance(own.law, Mixture) or span.is_bounded:
            return span.has_people_at(x)

        def near(shape: Shape) -> Statement:
            if isinstance(shape, Parametric):
                low, high = shape.support(span.ends)
                return all_of([compare("<", low, x), compare("<", x, high)])
            return compare("==", x, shape.x) if isinstance(shape, Atom) else TRUE

        parts = (near(shape) for weight, shape in own.law.parts if weight != ZERO)
        return all_of([span.has_people_at(x), any_of(parts)])

    def formulas(self) -> Iterator[Term]:
        """Every term that the model's given parts are made of."""
        yield from (each.where_it_applies for each in self.trait_costs.values())
        yield from (formula for formula in self.costs.values() if formula is not None)
        yield from (each.body for each in self.functions.values() if each.body is not None)
        for population in self.populations.values():
            yield from population.formulas()

    def overlaid(self, parts: Model) -> Model:
        """This model, with the costs, laws, functions and values that another has."""
        return replace(
            self,
            costs={**self.costs, **parts.costs},
            populations={**self.populations, **parts.populations},
            functions={**self.functions, **parts.functions},
            values={**self.values, **parts.values},
        )

    def plainly_filled(self, *, laws: bool = True) -> Model:
        """With a member of the class for each unknown cost and function, and if asked each law."""
        cost = sub(T, L) if self.span.is_bounded else Min(sub(T, L), ONE)
        populations = {
            name: replace(each, law=uniform_on(self.span_of(name)), of_positives=False)
            for name, each in self.populations.items()
            if laws and not each.law
        }
        costs = {name: each or cost for name, each in self.costs.items()}
        functions = {name: replace(f, body=f.body or ONE) for name, f in self.functions.items()}
        return self.overlaid(Model(costs, populations, functions))

    def substituted(self) -> Model:
        """The same model with `values` written into its formulas."""
        values = self.values
        if not values:
            return self

        def filled(population: Population) -> Population:
            law = population.law
            law = law.substitute(values) if isinstance(law, Mixture) else law
            return replace(population, law=law, rate=substitute(population.rate, values))

        return replace(
            self,
            costs={name: each and substitute(each, values) for name, each in self.costs.items()},
            populations={name: filled(each) for name, each in self.populations.items()},
            trait_costs={
                name: TraitCost(
                    substitute(x.formula, values), x.traits, substitute(x.values, values)
                )
                for name, x in self.trait_costs.items()
            },
            functions={
                name: replace(each, body=each.body and substitute(each.body, values))
                for name, each in self.functions.items()
            },
        )
