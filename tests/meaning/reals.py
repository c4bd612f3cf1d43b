"""The manual's arithmetic, and a way to see what a formula does on the whole real line.

A number is a fraction, a ball, `inf`, `-inf`, None for undefined, or `Varying`: a quotient of
polynomials in the bound variables, with its value at their sample points. Taking the sign of one
notes its polynomials. `cells` cuts the line at their roots and evaluates once in each cell, so a
result holds all over its cell. This is cylindrical decomposition, and it knows nothing of claims.
"""

from bisect import bisect_right
from dataclasses import dataclass
from enum import Enum
from functools import cache
from itertools import combinations, dropwhile, pairwise
from math import inf

from flint import arb, fmpq, fmpq_mpoly_ctx, fmpq_poly

RING = fmpq_mpoly_ctx.get(("x", 8))
ZERO, ONE, UNIT = fmpq(0), fmpq(1), RING.constant(1)


class Opaque(Enum):
    """A finite number that varies by a formula which is no quotient of polynomials."""

    OF_ANY_SIGN, POSITIVE = range(2)


OPAQUE, POSITIVE = Opaque


class CantTell(Exception):
    """The manual is silent here, or these means don't reach."""


class TooLong(Exception):
    """The budget of steps is spent."""


@dataclass(slots=True)
class Varying:
    value: object
    top: object
    bottom: object


@dataclass
class Cell:
    """A point or an open interval, and a result that holds all over it."""

    found: object
    low: object = None
    high: object = None
    is_point: bool = False


def sample(x):
    return x.value if isinstance(x, Varying) else x


def infinite(x):
    return isinstance(x, float)


def opaque(x):
    return isinstance(x, Opaque)


def known(x):
    if isinstance(x, CantTell):
        raise x
    return x


def doubting(thunk):
    try:
        return thunk()
    except CantTell as doubt:
        return doubt


def some(thunks, wanted=True):
    """`wanted` if any gives it, whatever is in doubt; else the opposite."""
    doubt = None
    for thunk in thunks:
        if (found := doubting(thunk)) is wanted:
            return wanted
        doubt = found if isinstance(found, CantTell) else doubt
    return known(doubt or not wanted)


def _opaque_from(x, y):
    """Their sum, or their product if neither is 0."""
    is_positive = all(each is POSITIVE or (isinstance(each, fmpq) and each >= 0) for each in (x, y))
    return POSITIVE if is_positive else OPAQUE


def _parts(x):
    return (x.top, x.bottom) if isinstance(x, Varying) else (RING.constant(x), UNIT)


def _quotient(value, top, bottom):
    if not bottom.is_one():
        common = top.gcd(bottom)
        common *= (bottom / common).leading_coefficient()
        top, bottom = top / common, bottom / common
    if top.is_constant() and bottom.is_one():
        return top.leading_coefficient() if top else ZERO
    return Varying(value, top, bottom)


def _coefficients(polynomial, index):
    """Those of one variable's powers, the highest first."""
    found = []
    while not polynomial.is_zero():
        found.append(polynomial.subs({index: 0}))
        polynomial = (polynomial - found[-1]) / RING.gen(index)
    return found[::-1]


def midpoint(ball):
    mantissa, exponent = ball.mid().man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


@cache
def _roots(coefficients):
    """Each real root as a fraction at or very near it, and as a number."""
    found = []
    for factor, _ in fmpq_poly(list(coefficients)).factor()[1]:
        if factor.degree() == 1:
            found.append((-factor[0] / factor[1],) * 2)
        else:
            balls = [z.real for z, _ in factor.complex_roots() if z.imag.is_zero()]
            found += [(midpoint(ball), ball) for ball in balls]
    return found


def _between(low, high):
    if low is None or high is None:
        return ZERO if low is high else high - 1 if low is None else low + 1
    scale = 7
    while (point := fmpq((low * scale).floor() + 1, scale)) >= high:
        scale *= 3
    return point


