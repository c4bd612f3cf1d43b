"""Tactics for derivatives: from slopes to differences, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations

from verify._core.build import ONE, ZERO, mul, neg, sub
from verify._core.terms import (
    Add,
    Compare,
    Cost,
    Derivative,
    Mean,
    Min,
    Mul,
    Node,
    Statement,
    Term,
    Var,
)
from verify._core.tree import children, free, substitute, walk
from verify._prove.finder import linear
from verify._prove.finder.analysis import replaced
from verify._prove.finder.linear import Weighted
from verify._prove.finder.saturation import Saturation, Trigger
from verify._prove.kernel import rules
from verify._prove.kernel.notation import Curve, Sum


@dataclass
class Derivatives:
    """`are_known` says whether the assumptions or a formula tell anything of a derivative."""

    state: Saturation
    are_known: bool
    costs_described: bool

    def on_derivative(self, trigger: Trigger, whole: Derivative) -> None:
        body = whole.body
        if isinstance(body, Mean):
            self.state.offer(trigger.depth + 1, rules.leibniz, whole, wanted=True)
        else:
            unknown = isinstance(body, Cost) and self.state.context.model.costs[body.owner] is None
            deeper = 1 if unknown else 2 * (self.costs_described and isinstance(body, Cost))
            self.state.offer(
                trigger.depth + deeper, rules.differentiate, whole, wanted=trigger.wanted
            )

    def on_comparison(self, trigger: Trigger, atom: Compare) -> None:
        """An inequality on slopes at one of the goal's points is tried on short chords."""
        gap = sub(atom.left, atom.right)
        for reading in linear.readings(gap, lambda part: isinstance(part, Derivative)):
            groups: dict[tuple[Term, bool], list[tuple[Term, Derivative]]] = {}
            for weight, slope in reading:
                assert isinstance(slope, Derivative)
                groups.setdefault((slope.at, slope.one_sided), []).append((weight, slope))
            for (at, one_sided), pairs in groups.items():
                if not self.state.lineages(at):
                    self._chords(trigger.depth + 1, gap, pairs, at, one_sided)

    def _chords(
        self, depth: int, gap: Term, pairs: list[tuple[Term, Derivative]], at: Term, one_sided: bool
    ) -> None:
        slopes = [slope for _, slope in pairs]
        level = neg(replaced(gap, lambda node: ZERO if node in slopes else None))
        h = Sum(tuple((weight, Curve(slope.variable, slope.body)) for weight, slope in pairs))

        def follow(depth: int, near: Var) -> None:
            self.state.offer(depth, rules.tangent, near, h, level, one_sided, wanted=True)

        for deeper, to_the_right in enumerate((True, False), depth):
            self.state.offer(deeper, rules.beside, at, to_the_right)
            self.state.upon((rules.beside, (at, to_the_right)), partial(follow, deeper))

    def on_witnesses(self, depth: int, points: Sequence[str], fact: Statement) -> None:
        """Where one expression is compared at two chosen points, look at its slope between."""
        context = self.state.context
        if not self.are_known:
            return
        known = {*context.stages, *context.parameters}
        inside = walk(children(fact)[-1])
        atoms = [each for each in inside if isinstance(each, Compare) and free(each) <= known]
        for p, q in permutations(points, 2):
            for atom in atoms if (Var(p), Var(q)) in self.state.order else ():
                parts = _moving_parts(sub(atom.left, atom.right), {p, q})
                at_p = [(weight, part) for weight, part in parts if q not in free(part)]
                at_q = {part for _, part in parts if p not in free(part)}
                is_mirrored = {substitute(part, {p: Var(q)}) for _, part in at_p} == at_q
                if is_mirrored and not all(isinstance(part, Var) for _, part in at_p):
                    self._between(depth, at_p, Var(p), Var(q))

    def _between(self, depth: int, parts: Weighted, p: Var, q: Var) -> None:
        """For a function of costs at two thresholds, their plain difference comes first."""
        inside = dict.fromkeys(each for _, part in parts for each in walk(part))
        costs = [each for each in inside if isinstance(each, Cost) and each.l == p]
        is_plain = len(costs) < 2 or all(isinstance(part, Cost) for _, part in parts)
        self._mean_value(depth + (len(parts) == 1) + 2 * (not is_plain), parts, p, q)
        for low, high in () if is_plain else permutations(costs, 2):
            if (low.t, high.t) in self.state.order:
                self._mean_value(depth, [(neg(ONE), high), (ONE, low)], p, q)

    def _mean_value(self, depth: int, parts: Weighted, p: Var, q: Var) -> None:
        """A cost has a kink where the likelihood meets the threshold, so stop there."""
        inside: list[Node] = [each for _, part in parts for each in walk(part)]
        kinks = [each.t for each in inside if isinstance(each, Cost) and each.l == p]
        ends: list[Term] = [Min(q, t) for t in dict.fromkeys(kinks) if p.name not in free(t)]
        for extra, pairs in enumerate((linear.negated(parts), parts)):
            h = Sum(tuple((weight, Curve(p.name, part)) for weight, part in pairs))
            for end in ends or [q]:
                self.state.offer(depth + 2 * extra, rules.mean_value, h, p, end)


def _moving_parts(term: Term, moving: set[str]) -> Weighted:
    """The term as a sum of parts that move, with weights that don't."""
    match term:
        case _ if not free(term) & moving:
            return []
        case Add(terms):
            return [pair for each in terms for pair in _moving_parts(each, moving)]
        case Mul(factors) if len(rest := [f for f in factors if free(f) & moving]) < len(factors):
            weight = mul(*(f for f in factors if not free(f) & moving))
            return [(mul(weight, a), part) for a, part in _moving_parts(mul(*rest), moving)]
    return [(ONE, term)]
