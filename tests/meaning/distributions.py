"""A law as it is written, by the manual's words: integrals against it, and its values."""

from functools import partial
from itertools import pairwise
from math import cosh, exp, inf

from flint import fmpq

from tests.meaning.integrals import Integrals, Weight
from tests.meaning.reals import (
    ONE,
    ZERO,
    CantTell,
    Varying,
    infinite,
    known,
    opaque,
    some,
)
from tests.meaning.scope import Scope
from tests.meaning.writing import parse, written
from verify._language.syntax import Product, Sum

LINE = (-inf, inf)
_POLYNOMIAL = {"Uniform": "1", "Beta": "(x - low)^(p - 1)*(high - x)^(q - 1)"}
_SMOOTH = {
    "Normal": (lambda z: exp(-z * z / 2), 12),
    "Logistic": (lambda z: cosh(min(abs(z), 600) / 2) ** -2, 80),
    "Exponential": (lambda z: exp(-z), 80),
}


class Distributions(Integrals):
    """A law is a text in `variable`, on a `span`. A subclass reads formulas."""

    def __init__(self):
        super().__init__()
        self.top = Scope({}, {})

    def read(self, node, scope):
        raise NotImplementedError

    def over(self, text, variable, span, function, scope):
        """The mean of `function` under the law."""
        scope, total = Scope({}, scope.parameters), ZERO
        for weight, law in self._components(text, scope):
            found = self._over_one(law, variable, span, function, scope)
            total = self.add(total, self.multiply(weight, found))
        return total

    def throughout(self, text, variable, test, scope):
        """Whether `test` holds at the atoms of a law on the line, and wherever it has a density."""
        scope = Scope({}, scope.parameters)
        laws = (law for _, law in self._components(text, scope))
        return some((partial(self._throughout, x, variable, test, scope) for x in laws), False)

    def _components(self, text, scope):
        if text == "any":
            raise CantTell("an unknown law")
        law = parse(text)
        for each in law.operands if isinstance(law, Sum) else [law]:
            if not isinstance(each, Product):
                yield ONE, each
                continue
            weight = self.read(Product(0, each.operands[:-1], each.operators[:-1]), scope)
            if self.sign(weight):
                yield weight, each.operands[-1]

    def _shape_of(self, law, variable, span, scope):
        """The ends of a law with a density, and that density as a formula times a weight."""
        if law.name == "Density":
            return span, lambda x: self.read(law.arguments[0], scope.having(**{variable: x})), None
        p, q, *_ = *(self.read(each, scope) for each in law.arguments), None
        if law.name in _POLYNOMIAL:
            ends = (ZERO, ONE) if any(map(infinite, span)) else span
            low, high = (p, q) if law.name == "Uniform" else ends
            if self.order(low, span[0]) < 0 or self.order(high, span[1]) > 0:
                raise CantTell("a law that leaves the span")
            here = scope.having(p=p, q=q, low=low, high=high)
            formula = parse(_POLYNOMIAL[law.name])
            return (low, high), lambda x: self.read(formula, here.having(x=x)), None
        if law.name == "Exponential":
            span = (span[0] if self.sign(span[0]) > 0 else ZERO, span[1])
            p, q = span[0], self.divide(ONE, p)
        if not isinstance(p, fmpq) or not isinstance(q, fmpq):
            raise CantTell("a smooth law whose place or width varies")
        return span, lambda _: ONE, Weight(*_SMOOTH[law.name], p, q)

    def _over_one(self, law, variable, span, function, scope):
        if law.name == "Atom":
            return function(self.read(law.arguments[0], scope))
        if law.name == "Cdf":
            return self._over_cdf(
                lambda x: self.read(law.arguments[0], scope.having(**{variable: x})), span, function
            )
        ends, density, weight = self._shape_of(law, variable, span, scope)

        def total(function):
            return self.integral(lambda x: self.weighted(density(x), function, x), *ends, weight)

        mass = partial(total, lambda _: ONE)
        is_set = scope.parameters is self.top.parameters
        whole = self.remembered((written(law), variable), mass) if is_set else mass()
        if whole is None or infinite(whole):
            raise CantTell("a density with no finite mass")
        return self.divide(total(function), whole)

    def weighted(self, mass, function, *arguments):
        """A function isn't asked where there is no mass."""
        if mass is None:
            raise CantTell("a mass that is undefined")
        has_mass = opaque(mass) or self.sign(mass)
        return self.multiply(mass, function(*arguments)) if has_mass else ZERO

    def _over_cdf(self, cdf, span, function):
        def clipped(x):
            if self.order(x, span[0]) <= 0:
                return ZERO
            return ONE if self.order(x, span[1]) > 0 else cdf(x)

        def height(x):
            if not isinstance(x, Varying):
                raise CantTell("the density of a Cdf at a node")
            return self.weighted(self.slope(cdf(x)), function, x)

        found = self.integral(height, *span)
        for left, right in pairwise(each for each in self.cells(clipped) if not each.is_point):
            jump = self.subtract(
                self.limit(right.found, right.low), self.limit(left.found, left.high)
            )
            found = self.add(found, self.weighted(jump, function, left.high))
        return found

    def _throughout(self, law, variable, test, scope):
        if law.name == "Atom":
            return test(self.read(law.arguments[0], scope))
        if law.name == "Cdf":
            raise CantTell("which values of a Cdf have no mass")
        (low, high), density, _ = self._shape_of(law, variable, LINE, scope)

        def at(x):
            is_inside = self.order(low, x) < 0 and self.order(x, high) < 0
            return not (is_inside and self.sign(density(x))) or test(x)

        cells = self.cells(at, stop=lambda found: found is False)
        return some((partial(known, each.found) for each in cells), False)
