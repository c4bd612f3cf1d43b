"""A table of antiderivatives, for an integrand written as a sum of products.

No rule here is trusted: `integrals` checks each result by differentiation.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy.simplify.fu import TR8

from verify._semantics.budget import Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import SymbolicArithmetic
from verify._symbolic.bridge import RECORDS, Expr
from verify._symbolic.facts import NEGATIVE
from verify._symbolic.intervals import Between
from verify._symbolic.normal import coefficients, collected, factored, is_zero, line, normal

_DEEPEST = 8


@dataclass(frozen=True)
class Product:
    """polynomial * exp(exponent) * the powers * the calls. Each base is positive."""

    polynomial: Expr
    exponent: Expr
    powers: tuple[tuple[Expr, Expr], ...]
    calls: tuple[Expr, ...]

    @property
    def expr(self) -> Expr:
        powers = (base**n for base, n in self.powers)
        return sp.Mul(self.polynomial, sp.exp(self.exponent), *powers, *self.calls)

    def without_calls(self) -> "Product":
        return replace(self, calls=())


def products(integrand: Expr, interval: Between) -> Iterator[Product]:
    for kernel, coefficient in collected(integrand, frozenset([interval.x]), powers=False).items():
        yield _product(kernel, coefficient, interval)


def _product(kernel: Expr, coefficient: Expr, interval: Between) -> Product:
    x, exponent, calls = interval.x, sp.S.Zero, []
    powers: dict[Expr, Expr] = defaultdict(lambda: sp.S.Zero)
    form = factored(coefficient)
    polynomial = form.number
    for factor in sp.Mul.make_args(kernel):
        base, n = factor.as_base_exp()
        if x not in factor.free_symbols:
            polynomial *= factor
        elif x not in base.free_symbols:
            exponent += n * sp.log(base)
        elif x in n.free_symbols:
            raise Unsupported("the variable is in both a base and its exponent")
        elif base.is_Function and n.is_Integer and n > 0:
            calls += [base] * int(n)
        else:
            powers[base] += n
    for factor, n in form.factors:
        base = next((base for base in powers if base in (factor, -factor)), None)
        if x in factor.free_symbols and (n < 0 or base is not None):
            sign = interval.sign(factor)
            powers[sign * factor] += n
            polynomial *= sp.Integer(sign) ** n
        else:
            polynomial *= factor**n
    bases = sorted(powers, key=sp.default_sort_key)
    return Product(polynomial, exponent, tuple((b, normal(powers[b])) for b in bases), tuple(calls))


_NO_RULE = "no rule of integration fits"


def antiderivative(product: Product, interval: Between, depth: int = 0) -> Expr:
    """An unchecked antiderivative, by the first rule that fits."""
    interval.effort.spend()
    x = interval.x
    if depth > _DEEPEST or (numbers := coefficients(product.polynomial, x)) is None:
        raise Unsupported(_NO_RULE)
    match product.powers, product.calls, product.exponent == 0:
        case (), (), True:
            return sp.Add(*(c * x ** (n + 1) / (n + 1) for n, c in enumerate(numbers)))
        case (), (), False:
            return _exponential(numbers, product.exponent, interval)
        case [(base, n)], (), _ if n.is_Integer and n < 0 and _is_logistic(base, x):
            return _logistic(product, interval, depth + 1)
        case [(base, sp.Integer() as n)], (), True if n < 0 and _has_no_root(base, interval):
            return _over_quadratic(product.polynomial, base, -n, interval)
        case [(base, n)], calls, True if set(calls) <= {sp.log(base)}:
            return _power(product.polynomial, base, n, len(calls), interval)
        case (), [sp.log() as log, *others], True if set(others) <= {log}:
            return _power(product.polynomial, log.args[0], sp.S.Zero, len(others) + 1, interval)
        case [_, _, *_], (), True:
            return _partial_fractions(product, interval, depth + 1)
        case [(base, n)], (), False if x not in (ratio := _over_slope(product, x)).free_symbols:
            return ratio * _monomial(base, n + 1, 0, interval)
        case [(base, n)], (), False if (n + sp.S.Half).is_Integer:
            return _half_power(product, base, n, interval)
        case (), [sp.sin() | sp.cos() as wave], _:
            return _wave(product.polynomial, product.exponent, wave, interval)
        case _, [call], _ if call.func in RECORDS and RECORDS[call.func].increasing:
            inner = antiderivative(product.without_calls(), interval, depth + 1)
            return inner * call - _of_sum(inner * call.diff(x), interval, depth + 1)
        case _, calls, _ if len(calls) > 1 and all(isinstance(f, sp.sin | sp.cos) for f in calls):
            waves = TR8(sp.Mul(*calls))
            return _of_sum(product.without_calls().expr * waves, interval, depth + 1)
    raise Unsupported(_NO_RULE)


def _over_slope(product: Product, x: Expr) -> Expr:
    """What multiplies u^n * u' in a product with one power, u^n."""
    [(u, _)] = product.powers
    return normal(product.polynomial * sp.exp(product.exponent) / u.diff(x))


