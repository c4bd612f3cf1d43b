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
from verify._evaluate.exact.measures import Multiple
from verify._evaluate.exact.space import Space
from verify._evaluate.submodels import Memory, context, names_in
from verify._semantics.budget import Budget, GaveUp, Unsupported

if TYPE_CHECKING:
    from verify._evaluate.exact.interpreter import Interpreter

T = TypeVar("T")

_STEPS_A_SCORE = 40
_MEASURES: Memory[Multiple | GaveUp] = Memory(1024)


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
        lo, hi = self.model.span
        self.span, self.allowance = (ring.rational(lo), ring.rational(hi)), self.steps
        self.span_key = lo.as_integer_ratio(), hi.as_integer_ratio()
        for population in self.model.populations.values():
            if isinstance(population.law, Table):
                self.allowance += _STEPS_A_SCORE * len(population.law.scores)

    def start(self) -> Interpreter:
        return self.interpreter(self, Space(Budget(self.allowance)))

    def alone(self, owner: str, cost: Term, steps: int) -> Setting:
        """One with nothing but this cost."""
        model = Model({owner: cost}, {}, span=self.model.span)
        return Setting(model, steps, self.interpreter)

    def remembered(self, key: Hashable, compute: Callable[[Interpreter], T]) -> T:
        """Something that depends on no swept variable. It has a budget of its own, so that what
        was asked before makes no difference to an answer."""
        if (found := self._results.get(key)) is None:
            found = self._results[key] = self._attempt(compute)
        if isinstance(found, GaveUp):
            raise type(found)(*found.args)
        result: T = found
        return result

    def summands(self, node: Mean, *, split: bool = True) -> list[tuple[Multiple, Term]]:
        """Integrals whose sum is the mean. There are none if it is over nobody."""
        model = self.model
        population = model.populations[node.law]
        if isinstance(population.law, Table):
            integrals = tables.summands(population.law, model.span, node, split)
            return [((ring.ONE, measure), body) for measure, body in integrals]
        if self.varied and not self.varied.keys().isdisjoint(self._parameters_of(population)):
            raise Unsupported("it has a derivative in a parameter of a law")
        is_plain = not (model.values or model.functions)
        law = population if is_plain else context(model, costs=False, laws=[node.law])
        found = _MEASURES.get(
            (law, node.positives, self.steps, self.span_key),
            lambda: self._attempt(lambda run: laws.measure(run, population, node.positives)),
        )
        if isinstance(found, GaveUp):
            raise type(found)(*found.args)
        return [(found, node.body)]

    def _parameters_of(self, population: Population) -> frozenset[str]:
        bodies = (each.body for each in self.model.functions.values() if each.body)
        return names_in(population).union(*map(free, bodies))

    def _attempt(self, compute: Callable[[Interpreter], T]) -> T | GaveUp:
        try:
            return compute(replace(self, varied={}).start() if self.varied else self.start())
        except GaveUp as error:
            return error.with_traceback(None)
