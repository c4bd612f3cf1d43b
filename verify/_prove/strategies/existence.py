"""Conjectures that a point exists, or that a bound is one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, combinations, islice, permutations, product

from verify._core import terms
from verify._core.build import (
    HALF,
    ONE,
    OO,
    TRUE,
    ZERO,
    add,
    any_of,
    between,
    conjuncts,
    implies,
    mul,
    neg,
    num,
    power,
    sub,
)
from verify._core.shapes.goals import Goal
from verify._core.shapes.goals import bounds as limits_of
from verify._core.terms import Apply, Compare, Cost, Exists, Forall, Mean, Statement, Sup, Term, Var
from verify._core.tree import canonical, children, free, fresh, substitute, walk
from verify._prove.finder.saturation import Saturation
from verify._prove.finder.tactics import Opening
from verify._prove.finder.typical_points import extreme_share
from verify._prove.kernel import rules
from verify._prove.kernel.notation import Curve, Sum, both, eq, finite, forall, integrand_of, le, lt
from verify._prove.kernel.rules.limits import changes_sign, is_continuous_on
from verify._prove.strategies import sequents
from verify._prove.strategies.pointwise import thresholds
from verify._prove.strategies.polynomials import Ring, TooLargeError
from verify._prove.strategies.sequents import Conjecture, Situation, by_saturation, closed_terms

_MOST_ZEROS, _MOST_BOUNDS = 8, 4


def _ends(
    variables: Sequence[str], limits: Statement, name: str
) -> tuple[Term | None, Term | None]:
    goal = Goal(tuple(variables), conjuncts(limits))
    sides = ([each.term for each in limits_of(goal, name, side)] for side in (-1, 1))
    below, above = ([each for each in side if each not in (OO, neg(OO))] for side in sides)
    return next(iter(below), None), next(iter(above), None)


def _is_transcendent(node: terms.Node) -> bool:
    """Whether the solver can't just solve for its variable."""
    return any(
        isinstance(each, Apply | terms.Call | Cost | Mean | terms.Integral) for each in walk(node)
    )


def optima(situation: Situation) -> Iterator[Conjecture]:
    """Wherever the goal asks that some point be at least as good as all in an interval."""
    (z,) = situation.new("z")
    for whole in dict.fromkeys(each for each in walk(situation.goal) if isinstance(each, Forall)):
        if len(whole.variables) != 1 or not isinstance(body := whole.body, Compare):
            continue
        (u,), (start, end) = (
            whole.variables,
            _ends(whole.variables, whole.range, whole.variables[0]),
        )
        if body.relation != "<=" or (u in free(body.left)) == (u in free(body.right)):
            continue
        own = body.left if u in free(body.left) else body.right
        f = Curve(u, own if own is body.left else neg(own))
        if start and end and (free(own) - {u}).union(free(start), free(end)) <= situation.variables:
            rival = (
                le(own, substitute(own, {u: z}))
                if own is body.left
                else le(substitute(own, {u: z}), own)
            )
            best = forall((Var(u),), between(start, Var(u), end), rival)
            attained = Exists(
                (z.name,), between(start, z, end), both(finite(substitute(own, {u: z})), best)
            )
            opening = sequents.using(rules.extreme_value, f, start, end)
            yield Conjecture(attained, "the extreme value theorem", opening, (), "fully")


def stationary_points(situation: Situation) -> Iterator[Conjecture]:
    """Fermat's theorem: no step from a point that is known to be optimal goes downhill."""
    for whole in situation.known:
        match whole:
            case Forall((u,), _, Compare("<=", left, right)):
                own, other = (left, right) if u in free(left) else (right, left)
                loss = Curve(u, neg(own) if own is left else own)
                for x in map(Var, sorted(free(other) - {u})):
                    if canonical(substitute(own, {u: x})) == canonical(other):
                        yield from _first_order_condition(situation, whole, loss, x)


