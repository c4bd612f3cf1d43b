"""Laws, costs and models. `None` stands for a part that is unknown, and so quantified over."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from verify._core.build import ONE, L, all_of, between, compare
from verify._core.interning import Interned, interned
from verify._core.laws import Shape
from verify._core.terms import Num, Statement, Term
from verify._core.tree import substitute


@interned
class Span(Interned):
    """Where likelihoods and thresholds lie. A threshold may be at either end, but a person is at
    `lo` only if the span `is_closed`, as a table's is."""

    lo: Fraction = Fraction(0)
    hi: Fraction = Fraction(1)
    is_closed: bool = False

    def __iter__(self) -> Iterator[Fraction]:
        return iter((self.lo, self.hi))

    @property
    def ends(self) -> tuple[Num, Num]:
        return Num(self.lo), Num(self.hi)

    def holds(self, x: Term) -> Statement:
        return between(Num(self.lo), x, Num(self.hi))

    def has_people_at(self, x: Term) -> Statement:
        lo, hi = self.ends
        return all_of([compare("<=" if self.is_closed else "<", lo, x), compare("<=", x, hi)])


UNIT_SPAN = Span()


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

    `rate`, a formula in `l` with values in (0, 1], is the chance that y = 1; a table has its own.
    The positives' law is proportional to the rate times everyone's.
    """

    law: Mixture | Table | None = None
    of_positives: bool = False
    rate: Term = L

    @property
    def has_positives(self) -> bool:
        return not isinstance(self.law, Table) or any(self.law.positives)

    def formulas(self) -> Iterator[Term]:
        yield self.rate
        if isinstance(self.law, Mixture):
            for weight, shape in self.law.parts:
                yield weight
                yield from shape.fields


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

    `costs` has "" and any group with a cost of its own. A formula is in `l` and `t`, holds for
    l < t, and may use parameters, functions and (for a group) the top-level cost. `populations` has
    "" for a claim with one group, else "a" and, unless its law is the same, "b". `values` are
    constants. A feature space is also among `functions`, which is all that engines need of it.
    """

    costs: Mapping[str, Term | None]
    populations: Mapping[str, Population]
    functions: Mapping[str, Function] = field(default_factory=dict)
    values: Mapping[str, Term] = field(default_factory=dict)
    span: Span = UNIT_SPAN
    features: FeatureSpace | None = None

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

    def formulas(self) -> Iterator[Term]:
        """Every term that the model's given parts are made of."""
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
            functions={
                name: replace(each, body=each.body and substitute(each.body, values))
                for name, each in self.functions.items()
            },
        )
