"""Choose the points at which to use a universal statement, or the condition of a bound."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from verify._core.build import conjuncts
from verify._core.terms import (
    Compare,
    Cost,
    Exists,
    Forall,
    Inf,
    Integral,
    Mean,
    Node,
    Num,
    Statement,
    Sup,
    Term,
    Var,
)  # fmt: skip
from verify._core.tree import binding, children, free, substitute
from verify._prove.finder.board import Board, Opaque
from verify._prove.kernel import rules
from verify._prove.kernel.shapes import shape

_FEW_FAMILIES = 8
_MOST_TRIES = 20_000


@dataclass(frozen=True)
class Pattern:
    """An opaque term of the statement. It is `whole` unless an inner quantifier has a say in it."""

    key: str
    arguments: tuple[Term, ...]
    variables: frozenset[str]
    whole: bool
    is_average: bool
    is_cost: bool


@dataclass(frozen=True)
class Universal:
    whole: Forall | Exists | Sup | Inf
    variables: tuple[str, ...]
    limits: tuple[Compare, ...]
    patterns: tuple[Pattern, ...]
    price: int
    wanted: bool


def universal(whole: Forall | Exists | Sup | Inf, price: int, wanted: bool) -> Universal:
    variables = binding(whole)[0]
    head: Statement = whole.condition if isinstance(whole, Sup | Inf) else whole.range
    limits = tuple(
        part
        for part in conjuncts(head)
        if isinstance(part, Compare) and part.relation in ("<", "<=")
    )
    found = (
        each for part in children(whole) for each in _patterns(part, frozenset(variables), set())
    )
    return Universal(whole, variables, limits, tuple(dict.fromkeys(found)), price, wanted)


def _patterns(node: Node, variables: frozenset[str], inner: set[str]) -> Iterator[Pattern]:
    if not (used := free(node) & variables):
        return
    if isinstance(node, Opaque):
        key, arguments = shape(node)
        is_average = isinstance(node, Mean | Integral)
        whole = not free(node) & inner
        yield Pattern(key, arguments, used, whole, is_average, isinstance(node, Cost))
        for argument in arguments:
            yield from _patterns(argument, variables, inner)
    else:
        names = binding(node)[0]
        for child in children(node):
            yield from _patterns(child, variables.difference(names), {*inner, *names})


@dataclass
class Matcher:
    """Offers each instance whose price is within the level. An instance is cheap if the terms that
    it mentions are there already, and come from one family."""

    board: Board
    universals: list[Universal] = field(default_factory=list)
    thresholds: dict[Term, int] = field(default_factory=dict)
    _looked: dict[object, object] = field(default_factory=dict)
    _families: dict[Term, frozenset[str]] = field(default_factory=dict)

    def offer_instances(self, level: int) -> None:
        crossing = 1 if len(set(self.board.family.values())) <= _FEW_FAMILIES else 3
        for index, each in enumerate(self.universals):
            if each.price > level:
                continue
            pools = [self._pool(each, name, level) for name in each.variables]
            sizes: dict[frozenset[str], int] = {frozenset(): 0}
            for key in dict.fromkeys(pattern.key for pattern in each.patterns):
                for term in self.board.tables.get(key, {}).values():
                    sizes[self._family(term)] = sizes.get(self._family(term), 0) + 1
            for term in (term for pool in pools for term in pool):
                sizes[self._family(term)] = sizes.get(self._family(term), 0) + 1
            if each.price + crossing <= level:
                if self._is_new((index, None), (level, sum(sizes.values()))):
                    self._offer(each, pools, level, crossing)
                continue
            own = self._family(each.whole)
            for family, size in sizes.items():
                if len(family | own) <= 1 and self._is_new(
                    (index, family), (level, size, sizes[frozenset()])
                ):
                    near = [
                        {x: price for x, price in pool.items() if self._family(x) <= family | own}
                        for pool in pools
                    ]
                    self._offer(each, near, level, crossing)

    def _is_new(self, place: object, state: object) -> bool:
        was, self._looked[place] = self._looked.get(place), state
        return was != state

    def _family(self, node: Term | Statement) -> frozenset[str]:
        if not isinstance(node, Term):
            return self.board.families(node)
        if node not in self._families:
            self._families[node] = self.board.families(node)
        return self._families[node]

    def _pool(self, each: Universal, name: str, level: int) -> dict[Term, int]:
        """Candidates for a variable, by price: whatever stands where it does, then the anchors."""
        board, pool = self.board, dict[Term, int]()

        def admit(term: Term, price: int) -> None:
            if price <= level and price < pool.get(term, price + 1):
                pool[term] = price

        slots = [
            (pattern, place)
            for pattern in each.patterns
            for place, argument in enumerate(pattern.arguments)
            if argument == Var(name)
        ]
        for pattern, place in slots:
            for arguments, term in board.tables.get(pattern.key, {}).items():
                admit(arguments[place], board.prices[term])
        if any(pattern.is_average or (pattern.is_cost and place) for pattern, place in slots):
            for term, price in self.thresholds.items():
                admit(term, price)
        for term, price in board.anchors.items():
            admit(term, price + bool(slots))
        if not slots:
            for point in board.family:
                admit(Var(point), board.prices[Var(point)] + 1)
        for end in (board.scope.lo, board.scope.hi):
            admit(end, 2 if slots else 1)
        return pool

    def _offer(
        self, each: Universal, pools: Sequence[Mapping[Term, int]], level: int, crossing: int
    ) -> None:
        tries = iter(range(_MOST_TRIES))
        several = len(each.variables) > 1
        heavy = several and any(pattern.is_average for pattern in each.patterns)
        ready: list[tuple[list[Pattern], list[Compare]]] = []
        for index, name in enumerate(each.variables):
            later = each.variables[index + 1 :]
            due = [p for p in each.patterns if name in p.variables and p.whole]
            limits = [part for part in each.limits if name in free(part)]
            ready.append(
                (
                    [pattern for pattern in due if pattern.variables.isdisjoint(later)],
                    [part for part in limits if free(part).isdisjoint(later)],
                )
            )

        def extend(at: dict[str, Term], price: int, extra: int, family: frozenset[str]) -> None:
            if len(at) == len(each.variables):
                self._propose(each, at, price + extra + crossing * (len(family) > 1))
                return
            patterns, limits = ready[len(at)]
            for term, cost in pools[len(at)].items():
                if next(tries, None) is None:
                    return
                now, joined = {**at, each.variables[len(at)]: term}, family | self._family(term)
                if any(self._is_absurd(part, now, each) for part in limits):
                    continue
                base, novelty = max(price, cost), extra
                for pattern in patterns:
                    arguments = tuple(_filled(argument, now) for argument in pattern.arguments)
                    if known := self.board.tables.get(pattern.key, {}).get(arguments):
                        base = max(base, self.board.prices[known])
                    else:
                        personal = several and any(map(self._family, arguments))
                        novelty = max(novelty, 2 if personal and not heavy else 1)
                if base + novelty + crossing * (len(joined) > 1) <= level:
                    extend(now, base, novelty, joined)

        extend({}, each.price, 0, self._family(each.whole))

    def _is_absurd(self, limit: Compare, at: Mapping[str, Term], each: Universal) -> bool:
        left, right = _filled(limit.left, at), _filled(limit.right, at)
        if isinstance(left, Num) and isinstance(right, Num):
            return left.value > right.value or (left == right and limit.relation == "<")
        if limit.relation != "<":
            return False
        scope = self.board.scope
        at_top = left == scope.hi and any(part.right == scope.hi for part in each.limits)
        at_bottom = right == scope.lo and any(part.left == scope.lo for part in each.limits)
        return left == right or at_top or at_bottom or (right, left) in self.board.order

    def _propose(self, each: Universal, at: Mapping[str, Term], price: int) -> None:
        points = tuple(at.values())
        if isinstance(each.whole, Sup | Inf):
            self.board.offer(price, rules.member, each.whole, *points, wanted=each.wanted)
        else:
            self.board.offer(price, rules.instance, each.whole, points, wanted=each.wanted)


def _filled(term: Term, at: Mapping[str, Term]) -> Term:
    if isinstance(term, Var):
        return at.get(term.name, term)
    return term if isinstance(term, Num) else substitute(term, at)
