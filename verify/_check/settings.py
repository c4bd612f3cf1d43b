"""What a user can choose about a check."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace

# The default search tries the first number of models, or the second if they are quick to decide.
EXAMPLES, MOST_EXAMPLES = 300, 1_500
# `tested` needs this many distinct models, unless fewer were asked for or there are no more.
EVIDENCE = 100
TIMEOUT = 90.0
# From this many examples on, a search is split into shards and runs in full even beside a proof.
CAMPAIGN = 2_000


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Settings:
    """Unless it `proves_fully`, a check gives the prover only its small budget."""

    seed: int = 0
    examples: int | None = None
    timeout: float = TIMEOUT
    jobs: int = field(default_factory=cores)
    require_proof: bool = False
    scheduler: str | None = None
    proves_fully: bool = field(default=True, kw_only=True)

    @property
    def models(self) -> int:
        """How many a search is asked for."""
        return self.examples or EXAMPLES

    @property
    def is_campaign(self) -> bool:
        return self.models >= CAMPAIGN or self.scheduler is not None

    def at_most(self, examples: int) -> Settings:
        """The same with no campaign, and no more examples asked for than these."""
        return replace(
            self, examples=self.examples and min(self.examples, examples), scheduler=None
        )
