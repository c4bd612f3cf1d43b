"""Tactics for bounds, limits and the elementary functions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from math import ceil, floor

from verify._core.build import ONE, ZERO, between, is_infinite, num, sub
from verify._core.dependencies import is_self_contained
from verify._core.evidence import Value
from verify._core.model import Model
from verify._core.terms import (
    Apply,
    Call,
    Compare,
    Cost,
    Exists,
    Forall,
    If,
    Inf,
    Mean,
    Node,
    Num,
    Pi,
    Pow,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import N, binding, children, free, rebuild, walk
from verify._evaluate import value
from verify._prove.finder.integrals import cdf_point
from verify._prove.finder.saturation import Saturation, Trigger
from verify._prove.kernel import rules
from verify._prove.kernel.notation import Curve, Law
from verify._prove.kernel.skeletons import skeleton

_PLACES = 6


def replaced(node: N, change: Callable[[Node], Term | None]) -> N:
    """Swap the largest subterms that `change` has something for, outside any binder."""
    if changed := change(node):
        return changed  # type: ignore[return-value]
    if binding(node)[0] or not children(node):
        return node
    return rebuild(node, [replaced(part, change) for part in children(node)])


def _is_extremum(term: Term) -> bool:
    return isinstance(term, Sup | Inf) and isinstance(term.condition, Exists)


def _enclosure(constant: Term) -> Statement | None:
    """Rational bounds on an irrational constant, to a few places."""
    found = value(constant, Model({}, {}), digits=_PLACES + 3)
    if not isinstance(found, Value) or found.lower == found.upper:
        return None
    if isinstance(found.lower, float) or isinstance(found.upper, float):
        return None
    scale = 10**_PLACES
    below, above = floor(found.lower * scale), ceil(found.upper * scale)
    return between(num(below, scale), constant, num(above, scale))


@dataclass
class Analysis:
    state: Saturation
    _nears: dict[Var, Term] = field(default_factory=dict)
    _bounds: list[Sup | Inf] = field(default_factory=list)
    _atoms: dict[Compare, int] = field(default_factory=dict)
    _supports: list[tuple[Forall, int]] = field(default_factory=list)
    _spots: dict[Term, int] = field(default_factory=dict)
    _elementary: list[Call | Pow] = field(default_factory=list)

    def on_bound(self, trigger: Trigger, bound: Sup | Inf) -> None:
        """A member as near the bound as need be, and a point just beyond it that can't be one."""
        state, depth, beyond = self.state, trigger.depth + 1, (bound, isinstance(bound, Sup))
        state.offer(trigger.depth, rules.approach, bound, wanted=True)
        self._bounds.append(bound)
        # The set is most often shown not to be empty at the far end of the span.
        has_means = any(isinstance(part, Mean) for part in walk(bound))
        end = state.context.lo if isinstance(bound, Sup) else state.context.hi
        state.offer(trigger.depth + 3 * has_means, rules.member, bound, end, wanted=has_means)
        state.offer(depth + bool(state.lineages(bound)), rules.beside, *beyond)
        outside = partial(state.offer, depth, rules.member, bound, wanted=True)
        state.upon((rules.beside, beyond), outside)

    def on_universal(self, trigger: Trigger, whole: Forall) -> None:
        """One that compares a distribution function at two points may put mass beside each."""
        points = {cdf_point(part) for part in walk(whole.body) if isinstance(part, Mean)}
        laws = {part.law for part in walk(whole.body) if isinstance(part, Mean)}
        if len(whole.variables) == 2 and points == set(map(Var, whole.variables)):
            self._supports.append((whole, trigger.depth + 2 * (len(laws) > 1)))
            for x, depth in self._spots.items():
                self._find_mass(x, depth)

    def on_spot(self, x: Term, depth: int) -> None:
        """A threshold that the claim speaks of."""
        if is_infinite(x):
            return
        self._spots.setdefault(x, depth)
        self._find_mass(x, depth)
        for near, centre in self._nears.items() if x in self.state.anchors else ():
            if x != centre:
                deeper = max(depth, self.state.depths[near])
                self.state.offer(deeper, rules.limit, near, Curve(near.name, near), x)

    def _find_mass(self, x: Term, depth: int) -> None:
        def compare(whole: Forall, depth: int, to_the_right: bool, near: Var) -> None:
            ends = (x, near) if to_the_right else (near, x)
            self.state.offer(depth, rules.instance, whole, ends, wanted=True)

        for whole, least in self._supports:
            for to_the_right, extra in ((True, 1), (False, 3)):
                deeper = max(depth, least) + extra
                self.state.offer(deeper, rules.beside, x, to_the_right)
                sequel = partial(compare, whole, deeper, to_the_right)
                self.state.upon((rules.beside, (x, to_the_right)), sequel)

    def on_near(self, near: Var, centre: Term, depth: int, is_member: bool) -> None:
        state = self.state
        self._nears[near] = centre
        if is_member:
            self.on_spot(near, depth)
        lineage = state.lineages(near)
        ends = state.context.lo, state.context.hi
        levels = [*state.anchors, *map(Var, state.lineage), *self._bounds, *ends]
        for level in dict.fromkeys(levels):
            if level != centre and state.lineages(level) <= lineage:
                state.offer(depth, rules.limit, near, Curve(near.name, near), level)
        for bound in self._bounds if is_member else ():
            is_rival = type(bound) is type(centre) and bound != centre
            if is_rival and state.lineages(bound) == state.lineages(centre):
                state.offer(depth, rules.member, bound, near, wanted=True)
        for atom, least in self._atoms.items():
            self._limit(near, atom, max(depth, least))
        for owner in state.context.model.costs if not is_member and centre in state.anchors else ():
            state.defer(
                depth + 1, partial(self._cheap_move, near, Cost(owner, near, centre), depth + 1)
            )

    def _cheap_move(self, near: Var, cost: Cost, depth: int) -> None:
        """Reaching a threshold from just below costs next to nothing, if there's no fee."""
        for level in dict.fromkeys([ONE, *map(Var, self.state.context.parameters)]):
            self.state.offer(depth, rules.limit, near, Curve(near.name, cost), level)

    def on_comparison(self, trigger: Trigger, atom: Compare) -> None:
        if atom not in self._atoms:
            self._atoms[atom] = trigger.depth
            for near in self._nears:
                self._limit(near, atom, max(trigger.depth, self.state.depths[near]))

    def _limit(self, near: Var, atom: Compare, depth: int) -> None:
        """Carry a comparison from a near point to its centre, or the other way."""
        x = self._nears[near]
        if not self.state.lineages(atom) <= self.state.lineages(near):
            return

        def moved(node: Node) -> Term | None:
            if node == x and _is_extremum(x):
                return near
            if isinstance(node, Cost | Apply) and x in children(node):
                return rebuild(node, [near if each == x else each for each in children(node)])
            return None

        sides = [atom.left, atom.right]
        if near.name not in free(atom):
            sides = [replaced(side, moved) for side in sides]
        match sorted(sides, key=lambda side: near.name not in free(side)):
            case f, _ if near.name not in free(f):
                return
            case f, level if near.name not in free(level):
                pass
            case _:
                f, level = sub(*sides), ZERO
        match f:
            case Mean(name, positives, person, If(Compare("<=", g, top))) if top == near:
                if all(name != each.name for each in self.state.atomless):
                    of = Law(name, positives), Curve(person, g)
                    self.state.offer(depth, rules.right_continuity, near, *of, level, wanted=True)
        deeper = any(isinstance(part, Mean) for part in walk(f))
        self.state.offer(depth + deeper, rules.limit, near, Curve(near.name, f), level)

    def on_elementary(self, trigger: Trigger, term: Call | Pow | Pi) -> None:
        if not free(term) and is_self_contained(term) and (known := _enclosure(term)):
            self.state.offer(trigger.depth + 1, rules.evaluated, known)
        match term:
            case Pi():
                return
            case Call("abs"):
                return
            case Pow(_, Num(n)) if n.denominator == 1:
                return
        state = self.state
        state.offer(trigger.depth, rules.elementary, term, term)
        for other in self._elementary:
            if skeleton(term)[0] == skeleton(other)[0]:
                crossing = len(state.lineages(term, other)) > 1
                unlike = children(term)[1:] != children(other)[1:]
                depth = max(trigger.depth, state.depths[other]) + 3 * crossing + 2 * unlike
                for pair in ((term, other), (other, term)):
                    state.offer(depth, rules.elementary, *pair)
                    if isinstance(term, Call):
                        state.offer(depth + 2, rules.convexity, *pair)
        self._elementary.append(term)
