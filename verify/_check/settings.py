"""What a user can choose about a check."""

import os
from dataclasses import dataclass, field

EXAMPLES = 300
TIMEOUT = 90.0
# From this many examples on, a search is split into shards and runs in full even beside a proof.
CAMPAIGN = 2_000


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    examples: int = EXAMPLES
    timeout: float = TIMEOUT
    jobs: int = field(default_factory=cores)
    require_proof: bool = False
    scheduler: str | None = None

    @property
    def is_campaign(self) -> bool:
        return self.examples >= CAMPAIGN or self.scheduler is not None