def _first_order_condition(
    situation: Situation, whole: Forall, loss: Curve, x: Var
) -> Iterator[Conjecture]:
    slope = terms.Derivative(loss.variable, loss.body, x, False)
    if any(isinstance(each, Mean | Apply) for each in walk(loss.body)) and not any(
        isinstance(each, terms.Derivative) for each in situation.terms
    ):
        return
    start, end = _ends(whole.variables, whole.range, loss.variable)

    def opening(to_the_right: bool, state: Saturation) -> None:
        def step(near: Var) -> None:
            state.offer(0, rules.tangent, near, Sum(((ONE, loss),)), ZERO, False)
            state.offer(0, rules.instance, whole, (near,))

        state.offer(0, rules.beside, x, to_the_right)
        state.upon((rules.beside, (x, to_the_right)), step)

    for to_the_right, has_room, uphill in (
        (True, lt(x, end) if end else TRUE, le(ZERO, slope)),
        (False, lt(start, x) if start else TRUE, le(slope, ZERO)),
    ):
        statement = implies(both(has_room, finite(slope)), uphill)
        yield Conjecture(statement, "optimality", partial(opening, to_the_right))


def witnesses(situation: Situation) -> Iterator[Conjecture]:
    """A point just beside one that is in sight, a mean or a midpoint."""
    if not isinstance(goal := situation.goal, Exists) or len(goal.variables) > 1:
        return
    (name,) = goal.variables
    start, end = _ends(goal.variables, goal.range, name)
    mentioned = (Var(each) for each in sorted(free(goal)))
    points = list(dict.fromkeys(filter(None, (*mentioned, start, end))))

    def at(found: Sequence[Term], state: Saturation) -> None:
        for point in found:
            state.anchors[point] = 0
            state.offer(0, rules.instance, goal, (point,), wanted=True)

    def beside(point: Term, state: Saturation) -> None:
        for to_the_right in (True, False):
            state.offer(0, rules.beside, point, to_the_right)
            use = partial(state.offer, 0, rules.instance, goal, wanted=True)
            state.upon((rules.beside, (point, to_the_right)), lambda near, use=use: use((near,)))

    guesses = [*situation.averages, *(mul(HALF, add(a, b)) for a, b in combinations(points, 2))]
    openings: list[Opening] = [partial(beside, point) for point in points[:_MOST_BOUNDS]]
    openings += [partial(at, guesses)] * bool(guesses)
    for opening in openings:
        yield Conjecture(goal, "a witness", opening, (), "fully")
    solved = (x for x in situation.sequent.hypotheses if situation.named and _is_an_equation(x))
    zeros = sorted(frozenset[str]().union(*map(free, solved)) - {*situation.claim.parameters})
    for point in (*map(Var, zeros), *_boundaries(situation, goal)):
        there = substitute(both(goal.range, goal.body), {name: point})
        lemma = Conjecture(there, "a witness")
        yield Conjecture(goal, "a witness", partial(at, [point]), (lemma,), "alone")


def _is_an_equation(statement: Statement) -> bool:
    return isinstance(statement, Compare) and statement.relation == "=="


def fixed_points(situation: Situation) -> Iterator[Conjecture]:
    """Tarski's theorem: a map that never falls fixes the last point that it doesn't lower."""
    if not isinstance(goal := situation.goal, Exists) or len(goal.variables) > 1:
        return
    (name,) = goal.variables
    start, end = _ends(goal.variables, goal.range, name)
    if not (start and end):
        return
    within = both(goal.body, *_first_order_conditions(goal, situation))
    sides = (x for each in _equations(goal, within, situation) for x in closed_terms(each))
    for image in dict.fromkeys(x for x in sides if isinstance(x, Apply) and name in free(x)):
        last = Sup(name, both(goal.range, le(Var(name), image)))
        there = substitute(image, {name: last})
        fixed = replace(goal, body=eq(image, Var(name)))
        opening = partial(_at_the_last, fixed, last, there)
        inside = by_saturation(between(start, last, end), "its definition")
        raised = Conjecture(le(last, there), "monotonicity", opening, (inside,), "fully")
        yield Conjecture(fixed, "Tarski's theorem", opening, (inside, raised), "fully")


def _at_the_last(fixed: Exists, last: Sup, image: Term, state: Saturation) -> None:
    state.anchors |= {last: 0, image: 0}
    state.offer(0, rules.member, last, image)
    state.offer(0, rules.instance, fixed, (last,), wanted=True)


def _boundaries(situation: Situation, goal: Exists) -> Iterator[Term]:
    """Where a test on the person starts to hold, if another mean has the variable as a cut-off."""
    (name,) = goal.variables
    means = [each for each in walk(goal.body) if isinstance(each, Mean)]
    if any(name in free(each) for each in means):
        for mean in (each for each in means if name not in free(each)):
            if isinstance(mean.body, terms.If):
                test = substitute(mean.body.test, {mean.variable: Var(name)})
                yield terms.Inf(name, both(situation.context.is_likelihood(Var(name)), test))


