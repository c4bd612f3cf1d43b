"""The calculus that sympy lacks: integrals against a law, sums over jumps and one-sided values."""

from collections.abc import Collection
from typing import Literal

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter

from verify._symbolic.bridge import RECORDS, Expr

_ENTIRE = (sp.Add, sp.Mul, sp.Min, sp.Max, *(f for f in RECORDS if RECORDS[f].domain == "line"))
_ON_POSITIVES = (sp.Pow, *(f for f in RECORDS if RECORDS[f].domain == "positive"))
_CONTINUOUS_WHERE_FINITE = (*_ENTIRE, sp.Pow, *(f for f in RECORDS if RECORDS[f].is_lipschitz))


class OneSided(sp.Limit):  # type: ignore[misc]
    """A limit that is known to be a number, so that it can be compared and moved in a product."""

    is_commutative = True
    is_extended_real = True

    def doit(self, **hints: object) -> Expr:
        """Leave unevaluated what sympy gets wrong: limits of unknown functions, and at jumps."""
        return self if self.args[0].has(AppliedUndef, sp.Piecewise) else super().doit(**hints)


class Indicator(sp.Expr):  # type: ignore[misc]
    """1 where the condition holds, and else 0.

    sympy would lift a `Piecewise` out of an integral in a condition, bound variable and all.
    """

    is_commutative = True
    is_nonnegative = True

    def __new__(cls, condition: Expr) -> Expr:
        if condition in (sp.true, sp.false):
            return sp.Integer(bool(condition))
        return super().__new__(cls, condition)

    def _eval_derivative(self, _variable: Expr) -> Expr:
        return sp.S.Zero

    def _latex(self, printer: LatexPrinter) -> str:
        return rf"\mathbf{{1}}\left[{printer._print(self.args[0])}\right]"


class _RealAbs(sp.Function):  # type: ignore[misc]
    """`Abs` with a real derivative. sympy's is complex unless it knows the argument to be real."""

    is_extended_real = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return _FlatSign(self.args[0])


class _FlatSign(sp.Function):  # type: ignore[misc]
    """`sign` with the derivative 0. sympy's has a Dirac delta."""

    is_extended_real = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return sp.S.Zero


class _OverPeople(sp.Expr):  # type: ignore[misc]
    """An operator with the arguments (body, variable, lower, upper, ...), binding the variable."""

    is_commutative = True
    is_extended_real = True
    body = property(lambda self: self.args[0])
    variable = property(lambda self: self.args[1])
    lower = property(lambda self: self.args[2])
    upper = property(lambda self: self.args[3])

    def __new__(cls, *args: Expr) -> Expr:
        return super().__new__(cls, *sp.Tuple(*args))

    @property
    def free_symbols(self) -> set[Expr]:
        return set().union(*(each.free_symbols for each in self.args)) - {self.variable}


class Stieltjes(_OverPeople):
    """`Stieltjes(h, l, a, b, F(l), a_included, b_included)` is the integral of h dF from a to b."""

    cdf = property(lambda self: self.args[4].func)
    lower_closed = property(lambda self: bool(self.args[5]))
    upper_closed = property(lambda self: bool(self.args[6]))

    def of(self, body: Expr) -> Expr:
        """The integral of another body, with its constant factor in front."""
        constant, rest = constant_factor(body, self.variable)
        return constant * Stieltjes(rest, *self.args[1:])

    def _latex(self, printer: LatexPrinter) -> str:
        body, lower, upper, law = map(printer._print, (self.body, *self.args[2:5]))
        opening, closing = "[" if self.lower_closed else "(", "]" if self.upper_closed else ")"
        return rf"\int_{{{opening}{lower}, {upper}{closing}}} \left({body}\right)\,d{law}"

    def against(self, cdf: Expr) -> Expr:
        return Stieltjes(*self.args[:4], cdf(self.variable), *self.args[5:])


class Jumps(_OverPeople):
    """`Jumps(e, x, a, b, h(x))` is the sum of e over the points a < x < b at which h jumps."""

    jumping = property(lambda self: self.args[4])

    def _latex(self, printer: LatexPrinter) -> str:
        body, x, lower, upper = map(printer._print, self.args[:4])
        return rf"\sum_{{\text{{jumps}}\;{lower} < {x} < {upper}}} \left({body}\right)"


def constant_factor(body: Expr, variable: Expr) -> tuple[Expr, Expr]:
    """The factor that doesn't depend on the variable, and the rest, with `t − l` for `l − t`."""
    constant, rest = tidy(body).as_independent(variable, as_Add=False)
    for cases in (each for each in sp.Mul.make_args(constant) if isinstance(each, sp.Piecewise)):
        if all(value.could_extract_minus_sign() for value, _ in cases.args):
            turned = sp.Piecewise(*((-value, test) for value, test in cases.args))
            constant = constant.xreplace({cases: -turned})
    for factor in sp.Mul.make_args(rest):
        other = variable - factor
        if factor.is_Add and other.is_Symbol:
            return -constant, rest / factor * (other - variable)
    return constant, rest


def tidy(expr: Expr) -> Expr:
    """Take common factors out of sums, without looking inside limits and derivatives."""
    hidden = {each: sp.Dummy(real=True) for each in expr.atoms(sp.Limit, sp.Derivative, sp.Subs)}
    factored = sp.factor_terms(expr.xreplace(hidden), sign=False)
    return factored.xreplace({dummy: each for each, dummy in hidden.items()})


