"""The sampler of random choices, and its priors.

The priors favour the weakest construction that fits a claim's assumptions, since a claim is most
likely to fail in models that meet them and nothing stronger. The sampler then learns, from rejected
models, which options the claim rules out. No option is ever excluded.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import accumulate
from random import Random
from typing import TypeAlias

from verify._core.build import all_of, conjuncts
from verify._core.claim import Claim
from verify._core.terms import Compare, Cost, Forall, Integral, Mean, Statement
from verify._core.tree import walk
from verify._search.genes import Allele, Gene, Numbers

Priors: TypeAlias = Mapping[tuple[str, str], float]
"""A factor on the odds of some options, by the choice's label and the option."""


def assumed_orders(claim: Claim) -> list[tuple[Compare, list[Mean]]]:
    """The assumed inequalities between two groups' means at every threshold."""
    assumed: Statement = all_of(each.statement for each in claim.assumptions)
    bodies = (part.body for part in conjuncts(assumed) if isinstance(part, Forall))
    found = [
        (body, [node for node in walk(body) if isinstance(node, Mean)])
        for body in bodies
        if isinstance(body, Compare) and body.relation in ("<", "<=")
    ]
    return [(body, means) for body, means in found if len({mean.law for mean in means}) == 2]


def _compares_likelihoods(statement: Statement) -> bool:
    """Whether a statement mentions the cost of one threshold from two different likelihoods."""
    costs = {(node.l, node.t) for node in walk(statement) if isinstance(node, Cost)}
    return len({t for _, t in costs}) < len(costs)


def priors(claim: Claim) -> Priors:
    """The options that the shape of the claim's assumptions makes more likely."""
    found: dict[tuple[str, str], float] = {}
    if not any(_compares_likelihoods(each.statement) for each in claim.assumptions):
        found["family", "rising in l"] = 3
    for order, means in assumed_orders(claim):
        found["of positives", "yes" if means[0].positives else "no"] = 5
        if any(isinstance(node, Integral) for node in walk(order)):
            found["order", "second order"] = 8
        elif order.relation == "<":
            found["order", "strict"] = found["order", "touching"] = 2
        elif len(means) == 2:
            found["order", "weak"] = 8
        else:
            found["order", "likelihood ratio"] = 4
    return found


_FACTORS = tuple(map(Fraction, ["2", "4", "3/2", "5/4", "9/8", "17/16", "65/64", "16"]))
_GRIDS = 8, 12, 16, 20, 32, 64, 100, 1000, 100_000
_LARGEST = 10**12


class ChoiceSampler:
    """Draws a generator's choices at random.

    `landmarks` are the numbers that the claim mentions. `variety` is the probability that a number
    is moved off the usual values, and rises when a search keeps meeting the same models.
    """

    def __init__(
        self, random: Random, landmarks: Sequence[Fraction] = (), priors: Priors | None = None
    ) -> None:
        self.random = random
        self.variety = 0.0
        self._quantile: Callable[[], float] = random.random
        self._landmarks = landmarks
        self._passed: Counter[tuple[str, Allele]] = Counter()
        self._failed: Counter[tuple[str, Allele]] = Counter()
        self._priors = priors or {}
        self._discounts: dict[str, dict[Allele, float]] = {}
        for (kind, option), factor in self._priors.items():
            self._discounts.setdefault(kind, {})[option] = factor

    @contextmanager
    def quantiles_from(self, quantile: Callable[[], float]) -> Iterator[None]:
        """Within the context, each choice takes its quantile in [0, 1) from the given source."""
        before, self._quantile = self._quantile, quantile
        try:
            yield
        finally:
            self._quantile = before

    def pick(self, label: str, odds: Mapping[str, float]) -> str:
        discounts = self._discounts.get(_kind(label), {})
        running = list(accumulate([x * discounts.get(name, 1) for name, x in odds.items()]))
        return list(odds)[self._index(running)]

    def number(self, label: str, among: Numbers) -> Fraction:
        if self._landmarks and self.random.random() < 0.1:
            landmark = self.random.choice(self._landmarks)
            if among.allows(landmark):
                return landmark if self.random.random() < 0.6 else self.nudge(landmark, among)
        usual = among.usual[self._index(among.running_odds)]
        return self.nudge(usual, among) if self.random.random() < self.variety else usual

    def nudge(self, x: Fraction, among: Numbers) -> Fraction:
        """A number near x: scaled, moved towards 1, or a few steps along a grid."""
        for _ in range(8):
            factor = self.random.choice(_FACTORS) ** self.random.choice((1, -1))
            grid = self.random.choice(_GRIDS)
            steps = self.random.randint(1, max(2, grid // 8)) * self.random.choice((1, -1))
            moved = self.random.choice(
                (
                    x * factor,
                    1 + (x - 1) * factor,
                    Fraction(round(x * grid) + steps, grid),
                    x + steps,
                )
            )
            if (
                moved != x
                and among.allows(moved)
                and moved.numerator * moved.denominator < _LARGEST
            ):
                return moved
        return x

    def other(self, label: str, gene: Gene) -> Allele:
        """Another value for one gene."""
        if not isinstance(gene.among, Numbers):
            rest = {name: odds for name, odds in gene.among.items() if name != gene.value}
            return self.pick(label, rest or gene.among)
        if isinstance(gene.value, Fraction) and self.random.random() < 0.6:
            return self.nudge(gene.value, gene.among)
        return self.number(label, gene.among)

    def learn(self, genes: Mapping[str, Gene], *, passed: bool) -> None:
        """Record whether these choices led to a model that met the assumptions. Only an option that
        nearly always fails is discounted, so that rare cases still come up."""
        for label, gene in genes.items():
            if isinstance(gene.value, str):
                key = _kind(label), gene.value
                (self._passed if passed else self._failed)[key] += 1
                discount = min(1.0, (6 * self._passed[key] + 1) / (self._failed[key] + 1))
                self._discounts.setdefault(key[0], {})[gene.value] = discount * self._priors.get(
                    key, 1
                )

    def _index(self, running: Sequence[float]) -> int:
        return bisect(running, self._quantile() * running[-1], 0, len(running) - 1)


def _kind(label: str) -> str:
    return label.partition("#")[0]
