"""A list of lemmas for the kernel, and the ways to add one."""

from collections.abc import Iterable, Sequence

from verify._bound.forms import labelled, support
from verify._core.bounds import Question
from verify._core.build import TRUE, all_of, conjuncts, implies
from verify._core.dependencies import VALUES, is_self_contained, needs
from verify._core.evidence import Fails
from verify._core.terms import (
    Apply,
    Cost,
    Forall,
    Node,
    Statement,
    Var,
)
from verify._core.tree import free, fresh, substitute, walk
from verify._core.unfolding import unfolded
from verify._evaluate import decide
from verify._prove.finder.tactics import Problem
from verify._prove.kernel import calculus
from verify._prove.kernel.checker import Refutation, Use, assumptions, new_context
from verify._prove.kernel.evaluation import certifies, is_settled, with_blanks_filled
from verify._prove.kernel.notation import Law, forall
from verify._prove.proofs import Lemma
from verify._prove.strategies.pointwise import OPAQUE


class FalseLemmaError(Exception):
    """The weights are wrong."""


class Lemmas:
    """Adds lemmas to a list. They hold for the values of the scalars `where` a condition does, and
    each method returns the statement that it has shown there."""

    def __init__(self, question: Question, lemmas: list[Lemma], where: Statement = TRUE) -> None:
        self.question, self.lemmas = question, lemmas
        self.hypotheses = conjuncts(all_of([question.limits, where]))
        self.context = new_context(question.claim, *self.hypotheses)
        self.given = [*assumptions(question.claim).values()]
        self.ranges = [each for each in self.given if each != TRUE and is_self_contained(each)]
        self._shown = {*self.given, TRUE}

    def theorem(self, statement: Statement) -> Statement:
        return implies(all_of(self.hypotheses), statement)

    def has(self, statement: Statement) -> bool:
        return statement in self._shown

    def searched(self, statement: Statement) -> Statement:
        """It is left to the prover."""
        if statement not in self._shown:
            names = self.question.variables
            if free(statement).isdisjoint(names) and not self.hypotheses:
                self.lemmas.append(statement)
            elif names:
                whole = Forall(names, all_of(self.hypotheses), statement)
                self.lemmas.append(whole)
                self.add(
                    statement, "logic", [whole], [Use("instance", (whole, (*map(Var, names),)))]
                )
            else:
                self.lemmas.append(self.theorem(statement))
        self._shown.add(statement)
        return statement

    def solved(self, goal: Statement, *premises: Statement) -> Statement:
        """It follows by arithmetic."""
        if goal not in self._shown:
            givens = tuple(dict.fromkeys(x for x in (*premises, *self.ranges) if x != TRUE))
            self.lemmas.append(Problem(goal, (), self.hypotheses, givens=givens, ignored=OPAQUE))
            self._shown.add(goal)
        return goal

    def known(self, statement: Statement) -> Statement:
        """It is about given parts and the scalars. Raises FalseLemmaError."""
        if self.evaluated(statement):
            return statement
        model, (whole, _) = self.context.model, self._for_all_scalars(statement)
        if is_settled(model, whole) and isinstance(decide(whole, with_blanks_filled(model)), Fails):
            raise FalseLemmaError
        return self.searched(statement)

    def evaluated(self, statement: Statement) -> Statement | None:
        """The same, if the evaluator establishes it."""
        if statement in self._shown:
            return statement
        whole, uses = self._for_all_scalars(statement)
        if not certifies(self.context, whole):
            return None
        first = Use("evaluated", (whole,))
        return self.add(statement, "evaluation", self.ranges if uses else (), [first, *uses])

    def close(self, goal: Statement, shown: Statement) -> None:
        """The goal is what has been shown, for all values of the free variables."""
        if isinstance(goal, Forall) and self.question.variables:
            use = Use("witness", (goal,), goal.variables)
            self.lemmas.append(Refutation(goal, (self.theorem(shown),), (use,), (), "logic"))

    def _for_all_scalars(self, statement: Statement) -> tuple[Statement, list[Use]]:
        """The statement with its scalars bound, which the evaluator can take, and how it
        follows."""
        question, model = self.question, self.context.model
        if VALUES not in needs(statement, model, question.scalars):
            return statement, []
        own: tuple[str, ...] = ()
        inside: Statement = TRUE
        body = statement
        if isinstance(statement, Forall):
            own, inside, body = statement.variables, statement.range, statement.body
        written = unfolded(body, model, question.claim.open_parameters)
        taken = {*question.scalars, *own}
        renamed = {x: Var(fresh(x, taken)) for x in question.claim.open_parameters}
        names = tuple(renamed[x].name if x in renamed else x for x in question.scalars)
        limits = all_of([*self.ranges, *self.hypotheses, inside])
        whole = Forall((*names, *own), substitute(limits, renamed), substitute(written, renamed))
        points = {name: self.point(name) for name in own}
        uses = [Use("witness", (statement,), tuple(x.name for x in points.values()))] * bool(own)
        uses.append(Use("instance", (whole, (*map(Var, question.scalars), *points.values()))))
        parts: list[Node] = [substitute(body, points)] if written != body else []
        for part in parts:
            for node in (x for x in walk(part) if isinstance(x, Cost | Apply)):
                if free(node) <= {*question.scalars, *(x.name for x in points.values())}:
                    uses.append(Use("definition", (node,)))
                    parts.append(calculus.unfolded(self.context, node)[1])
        return whole, uses

    def for_everyone(self, law: Law, x: Var, body: Statement) -> Statement:
        return forall((x,), support(self.context.model, law, x), body)

    def at(self, law: Law, whole: Statement, person: Var) -> list[Use]:
        """That what holds for everyone holds for a typical person."""
        is_cut = labelled(self.context.model, law, person) != TRUE
        uses = [Use("outcome_rate", (law, person))] * is_cut
        return [*uses, Use("instance", (whole, (person,)))] if whole != TRUE else []

    def point(self, name: str) -> Var:
        claim = self.question.claim
        return Var(fresh(name, {*self.question.scalars, *claim.parameters, *claim.names}))

    def add(
        self, goal: Statement, method: str, premises: Iterable[Statement], uses: Sequence[Use]
    ) -> Statement:
        if goal not in self._shown:
            used = tuple(dict.fromkeys(x for x in (*self.hypotheses, *premises) if x != TRUE))
            self.lemmas.append(Refutation(goal, used, tuple(uses), self.hypotheses, method))
            self._shown.add(goal)
        return goal
