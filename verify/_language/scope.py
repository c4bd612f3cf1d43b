"""The environment of lowering: a claim's `Setting`, and the `Scope` of one place in a formula."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, TypeAlias

from verify._core.claim import Domain, Range
from verify._core.errors import InputError, Place
from verify._core.model import FeatureSpace, Span
from verify._core.terms import Node, Statement, Term, Var
from verify._core.tree import free, fresh
from verify._language.intervals import ANYWHERE, Extent
from verify._language.parser import parse_definition
from verify._language.range_analysis import RangeContext
from verify._language.syntax import Bounded, Call, Definition, Quantifier, Syntax

if TYPE_CHECKING:
    from verify._language.tables import Data


class NeedsGroupsError(Exception):
    """A group's form of a name was met while lowering for one group."""


@dataclass(frozen=True)
class Callee:
    """Something that can be called or passed on, such as `B_a`, `c` or `sqrt`."""

    name: str
    arity: int | None
    apply: Callable[[Scope, Sequence[Meaning]], Meaning]
    is_declared: bool = False


@dataclass(frozen=True)
class SpecialForm:
    """A built-in that binds names in its arguments, and so takes them as they are written."""

    name: str
    apply: Callable[[Scope, Call], Node]
    takes_condition: bool = False


@dataclass(frozen=True)
class Hole:
    """An argument of a definition that is being checked on its own. It fits any use."""

    name: str


@dataclass(frozen=True)
class Point:
    """A point of a feature space. The term that stands for it is only a label."""

    label: Term


@dataclass(frozen=True)
class Member:
    """A group, as the value of a variable that `group(g)` binds."""

    group: str


Meaning: TypeAlias = Node | Callee | SpecialForm | Hole | Point | Member


@dataclass(frozen=True)
class Person:
    """Someone whom a mean is about: their group, and the variable for each of their traits."""

    group: str
    traits: Mapping[str, Term]


@dataclass(frozen=True)
class Primitive:
    """A built-in that isn't written in the language. It gets the ending it was used with."""

    meaning: Callable[[Scope, str], Meaning]
    has_group_forms: bool = False


@dataclass(frozen=True)
class Group:
    """Where a group's means and cost come from. `same` is the key by which it shares the first
    group's law."""

    law: str = ""
    owner: str = ""
    same: str | None = None


@dataclass(frozen=True)
class Vocabulary:
    """The built-in names."""

    primitives: Mapping[str, Primitive]
    binders: Mapping[str, Callable[[Scope, Bounded | Quantifier], Meaning]]
    definitions: Mapping[str, Definition]


@dataclass
class Setting:
    """Everything about one claim that lowering needs. It fills up as the claim's keys are read."""

    vocabulary: Callable[[FeatureSpace | None, bool], Vocabulary]
    groups: dict[str, Group]
    context: RangeContext
    data: Data | None = None
    features: FeatureSpace | None = None
    parameters: list[str] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)
    functions: dict[str, Definition] = field(default_factory=dict)
    # Each payoff and rate that is given, by its key: as written, then an error while it is being
    # lowered, then as lowered.
    parts: dict[str, Place | InputError | Term] = field(default_factory=dict)
    # Whether the file gives a top-level rate, or builds a group's on the default one.
    states_top_level_rate: bool = False
    shares: Mapping[str, Term] = field(default_factory=dict)
    traits: list[str] = field(default_factory=list)
    # Whether each rate that has been asked about may be 0.
    vanishing: dict[Term, bool] = field(default_factory=dict)
    domains: Mapping[str, Domain] = field(default_factory=dict)
    tau_0: dict[tuple[str, ...], Meaning] = field(default_factory=dict)
    # What lowering has met so far. `shapes` names each function whose domain has mattered, with the
    # statements such as convex(phi) that range over it.
    used: dict[str, Definition] = field(default_factory=dict)
    built_ins_named: set[str] = field(default_factory=set)
    keys_relied_on: set[str] = field(default_factory=set)
    shapes: dict[str, set[Node]] = field(default_factory=dict)
    ranges: list[Range] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    steps: int = 0

    def scratch(self) -> Setting:
        """A copy in which to lower more without changing this one."""
        named = set(self.built_ins_named)
        blank = replace(self, used={}, keys_relied_on=set(), shapes={}, ranges=[], warnings=[])
        return replace(blank, built_ins_named=named, steps=0)

    @property
    def span(self) -> Span:
        return self.context.model.span

    # This is looked up each time, so that a setting holds only what can go to another process.
    @property
    def _built_in(self) -> Vocabulary:
        return self.vocabulary(self.features, self.data is not None)

    @property
    def primitives(self) -> Mapping[str, Primitive]:
        return self._built_in.primitives

    @property
    def binders(self) -> Mapping[str, Callable[[Scope, Bounded | Quantifier], Meaning]]:
        return self._built_in.binders

    @property
    def builtins(self) -> Mapping[str, Definition]:
        return self._built_in.definitions

    @property
    def named_groups(self) -> tuple[str, ...]:
        return tuple(filter(None, self.groups))

    @property
    def own_names(self) -> frozenset[str]:
        return frozenset([*self.parameters, *self.definitions, *self.functions, *self.traits])

    def own(self, name: str) -> bool:
        return any(
            name in x for x in (self.parameters, self.definitions, self.functions, self.traits)
        )

    def built_in(self, name: str) -> bool:
        return name in self.builtins or name in self.primitives


