"""The two ways in which exact arithmetic gives up."""


class Inexact(Exception):
    """Something here is not piecewise algebraic, so enclosures are needed."""


class TooHard(Inexact):
    """The question is algebraic, but beyond the budget."""


class Budget:
    """Work is counted in steps, never in time, so that an answer doesn't depend on the machine."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooHard("it has too many cases to settle exactly")
