"""Ask z3 whether some facts are inconsistent, within a budget of its own steps."""

from collections.abc import Iterable
from functools import lru_cache

import z3

from verify._prove.kernel.encoding import Encoder

# z3 doesn't count steps everywhere in its non-linear arithmetic, so the clock is a backstop.
_BACKSTOP_MILLISECONDS = 20_000


ORDERS = 4
"""How many orders of the variables are worth trying in a cylindrical decomposition."""


def script(encoder: Encoder, facts: Iterable[str]) -> str:
    asserted = [f"(assert {fact})" for fact in facts]
    logic = "QF_NRA" if encoder.is_algebraic else "QF_UFNRA"
    return "\n".join([f"(set-logic {logic})", *encoder.lines, *asserted, "(check-sat)", ""])


def general(steps: int, seed: int = 0, *, is_light: bool = False) -> z3.Solver:
    """A solver in a context of its own, so that its answer doesn't depend on earlier queries.

    The light one knows less of products, and gives up on them much sooner.
    """
    solver = z3.SimpleSolver(ctx=z3.Context())
    solver.set(rlimit=steps, timeout=_BACKSTOP_MILLISECONDS, random_seed=seed)
    solver.set("arith.solver", 2 if is_light else 6)
    return solver


def algebraic(steps: int, order: int, within: z3.Context | None = None) -> z3.Solver:
    """The decision procedure for polynomials, for a query with no unknown function."""
    within = within or z3.Context()
    decide = z3.With(z3.Tactic("qfnra-nlsat", within), variable_ordering_strategy=order)
    solver = z3.Then("simplify", "propagate-values", "solve-eqs", decide, ctx=within).solver()
    solver.set(rlimit=steps, timeout=_BACKSTOP_MILLISECONDS)
    return solver


@lru_cache(maxsize=512)
def is_unsatisfiable(text: str, steps: int, seed: int, is_algebraic: bool = False) -> bool:
    solver = (
        algebraic(steps, seed % ORDERS) if is_algebraic else general(steps, seed, is_light=not seed)
    )
    solver.from_string(text)
    return bool(solver.check() == z3.unsat)
