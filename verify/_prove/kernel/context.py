"""A proof's context: the model that it speaks of, and the points that it has chosen so far.

A rule may choose a point, under a name that is new. Points are chosen in the order of their
stages, and a point's stage is above that of everything that its choice mentions. So a *typical*
point can avoid every null set, and a *near* point can meet every tolerance, that the proof writes
down with points of a lower stage: there are only finitely many of either.
"""

from dataclasses import dataclass, field
from functools import cached_property

from verify._core.model import Model, Table
from verify._core.names import with_key
from verify._core.terms import Statement, Term, Var
from verify._core.tree import fresh
from verify._prove.kernel.notation import Law, Measure, Sum, variables_in


class MisuseError(Exception):
    """A rule was applied to something that it doesn't cover."""


def require(condition: object) -> None:
    if not condition:
        raise MisuseError


@dataclass(frozen=True)
class Typical:
    """A point outside the measure's null sets, with `lowest` at most its mean there."""

    measure: Measure
    lowest: Sum | None = None


@dataclass(frozen=True)
class Near:
    """A point as close to `centre` as need be."""

    centre: Term


# Any positive steps are sound. These let people be typical for whatever thresholds are in play.
PLAIN, APPROACHING, NEIGHBOUR, PERSON = 1, 30, 1_000, 100_000


@dataclass
class Context:
    model: Model
    parameters: tuple[str, ...]
    withheld: frozenset[str] = frozenset()
    stages: dict[str, int] = field(default_factory=dict)
    # The groups that may have no positives, but are assumed to have some.
    with_positives: frozenset[str] = frozenset()
    roles: dict[str, Typical | Near] = field(default_factory=dict)
    # The names that the rule in hand is to give its points, if a certificate fixes them.
    offered: list[str] = field(default_factory=list)

    @cached_property
    def lo(self) -> Term:
        return self.model.span.ends[0]

    @cached_property
    def hi(self) -> Term:
        return self.model.span.ends[1]

    @cached_property
    def has_table(self) -> bool:
        """A table's lowest score has mass, and its outcome rates may be 0."""
        return any(isinstance(each.law, Table) for each in self.model.populations.values())

    def grants(self, standing: str, owner: str = "") -> bool:
        """Whether the rules may lean on a standing assumption."""
        return with_key(standing, owner) not in self.withheld

    def has_people(self, law: Law) -> bool:
        own = self.model.populations.get(law.name)
        return not law.positives or not own or own.has_positives or law.name in self.with_positives

    def rate_may_vanish(self, law: Law) -> bool:
        return self.has_table or self.model.populations[law.name].may_vanish

    def require_scores(self, *laws: Law) -> None:
        """Refuse a trait's law, whose mass need not lie in the span."""
        require(all(law.name not in self.model.traits for law in laws))

    def in_span(self, x: Term) -> Statement:
        return self.model.span.holds(x)

    def is_likelihood(self, x: Term) -> Statement:
        return self.model.span.has_people_at(x)

    def bound(self, names: str, *inside: object) -> tuple[Var, ...]:
        """Variables to quantify over, which capture nothing `inside` or in the model."""
        taken = variables_in(inside).union(self.parameters)
        return tuple(Var(fresh(name, taken)) for name in names.split())

    def stage(self, *arguments: object) -> int:
        names = variables_in(arguments).difference(self.parameters)
        require(names <= self.stages.keys())
        return max((self.stages[name] for name in names), default=0)

    def choose(
        self, name: str, after: object, step: int = PLAIN, role: Typical | Near | None = None
    ) -> Var:
        taken = {*self.stages, *self.parameters}
        name = self.offered.pop(0) if self.offered else fresh(name, taken)
        require(name not in taken)
        self.stages[name] = self.stage(after) + step
        if role:
            self.roles[name] = role
        return Var(name)

    def is_later(self, point: Var, *earlier: object) -> bool:
        return self.stage(*earlier) < self.stage(point)

    def is_typical(self, point: Var, measure: Measure, *earlier: object) -> bool:
        """Whether the point avoids the measure's null sets that are written with `earlier`."""
        role = self.roles.get(point.name)
        if not isinstance(role, Typical) or not self.is_later(point, *earlier):
            return False
        if isinstance(own := role.measure, Law) and isinstance(measure, Law):
            # Where the rate is positive, everyone and the positives share their null sets.
            covers = own.positives or not measure.positives or not self.rate_may_vanish(own)
            return own.name == measure.name and covers
        return own == measure

    def centre(self, point: Var) -> Term:
        role = self.roles.get(point.name)
        if not isinstance(role, Near):
            raise MisuseError
        return role.centre
