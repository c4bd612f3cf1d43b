"""Decide a trend in one pass along its pieces, by placing its points in every possible way.

A state is a way to have placed the first few points, and records each function's change between
them as one of six kinds. There are few states however many pieces there are. A change that is
both up and down has no known sign, so the answer may be "perhaps"; any other answer is certain.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import product
from typing import NamedTuple, TypeAlias, TypeVar

from verify._core.build import RELATIONS
from verify._core.shapes.monotone import Formula, Label, Order, Trend
from verify._core.terms import And, Implies, Not, Or

S = TypeVar("S")

MIXED = 3
"""Stands for the sign of a change that may be both up and down."""

# A change is 0, MIXED, or a sign times SLIGHT (as small as one likes) or CLEAR.
SLIGHT, CLEAR = 1, 2
_MOST_STATES = 3000

Place: TypeAlias = tuple[int, int]
"""A piece's index, and -1, 0 or 1 for near its lower end, anywhere in it, or near its upper."""


class Behaviour(NamedTuple):
    """For each function, whether it is defined, and the signs of its jump from the last value that
    it had and of its slope. A single point has no slopes."""

    labels: tuple[bool, ...]
    defined: tuple[bool, ...]
    jumps: tuple[int, ...]
    slopes: tuple[int, ...] | None


class _State(NamedTuple):
    """`ranks` orders the points. For each rank placed, `marks` has what holds there and `changes`
    each function's change from there to the next rank, or to here."""

    ranks: tuple[int, ...]
    marks: tuple[tuple[tuple[bool, ...], tuple[bool, ...]], ...]
    changes: tuple[tuple[int, ...], ...]


_Ways: TypeAlias = dict[_State, tuple[Place, ...]]


@dataclass(frozen=True)
class Placement:
    """Where the points certainly meet the goal: each point's rank, and each rank's place."""

    ranks: tuple[int, ...]
    places: tuple[Place, ...]


class Perhaps(Exception):
    """The signs of the changes don't settle the goal, or there are too many ways to follow."""


def can_meet(
    trend: Trend, along: Iterable[tuple[S, Behaviour]]
) -> list[tuple[S, Behaviour]] | None:
    """The pieces up to the first by which the points can meet the goal, or `None`."""
    states, seen, perhaps = _start(trend), [], False
    for piece in along:
        seen.append(piece)
        states, outcome = _after(trend, states, piece[1])
        if outcome:
            return seen
        perhaps = perhaps or outcome is None
    if perhaps:
        raise Perhaps
    return None


@lru_cache(maxsize=1024)
def placement(trend: Trend, seen: tuple[Behaviour, ...], avoided: frozenset[int]) -> Placement:
    """Go over the pieces that `can_meet` gave again, remembering where the points were put.
    None is put in an avoided piece unless it must be."""
    states: _Ways = dict.fromkeys(sorted(_start(trend)), ())
    for index, behaviour in enumerate(seen):
        states, finished = _advance(trend, states, behaviour, index, index not in avoided)
    met = [(state, places) for state, places in finished.items() if _verdict(trend, state)]
    if not met:
        return placement(trend, seen, frozenset())
    state, places = min(met, key=lambda each: _near_ends(each[1]))
    return Placement(state.ranks, places)


@lru_cache(maxsize=1024)
def _start(trend: Trend) -> frozenset[_State]:
    count = len(trend.goal.variables)
    orders = (r for r in product(range(count), repeat=count) if len(set(r)) == max(r) + 1)
    states = (_State(ranks, (), ()) for ranks in orders)
    return frozenset(state for state in states if _verdict(trend, state) is not False)


@lru_cache(maxsize=16384)
def _after(
    trend: Trend, states: frozenset[_State], behaviour: Behaviour
) -> tuple[frozenset[_State], bool | None]:
    later, finished = _advance(trend, dict.fromkeys(states, ()), behaviour, 0)
    if len(later) > _MOST_STATES:
        raise Perhaps
    return frozenset(later), _any(_verdict(trend, state) for state in finished)


def _advance(
    trend: Trend,
    states: _Ways,
    behaviour: Behaviour,
    index: int,
    is_open: bool = True,
) -> tuple[_Ways, _Ways]:
    """The states after one more piece, and those in which the last point was placed in it."""
    finished: _Ways = {}
    mark = (behaviour.labels, behaviour.defined)

    def moved(signs: Sequence[int], size: int) -> _Ways:
        later: _Ways = {}
        for state, places in states.items():
            _keep(later, _changed(state, signs, size), places)
        return later

    def place(site: int) -> None:
        for state, places in list(states.items()) if is_open else []:
            changes = (*state.changes, (0,) * len(behaviour.jumps))
            further = _State(state.ranks, (*state.marks, mark), changes)
            if _verdict(trend, further) is not False:
                done = len(further.marks) > max(state.ranks)
                _keep(finished if done else states, further, (*places, (index, site)))

    states = moved(behaviour.jumps, CLEAR)
    if behaviour.slopes is None:
        place(0)
        return states, finished
    for site, size in ((-1, SLIGHT), (0, CLEAR), (1, SLIGHT)):
        states = moved(behaviour.slopes, size)
        for _ in trend.goal.variables:
            place(site)
            states = moved(behaviour.slopes, size)
    return states, finished


def _keep(states: _Ways, state: _State, places: tuple[Place, ...]) -> None:
    if state not in states or _near_ends(places) < _near_ends(states[state]):
        states[state] = places


def _near_ends(places: tuple[Place, ...]) -> int:
    """How many of the points must be very near an end."""
    return sum(abs(site) for _, site in places)


def _changed(state: _State, signs: Sequence[int], size: int) -> _State:
    if not state.changes:
        return state
    steps = (MIXED if sign == MIXED else sign * size for sign in signs)
    last = tuple(map(_sum, state.changes[-1], steps))
    return state._replace(changes=(*state.changes[:-1], last))


def _sum(first: int, second: int) -> int:
    return MIXED if first == -second != 0 else max(first, second, key=abs)


@lru_cache(maxsize=65536)
def _verdict(trend: Trend, state: _State) -> bool | None:
    return _truth(trend.formula, state)


def _truth(formula: Formula, state: _State) -> bool | None:
    """Kleene's logic, with `None` for what depends on a mixed change or a point not yet placed."""
    if isinstance(formula, Label):
        rank = state.ranks[formula.point]
        return state.marks[rank][0][formula.index] if rank < len(state.marks) else None
    if isinstance(formula, Order):
        return _order(formula, state)
    parts = [_truth(part, state) for part in formula.parts]
    if formula.connective is And:
        return _not(_any(map(_not, parts)))
    if formula.connective is Or:
        return _any(iter(parts))
    if formula.connective is Not:
        return _not(parts[0])
    if formula.connective is Implies:
        return _any(iter([_not(parts[0]), parts[1]]))
    return None if None in parts else parts[0] == parts[1]


def _order(order: Order, state: _State) -> bool | None:
    left, right = state.ranks[order.left], state.ranks[order.right]
    if (function := order.function) is None:
        return bool(RELATIONS[order.relation](left, right))
    first, last = sorted((left, right))
    if last >= len(state.marks):
        return None
    if not (state.marks[left][1][function] and state.marks[right][1][function]):
        return False
    change = reduce(_sum, (each[function] for each in state.changes[first:last]), 0)
    if change == MIXED:
        return None
    return bool(RELATIONS[order.relation](0, change if left < right else -change))


def _not(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def _any(truths: Iterator[bool | None]) -> bool | None:
    found = set(truths)
    return True if True in found else None if None in found else False
