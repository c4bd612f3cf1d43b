"""The best that the unknown laws can do, as the parameters and the free variables vary."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from flint import fmpq

from verify._bound import numbers
from verify._bound.laws import extreme_laws, with_everyone
from verify._bound.paths import SMALL, fitted
from verify._bound.program import Program, linear_program
from verify._bound.relaxation import Relaxation, Solution
from verify._bound.scalars import Values, best_values, nearly
from verify._core.bounds import EPS, Path, Question
from verify._core.build import all_of, conjuncts, num
from verify._core.dependencies import LAWS, VALUES, is_self_contained, needs
from verify._core.evidence import Holds
from verify._core.model import Model, Population
from verify._core.terms import Continuous, Statement, Term
from verify._core.tree import free, substitute, walk
from verify._evaluate import decide
from verify._semantics.budget import GaveUp

ROUGH, FINE = 7, 13
"""How many digits a program is solved to: while the scalars are searched, and then."""


class Landscape:
    """The greatest value of an objective over the unknown laws, at each value of the scalars. The
    costs and functions are those of `model`, and what it leaves unknown is relaxed away."""

    def __init__(self, question: Question, model: Model, objective: Term) -> None:
        claim, self.question, self.model = question.claim, question, model
        values = claim.model.values
        stated = [substitute(each.statement, values) for each in claim.assumptions]
        self.objective = substitute(objective, values)
        self.program: Program | None = linear_program(model.substituted(), self.objective, stated)
        parts = conjuncts(all_of([substitute(claim.ranges, values), question.limits, *stated]))
        self.limits = all_of(each for each in parts if is_self_contained(each))
        self._fixed = all_of(each for each in parts if not needs(each, model))
        about = [self.objective, *(each for each in stated if needs(each, model))]
        # The scalars that the program doesn't depend on.
        self._idle = {
            name
            for name in question.scalars
            if not any(VALUES in needs(each, model, [name]) for each in about)
        }
        self._solved: dict[object, tuple[Relaxation, Solution, Solution] | None] = {}

    def solved(self, values: Values, digits: int) -> tuple[Relaxation, Solution, Solution] | None:
        used = (each for each in values.items() if each[0] not in self._idle)
        if (key := (digits, *used)) not in self._solved:
            self._solved[key] = None
            own, others = self._split(values)
            with suppress(GaveUp):
                if self.program:
                    relaxation = Relaxation(self.program, own, others)
                    self._solved[key] = relaxation, *relaxation.refined(digits)
        return self._solved[key]

    def score(self, values: Values, eps: Values | None = None) -> fmpq | None:
        values = {**values, **(eps or {})}
        own, others = self._split(values)
        model = replace(self.model, values={**self.model.values, **own}).plainly_filled()
        if not isinstance(decide(substitute(self._fixed, others), model, quick=True), Holds):
            return None
        if not needs(self.objective, self.model) and not (self.program and self.program.rows):
            return numbers.number(substitute(self.objective, others), model, 30)
        if not (found := self.solved(values, ROUGH)) or found[1].status == "infeasible":
            return None
        return found[1].value if found[1].is_optimal else fmpq(SMALL**2)

    def best(self, start: Values | None = None) -> Values | None:
        """Where the scalars are best."""
        score = partial(self.score, eps=nearly({EPS.name: EPS}) if self._has_eps else None)
        if not self.question.scalars:
            return {}
        return best_values(self.question.scalars, self.limits, score, start)

    def paths(self, values: Values) -> Iterator[Path]:
        """With the extreme laws at these values: first those that may attain the end."""
        if not needs(all_of(self._stated), self.model) and not needs(self.objective, self.model):
            yield self._path(values, {})
            return
        is_spread = any(
            isinstance(part, Continuous) and LAWS in needs(part, self.model)
            for each in self._stated
            for part in walk(each)
        )
        # If the best laws follow no formula as the scalars move, those at one place may do.
        still = {name: substitute(x, {EPS.name: num(1, 4)}) for name, x in values.items()}
        kinds = [(True, True)] if is_spread else [(False, False), (True, False)]
        for beside, spread in kinds:
            tries = [values, still] if still != values else [values]
            fits = (fitted(partial(self._laws, at, beside, spread)) for at in tries)
            if found := next(filter(None, fits), None):
                yield self._path(values, found.model.populations)

    @property
    def _stated(self) -> Sequence[Statement]:
        return [each.statement for each in self.question.claim.assumptions]

    @property
    def _has_eps(self) -> bool:
        return any(EPS.name in free(each) for each in self.model.formulas())

    def _split(self, values: Values) -> tuple[Values, Values]:
        """The values that the model's formulas may have, and the free variables'."""
        others = {name: x for name, x in values.items() if name in self.question.variables}
        return {name: x for name, x in values.items() if name not in others}, others

    def _laws(self, values: Values, beside: bool, spread: bool, eps: fmpq) -> Path | None:
        small = {EPS.name: numbers.term(eps)}
        at = {name: substitute(x, small) for name, x in values.items()}
        moves = self._has_eps or any(at[x] != values[x] for x in values.keys() - self._idle)
        if not (found := self.solved(at | small if self._has_eps else at, FINE)):
            return None
        with suppress(GaveUp):
            laws = extreme_laws(found[0], eps**2 if moves else eps, beside=beside, spread=spread)
            return None if laws is None else Path(Model({}, laws))
        return None

    def _path(self, values: Values, laws: Mapping[str, Population]) -> Path:
        own, others = self._split(values)
        model = self.model.overlaid(
            Model({}, {k: with_everyone(x) for k, x in laws.items()}, values=own)
        )
        return Path(model.plainly_filled(), others)
