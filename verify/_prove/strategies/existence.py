"""Conjectures that a point exists, or that a bound is one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

from verify._core.build import OO, all_of, any_of, between, conjuncts, neg, sub
from verify._core.shapes.goals import Goal
from verify._core.shapes.goals import bounds as limits_of
from verify._core.terms import (
    Apply,
    Call,
    Compare,
    Cost,
    Defined,
    Exists,
    Forall,
    If,
    Inf,
    Integral,
    Mean,
    Node,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import canonical, children, free, substitute, walk
from verify._prove.kernel import rules
from verify._prove.kernel.notation import Curve, both, eq, finite, forall, le, lt
from verify._prove.strategies.sequents import (
    Conjecture,
    Situation,
    by_saturation,
    closed_terms,
    using,
)

_MOST_ZEROS, _MOST_BOUNDS = 8, 4


def _ends(variables: Sequence[str], limits: Statement, name: str) -> tuple[Term | None, Term | None]:
    goal = Goal(tuple(variables), conjuncts(limits))
    sides = ([each.term for each in limits_of(goal, name, side)] for side in (-1, 1))
    below, above = ([each for each in side if each not in (OO, neg(OO))] for side in sides)
    return next(iter(below), None), next(iter(above), None)


def _is_transcendent(node: Node) -> bool:
    """Whether the solver can't just solve for its variable."""
    return any(isinstance(each, Apply | Call | Cost | Mean | Integral) for each in walk(node))


def optima(situation: Situation) -> Iterator[Conjecture]:
    """Wherever the goal asks that some point be at least as good as all in an interval."""
    (z,) = situation.new("z")
    for whole in dict.fromkeys(each for each in walk(situation.goal) if isinstance(each, Forall)):
        if len(whole.variables) != 1 or not isinstance(body := whole.body, Compare):
            continue
        (u,), (start, end) = whole.variables, _ends(whole.variables, whole.range, whole.variables[0])
        if body.relation != "<=" or (u in free(body.left)) == (u in free(body.right)):
            continue
        own = body.left if u in free(body.left) else body.right
        f = Curve(u, own if own is body.left else neg(own))
        if start and end and (free(own) - {u}).union(free(start), free(end)) <= situation.variables:
            rival = le(own, substitute(own, {u: z})) if own is body.left else le(substitute(own, {u: z}), own)
            best = forall((Var(u),), between(start, Var(u), end), rival)
            attained = Exists((z.name,), between(start, z, end), both(finite(substitute(own, {u: z})), best))
            opening = using(rules.extreme_value, f, start, end)
            yield Conjecture(attained, "the extreme value theorem", opening, (), "fully")


def zeros(situation: Situation) -> Iterator[Conjecture]:
    """For an equation that the goal asks to be solved, or on which a premise is conditional."""
    (z,) = situation.new("z")
    found = (
        Conjecture(
            Exists((z.name,), between(start, z, end), eq(f(z), g(z))),
            "the intermediate value theorem",
            using(rules.intermediate_value, Curve(z.name, sub(f(z), g(z))), start, end),
            search="fully",
        )
        for f, g, ends in _equations(situation)
        for start, end in ends
    )
    yield from islice({canonical(each.statement): each for each in found}.values(), _MOST_ZEROS)


def _equations(situation: Situation) -> Iterator[tuple[Curve, Curve, list[tuple[Term, Term]]]]:
    """The two sides as functions of one variable, and intervals in which they may cross."""
    wanted = [each for each in walk(situation.goal) if isinstance(each, Exists)]
    guarded = [each for each in situation.known if isinstance(each, Forall)]
    in_goal = [each for each in closed_terms(situation.goal)]
    for whole in (*wanted, *guarded):
        inside = whole.body if isinstance(whole, Exists) else getattr(whole.body, "premise", whole.range)
        for equation in (each for each in walk(all_of([whole.range, inside])) if isinstance(each, Compare)):
            names = [name for name in whole.variables if name in free(equation)]
            if equation.relation != "==" or not free(equation) - {*names} <= situation.variables:
                continue
            for name in names if _is_transcendent(equation) else ():
                start, end = _ends(whole.variables, whole.range, name)
                for at in _others(equation, [x for x in names if x != name], in_goal, situation):
                    sides = (Curve(name, substitute(each, at)) for each in children(equation))
                    f, g = sides
                    inner = _marked(situation, f, g) if not at else []
                    points = [each for each in (start, *inner, end) if each is not None]
                    pairs = sorted(combinations(points, 2), key=lambda pair: pair == (start, end))
                    if not (start and end):
                        pairs += [(b, a) for a, b in combinations(inner, 2)]
                    yield f, g, pairs


def _others(
    equation: Compare, names: Sequence[str], terms: Sequence[Term], situation: Situation
) -> Iterator[dict[str, Term]]:
    """Values for the equation's other variable at which its side is a term of the goal."""
    if not names:
        yield {}
    present = set(map(canonical, terms))
    for side in (equation.left, equation.right) if len(names) == 1 else ():
        for point in (Var(each) for each in sorted(situation.variables)):
            there = canonical(substitute(side, {names[0]: point}))
            solved = (each for each in situation.known if isinstance(each, Compare) and each.relation == "==")
            if there in present and all(there not in map(canonical, children(x)) for x in solved):
                yield {names[0]: point}


def _marked(situation: Situation, *curves: Curve) -> list[Term]:
    """The variables at which something is known of one of the curves."""
    known = {canonical(term) for each in situation.known for term in closed_terms(each)}
    parts = [
        Curve(f.variable, each)
        for f in curves
        for each in walk(f.body)
        if isinstance(each, Apply | Cost | Mean) and f.variable in free(each)
    ]
    points = (Var(name) for name in sorted(situation.variables))
    return [x for x in points if any(canonical(f(x)) in known for f in parts)]


def bounds(situation: Situation) -> Iterator[Conjecture]:
    """A `sup` or `inf` as a generalised inverse: it is in its set, and on the boundary of it."""
    found = {canonical(each): each for each in situation.terms if isinstance(each, Sup | Inf)}
    for bound in islice(found.values(), _MOST_BOUNDS):
        x, parts = bound.variable, conjuncts(bound.condition)
        start, end = _ends([x], bound.condition, x)
        tests = [each for each in parts if Var(x) not in children(each) and not isinstance(each, Defined)]
        if not (start and end and len(tests) == 1):
            continue
        yield by_saturation(between(start, bound, end), "its definition", is_routine=True)
        there = substitute(tests[0], {x: bound})
        yield by_saturation(there, "continuity", is_routine=True)
        if isinstance(there, Compare) and there.relation in ("<", "<="):
            edge = eq(bound, end if isinstance(bound, Sup) else start)
            yield by_saturation(any_of([edge, le(there.right, there.left)]), "continuity")
            for share, level in ((there.left, there.right), (there.right, there.left)):
                yield from _of_a_quantile(bound, share, level)


def _of_a_quantile(bound: Term, share: Term, level: Term) -> Iterator[Conjecture]:
    match share:
        case Mean(body=If(Compare("<=", g, top)) as body) if canonical(top) == canonical(bound):
            below = replace(share, body=replace(body, test=lt(g, top)))
            yield by_saturation(le(below, level), "continuity from the left")
            yield by_saturation(le(level, share), "continuity from the right")
