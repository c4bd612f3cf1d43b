"""Rows summed at each listed score, and what a claim needs to know of them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify._core.claim import Provenance
from verify._core.model import Table
from verify._language.tables.integer_arrays import Integers, with_room
from verify._language.tables.rationals import Scaled


@dataclass(frozen=True)
class Counts:
    """A group's weight, and the weight of its positives, at each listed score."""

    weights: Integers
    positives: Integers

    @property
    def total(self) -> int:
        return int(self.weights.sum())

    def table(self, scores: Scaled) -> Table:
        held = np.flatnonzero(self.weights)
        weights, positives = self.weights[held].tolist(), self.positives[held].tolist()
        if (common := math.gcd(math.gcd(*weights), *positives)) > 1:
            weights, positives = ([n // common for n in each] for each in (weights, positives))
        listed = tuple(scores.values[held].tolist())
        return Table(listed, scores.scale, tuple(weights), tuple(positives))


@dataclass(frozen=True, eq=False)
class Data:
    """A table of scores. `tables` and `counts_by_group` have the key "", or one for each group.

    `scores` lists those of every row that was kept, even one of no weight. The tallies share one
    unit of weight, and the tables are in lowest terms.
    """

    tables: Mapping[str, Table]
    scores: Scaled
    counts_by_group: Mapping[str, Counts]
    provenance: Provenance
    warnings: tuple[str, ...]

    @property
    def span(self) -> tuple[Fraction, Fraction]:
        return self.score(0), self.score(-1)

    @property
    def shares(self) -> dict[str, Fraction]:
        """Each group's share of the weight."""
        everyone = sum(each.total for each in self.counts_by_group.values())
        return {name: Fraction(x.total, everyone) for name, x in self.counts_by_group.items()}

    @property
    def pooled(self) -> Counts:
        bound = sum(each.total for each in self.counts_by_group.values())
        return Counts(
            np.sum([with_room(x.weights, bound) for x in self.counts_by_group.values()], axis=0),
            np.sum([with_room(x.positives, bound) for x in self.counts_by_group.values()], axis=0),
        )

    def best_threshold(
        self, group: str, false_positive: Fraction, false_negative: Fraction
    ) -> Fraction:
        """The lowest listed score whose threshold has the least penalty when nobody moves."""
        counts = self.counts_by_group[group] if group else self.pooled
        on_negatives = false_positive.numerator * false_negative.denominator
        on_positives = false_negative.numerator * false_positive.denominator
        bound = counts.total * (abs(on_negatives) + abs(on_positives) + 1)
        weights, positives = with_room(counts.weights, bound), with_room(counts.positives, bound)
        # Raising the threshold past a score rejects its positives and its negatives.
        changes = on_positives * positives - on_negatives * (weights - positives)
        return self.score(int(np.argmin(np.cumsum(changes) - changes)))

    def score(self, index: int) -> Fraction:
        return Fraction(int(self.scores.values[index]), self.scores.scale)
