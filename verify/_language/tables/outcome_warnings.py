"""Warning where the outcome doesn't rise with the score, and naming the key that would help.

Floats are enough here, since no verdict depends on it.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np

from verify._core.claim import Provenance
from verify._language.tables.counts import Counts
from verify._language.tables.integer_arrays import Integers, product
from verify._language.tables.rationals import Scaled

# With this few scores each one is a category, and a fall between two of them is worth a word.
_FEW_SCORES = 12
_FEW_SUMMARIES = 2000
_BANDS = 10
# Chance alone puts one of 45 pairs of bands this far apart in about one flat table in a hundred.
_STANDARD_ERRORS = 3.7


@dataclass(frozen=True)
class _Band:
    first: int
    last: int
    people: float
    rate: float


def fall(counts: Counts, scores: Scaled, *, people: int, summaries: bool) -> str | None:
    """How the share of positives fails to rise, or None.

    Rows that are `summaries` give rates, and every fall counts. Rows that are single `people` make
    a noisy rate, so bands of scores are compared.
    """
    held = np.flatnonzero(counts.weights)
    counts = Counts(counts.weights[held], counts.positives[held])
    scores = Scaled(scores.values[held], scores.scale)
    if len(held) <= (_FEW_SUMMARIES if summaries else _FEW_SCORES):
        return _falling_steps(counts, scores)
    return _falling_bands(_bands(counts, people), scores)


def remedy(counts_by_group: Collection[Counts], scores: Scaled, read: Provenance) -> str | None:
    """The key that makes the outcome rise with the score in every group, if it doesn't."""
    if not any(len(_falls(each)) for each in counts_by_group):
        return None
    if all(_is_reversed(each) for each in counts_by_group):
        other = "higher" if read.negated else "lower"
        return (
            f"the outcome falls with the score: if a {other} score is the good one, set "
            f'better = "{other}", and if the labels are the wrong way round, set positive = "..."'
        )
    # Rounding comes before negation.
    values = scores.values.astype(object) * (-1 if read.negated else 1)
    width = Fraction(abs(values[-1] - values[0]), scores.scale)
    least = math.floor(math.log10(width.numerator) - math.log10(width.denominator)) - 2
    for power, digit in [(least + k, digit) for k in range(3) for digit in (1, 2, 5)]:
        step = digit * Fraction(10) ** power
        bins = values * step.denominator // (scores.scale * step.numerator)
        starts = np.flatnonzero(np.concatenate([[True], bins[1:] != bins[:-1]]))
        rounded = (
            Counts(np.add.reduceat(x.weights, starts), np.add.reduceat(x.positives, starts))
            for x in counts_by_group
        )
        is_coarser = not read.step or (step / read.step).denominator == 1
        if is_coarser and len(starts) > 2 and not any(len(_falls(each)) for each in rounded):
            return (
                "the outcome goes up and down with the score; with score_step = "
                f"{Decimal(digit).scaleb(power):f} it never falls, over {len(starts)} scores"
            )
    return "the outcome goes up and down with the score; score_step evens out some of that"


def _falls(counts: Counts) -> Integers:
    """The steps, between scores that have weight, at which the share of positives falls."""
    held = np.flatnonzero(counts.weights)
    weights, positives = counts.weights[held], counts.positives[held]
    return np.flatnonzero(
        product(positives[1:], weights[:-1]) < product(positives[:-1], weights[1:])
    )


def _is_reversed(counts: Counts) -> bool:
    """Whether the positives rank below the negatives, more often than not."""
    negatives = (counts.weights - counts.positives) / counts.total
    below = np.cumsum(negatives) - negatives / 2
    return bool((counts.positives / counts.total * (below - negatives.sum() / 2)).sum() < 0)


def _falling_steps(counts: Counts, scores: Scaled) -> str | None:
    if not len(steps := _falls(counts)):
        return None
    return (
        f"it falls at {len(steps)} of {len(counts.weights) - 1} steps, "
        f"between the scores {_text(scores, steps[0])} and {_text(scores, steps[-1] + 1)}"
    )


def _bands(counts: Counts, people: int) -> list[_Band]:
    """Runs of scores with about equal weight."""
    total, running = counts.total, np.cumsum(counts.weights)
    cuts = [int(np.searchsorted(running, total * k // _BANDS)) + 1 for k in range(1, _BANDS)]
    bands = []
    for start, end in pairwise(sorted({0, *cuts, len(running)})):
        weight, positive = (
            int(each[start:end].sum()) for each in (counts.weights, counts.positives)
        )
        bands.append(_Band(start, end - 1, max(people * weight / total, 1), positive / weight))
    return bands


def _falling_bands(bands: list[_Band], scores: Scaled) -> str | None:
    def fall_in_errors(pair: tuple[_Band, _Band]) -> float:
        rate = sum(each.people * each.rate for each in pair) / sum(each.people for each in pair)
        error = math.sqrt(max(rate * (1 - rate), 0) * sum(1 / each.people for each in pair))
        return (pair[0].rate - pair[1].rate) / error if error else 0

    if len(bands) < 2:
        return None
    pair = max(combinations(bands, 2), key=fall_in_errors)
    if fall_in_errors(pair) < _STANDARD_ERRORS:
        pair = _joined(bands[: len(bands) // 2]), _joined(bands[len(bands) // 2 :])
        if pair[0].rate <= pair[1].rate:
            return None
    low, high = (
        f"{each.rate:.1%} at scores of {_text(scores, each.first)} to {_text(scores, each.last)}"
        for each in pair
    )
    return f"the share of positives is {low}, and {high}"


def _joined(bands: list[_Band]) -> _Band:
    people = sum(each.people for each in bands)
    rate = sum(each.people * each.rate for each in bands) / people
    return _Band(bands[0].first, bands[-1].last, people, rate)


def _text(scores: Scaled, index: int) -> str:
    return f"{Decimal(int(scores.values[index])) / scores.scale:.6g}"
