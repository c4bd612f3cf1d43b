"""A quantified statement as a search for a point, whichever way round it is written."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from verify._core.build import conjuncts, negate
from verify._core.terms import (
    And,
    Compare,
    Exists,
    Forall,
    Implies,
    Node,
    Not,
    Or,
    Statement,
    Term,
    Var,
)
from verify._core.tree import canonical, free, fresh, substitute

# It is only in keys, so no tree that is evaluated has it.
_ARGUMENT = Var("@")


@dataclass(frozen=True, eq=False)
class Goal:
    """Finite values of the variables that meet all the conditions are wanted."""

    variables: tuple[str, ...]
    conditions: tuple[Statement, ...]

    @cached_property
    def point(self) -> str:
        """The variable in which a function of one of the variables is written. The goal may be
        inside such a function of another goal's, and so have that one's point free."""
        return fresh("@x", frozenset[str]().union(*map(free, self.conditions)))

    def without(self, variables: Collection[str], met: Collection[Statement] = ()) -> Goal:
        """What is left once some variables have values and some conditions are known to hold."""
        return Goal(
            tuple(name for name in self.variables if name not in variables),
            tuple(each for each in self.conditions if each not in met),
        )


@dataclass(frozen=True)
class Bound:
    term: Term
    strict: bool


@lru_cache(maxsize=2048)
def refutations(statement: Statement) -> tuple[Goal, ...]:
    """The statement is false exactly when one of these goals can be met."""
    return tuple(_refutations(statement, (), ()))


def _refutations(
    statement: Statement, variables: tuple[str, ...], known: tuple[Statement, ...]
) -> Iterator[Goal]:
    match statement:
        case And(parts):
            for part in parts:
                yield from _refutations(part, variables, known)
        case Implies(premise, consequence):
            yield from _refutations(consequence, variables, (*known, *conditions(premise)))
        case Not(Exists(names, limits, body)):
            yield from _refutations(Forall(names, limits, negate(body)), variables, known)
        case Forall(names, limits, body) if (
            set(variables).union(*map(free, known)).isdisjoint(names)
        ):
            yield from _refutations(body, (*variables, *names), (*known, *conditions(limits)))
        case _:
            yield Goal(variables, (*known, *conditions(negate(statement))))


def conditions(statement: Statement) -> tuple[Statement, ...]:
    """Statements that all hold exactly when this one does."""
    found: list[Statement] = []
    for part in conjuncts(statement):
        match part:
            case Not(Or(parts)):
                found += (each for option in parts for each in conditions(negate(option)))
            case Not(Implies(premise, consequence)):
                found += (*conditions(premise), *conditions(negate(consequence)))
            case _:
                found.append(part)
    return tuple(found)


def bounds(goal: Goal, variable: str, side: int) -> tuple[Bound, ...]:
    """The terms without the goal's variables that a variable must be above (`side` -1) or below
    (1), directly or through a chain of the others."""
    found: dict[Term, bool] = {}
    reached, pending = {(variable, False)}, [(variable, False)]
    while pending:
        name, strict_so_far = pending.pop()
        for condition in goal.conditions:
            if (bound := bound_in(condition, name, side)) is None:
                continue
            strict = strict_so_far or bound.strict
            if free(bound.term).isdisjoint(goal.variables):
                found[bound.term] = strict or found.get(bound.term, False)
            elif isinstance(bound.term, Var) and (bound.term.name, strict) not in reached:
                reached.add((bound.term.name, strict))
                pending.append((bound.term.name, strict))
    return tuple(Bound(term, strict) for term, strict in found.items())


def bound_in(condition: Statement, variable: str, side: int) -> Bound | None:
    """The bound that one condition puts on a variable."""
    if isinstance(condition, Compare) and condition.relation in ("<", "<="):
        own, other = (condition.left, condition.right)[::side]
        if own == Var(variable):
            return Bound(other, condition.relation == "<")
    return None


def options(condition: Statement, variable: str) -> tuple[Term, ...] | None:
    """The values that `x == a or x == b or ...` allows."""
    found = []
    for part in condition.parts if isinstance(condition, Or) else (condition,):
        match part:
            case Compare("==", Var(name), value) if name == variable and name not in free(value):
                found.append(value)
            case Compare("==", value, Var(name)) if name == variable and name not in free(value):
                found.append(value)
            case _:
                return None
    return tuple(found)


@lru_cache(maxsize=4096)
def as_function(node: Node, variable: str) -> Node:
    """A key that is the same for f(t) and f(u)."""
    return canonical(substitute(node, {variable: _ARGUMENT}))