def _of_sum(integrand: Expr, interval: Between, depth: int) -> Expr:
    parts = products(arithmetic.restate(interval, integrand), interval)
    return sp.Add(*(antiderivative(part, interval, depth) for part in parts))


def _line(expr: Expr, interval: Between) -> tuple[Expr, Expr]:
    if (found := line(expr, interval.x)) is None:
        raise Unsupported(_NO_RULE)
    return found


def in_powers_of(polynomial: Expr, x: Expr, slope: Expr, start: Expr) -> list[tuple[int, Expr]]:
    """A polynomial's nonzero coefficients in powers of slope*x + start, whose slope isn't 0."""
    numbers = coefficients(polynomial.xreplace({x: (x - start) / slope}), x)
    if numbers is None:
        raise Unsupported(_NO_RULE)
    return [(n, normal(c)) for n, c in enumerate(numbers) if c != 0]


def _power(polynomial: Expr, u: Expr, n: Expr, logs: int, interval: Between) -> Expr:
    """polynomial * u^n * log(u)^logs, for a linear u or by substituting u."""
    x = interval.x
    if line(u, x) is None:
        return _substituted(polynomial, u, n, logs, interval)
    slope, start = _line(u, interval)
    if not interval.sign(slope):
        flat = Product(polynomial * start**n * sp.log(start) ** logs, sp.S.Zero, (), ())
        return antiderivative(flat, interval)
    parts = in_powers_of(polynomial, x, slope, start)
    return sp.Add(*(c * _monomial(u, n + k + 1, logs, interval) / slope for k, c in parts))


def _substituted(polynomial: Expr, u: Expr, n: Expr, logs: int, interval: Between) -> Expr:
    """The same when the polynomial is u' times a polynomial in u."""
    x, total = interval.x, sp.S.Zero
    rest = normal(polynomial / u.diff(x))
    if coefficients(u, x) is None or coefficients(rest, x) is None:
        raise Unsupported(_NO_RULE)
    while rest != 0:
        rest, c = sp.div(rest, u, x)
        if x in c.free_symbols:
            raise Unsupported(_NO_RULE)
        n += 1
        total += c and c * _monomial(u, n, logs, interval)
    return total


def _monomial(u: Expr, n: Expr, logs: int, interval: Between) -> Expr:
    """An antiderivative in u of u^(n - 1) * log(u)^logs."""
    if not interval.sign(n):
        return sp.log(u) ** (logs + 1) / (logs + 1)
    rest = logs and logs * _monomial(u, n, logs - 1, interval)
    return (u**n * sp.log(u) ** logs - rest) / n


def _partial_fractions(product: Product, interval: Between, depth: int) -> Expr:
    """For u = p*x + q and v = r*x + s, 1/(u*v) is (p/u - r/v)/(p*s - q*r)."""
    (u, m), (v, n), *others = product.powers
    (p, q), (r, s) = _line(u, interval), _line(v, interval)
    if not (m.is_Integer and n.is_Integer and interval.sign(p * s - q * r)):
        raise Unsupported(_NO_RULE)

    def part(scale: Expr, *powers: tuple[Expr, Expr]) -> Expr:
        kept = tuple(power for power in (*powers, *others) if power[1] != 0)
        polynomial = product.polynomial * scale / (p * s - q * r)
        return antiderivative(replace(product, polynomial=polynomial, powers=kept), interval, depth)

    return part(p, (u, m), (v, n + 1)) - part(r, (u, m + 1), (v, n))


def _is_logistic(u: Expr, x: Expr) -> bool:
    """Whether it is a sum of two terms, each a multiple of the exponential of a linear form."""
    return u.is_Add and len(u.args) == 2 and all(_rate(each, x) is not None for each in u.args)


def _rate(term: Expr, x: Expr) -> Expr | None:
    """The constant k for which the term's derivative is k times it."""
    return None if x in (k := normal(term.diff(x) / term)).free_symbols else k


def _logistic(product: Product, interval: Between, depth: int) -> Expr:
    """For a polynomial times exp(linear)/(p + q)^m, where p and q are exponentials.

    With y = q/p the rest is a multiple of y^j/(1 + y)^m, and a polynomial goes by parts.
    """
    x, [(u, n)] = interval.x, product.powers
    if x in product.polynomial.free_symbols:
        inner = _logistic(replace(product, polynomial=sp.S.One), interval, depth)
        left = _of_sum(product.polynomial.diff(x) * inner, interval, depth)
        return product.polynomial * inner - left
    p, q = sorted(u.args, key=lambda each: x in each.free_symbols)
    y, rest = q / p, product.polynomial * sp.exp(product.exponent) * p**n
    k, own = _rate(y, x), _rate(rest, x)
    if own is None or not interval.sign(k) or not (j := normal(own / k)).is_Integer:
        raise Unsupported(_NO_RULE)
    if max(abs(j), -n) > _DEEPEST:
        raise Unsupported(_NO_RULE)

    def of(j: int, m: int) -> Expr:
        """An antiderivative in log(y) of y^j/(1 + y)^m."""
        if not m:
            return y**j / j if j else k * x
        if j == 1:
            return (1 + y) ** (1 - m) / (1 - m) if m > 1 else sp.log(1 + y)
        return of(j - 1, m - 1) - of(j - 1, m) if j > 1 else of(j, m - 1) - of(j + 1, m)

    return normal(rest / y**j) * of(int(j), int(-n)) / k


