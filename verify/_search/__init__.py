"""The search for counterexamples, over whatever a claim leaves open.

Everything here only proposes. A model counts, and a failure is reported, on the evaluator's word.
"""

from collections.abc import Callable

from verify._core.claim import Claim
from verify._search.examine import Misses, Outside, Passes, examine
from verify._search.shards import explorer_for
from verify._search.shrink import shrunk
from verify._search.tally import Findings, Tally

__all__ = ["Findings", "Misses", "Outside", "Passes", "examine", "search"]


def search(
    claim: Claim, *, seed: int, examples: int, progress: Callable[[int], None] | None = None
) -> Findings:
    """Try the conclusions in `examples` distinct models that meet the assumptions, or in as many
    as can be found. `progress` is told how many there have been so far."""
    explorer = explorer_for(claim, seed)
    tally = Tally(claim, set())
    for tried, trial in enumerate(explorer.trials(min(100 + 6 * examples, 1200)), 1):
        if tally.add(trial) and progress:
            progress(tally.models)
        if tally.models >= examples or tried >= 3 * examples:
            break
    tally.drawn = explorer.drawn
    return Findings(shrunk(explorer), explorer.example, tally.coverage())
