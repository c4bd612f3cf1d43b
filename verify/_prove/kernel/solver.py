"""Ask z3 whether some facts are inconsistent, within a budget of its own steps."""

from collections.abc import Iterable

import z3

from verify._prove.kernel.encoding import Encoder

# z3 doesn't count steps everywhere in its non-linear arithmetic, so the clock is a backstop.
_BACKSTOP_MILLISECONDS = 20_000


def script(encoder: Encoder, facts: Iterable[str]) -> str:
    asserted = [f"(assert {fact})" for fact in facts]
    return "\n".join(["(set-logic QF_UFNRA)", *encoder.lines, *asserted, "(check-sat)", ""])


def loaded(text: str, steps: int, seed: int = 0) -> z3.Solver:
    """A solver in a context of its own, so that its answer doesn't depend on earlier queries."""
    solver = z3.SimpleSolver(ctx=z3.Context())
    solver.set(rlimit=steps, timeout=_BACKSTOP_MILLISECONDS, random_seed=seed)
    solver.from_string(text)
    return solver


def is_unsatisfiable(text: str, steps: int, seed: int) -> bool:
    return bool(loaded(text, steps, seed).check() == z3.unsat)
