"""What the solver can tell of one typical point's values, asked many times over."""

from collections.abc import Iterable, Sequence

import z3

from verify._core.build import FALSE, ONE, ZERO, negate
from verify._core.terms import (
    Compare,
    Continuous,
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
from verify._core.tree import children, free, substitute, walk
from verify._prove.finder.tactics import Problem, Tactics
from verify._prove.finder.typical_points import extreme_share
from verify._prove.kernel.checker import new_context
from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.notation import Law, Length, Measure, both, le, lt, ne
from verify._prove.kernel.solver import general
from verify._prove.strategies.sequents import Situation, closed_terms

OPAQUE = (Mean, Integral, Sup, Inf)
_DEPTH, _MOST_FACTS, _STEPS = 2, 150, 30_000


def _speaks_of_means(node: Node) -> bool:
    if isinstance(node, Mean | Integral | Sup | Inf):
        return isinstance(node, Mean | Integral)
    return any(map(_speaks_of_means, children(node)))


def thresholds(x: Var, terms: Iterable[Term]) -> list[Term]:
    """What the point itself is compared with."""
    tests = (each for term in terms for each in walk(term) if isinstance(each, Compare))
    pairs = (pair for each in tests for pair in ((each.left, each.right), (each.right, each.left)))
    closed = {each for term in terms for each in closed_terms(term)}
    found = (other for own, other in pairs if own == x and x.name not in free(other))
    return list(dict.fromkeys(each for each in found if each in closed))


def atomless_law(situation: Situation, measure: Measure) -> Law | None:
    """A law with the measure's null sets whose distribution function is said to be continuous."""
    said = (each.body for each in situation.known if isinstance(each, Continuous))
    means = (each for body in said for each in walk(body) if isinstance(each, Mean))
    laws = (Law(each.law, each.positives) for each in means if isinstance(each.body, If))
    return next(
        (law for law in laws if isinstance(measure, Law) and law.name == measure.name), None
    )


def lies(situation: Situation, measure: Measure, x: Var) -> Statement:
    """What the search finds at once of any typical point."""
    context = situation.context
    if isinstance(measure, Length):
        return both(lt(measure.lower, x), lt(x, measure.upper))
    known = [context.model.has_mass_at(measure.name, x)]
    rate = substitute(context.model.populations[measure.name].rate, {"l": x})
    if rate != x and not context.has_table:
        above = le if context.rate_may_vanish(measure) and not measure.positives else lt
        known += [above(ZERO, rate), le(rate, ONE)]
    for mean, sign in filter(None, map(extreme_share, situation.known)):
        if mean.law == measure.name and isinstance(mean.body, If):
            test = substitute(mean.body.test, {mean.variable: x})
            known.append(negate(test) if sign == ONE else test)
    return both(*known)


class TypicalPoint:
    """A point `x` of a measure, with the facts that a short search finds about the `terms` in it.

    It only guides conjectures, each of which is proved afresh.
    """

    def __init__(
        self, situation: Situation, measure: Measure, x: Var, terms: Sequence[Term]
    ) -> None:
        premises = tuple(each for each in situation.known if not _speaks_of_means(each))
        apart = thresholds(x, terms) if atomless_law(situation, measure) else ()
        hypotheses = (*premises, lies(situation, measure, x), *(ne(x, each) for each in apart))
        context = new_context(situation.claim, situation.sequent.theorem, *hypotheses)
        tactics = Tactics(context, Problem(FALSE, (), hypotheses, ignored=OPAQUE))
        for term in terms:
            tactics.state.scan(term, 0, wanted=True)
        for depth in range(_DEPTH + 1):
            tactics.saturate(depth, _MOST_FACTS)
        self.facts = [each.statement for each in tactics.state.facts]
        self._encoder, self._solver = Encoder(context), general(_STEPS, is_light=True)
        self._marks: dict[Statement, z3.BoolRef] = {}
        self._sent = 0
        self._solver.add(*map(self._mark, self.facts))

    def _mark(self, statement: Statement) -> z3.BoolRef:
        if statement not in self._marks:
            name, encoded = f"mark{len(self._marks)}", self._encoder.statement(statement)
            lines, self._sent = self._encoder.lines[self._sent :], len(self._encoder.lines)
            named = f"(declare-const {name} Bool)(assert (= {name} {encoded}))"
            self._solver.from_string("\n".join([*lines, named]))
            self._marks[statement] = z3.Bool(name, self._solver.ctx)
        return self._marks[statement]

    def entails(self, premise: Statement, statement: Statement) -> bool:
        marks = self._mark(premise), z3.Not(self._mark(statement))
        return bool(self._solver.check(*marks) == z3.unsat)
