"""Conjectures that closed forms settle, since they speak only of given parts and of numbers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

from verify._core.build import ONE, OO, TRUE, ZERO, all_of
from verify._core.dependencies import needs
from verify._core.terms import (
    Call,
    Compare,
    Cost,
    Derivative,
    Exists,
    Forall,
    Inf,
    Integral,
    Mean,
    Node,
    Num,
    Pow,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import (
    N,
    binding,
    canonical,
    children,
    free,
    rebuild,
    rewrite,
    walk,
)
from verify._prove.finder.saturation import Saturation
from verify._prove.kernel import rules
from verify._prove.kernel.notation import (
    Curve,
    Sum,
    eq,
    finite,
    given,
    le,
    lt,
    measure_of,
)
from verify._prove.strategies import polynomials
from verify._prove.strategies.polynomials import Ring, TooLargeError
from verify._prove.strategies.sequents import (
    Conjecture,
    Situation,
    by_saturation,
    closed_terms,
    using,
)

_MOST_NUMBERS = 3


def _relevant(
    known: Sequence[Statement], goal: Statement, situation: Situation
) -> tuple[Statement, ...]:
    """The comparisons between given parts that bear on the goal's variables."""
    model = situation.context.model

    def names(node: Node) -> set[str]:
        return {*free(node), *(x for x in situation.context.parameters if needs(node, model, [x]))}

    plain = [each for each in known if isinstance(each, Compare) and not needs(each, model)]
    reached, kept = names(goal), list[Statement]()
    while more := [each for each in plain if each not in kept and names(each) & reached]:
        kept += more
        reached = reached.union(*map(names, more))
    return tuple(each for each in plain if each in kept)


def _is_beyond_algebra(node: Node) -> bool:
    """Whether it has something that the solver knows little of."""
    kinds = Call | Mean | Integral | Derivative | Sup | Inf | Forall | Exists
    return any(
        (isinstance(each, kinds) and getattr(each, "function", "") != "abs")
        or (
            isinstance(each, Pow)
            and not (isinstance(n := each.exponent, Num) and n.value.denominator == 1)
        )
        for each in walk(node)
    )


def computed(situation: Situation, statement: Statement) -> Conjecture:
    opening = using(rules.closed_form, _relevant(situation.known, statement, situation), statement)
    return Conjecture(statement, "closed forms", opening, search="alone")


def of_given_averages(situation: Situation) -> Iterator[Conjecture]:
    """The values of the means and integrals that the given parts settle, among others."""
    model = situation.context.model
    for each in situation.averages if needs(situation.goal, model) else ():
        if not needs(each, model):
            from verify._symbolic import closed_form  # sympy is slow to import

            if form := closed_form(each, situation.claim, quick=True):
                yield replace(computed(situation, eq(each, form.term)), is_routine=True)


def of_traits(situation: Situation) -> Iterator[Conjecture]:
    """What is claimed of one person, whose traits have given laws."""
    model, goal = situation.context.model, situation.goal
    means = [each for each in walk(goal) if isinstance(each, Mean)]
    if means and all(each.law in model.traits for each in means) and not needs(goal, model):
        yield computed(situation, goal)


