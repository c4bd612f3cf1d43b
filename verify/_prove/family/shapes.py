"""The recognised shapes that speak of one function on an interval, which a derivative settles."""

from dataclasses import dataclass
from itertools import pairwise, permutations

from verify._core import build
from verify._core.shapes.convex import turn
from verify._core.shapes.goals import refutations
from verify._core.shapes.monotone import Formula, Joined, Order, trend
from verify._core.terms import And, Compare, Forall, Not, Or, Statement, Term, Var
from verify._core.tree import free, substitute

# The middle one of three values is at least one of the others, or at most one of them.
_MIDDLES: dict[frozenset[Formula], int] = {
    frozenset(Order("<=", 0, end, 1) for end in (0, 2)): 1,
    frozenset(Order("<=", 0, 1, end) for end in (0, 2)): -1,
}
_DEFINED = {Order("==", 0, point, point) for point in range(3)}


@dataclass(frozen=True)
class Graph:
    """A term as a function of one variable, on the interval where `limits` hold."""

    variable: str
    term: Term
    limits: Statement


@dataclass(frozen=True)
class Monotone:
    """It rises if `direction` is 1 and falls if it is -1."""

    graph: Graph
    direction: int
    strictly: bool


@dataclass(frozen=True)
class Unimodal:
    """It is quasiconcave if `direction` is 1 and quasiconvex if it is -1."""

    graph: Graph
    direction: int


@dataclass(frozen=True)
class Curved:
    """It is convex if `direction` is 1 and concave if it is -1."""

    graph: Graph
    direction: int
    strictly: bool


def shape_of(statement: Forall) -> Monotone | Unimodal | Curved | None:
    if len(goals := refutations(statement)) != 1 or len((goal := goals[0]).variables) > 3:
        return None
    chains = (_chain(names, goal.conditions[:-1]) for names in permutations(goal.variables))
    if not (chain := next(filter(None, chains), None)):
        return None
    names, limits = chain

    def graph(term: Term) -> Graph:
        return Graph(names[0], substitute(term, {goal.point: Var(names[0])}), limits)

    if (curve := turn(goal)) and len(names) == 3 and Var(goal.point) in (curve.f, curve.g):
        function, direction = (curve.f, 1) if curve.g == Var(goal.point) else (curve.g, -1)
        return Curved(graph(function), direction, curve.strict)
    found = trend(goal.without((), goal.conditions[:-1]), names)
    if not found or len(found.functions) != 1 or found.labels:
        return None
    assert isinstance(found.formula, Joined)
    match found.formula.parts:
        case (Joined(connective, (claimed,)),) if connective is Not:
            function = found.functions[0]
        case _:
            return None
    match len(names), claimed:
        case 2, Order("<" | "<=" as relation, 0, left, right) if left != right:
            return Monotone(graph(function), right - left, relation == "<")
        case 3, Joined(outer, (Joined(inner, either), *defined)) if (outer, inner) == (And, Or):
            if set(defined) <= _DEFINED and (direction := _MIDDLES.get(frozenset(either), 0)):
                return Unimodal(graph(function), direction)
    return None


def _chain(
    names: tuple[str, ...], limits: tuple[Statement, ...]
) -> tuple[tuple[str, ...], Statement] | None:
    """If the range is x1 < x2 < ..., all in one interval: their order, and that interval for x1."""
    links = [Compare("<", Var(a), Var(b)) for a, b in pairwise(names)]
    if not links or not set(links) <= set(limits):
        return None
    first, last, ends = Var(names[0]), Var(names[-1]), []
    for limit in (limit for limit in limits if limit not in links):
        match limit:
            case Compare("<" | "<=", end, x) if x == first and free(end).isdisjoint(names):
                ends.append(limit)
            case Compare("<" | "<=" as sign, x, end) if x == last and free(end).isdisjoint(names):
                ends.append(Compare(sign, first, end))
            case _:
                return None
    return names, build.all_of(ends)
