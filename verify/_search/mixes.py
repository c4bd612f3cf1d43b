"""How much a search makes of each way to propose a model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mix:
    """The odds of each move, and the shares of models whose margin is measured and of numbers
    that are off the usual values."""

    fresh: float = 0
    crossed: float = 0
    varied: float = 0
    steered: float = 0
    aimed: float = 0
    solved: float = 0
    freed: float = 0
    measured: float = 0
    unusual: float = 0.03


THOROUGH = Mix(
    fresh=52, crossed=16, varied=3, steered=16, aimed=8, solved=6, freed=60, measured=0.4
)
# Crossing parts that have passed makes new models whose assumptions are mostly decided already.
BULK = Mix(
    fresh=3.5,
    crossed=94,
    varied=1,
    steered=1,
    aimed=0.4,
    solved=0.1,
    freed=1,
    measured=0.02,
    unusual=0.05,
)
# A claim may fail only where an unusual cost meets an unusual law.
PAIRING = Mix(crossed=1)
