"""The elementary functions: one record each, with all that the engines may assume of it.

A field that is left out says nothing, and an engine that needs it refuses. An engine may also
know the algebra of some functions by name, such as exp(a + b) = exp(a)*exp(b).

Formulas are terms in the argument `X` and the value `Y`. `tests/core/test_functions.py` checks
every field against mpmath.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Literal

from verify._core.build import (
    FALSE,
    HALF,
    ONE,
    OO,
    TRUE,
    UNDEFINED,
    ZERO,
    add,
    between,
    compare,
    div,
    implies,
    mul,
    neg,
    num,
    power,
    sub,
)
from verify._core.terms import Call, Max, Pi, Statement, Term, Var
from verify._core.tree import N, substitute

X, Y = Var("x"), Var("y")


@dataclass(frozen=True, eq=False)
class Elementary:
    """A function of one real argument, which `Call(name, argument)` applies."""

    name: str
    arb: str | None = None
    """The method of python-flint's `arb`, `acb` and `arb_series` that encloses it."""
    sympy: str | None = None
    math: str | None = None
    """Its name in `math`, and in numpy if numpy has it. Floats only draw and propose."""
    latex: str | None = None

    domain: Literal["line", "positive"] | None = None
    """Where it is finite, continuous, and analytic but for finitely many kinks of finite slope.
    It may have values elsewhere, as gamma does."""
    analytic: bool = False
    """Whether it is analytic wherever it is finite."""
    branch_points: float = 0
    """A height h such that its only branch cuts lie on the imaginary axis, beyond ih and -ih."""
    limits: tuple[Term, Term] | None = None
    """Its values at -oo and oo."""

    definition: Term | None = None
    """A formula for it on the line, in which the evaluator and the closed forms then compute."""
    derivative: Term | None = None
    """It holds wherever the function is finite. Here and in `definition` and `tail`, each
    denominator and each base of a root is positive."""
    tail: Term | None = None
    """A bound on how far its values at x and -x are from its limits, for x > 0."""

    increasing: bool = False
    """Whether it is strictly increasing wherever it is finite."""
    curvature: Literal["convex", "concave"] | None = None
    parity: Literal["even", "odd"] | None = None
    bound: Term | None = None
    """A constant that its absolute value never exceeds."""
    values: Mapping[Fraction | int, Term] = field(default_factory=dict)
    inequalities: tuple[Statement, ...] = ()
    """Whatever else is true wherever `X` and `Y` are finite."""
    digits: Callable[[float], float] | None = None
    """About how many digits a value has, for a function that grows fast enough to need a limit."""

    def at(self, formula: N, argument: Term) -> N:
        """A formula of the record, for the function of this argument."""
        return substitute(formula, {X.name: argument, Y.name: Call(self.name, argument)})

    def is_continuous_at(self, argument: Term) -> Statement:
        """A condition for it to be finite and continuous at a finite argument."""
        if self.domain is None:
            return FALSE
        return TRUE if self.domain == "line" else compare("<", ZERO, argument)

    @property
    def is_analytic_on_line(self) -> bool:
        return self.domain == "line" and self.analytic

    @property
    def is_lipschitz(self) -> bool:
        """Whether it is locally Lipschitz wherever it is finite."""
        return self.analytic or self.domain == "line"

    @cached_property
    def root(self) -> Fraction | int | None:
        """A number r such that the function has the sign of x - r."""
        return next((x for x, y in self.values.items() if y == ZERO and self.increasing), None)

    @cached_property
    def facts(self) -> tuple[Statement, ...]:
        """The inequalities, and those that follow from the other fields."""
        found = list(self.inequalities)
        if self.bound:
            # An increasing function on the line never reaches a bound.
            within = _lt if self.increasing and self.domain == "line" else _le
            found += [within(neg(self.bound), Y), within(Y, self.bound)]
        for x, y in self.values.items() if self.increasing else ():
            for below in (_le, _lt):
                found.append(implies(below(X, num(x)), below(Y, y)))
                found.append(implies(below(num(x), X), below(y, Y)))
        return tuple(found)


def _lt(left: Term, right: Term) -> Statement:
    return compare("<", left, right)


def _le(left: Term, right: Term) -> Statement:
    return compare("<=", left, right)


_TWO, _RIGHT_ANGLE = num(2), mul(HALF, Pi())
_BELL = Call("exp", neg(mul(X, X)))

