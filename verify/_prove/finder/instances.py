"""Choose the points at which to use a universal statement, or the condition of a bound.

An instance is shallow if the terms that it mentions are in the state already and come from one
lineage. This is the search's inner loop, so terms are numbered and lineages are bit masks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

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
)
from verify._core.tree import binding, children, free, substitute, walk
from verify._prove.finder.integrals import cdf_point
from verify._prove.finder.saturation import Opaque, Saturation
from verify._prove.kernel import rules
from verify._prove.kernel.skeletons import skeleton

_FEW_LINEAGES = 8
_MOST_TRIES = 20_000

Binder: TypeAlias = Forall | Exists | Sup | Inf
# A term's number; or -1 - i for the i-th variable; or a term in which variables are to be filled.
Place: TypeAlias = int | Term
Pool: TypeAlias = dict[int, int]


@dataclass(frozen=True)
class Pattern:
    """An opaque term of a statement, which can be looked up once its `last` variable is chosen.
    That is None if an inner quantifier has a say in it."""

    key: str
    places: tuple[Place, ...]
    last: int | None
    thresholds_from: int


@dataclass(frozen=True)
class Limit:
    """An inequality of the range, which rules some points out at a glance."""

    left: Place
    right: Place
    strict: bool
    last: int


@dataclass
class Universal:
    whole: Binder
    variables: tuple[str, ...]
    limits: list[Limit]
    patterns: list[Pattern]
    depth: int
    wanted: bool
    offered: set[tuple[int, ...]] = field(default_factory=set)
    looked: dict[int | None, object] = field(default_factory=dict)


def _inequalities(head: Statement) -> list[tuple[Term, Term, bool]]:
    """The range's inequalities, with those that follow along its chain, and which are strict."""
    found: list[tuple[Term, Term, bool]] = []
    for part in conjuncts(head):
        if isinstance(part, Compare) and part.relation in ("<", "<="):
            strict = part.relation == "<"
            longer = [
                (low, part.right, was or strict) for low, high, was in found if high == part.left
            ]
            found += [(part.left, part.right, strict), *longer]
    return found


def _opaque_terms(node: Node, variables: set[str], inner: set[str]) -> Iterator[tuple[Term, bool]]:
    if free(node).isdisjoint(variables):
        return
    if isinstance(node, Opaque):
        yield node, free(node).isdisjoint(inner)
        for argument in skeleton(node)[1]:
            yield from _opaque_terms(argument, variables, inner)
    else:
        names = binding(node)[0]
        for child in children(node):
            yield from _opaque_terms(child, variables.difference(names), {*inner, *names})


