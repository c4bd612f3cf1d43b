"""One model, and what has been worked out about it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from verify._core.model import Model, Population, Table
from verify._core.terms import Mean, Term
from verify._core.tree import free
from verify._evaluate.exact import laws, ring, tables
from verify._evaluate.exact.algebraic import Real
from verify._evaluate.exact.limits import Budget, Inexact
from verify._evaluate.exact.measures import Measure
from verify._evaluate.exact.space import Space
from verify._evaluate.memory import Memory, context

if TYPE_CHECKING:
    from verify._evaluate.exact.interpreter import Interpreter

T = TypeVar("T")

_STEPS_A_SCORE = 40
_MEASURES: Memory[tuple[Measure, Population]] = Memory(1024)


@dataclass(eq=False)
class Setting:
    """`varied` has the parameters in which a derivative is being taken. Nothing is remembered
    while it has any. One question may take `steps`, and more for each score of a table."""

    model: Model
    steps: int
    interpreter: Callable[[Setting, Space], Interpreter]
    varied: Mapping[str, Real] = field(default_factory=dict)
    _results: dict[Hashable, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.span = ring.rational(self.model.span[0]), ring.rational(self.model.span[1])
        given = [each.law for each in self.model.populations.values()]
        scores = sum([len(law.scores) for law in given if isinstance(law, Table)])
        self.allowance = self.steps + _STEPS_A_SCORE * scores

    def start(self) -> Interpreter:
        return self.interpreter(self, Space(Budget(self.allowance)))

    def of(self, model: Model) -> Setting:
        return Setting(model, self.steps, self.interpreter)

    def remembered(self, key: Hashable, compute: Callable[[Interpreter], T]) -> T:
        """Something that depends on no swept variable. It has a budget of its own, so that what
        was asked before makes no difference to an answer."""
        if (found := self._results.get(key)) is None:
            try:
                found = compute(replace(self, varied={}).start() if self.varied else self.start())
            except Inexact as error:
                found = error.with_traceback(None)
            self._results[key] = found
        if isinstance(found, Inexact):
            raise type(found)(*found.args)
        result: T = found
        return result

    def summands(self, node: Mean) -> list[tuple[Measure, Term]]:
        """Integrals whose sum is the mean. There are none if it is over nobody."""
        population = self.model.populations[node.law]
        if isinstance(population.law, Table):
            return tables.summands(population.law, self.model.span, node)
        if self.varied:
            own = Model({}, {"": population}, self.model.functions).formulas()
            if any(not free(formula).isdisjoint(self.varied) for formula in own):
                raise Inexact("it has a derivative in a parameter of a law")

        def shared(run: Interpreter) -> Measure:
            # Identity is far quicker than equality, and the entry keeps its population alive.
            is_plain = not (self.model.values or self.model.functions)
            law = id(population) if is_plain else context(self.model, costs=False, laws=[node.law])
            key = law, node.positives, self.steps
            return _MEASURES.get(
                key, lambda: (laws.measure(run, population, node.positives), population)
            )[0]

        return [(self.remembered((node.law, node.positives), shared), node.body)]
