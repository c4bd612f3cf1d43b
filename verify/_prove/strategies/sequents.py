"""A goal under hypotheses, what may be conjectured on the way to it, and the terms in sight."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from verify._core.build import all_of, conjuncts, implies, negate
from verify._core.claim import Claim
from verify._core.terms import (
    Exists,
    Forall,
    Implies,
    Integral,
    Mean,
    Node,
    Not,
    Statement,
    Term,
    Var,
)
from verify._core.tree import binding, children, free, fresh, substitute
from verify._prove.finder.saturation import Saturation
from verify._prove.finder.tactics import Opening, Problem
from verify._prove.kernel.checker import Use, new_context
from verify._prove.kernel.context import Context
from verify._prove.kernel.notation import Average
from verify._prove.kernel.rules import Rule, instance
from verify._prove.kernel.skeletons import skeleton


@dataclass(frozen=True)
class Sequent:
    """The hypotheses imply the goal, whatever reals the free variables stand for."""

    hypotheses: tuple[Statement, ...]
    goal: Statement

    @property
    def theorem(self) -> Statement:
        return implies(all_of(self.hypotheses), self.goal)

    def assuming(self, *statements: Statement) -> Sequent:
        more = (each for each in conjuncts(all_of(statements)) if each not in self.hypotheses)
        return Sequent((*self.hypotheses, *more), self.goal)

    def showing(self, goal: Statement) -> Sequent:
        return Sequent(self.hypotheses, goal)


@dataclass(frozen=True)
class Conjecture:
    """A statement that may help, and that counts only once it is proved.

    Its proof starts with the `lemmas`. Then the search makes the `opening`, and goes on as far as
    it needs: `"alone"` with that, `"pointwise"` with facts about the points, or `"fully"`. One with
    no opening is a goal like any other. One that `is_routine` won't finish a proof by itself,
    and one that `is_linear` is not worth the methods for polynomials.
    """

    statement: Statement
    method: str
    opening: Opening | None = None
    lemmas: tuple[Conjecture, ...] = ()
    search: Literal["alone", "pointwise", "fully"] = "pointwise"
    is_routine: bool = False
    is_linear: bool = False


def using(rule: Rule, *arguments: object) -> Opening:
    return lambda state: state.offer(0, rule, *arguments)


def at_its_point(use: tuple[Rule, tuple[object, ...]], whole: Forall, state: Saturation) -> None:
    """An opening that uses a rule, and a universal statement at the point that the rule chooses."""
    state.offer(0, use[0], *use[1])
    state.upon(use, lambda point: state.offer(0, instance, whole, (point,)))


def by_saturation(statement: Statement, method: str, *, is_routine: bool = False) -> Conjecture:
    return Conjecture(statement, method, lambda _: None, (), "fully", is_routine, is_linear=True)


def closed_terms(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[Term]:
    """The subterms that use no variable which is bound around them, parents first."""
    if isinstance(node, Term) and free(node).isdisjoint(bound):
        yield node
    names, scope = binding(node)
    for index, part in enumerate(children(node)):
        yield from closed_terms(part, bound.union(names) if index < scope else bound)


def distinct_averages(terms: Iterable[Term]) -> list[Average]:
    found: dict[object, Average] = {}
    for term in terms:
        if isinstance(term, Mean | Integral):
            found.setdefault(skeleton(term), term)
    return list(found.values())


@dataclass(frozen=True)
class Situation:
    """A sequent in a claim, with the assumptions and lemmas that its proof may use."""

    claim: Claim
    sequent: Sequent
    premises: tuple[Statement, ...]
    nesting: int = 0
    """How many conjectures deep it is."""
    named: tuple[Statement, ...] = ()
    """The existential statements whose points are among the variables."""

    @property
    def goal(self) -> Statement:
        return self.sequent.goal

    @property
    def problem(self) -> Problem:
        return Problem(self.goal, self.premises, self.sequent.hypotheses)

    @cached_property
    def context(self) -> Context:
        """For reading only: a search makes its own, in which it chooses points."""
        return new_context(self.claim, self.goal, *self.sequent.hypotheses)

    @cached_property
    def known(self) -> tuple[Statement, ...]:
        return conjuncts(all_of([*self.sequent.hypotheses, *self.premises]))

    @cached_property
    def terms(self) -> list[Term]:
        found = (term for each in (self.goal, *self.known) for term in closed_terms(each))
        return list(dict.fromkeys(found))

    @cached_property
    def averages(self) -> list[Average]:
        return distinct_averages(self.terms)

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset([*self.context.parameters, *self.context.stages])

    def new(self, names: str) -> tuple[Var, ...]:
        """Variables that are neither in use nor among the claim's own names."""
        taken = {*self.variables, *self.claim.parameters, *self.claim.names}
        return tuple(Var(fresh(name, taken)) for name in names.split())

    def opened(self) -> tuple[Situation, tuple[Use, ...], tuple[Statement, ...]] | None:
        """A situation that gives this one by logic alone, with the uses and premises for that."""
        sequent, taken = self.sequent, {*self.variables, *self.claim.parameters, *self.claim.names}

        def named(whole: Forall | Exists) -> tuple[Statement, Statement, tuple[Use, ...]]:
            names: list[str] = []
            for name in whole.variables:
                names.append(fresh(name, taken.union(names)))
            at = dict(zip(whole.variables, map(Var, names), strict=True))
            use = Use("witness", (whole,), tuple(names))
            return substitute(whole.range, at), substitute(whole.body, at), (use,)

        match self.goal:
            case Forall() as whole:
                limits, body, uses = named(whole)
                return replace(self, sequent=sequent.assuming(limits).showing(body)), uses, ()
            case Not(Exists() as whole):
                limits, body, uses = named(whole)
                return (
                    replace(self, sequent=sequent.assuming(limits).showing(negate(body))),
                    uses,
                    (),
                )
            case Implies(premise, consequence):
                return replace(self, sequent=sequent.assuming(premise).showing(consequence)), (), ()
        for each in (*sequent.hypotheses, *self.premises):
            if isinstance(each, Exists) and each not in self.named:
                limits, body, uses = named(each)
                rest = tuple(x for x in self.premises if x != each)
                after = sequent.assuming(limits, body)
                return (
                    replace(self, sequent=after, premises=rest, named=(*self.named, each)),
                    uses,
                    (each,),
                )
        return None