class _Abstraction:
    """Statements with a variable for each number in them that depends on a blank.

    A mean under a quantifier is first multiplied out, if that frees it of the bound variables.
    """

    def __init__(self, situation: Situation) -> None:
        self.situation, self.model = situation, situation.context.model
        self.numbers: dict[Node, tuple[Var, Term]] = {}
        self.rewritings: dict[Statement, list[tuple[Statement, Forall]]] = {}

    def of(self, statement: Statement) -> Statement:
        whole = statement
        steps = self.rewritings[statement] = []
        closed = set(closed_terms(statement))
        for mean in (x for x in walk(statement) if isinstance(x, Mean) and x not in closed):
            if identity := self._separated(mean, statement):
                steps.append((whole, identity[0]))
                whole = rewrite(whole, partial(_swapped, mean, identity[1]))
        return self._named(whole, frozenset())

    def _separated(self, mean: Mean, within: Statement) -> tuple[Forall, Term] | None:
        bound = {name for part in walk(within) for name in binding(part)[0]} & free(mean)
        ring = Ring(self.situation.context, lambda node: mean.variable in free(node))
        with suppress(TooLargeError):
            (_, form), *others = islice(polynomials.in_each_cell(partial(ring.of, mean.body)), 2)
            parts = (
                (ring.term(weight), Curve(mean.variable, ring.term({monomial: Fraction(1)})))
                for monomial, weight in ring.grouped(form).items()
            )
            h = Sum(tuple(parts))
            if not others and not any(free(f.body) & bound for _, f in h.parts):
                total = h.over(measure_of(mean))
                return Forall(tuple(sorted(bound)), TRUE, eq(mean, total)), total
        return None

    def _named(self, node: N, bound: frozenset[str]) -> N:
        if not needs(node, self.model):
            return node
        names, scope = binding(node)
        parts = (
            self._named(part, bound.union(names) if index < scope else bound)
            for index, part in enumerate(children(node))
        )
        inside = rebuild(node, list(parts))
        if needs(inside, self.model) and isinstance(node, Term) and free(node).isdisjoint(bound):
            (name,) = self.situation.new(f"m_{len(self.numbers) + 1}")
            return self.numbers.setdefault(canonical(node), (name, node))[0]
        return inside

    def numbers_in(self, node: Node) -> dict[str, Term]:
        return {x.name: term for x, term in self.numbers.values() if x.name in free(node)}

    def goal(self) -> tuple[Statement, list[Statement]] | None:
        """The goal, given the quantified premises that can be abstracted; and those premises."""
        situation = self.situation
        quantified = (
            x for x in situation.known if not isinstance(x, Compare) and needs(x, self.model)
        )
        premises: list[Statement] = [
            each for each in quantified if not needs(self.of(each), self.model)
        ]
        whole = given(*map(self.of, premises), then=self.of(situation.goal))
        numbers = self.numbers_in(whole)
        is_new = numbers or situation.nesting
        if needs(whole, self.model) or len(numbers) > _MOST_NUMBERS or not is_new:
            return None
        costs = (self.model.costs[each.owner] for each in walk(whole) if isinstance(each, Cost))
        is_hard = any(_is_beyond_algebra(each) for each in (whole, *costs) if each)
        return (whole, premises) if is_hard else None


def _swapped(old: Node, new: Node, node: Node) -> Node:
    return new if node == old else node


def ranges_of_numbers(situation: Situation) -> Iterator[Conjecture]:
    """What `in_unknown_numbers` may need to know of them."""
    abstraction = _Abstraction(situation)
    if found := abstraction.goal():
        for term in abstraction.numbers_in(found[0]).values():
            for each in (finite(term), le(ZERO, term), lt(ZERO, term), le(term, ONE)):
                yield by_saturation(each, "its definition", is_routine=True)


def in_unknown_numbers(situation: Situation) -> Iterator[Conjecture]:
    """The goal, whatever the numbers in it that depend on a blank are."""
    abstraction = _Abstraction(situation)
    if not (found := abstraction.goal()):
        return
    whole, premises = found
    numbers = abstraction.numbers_in(whole)
    compared = (x for x in situation.known if isinstance(x, Compare) and x.right != OO)
    plain = [
        x
        for x in map(abstraction.of, compared)
        if abstraction.numbers_in(x).keys() <= numbers.keys()
    ]
    relevant = _relevant(plain, whole, situation)
    limits = all_of(each for each in relevant if free(each) & numbers.keys())
    hypotheses = tuple(each for each in relevant if not free(each) & numbers.keys())
    general = Forall(tuple(numbers), limits, whole) if numbers else whole
    steps = [
        step
        for x in (situation.goal, *premises)
        for step in dict.fromkeys(abstraction.rewritings[x])
    ]

    def opening(state: Saturation) -> None:
        state.offer(0, rules.closed_form, hypotheses, general)
        if numbers:
            state.offer(0, rules.instance, general, tuple(numbers.values()))
        for step in steps:
            state.offer(0, rules.rewriting, *step)

    lemmas = tuple(Conjecture(identity, "linearity") for _, identity in steps)
    yield Conjecture(situation.goal, "closed forms", opening, lemmas, "alone")