class Reals:
    def __init__(self):
        self.samples, self.noted, self.steps, self._factors = [], {}, 0, {}
        self.memory, self.probing = {}, 0

    def spend(self, steps=1):
        self.steps -= steps
        if self.steps < 0:
            raise TooLong

    def remembered(self, key, thunk):
        key = (key, bool(self.probing))
        if key not in self.memory:
            outer, self.noted = self.noted, {}
            try:
                found = doubting(thunk)
                if isinstance(found, CantTell) and self.samples:
                    raise found
                self.memory[key] = found, self.noted
            finally:
                self.noted = outer
        found, noted = self.memory[key]
        self.noted.update(noted)
        return known(found)

    def sign(self, x):
        if x is POSITIVE:
            return 1
        if x is OPAQUE:
            raise CantTell("the sign of a formula that isn't rational")
        if isinstance(x, Varying):
            self.note(x.top)
            self.note(x.bottom)
            x = x.value
        if isinstance(x, arb) and not (x > 0 or x < 0):
            raise CantTell("a ball holds 0")
        return (x > 0) - (x < 0)

    def note(self, polynomial):
        if not polynomial.is_constant():
            if (key := str(polynomial)) not in self._factors:
                self.spend(len(polynomial) ** 2 // 8)
                self._factors[key] = {str(each): each for each, _ in polynomial.factor()[1]}
            self.noted.update(self._factors[key])

    def order(self, x, y):
        """The sign of x - y, where oo equals oo."""
        if infinite(x) or infinite(y):
            x, y = (each if infinite(each) else 0 for each in (x, y))
            return (x > y) - (x < y)
        return self.sign(self.subtract(x, y))

    def add(self, x, y):
        if type(x) is type(y) is fmpq:
            return x + y
        if x is None or y is None:
            return None
        if infinite(x) or infinite(y):
            ends = {each for each in (x, y) if infinite(each)}
            return ends.pop() if len(ends) == 1 else None
        if opaque(x) or opaque(y):
            return _opaque_from(x, y)
        if not isinstance(x, Varying) and not isinstance(y, Varying):
            return x + y
        if isinstance(x, arb) or isinstance(y, arb):
            return OPAQUE
        x, y = (x, y) if isinstance(x, Varying) else (y, x)
        if isinstance(y, fmpq):
            return Varying(x.value + y, x.top + y * x.bottom, x.bottom)
        (a, b), (c, d) = _parts(x), _parts(y)
        return _quotient(sample(x) + sample(y), a * d + c * b, b * d)

    def subtract(self, x, y):
        if isinstance(y, Varying):
            return self.add(x, Varying(-y.value, -y.top, y.bottom))
        return self.add(x, OPAQUE if opaque(y) else None if y is None else -y)

    def multiply(self, x, y):
        if type(x) is type(y) is fmpq:
            return x * y
        if x is None or y is None:
            return None
        if infinite(x) or infinite(y):
            sign = self.sign(x) * self.sign(y)
            return sign * inf if sign else ZERO
        if (type(x) is fmpq and not x) or (type(y) is fmpq and not y):
            return ZERO
        if opaque(x) or opaque(y):
            return _opaque_from(x, y)
        if not isinstance(x, Varying) and not isinstance(y, Varying):
            return x * y
        if isinstance(x, arb) or isinstance(y, arb):
            return OPAQUE
        x, y = (x, y) if isinstance(x, Varying) else (y, x)
        if isinstance(y, fmpq):
            return Varying(x.value * y, x.top * y, x.bottom)
        (a, b), (c, d) = _parts(x), _parts(y)
        return _quotient(sample(x) * sample(y), a * c, b * d)

    def divide(self, x, y):
        if x is None or y is None or not self.sign(y) or (infinite(x) and infinite(y)):
            return None
        if isinstance(y, Varying):
            return self.multiply(x, _quotient(1 / y.value, y.bottom, y.top))
        return ZERO if infinite(y) else self.multiply(x, y if y is POSITIVE else 1 / y)

    def power(self, x, y):
        if x is None or y is None:
            return None
        if infinite(x) or infinite(y):
            if isinstance(y, fmpq) and y > 0 and self.sign(x) > 0:
                return inf
            raise CantTell("a power with oo")
        if isinstance(y, fmpq) and y.q == 1 and abs(y) <= 64:
            found = ONE
            for _ in range(abs(int(y.p))):
                found = self.multiply(found, x)
            return found if y >= 0 else self.divide(ONE, found)
        if (sign := self.sign(x)) == 0:
            return {1: ZERO, 0: ONE, -1: None}[self.sign(y)]
        if sign < 0:
            if isinstance(y, fmpq) and y.q != 1:
                return None
            raise CantTell("whether the exponent is whole")
        if isinstance(x, fmpq) and isinstance(y, fmpq) and y.q <= 4:
            root = fmpq(x.p.root(int(y.q)), x.q.root(int(y.q)))
            if root ** int(y.q) == x:
                return root ** int(y.p)
        return self.elementary("exp", self.multiply(y, self.elementary("log", x)))

    def elementary(self, name, x):
        if x is None or (name == "log" and self.sign(x) <= 0):
            return None
        if infinite(x) or (name == "gamma" and self.sign(x) <= 0):
            raise CantTell(f"{name} at oo or at a pole")
        if not isinstance(x, fmpq | arb):
            return POSITIVE if name == "exp" else OPAQUE
        found = getattr(arb(x), name)()
        return midpoint(found) if found.is_exact() else found

    def cells(self, function, *, stop=None, near=None):
        """The line's cells from left to right, with what `function` gives in each.

        With `near`, only that point and its two neighbours. If `stop` is true of some result, only
        that result. What the results rest on is noted for the variables further out.
        """
        index, outer = len(self.samples), self.noted
        if index == RING.nvars() or any(isinstance(each, arb) for each in self.samples):
            raise CantTell("too many variables, or an irrational one")
        self.noted, cuts, seen, results = {}, {}, set(), {}
        try:
            if near is not None:
                if not isinstance(sample(near), fmpq):
                    raise CantTell("the neighbourhood of an irrational point")
                top, bottom = _parts(near)
                self.note(RING.gen(index) * bottom - top)
            while True:
                for key in sorted(self.noted.keys() - seen, key=lambda key: (len(key), key)):
                    seen.add(key)
                    self._cut(self.noted[key], index, cuts)
                spans, tried = self._spans(cuts, near), sorted(results)
                points = [self._point(low, high, tried) for low, high in spans]
                if all(point in results for point in points):
                    break
                for point in (each for each in points if each not in results):
                    found = results[point] = self._at(function, cuts.get(point, [point])[0])
                    if stop and stop(found):
                        return [Cell(found)]
            ends = {at: self._root(*cuts[at], index) for at in cuts}
            return [
                Cell(results[point], ends.get(low, -inf), ends.get(high, inf), point == low)
                for (low, high), point in zip(spans, points, strict=True)
            ]
        finally:
            inner, self.noted = self.noted, outer
            if index:
                self._project(inner.values(), index)

    @staticmethod
    def _spans(cuts, near):
        spans = []
        for low, high in pairwise([None, *sorted(cuts), None]):
            spans += [(low, high)] if high is None else [(low, high), (high, high)]
        return [each for each in spans if near is None or sample(near) in each]

    @staticmethod
    def _point(low, high, tried):
        if low is not None and low is high:
            return low
        after = tried[0 if low is None else bisect_right(tried, low) :]
        return after[0] if after and (high is None or after[0] < high) else _between(low, high)

    def _at(self, function, point):
        self.spend(4)
        self.samples.append(point)
        try:
            return function(Varying(point, RING.gen(len(self.samples) - 1), UNIT))
        except CantTell as doubt:
            return doubt
        finally:
            self.samples.pop()

    def _cut(self, polynomial, index, cuts):
        if (degree := polynomial.degrees()[index]) > 0:
            here = polynomial.subs(dict(enumerate(self.samples))) if index else polynomial
            terms = {powers[index]: factor for powers, factor in here.terms()}
            for at, root in _roots(tuple(terms.get(n, ZERO) for n in range(degree + 1))):
                if at not in cuts or degree < cuts[at][1].degrees()[index]:
                    cuts[at] = (root, polynomial)

    def _root(self, root, polynomial, index):
        """A root as a function of the variables further out."""
        if not any(polynomial.degrees()[:index]):
            return root
        if polynomial.degrees()[index] > 1:
            return OPAQUE
        slope, rest = _coefficients(polynomial, index)
        return _quotient(root, -rest, slope)

    def _project(self, polynomials, index):
        own = [each for each in polynomials if each.degrees()[index] > 0]
        name = RING.names()[index]
        for each in polynomials:
            for coefficient in _coefficients(each, index):
                self.note(coefficient)
                if coefficient and coefficient.is_constant():
                    break
            if each.degrees()[index] > 1:
                self.note(each.discriminant(name))
        for one, other in combinations(own, 2):
            self.spend(len(one) * len(other) // 4)
            self.note(one.resultant(other, name))

    def _numbers(self, polynomial):
        """Its coefficients along the next line, the highest first."""
        at = [*self.samples, *[ZERO] * (RING.nvars() - len(self.samples))]
        return [_quotient(x(*at), x, UNIT) for x in _coefficients(polynomial, len(self.samples))]

    def _polynomial_at(self, polynomial, point):
        found = ZERO
        for each in self._numbers(polynomial):
            found = self.add(self.multiply(found, point), each)
        return found

    def _far_limit(self, found, end):
        top, bottom = (
            list(dropwhile(lambda x: not self.sign(x), self._numbers(each)))
            for each in _parts(found)
        )
        if (excess := len(top) - len(bottom)) < 0:
            return ZERO
        ratio = self.divide(top[0], bottom[0])
        return self.multiply(ratio, end**excess) if excess else ratio

    def limit(self, found, point):
        """Where a cell's result tends to at one of the cell's ends."""
        if opaque(known(found)):
            raise CantTell("the limit of a formula that isn't rational")
        if not isinstance(found, Varying) or not self._moves(found):
            return found
        if infinite(point):
            return self._far_limit(found, point)
        top, bottom = (self._polynomial_at(each, point) for each in _parts(found))
        if self.sign(bottom):
            return self.divide(top, bottom)
        if not self.sign(top):
            raise CantTell("0/0")
        # The cell has no root of a result that went through `signed`.
        return inf if found.value > 0 else -inf

    def _moves(self, found):
        return any(each.degrees()[len(self.samples)] > 0 for each in _parts(found))

    def signed(self, found):
        """The same, after seeing to it that its cell ends where it has a root or a pole."""
        if isinstance(found, Varying) and not found.bottom.is_one():
            self.note(found.top)
            self.note(found.bottom)
        return found

    def slope(self, found):
        """Within `cells`, the derivative of a result along that line."""
        if opaque(found) or any(isinstance(each, arb) for each in self.samples):
            raise CantTell("the slope of a formula that isn't rational")
        if not isinstance(found, Varying):
            return None if found is None or infinite(found) else ZERO
        top, bottom, index = found.top, found.bottom, len(self.samples) - 1
        top, bottom = top.derivative(index) * bottom - top * bottom.derivative(index), bottom**2
        at = [*self.samples, *[ZERO] * (RING.nvars() - index - 1)]
        return self.signed(_quotient(top(*at) / bottom(*at), top, bottom))
