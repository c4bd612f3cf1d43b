"""Numbers, truths, sets, formulas and curves in one model."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from verify._api.inputs import Expression, as_text, as_values, seconds, symbols_in, whole
from verify._api.models import Model, lowered
from verify._api.sympy_forms import from_term
from verify._check import workers
from verify._check.settings import TIMEOUT
from verify._check.validity import validate, with_any_rate
from verify._check.values import Answer, Symbolic, answers, prepared
from verify._core import evidence
from verify._core.claim import Claim
from verify._core.dependencies import VALUES, needs
from verify._core.errors import InputError, Place
from verify._core.terms import Node, Statement, Term
from verify._core.tree import free
from verify._derive import printing
from verify._inspect import curves
from verify._report import numbers

Values = Mapping[Any, Expression]
_DIGITS = 15


class Value:
    """A number that certainly lies in [lower, upper], with a formula for it if one is known.

    If the expression is undefined, or could not be evaluated, both bounds are None and `reason`
    says why.
    """

    __slots__ = ("_digits", "_found")

    def __init__(self, found: Answer, digits: int) -> None:
        assert isinstance(found, evidence.Value | evidence.NoValue | evidence.Undecided)
        self._found, self._digits = found, digits

    @property
    def lower(self) -> Fraction | float | None:
        """A fraction, or an infinite float."""
        return self._found.lower if isinstance(self._found, evidence.Value) else None

    @property
    def upper(self) -> Fraction | float | None:
        return self._found.upper if isinstance(self._found, evidence.Value) else None

    @property
    def exact(self) -> sympy.Expr | None:
        """The number in sympy: `nan` if it is undefined, and None if no formula is known."""
        if isinstance(self._found, evidence.NoValue):
            return sympy.nan
        term = numbers.formula(self._found) if isinstance(self._found, evidence.Value) else None
        return None if term is None else from_term(term, {})

    @property
    def reason(self) -> str | None:
        return None if isinstance(self._found, evidence.Value) else self._found.reason

    def __float__(self) -> float:
        if self.lower is None or self.upper is None:
            return math.nan
        return float((self.lower + self.upper) / 2)

    def __repr__(self) -> str:
        if isinstance(self._found, evidence.Undecided):
            return f"unknown ({self._found.reason})"
        return numbers.number(self._found, self._digits).removeprefix("= ").removeprefix("is ")

    def _repr_latex_(self) -> str | None:
        if not isinstance(self._found, evidence.Value) or (exact := self.exact) is None:
            return None
        rough = numbers.approximate(self._found, self._digits)
        near = "" if exact.is_Integer or exact.is_infinite else rf" \approx {rough}"
        return rf"$\displaystyle {printing.formula(exact).latex}{near}$"


@dataclass(frozen=True)
class Interval:
    """A connected set of numbers. A single point has equal, closed ends."""

    lower: Value
    upper: Value
    lower_closed: bool
    upper_closed: bool


def evaluate(
    model: Model,
    expression: Expression,
    /,
    *,
    at: Values | None = None,
    digits: int = _DIGITS,
    timeout: float = TIMEOUT,
) -> Value:
    """The value of an expression, exactly or within certified bounds.

    `at` gives a value to each parameter and free variable: `at={"t": "3/4"}`.
    """
    digits = whole("digits", digits, 1, 10_000)
    claim, term = _prepared(model, expression, at, Term)
    found = _answer(claim, term, timeout, digits)
    if isinstance(found, Symbolic):
        names = " and ".join(sorted({*claim.open_parameters, *free(term)} - {*claim.model.values}))
        raise InputError(f"set {names} with at=, or ask verify.formula for a formula")
    return Value(found, digits)


def formula(
    model: Model, expression: Expression, /, *, at: Values | None = None, timeout: float = TIMEOUT
) -> sympy.Expr | None:
    """A closed form in the free variables and unset parameters, or None if none was found."""
    found = _answer(*_prepared(model, expression, at, Term), timeout)
    if isinstance(found, Symbolic):
        own = symbols_in([expression, at])
        return from_term(found.term, {**model._symbols, **own}) if found.closed else None
    return Value(found, _DIGITS).exact


def holds(
    model: Model, statement: Expression, /, *, at: Values | None = None, timeout: float = TIMEOUT
) -> bool | None:
    """Whether a statement is true in the model, or None if that could not be decided."""
    claim, node = _prepared(model, statement, at, Statement)
    if variables := _unset(claim, node):
        raise InputError(f"set {variables[0]} with at=, bind it with forall, or use verify.where")
    found = _answer(claim, node, timeout)
    return None if isinstance(found, evidence.Undecided) else isinstance(found, evidence.Holds)


def where(
    model: Model, statement: Expression, /, *, at: Values | None = None, timeout: float = TIMEOUT
) -> tuple[Interval, ...] | None:
    """Where a statement is true, in order, or None if that could not be decided. It has one free
    variable, which ranges over the span, or one parameter that isn't set."""
    claim, node = _prepared(model, statement, at, Statement)
    if not _unset(claim, node):
        raise InputError("the statement has no free variable or parameter: use verify.holds")
    if not isinstance(found := _answer(claim, node, timeout), tuple):
        return None
    return tuple(
        Interval(Value(x.lower, _DIGITS), Value(x.upper, _DIGITS), x.lower_closed, x.upper_closed)
        for x in found
    )


