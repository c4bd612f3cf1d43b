"""The exact interpreter's state and arithmetic, against which its methods for each binder are
written."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, mul
from typing import Any, Self, TypeVar

from flint import fmpq

from verify._core.model import Model, Span, Table
from verify._core.terms import Forall, Statement
from verify._evaluate.exact import calculus, ring
from verify._evaluate.exact.algebraic import Quantity, Real, plain, quotient
from verify._evaluate.exact.decomposition import Space
from verify._semantics.budget import Budget, GaveUp, Unsupported
from verify._semantics.interpreter import Interpreter

T = TypeVar("T")

_STEPS_A_SCORE = 40
_LARGEST_POWER = 5000
_LARGEST_RADICAL = 4


@dataclass(eq=False)
class Setting:
    """A model, a budget for each question about it, and the results so far.

    A question may take `steps`, and more for each score of a table. `varied` has the parameters in
    which a derivative is being taken, and nothing is remembered while it has any.
    """

    interpreter: type[ExactContext]
    model: Model
    steps: int
    varied: Mapping[str, Real] = field(default_factory=dict)
    _results: dict[Hashable, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.span, self.allowance = ends_of(self.model.span), self.steps
        for population in self.model.populations.values():
            if isinstance(population.law, Table):
                self.allowance += _STEPS_A_SCORE * len(population.law.scores)

    def start(self, steps: int | None = None) -> ExactContext:
        return self.interpreter(self, Space(Budget(steps or self.allowance)), {})

    def part(self, model: Model) -> Setting:
        """The one setting of a part of the model. It is a key for all that depends on that part."""
        return _shared(self.interpreter, model, self.steps)

    @property
    def blank(self) -> Setting:
        """The part that has only the span."""
        return _blank(self.interpreter, self.model.span, self.steps)

    def remembered(self, key: Hashable, compute: Callable[[ExactContext], T]) -> T:
        """A result that depends on no swept variable. It has a budget of its own, so that what
        was asked before makes no difference to an answer."""
        if (found := self._results.get(key)) is None:
            found = self._results[key] = self.attempt(compute)
        result: T = or_raise(found)
        return result

    def attempt(self, compute: Callable[[ExactContext], T]) -> T | GaveUp:
        """A result on a fresh budget, or else the reason for giving up, which can be cached too."""
        try:
            return compute(replace(self, varied={}).start() if self.varied else self.start())
        except GaveUp as reason:
            return reason.with_traceback(None)


_shared = lru_cache(maxsize=1024)(Setting)


@lru_cache(maxsize=16)
def _blank(interpreter: type[ExactContext], span: Span, steps: int) -> Setting:
    return Setting(interpreter, Model({}, {}, span=span), steps)


@lru_cache(maxsize=16)
def ends_of(span: Span) -> tuple[ring.End, ring.End]:
    return ring.end(span.lo), ring.end(span.hi)


def or_raise(attempted: T | GaveUp) -> T:
    if isinstance(attempted, GaveUp):
        raise type(attempted)(*attempted.args)
    return attempted


class ExactContext(Interpreter[Quantity]):
    """`env` has the bound variables, which may be symbols that `space` is sweeping."""

    zero, one = ring.ZERO, ring.ONE

    def __init__(self, setting: Setting, space: Space, env: Mapping[str, Quantity]) -> None:
        self.setting, self.model, self.space, self.env = setting, setting.model, space, env

    @abstractmethod
    def against_bound(self, statement: Forall, variable: str) -> Statement | None:
        """`forall u: f(u) <= level` as `sup f <= level`, where only the level has the variable."""

    @property
    def span(self) -> tuple[ring.End, ring.End]:
        return self.setting.span

    def at(self, point: Mapping[str, Quantity]) -> Self:
        """The same interpreter with values for more variables."""
        return type(self)(self.setting, self.space, {**self.env, **point})

    def bound(self, name: str, value: Quantity) -> Self:
        return type(self)(self.setting, self.space, {**self.env, name: value})

    def formula(self, /, **variables: Quantity) -> Self:
        return type(self)(self.setting, self.space, variables)

    def varied(self, name: str, value: Real) -> Self:
        setting = self.setting
        if name in self.model.values:
            setting = replace(setting, varied={**setting.varied, name: value})
        return type(self)(setting, self.space, {**self.env, name: value})

    def number(self, value: Fraction) -> fmpq:
        return ring.rational(value)

    def rational(self, value: Real) -> Fraction | None:
        return ring.fraction(number) if isinstance(number := plain(value), fmpq) else None

    def sign(self, value: Real) -> int:
        return self.space.sign(value)

    def finite_order(self, left: Real, right: Real) -> int:
        return self.space.compare(left, right)

    @staticmethod
    def finite_sum(values: Sequence[Real]) -> Real:
        return reduce(add, values) if values else ring.ZERO

    def finite_product(self, values: Sequence[Real]) -> Real:
        return reduce(mul, values) if values else ring.ONE

    def quotient(self, top: Real, bottom: Real) -> Real | None:
        return quotient(top, bottom) if self.space.sign(bottom) else None

    def whole_power(self, base: Real, exponent: int) -> Real | None:
        if abs(exponent) > _LARGEST_POWER:
            raise Unsupported("it has a very high power")
        raised = base ** abs(exponent) if exponent else ring.ONE
        return raised if exponent >= 0 else self.quotient(ring.ONE, raised)

    def positive_power(self, base: Real, exponent: Real) -> Quantity:
        if (number := self.rational(exponent)) is None or number.denominator > _LARGEST_RADICAL:
            raise Unsupported("it has a power whose exponent is not a simple fraction")
        equation = ring.GENERATORS[ring.UNKNOWN] ** number.denominator - base
        return self.power(calculus.solve(self.space, equation)[-1], fmpq(number.numerator))

    def elementary(self, name: str, argument: Real) -> Real:
        if name != "abs":
            raise Unsupported("it is not piecewise algebraic")
        return argument if self.space.sign(argument) >= 0 else -argument
