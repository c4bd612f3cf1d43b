"""Questions to the solver: whether some statements imply another, and which of them do.

The answers only steer the writing. A question that the solver can't settle counts as a no.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import z3

from verify._core.build import negate
from verify._core.terms import Statement
from verify._prove.forward.linearisation import Linearised
from verify._prove.kernel.context import Context
from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.solver import ORDERS, general, is_unsatisfiable, script

_STEPS, _THOROUGH_STEPS = 40_000, 300_000
_MODELS, _MOST_RESTARTS = 24, 2
# How long a question takes, beside a usual one, if it is given up on or a model answers it.
_GIVING_UP, _FROM_A_MODEL = 30, 0.2


class Oracle:
    """Many small questions to one solver, which keeps what it has learnt."""

    def __init__(self, context: Context) -> None:
        self.asked, self._context, self._restarts = 0.0, context, _MOST_RESTARTS
        self._answers: dict[frozenset[Statement], frozenset[Statement] | None] = {}
        self._start()

    def _start(self) -> None:
        self._encoder = Linearised(self._context)
        self._solver = general(_STEPS, is_light=True)
        self._parser, self._sent = z3.ParserContext(self._solver.ctx), 0
        self._formulas: dict[Statement, z3.BoolRef] = {}
        self._models: deque[tuple[z3.ModelRef, dict[Statement, bool]]] = deque(maxlen=_MODELS)
        self._marks: dict[Statement, z3.BoolRef] = {}
        self._marked: dict[int, Statement] = {}

    def _mark(self, statement: Statement) -> None:
        name, text = f"m{len(self._marks)}", self._encoder.with_laws(statement)
        lines, self._sent = self._encoder.lines[self._sent :], len(self._encoder.lines)
        *laws, formula = self._parser.from_string("".join([*lines, f"(assert {text})"]))
        self._marks[statement] = mark = z3.Bool(name, self._solver.ctx)
        self._marked[mark.get_id()], self._formulas[statement] = statement, formula
        self._solver.add(*laws, z3.Implies(mark, formula))

    def core(self, statements: Sequence[Statement]) -> frozenset[Statement] | None:
        """Some of the statements that can't all hold."""
        key = frozenset(statements)
        if key in self._answers:
            return self._answers[key]
        for each in (x for x in statements if x not in self._marks):
            self._mark(each)
        if any(self._meets(*each, statements) for each in self._models):
            self._answers[key] = None
            self.asked += _FROM_A_MODEL
        else:
            self.asked += 1
            marks = [self._marks[each].as_ast() for each in dict.fromkeys(statements)]
            # `Solver.check` would spend most of its time on the sorts of the marks.
            solver, literals = self._solver, (z3.Ast * len(marks))(*marks)
            answer = z3.Z3_solver_check_assumptions(
                solver.ctx.ref(), solver.solver, len(marks), literals
            )
            self.asked += _GIVING_UP * (answer == z3.Z3_L_UNDEF)
            if answer == z3.Z3_L_UNDEF and self._restarts and len(self._marks) > len(key):
                # What earlier questions left in the solver may be all that is too hard.
                self._restarts -= 1
                self._start()
                return self.core(statements)
            if answer == z3.Z3_L_TRUE:
                self._models.appendleft((solver.model(), {}))
            self._answers[key] = (
                frozenset(self._marked[each.get_id()] for each in solver.unsat_core())
                if answer == z3.Z3_L_FALSE
                else None
            )
        return self._answers[key]

    def _meets(
        self, model: z3.ModelRef, truths: dict[Statement, bool], statements: Sequence[Statement]
    ) -> bool:
        """Most questions have the answer no, which an earlier model often shows."""
        if not all(truths.get(each, True) for each in statements):
            return False
        for each in (x for x in reversed(statements) if x not in truths):
            truths[each] = _is_true(self._formulas[each], model)
            if not truths[each]:
                return False
        return True

    def implies(self, statements: Sequence[Statement], goal: Statement) -> bool:
        return self.core([*statements, negate(goal)]) is not None


def _is_true(formula: z3.BoolRef, model: z3.ModelRef) -> bool:
    """`ModelRef.eval` would spend most of its time on wrapping the value."""
    context, value = model.ctx.ref(), (z3.Ast * 1)()
    is_done = z3.Z3_model_eval(context, model.model, formula.as_ast(), True, value)
    return bool(is_done and z3.Z3_get_bool_value(context, value[0]) == z3.Z3_L_TRUE)


@dataclass(frozen=True)
class Thorough:
    """One of the checker's solvers, afresh for each question. It does better with products."""

    context: Context
    seed: int
    is_algebraic: bool

    @staticmethod
    def refuting(
        context: Context, statements: Sequence[Statement], tries: int = 9
    ) -> "Thorough | None":
        each = [*((order, True) for order in range(ORDERS)), (0, False), (1, False)][:tries]
        return next((x for way in each if (x := Thorough(context, *way)).core(statements)), None)

    def core(self, statements: Sequence[Statement]) -> frozenset[Statement] | None:
        encoder = Encoder(self.context, self.is_algebraic)
        query = script(encoder, [encoder.statement(each) for each in statements])
        is_refuted = is_unsatisfiable(query, _THOROUGH_STEPS, self.seed, self.is_algebraic)
        return frozenset(statements) if is_refuted else None


def fewest(
    solver: Oracle | Thorough,
    statements: Sequence[Statement],
    fixed: Sequence[Statement],
    *,
    in_order: bool = False,
) -> list[Statement]:
    """Some of the statements that clash with the fixed ones, none of them idle.

    Later ones are dropped first. Unless that is to be kept to `in_order`, the solver's own choice
    is the start, which takes fewer questions.
    """
    kept = list(dict.fromkeys(statements))
    core = solver.core([*fixed, *kept])
    if core is None:
        return kept
    # Whole runs are tried first, since most of a long list is idle.
    size = max(len(kept) // 4, 1) if in_order or isinstance(solver, Thorough) else 1
    while size:
        for end in range(len(runs := list(kept)), 0, -size):
            kept = kept if in_order else [x for x in kept if x in core]
            fewer = [x for x in kept if x not in runs[max(end - size, 0) : end]]
            is_idle = core.isdisjoint(set(kept).difference(fewer))
            if (found := core if is_idle else solver.core([*fixed, *fewer])) is not None:
                kept, core = fewer, found
        size = size // 4 or int(size > 1)
    return kept
