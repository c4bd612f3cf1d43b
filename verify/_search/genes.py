"""The named choices that a model is built from.

A generator is a plain function of a `Draw`. Each choice that it makes has a label and is kept as a
gene, so the same generator draws a fresh model, rebuilds one with a single choice changed, and
rebuilds a simpler one for the shrinker. A choice that is neither known nor drawn is the plainest.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Protocol, TypeAlias

Allele: TypeAlias = str | Fraction
Genome: TypeAlias = Mapping[str, Allele]


@dataclass(frozen=True, eq=False)
class Numbers:
    """The values that a number may take, and the usual ones, plainest first, with their odds."""

    allows: Callable[[Fraction], bool]
    usual: tuple[Fraction, ...]
    running_odds: tuple[float, ...]

    @staticmethod
    def of(allows: Callable[[Fraction], bool], *tiers: tuple[float, str]) -> "Numbers":
        """Each tier's odds are shared between the numbers that it lists."""
        odds: dict[Fraction, float] = {}
        for share, text in tiers:
            members = [x for x in map(Fraction, text.split()) if allows(x) and x not in odds]
            odds |= {x: share / len(members) for x in members}
        return Numbers(allows, tuple(odds), tuple(accumulate(odds.values())))


def _over(*denominators: int) -> str:
    return " ".join(f"{top}/{bottom}" for bottom in denominators for top in range(1, bottom))


# Coarse grids come up often, so that break points, atoms and thresholds coincide.
_INSIDE = (
    (20, "1/2"),
    (26, _over(4)),
    (10, _over(3)),
    (18, _over(8)),
    (10, _over(5, 6)),
    (9, _over(10, 16)),
    (7, "1/32 31/32 1/100 49/100 51/100 99/100 1/1000 999/1000"),
)
POINT = Numbers.of(lambda x: 0 < x < 1, *_INSIDE)
# The thresholds that an institution weighs up lie above 1/2.
THRESHOLD = Numbers.of(
    lambda x: 0 < x <= 1,
    (10, "1/2"),
    (55, "3/4 2/3 5/8 3/5"),
    (18, "1 7/8 4/5 9/16"),
    (17, _over(3, 4, 8)),
)
PLACE = Numbers.of(lambda x: 0 < x <= 1, (12, "1"), *_INSIDE)
SIZE = Numbers.of(
    lambda x: x > 0,
    (16, "1"),
    (44, "2 4 3"),
    (12, "1/2 3/2"),
    (16, "8 6 5 16 12"),
    (12, "1/4 5/4 1/3 3/4 4/3 5/2 1/8 1/16"),
    (7, "32 100 1/32 1/100"),
    (3, "1000 1/1000 1000000 1/1000000"),
)
SCALE = Numbers.of(lambda x: x > 0, (80, "1"), (14, "2 4 1/2 1/4"), (6, "16 1/16 100 1/100"))
WEIGHT = Numbers.of(
    lambda x: x > 0, (35, "1"), (40, "2 3 1/2 1/3"), (19, "4 1/4 7 1/7 15 1/15"), (6, "99 1/99")
)
ORDER = Numbers.of(
    lambda x: x.denominator == 1 and 2 <= x <= 12, (70, "2 3"), (22, "4 5"), (8, "6 7 8")
)


@dataclass(frozen=True, slots=True)
class Gene:
    value: Allele
    among: Numbers | Mapping[str, float]

    @property
    def ladder(self) -> Sequence[Allele]:
        """The values from the plainest up to this one."""
        usual = self.among.usual if isinstance(self.among, Numbers) else tuple(self.among)
        return (*usual[: usual.index(self.value) if self.value in usual else None], self.value)


class Chooser(Protocol):
    """Where new choices come from. Labels that differ only after `#` are slots of one kind."""

    def pick(self, label: str, odds: Mapping[str, float]) -> str: ...

    def number(self, label: str, among: Numbers) -> Fraction: ...


class Draw:
    def __init__(self, known: Genome, chooser: Chooser | None = None) -> None:
        self._known = known
        self._chooser = chooser
        self.genes: dict[str, Gene] = {}

    def pick(self, label: str, odds: Mapping[str, float]) -> str:
        """One of the options, which are listed plainest first."""
        value = self._known.get(label)
        if not isinstance(value, str) or value not in odds:
            value = self._chooser.pick(label, odds) if self._chooser else next(iter(odds))
        self.genes[label] = Gene(value, odds)
        return value

    def number(self, label: str, among: Numbers) -> Fraction:
        value = self._known.get(label)
        if not isinstance(value, Fraction) or not among.allows(value):
            value = self._chooser.number(label, among) if self._chooser else among.usual[0]
        self.genes[label] = Gene(value, among)
        return value

    def flag(self, label: str, chance: float) -> bool:
        return self.pick(label, {"no": 1 - chance, "yes": chance}) == "yes"
