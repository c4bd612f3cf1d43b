"""Tactics for bounds, limits and the elementary functions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from verify._core.build import ONE, ZERO, sub
from verify._core.terms import (
    Apply,
    Call,
    Compare,
    Cost,
    Forall,
    Inf,
    Mean,
    Node,
    Num,
    Pow,
    Sup,
    Term,
    Var,
)
from verify._core.tree import N, binding, children, free, rebuild, walk
from verify._prove.finder.board import Board, Sighting
from verify._prove.finder.integrals import cdf_point
from verify._prove.kernel import rules
from verify._prove.kernel.phrases import Curve
from verify._prove.kernel.shapes import shape


def replaced(node: N, change: Callable[[Node], Term | None]) -> N:
    """Swap the largest subterms that `change` has something for, outside any binder."""
    if changed := change(node):
        return changed  # type: ignore[return-value]
    if binding(node)[0] or not children(node):
        return node
    return rebuild(node, [replaced(part, change) for part in children(node)])


@dataclass
class Analysis:
    board: Board
    _nears: dict[Var, Term] = field(default_factory=dict)
    _bounds: list[Sup | Inf] = field(default_factory=list)
    _atoms: dict[Compare, int] = field(default_factory=dict)
    _supports: list[tuple[Forall, int]] = field(default_factory=list)
    _spots: dict[Term, int] = field(default_factory=dict)
    _elementary: list[Call | Pow] = field(default_factory=list)

    def on_bound(self, seen: Sighting, bound: Sup | Inf) -> None:
        """A member as near the bound as need be, and a point just beyond it that can't be one."""
        board, price, beyond = self.board, seen.price + 1, (bound, isinstance(bound, Sup))
        board.offer(seen.price, rules.approach, bound, wanted=True)
        self._bounds.append(bound)
        # The set is most often shown not to be empty at the far end of the span.
        has_means = any(isinstance(part, Mean) for part in walk(bound))
        end = board.scope.lo if isinstance(bound, Sup) else board.scope.hi
        board.offer(seen.price + 3 * has_means, rules.member, bound, end, wanted=has_means)
        board.offer(price + bool(board.families(bound)), rules.beside, *beyond)
        outside = partial(board.offer, price, rules.member, bound, wanted=True)
        board.upon((rules.beside, beyond), outside)

    def on_universal(self, seen: Sighting, whole: Forall) -> None:
        """One that compares a distribution function at two points may put mass beside each."""
        points = {cdf_point(part) for part in walk(whole.body) if isinstance(part, Mean)}
        laws = {part.law for part in walk(whole.body) if isinstance(part, Mean)}
        if len(whole.variables) == 2 and points == set(map(Var, whole.variables)):
            self._supports.append((whole, seen.price + 2 * (len(laws) > 1)))
            for x, price in self._spots.items():
                self._find_mass(x, price)

    def on_spot(self, x: Term, price: int) -> None:
        """A threshold that the claim speaks of."""
        self._spots.setdefault(x, price)
        self._find_mass(x, price)
        for near, centre in self._nears.items() if x in self.board.anchors else ():
            if x != centre:
                dearer = max(price, self.board.prices[near])
                self.board.offer(dearer, rules.limit, near, Curve(near.name, near), x)

    def _find_mass(self, x: Term, price: int) -> None:
        def compare(whole: Forall, price: int, to_the_right: bool, near: Var) -> None:
            ends = (x, near) if to_the_right else (near, x)
            self.board.offer(price, rules.instance, whole, ends, wanted=True)

        for whole, least in self._supports:
            for to_the_right, extra in ((True, 1), (False, 3)):
                dearer = max(price, least) + extra
                self.board.offer(dearer, rules.beside, x, to_the_right)
                sequel = partial(compare, whole, dearer, to_the_right)
                self.board.upon((rules.beside, (x, to_the_right)), sequel)

    def on_near(self, near: Var, centre: Term, price: int, is_member: bool) -> None:
        board = self.board
        self._nears[near] = centre
        if is_member:
            self.on_spot(near, price)
        family = board.families(near)
        ends = board.scope.lo, board.scope.hi
        levels = [*board.anchors, *map(Var, board.family), *self._bounds, *ends]
        for level in dict.fromkeys(levels):
            if level != centre and board.families(level) <= family:
                board.offer(price, rules.limit, near, Curve(near.name, near), level)
        for bound in self._bounds if is_member else ():
            is_rival = type(bound) is type(centre) and bound != centre
            if is_rival and board.families(bound) == board.families(centre):
                board.offer(price, rules.member, bound, near, wanted=True)
        for atom, least in self._atoms.items():
            self._limit(near, atom, max(price, least))
        for owner in board.scope.model.costs if not is_member and centre in board.anchors else ():
            board.defer(
                price + 1, partial(self._cheap_move, near, Cost(owner, near, centre), price + 1)
            )

    def _cheap_move(self, near: Var, cost: Cost, price: int) -> None:
        """Reaching a threshold from just below costs next to nothing, if there's no fee."""
        for level in dict.fromkeys([ONE, *map(Var, self.board.scope.parameters)]):
            self.board.offer(price, rules.limit, near, Curve(near.name, cost), level)

    def on_comparison(self, seen: Sighting, atom: Compare) -> None:
        if atom not in self._atoms:
            self._atoms[atom] = seen.price
            for near in self._nears:
                self._limit(near, atom, max(seen.price, self.board.prices[near]))

    def _limit(self, near: Var, atom: Compare, price: int) -> None:
        """Carry a comparison from a near point to its centre, or the other way."""
        x = self._nears[near]
        if not self.board.families(atom) <= self.board.families(near):
            return

        def moved(node: Node) -> Term | None:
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
        dearer = any(isinstance(part, Mean) for part in walk(f))
        self.board.offer(price + dearer, rules.limit, near, Curve(near.name, f), level)

    def on_elementary(self, seen: Sighting, term: Call | Pow) -> None:
        match term:
            case Call("abs"):
                return
            case Pow(_, Num(n)) if n.denominator == 1:
                return
        board = self.board
        board.offer(seen.price, rules.elementary, term, term)
        for other in self._elementary:
            if shape(term)[0] == shape(other)[0]:
                crossing = len(board.families(term, other)) > 1
                unlike = children(term)[1:] != children(other)[1:]
                price = max(seen.price, board.prices[other]) + 3 * crossing + 2 * unlike
                for pair in ((term, other), (other, term)):
                    board.offer(price, rules.elementary, *pair)
                    if isinstance(term, Call):
                        board.offer(price + 2, rules.convexity, *pair)
        self._elementary.append(term)
