"""Find the few facts, among many, that are inconsistent already."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import z3

from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.solver import ORDERS, algebraic, general, script

_MOST_MISSES = 3

Answer: TypeAlias = list[int] | Literal["sat", "unknown"]


def _backstop(steps: int) -> int:
    """In milliseconds, and several times what the steps take when z3 counts them."""
    return 1_500 + steps // 200


def core(
    encoder: Encoder,
    facts: Sequence[str],
    steps: int,
    *,
    minimal: bool = False,
    is_light: bool = False,
) -> Answer:
    """The positions of inconsistent facts. If `minimal`, each is tried for being idle."""
    marked = (f"(or (not |{index}|) {fact})" for index, fact in enumerate(facts))
    declared = "".join(f"(declare-const |{index}| Bool)" for index in range(len(facts)))
    solver = general(steps, is_light=is_light)
    solver.set(timeout=_backstop(steps))
    solver.from_string(declared + script(encoder, marked).partition("\n")[2])
    marks = [z3.Bool(str(index), solver.ctx) for index in range(len(facts))]
    positions = {mark.get_id(): index for index, mark in enumerate(marks)}

    def check(chosen: Sequence[int]) -> Answer:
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


def algebraic_core(
    encoder: Encoder, facts: Sequence[str], steps: int, *, is_brief: bool = False
) -> Answer:
    """The same by the procedure for polynomials. It names no core, so runs of facts are dropped.

    If it `is_brief`, it only looks for a way in which they all hold.
    """
    within = z3.Context()
    parsed = list(z3.parse_smt2_string(script(encoder, facts), ctx=within))
    always, marked = parsed[: -len(facts)], parsed[-len(facts) :]

    def check(chosen: Sequence[int], order: int, steps: int) -> z3.CheckSatResult:
        solver = algebraic(steps, order, within)
        solver.set(timeout=_backstop(steps))
        solver.add(*always, *(marked[index] for index in chosen))
        return solver.check()

    kept = list(range(len(facts)))
    for order in range(1 if is_brief else ORDERS):
        if (answer := check(kept, order, steps)) != z3.unknown:
            break
    if answer != z3.unsat or is_brief:
        return "sat" if answer == z3.sat else "unknown"
    width = len(kept)
    while width > 1:
        width = (width + 2) // 3
        for run in [kept[max(end - width, 0) : end] for end in range(len(kept), 0, -width)]:
            fewer = [each for each in kept if each not in run]
            kept = fewer if check(fewer, order, steps // 4) == z3.unsat else kept
    return kept