def is_cost(expr: Expr) -> bool:
    return isinstance(expr, AppliedUndef) and hasattr(expr, "cost_owner")


def is_own_cost(expr: Expr, person: Expr) -> bool:
    """Whether this is what the person pays to reach a threshold that is the same for everyone."""
    return is_cost(expr) and expr.args[0] == person and not expr.args[1].has(person)


def slope(expr: Expr, variable: Expr) -> Expr:
    """The derivative between the jumps, which the rules sum separately, so it has no Dirac delta.

    At a tie in a `min` or `max`, exactly one side counts.
    """

    def indicator(step: Expr) -> Expr:
        excess = step.args[0]
        high = sp.Add(*(x for x in sp.Add.make_args(excess) if not x.could_extract_minus_sign()))
        low = high - excess
        test = low < high if excess.could_extract_minus_sign() else low <= high
        return Indicator(test)

    found = sp.diff(expr.replace(sp.Abs, _RealAbs).replace(sp.sign, _FlatSign), variable)
    found = found.replace(_RealAbs, sp.Abs).replace(_FlatSign, sp.sign)
    found = found.replace(lambda each: isinstance(each, sp.Heaviside), indicator)
    return found.replace(lambda each: each.is_Mul, lambda each: sp.powsimp(each, combine="exp"))


def value_at(expr: Expr, variable: Expr, point: Expr) -> Expr:
    """Substitute so that a partial derivative stays partial, whatever the point depends on."""
    partials = {
        each: sp.Subs(each, variable, point)
        for each in expr.atoms(sp.Derivative)
        if each.has(variable)
    }
    return expr.xreplace({**partials, variable: point})


def one_sided(
    expr: Expr, variable: Expr, point: Expr, side: Literal["-", "+"], finite: Collection[Expr] = ()
) -> Expr:
    """The limit from one side, taken inside as many continuous operations as is certainly right.

    `finite` holds subexpressions whose limits may be taken to be finite.
    """
    if is_finite_at(expr, variable, point):
        return expr.xreplace({variable: point})
    if isinstance(expr, _CONTINUOUS_WHERE_FINITE) and is_bounded(expr, variable, finite):
        return expr.func(*(one_sided(each, variable, point, side, finite) for each in expr.args))
    return OneSided(expr, variable, point, side)


def _operands(expr: Expr, variable: Expr) -> list[Expr]:
    """The arguments of which the expression is a continuous function wherever it is finite."""
    if isinstance(expr, sp.Piecewise) and not any(test.has(variable) for _, test in expr.args):
        return [value for value, _ in expr.args]
    return list(expr.args) if isinstance(expr, _CONTINUOUS_WHERE_FINITE) else []


def is_finite_at(expr: Expr, variable: Expr, point: Expr) -> bool:
    """Whether the expression is an explicit formula that is finite, so continuous, at the point."""
    if expr == variable or not expr.has(variable):
        return True
    operands = _operands(expr, variable)
    if not operands or not all(is_finite_at(each, variable, point) for each in operands):
        return False
    value = expr.xreplace({variable: point})
    powers_of_zero = any(each.base.is_zero for each in value.atoms(sp.Pow))
    return not powers_of_zero and not value.has(sp.nan, sp.zoo, sp.oo, -sp.oo)


def is_bounded(expr: Expr, person: Expr, finite: Collection[Expr] = ()) -> bool:
    """Whether its shape alone bounds the expression. Unknown costs and functions are bounded."""
    if (
        expr == person
        or expr in finite
        or isinstance(expr, Indicator | sp.sign)
        or not expr.has(person)
    ):
        return True
    if isinstance(expr, sp.Piecewise):
        return all(is_bounded(value, person, finite) for value, _ in expr.args)
    if not all(is_bounded(each, person, finite) for each in expr.args):
        return False
    if isinstance(expr, AppliedUndef):
        return not hasattr(expr, "opaque")
    if isinstance(expr, sp.Pow) and expr.exp.is_nonnegative and not expr.exp.has(person):
        return True
    if isinstance(expr, _ON_POSITIVES):
        costs = {each: sp.Dummy(nonnegative=True) for each in expr.find(is_cost)}
        return bool(expr.args[0].xreplace(costs).is_positive)
    return isinstance(expr, _ENTIRE)


def is_bounded_far_out(expr: Expr, person: Expr) -> bool:
    """Whether it stays bounded however far the person is, as an unknown cost does."""
    hidden = {each: sp.Dummy(nonnegative=True) for each in expr.find(is_cost)}
    return is_bounded(expr, person) and not expr.xreplace(hidden).has(person)


def is_opaque(expr: Expr, person: Expr) -> bool:
    """Whether the person enters through a bare name, of which not even the regularity is known."""
    return any(hasattr(each, "opaque") and each.has(person) for each in expr.atoms(AppliedUndef))


def sources_of_jumps(expr: Expr, person: Expr) -> set[Expr]:
    """The subexpressions that may jump. Wherever none of them does, a finite whole doesn't."""
    if expr == person or not expr.has(person):
        return set()
    if operands := _operands(expr, person):
        return set().union(*(sources_of_jumps(each, person) for each in operands))
    return {expr}


def in_order(exprs: Collection[Expr]) -> list[Expr]:
    """The expressions in an order that is the same in every process."""
    return sorted(exprs, key=sp.default_sort_key)
