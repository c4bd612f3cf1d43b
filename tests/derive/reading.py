"""Read a derived formula in a given model, by quadrature and finite differences.

This shares nothing with the rules or the evaluator: a model here is plain Python functions.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import mpmath
import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from verify._derive.sympy_extensions import Indicator, Jumps, Stieltjes

mp = mpmath.mp.clone()
mp.dps = 90
NEAR, STEP = mp.mpf(10) ** -16, mp.mpf(10) ** -26
NODES = [(mp.mpf(x), mp.mpf(w)) for x, w in zip(*np.polynomial.legendre.leggauss(4), strict=True)]
PLAIN = {sp.Add: lambda *x: sum(x), sp.Mul: lambda *x: mp.fprod(x), sp.Pow: mp.power}
PLAIN |= {sp.Min: min, sp.Max: max, sp.Abs: abs, sp.sign: mp.sign, sp.exp: mp.exp, sp.log: mp.log}
PLAIN |= {sp.And: lambda *x: all(x), sp.Or: lambda *x: any(x), Indicator: int}


def real(number):
    number = Fraction(str(number))
    return mp.mpf(number.numerator) / number.denominator


@dataclass(frozen=True)
class Law:
    """Half a density (power + 1)*l^power and half atoms, or all density."""

    power: int
    atoms: tuple[str, ...] = ()

    @property
    def text(self):
        if not self.atoms:
            return f"Beta({self.power + 1}, 1)"
        atoms = (f"1/{2 * len(self.atoms)}*Atom({at})" for at in self.atoms)
        return " + ".join([f"1/2*Beta({self.power + 1}, 1)", *atoms])

    def moment(self, order, x):
        """The integral of l^order over the people with l <= x."""
        n = self.power + 1
        smooth = n * x ** (n + order) / (n + order)
        if not self.atoms:
            return smooth
        points = [at**order for at in map(real, self.atoms) if at <= x + STEP**3]
        return (smooth + mp.fsum(points) / len(self.atoms)) / 2


@dataclass(frozen=True)
class Cost:
    """`formula` is for l < t. `breaks(t)` lists where it jumps, bends or passes through 1."""

    text: str
    formula: Callable
    breaks: Callable = lambda t: []


class Reading:
    def __init__(self, derivation, cost, laws, names):
        self.cost, self.laws, self.names = cost, laws, names
        equations = [each.expression for each, _ in derivation.notation]
        self.equations = [each for each in equations if isinstance(each, sp.Eq)]

    def __call__(self, expr, at):
        match expr:
            case sp.Rational():
                return mp.mpf(expr.p) / expr.q
            case sp.Symbol():
                return at[expr.name] if expr.name in at else self.names[expr.name](at)
            case sp.Rel():
                # Points that are equal on paper may differ in the last digits.
                excess = self(expr.lhs, at) - self(expr.rhs, at)
                return bool(expr.func(0 if abs(excess) < STEP**3 else int(mp.sign(excess)), 0))
            case sp.Piecewise():
                return next(
                    self(x, at) for x, test in expr.args if test is sp.true or self(test, at)
                )
            case sp.Limit():
                body, variable, point, side = expr.args
                near = self(point, at) + (NEAR if str(side) == "+" else -NEAR)
                return self(body, {**at, variable.name: near})
            case sp.Subs():
                points = zip(expr.variables, expr.point, strict=True)
                return self(expr.expr, {**at, **{x.name: self(point, at) for x, point in points}})
            case sp.Derivative():
                return self.derivative(expr.expr, expr.variables, at)
            case sp.Integral():
                variable, lower, upper = expr.limits[0]
                return self.integral(
                    lambda x: self(expr.function, {**at, variable.name: x}), lower, upper, at
                )
            case Stieltjes():
                return self.stieltjes(expr, at)
            case Jumps():
                return self.jumps(expr, at)
            case AppliedUndef():
                return self.applied(expr, at)
        return PLAIN[expr.func](*(self(each, at) for each in expr.args))

    def derivative(self, body, variables, at):
        if not variables:
            return self(body, at)
        first, *rest = variables
        if not first.is_Symbol:
            x = sp.Symbol("inner")
            return self.derivative(
                body.xreplace({first: x}), [x, *rest], {**at, x.name: self(first, at)}
            )
        up, down = ({**at, first.name: at[first.name] + step} for step in (STEP, -STEP))
        return (self.derivative(body, rest, up) - self.derivative(body, rest, down)) / (2 * STEP)

    def breaks(self, at):
        thresholds = [at[name] for name in "tu" if name in at]
        atoms = [real(x) for law in self.laws.values() for x in law.atoms]
        return [*(x for t in thresholds for x in self.cost.breaks(t)), *thresholds, *atoms]

    def inner(self, lower, upper, at):
        lower, upper = self(lower, at), self(upper, at)
        found = {
            mp.nstr(x, 60): x for x in self.breaks(at) if lower + STEP**3 < x < upper - STEP**3
        }
        return [lower, *sorted(found.values()), upper]

    def integral(self, function, lower, upper, at):
        return mp.fsum(
            (b - a) / 2 * weight * function((a + b) / 2 + (b - a) / 2 * node)
            for a, b in pairwise(self.inner(lower, upper, at))
            for node, weight in NODES
        )

    def stieltjes(self, expr, at):
        def body(x):
            return self(expr.body, {**at, expr.variable.name: x})

        def cdf(x):
            return self(expr.args[4], {**at, expr.variable.name: x})

        def density(x):
            return (cdf(x + NEAR) - cdf(x - NEAR)) / (2 * NEAR)

        lower, *points, upper = self.inner(expr.lower, expr.upper, at)
        points += [lower] * expr.lower_closed + [upper] * (expr.upper_closed and lower < upper)
        masses = ((x, cdf(x) - cdf(x - STEP**2)) for x in points)
        atoms = mp.fsum(body(x) * mass for x, mass in masses if abs(mass) > NEAR)
        return atoms + self.integral(lambda x: body(x) * density(x), expr.lower, expr.upper, at)

    def jumps(self, expr, at):
        def value(part, x):
            return self(part, {**at, expr.variable.name: x})

        def is_jump(x):
            sides = [value(expr.jumping, x + step) for step in (-NEAR, 0, NEAR)]
            return max(sides) - min(sides) > 1e-9

        points = self.inner(expr.lower, expr.upper, at)[1:-1]
        return mp.fsum(value(expr.body, x) for x in points if is_jump(x))

    def applied(self, expr, at):
        name, arguments = expr.func.__name__, [self(each, at) for each in expr.args]
        if name == "c":
            l, t = arguments
            return self.cost.formula(l, t) if l < t - STEP**3 else mp.zero
        if name == "v":
            pairs = zip(self.cost.breaks(at["t"]), self.cost.breaks(at["t"] + STEP), strict=True)
            return next((after - x) / STEP for x, after in pairs if abs(x - arguments[0]) < NEAR)
        if name in self.names:
            return self.names[name](*arguments)
        if name.startswith("F"):
            law, order = self.laws[name[-1] if name[-1] in "ab" else ""], int("all" not in name)
            return law.moment(order, *arguments) / law.moment(order, mp.one)
        for equation in self.equations:
            if equation.lhs.func == expr.func:
                return self(equation.rhs, {**at, equation.lhs.args[0].name: arguments[0]})
            if equation.lhs.args[0].func == expr.func:
                return self.root(equation, at)
        raise KeyError(name)

    def root(self, equation, at):
        t, level = self(equation.lhs.args[1], at), self(equation.rhs, at)
        (root,) = (x for x in self.cost.breaks(t) if abs(self.cost.formula(x, t) - level) < NEAR)
        return root
