"""The search for counterexamples, over whatever a claim leaves open.

Everything here only proposes. A model counts, and a failure is reported, on the evaluator's word.
"""

from verify._core.claim import Claim
from verify._search.examine import Misses, Outside, Passes, examine
from verify._search.searches import Ledger, Search
from verify._search.tally import Findings
from verify._search.tie_solver import has_equation

__all__ = [
    "Findings",
    "Ledger",
    "Misses",
    "Outside",
    "Passes",
    "Search",
    "examine",
    "has_equation",
    "search",
]


def search(claim: Claim, *, seed: int, examples: int, most: int = 0) -> Findings:
    """Draw models, as `Search.draw` does."""
    return Search(claim, seed).draw(examples, most)
