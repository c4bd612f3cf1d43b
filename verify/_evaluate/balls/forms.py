"""A normal form for smooth functions, so that what cancels on paper cancels here.

A form is a sum of rational multiples of products of powers of atoms. It has no branches, and is
only ever read on a cell where it is analytic. An atom that is `positive` is so on all of that
cell, and only such an atom takes a negative or fractional exponent.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from hashlib import blake2b
from math import inf
from typing import Any, ClassVar, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from flint import fmpq

from verify._core.functions import FUNCTIONS, Elementary
from verify._evaluate.balls.budget import STEPS_PER_TERM, spend
from verify._semantics.budget import Unsupported

Exponent: TypeAlias = int | Fraction
Monomial: TypeAlias = tuple[tuple["Atom", Exponent], ...]

# Higher powers of a sum stay unexpanded, since their coefficients would cancel ruinously in balls.
EXPANDED_DEGREE = 12
_LONG = 16
_MOST_DEGREE = 200
_MOST_BITS = 400_000
# Coefficients of this length take as long to multiply as the rest of a product does.
_PRODUCT_BITS = 2_000

_T = TypeVar("_T")
_ATOMS: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


class _Ratio(Fraction):
    """An exponent that keeps its hash, which for a Fraction takes a modular inverse."""

    _hash = cached_property(Fraction.__hash__)

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash


_ratio = lru_cache(maxsize=4096)(_Ratio)


class _Interned(type):
    """Equal atoms are one object, so that comparing and hashing them costs nothing."""

    def __call__(cls: type[_T], *fields: Any) -> _T:
        found: _T | None = _ATOMS.get((cls, *fields))
        if found is None:
            found = _ATOMS[(cls, *fields)] = type.__call__(cls, *fields)
        return found


class Atom(metaclass=_Interned):
    __match_args__: ClassVar[tuple[str, ...]]

    @cached_property
    def fields(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.__match_args__)

    @cached_property
    def parts(self) -> tuple[Form, ...]:
        return tuple(field for field in self.fields if isinstance(field, Form))

    @cached_property
    def key(self) -> bytes:
        """An order on atoms that is the same in every process."""
        fields = [field.key if isinstance(field, Form | Atom) else field for field in self.fields]
        return _digest([type(self).__name__, *(hex(f) if type(f) is int else f for f in fields)])

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        if isinstance(self, Symbol):
            return frozenset([self])
        if isinstance(self, Binder):
            return (self.body.symbols - {self.dummy}) | self.lower.symbols | self.upper.symbols
        return frozenset[Symbol]().union(*(part.symbols for part in self.parts))

    @cached_property
    def height(self) -> int:
        """How deep binders are nested in it."""
        return max((part.height for part in self.parts), default=0) + isinstance(self, Binder)

    @cached_property
    def positive(self) -> bool:
        match self:
            case Symbol() | Root():
                return (self.dummy if isinstance(self, Root) else self).above_zero
            case Integral():
                return self.body.evident_sign == 1
            case Special(name, argument):
                return name == "gamma" or (self.record.root == 0 and argument.evident_sign == 1)
        return not isinstance(self, Log)


@dataclass(frozen=True, eq=False)
class Symbol(Atom):
    """A variable. Inner ones have higher levels, and bound ones negative levels."""

    level: int
    above_zero: bool


@dataclass(frozen=True, eq=False)
class Pi(Atom):
    pass


@dataclass(frozen=True, eq=False)
class Prime(Atom):
    """A factor of a number under a root. Its exponent is between 0 and 1."""

    number: int


@dataclass(frozen=True, eq=False)
class Base(Atom):
    """A positive form under a power that is not multiplied out."""

    form: Form


@dataclass(frozen=True, eq=False)
class Exp(Atom):
    """The exponential of one monomial, so that exp(3*t - l) is Exp(t)^3/Exp(l)."""

    argument: Form


@dataclass(frozen=True, eq=False)
class Log(Atom):
    argument: Form


_OWN_RECORDS = {
    "polygamma": Elementary("polygamma", arb="polygamma", domain="positive", branch_points=inf),
    "erfc": Elementary("erfc", arb="erfc", domain="line", branch_points=inf),
}


@dataclass(frozen=True, eq=False)
class Special(Atom):
    """An elementary function that is analytic on its domain, in which the argument lies, or
    polygamma, which alone has an order. A constant may have erfc while it is being enclosed."""

    name: str
    argument: Form
    order: int

    @property
    def record(self) -> Elementary:
        return _OWN_RECORDS.get(self.name) or FUNCTIONS[self.name]

    def enclosed(self, ball: Any) -> Any:
        """The function of a real or complex ball, or of a series."""
        if (method := getattr(ball, self.record.arb or "", None)) is None:
            raise Unsupported(f"Arb has no {self.name}")
        return method(self.order) if self.name == "polygamma" else method()


@dataclass(frozen=True, eq=False)
class Binder(Atom):
    """An integral or a root of `body`, which is analytic while lower < dummy < upper."""

    dummy: Symbol
    body: Form
    lower: Form
    upper: Form


class Integral(Binder):
    """A convergent integral. Other symbols occur in its body or in its ends, never in both."""

    def moving_ends(self, symbol: Symbol) -> list[Form]:
        return [end for end in (self.lower, self.upper) if symbol in end.symbols]


class Root(Binder):
    """The one zero between the ends of a body whose slope is positive there."""


class Form:
    def __init__(self, terms: Mapping[Monomial, fmpq]) -> None:
        self.terms = terms

    @staticmethod
    def number(value: int | Fraction | fmpq) -> Form:
        return Form({(): to_fmpq(value)} if value else {})

    @staticmethod
    def of(atom: Atom) -> Form:
        return Form({((atom, 1),): fmpq(1)})

    @cached_property
    def ordered(self) -> list[tuple[Monomial, fmpq]]:
        return sorted(self.terms.items(), key=lambda term: [(a.key, e) for a, e in term[0]])

    @cached_property
    def key(self) -> bytes:
        return _digest(
            [([(a.key, str(e)) for a, e in monomial], c.str()) for monomial, c in self.ordered]
        )

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(dict.fromkeys(atom for monomial, _ in self.ordered for atom, _ in monomial))

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset[Symbol]().union(*(a.symbols for each in self.terms for a, _ in each))

    @cached_property
    def height(self) -> int:
        return max((atom.height for each in self.terms for atom, _ in each), default=0)

    @property
    def bits(self) -> int:
        """The length of its longest coefficient."""
        return max((c.height_bits() for c in self.terms.values()), default=0)

    @property
    def is_long(self) -> bool:
        """Whether balls are worth trying before algebra, as for a sum over a table's rows."""
        return len(self.terms) > _LONG

    @property
    def rational(self) -> Fraction | None:
        if not self.terms:
            return Fraction(0)
        value = self.terms.get(()) if len(self.terms) == 1 else None
        return None if value is None else to_fraction(value)

    @cached_property
    def evident_sign(self) -> int | None:
        """The sign that all its coefficients share, if all its atoms are positive."""
        if not all(atom.positive for monomial in self.terms for atom, _ in monomial):
            return None
        signs = {1 if c > 0 else -1 for c in self.terms.values()}
        return None if len(signs) == 2 else sum(signs)

    def walk(self) -> Iterator[Atom]:
        """Its atoms and all those inside them."""
        for atom in self.atoms:
            yield atom
            for part in atom.parts:
                yield from part.walk()

    def least_powers(self) -> list[tuple[Atom, Exponent]]:
        """Each atom with its least exponent in any term, unless that is 0."""
        exponents: dict[Atom, list[Exponent]] = {atom: [] for atom in self.atoms}
        for monomial in self.terms:
            for atom, exponent in monomial:
                exponents[atom].append(exponent)
        least = ((atom, min(each), len(each)) for atom, each in exponents.items())
        return [(atom, e) for atom, e, count in least if count == len(self.terms) or e < 0]

    def collect(self, symbol: Symbol) -> dict[Monomial, Form]:
        """The coefficient, free of the symbol, of each monomial that depends on it."""
        groups: dict[Monomial, dict[Monomial, fmpq]] = {}
        for monomial, c in self.ordered:
            inner = tuple(each for each in monomial if symbol in each[0].symbols)
            outer = tuple(each for each in monomial if symbol not in each[0].symbols)
            groups.setdefault(inner, {})[outer] = c
        return {inner: Form(terms) for inner, terms in groups.items()}

    def coefficients(self, symbol: Symbol) -> list[Form] | None:
        """Its coefficients from the constant up, if it is a polynomial in the symbol."""
        by_degree: dict[int, Form] = {}
        for monomial, coefficient in self.collect(symbol).items():
            match monomial:
                case ():
                    by_degree[0] = coefficient
                case ((Symbol(), int(degree)),) if 0 < degree <= _MOST_DEGREE:
                    by_degree[degree] = coefficient
                case _:
                    return None
        return [by_degree.get(degree, ZERO) for degree in range(max(by_degree, default=0) + 1)]

    @cached_property
    def _hash(self) -> int:
        return sum(hash((monomial, c.p, c.q)) for monomial, c in self.terms.items())

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __add__(self, other: Form) -> Form:
        return total((self, other))

    def __neg__(self) -> Form:
        return self.scaled(-1)

    def __sub__(self, other: Form) -> Form:
        terms = dict(self.terms)
        for monomial, c in other.terms.items():
            if difference := terms.pop(monomial, 0) - c:
                terms[monomial] = difference
        return Form(terms)

    def scaled(self, factor: int | Fraction | fmpq) -> Form:
        if factor == 1:
            return self
        by = to_fmpq(factor)
        return Form({monomial: c * by for monomial, c in self.terms.items()} if by else {})

    def __mul__(self, other: Form) -> Form:
        if len(other.terms) == 1 and () in other.terms:
            return self.scaled(other.terms[()])
        if len(self.terms) == 1 and () in self.terms:
            return other.scaled(self.terms[()])
        size = 1 + self.bits * other.bits / _PRODUCT_BITS**2
        spend(len(self.terms) * len(other.terms) * size * STEPS_PER_TERM)
        return total(
            assemble((*left, *right), a * b)
            for left, a in self.terms.items()
            for right, b in other.terms.items()
        )

    def __pow__(self, times: int) -> Form:
        if times < 2:
            return self if times else ONE
        require_writable(self.bits, times)
        half = self ** (times // 2)
        return half * half * self ** (times % 2)


Quantity: TypeAlias = Form | float
"""The only floats are `inf`, its negative, and `nan` for undefined."""


def require_writable(bits: int, exponent: Exponent) -> None:
    """Refuse a power of a number of this length before it fills the memory."""
    if (bits - 1) * max(exponent, -exponent) > _MOST_BITS:
        raise Unsupported("a power is too large to write out")


def to_fmpq(value: int | Fraction | fmpq) -> fmpq:
    return value if isinstance(value, fmpq) else fmpq(value.numerator, value.denominator)


def to_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def total(forms: Iterable[Form]) -> Form:
    terms: dict[Monomial, fmpq] = {}
    for form in forms:
        for monomial, c in form.terms.items():
            earlier = terms.get(monomial)
            terms[monomial] = c if earlier is None else earlier + c
    return Form({monomial: c for monomial, c in terms.items() if c})


def assemble(powers: Iterable[tuple[Atom, Exponent]], coefficient: fmpq | None = None) -> Form:
    """A product of powers of atoms in normal form."""
    coefficient = fmpq(1) if coefficient is None else coefficient
    merged: dict[Atom, Exponent] = {}
    for atom, exponent in powers:
        merged[atom] = merged[atom] + exponent if atom in merged else exponent
    kept: list[tuple[Atom, Exponent]] = []
    sums: list[Form] = []
    for atom, exponent in merged.items():
        top, bottom = exponent.as_integer_ratio()
        if type(atom) is Prime and not 0 <= top < bottom:
            whole, top = divmod(top, bottom)
            require_writable(atom.number.bit_length(), whole)
            coefficient *= fmpq(atom.number) ** whole
        exponent = top if bottom == 1 else _ratio(top, bottom)
        if type(atom) is Base and type(exponent) is int and 0 < exponent <= EXPANDED_DEGREE:
            sums.append(atom.form**exponent)
        elif top:
            kept.append((atom, exponent))
    if len(kept) > 1:
        kept.sort(key=lambda power: power[0].key)
    result = Form({tuple(kept): coefficient})
    for each in sums:
        result *= each
    return result


def exponentials(monomial: Monomial) -> tuple[Form, Monomial]:
    """The argument of a monomial's exponentials, taken as one, and its other powers."""
    if not any(type(atom) is Exp for atom, _ in monomial):
        return ZERO, monomial
    argument = total(atom.argument.scaled(e) for atom, e in monomial if isinstance(atom, Exp))
    return argument, tuple(each for each in monomial if not isinstance(each[0], Exp))


def _digest(description: object) -> bytes:
    return blake2b(repr(description).encode(), digest_size=16).digest()


ZERO, ONE, PI = Form.number(0), Form.number(1), Form.of(Pi())
