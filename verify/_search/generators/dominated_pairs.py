"""Pairs of populations in which the first lies below the second, in one of several orders.

Most constructions say how the mass is shared between pieces. Read as shares of everyone, that
orders the populations; divided by each piece's outcome rate, it orders the positives.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

from verify._search.generators.mixtures import (
    Blend,
    Component,
    atom,
    draw_blend,
    draw_piece,
    has,
    weight,
)
from verify._search.genes import ORDER, PLACE, POINT, WEIGHT, Draw

Pair: TypeAlias = tuple[Blend, Blend]
Rates: TypeAlias = tuple[Callable[[Component], Fraction], Callable[[Component], Fraction]]
"""The share of positives in a piece, for the lower group and for the higher."""

_0, _1 = Fraction(0), Fraction(1)
_FLAT = {"uniform": 1.0, "low": 2.0, "high": 2.0, "interval": 2.0, "atom": 8.0, "atom at 1": 1.0}
_STRICT = {"rising": 4.0, "falling": 4.0, "peaks": 2.0, "ends": 3.0, "top": 2.0}


def _strictly_ordered(draw: Draw) -> tuple[Component, Component]:
    """Two pieces in the likelihood-ratio order, whose distribution functions never touch."""

    def order(label: str) -> int:
        return int(draw.number(label, ORDER))

    match draw.pick("strict", _STRICT):
        case "rising":
            p = order("p")
            return Component(p=p - 1 if draw.flag("near", 0.5) else 1), Component(p=p)
        case "falling":
            q = order("q")
            return Component(q=q), Component(q=q - 1 if draw.flag("near", 0.5) else 1)
        case "peaks":
            p, q = order("p"), order("q")
            return Component(p=p, q=q + 1), Component(p=p + draw.flag("near", 0.5), q=q)
        case "ends":
            lower = draw.number("from", POINT) if draw.flag("near", 0.6) else _0
            upper = draw.number("to", PLACE if lower else POINT)
            return Component(upper=upper), Component(lower=lower)
    return Component(upper=draw.number("to", PLACE)), atom(_1)


def _raised(draw: Draw, slot: int) -> tuple[Component, Component]:
    if draw.flag(f"shared#{slot}", 0.6 if slot else 0.1):
        return (both := draw_piece(draw, "shared", slot)), both
    one, other = draw_piece(draw, "one", slot, _FLAT), draw_piece(draw, "other", slot, _FLAT)
    lowers, uppers = sorted([one.lower, other.lower]), sorted([one.upper, other.upper])
    return Component(lowers[0], uppers[0]), Component(lowers[1], uppers[1])


def _coupled(draw: Draw, first: tuple[Component, Component], chances: tuple[float, ...]) -> Pair:
    """Each share of the lower group has a like share of the higher at or above it."""
    slots = [0, *(i for i, chance in enumerate(chances, 1) if has(draw, "couple", i, chance))]
    couples = [
        (weight(draw, "couple", slot, slots), _raised(draw, slot) if slot else first)
        for slot in slots
    ]
    return [(w, low) for w, (low, _) in couples], [(w, high) for w, (_, high) in couples]


def _strict(draw: Draw) -> Pair:
    return _coupled(draw, _strictly_ordered(draw), (0.55, 0.25))


def _weak(draw: Draw) -> Pair:
    return _coupled(draw, _raised(draw, 0), (0.8, 0.25))


def _touching(draw: Draw) -> Pair:
    """A pair that is strictly ordered, but level just left of an atom of the lower group."""
    at, below = draw.number("at", POINT), draw.number("below", WEIGHT)
    above = atom(_1) if draw.flag("top", 0.5) else Component(lower=at)
    nearer = Component(at * draw.number("from", POINT), at)
    return [(below, Component(upper=at)), (_1, atom(at))], [(below, nearer), (_1, above)]


def _tilted(draw: Draw) -> Pair:
    """Steps and atoms whose likelihood ratio rises, which it then does for the positives too."""
    slots = [0, *(i for i, chance in enumerate((0.5, 0.2), 1) if has(draw, "cut", i, chance))]
    cuts = sorted({draw.number(f"cut#{slot}", POINT) for slot in slots})
    gaps = draw.flag("gaps", 0.3)
    pieces: list[Component] = []
    for slot, (lower, upper) in enumerate(pairwise([_0, *cuts, _1])):
        empty = gaps and has(draw, "gap", slot, 0.7)
        pieces += [] if empty else [Component(lower, upper)]
        pieces += [atom(upper)] if empty or has(draw, "atom", slot, 0.2) else []
    low: Blend = [(draw.number(f"step#{i}", WEIGHT), piece) for i, piece in enumerate(pieces)]
    high: Blend = []
    ratio = _1
    for slot, (share, piece) in enumerate(low):
        if slot == 1 or (slot and has(draw, "rise", slot, 0.6)):
            ratio += draw.number(f"rise#{slot}", WEIGHT)
        high.append((share * ratio, piece))
    return low, high


def _spread(draw: Draw, centre: Callable[[Component], Fraction]) -> Pair:
    """The lower group is the higher with one atom spread to either side, about the same mean."""
    points = sorted(draw.number(f"spread#{slot}", PLACE) for slot in range(3))
    left = Component(upper=points[0]) if draw.flag("wide left", 0.3) else atom(points[0])
    right = Component(points[2], _1) if draw.flag("wide right", 0.3) else atom(points[2])
    x, z = centre(left), centre(right)
    y = points[1] if x < points[1] < z else (x + z) / 2
    share = (z - y) / (z - x) if x < z else _1 / 2
    low, high = [(share, left), (1 - share, right)], [(_1, atom(y))]
    if draw.flag("more", 0.5):
        size = draw.number("more weight", WEIGHT)
        below, above = _strictly_ordered(draw) if draw.flag("apart", 0.3) else _raised(draw, 1)
        return [*low, (size, below)], [*high, (size, above)]
    return low, high


def _positives_mean(piece: Component) -> Fraction:
    """The mean likelihood of the positives in an atom or a uniform piece, when the rate is l."""
    a, b = piece.lower, piece.upper
    return 2 * (a * a + a * b + b * b) / (3 * (a + b))


ORDERS: Mapping[str, float] = {
    "equal": 0.6,
    "strict": 5.0,
    "unrelated": 4.0,
    "weak": 2.0,
    "likelihood ratio": 2.0,
    "second order": 2.0,
    "touching": 1.0,
}
_KINDS = {
    "strict": "dominated strictly",
    "weak": "dominated weakly",
    "second order": "dominated in second order",
    "touching": "touching beside an atom",
}


def draw_pair(draw: Draw, order: str, rates: Rates, of_positives: bool) -> tuple[Pair, str]:
    """The lower group's population and the higher's, and the kind of pair that they make."""
    match order:
        case "equal":
            return ((both := draw_blend(draw, "low")), both), "pair: equal"
        case "unrelated":
            return (draw_blend(draw, "low"), draw_blend(draw, "high")), "pair: drawn apart"
        case "likelihood ratio":
            return _tilted(draw), "pair: in likelihood-ratio order"
        case "second order":
            low, high = _spread(draw, _positives_mean if of_positives else lambda each: each.mean)
        case _:
            low, high = {"strict": _strict, "weak": _weak, "touching": _touching}[order](draw)
    if of_positives:
        low = [(share / rates[0](piece), piece) for share, piece in low]
        high = [(share / rates[1](piece), piece) for share, piece in high]
    return (low, high), f"pair: {'positives' if of_positives else 'everyone'} {_KINDS[order]}"
