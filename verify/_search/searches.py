"""A search that can be carried on: by drawing more models, or by linear programs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from verify._core.build import TRUE, all_of, negate
from verify._core.claim import Claim, Named
from verify._core.model import Model
from verify._core.terms import Statement
from verify._search.examine import Breaks, counterexample
from verify._search.explorer import Explorer
from verify._search.shards import explorer_for
from verify._search.shrink import shrunk
from verify._search.tally import Findings, Tally


@dataclass
class Ledger:
    """What a search has found. It can be pickled, and another search can go on counting from it.

    `unshrunk` is a failure that is still being shrunk.
    """

    findings: Findings = field(default_factory=Findings)
    tally: Tally | None = None
    unshrunk: tuple[Model, Breaks] | None = None

    def settle(self) -> None:
        """Accept a failure as it was found, when its shrinking has been cut short."""
        if self.unshrunk and not self.findings.counterexample:
            self.findings = replace(self.findings, counterexample=counterexample(*self.unshrunk))


class Search:
    """`report` is called whenever the ledger has changed, with True if that mustn't be lost."""

    def __init__(
        self,
        claim: Claim,
        seed: int,
        ledger: Ledger | None = None,
        report: Callable[[bool], None] = lambda _: None,
    ) -> None:
        self.claim, self.seed, self.report = claim, seed, report
        self.ledger = ledger or Ledger()
        self._earlier = self.ledger.findings

    def draw(self, examples: int, most: int = 0) -> Findings:
        """Go on until `examples` distinct models have met the assumptions, or as many as can be
        found. If the conclusions are quick to decide, go on to `most` by pairing up their parts."""
        for _ in self._explorer.explore(self._tally, examples, most):
            self._record()
        return self._finished()

    @property
    def draws_poorly(self) -> bool:
        """Whether drawing has found no model, or a conclusion could only be tried at some points,
        which is slow."""
        return self.ledger.findings.example is None or self._explorer.examiner.has_sampled

    def solve_for_models(self, wanted: int, steps: int) -> Findings:
        """Go on until this many models have met the assumptions, with linear programs."""
        return self._solve(TRUE, (), steps, lambda: self._tally.models >= wanted)

    def solve_for_failure(self, conclusions: Sequence[Named], steps: int) -> Findings:
        """Have linear programs push a model towards breaking one of these conclusions."""
        goal = negate(all_of(each.statement for each in conclusions))
        return self._solve(goal, conclusions, steps, lambda: False)

    def solve_for_premises(self, steps: int) -> Findings:
        """Have linear programs look for models in which the premises hold that never have."""
        explorer = self._explorer
        for premise, never in (idle := explorer.idle).items():
            if premise in explorer.idle and not explorer.hit:
                is_met = partial(lambda each: each not in explorer.idle, premise)
                self._solve(negate(never), (), steps // len(idle), is_met)
        return self.ledger.findings

    @cached_property
    def _explorer(self) -> Explorer:
        return explorer_for(self.claim, self.seed)

    @cached_property
    def _tally(self) -> Tally:
        self.ledger.tally = self.ledger.tally or Tally(self.claim, set())
        return self.ledger.tally

    def _solve(
        self, goal: Statement, conclusions: Sequence[Named], steps: int, is_done: Callable[[], bool]
    ) -> Findings:
        from verify._extremal import models_with  # numpy and HiGHS are slow to import

        explorer = self._explorer
        # The budget is part of the seed, so that a longer run doesn't repeat a shorter one.
        for found in models_with(explorer.space.claim, goal, seed=self.seed + steps, steps=steps):
            if trial := explorer.offered(found.model, conclusions, found.at):
                self._tally.add(trial)
                self._record()
            if explorer.hit or is_done():
                break
        return self._finished()

    def _record(self) -> None:
        explorer, earlier, ledger = self._explorer, self._earlier, self.ledger
        self._tally.drawn = earlier.coverage.drawn + explorer.drawn
        suspect = {**earlier.coverage.suspect, **explorer.examiner.suspect}
        is_first = ledger.findings.example is None
        coverage = replace(self._tally.coverage(), suspect=suspect)
        ledger.findings = Findings(None, earlier.example or explorer.example, coverage)
        if explorer.hit:
            ledger.unshrunk = explorer.space.model(explorer.hit.candidate), explorer.hit.breaks
        self.report(is_first or explorer.hit is not None)

    def _finished(self) -> Findings:
        self._record()
        self.ledger.findings = replace(self.ledger.findings, counterexample=shrunk(self._explorer))
        return self.ledger.findings
