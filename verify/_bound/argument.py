"""Dual weights as lemmas for the kernel: a pointwise inequality for each group, its mean, and the
sum of these with the weighted assumptions."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property, partial

from verify._bound.duals import Dual, dual_of
from verify._bound.finiteness import Finiteness, finiteness
from verify._bound.forms import Form, Group, Ratio, moments, negated
from verify._bound.lemmas import Lemmas
from verify._bound.orders import Order
from verify._bound.program import Row
from verify._bound.relaxation import Relaxation
from verify._core.build import FALSE, ONE, TRUE, ZERO, all_of, conjuncts, implies, mul, num
from verify._core.dependencies import needs
from verify._core.terms import (
    Compare,
    Forall,
    Integral,
    Mean,
    Num,
    Statement,
    Term,
)
from verify._core.tree import canonical, walk
from verify._prove.kernel import rules
from verify._prove.kernel.algebra import Field
from verify._prove.kernel.checker import Use
from verify._prove.kernel.notation import Curve, Law, Sum, eq, finite, integrand_of, le, lt
from verify._prove.kernel.rules.arithmetic import Summand
from verify._prove.kernel.rules.orders import is_ahead


class Argument(Lemmas):
    def by_weights(self, relaxation: Relaxation, dual: Dual, goal: Statement) -> Statement:
        """The goal, which says that the program's objective is within the dual's bound."""
        objective = dual.program.objective
        if objective.is_plain and _is_constant(dual):
            return self._summed(relaxation, dual, goal)
        total = self._summed(relaxation, dual)
        return self.solved(goal, total, *self._reading(relaxation, objective))

    def strictly(
        self, relaxation: Relaxation, dual: Dual, other: Dual | None, goal: Statement
    ) -> Statement:
        """At the bound, everyone would be where their group's function is 0. The `other` weights
        show that no such laws meet the assumptions."""
        reader, duals = dual.program.reader, [dual, *filter(None, [other])]
        rows = (row for each in duals for row in each.weights if row.assumption != FALSE)
        premises = [self._row(relaxation, row) for row in rows]
        for index, (name, group) in enumerate(reader.groups.items() if other else ()):
            assert other
            h, g, x = dual.function(name), other.function(name), reader.x
            p, q = (self.point(f"{letter}{index}") for letter in "pq")
            facts = [le(ZERO, h(x)), implies(le(h(x), ZERO), le(ZERO, g(x)))]
            never, there = (self.known(self.for_everyone(group.law, x, each)) for each in facts)
            uses = [
                Use("typical", (group.law, h), (p.name,)),
                Use("typical", (group.law, g), (q.name,)),
                Use("balance", (p, q)),
                *self.at(group.law, never, p),
                *self.at(group.law, there, q),
            ]
            first, second = h.over(group.law), g.over(group.law)
            both = all_of([le(ZERO, first), implies(le(first, ZERO), le(ZERO, second))])
            known = [never, there, *self._finite(dual.share(name), other.share(name))]
            both = self._if_finite(both, dual.share(name), other.share(name))
            premises.append(self.add(both, "averaging", known, uses))
        if not other:
            premises += (self._averaged(dual, name) for name in reader.groups)
        premises += (self.known(le(ZERO, each.rest)) for each in duals)
        premises += (self._has_mass(group) for group in reader.groups.values() if group.is_scaled)
        premises += self._finite(*(row.form for each in duals for row in each.weights), dual.target)
        return self.solved(goal, *premises, *self._reading(relaxation, dual.program.objective))

    def regular(self, term: Term) -> list[Statement]:
        """That the term's means are finite, and the base rates among them positive."""
        means = [x for x in walk(term) if isinstance(x, Mean) and needs(x, self.context.model)]
        found = self._finite(dict.fromkeys(means, ONE))
        for mean in means:
            rate = Curve("l", self.context.model.populations[mean.law].rate)
            group = Group(Law(mean.law, False), rate)
            found += [self._has_mass(group)] if canonical(mean) == canonical(group.total) else []
        return found

    def _summed(
        self, relaxation: Relaxation, dual: Dual, goal: Statement | None = None
    ) -> Statement:
        """That the dual's target is not negative, or a goal which says the same."""
        reader = dual.program.reader
        total = reader.term(dual.target)
        rows = {self._row(relaxation, row): weight for row, weight in dual.weights.items()}
        signs = [le(ZERO, dual.weights[row]) for row in dual.weights if not row.is_equation]
        means = [self._averaged(dual, name) for name in reader.groups]
        rest = le(ZERO, dual.rest)
        premises = [*rows, *means, *map(self.known, (rest, *signs))]
        premises += self._finite(dual.target, *(row.form for row in dual.weights))
        premises += (self._has_mass(group) for group in reader.groups.values() if group.is_scaled)
        uses: list[Use] = []
        if not _is_constant(dual):
            summands: list[Summand] = [(ONE, ONE, (Compare("<", total, ZERO),))]
            summands += ((ONE, ONE, (x,)) for x in (*means, rest) if isinstance(x, Compare))
            if isinstance(dual.rest, Num) and dual.rest != ZERO:
                summands.append((dual.rest, ONE, ()))
            weighted = [_summand(weight, row) for row, weight in rows.items()]
            uses.append(Use("combination", ((), (*summands, *weighted))))
            known = [dual.bound, dual.rest, *dual.weights.values(), *dual.constants.values()]
            premises.append(self.known(Field([*known, *dual.target.values()]).is_regular))
        return self.add(goal or le(ZERO, total), "a weighted sum", [*premises, *self.ranges], uses)

    def _averaged(self, dual: Dual, name: str) -> Statement:
        reader = dual.program.reader
        group, h, x, p = reader.groups[name], dual.function(name), reader.x, self.point("p")
        if not h.parts:
            return TRUE
        everywhere = self.known(self.for_everyone(group.law, x, le(ZERO, h(x))))
        uses = [Use("typical", (group.law, h), (p.name,))]
        uses += self.at(group.law, everywhere, p)
        premises = [everywhere, *self._finite(dual.share(name)), *self.ranges]
        premises += (self.known(finite(*(weight for weight, _ in h.parts))),)
        goal = self._if_finite(le(ZERO, h.over(group.law)), dual.share(name))
        mean = self.add(goal, "averaging", premises, uses)
        if not group.is_scaled:
            return mean
        scaled = self._if_finite(le(ZERO, reader.term(dual.share(name))), dual.share(name))
        return self.solved(scaled, mean, self._has_mass(group), *premises[1:])

    def _row(self, relaxation: Relaxation, row: Row) -> Statement:
        reader, premise = relaxation.program.reader, row.assumption
        if row.instance:
            use = Use("instance", (row.instance[0], (row.instance[1],)))
            premise = self.add(row.source, "logic", [premise, *self.ranges], [use])
        elif row.order:
            premise = self._by_order(row, *row.order)
        if row.ratio.is_plain:
            return self.add(row.source, "logic", [premise, *self._finite(row.form)], [])
        relation = row.source.relation if row.ratio.bottom is None or row.is_equation else "<="
        linear = Compare(relation, ZERO, reader.term(row.form))
        return self.solved(linear, premise, *self._reading(relaxation, row.ratio, row.is_equation))

    def _by_order(self, row: Row, order: Order, phi: Curve, size: Term) -> Statement:
        context, h = self.context, Sum(((ONE, phi),))
        laws, stated = (order.high, order.low), order.stated
        if order.kind == "first":
            use = Use("dominance", (*laws, h, order.slack, size))
        elif order.kind == "second":
            use = Use("second_order", (*laws, h))
        else:
            assert isinstance(stated, Compare) and isinstance(stated.left, Integral)
            use = Use("transport", (*laws, h, size, integrand_of(stated.left)))
        premises = [order.assumption, *self.ranges, self.known(le(ZERO, size))]
        fact = rules.RULES[use.rule](context, *use.arguments)
        needed = (x for x in walk(fact) if isinstance(x, Forall) and x is not stated)
        for whole in needed:
            if not needs(whole, context.model):
                premises.append(self.known(whole))
            elif whole == is_ahead(context, *laws, order.slack) and isinstance(stated, Forall):
                z = self.point("z")
                uses = [Use("witness", (whole,), (z.name,)), Use("instance", (stated, (z,)))]
                premises.append(self.add(whole, "logic", [order.assumption, *self.ranges], uses))
            else:
                premises.append(self.searched(whole))
        premises += self._finite({law.mean(phi): ONE for law in laws})
        if isinstance(stated, Compare):
            premises.append(self.searched(le(ZERO, stated.left)))
        if order.kind == "area" and not isinstance(size, Num):
            return self.solved(row.source, self.add(fact, "logic", [], [use]), *premises)
        method = {"first": "dominance", "second": "second-order dominance"}
        return self.add(
            row.source, method.get(order.kind, "the area between the laws"), premises, [use]
        )

    def _reading(
        self, relaxation: Relaxation, ratio: Ratio, is_equation: bool = False
    ) -> Iterator[Statement]:
        """What it takes to see that a term is this ratio."""
        reader = relaxation.program.reader
        yield from (next(x for x in self.given if pin in conjuncts(x)) for pin in ratio.pins)
        yield from self._finite(ratio.top, ratio.bottom or {})
        for mean in ratio.reweighted:
            group, rate = reader.groups[mean.law], reader.rate(mean.law)
            weighted = group.law.mean(Curve(reader.variable, mul(rate.body, mean.body)))
            base = group.law.mean(rate)
            tie = all_of([finite(mean), eq(mul(base, mean), weighted)])
            use = Use("positives", (mean.law, integrand_of(mean)))
            yield self.add(tie, "the positives' law", self._finite({weighted: ONE}), [use])
            yield self._has_mass(replace(group, unit=rate))
        yield from (self._has_mass(group) for group in reader.groups.values() if group.is_scaled)
        if ratio.bottom is not None and not is_equation:
            yield self._sign(relaxation, ratio.bottom)

    def _sign(self, relaxation: Relaxation, bottom: Form) -> Statement:
        """A denominator is not negative, by a program of its own."""
        program = relaxation.program
        if self.has(goal := le(ZERO, program.reader.term(bottom))):
            return goal
        rows = tuple(row for row in program.rows if row.ratio.bottom is None)
        for kept in dict.fromkeys([(), rows]):
            other = replace(program, objective=Ratio(negated(bottom)), rows=kept)
            own = relaxation.of(replace(other, orders=(), universals=()))
            if (outer := own.refined(3)[0]).is_optimal and outer.value <= 0:
                return self._summed(own, dual_of(own, outer).raised(ZERO))
        return self.searched(goal)

    def _has_mass(self, group: Group) -> Statement:
        p, h = self.point("p"), Sum(((ONE, group.unit),))
        uses = [Use("typical", (group.law, h), (p.name,)), Use("outcome_rate", (group.law, p))]
        goal = all_of([lt(ZERO, group.total), finite(group.total)])
        assumed = (x for x in self.given if canonical(x) == canonical(lt(ZERO, group.total)))
        return self.add(goal, "averaging", [*self._finite({group.total: ONE}), *assumed], uses)

    def _finite(self, *forms: Form) -> list[Statement]:
        """That the moments are finite, or what is known of those that may not be."""
        return [fact for each in moments(forms) for fact in self._finiteness(each).facts]

    def _if_finite(self, statement: Statement, *forms: Form) -> Statement:
        unsure = (each for each in moments(forms) if not self._finiteness(each).is_sure)
        return implies(finite(*unsure), statement)

    @cached_property
    def _finiteness(self) -> Callable[[Mean], Finiteness]:
        return cache(partial(finiteness, self))


def _is_constant(dual: Dual) -> bool:
    """Whether the sum is linear arithmetic."""
    bound = [dual.bound] * (dual.program.objective.bottom is not None)
    return all(isinstance(each, Num) for each in (*bound, *dual.weights.values()))


def _summand(weight: Term, row: Statement) -> Summand:
    assert isinstance(row, Compare)
    if row.relation == "==":
        return num(1), weight, (row,)
    if isinstance(weight, Num):
        return weight, ONE, (row,)
    return num(1), ONE, (Compare("<=", ZERO, weight), row)
