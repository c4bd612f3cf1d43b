"""Search an unknown feature space among small finite ones."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random

from verify._core.claim import Claim
from verify._core.evidence import Coverage
from verify._core.model import FeatureSpace, Model
from verify._language import kept_domains, revised
from verify._language.dump import space_keys
from verify._search import Findings, Search, search

_LARGEST = 4
_DRAWS_FOR_EACH = 10
# The ways in which any other blanks are filled in each space.
_FILLINGS = 8
_LIKELIHOODS = [Fraction(top, 4) for top in (1, 2, 3, 4)] + [Fraction(1, 3), Fraction(2, 3)]


class SpaceSearch(Search):
    """Small spaces come first, so a counterexample needs no shrinking. Spaces have no parts to pair
    up, and no linear program ranges over them."""

    def draw(self, examples: int, most: int = 0) -> Findings:
        for findings in _findings(self.claim, self.seed, examples):
            known = self.ledger.findings.coverage.models
            if findings.counterexample or findings.coverage.models >= known:
                self.ledger.findings = findings
                self.report(not known)
        return self.ledger.findings

    @property
    def draws_poorly(self) -> bool:
        return False

    def solve_for_premises(self, steps: int) -> Findings:
        return self.ledger.findings

    def _solve(self, *_: object) -> Findings:
        return self.ledger.findings


def _findings(claim: Claim, seed: int, examples: int) -> Iterator[Findings]:
    """What has been found after each space."""
    example: Model | None = None
    seen: set[str] = set()
    met, idle = 0, {each.name for each in claim.conclusions}
    undecided: dict[str, str] = {}
    suspect: dict[str, str] = {}
    for drawn, space in enumerate(_spaces(Random(seed), examples * _DRAWS_FOR_EACH), 1):
        if (key := repr(space)) in seen:
            continue
        seen.add(key)
        within = revised(claim, features=space_keys(space), domains=kept_domains(claim))
        found = search(within, seed=seed + drawn, examples=1 if within.is_one_model else _FILLINGS)
        if found.counterexample:
            yield replace(found, coverage=Coverage(met + 1, drawn))
            return
        suspect |= found.coverage.suspect
        if found.example:
            example, met = example or found.example, met + 1
            idle &= set(found.coverage.idle)
            undecided |= found.coverage.undecided
        kinds = {"feature space: finite": met}
        coverage = Coverage(met, drawn, kinds, tuple(sorted(idle)), undecided, suspect=suspect)
        yield Findings(None, example, coverage)
        if met == examples:
            return


def _spaces(random: Random, count: int) -> Iterator[FeatureSpace]:
    for index in range(count):
        size = min(2 + index // 8, random.randint(2, _LARGEST)) if index % 16 != 3 else 1
        likelihoods = tuple(sorted(random.choices(_LIKELIHOODS, k=size)))
        weights = random.choices((1, 1, 2, 3), k=size)
        slope, fee = random.choice((1, 2, 4, 12)), random.choice((0, 0, Fraction(1, 2), 1))
        costs = [
            [fee + slope * (t - l) if l < t else Fraction(0) for t in likelihoods]
            for l in likelihoods
        ]
        if random.random() < 1 / 3:
            costs[random.randrange(size)][random.randrange(size)] = Fraction(
                random.randint(0, 4), 2
            )
        yield FeatureSpace(
            likelihoods,
            tuple(Fraction(weight, sum(weights)) for weight in weights),
            tuple(map(tuple, costs)),
            tuple(random.random() < 1 / 2 for _ in range(size)),
        )
