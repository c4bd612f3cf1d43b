"""The search loop: propose a model, make it meet the assumptions, and try the conclusions on it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from verify._core.build import all_of
from verify._core.claim import Named
from verify._core.evidence import CloseCall, Fails, Undecided
from verify._core.model import Model
from verify._core.terms import Term
from verify._evaluate import decide, is_quick, margin
from verify._search.candidates import Candidate, Fill, ModelSpace
from verify._search.examine import Breaks, Examiner, Misses, failure_at
from verify._search.fingerprints import digest
from verify._search.premises import Premise, premises_of
from verify._search.proposals import PAIRING, MoveWeights, Proposer
from verify._search.simplify import complexity, tidied
from verify._search.tally import Tally, Trial


@dataclass(frozen=True)
class Hit:
    """A counterexample as it was found, before shrinking. If it `is_pinned`, the evaluator was
    told where the conclusion fails, and might not find that place itself."""

    candidate: Candidate
    breaks: Breaks
    is_pinned: bool = False


_ATTEMPTS = 8
_PATIENCE = 1200
_PROBED = 20
# The example is the plainest of this many first models.
_SHOWN = 15
# The search gives up after this many repeats in a row.
_MOST_REPEATS = 80
# An assumption that can't be decided has used up far more work than one that fails.
_UNDECIDED_WEIGHT = 15


class Explorer:
    def __init__(self, space: ModelSpace, random: Random, weights: MoveWeights) -> None:
        self.examiner = Examiner(space.claim)
        self.drawn = 0
        self._example: Model | None = None
        self.hit: Hit | None = None
        self.space = space
        self._proposer = Proposer(space, random, weights)
        self._sampler, self._first_candidates = (
            self._proposer.sampler,
            self._proposer.first_candidates(),
        )
        self.idle = premises_of(space.claim)
        self._seen: set[tuple[Fill, ...]] = set()
        self._misses_in_a_row = self._repeats_in_a_row = 0
        self._hopeless = False

    @property
    def example(self) -> Model | None:
        return self._example and tidied(self._example, self.space.claim.model)

    def explore(self, tally: Tally, examples: int, most: int) -> Iterator[None]:
        """Count models up to `examples`, or to `most` if they are quick, and pause after each."""
        yield from self._count(tally, self.trials(min(100 + 6 * examples, _PATIENCE)), examples)
        if examples <= tally.models < most and not self.hit and self._is_quick():
            self._proposer.weights = PAIRING
            yield from self._count(tally, self.trials(), most)

    def offered(
        self, model: Model, suspects: Sequence[Named], at: Mapping[str, Term]
    ) -> Trial | None:
        """Try a model from elsewhere, in which one of the `suspects` may fail `at` some point."""
        candidate = self.space.candidate(model, "model: from a linear program")
        model = self.space.model(candidate)
        self.drawn += 1
        if tuple(candidate.values()) in self._seen:
            return None
        if obstacle := self.examiner.obstacle(model, candidate):
            self.examiner.note_doubt(model, obstacle)
            return None
        return self._try(candidate, failure_at(suspects, model, at))

    def trials(self, patience: int = _PATIENCE) -> Iterator[Trial]:
        """New models that meet the assumptions, until one is a `hit`, they only repeat, or
        `patience` draws in a row have missed."""
        while self._misses_in_a_row < patience and self._repeats_in_a_row < _MOST_REPEATS:
            first = next(self._first_candidates, None)
            proposal = self._proposer.propose() if first is None else first
            candidate = self._meet(proposal, _ATTEMPTS if first is None else 1)
            if candidate is not None:
                yield self._try(candidate)
            if self.hit or self._hopeless or not self.space.blanks:
                return

    @staticmethod
    def _count(tally: Tally, trials: Iterator[Trial], wanted: int) -> Iterator[None]:
        for trial in islice(trials, 3 * wanted if tally.models < wanted else 0):
            tally.add(trial)
            yield
            if tally.models >= wanted:
                return

    def _is_quick(self) -> bool:
        """Whether the statements that a crossover must decide again took few steps in recent
        models."""
        claim, space = self.space.claim, self.space
        linking = [each for each in claim.assumptions if len(space.needs(each.statement)) > 1]
        asked = all_of(each.statement for each in (*linking, *claim.conclusions))
        late = map(space.model, list(self._proposer.passed)[-_PROBED:])
        return len(space.blanks) > 1 and sum(not is_quick(asked, each) for each in late) <= 1

    def _meet(self, candidate: Candidate, attempts: int) -> Candidate | None:
        """Change only the blanks that an obstacle depends on, until none is left."""
        for _ in range(attempts):
            self.drawn += 1
            if tuple(candidate.values()) in self._seen:
                self._repeats_in_a_row += 1
                self._sampler.variety = min(0.9, self._sampler.variety + 0.05)
                return None
            model = self.space.model(candidate)
            if (obstacle := self.examiner.obstacle(model, candidate)) is None:
                return candidate
            self.examiner.note_doubt(model, obstacle)
            self._misses_in_a_row += _UNDECIDED_WEIGHT if isinstance(obstacle.why, Undecided) else 1
            blanks = [each for each in self.space.blanks if each in obstacle.blanks]
            if isinstance(obstacle, Misses):
                if not blanks:
                    self._hopeless = True
                    return None
                if repaired := self._proposer.repaired(candidate, obstacle):
                    candidate = repaired
                    continue
            for blank in blanks or self.space.blanks:
                self._sampler.learn(candidate[blank].genes, passed=False)
            candidate = self._proposer.redrawn(candidate, blanks or self.space.blanks)
        return None

    def _try(self, candidate: Candidate, known: Breaks | None = None) -> Trial:
        model = self.space.model(candidate)
        if len(self._seen) < _SHOWN:
            self._example = min(self._example or model, model, key=complexity)
        self._seen.add(tuple(candidate.values()))
        self._misses_in_a_row = self._repeats_in_a_row = 0
        self._sampler.variety = max(self._proposer.weights.unusual, self._sampler.variety - 0.01)
        fills = [candidate[blank] for blank in self.space.blanks]
        fingerprint = digest(b"".join(fill.fingerprint for fill in fills))
        kinds = frozenset[str]().union(*(fill.kinds for fill in fills))
        verdict = known or self.examiner.verdict(model)
        if isinstance(verdict, Breaks):
            self.hit = Hit(
                candidate, verdict, is_pinned=known is not None and not known.why.exactly
            )
            return Trial(fingerprint, kinds, {}, self._premises(model), None)
        # A part that is used again says nothing new about the choices that made it.
        for fill in fills if verdict.unchecked else self._proposer.never_passed(fills):
            self._sampler.learn(fill.genes, passed=not verdict.unchecked)
        self._proposer.remember(candidate)
        call = self._measure(candidate, model) if self._proposer.worth_measuring else None
        return Trial(fingerprint, kinds, verdict.unchecked, self._premises(model), call)

    def _premises(self, model: Model) -> frozenset[Premise]:
        """The premises that hold in this model and held in no earlier one."""
        held = frozenset(
            premise
            for premise, never in self.idle.items()
            if isinstance(decide(never, model, quick=True), Fails)
        )
        self.idle = {each: never for each, never in self.idle.items() if each not in held}
        return held

    def _measure(self, candidate: Candidate, model: Model) -> CloseCall | None:
        calls: list[CloseCall] = []
        for conclusion in self.space.claim.conclusions:
            if (size := margin(conclusion.statement, model)) is not None:
                calls.append(CloseCall(conclusion.name, model, size))
                self._proposer.rank(conclusion.name, size, candidate)
        return min(calls, key=lambda call: call.margin, default=None)
