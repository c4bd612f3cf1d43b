"""The search for counterexamples, over whatever a claim leaves open.

Everything here only proposes. A model counts, and a failure is reported, on the evaluator's word.
"""

from verify._core.claim import Claim
from verify._search.examine import Misses, Outside, Passes, examine
from verify._search.shards import explorer_for
from verify._search.shrink import shrunk
from verify._search.tally import Findings

__all__ = ["Findings", "Misses", "Outside", "Passes", "examine", "search"]


def search(claim: Claim, *, seed: int, examples: int, most: int = 0) -> Findings:
    """Try the conclusions in `examples` distinct models that meet the assumptions, or in as many
    as can be found. If they are quick to decide, go on to `most` by pairing up their parts."""
    explorer = explorer_for(claim, seed)
    coverage = explorer.explore(examples, most)
    return Findings(shrunk(explorer), explorer.example, coverage)
