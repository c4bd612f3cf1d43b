"""The inferences that a person would make with a pool's facts.

A rule that speaks through a chosen point is turned round. Where the kernel says "some typical p
has h(p) ≤ E h", a person says "h ≥ 0 everywhere, so E h ≥ 0", and proves the first half apart.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from verify._core.build import ONE, TRUE, ZERO, add, all_of, conjuncts, neg, sub, up_to
from verify._core.printing import is_negative
from verify._core.terms import (
    Apply,
    Compare,
    Continuous,
    Cost,
    Defined,
    Derivative,
    Div,
    Exists,
    Forall,
    Implies,
    Inf,
    Max,
    Mean,
    Min,
    Node,
    Or,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import canonical, free, rewrite, substitute, walk
from verify._prove.forward.algebra import excess
from verify._prove.forward.literals import (
    consequences,
    is_finiteness,
    literals,
    opposite,
    outside_binders,
    with_weaker,
)
from verify._prove.forward.pool import Pool
from verify._prove.kernel.calculus import unfolded
from verify._prove.kernel.checker import Use
from verify._prove.kernel.context import Typical
from verify._prove.kernel.notation import (
    Curve,
    Law,
    Measure,
    Products,
    Sum,
    both,
    eq,
    integrand_of,
    le,
    lt,
    measure_of,
    total,
    variables_in,
)
from verify._prove.kernel.skeletons import skeleton

# These rules' side conditions are one remark to a reader, however long the kernel takes over them.
_WITH_THEIR_CONDITIONS = ("continuity", "compactness", "leibniz", "jensen")
_UNSPOKEN = ("never_negative", "scaling")


@dataclass(frozen=True, eq=False)
class Move:
    """With the points that it `needs` in scope, its `fact` may yield one of its `offers`.

    Its `results` are the offers that a person would call its conclusion. One that `chooses` points
    offers what may be said of them, and its `lemmas` are what an argument about them could show.
    It may choose them on certain `occasions`, and a `remark` makes its first result plain.
    One that is turned round `hides` its point, and its reason would be wrong with that in scope.
    Of two ways to a goal, the one with the lower `rank` reads better.
    """

    rule: str
    use: Use
    fact: Statement
    offers: tuple[Statement, ...]
    results: tuple[Statement, ...] = ()
    needs: frozenset[str] = frozenset()
    chooses: tuple[str, ...] = ()
    lemmas: tuple[Statement, ...] = ()
    rank: int = 0
    occasions: tuple[Statement, ...] = ()
    remark: Statement = TRUE
    hides: frozenset[str] = frozenset()


def _is_unequal(statement: Statement) -> bool:
    return isinstance(statement, Compare) and statement.relation == "!="


def _sides(h: Sum) -> tuple[Sum, Sum]:
    """The two sums, with positive weights, that 0 ≤ h compares."""
    low = tuple((neg(weight), f) for weight, f in h.parts if is_negative(weight))
    return Sum(low), Sum(tuple(part for part in h.parts if not is_negative(part[0])))


def _are_opposite(h: Sum, g: Sum) -> bool:
    def key(parts: Iterable[tuple[Term, Curve]]) -> set[Term]:
        return {canonical(Sum(((w, f),))(Var("?"))) for w, f in parts}

    return any(key(a.parts) == key((neg(w), f) for w, f in b.parts) for a, b in ((h, g), (g, h)))


class Moves:
    """The moves of a pool, the `ambient` facts that go without saying, and for each given cost or
    function its defining fact and its formula. If it `is_literal`, no rule is turned round."""

    def __init__(self, pool: Pool, goal: Statement, *, is_literal: bool = False) -> None:
        self.pool, self._goal, self._is_literal = pool, goal, is_literal
        self.formulas: dict[Node, tuple[Statement, Term]] = {}
        self._stated: set[object] = set()
        self.found: list[Move] = []
        self.ambient: list[Statement] = []
        self._done: set[Use] = set()
        self._split: set[Use] = set()
        for use in [each for each in pool.facts if each.rule in _WITH_THEIR_CONDITIONS]:
            self._with_conditions(use)
        while waiting := [each for each in pool.facts if each not in self._done]:
            for use in waiting:
                if use not in self._done:
                    self._done.add(use)
                    self._read(use, pool.facts[use])
        self._chances()
        parts = (part for each in self.found for part in outside_binders(each.fact))
        costs = dict.fromkeys(part for part in parts if isinstance(part, Cost))
        self.ambient += (pool.fact("never_negative", each) for each in costs)

    def _fact(self, rule: str, *arguments: object) -> Statement:
        """A fact that is only a part of another move."""
        if use := self.pool.add(rule, *arguments):
            self._done.add(use)
        return self.pool.facts[use] if use else TRUE

    def _add(
        self,
        rule: str,
        use: Use,
        facts: Iterable[Statement],
        results: Iterable[Statement],
        **more: Any,
    ) -> None:
        ends = tuple(dict.fromkeys(results))
        needs = frozenset(name for each in ends for name in free(each) if name in self.pool.chooser)
        needs |= more.pop("needs", frozenset())
        offers = tuple(dict.fromkeys([*ends, *more.pop("offers", ())]))
        self.found.append(Move(rule, use, all_of(facts), offers, ends, needs, **more))

    def _points(self, use: Use) -> frozenset[str]:
        return frozenset(variables_in(use.arguments) & self.pool.chooser.keys())

    def _about(self, *points: str) -> list[Use]:
        """Without the instances that were made here, for other moves."""
        return [x for x in self.pool.about(points) if not self._is_own(x)]

    def _is_own(self, use: Use) -> bool:
        return use.rule == "instance" and use.arguments[0] in self._stated

    def _everywhere(self, whole: Forall, *points: Term) -> Statement:
        self._stated.add(whole)
        return self._fact("instance", whole, points)

    def _read(self, use: Use, fact: Statement) -> None:
        match use.rule, use.arguments:
            case rule, _ if rule in _UNSPOKEN:
                self.ambient.append(fact)
            case "definition", (Cost() | Apply() as term,):
                self.formulas[term] = fact, unfolded(self.pool.context, term)[1]
            case "witness", (Forall() | Exists() as whole,):
                self._witness(use, whole, fact)
            case "instance", (Exists() as whole, _):
                self._plain(use, fact, results=[whole])
            case "instance", (Forall() as whole, _):
                self._plain(use, fact, self._companions(use, whole))
            case "typical", (_, Sum() as h, *_):
                self._typical(use, h, fact)
            case "balance", (Var() as lowest, Var() as other):
                self._balance(use, lowest, other)
            case "approach", (Sup() | Inf() as bound,):
                self._approach(use, bound, fact)
            case "beside", _:
                self._beside(use, fact)
            case "mean_value", (Sum() as h, start, end) if isinstance(start, Term) and isinstance(
                end, Term
            ):
                self._mean_value(use, h, start, end)
            case "differentiate", (Derivative() as whole,):
                self._derivative(use, whole)
            case _ if use.points and isinstance(
                self.pool.context.roles.get(use.points[0]), Typical
            ):
                self._pointwise(use, fact)
            case _ if use.points:
                self._take(
                    use, [all_of(conjuncts(x.consequence if isinstance(x := fact, Implies) else x))]
                )
            case _:
                self._plain(use, fact)

    def _plain(
        self,
        use: Use,
        fact: Statement,
        more: Iterable[Statement] = (),
        results: Iterable[Statement] | None = None,
        rank: int = 0,
    ) -> None:
        ends = [x for each in results or consequences(fact) for x in with_weaker(each)]
        offers = [x for each in literals(fact) for x in with_weaker(each)]
        if use.rule == "combination":
            ends, offers = ([x for x in each if not _is_unequal(x)] for each in (ends, offers))
        self._add(
            use.rule, use, [fact, *more], ends, offers=offers, needs=self._points(use), rank=rank
        )

    def _take(
        self, use: Use, offers: Iterable[Statement], lemmas: Iterable[Statement] = (), rank: int = 2
    ) -> None:
        fact = self.pool.facts[use]
        self.found.append(
            Move(
                use.rule,
                use,
                fact,
                tuple(offers),
                (),
                self._points(use),
                use.points,
                tuple(lemmas),
                rank,
            )
        )

    def _companions(self, use: Use, whole: Forall) -> Iterator[Statement]:
        """That a cost is positive goes with any comparison of it to another."""

        def costs(each: Use) -> set[Node]:
            return {x for x in outside_binders(self.pool.facts[each]) if isinstance(x, Cost)}

        for other in self.pool.facts:
            if other.rule == "instance" and len(costs(other)) == 1 and costs(other) < costs(use):
                body = getattr(other.arguments[0], "body", None)
                if isinstance(body, Compare) and body.left == ZERO:
                    yield self.pool.facts[other]

    def _with_conditions(self, use: Use) -> None:
        pool, fact = self.pool, self.pool.facts[use]
        guards = list(outside_binders(fact.premise)) if isinstance(fact, Implies) else []
        own = [found for x in guards if isinstance(x, Forall) and (found := pool.witness(x))]
        null = {canonical(x) for x in guards if isinstance(x, Mean)}
        for other in pool.facts if null else ():
            match other.rule, other.arguments:
                case "typical", (Law() as law, Sum(((_, f),)), *_) if (
                    canonical(law.mean(f)) in null
                ):
                    own.append(other)
        own += pool.about([name for each in (use, *own) for name in each.points])
        self._done.update([use, *own])
        hidden = {name for each in (use, *own) for name in each.points}
        results = (
            x for x in consequences(fact) if hidden.isdisjoint(free(x)) and not is_finiteness(x)
        )
        shared = frozenset().union(*map(self._points, (use, *own))) - hidden
        self._add(use.rule, use, (pool.facts[x] for x in (use, *own)), results, needs=shared)

    def _witness(self, use: Use, whole: Forall | Exists, fact: Statement) -> None:
        assert isinstance(fact, Implies)
        if isinstance(whole, Exists):
            self._take(use, [fact.consequence], rank=1)
        elif self._is_routine(use, whole):
            self.ambient.append(fact)
        else:
            is_split = self._in_pieces(use, whole)
            self._take(use, [fact.consequence], [whole], rank=int(is_split))

    def _is_routine(self, use: Use, whole: Forall) -> bool:
        """Whether it only says that something is continuous all through a range."""
        parts = list(outside_binders(whole.body))
        return any(isinstance(x, Continuous) for x in parts) and not self.pool.about(use.points)

    def _in_pieces(self, use: Use, whole: Forall) -> bool:
        """A function that never rises is taken on either side of the end of a chord, apart."""
        pool, about = self.pool, self._about(*use.points)
        ends = (x.arguments[1:] for x in about if x.rule == "mean_value")
        k, l = map(Var, use.points) if len(use.points) == 2 else (None, None)
        cut = next(
            (b.right for a, b in ends if a == k and isinstance(b, Min) and b.left == l), None
        )
        if cut is None or k is None or l is None or use in self._split:
            return False
        body = substitute(whole.body, dict(zip(whole.variables, (k, l), strict=True)))
        lo, hi, glue = pool.context.lo, pool.context.hi, [pool.facts[use]]
        below, above = (
            both(lt(lo, k), lt(k, l), le(l, cut)),
            both(le(cut, k), lt(k, l), up_to(l, hi), lt(lo, k)),
        )
        for limits, at in ((below, (k, Min(l, cut))), (above, (Max(k, cut), l))):

            def tidy(node: Any, new: tuple[Var, ...], is_below: bool = limits == below) -> Any:
                end = new[1] if is_below else cut
                return rewrite(node, lambda each: end if each == Min(new[1], cut) else each)

            piece = pool.quantified(use.points, "k l", limits, body)
            pool.generalise(use.points, piece, about, tidy)
            self._split.update(filter(None, [pool.witness(piece)]))
            glue.append(self._everywhere(piece, *at))
        self._add("pieces", use, glue, [whole])
        return True

    def _lies(self, point: str) -> tuple[str, Statement]:
        """A bound name for a typical point, and its range."""
        role, x = self.pool.context.roles[point], Var(point)
        assert isinstance(role, Typical)
        if isinstance(role.measure, Law):
            return "l", self.pool.context.is_likelihood(x)
        return "z", both(lt(role.measure.lower, x), lt(x, role.measure.upper))

    def _pointwise_statement(self, points: tuple[str, ...], body: Statement) -> Forall:
        names, limits = zip(*map(self._lies, points), strict=True)
        return self.pool.quantified(points, "k l" if names[1:] else names[0], all_of(limits), body)

    def _for_all(
        self, points: tuple[str, ...], body: Statement, like: Iterable[Use] = ()
    ) -> Statement:
        """The fact that carries a pointwise statement to these typical points, and to those of the
        uses that are `like` them."""
        whole = self._pointwise_statement(points, body)
        self.pool.generalise(points, whole, self._about(*points))
        like = [each for each in dict.fromkeys(like) if each.points != points]
        for other in like:
            self.pool.generalise(other.points, whole, self._about(*other.points))
        return both(
            *(self._everywhere(whole, *map(Var, x)) for x in (points, *(y.points for y in like)))
        )

    def _values(self, use: Use, measure: Measure, h: Sum) -> None:
        """The mean of one function lies within the bounds of its values."""
        low, high = (each.over(measure) for each in _sides(h))
        levels = [total(measure, Curve("l", x)) for x in (ONE, ZERO, neg(ONE))]
        bounds = ((le, levels[0]), (lt, levels[1]), (le, levels[1]), (le, levels[2]))
        found = (r(low, neg(x)) if is_negative(h.parts[0][0]) else r(x, high) for r, x in bounds)
        self._add("values", use, [self.pool.facts[use]], found)

    def _chances(self) -> None:
        """A probability that the goal divides by is not negative, however the kernel saw that."""
        divisors = (
            x.bottom for x in outside_binders(self.pool.opened(self._goal)) if isinstance(x, Div)
        )
        for each in dict.fromkeys(x for x in divisors if isinstance(x, Mean)):
            law, h = measure_of(each), Sum(((ONE, integrand_of(each)),))
            if use := self.pool.add("typical", law, h, points=("p",)):
                self._done.add(use)
                self._values(use, law, h)

    def _typical(self, use: Use, h: Sum, fact: Statement) -> None:
        (point,), measure, (low, high) = use.points, use.arguments[0], _sides(h)
        p, lies = Var(point), self._lies(point)[1]
        role = self.pool.context.roles[point]
        assert isinstance(role, Typical)
        measure = role.measure
        means = low.over(measure), high.over(measure)
        if len(h.parts) == 1 and not self._about(point):
            self._values(use, measure, h)
        elif not self._is_literal:
            for other in [
                x for x in self.pool.facts if x.rule == "typical" and x not in self._done
            ]:
                theirs = other.arguments[1]
                if (
                    other.arguments[0] == measure
                    and isinstance(theirs, Sum)
                    and _are_opposite(h, theirs)
                ):
                    twins = [self._apart_from_formulas(x) for x in (use, other)]
                    same = self._for_all(use.points, eq(high(p), low(p)), [other, *twins])
                    facts = [*(self.pool.facts[x] for x in twins), same]
                    self._add("typical", use, facts, [eq(*means[::-1])])
            twin = self._apart_from_formulas(use)
            for slack in dict.fromkeys(
                [ZERO, excess(self.pool.opened(self._goal), sub(*means[::-1]))]
            ):
                below = self._for_all(use.points, le(low(p), add(high(p), slack)), [twin])
                result = le(means[0], add(means[1], slack))
                self._add("typical", use, [self.pool.facts[twin], below], [result])
        weak = [le(h(p), h.over(measure))] if isinstance(measure, Law) else []
        self._take(use, [both(lies, x) for x in (lt(high(p), low(p)), *weak)])
        self.found[-1] = replace(self.found[-1], occasions=(lt(means[1], means[0]),))

    def _apart_from_formulas(self, use: Use) -> Use:
        """The use, for a point at which no given formula is known. What the formulas show of every
        point must then be said."""
        if all(each.rule != "definition" for each in self._about(*use.points)):
            return use
        twin = self.pool.add(use.rule, *use.arguments, points=use.points) or use
        self._done.add(twin)
        return twin

    def _balance(self, use: Use, lowest: Var, other: Var) -> None:
        role, pool = self.pool.context.roles[lowest.name], self.pool
        assert isinstance(role, Typical) and role.lowest
        low, high = _sides(role.lowest)
        weak = (lowest.name,), le(low(lowest), high(lowest))
        facts = [pool.facts[use], pool.facts[pool.chooser[lowest.name]], self._for_all(*weak)]
        self.ambient.append(self._everywhere(self._pointwise_statement(*weak), other))
        results = [lt(low.over(role.measure), high.over(role.measure)), eq(high(other), low(other))]
        strict = lt(low(other), high(other))
        needs, hides = frozenset([other.name]), frozenset([lowest.name])
        self._add("balance", use, facts, results, needs=needs, remark=strict, hides=hides)
        self._plain(replace(use, rule="balance at a point"), pool.facts[use], rank=2)
        # The kernel may reach a third point by way of the other, where a person goes directly.
        for later in [x for x in pool.facts if x.rule == "balance" and x.arguments[0] == other]:
            pool.add("balance", lowest, later.arguments[1])

    def _pointwise(self, use: Use, fact: Statement) -> None:
        """A rule of the form "the means compare so, unless that fails at a typical point"."""
        points, guards = frozenset(use.points), list[Statement]()
        results = [x for x in consequences(fact) if points.isdisjoint(free(x))]
        for part in outside_binders(fact):
            for each in conjuncts(part.premise) if isinstance(part, Implies) else ():
                if points & free(each) and not is_finiteness(each):
                    each = each.consequence if isinstance(each, Implies) else each
                    guards.append(each.parts[-1] if isinstance(each, Or) else each)
        match use.rule, use.arguments:
            case "independent", (Law() as first, Law() as second, Products() as h):
                guards = [le(ZERO, h(*map(Var, use.points)))]
                results = [le(ZERO, h.over(first, second))]
            case "confined", _:
                self._add("bounded", use, [fact], results)
        if guards and not self._is_literal:
            self._add(use.rule, use, [fact, self._for_all(use.points, all_of(guards))], results)
        lies = all_of(self._lies(each)[1] for each in use.points)
        self._take(use, [both(lies, opposite(all_of(guards))), fact])

    def _approach(self, use: Use, bound: Sup | Inf, fact: Statement) -> None:
        """What holds all through a set holds at its bound."""
        s, pool = Var(use.points[0]), self.pool
        belongs, about = substitute(bound.condition, {bound.variable: s}), self._about(s.name)
        for limit in (x for x in about if x.rule == "limit" and x.arguments[0] == s):
            _, f, level = limit.arguments
            assert isinstance(f, Curve) and isinstance(level, Term)
            is_plain = f.body == Var(f.variable)
            for is_above in [isinstance(bound, Inf)] if is_plain else (False, True):
                there, near = (le(level, f(x)) if is_above else le(f(x), level) for x in (bound, s))
                rule, facts = "bound" if is_plain else "closure", [fact, pool.facts[limit]]
                self._add(rule, limit, facts, [there])
                if any(each.rule != "limit" for each in about):
                    whole = pool.quantified(use.points, "s", belongs, near)
                    pool.generalise(use.points, whole, about)
                    self._add(rule, limit, [*facts, self._everywhere(whole, s)], [there])
        assert isinstance(fact, Or)
        self._take(use, [fact.parts[-1]])

    def _beside(self, use: Use, fact: Statement) -> None:
        near, lemmas = Var(use.points[0]), list[Statement]()
        centre = self.pool.context.centre(near)
        for each in self._about(near.name):
            match each.rule, each.arguments:
                case "limit", (point, Curve() as f, level) if point == near and isinstance(
                    level, Term
                ):
                    if f.body != Var(f.variable):
                        lemmas += [le(level, f(centre)), le(f(centre), level)]
                    elif isinstance(centre, Sup | Inf):
                        self.pool.add("member", centre, level)
        self._take(use, [fact.consequence if isinstance(fact, Implies) else fact], lemmas)

    def _mean_value(self, use: Use, h: Sum, start: Term, end: Term) -> None:
        pool, fact = self.pool, self.pool.facts[use]
        somewhere = next((x for x in consequences(fact) if isinstance(x, Exists)), None)
        if somewhere and (chosen := pool.witness(somewhere)):
            z = Var(chosen.points[0])
            rising = substitute(somewhere.body, {somewhere.variables[0]: z})
            slope = next(x.right for x in consequences(rising) if isinstance(x, Compare))
            limits = both(lt(start, z), lt(z, end), Defined(slope))
            for relation in (lt, le):
                whole = pool.quantified(chosen.points, "z", limits, relation(slope, ZERO))
                pool.generalise(chosen.points, whole, self._about(z.name))
                facts = [fact, pool.facts[chosen], self._everywhere(whole, z)]
                results, order = [relation(h(end), h(start))], lt(start, end)
                self._add(use.rule, use, facts, results, needs=self._points(use), remark=order)
        self._plain(use, fact, rank=2)

    def _derivative(self, use: Use, whole: Derivative) -> None:
        """All the table's steps for one derivative are one line."""
        table: dict[object, tuple[Statement, Term]] = {}
        for other, fact in self.pool.facts.items():
            for each in consequences(fact) if other.rule == "differentiate" else ():
                if isinstance(each, Compare):
                    table[skeleton(each.left)] = fact, each.right
        used: dict[object, Statement] = {}

        def worked_out(node: Node) -> Node:
            key = skeleton(node) if isinstance(node, Derivative) else None
            if key not in table:
                return node
            used[key] = table[key][0]
            return rewrite(table[key][1], worked_out)

        formula = worked_out(whole)
        inner = {
            skeleton(x)
            for _, each in table.values()
            for x in walk(each)
            if isinstance(x, Derivative)
        }
        assert isinstance(formula, Term)
        if skeleton(whole) not in inner:
            self._add(use.rule, use, used.values(), [eq(whole, formula)])
        self._plain(use, self.pool.facts[use], rank=2)
