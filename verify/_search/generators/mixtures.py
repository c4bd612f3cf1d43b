"""Populations, as mixtures of atoms, uniform pieces and Beta laws with whole parameters.

It is the population that is drawn, never the positives: dividing by l would bring in logarithms.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from verify._core.build import ZERO, add, mul
from verify._core.laws import Shape
from verify._core.model import Mixture
from verify._core.terms import Num
from verify._search.generators.scales import Scale
from verify._search.genes import ORDER, PLACE, POINT, WEIGHT, Draw

_0, _1 = Fraction(0), Fraction(1)
_UNIT = Scale()


@dataclass(frozen=True, order=True)
class Component:
    """A component of a mixture: Beta(p, q) on the whole span, or else uniform from `lower` to
    `upper`, which is an atom if they are equal."""

    lower: Fraction = _0
    upper: Fraction = _1
    p: int = 1
    q: int = 1

    @property
    def is_atom(self) -> bool:
        return self.lower == self.upper

    @property
    def mean(self) -> Fraction:
        return self.lower + (self.upper - self.lower) * self.p / (self.p + self.q)

    def shape(self, scale: Scale = _UNIT) -> Shape:
        return scale.shape(self.lower, self.upper, self.p, self.q)


Blend: TypeAlias = list[tuple[Fraction, Component]]
"""Pieces with positive weights, which need not sum to 1."""


def atom(at: Fraction) -> Component:
    return Component(at, at)


_ATOMS = {"atom": 10.0, "atom at 1": 1.0}
_DENSITIES = {
    "uniform": 6.0,
    "rising": 2.0,
    "falling": 2.0,
    "low": 2.0,
    "high": 2.0,
    "interval": 3.0,
    "symmetric": 1.0,
    "peak": 1.5,
}
PIECES = _DENSITIES | _ATOMS
_STYLES = {"mixed": PIECES, "atoms": _ATOMS, "densities": _DENSITIES}
_STYLE_ODDS = {"mixed": 6.0, "atoms": 2.0, "densities": 2.0}


def draw_piece(
    draw: Draw, name: str, slot: int = 0, odds: Mapping[str, float] = PIECES
) -> Component:
    def point(label: str = "at") -> Fraction:
        return draw.number(f"{name} {label}#{slot}", POINT)

    def order(label: str) -> int:
        return int(draw.number(f"{name} {label}#{slot}", ORDER))

    match draw.pick(f"{name} piece#{slot}", odds):
        case "rising":
            return Component(p=order("p"))
        case "falling":
            return Component(q=order("q"))
        case "low":
            return Component(upper=point())
        case "high":
            return Component(lower=point())
        case "interval":
            lower, upper = sorted([point(), point("to")])
            return Component(lower, upper if lower < upper else (1 + lower) / 2)
        case "symmetric":
            return Component(p=(both := order("p")), q=both)
        case "peak":
            return Component(p=order("p"), q=order("q"))
        case "atom":
            return atom(draw.number(f"{name} at#{slot}", PLACE))
        case "atom at 1":
            return atom(_1)
    return Component()


def draw_blend(draw: Draw, name: str, style: str | None = None) -> Blend:
    odds = _STYLES[style or draw.pick(f"{name} style", _STYLE_ODDS)]
    slots = [i for i, chance in enumerate((0.75, 0.6, 0.35, 0.1)) if has(draw, name, i, chance)]
    return [
        (weight(draw, name, slot, slots), draw_piece(draw, name, slot, odds))
        for slot in slots or [0]
    ]


def has(draw: Draw, name: str, slot: int, chance: float) -> bool:
    return draw.flag(f"{name} has#{slot}", chance)


def weight(draw: Draw, name: str, slot: int, slots: list[int]) -> Fraction:
    return draw.number(f"{name} weight#{slot}", WEIGHT) if len(slots) > 1 else _1


def merged(blend: Blend) -> Blend:
    """The same law with each piece once, densities first, and weights that sum to 1."""
    weights: dict[Component, Fraction] = {}
    for share, piece in blend:
        weights[piece] = weights.get(piece, 0) + share
    total = sum(weights.values())
    return [(weights[each] / total, each) for each in sorted(weights, key=lambda p: (p.is_atom, p))]


def mixture(blend: Blend, scale: Scale = _UNIT) -> Mixture:
    return Mixture(tuple((Num(share), piece.shape(scale)) for share, piece in merged(blend)))


def beside(given: Mixture, other: Mixture, share: Fraction) -> Mixture:
    """A given law with a share of its people replaced."""
    weights = {shape: mul(Num(1 - share), old) for old, shape in given.parts}
    if len(weights) < len(given.parts):
        return other
    for new, shape in other.parts if share else ():
        weights[shape] = add(weights.get(shape, ZERO), mul(Num(share), new))
    return Mixture(tuple((each, shape) for shape, each in weights.items()))


def kinds_of(blend: Blend) -> set[str]:
    spread = sorted(piece for _, piece in blend if not piece.is_atom)
    reach = _0
    for piece in spread:
        reach = max(reach, piece.upper) if piece.lower <= reach else reach
    atoms = len(spread) < len(blend)
    kind = "a density and atoms" if spread and atoms else "atoms" if atoms else "a density"
    return {f"law: {kind}", "law: full support" if reach == 1 else "law: gaps in the support"}