@dataclass
class Matcher:
    state: Saturation
    thresholds: dict[Term, int] = field(default_factory=dict)
    _universals: list[Universal] = field(default_factory=list)
    _terms: list[Term] = field(default_factory=list)
    _numbers: dict[Term, int] = field(default_factory=dict)
    _masks: list[int] = field(default_factory=list)
    _bits: dict[str, int] = field(default_factory=dict)
    _tables: dict[str, dict[tuple[int, ...], int]] = field(default_factory=dict)
    _absurd: dict[tuple[int, int, bool], bool] = field(default_factory=dict)

    def add(self, whole: Binder, depth: int, wanted: bool) -> None:
        variables = binding(whole)[0]

        def place(term: Term) -> Place:
            if isinstance(term, Var) and term.name in variables:
                return -1 - variables.index(term.name)
            return self._number(term) if free(term).isdisjoint(variables) else term

        def last(node: Node) -> int:
            return max((i for i, name in enumerate(variables) if name in free(node)), default=0)

        def pattern(term: Term, is_whole: bool) -> Pattern:
            key, arguments = skeleton(term)
            start = 0 if isinstance(term, Mean | Integral) else 1 if isinstance(term, Cost) else 99
            return Pattern(
                key, tuple(map(place, arguments)), last(term) if is_whole else None, start
            )

        head = whole.condition if isinstance(whole, Sup | Inf) else whole.range
        limits = [
            Limit(place(low), place(high), strict, max(last(low), last(high)))
            for low, high, strict in _inequalities(head)
        ]
        found = (x for part in children(whole) for x in _opaque_terms(part, {*variables}, set()))
        patterns = list(dict.fromkeys(pattern(*each) for each in found))
        means = [part for part in walk(whole) if isinstance(part, Mean)]
        if len(variables) > 1 and len({mean.law for mean in means}) == 1:
            # Each instance brings people of its own, and there's one for each pair of thresholds.
            depth += 3 * all(map(cdf_point, means))
        self._universals.append(Universal(whole, variables, limits, patterns, depth, wanted))

    def note(self, term: Term, depth: int) -> None:
        key, arguments = skeleton(term)
        self._tables.setdefault(key, {})[tuple(map(self._number, arguments))] = depth

    def offer_instances(self, level: int) -> None:
        crossing = self._crossing(level)
        for each in (each for each in self._universals if each.depth <= level):
            pools = [self._pool(each, index, level) for index in range(len(each.variables))]
            sizes = {0: 0}
            for key in dict.fromkeys(pattern.key for pattern in each.patterns):
                for row in self._tables.get(key, ()):
                    mask = self._mask_of(row)
                    sizes[mask] = sizes.get(mask, 0) + 1
            for mask in (self._masks[number] for pool in pools for number in pool):
                sizes[mask] = sizes.get(mask, 0) + 1
            own = self._mask(each.whole)
            looks: list[tuple[int | None, object]] = [
                (mask | own, (level, size, sizes[0], sizes.get(own)))
                for mask, size in sizes.items()
                if (mask | own).bit_count() <= 1 and (not own or mask == own or own not in sizes)
            ]
            if each.depth + crossing <= level:
                looks.append((None, (level, sum(sizes.values()))))
            for lineage, state in looks:
                if each.looked.get(lineage) != state:
                    each.looked[lineage] = state
                    near = [self._within(pool, lineage, level - crossing) for pool in pools]
                    self._offer(each, near, level, crossing)

    def _crossing(self, level: int) -> int:
        """The depth of mixing lineages, which is low as long as few of them can afford it."""
        state = self.state
        for depth in (1, 2):
            names = (name for name in state.lineage if state.depths[Var(name)] <= level - depth)
            if len({state.lineage[name] for name in names}) <= _FEW_LINEAGES:
                return depth
        return 3

    def _within(self, pool: Pool, mask: int | None, cheap: int) -> Pool:
        if mask is None:
            return {number: depth for number, depth in pool.items() if depth <= cheap}
        return {number: depth for number, depth in pool.items() if not self._masks[number] & ~mask}

    def _number(self, term: Term) -> int:
        if term not in self._numbers:
            self._numbers[term] = len(self._terms)
            self._terms.append(term)
            self._masks.append(self._mask(term))
        return self._numbers[term]

    def _mask(self, node: Node) -> int:
        names = sorted(self.state.lineages(node))
        return sum(self._bits.setdefault(name, 1 << len(self._bits)) for name in names)

    def _mask_of(self, row: Sequence[int]) -> int:
        mask = 0
        for number in row:
            mask |= self._masks[number]
        return mask

    def _pool(self, each: Universal, index: int, level: int) -> Pool:
        """Candidates for a variable, by depth: whatever stands where it does, then the anchors."""
        state = self.state
        slots = [
            (pattern, position)
            for pattern in each.patterns
            for position, place in enumerate(pattern.places)
            if place == -1 - index
        ]
        others = [(x, depth + bool(slots)) for x, depth in state.anchors.items()]
        others += [
            (end, 2 if any(p.thresholds_from for p, _ in slots) else 1)
            for end in (state.context.lo, state.context.hi)
        ]
        if any(position >= pattern.thresholds_from for pattern, position in slots):
            others += self.thresholds.items()
        if not slots:
            others += [(Var(name), state.depths[Var(name)] + 1) for name in state.lineage]
        candidates = [
            (row[position], depth)
            for pattern, position in slots
            for row, depth in self._tables.get(pattern.key, {}).items()
        ]
        pool: Pool = {}
        for number, depth in [*candidates, *((self._number(x), depth) for x, depth in others)]:
            if depth < pool.get(number, level + 1):
                pool[number] = depth
        return pool

    def _offer(self, each: Universal, pools: Sequence[Pool], level: int, crossing: int) -> None:
        tries, masks, width = iter(range(_MOST_TRIES)), self._masks, len(each.variables)
        patterns = [[p for p in each.patterns if p.last == index] for index in range(width)]
        limits = [[part for part in each.limits if part.last == index] for index in range(width)]

        def filled(place: Place, at: tuple[int, ...]) -> int:
            if isinstance(place, int):
                return place if place >= 0 else at[-1 - place]
            values = dict(zip(each.variables, (self._terms[n] for n in at), strict=False))
            return self._number(substitute(place, values))

        def extend(at: tuple[int, ...], depth: int, extra: int, lineage: int) -> None:
            for number, cost in pools[len(at)].items():
                now, joined = (*at, number), lineage | masks[number]
                base, novelty = max(depth, cost), extra
                mixed = crossing * (joined.bit_count() > 1)
                if base + novelty + mixed > level or now in each.offered:
                    continue
                if next(tries, None) is None:
                    return
                if any(
                    self._is_absurd(filled(part.left, now), filled(part.right, now), part.strict)
                    for part in limits[len(at)]
                ):
                    continue
                for pattern in patterns[len(at)]:
                    row = tuple([filled(place, now) for place in pattern.places])
                    if (known := self._tables.get(pattern.key, {}).get(row)) is not None:
                        base = max(base, known)
                    else:
                        personal = width > 1 and pattern.thresholds_from and self._mask_of(row)
                        novelty = max(novelty, 2 if personal else 1)
                if base + novelty + mixed > level:
                    continue
                if len(now) < width:
                    extend(now, base, novelty, joined)
                else:
                    self._propose(each, now, base + novelty + mixed)

        extend((), each.depth, 0, self._mask(each.whole))

    def _is_absurd(self, left: int, right: int, strict: bool) -> bool:
        if (key := (left, right, strict)) not in self._absurd:
            low, high = self._terms[left], self._terms[right]
            if isinstance(low, Num) and isinstance(high, Num):
                absurd = low.value > high.value or (strict and low == high)
            else:
                absurd = strict and (low == high or (high, low) in self.state.order)
            self._absurd[key] = absurd
        return self._absurd[key]

    def _propose(self, each: Universal, row: tuple[int, ...], depth: int) -> None:
        each.offered.add(row)
        points = tuple(self._terms[number] for number in row)
        if isinstance(each.whole, Sup | Inf):
            self.state.offer(depth, rules.member, each.whole, *points, wanted=each.wanted)
        else:
            self.state.offer(depth, rules.instance, each.whole, points, wanted=each.wanted)
