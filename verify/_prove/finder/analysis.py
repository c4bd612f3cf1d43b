"""Tactics for bounds, limits, derivatives and the elementary functions."""

from dataclasses import dataclass, field
from itertools import permutations

from verify._core.build import ZERO, add, mul, neg, sub
from verify._core.terms import (
    Add,
    Apply,
    Call,
    Compare,
    Cost,
    Derivative,
    Forall,
    Inf,
    Mean,
    Min,
    Mul,
    Node,
    Num,
    Pow,
    Statement,
    Sup,
    Term,
    Var,
)  # fmt: skip
from verify._core.tree import binding, children, free, rebuild, substitute, walk
from verify._prove.finder import linear
from verify._prove.finder.board import Board, Move, Sighting
from verify._prove.finder.means import cdf_point
from verify._prove.kernel import rules
from verify._prove.kernel.checker import Use
from verify._prove.kernel.phrases import Curve, Sum
from verify._prove.kernel.scope import Near


@dataclass
class Analysis:
    """`slopes_known` says whether the assumptions or a formula tell anything of a derivative."""

    board: Board
    slopes_known: bool
    _nears: dict[Var, Term] = field(default_factory=dict)
    _atoms: dict[Compare, int] = field(default_factory=dict)
    _supports: list[tuple[Forall, int]] = field(default_factory=list)
    _spots: dict[Term, int] = field(default_factory=dict)
    _elementary: list[Call | Pow] = field(default_factory=list)
    _chords: dict[Term, list[tuple[int, Sum, Term, bool]]] = field(default_factory=dict)

    def on_bound(self, seen: Sighting, bound: Sup | Inf) -> None:
        self.board.offer(seen.price, rules.approach, bound, wanted=True)
        self.board.offer(seen.price + 1, rules.beside, bound, isinstance(bound, Sup))

    def on_universal(self, seen: Sighting, whole: Forall) -> None:
        """One that compares a distribution function at two points may put mass beside each."""
        points = {cdf_point(part) for part in walk(whole.body) if isinstance(part, Mean)}
        if len(whole.variables) == 2 and points == set(map(Var, whole.variables)):
            self._supports.append((whole, seen.price))
            for x, price in self._spots.items():
                self.on_spot(x, price)

    def on_spot(self, x: Term, price: int) -> None:
        self._spots.setdefault(x, price)
        for near, centre in self._nears.items() if x in self.board.anchors else ():
            if x != centre:
                dearer = max(price, self.board.prices[near])
                self.board.offer(dearer, rules.limit, near, Curve(near.name, near), x)
        for _, least in self._supports:
            self.board.offer(max(price, least) + 1, rules.beside, x, True)
            self.board.offer(max(price, least) + 3, rules.beside, x, False)

    def on_use(self, price: int, move: Move, use: Use) -> None:
        board = self.board
        if move.rule is rules.witness and self.slopes_known:
            self._mean_values(price, use, board.facts[-1].statement)
        role = board.scope.roles.get(use.points[0]) if use.points else None
        if not isinstance(role, Near):
            return
        near, x = Var(use.points[0]), role.centre
        self._nears[near] = x
        if move.rule is rules.approach:
            self.on_spot(near, price)
        else:
            if isinstance(x, Sup | Inf):
                board.offer(price, rules.member, x, near, wanted=True)
            ends = (x, near) if move.arguments[1] else (near, x)
            for whole, least in self._supports:
                board.offer(max(price, least), rules.instance, whole, ends, wanted=True)
            for each in self._chords.get(x, ()):
                board.offer(max(price, each[0]), rules.tangent, near, *each[1:], wanted=True)
        family = board.families(near)
        levels = [*board.anchors, *map(Var, board.family), board.scope.lo, board.scope.hi]
        for level in dict.fromkeys(levels):
            if level != x and board.families(level) <= family:
                board.offer(price, rules.limit, near, Curve(near.name, near), level)
        for atom, least in self._atoms.items():
            self._limit(near, atom, max(price, least))

    def on_comparison(self, seen: Sighting, atom: Compare) -> None:
        if atom in self._atoms:
            return
        self._atoms[atom] = seen.price
        for near in self._nears:
            self._limit(near, atom, max(seen.price, self.board.prices[near]))
        if seen.wanted:
            self._tangents(seen.price + 1, sub(atom.left, atom.right))

    def _limit(self, near: Var, atom: Compare, price: int) -> None:
        """Carry a comparison from a near point to its centre, or the other way."""
        x = self._nears[near]
        if not self.board.families(atom) <= self.board.families(near):
            return

        def moved(node: Node) -> Node:
            match node:
                case Cost(owner, l, t) if x in (l, t):
                    return Cost(owner, near if l == x else l, near if t == x else t)
                case Apply(name, arguments) if x in arguments:
                    return Apply(name, tuple(near if each == x else each for each in arguments))
            return node

        sides = atom.left, atom.right
        if near.name not in free(atom):
            if any(binding(part)[0] for part in walk(atom) if not isinstance(part, Sup | Inf)):
                return
            sides = _outside_binders(atom.left, moved), _outside_binders(atom.right, moved)
        moving = [side for side in sides if near.name in free(side)]
        if len(moving) == 2:
            moving, level = [sub(*sides)], ZERO
        elif moving:
            level = sides[1] if moving[0] is sides[0] else sides[0]
        if moving and not isinstance(moving[0], Call):
            dearer = any(isinstance(part, Mean) for part in walk(moving[0]))
            self.board.offer(price + dearer, rules.limit, near, Curve(near.name, moving[0]), level)

    def _tangents(self, price: int, gap: Term) -> None:
        for reading in linear.readings(gap, lambda part: isinstance(part, Derivative)):
            groups: dict[tuple[Term, bool], list[tuple[Term, Derivative]]] = {}
            for weight, slope in reading:
                assert isinstance(slope, Derivative)
                groups.setdefault((slope.at, slope.one_sided), []).append((weight, slope))
            for (at, one_sided), pairs in groups.items():
                if self.board.families(at):
                    continue
                slopes = [slope for _, slope in pairs]
                rest = _outside_binders(gap, lambda node, s=slopes: ZERO if node in s else node)
                h = Sum(tuple((a, Curve(slope.variable, slope.body)) for a, slope in pairs))
                self._chords.setdefault(at, []).append((price, h, neg(rest), one_sided))
                self.board.offer(price, rules.beside, at, True)
                self.board.offer(price + 1, rules.beside, at, False)
                for near in (near for near, x in self._nears.items() if x == at):
                    chord = h, neg(rest), one_sided
                    self.board.offer(price, rules.tangent, near, *chord, wanted=True)

    def _mean_values(self, price: int, use: Use, fact: Statement) -> None:
        """Where one expression is compared at two chosen points, look at its slope between."""
        assert isinstance(fact, rules.Statement)
        body = children(fact)[-1] if children(fact) else fact
        atoms = [each for each in walk(body) if isinstance(each, Compare)]
        for p, q in permutations(use.points, 2):
            if (Var(p), Var(q)) not in self.board.order:
                continue
            for atom in (
                each
                for each in atoms
                if not free(each) - {*self.board.scope.stages, *self.board.scope.parameters}
            ):
                parts = _parts(sub(atom.left, atom.right), {p, q})
                at_p = [(a, part) for a, part in parts if q not in free(part)]
                at_q = {part for _, part in parts if p not in free(part)}
                if not at_p or {substitute(part, {p: Var(q)}) for _, part in at_p} != at_q:
                    continue
                if all(isinstance(part, Var) for _, part in at_p):
                    continue
                cuts = (
                    each.t
                    for _, part in at_p
                    for each in walk(part)
                    if isinstance(each, Cost) and each.l == Var(p)
                )
                ends = [Min(Var(q), t) for t in dict.fromkeys(cuts) if p not in free(t)]
                for extra, pairs in enumerate((linear.negated(at_p), at_p)):
                    h = Sum(tuple((a, Curve(p, part)) for a, part in pairs))
                    for end in ends or [Var(q)]:
                        dearer = 2 * extra + (len(at_p) == 1)
                        self.board.offer(price + dearer, rules.mean_value, h, Var(p), end)

    def on_derivative(self, seen: Sighting, whole: Derivative) -> None:
        body = whole.body
        if isinstance(body, Mean):
            self.board.offer(seen.price + 1, rules.leibniz, whole, wanted=True)
        else:
            unknown = isinstance(body, Cost) and self.board.scope.model.costs[body.owner] is None
            self.board.offer(seen.price + unknown, rules.differentiate, whole, wanted=seen.wanted)

    def on_elementary(self, seen: Sighting, term: Call | Pow) -> None:
        match term:
            case Call("abs"):
                return
            case Pow(_, Num(n)) if n.denominator == 1:
                return
        board = self.board
        board.offer(seen.price, rules.elementary, term, term)
        for other in self._elementary:
            if getattr(term, "function", None) == getattr(other, "function", None):
                crossing = 2 * (len(board.families(term, other)) > 1)
                unlike = isinstance(term, Pow) and children(term)[1] != children(other)[1]
                price = max(seen.price, board.prices[other]) + crossing + 2 * unlike
                board.offer(price, rules.elementary, term, other)
                board.offer(price, rules.elementary, other, term)
        self._elementary.append(term)


def _parts(term: Term, moving: set[str]) -> list[tuple[Term, Term]]:
    """The term as a sum of parts that move, with weights that don't."""
    match term:
        case _ if not free(term) & moving:
            return []
        case Add(terms):
            return [pair for each in terms for pair in _parts(each, moving)]
        case Mul(factors) if len(rest := [f for f in factors if free(f) & moving]) < len(factors):
            weight = mul(*(f for f in factors if not free(f) & moving))
            return [(mul(weight, a), part) for a, part in _parts(mul(*rest), moving)]
    return [(add(Num(1 + ZERO.value)), term)]


def _outside_binders(term, change):
    changed = change(term)
    if changed is not term or binding(term)[0] or not children(term):
        return changed
    return rebuild(term, [_outside_binders(part, change) for part in children(term)])