_RECORDS = (
    Elementary(
        "exp",
        arb="exp",
        sympy="exp",
        math="exp",
        latex=r"\exp",
        domain="line",
        analytic=True,
        branch_points=math.inf,
        limits=(ZERO, OO),
        derivative=Y,
        increasing=True,
        curvature="convex",
        values={0: ONE},
        inequalities=(
            _lt(ZERO, Y),
            _le(add(ONE, X), Y),
            implies(compare("!=", X, ZERO), _lt(add(ONE, X), Y)),
        ),
        digits=lambda x: abs(x) / math.log(10),
    ),
    Elementary(
        "log",
        arb="log",
        sympy="log",
        math="log",
        latex=r"\log",
        domain="positive",
        analytic=True,
        limits=(UNDEFINED, OO),
        derivative=div(ONE, X),
        increasing=True,
        curvature="concave",
        values={1: ZERO},
        inequalities=(
            between(sub(ONE, div(ONE, X)), Y, sub(X, ONE)),
            implies(compare("!=", X, ONE), _lt(Y, sub(X, ONE))),
            implies(compare("!=", X, ONE), _lt(sub(X, ONE), mul(X, Y))),
        ),
    ),
    Elementary(
        "erf",
        arb="erf",
        sympy="erf",
        math="erf",
        domain="line",
        analytic=True,
        branch_points=math.inf,
        limits=(neg(ONE), ONE),
        derivative=div(mul(_TWO, _BELL), power(Pi(), HALF)),
        tail=_BELL,
        increasing=True,
        parity="odd",
        bound=ONE,
        values={0: ZERO},
    ),
    Elementary(
        "gamma",
        arb="gamma",
        sympy="gamma",
        math="gamma",
        latex=r"\Gamma",
        domain="positive",
        analytic=True,
        branch_points=math.inf,
        limits=(UNDEFINED, OO),
        inequalities=(implies(_le(ZERO, X), _lt(ZERO, Y)),),
        digits=lambda x: abs(x) * math.log10(abs(x) / math.e) if abs(x) > 3 else 0,
    ),
    Elementary(
        "sin",
        arb="sin",
        sympy="sin",
        math="sin",
        latex=r"\sin",
        domain="line",
        analytic=True,
        branch_points=math.inf,
        limits=(UNDEFINED, UNDEFINED),
        derivative=Call("cos", X),
        parity="odd",
        bound=ONE,
        inequalities=(implies(between(ZERO, X, Pi()), _le(ZERO, Y)),),
    ),
    Elementary(
        "cos",
        arb="cos",
        sympy="cos",
        math="cos",
        latex=r"\cos",
        domain="line",
        analytic=True,
        branch_points=math.inf,
        limits=(UNDEFINED, UNDEFINED),
        derivative=neg(Call("sin", X)),
        parity="even",
        bound=ONE,
        inequalities=(implies(between(neg(_RIGHT_ANGLE), X, _RIGHT_ANGLE), _le(ZERO, Y)),),
    ),
    Elementary(
        "abs",
        arb="__abs__",
        sympy="Abs",
        math="fabs",
        domain="line",
        limits=(OO, OO),
        inequalities=(_le(ZERO, Y), compare("==", Y, Max(X, neg(X)))),
    ),
    Elementary(
        "atan",
        arb="atan",
        sympy="atan",
        math="atan",
        latex=r"\arctan",
        domain="line",
        analytic=True,
        branch_points=1,
        limits=(neg(_RIGHT_ANGLE), _RIGHT_ANGLE),
        derivative=div(ONE, add(ONE, mul(X, X))),
        tail=div(ONE, X),
        increasing=True,
        parity="odd",
        bound=_RIGHT_ANGLE,
        values={0: ZERO, 1: div(Pi(), num(4))},
        inequalities=(implies(_lt(ZERO, X), _lt(Y, X)), implies(_lt(X, ZERO), _lt(X, Y))),
    ),
    Elementary(
        "tanh",
        arb="tanh",
        sympy="tanh",
        math="tanh",
        latex=r"\tanh",
        domain="line",
        analytic=True,
        limits=(neg(ONE), ONE),
        definition=sub(ONE, div(_TWO, add(ONE, Call("exp", mul(_TWO, X))))),
        derivative=sub(ONE, mul(Y, Y)),
        increasing=True,
        parity="odd",
        bound=ONE,
        values={0: ZERO},
        inequalities=(implies(_lt(ZERO, X), _lt(Y, X)), implies(_lt(X, ZERO), _lt(X, Y))),
    ),
)
FUNCTIONS = {record.name: record for record in _RECORDS}
