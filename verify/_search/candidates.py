"""Candidate models for a claim. A candidate has one `Fill` for each blank, drawn on its own."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import pairwise
from typing import TypeAlias

from verify._core.build import L
from verify._core.claim import Claim
from verify._core.dependencies import COSTS, LAWS, VALUES, function_blank, needs, scores
from verify._core.model import UNIT_SPAN, Model
from verify._core.terms import Apply, Mean, Node, Num
from verify._core.tree import free, walk
from verify._evaluate.rationals import simplest
from verify._search.fingerprints import fingerprint
from verify._search.generators.costs import draw_costs
from verify._search.generators.functions import draw_function, draw_rate
from verify._search.generators.parameters import draw_values, equal_shares, in_exponents
from verify._search.generators.populations import draw_populations
from verify._search.genes import Allele, Chooser, Draw, Gene, Genome


def syntactic_key(model: Model) -> Hashable:
    """A key that is the same for models that are written alike."""
    tables = model.costs, model.populations, model.functions, model.values
    return tuple(item for table in tables for item in table.items())


@dataclass(frozen=True, eq=False)
class Fill:
    """The part of a model that fills one blank, and the choices that made it."""

    part: Model
    kinds: frozenset[str]
    genes: Mapping[str, Gene] = field(default_factory=dict)

    @cached_property
    def genome(self) -> Genome:
        return {label: gene.value for label, gene in self.genes.items()}

    @cached_property
    def fingerprint(self) -> bytes:
        return fingerprint(self.part)

    @cached_property
    def _written(self) -> Hashable:
        return syntactic_key(self.part)

    @cached_property
    def _hash(self) -> int:
        return hash(self._written)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        """Fills are equal when they are written alike, whatever choices led there."""
        return isinstance(other, Fill) and self._written == other._written


Candidate: TypeAlias = Mapping[str, Fill]
_Maker: TypeAlias = Callable[[Draw], tuple[Model, set[str]]]


class ModelSpace:
    """All the models that fill in a claim's blanks, with a generator for each blank."""

    def __init__(self, claim: Claim) -> None:
        named = [each.statement for each in (*claim.assumptions, *claim.conclusions)]
        trees = (*named, *claim.model.formulas())
        # Models that differ only where no statement looks would be one test counted many times.
        shares = {*claim.shares}
        if shares <= {*claim.open_parameters} and all(shares.isdisjoint(free(x)) for x in trees):
            values = {**claim.model.values, **equal_shares(claim)}
            claim = replace(claim, model=replace(claim.model, values=values))
        self.claim = claim
        self._makers = _makers(claim)
        self.plainest: Candidate = {blank: self.fill(blank, {}) for blank in self._makers}
        used = frozenset([VALUES]).union(*map(self.needs, named))
        self.blanks = tuple(blank for blank in self._makers if blank in used)
        numbers = {abs(n.value) for tree in trees for n in walk(tree) if isinstance(n, Num)}
        marks = sorted(numbers - {0, 1, 2, Fraction(1, 2)})
        self.landmarks = (*marks, *(simplest(x, y) for x, y in pairwise(marks)))

    def needs(self, tree: Node) -> frozenset[str]:
        return needs(tree, self.claim.model, self.claim.open_parameters)

    def fill(self, blank: str, known: Genome, chooser: Chooser | None = None) -> Fill:
        return self.made(blank, Draw(known, chooser))

    def made(self, blank: str, draw: Draw) -> Fill:
        part, kinds = self._makers[blank](draw)
        return Fill(part, frozenset(kinds), draw.genes)

    def changed(self, candidate: Candidate, blank: str, label: str, to: Allele) -> Candidate:
        return {**candidate, blank: self.fill(blank, {**candidate[blank].genome, label: to})}

    def model(self, candidate: Candidate) -> Model:
        return reduce(Model.overlaid, (each.part for each in candidate.values()), self.claim.model)

    def candidate(self, model: Model, kind: str) -> Candidate:
        """A model that no generator made, cut into its fills."""

        def fill(blank: str) -> Fill:
            keys = self.plainest[blank].part
            part = Model(
                {name: model.costs[name] for name in keys.costs},
                {name: model.populations[name] for name in keys.populations},
                {name: model.functions[name] for name in keys.functions},
                {name: model.values[name] for name in keys.values},
                keys.span,
            )
            return Fill(part, frozenset([kind]))

        return {**self.plainest, **{blank: fill(blank) for blank in self.blanks}}


def _makers(claim: Claim) -> dict[str, _Maker]:
    given = claim.model
    owners = sorted(owner for owner, cost in given.costs.items() if cost is None)
    exponents = in_exponents(claim)
    rates = given.unknown_rates if given.span != UNIT_SPAN else set()
    stated = claim.stated
    # Where a trait meets a score, a density for it would make a double integral, which is slow.
    tangled = {x.law for x in walk(stated) if isinstance(x, Mean) and free(x) - {*claim.parameters}}

    def values(draw: Draw) -> tuple[Model, set[str]]:
        found, kinds = draw_values(draw, claim, exponents)
        return Model({}, {}, values=found), kinds

    def costs(draw: Draw) -> tuple[Model, set[str]]:
        found, kinds = draw_costs(draw, owners, given.span)
        return Model(found, {}, span=given.span), kinds

    def laws(draw: Draw) -> tuple[Model, set[str]]:
        found, kinds = draw_populations(draw, given, tangled)
        return Model({}, found, span=given.span), kinds

    def function(name: str) -> _Maker:
        def make(draw: Draw) -> tuple[Model, set[str]]:
            body, kind = (
                draw_rate(draw, L, given.span)
                if Apply(name, (L,)) in rates
                else draw_function(draw, given.functions[name].arguments, scores(given), given.span)
            )
            found = {name: replace(given.functions[name], body=body)}
            return Model({}, {}, found, span=given.span), {f"{name}: {kind}"}

        return make

    makers: dict[str, _Maker] = {VALUES: values} if claim.open_parameters else {}
    makers |= {COSTS: costs} if owners else {}
    makers |= {LAWS: laws} if any(each.law is None for each in given.populations.values()) else {}
    unknown = sorted(name for name, each in given.functions.items() if each.body is None)
    return makers | {function_blank(name): function(name) for name in unknown}
