"""The counts that a search keeps of the models it has tried, and the findings that it returns."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from verify._core.claim import Claim
from verify._core.evidence import CloseCall, Counterexample, Coverage
from verify._core.model import Model
from verify._search.fingerprints import BloomFilter
from verify._search.premises import Premise, premises_of


@dataclass(frozen=True)
class Findings:
    """A shrunk and re-checked counterexample, and the first model that met the assumptions.

    `stopped` says why a campaign could not be finished.
    """

    counterexample: Counterexample | None = None
    example: Model | None = None
    coverage: Coverage = field(default_factory=Coverage)
    stopped: str | None = None


@dataclass(frozen=True, slots=True)
class Trial:
    """A model that met the assumptions, and what was new in it."""

    fingerprint: bytes
    kinds: frozenset[str]
    unchecked: Mapping[str, str]
    premises: frozenset[Premise]
    close_call: CloseCall | None


class Tally:
    def __init__(self, claim: Claim, seen: set[bytes] | BloomFilter) -> None:
        self.drawn = 0
        self.met = 0
        self._conclusions = [each.name for each in claim.conclusions]
        self._idle = set(premises_of(claim))
        self._seen = seen
        self._kinds: Counter[str] = Counter()
        self._unchecked: Counter[str] = Counter()
        self._reasons: dict[str, str] = {}
        self._closest: CloseCall | None = None

    def add(self, trial: Trial) -> bool:
        """Count a trial, and return whether its model is new."""
        self._idle -= trial.premises
        call = trial.close_call
        if call and (self._closest is None or call.margin < self._closest.margin):
            self._closest = call
        if trial.fingerprint in self._seen:
            return False
        self._seen.add(trial.fingerprint)
        self.met += 1
        self._kinds.update(trial.kinds)
        for name, reason in trial.unchecked.items():
            self._unchecked[name] += 1
            self._reasons.setdefault(name, reason)
        return True

    @property
    def models(self) -> int:
        """The number of models in which every checkable conclusion was checked, at the least."""
        return self.met - max((n for n in self._unchecked.values() if n < self.met), default=0)

    def coverage(self) -> Coverage:
        idle = {name for name, _ in self._idle}
        return Coverage(
            models=self.models,
            drawn=self.drawn,
            kinds=dict(sorted(self._kinds.items())),
            idle=tuple(name for name in self._conclusions if name in idle),
            undecided={
                k: why for k, why in self._reasons.items() if self._unchecked[k] == self.met
            },
            closest=self._closest,
        )