def zeros(situation: Situation) -> Iterator[Conjecture]:
    """For an equation that the goal asks to be solved, or on which a premise is conditional."""
    found = chain(_wanted_zeros(situation), _marginal_movers(situation), _guarding_zeros(situation))
    yield from islice({canonical(each.statement): each for each in found}.values(), _MOST_ZEROS)


def _equations(
    whole: Forall | Exists, within: Statement, situation: Situation
) -> Iterator[Compare]:
    known = situation.variables.union(whole.variables)
    for each in (each for each in walk(within) if isinstance(each, Compare)):
        is_hard = each.relation == "==" and _is_transcendent(each) and not extreme_share(each)
        if is_hard and free(each) <= known:
            yield each


def _first_order_conditions(whole: Exists, situation: Situation) -> Iterator[Statement]:
    """For a point that is asked to be a best reply to itself, where the payoff is a polynomial."""
    match whole:
        case Exists((x,), _, Forall((u,), _, Compare("<=", left, right))):
            ring = Ring(situation.context, lambda node: node == Var(u))
            with suppress(TooLargeError):
                form = ring.of(sub(right, left), {})
                if all(each == Var(u) or u not in free(each) for each in ring.atoms):
                    slopes = (
                        mul(num(n), ring.term(weight), power(Var(x), num(n - 1)))
                        for monomial, weight in ring.grouped(form).items()
                        for _, n in monomial
                    )
                    yield eq(ring.term(ring.of(add(*slopes), {})), ZERO)


def _wanted_zeros(situation: Situation) -> Iterator[Conjecture]:
    """Between any two of the range's ends and the points at which something is known."""
    for whole in (each for each in walk(situation.goal) if isinstance(each, Exists)):
        within = both(whole.range, whole.body, *_first_order_conditions(whole, situation))
        for equation in _equations(whole, within, situation):
            if len(names := free(equation).intersection(whole.variables)) == 1:
                (name,) = names
                start, end = _ends(whole.variables, whole.range, name)
                inner = _marked(situation, Curve(name, sub(equation.left, equation.right)))
                pairs = [
                    *combinations(filter(None, (start, *inner, end)), 2),
                    *permutations(inner, 2),
                ]
                for pair in sorted(pairs, key=lambda each: each == (start, end)):
                    yield _zero(situation, equation, name, *pair)


def _marginal_movers(situation: Situation) -> Iterator[Conjecture]:
    """The threshold at which a mean's test on the cost ties for the person at one of its
    cut-offs."""
    if not isinstance(goal := situation.goal, Exists) or len(goal.variables) > 1:
        return
    (name,), person = goal.variables, Var(fresh("l", free(goal.body)))
    _, end = _ends(goal.variables, goal.range, name)
    for mean in (x for x in walk(goal.body) if isinstance(x, Mean) and name in free(x)):
        body = integrand_of(mean)(person)
        tests = (x for x in walk(body) if isinstance(x, Compare) and isinstance(x.left, Cost))
        for test, cut in product(tests, thresholds(person, [body])):
            if end and name in free(test.left) and name not in free(cut):
                tie = substitute(eq(test.left, test.right), {person.name: cut})
                yield _zero(situation, tie, name, cut, end)


def _guarding_zeros(situation: Situation) -> Iterator[Conjecture]:
    """The premise holds at such a zero. Another variable goes where its side is in the goal."""
    solved = (x for x in situation.known if isinstance(x, Compare) and x.relation == "==")
    wanted = {canonical(each) for each in closed_terms(situation.goal)}
    wanted -= {canonical(side) for each in solved for side in (each.left, each.right)}
    points = [Var(each) for each in sorted(situation.variables)]
    for whole in (each for each in situation.known if isinstance(each, Forall)):
        if not isinstance(body := whole.body, terms.Implies) or len(whole.variables) > 2:
            continue
        for equation, (name, *others) in product(
            _equations(whole, body.premise, situation), permutations(whole.variables)
        ):
            start, end = _ends(whole.variables, whole.range, name)
            for values in product(points, repeat=len(others)) if start and end else ():
                at = dict(zip(others, values, strict=True))
                sides = (
                    canonical(substitute(x, at))
                    for x in (equation.left, equation.right)
                    if name not in free(x)
                )
                if (
                    start
                    and end
                    and name in free(equation)
                    and (not at or wanted.intersection(sides))
                ):
                    yield _zero(situation, substitute(equation, at), name, start, end, (whole, at))