def _has_no_root(u: Expr, interval: Between) -> bool:
    """Whether it is a quadratic with a negative discriminant."""
    match coefficients(u, interval.x):
        case [c, b, a]:
            return interval.surely(b**2 - 4 * a * c, NEGATIVE)
    return False


def _over_quadratic(polynomial: Expr, u: Expr, m: Expr, interval: Between) -> Expr:
    """polynomial/u^m, by lowering m."""
    interval.effort.spend()
    if m == 0:
        return antiderivative(Product(polynomial, sp.S.Zero, (), ()), interval)
    x, (c, b, a) = interval.x, coefficients(u, interval.x) or []
    whole, rest = sp.div(polynomial, u, x)
    slope, gap = rest.diff(x) / (2 * a), 4 * a * c - b**2
    level = rest.xreplace({x: 0}) - slope * b
    if m == 1:
        root = SymbolicArithmetic(interval).power(gap, sp.S.Half)
        own = slope * sp.log(u) + 2 * level * sp.atan(u.diff(x) / root) / root
    else:
        own = (level * u.diff(x) / gap - slope) * u ** (1 - m) / (m - 1)
        whole += level * a * (4 * m - 6) / ((m - 1) * gap)
    return own + _over_quadratic(normal(whole), u, m - 1, interval)


def _exponential(numbers: Sequence[Expr], exponent: Expr, interval: Between) -> Expr:
    """A polynomial times exp(a*x^2 + b*x + c) gives another, and for a < 0 a multiple of erf."""
    x, rest, total = interval.x, list(numbers), sp.S.Zero
    if not 2 <= len(shape := coefficients(exponent, x) or ()) <= 3:
        raise Unsupported(_NO_RULE)
    c, b, a = (*shape, sp.S.Zero)[:3]
    if not interval.sign(a) and not interval.sign(b):
        return sp.exp(c) * sp.Add(*(k * x ** (n + 1) / (n + 1) for n, k in enumerate(rest)))
    bell = interval.sign(a) != 0
    # The derivative of x^n*exp(..) is (n*x^(n - 1) + b*x^n + 2*a*x^(n + 1))*exp(..).
    for n in reversed(range(len(rest) - bell)):
        k = normal(rest[n + 1] / (2 * a) if bell else rest[n] / b)
        total += k * x**n * sp.exp(exponent)
        rest[n] -= k * b
        rest[n - 1] -= k * n
    if not bell or is_zero(rest[0]):
        return total
    if not interval.holds(a, NEGATIVE):
        raise Unsupported(_NO_RULE)
    width = SymbolicArithmetic(interval).power(-a, sp.S.Half)
    height = sp.exp(c - b**2 / (4 * a)) * sp.sqrt(sp.pi) / (2 * width)
    return total + rest[0] * height * sp.erf(width * (x + b / (2 * a)))


def _half_power(product: Product, u: Expr, n: Expr, interval: Between) -> Expr:
    """With w = sqrt(u), a polynomial times u^(k - 1/2) * exp(linear) becomes one times a bell."""
    x, (slope, start) = interval.x, _line(u, interval)
    if not interval.sign(slope):
        raise Unsupported(_NO_RULE)
    back = {x: (x**2 - start) / slope}
    polynomial = product.polynomial.xreplace(back) * 2 * x ** (2 * n + 1) / slope
    if (numbers := coefficients(polynomial, x)) is None:
        raise Unsupported(_NO_RULE)
    found = _exponential(numbers, product.exponent.xreplace(back), interval)
    return found.xreplace({x: sp.sqrt(u)})


def _wave(polynomial: Expr, exponent: Expr, wave: Expr, interval: Between) -> Expr:
    """A polynomial times exp(a*x + c) times a sine or cosine of b*x + d, by parts."""
    x = interval.x
    a = _line(exponent, interval)[0] if exponent != 0 else sp.S.Zero
    if not interval.sign(b := _line(wave.args[0], interval)[0]):
        raise Unsupported(_NO_RULE)
    total = sp.S.Zero
    while not is_zero(polynomial):
        wave = normal((a * wave - wave.diff(x)) / (a**2 + b**2))
        total += polynomial * wave * sp.exp(exponent)
        polynomial = -polynomial.diff(x)
    return total
