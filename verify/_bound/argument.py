"""Dual weights as lemmas for the kernel: a pointwise inequality for each group, its mean, and the
sum of these with the weighted assumptions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from verify._bound.duals import Dual, dual_of
from verify._bound.forms import Form, Group, Ratio, negated
from verify._bound.orders import Order
from verify._bound.program import Row
from verify._bound.relaxation import Relaxation
from verify._core.bounds import Question
from verify._core.build import FALSE, ONE, TRUE, ZERO, all_of, conjuncts, implies, mul, num
from verify._core.dependencies import VALUES, is_self_contained, needs
from verify._core.evidence import Fails
from verify._core.terms import (
    Apply,
    Compare,
    Cost,
    Exists,
    Forall,
    Integral,
    Mean,
    Node,
    Num,
    Statement,
    Term,
    Var,
)
from verify._core.tree import free, fresh, substitute, walk
from verify._core.unfolding import unfolded
from verify._evaluate import decide
from verify._prove.finder.tactics import Problem
from verify._prove.kernel import calculus, rules
from verify._prove.kernel.algebra import Field
from verify._prove.kernel.checker import Refutation, Use, assumptions, new_context
from verify._prove.kernel.evaluation import certifies, is_settled, with_blanks_filled
from verify._prove.kernel.notation import Curve, Sum, eq, finite, integrand_of, le, lt
from verify._prove.kernel.rules.arithmetic import Summand
from verify._prove.kernel.rules.orders import is_ahead
from verify._prove.kernel.side_conditions import Moving, bounded
from verify._prove.proofs import Lemma
from verify._prove.strategies.pointwise import OPAQUE


class FalseLemmaError(Exception):
    """The weights are wrong."""


class Argument:
    """Adds lemmas to a list. They hold for the values of the scalars `where` a condition does, and
    each method returns the statement that it has shown there."""

    def __init__(self, question: Question, lemmas: list[Lemma], where: Statement = TRUE) -> None:
        self.question, self.lemmas = question, lemmas
        self.hypotheses = conjuncts(all_of([question.limits, where]))
        self._context = new_context(question.claim, *self.hypotheses)
        self._given = [*assumptions(question.claim).values()]
        self._ranges = [each for each in self._given if each != TRUE and is_self_contained(each)]
        self._shown = {*self._given, TRUE}

    def theorem(self, statement: Statement) -> Statement:
        return implies(all_of(self.hypotheses), statement)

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
            p, q = (self._point(f"{letter}{index}") for letter in "pq")
            facts = [le(ZERO, h(x)), implies(le(h(x), ZERO), le(ZERO, g(x)))]
            never, there = (self.known(self._for_everyone(x, each)) for each in facts)
            uses = [
                Use("typical", (group.law, h), (p.name,)),
                Use("typical", (group.law, g), (q.name,)),
                Use("balance", (p, q)),
                *(
                    Use("instance", (whole, (at,)))
                    for whole, at in ((never, p), (there, q))
                    if whole != TRUE
                ),
            ]
            first, second = h.over(group.law), g.over(group.law)
            both = all_of([le(ZERO, first), implies(le(first, ZERO), le(ZERO, second))])
            known = [never, there, *self._finite(dual.share(name), other.share(name))]
            premises.append(self._add(both, "averaging", known, uses))
        if not other:
            premises += (self._averaged(dual, name) for name in reader.groups)
        premises += (self.known(le(ZERO, each.rest)) for each in duals)
        premises += (self._has_mass(group) for group in reader.groups.values() if group.is_scaled)
        premises += self._finite(*(row.form for each in duals for row in each.weights), dual.target)
        return self.solved(goal, *premises, *self._reading(relaxation, dual.program.objective))

    def searched(self, statement: Statement) -> Statement:
        """It is left to the prover."""
        if statement not in self._shown:
            names = self.question.variables
            if free(statement).isdisjoint(names) and not self.hypotheses:
                self.lemmas.append(statement)
            elif names:
                whole = Forall(names, all_of(self.hypotheses), statement)
                self.lemmas.append(whole)
                self._add(
                    statement, "logic", [whole], [Use("instance", (whole, (*map(Var, names),)))]
                )
            else:
                self.lemmas.append(self.theorem(statement))
        self._shown.add(statement)
        return statement

    def solved(self, goal: Statement, *premises: Statement) -> Statement:
        """It follows by arithmetic."""
        if goal not in self._shown:
            givens = tuple(dict.fromkeys(x for x in (*premises, *self._ranges) if x != TRUE))
            self.lemmas.append(Problem(goal, (), self.hypotheses, givens=givens, ignored=OPAQUE))
            self._shown.add(goal)
        return goal

    def known(self, statement: Statement) -> Statement:
        """It is about given parts and the scalars. Raises FalseLemmaError."""
        model, question = self._context.model, self.question
        if statement in self._shown:
            return statement
        whole, uses = statement, list[Use]()
        if VALUES in needs(statement, model, question.scalars):
            whole, uses = self._for_all_scalars(statement)
        if certifies(self._context, whole):
            uses.insert(0, Use("evaluated", (whole,)))
            return self._add(statement, "evaluation", self._ranges if uses[1:] else (), uses)
        if is_settled(model, whole) and isinstance(decide(whole, with_blanks_filled(model)), Fails):
            raise FalseLemmaError
        return self.searched(statement)

    def close(self, goal: Statement, shown: Statement) -> None:
        """The goal is what has been shown, for all values of the free variables."""
        if isinstance(goal, Forall) and self.question.variables:
            use = Use("witness", (goal,), goal.variables)
            self.lemmas.append(Refutation(goal, (self.theorem(shown),), (use,), (), "logic"))

    def _for_all_scalars(self, statement: Statement) -> tuple[Statement, list[Use]]:
        """The statement with its scalars bound, which the evaluator can take, and how it
        follows."""
        question, model = self.question, self._context.model
        own: tuple[str, ...] = ()
        inside: Statement = TRUE
        body = statement
        if isinstance(statement, Forall):
            own, inside, body = statement.variables, statement.range, statement.body
        written = unfolded(body, model, question.claim.open_parameters)
        taken = {*question.scalars, *own}
        renamed = {x: Var(fresh(x, taken)) for x in question.claim.open_parameters}
        names = tuple(renamed[x].name if x in renamed else x for x in question.scalars)
        limits = all_of([*self._ranges, *self.hypotheses, inside])
        whole = Forall((*names, *own), substitute(limits, renamed), substitute(written, renamed))
        points = {name: self._point(name) for name in own}
        uses = [Use("witness", (statement,), tuple(x.name for x in points.values()))] * bool(own)
        uses.append(Use("instance", (whole, (*map(Var, question.scalars), *points.values()))))
        parts: list[Node] = [substitute(body, points)] if written != body else []
        for part in parts:
            for node in (x for x in walk(part) if isinstance(x, Cost | Apply)):
                if free(node) <= {*question.scalars, *(x.name for x in points.values())}:
                    uses.append(Use("definition", (node,)))
                    parts.append(calculus.unfolded(self._context, node)[1])
        return whole, uses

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
        return self._add(
            goal or le(ZERO, total), "a weighted sum", [*premises, *self._ranges], uses
        )

    def _averaged(self, dual: Dual, name: str) -> Statement:
        reader = dual.program.reader
        group, h, x, p = reader.groups[name], dual.function(name), reader.x, self._point("p")
        if not h.parts:
            return TRUE
        everywhere = self.known(self._for_everyone(x, le(ZERO, h(x))))
        uses = [Use("typical", (group.law, h), (p.name,))]
        uses += [Use("instance", (everywhere, (p,)))] * (everywhere != TRUE)
        premises = [everywhere, *self._finite(dual.share(name)), *self._ranges]
        premises += (self.known(finite(*(weight for weight, _ in h.parts))),)
        mean = self._add(le(ZERO, h.over(group.law)), "averaging", premises, uses)
        if not group.is_scaled:
            return mean
        scaled = le(ZERO, reader.term(dual.share(name)))
        return self.solved(scaled, mean, self._has_mass(group), *premises[1:])

    def _row(self, relaxation: Relaxation, row: Row) -> Statement:
        reader, premise = relaxation.program.reader, row.assumption
        if row.instance:
            use = Use("instance", (row.instance[0], (row.instance[1],)))
            premise = self._add(row.source, "logic", [premise, *self._ranges], [use])
        elif row.order:
            premise = self._by_order(row, *row.order)
        if row.ratio.is_plain:
            return self._add(row.source, "logic", [premise, *self._finite(row.form)], [])
        relation = row.source.relation if row.ratio.bottom is None or row.is_equation else "<="
        linear = Compare(relation, ZERO, reader.term(row.form))
        return self.solved(linear, premise, *self._reading(relaxation, row.ratio, row.is_equation))

    def _by_order(self, row: Row, order: Order, phi: Curve, size: Term) -> Statement:
        context, h = self._context, Sum(((ONE, phi),))
        laws, stated = (order.high, order.low), order.stated
        if order.kind == "first":
            use = Use("dominance", (*laws, h, order.slack, size))
        elif order.kind == "second":
            use = Use("second_order", (*laws, h))
        else:
            assert isinstance(stated, Compare) and isinstance(stated.left, Integral)
            use = Use("transport", (*laws, h, size, integrand_of(stated.left)))
        premises = [order.assumption, *self._ranges, self.known(le(ZERO, size))]
        fact = rules.RULES[use.rule](context, *use.arguments)
        needed = (x for x in walk(fact) if isinstance(x, Forall) and x is not stated)
        for whole in needed:
            if not needs(whole, context.model):
                premises.append(self.known(whole))
            elif whole == is_ahead(context, *laws, order.slack) and isinstance(stated, Forall):
                z = self._point("z")
                uses = [Use("witness", (whole,), (z.name,)), Use("instance", (stated, (z,)))]
                premises.append(self._add(whole, "logic", [order.assumption, *self._ranges], uses))
            else:
                premises.append(self.searched(whole))
        premises += self._finite({law.mean(phi): ONE for law in laws})
        if isinstance(stated, Compare):
            premises.append(self.searched(le(ZERO, stated.left)))
        if order.kind == "area" and not isinstance(size, Num):
            return self.solved(row.source, self._add(fact, "logic", [], [use]), *premises)
        method = {"first": "dominance", "second": "second-order dominance"}
        return self._add(
            row.source, method.get(order.kind, "the area between the laws"), premises, [use]
        )

    def _reading(
        self, relaxation: Relaxation, ratio: Ratio, is_equation: bool = False
    ) -> Iterator[Statement]:
        """What it takes to see that a term is this ratio."""
        reader = relaxation.program.reader
        yield from (next(x for x in self._given if pin in conjuncts(x)) for pin in ratio.pins)
        yield from self._finite(ratio.top, ratio.bottom or {})
        for mean in ratio.reweighted:
            group, rate = reader.groups[mean.law], reader.rate(mean.law)
            weighted = group.law.mean(Curve(reader.variable, mul(rate.body, mean.body)))
            base = group.law.mean(rate)
            tie = all_of([finite(mean), eq(mul(base, mean), weighted)])
            use = Use("positives", (mean.law, integrand_of(mean)))
            yield self._add(tie, "the positives' law", self._finite({weighted: ONE}), [use])
            yield self._has_mass(replace(group, unit=rate))
        yield from (self._has_mass(group) for group in reader.groups.values() if group.is_scaled)
        if ratio.bottom is not None and not is_equation:
            yield self._sign(relaxation, ratio.bottom)

    def _sign(self, relaxation: Relaxation, bottom: Form) -> Statement:
        """A denominator is not negative, by a program of its own."""
        program = relaxation.program
        if (goal := le(ZERO, program.reader.term(bottom))) in self._shown:
            return goal
        rows = tuple(row for row in program.rows if row.ratio.bottom is None)
        for kept in dict.fromkeys([(), rows]):
            other = replace(program, objective=Ratio(negated(bottom)), rows=kept)
            own = relaxation.of(replace(other, orders=(), universals=()))
            if (outer := own.refined(3)[0]).is_optimal and outer.value <= 0:
                return self._summed(own, dual_of(own, outer).raised(ZERO))
        return self.searched(goal)

    def _has_mass(self, group: Group) -> Statement:
        p, h = self._point("p"), Sum(((ONE, group.unit),))
        uses = [Use("typical", (group.law, h), (p.name,)), Use("outcome_rate", (group.law, p))]
        goal = all_of([lt(ZERO, group.total), finite(group.total)])
        return self._add(goal, "averaging", self._finite({group.total: ONE}), uses)

    def _finite(self, *forms: Form) -> list[Statement]:
        """That the moments are finite, for those whose shapes don't show it."""
        found = []
        for mean in dict.fromkeys(x for form in forms for x in form if isinstance(x, Mean)):
            condition = bounded(
                self._context, mean.body, Moving.over(self._context, mean.law, mean.variable)
            )
            if condition == FALSE or any(isinstance(x, Exists) for x in walk(condition)):
                found.append(self.searched(finite(mean)))
            elif not needs(condition, self._context.model):
                found.append(self.known(condition))
        return found

    def _for_everyone(self, x: Var, body: Statement) -> Statement:
        return body if body == TRUE else Forall((x.name,), self._context.is_likelihood(x), body)

    def _point(self, name: str) -> Var:
        claim = self.question.claim
        return Var(fresh(name, {*self.question.scalars, *claim.parameters, *claim.names}))

    def _add(
        self, goal: Statement, method: str, premises: Iterable[Statement], uses: Sequence[Use]
    ) -> Statement:
        if goal not in self._shown:
            used = tuple(dict.fromkeys(x for x in (*self.hypotheses, *premises) if x != TRUE))
            self.lemmas.append(Refutation(goal, used, tuple(uses), self.hypotheses, method))
            self._shown.add(goal)
        return goal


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
