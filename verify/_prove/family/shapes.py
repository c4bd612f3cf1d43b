"""Statements that say that a function is monotone, convex or has one peak, by their shape."""

from dataclasses import dataclass
from itertools import pairwise

from verify._core import build
from verify._core.terms import Compare, Forall, Max, Min, Mul, Statement, Term, Var
from verify._core.tree import canonical, free, substitute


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
    if not (chain := _chain(statement)):
        return None
    names, limits = chain

    def graph(*terms: Term) -> Graph | None:
        """If the terms are one function, at each variable in turn."""
        if len(terms) != len(names) or not free(terms[0]).isdisjoint(names[1:]):
            return None
        for name, term in zip(names, terms, strict=True):
            if canonical(substitute(terms[0], {names[0]: Var(name)})) != canonical(term):
                return None
        return Graph(names[0], terms[0], limits)

    def either_way(*terms: Term) -> Graph | None:
        return graph(*terms) or graph(*reversed(terms))

    match statement.body:
        case Compare("<=", Min(a, b), middle) if found := either_way(a, middle, b):
            return Unimodal(found, 1)
        case Compare("<=", middle, Max(a, b)) if found := either_way(a, middle, b):
            return Unimodal(found, -1)
        case Compare("<" | "<=" as relation, a, b) if found := either_way(a, b):
            return Monotone(found, 1 if found.term == a else -1, relation == "<")
        case Compare("<" | "<=" as relation, a, b) if len(names) == 3:
            for direction, middle, chord in ((1, a, b), (-1, b, a)):
                if term := _under_chord(middle, chord, names):
                    return Curved(Graph(names[0], term, limits), direction, relation == "<")
    return None


def _under_chord(middle: Term, chord: Term, names: tuple[str, ...]) -> Term | None:
    """f(t), if the two are (v - t)*f(u) and (v - u)*f(t) + (u - t)*f(v)."""
    t, u, v = map(Var, names)
    factors = middle.factors if isinstance(middle, Mul) else ()
    f = build.mul(*(each for each in factors if free(each).isdisjoint([t.name, v.name])))

    def weighted(first: Var, last: Var, at: Var) -> Term:
        return build.mul(build.sub(last, first), substitute(f, {u.name: at}))

    ends = weighted(u, v, t), weighted(t, u, v)
    chords = {canonical(build.add(*ends)), canonical(build.add(*reversed(ends)))}
    if canonical(middle) == canonical(weighted(t, v, u)) and canonical(chord) in chords:
        return substitute(f, {u.name: t})
    return None


def _chain(statement: Forall) -> tuple[tuple[str, ...], Statement] | None:
    """If the range is x1 < x2 < ..., all in one interval: their order, and that interval for x1."""
    names, limits = statement.variables, build.conjuncts(statement.range)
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