def curve(
    model: Model,
    expression: Expression,
    /,
    *,
    at: Values | None = None,
    points: int = 200,
    timeout: float = TIMEOUT,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Arrays x and y for plotting an expression in one variable over the span, or over the part
    of an unbounded one that holds most people.

    A `nan` stands between continuous pieces, so that a jump is drawn as a jump. The floats are
    not certified. It raises TimeoutError if it has to be stopped.
    """
    claim, term = _prepared(model, expression, at, Term)
    variables = sorted(free(term) - {*claim.parameters})
    if unset := [*claim.open_parameters, *variables[1:]]:
        raise InputError(f"a curve has one variable: set {' and '.join(unset)} with at=")
    if needs(term, claim.model) or not with_any_rate(claim.model).is_given:
        raise InputError(
            "a curve needs a model whose costs and laws are all given, and any rate that it uses"
        )
    task = partial(_points, claim, term, [*variables, "t"][0], whole("points", points, 2, 10**6))
    found = workers.run_one(task, timeout=seconds(timeout))
    if isinstance(found, workers.Stopped):
        raise TimeoutError(f"no curve: {found.reason}")
    return np.array(found[0], dtype=np.float64), np.array(found[1], dtype=np.float64)


def _unset(claim: Claim, node: Node) -> list[str]:
    used = (each for each in claim.open_parameters if VALUES in needs(node, claim.model, [each]))
    return [*sorted(free(node) - {*claim.parameters}), *used]


def _points(claim: Claim, term: Any, variable: str, points: int) -> tuple[list[float], list[float]]:
    validate(claim)
    arcs = curves.curve(term, variable, with_any_rate(claim.model), points=points)
    xs = [x for arc in arcs for x in (*arc.xs, arc.xs[-1])]
    return xs[:-1], [y for arc in arcs for y in (*arc.ys, math.nan)][:-1]


def _prepared(model: Model, asked: Expression, at: Values | None, kind: Any) -> tuple[Claim, Node]:
    text = as_text(asked, "expression")
    claim, (node,) = prepared(lowered(model), [text], as_values(at))
    if not isinstance(node, kind):
        statement = "this is a statement: use verify.holds or verify.where"
        cause = statement if kind is Term else "this is not a statement: use verify.evaluate"
        raise InputError(cause, Place(key=text))
    return claim, node


def _answer(claim: Claim, node: Node, timeout: float, digits: int = _DIGITS) -> Answer:
    return answers(claim, [node], digits=digits, timeout=seconds(timeout), jobs=1)[0]
