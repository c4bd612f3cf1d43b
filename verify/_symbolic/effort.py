"""The budget of one computation, counted in steps, and the ways in which it can stop."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


class Obstacle(Exception):
    """A question has no single answer that is known to hold all over a region."""


class Stuck(Obstacle):
    """No method applies here. Another route to the same result may still work."""


class Exhausted(Exception):
    """The budget is spent."""


@dataclass
class Effort:
    """What is left to spend, and what the results so far rest on.

    `patient` allows `sympy.integrate`. Its definite integrals can't be checked by differentiation,
    so using one clears `trusted`. No proof is patient.
    """

    steps: int
    patient: bool = False
    trusted: bool = True
    depth: int = 0
    queries: dict[str, None] = field(default_factory=dict)

    def spend(self, steps: int = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise Exhausted

    @cached_property
    def solver_context(self) -> Any:
        """A context of its own, so that the solver's answers don't depend on earlier work."""
        import z3

        return z3.Context()
