"""The uses of rules that a forward proof may draw on: a refutation's own, and copies of them.

Every fact here comes from a rule of the kernel, in one context. A copy is a use with a new point in
place of a chosen one. The kernel refuses it if it leaned on how the old point was chosen, and so
what the copies show holds for every value of the new one.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from verify._core.terms import Exists, Forall, Node, Statement, Term, Var
from verify._core.tree import free, fresh, substitute
from verify._prove.kernel.checker import Use, facts
from verify._prove.kernel.context import Context, MisuseError
from verify._prove.kernel.notation import Curve, Length, Products, Sum, variables_in
from verify._prove.kernel.skeletons import skeleton

_MOST_USES = 300


def stem(name: str) -> str:
    """A point's name without the number that tells it from others."""
    return re.sub(r"(?<=.)(_+\d+)+$", "", name)


def mapped(argument: Any, change: Callable[[Any], Any], incoming: Collection[str] = ()) -> Any:
    """A rule's argument with each tree changed. A curve's variable avoids the `incoming` names."""
    match argument:
        case Curve(variable, body):
            name = fresh(stem(variable), {*incoming, *free(body) - {variable}})
            return Curve(name, change(argument(Var(name))))
        case Length(lower, upper):
            return Length(change(lower), change(upper))
        case Sum(parts) | Products(parts):
            return type(argument)(mapped(parts, change, incoming))
        case tuple():
            return tuple(mapped(each, change, incoming) for each in argument)
    return change(argument) if isinstance(argument, Node) else argument


@dataclass
class Pool:
    """`serials` numbers the points, so that no two in a whole proof share a name."""

    context: Context
    serials: Iterator[int]

    def __post_init__(self) -> None:
        self.facts: dict[Use, Statement] = {}
        self.chooser: dict[str, Use] = {}
        self._witnesses: dict[object, Use] = {}

    def add(self, rule: str, *arguments: object, points: tuple[str, ...] = ()) -> Use | None:
        """The use, with new names for its points, unless the kernel refuses it."""
        key = skeleton(x) if rule == "witness" and isinstance(x := arguments[0], Node) else None
        if key in self._witnesses:
            return self._witnesses[key]
        use = Use(rule, arguments, tuple(f"{stem(x)}__{next(self.serials)}" for x in points))
        if use not in self.facts:
            try:
                [self.facts[use]] = facts(self.context, [use])
            except MisuseError:
                return None
        self.chooser |= dict.fromkeys(use.points, use)
        if key:
            self._witnesses[key] = use
        return use

    def fact(self, rule: str, *arguments: object) -> Statement:
        use = self.add(rule, *arguments)
        assert use is not None
        return self.facts[use]

    def witness(self, whole: Forall | Exists) -> Use | None:
        return self._witnesses.get(skeleton(whole))

    def opened(self, statement: Statement) -> Statement:
        """A universal statement's body at the points of its witness, if it has one."""
        if isinstance(statement, Forall) and (use := self.witness(statement)):
            at = dict(zip(statement.variables, map(Var, use.points), strict=True))
            return substitute(statement.body, at)
        return statement

    def copy(
        self,
        uses: Collection[Use],
        names: Mapping[str, Term],
        tidy: Callable[[Any], Any] = lambda node: node,
    ) -> None:
        """Add the uses with their points renamed, and new ones for the points that they choose."""
        names, lost = dict(names), set[str]()
        for use in uses:
            change = partial(substitute, values=names)
            taken = {*names, *self.chooser, *self.context.parameters}
            arguments = mapped(mapped(use.arguments, change, taken), tidy, self.context.parameters)
            is_possible = lost.isdisjoint(variables_in(use.arguments))
            if is_possible and (new := self.add(use.rule, *arguments, points=use.points)):
                names |= dict(zip(use.points, map(Var, new.points), strict=True))
            else:
                lost.update(use.points)

    def about(self, points: Collection[str]) -> list[Use]:
        """The uses that mention the points, or others that were chosen in terms of them."""
        reached, found = set(points), []
        for use in self.facts:
            if reached & variables_in(use.arguments):
                found.append(use)
                reached.update(use.points)
        return found

    def generalise(
        self,
        points: tuple[str, ...],
        whole: Forall,
        uses: Collection[Use],
        tidy: Callable[[Any, tuple[Var, ...]], Any] = lambda node, _: node,
    ) -> None:
        """Make ready to prove the universal statement as the uses did for these points."""
        if len(self.facts) < _MOST_USES and (
            new := self.add("witness", whole, points=whole.variables)
        ):
            others = tuple(map(Var, new.points))
            self.copy(uses, dict(zip(points, others, strict=True)), lambda x: tidy(x, others))

    def quantified(
        self, points: tuple[str, ...], names: str, limits: Statement, body: Statement
    ) -> Forall:
        """That the body holds for all values of the points, with bound names of their own."""
        bound = self.context.bound(names, limits, body)
        renaming = dict(zip(points, bound, strict=True))
        whole = Forall(tuple(each.name for each in bound), limits, body)
        return replace(whole, range=substitute(limits, renaming), body=substitute(body, renaming))