def _zero(
    situation: Situation,
    equation: Statement,
    name: str,
    start: Term,
    end: Term,
    premise: tuple[Forall, Mapping[str, Term]] | None = None,
) -> Conjecture:
    assert isinstance(equation, Compare)
    (z,), gap = situation.new("z"), Curve(name, sub(equation.left, equation.right))
    known = substitute(equation, {name: z})
    if premise:
        there = {**premise[1], name: z}
        known = both(known, substitute(implies(premise[0].range, premise[0].body), there))

    def opening(state: Saturation) -> None:
        def use(point: Var) -> None:
            if premise:
                at = {**premise[1], name: point}
                state.offer(
                    0, rules.instance, premise[0], tuple(at[x] for x in premise[0].variables)
                )
            state.offer(0, rules.instance, statement, (point,))

        state.offer(0, rules.intermediate_value, gap, start, end)
        state.upon((rules.intermediate_value, (gap, start, end)), use)

    lemmas = (
        Conjecture(both(le(start, end), changes_sign(gap, start, end)), "a change of sign"),
        by_saturation(is_continuous_on(situation.context, gap, start, end), "continuity"),
    )
    statement = Exists((z.name,), between(start, z, end), known)
    return Conjecture(statement, "the intermediate value theorem", opening, lemmas, "alone")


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
    return _of_bounds(situation.terms)


def new_bounds(situation: Situation) -> Iterator[Conjecture]:
    """The same for those that a lemma brings in."""
    known = {canonical(term) for each in situation.known for term in closed_terms(each)}
    return _of_bounds(x for x in closed_terms(situation.goal) if canonical(x) not in known)


def _of_bounds(among: Iterable[Term]) -> Iterator[Conjecture]:
    found = {canonical(each): each for each in among if isinstance(each, Sup | terms.Inf)}
    for bound in islice(found.values(), _MOST_BOUNDS):
        yield from _of_an_extremum(bound)
        x, parts = bound.variable, conjuncts(bound.condition)
        start, end = _ends([x], bound.condition, x)
        tests = [
            each
            for each in parts
            if Var(x) not in children(each) and not isinstance(each, terms.Defined)
        ]
        if not (start and end and len(tests) == 1):
            continue
        yield by_saturation(between(start, bound, end), "its definition", is_routine=True)
        there = substitute(tests[0], {x: bound})
        yield by_saturation(there, "continuity", is_routine=True)
        if (
            isinstance(bound, terms.Inf)
            and start == ZERO
            and any(isinstance(y, Cost) for y in walk(there))
        ):
            # The conditions on a cost say nothing of the likelihood 0.
            yield by_saturation(any_of([eq(bound, ZERO), there]), "continuity", is_routine=True)
        if isinstance(there, Compare) and there.relation in ("<", "<="):
            edge = eq(bound, end if isinstance(bound, Sup) else start)
            yield by_saturation(any_of([edge, le(there.right, there.left)]), "continuity")
            for share, level in ((there.left, there.right), (there.right, there.left)):
                yield from _of_a_quantile(bound, share, level)


def _of_an_extremum(bound: Sup | terms.Inf) -> Iterator[Conjecture]:
    """No value passes a `maximum` or a `minimum`."""
    match bound.condition:
        case Exists(names, limits, Compare("<=", left, right)) if Var(bound.variable) in (
            left,
            right,
        ):
            value = right if left == Var(bound.variable) else left
            within = le(value, bound) if isinstance(bound, Sup) else le(bound, value)
            whole = Forall(names, limits, within)

            def opening(state: Saturation) -> None:
                def at(*points: Var) -> None:
                    there = substitute(value, dict(zip(names, points, strict=True)))
                    state.offer(0, rules.member, bound, there)
                    some = substitute(bound.condition, {bound.variable: there})
                    state.offer(0, rules.instance, some, points)

                state.upon((rules.witness, (whole,)), at)

            if free(bound).isdisjoint(names):
                yield Conjecture(whole, "its definition", opening)


def _of_a_quantile(bound: Term, share: Term, level: Term) -> Iterator[Conjecture]:
    match share:
        case Mean(body=terms.If(Compare("<=", g, top)) as body) if canonical(top) == canonical(
            bound
        ):
            below = replace(share, body=replace(body, test=lt(g, top)))
            yield by_saturation(le(below, level), "continuity from the left")
            yield by_saturation(le(level, share), "continuity from the right")
