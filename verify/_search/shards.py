"""A search, cut into pieces that depend on nothing but the claim, the seed and their number."""

from dataclasses import dataclass
from itertools import islice
from random import Random

from verify._core.claim import Claim
from verify._core.evidence import Counterexample
from verify._core.model import Model
from verify._search.candidates import ModelSpace
from verify._search.explorer import Explorer
from verify._search.proposals import BULK, THOROUGH
from verify._search.shrink import shrunk
from verify._search.tally import Trial

SHARD = 1000
_FIRST = 250


@dataclass(frozen=True)
class Shard:
    trials: tuple[Trial, ...]
    drawn: int
    example: Model | None
    counterexample: Counterexample | None


def explorer_for(claim: Claim, seed: int, index: int = 0) -> Explorer:
    """The first shard draws as the ordinary search does, and the later ones in bulk."""
    random = Random(f"shard {index} of {seed}")
    return Explorer(ModelSpace(claim), random, BULK if index else THOROUGH)


def shard(claim: Claim, seed: int, index: int) -> Shard:
    explorer = explorer_for(claim, seed, index)
    trials = tuple(islice(explorer.trials(), SHARD if index else _FIRST))
    return Shard(trials, explorer.drawn, explorer.example, shrunk(explorer))
