"""Find the few facts, among many, that are inconsistent already."""

from collections.abc import Sequence
from typing import Literal

import z3

from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.solver import loaded, script

_MOST_MISSES = 3


def core(
    encoder: Encoder, facts: Sequence[str], steps: int, *, minimal: bool = False
) -> list[int] | Literal["sat", "unknown"]:
    """The positions of inconsistent facts. If `minimal`, each is tried for being idle."""
    marked = (f"(or (not |{index}|) {fact})" for index, fact in enumerate(facts))
    declared = "".join(f"(declare-const |{index}| Bool)" for index in range(len(facts)))
    solver = loaded(declared + script(encoder, marked).partition("\n")[2], steps)
    marks = [z3.Bool(str(index), solver.ctx) for index in range(len(facts))]
    positions = {mark.get_id(): index for index, mark in enumerate(marks)}

    def check(chosen: Sequence[int]) -> list[int] | Literal["sat", "unknown"]:
        literals = (z3.Ast * len(chosen))(*(marks[index].as_ast() for index in chosen))
        answer = z3.Z3_solver_check_assumptions(
            solver.ctx.ref(), solver.solver, len(chosen), literals
        )
        if answer == z3.Z3_L_FALSE:
            return sorted(positions[mark.get_id()] for mark in solver.unsat_core())
        return "sat" if answer == z3.Z3_L_TRUE else "unknown"

    kept, misses = check(range(len(facts))), 0
    if isinstance(kept, str) or not minimal:
        return kept
    solver.set(rlimit=steps // 50)
    for index in kept[::-1]:
        if index in kept and misses < _MOST_MISSES:
            fewer = check([each for each in kept if each != index])
            kept = kept if isinstance(fewer, str) else fewer
            misses += fewer == "unknown"
    return kept