@dataclass(frozen=True)
class Scope:
    """One position in a formula.

    `population` is the group that `E` averages over and `person` the one whose cost `c` is; ""
    means pooled, and the top-level cost. A built-in definition doesn't see the claim's names.
    `people` says whose each variable is that an enclosing mean binds, the innermost last, and
    `traits` are those of the person whose cost `c` is.
    """

    setting: Setting
    place: Place
    local: Mapping[str, Meaning] = field(default_factory=dict)
    narrowed: RangeContext | None = None
    population: str = ""
    person: str = ""
    in_builtin: bool = False
    calls: tuple[Definition, ...] = ()
    depth: int = 0
    of_person: frozenset[str] = frozenset()
    captured: frozenset[str] = frozenset()
    people: Mapping[str, Person] = field(default_factory=dict)
    traits: Mapping[str, Term] = field(default_factory=dict)

    @property
    def context(self) -> RangeContext:
        return self.narrowed or self.setting.context

    def error(self, cause: str, node: Syntax | None = None) -> InputError:
        return InputError(cause, self.at(node))

    def at(self, node: Syntax | None) -> Place:
        """The place to blame. Inside a built-in, that is where the claim called it."""
        return self.place if node is None or self.in_builtin else self.place.at(node.column)

    def let(self, meanings: Mapping[str, Meaning]) -> Scope:
        return replace(
            self,
            local={**self.local, **meanings},
            of_person=self.of_person.difference(meanings),
            captured=self.captured.difference(meanings),
        )

    def bind(self, name: str, extent: Extent = ANYWHERE) -> tuple[Scope, str]:
        """A new variable for the name, called something else only if it would capture."""
        others = (value for key, value in self.local.items() if key != name)
        taken = set(self.setting.parameters).union(*(_mentioned(value) for value in others))
        for each in (self.traits, *(person.traits for person in self.people.values())):
            taken.update(*map(free, each.values()))
        variable = fresh(name, taken)
        people = {key: person for key, person in self.people.items() if key != variable}
        inner = replace(self, narrowed=self.context.binding(variable, extent), people=people)
        return inner.let({name: Var(variable)}), variable

    def assuming(self, statement: Statement) -> Scope:
        return replace(self, narrowed=self.context.assuming(statement))

    def about(self, person: Person | None, variables: Iterable[str]) -> Scope:
        """The scope with these variables marked as depending on the person."""
        if person is None:
            return self
        return replace(self, people={**self.people, **dict.fromkeys(variables, person)})

    def whose(self, meanings: Iterable[Meaning]) -> Person | None:
        """The person whom these involve, if they involve anyone."""
        mentioned = set[str]().union(*map(_mentioned, meanings))
        return next((self.people[x] for x in reversed([*self.people]) if x in mentioned), None)


def _mentioned(meaning: Meaning) -> frozenset[str]:
    match meaning:
        case Hole(name):
            return frozenset([name])
        case Point(label):
            return free(label)
    return free(meaning) if isinstance(meaning, Node) else frozenset()


@cache
def builtin_definitions(section: str) -> Mapping[str, Definition]:
    text = files(__package__).joinpath("builtins.toml").read_text(encoding="utf-8")
    return {each.name: each for each in map(parse_definition, tomllib.loads(text)[section])}
