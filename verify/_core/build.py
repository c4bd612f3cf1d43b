"""Constructors that flatten and fold constants, and never change where a term is undefined."""

from collections.abc import Iterable
from fractions import Fraction
from math import inf
from operator import eq, le, lt, ne

from verify._core.terms import (
    Add,
    And,
    Compare,
    Div,
    If,
    Implies,
    Infinity,
    Mul,
    Node,
    Not,
    Num,
    Or,
    Pow,
    Relation,
    Statement,
    Term,
    Truth,
    Undefined,
    Var,
)

ZERO, HALF, ONE = Num(Fraction(0)), Num(Fraction(1, 2)), Num(Fraction(1))
TRUE, FALSE = Truth(True), Truth(False)
OO, UNDEFINED = Infinity(), Undefined()
_INFINITIES: dict[Term, float] = {OO: inf, Mul((Num(Fraction(-1)), OO)): -inf}
L, T = Var("l"), Var("t")
RELATIONS = {"<": lt, "<=": le, "==": eq, "!=": ne}

# Larger powers of numbers stay as they are written, so that building a tree is always quick.
_FOLDED_BITS = 40_000


def num(top: int | Fraction, bottom: int = 1) -> Num:
    return Num(Fraction(top, bottom))


def add(*terms: Term) -> Term:
    flat = [part for term in terms for part in (term.terms if isinstance(term, Add) else (term,))]
    numbers = [(index, part.value) for index, part in enumerate(flat) if isinstance(part, Num)]
    rest: list[Term] = [part for part in flat if not isinstance(part, Num)]
    if constant := sum(value for _, value in numbers):
        rest.insert(numbers[0][0], num(constant))
    return Add(tuple(rest)) if len(rest) > 1 else rest[0] if rest else ZERO


def mul(*factors: Term) -> Term:
    """A product with its number first. `0*x` is kept unless `x` is certainly defined."""
    constant = Fraction(1)
    rest: list[Term] = []
    for factor in factors:
        for part in factor.factors if isinstance(factor, Mul) else (factor,):
            if isinstance(part, Num):
                constant *= part.value
            else:
                rest.append(part)
    if constant == 0 and all(map(is_polynomial, rest)):
        return ZERO
    if constant != 1 or not rest:
        rest.insert(0, Num(constant))
    return Mul(tuple(rest)) if len(rest) > 1 else rest[0]


def neg(term: Term) -> Term:
    return mul(num(-1), term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def div(top: Term, bottom: Term) -> Term:
    if isinstance(bottom, Num):
        return mul(Num(1 / bottom.value), top) if bottom.value else UNDEFINED
    return Div(top, bottom)


def power(base: Term, exponent: Term) -> Term:
    match base, exponent:
        case _, Num(value) if value == 1:
            return base
        case Num(x), Num(n) if n.denominator == 1:
            if x == 0 and n < 0:
                return UNDEFINED
            if (max(abs(x.numerator), x.denominator).bit_length() - 1) * abs(n) <= _FOLDED_BITS:
                return Num(x**n.numerator)
    return Pow(base, exponent)


def extended(x: Fraction | float) -> Term:
    """A rational, or an infinite float."""
    return Num(x) if isinstance(x, Fraction) else OO if x > 0 else neg(OO)


def is_infinite(term: Node) -> bool:
    """Whether the term is written as `oo` or `-oo`."""
    return term in _INFINITIES


def up_to(lower: Term, upper: Term) -> Statement:
    """`lower <= upper`, where one of them is the end of an interval, which is open if infinite."""
    return compare("<" if is_infinite(lower) or is_infinite(upper) else "<=", lower, upper)


def choose(test: Statement, then: Term, otherwise: Term) -> Term:
    if isinstance(test, Truth):
        return then if test.value else otherwise
    return then if then == otherwise else If(test, then, otherwise)


def compare(relation: Relation, left: Term, right: Term) -> Statement:
    if isinstance(left, Num) and isinstance(right, Num):
        return Truth(RELATIONS[relation](left.value, right.value))
    if is_infinite(left) or is_infinite(right):
        sides = [x.value if isinstance(x, Num) else _INFINITIES.get(x) for x in (left, right)]
        if sides[0] is not None and sides[1] is not None:
            return Truth(RELATIONS[relation](sides[0], sides[1]))
    return Compare(relation, left, right)


def between(lower: Term, term: Term, upper: Term) -> Statement:
    return all_of([compare("<=", lower, term), compare("<=", term, upper)])


def conjuncts(statement: Statement) -> tuple[Statement, ...]:
    if isinstance(statement, And):
        return tuple(each for part in statement.parts for each in conjuncts(part))
    return () if statement == TRUE else (statement,)


def all_of(statements: Iterable[Statement]) -> Statement:
    parts = tuple(dict.fromkeys(part for each in statements for part in conjuncts(each)))
    if FALSE in parts:
        return FALSE
    return And(parts) if len(parts) > 1 else parts[0] if parts else TRUE


def any_of(statements: Iterable[Statement]) -> Statement:
    flat = (
        part for each in statements for part in (each.parts if isinstance(each, Or) else [each])
    )
    parts = tuple(dict.fromkeys(part for part in flat if part != FALSE))
    if TRUE in parts:
        return TRUE
    return Or(parts) if len(parts) > 1 else parts[0] if parts else FALSE


def negate(statement: Statement) -> Statement:
    match statement:
        case Truth(value):
            return Truth(not value)
        case Not(inner):
            return inner
    return Not(statement)


def implies(premise: Statement, consequence: Statement) -> Statement:
    if isinstance(premise, Truth):
        return consequence if premise.value else TRUE
    return Implies(premise, consequence)


def is_polynomial(term: Term) -> bool:
    """Whether the term is a polynomial in its variables, and so finite wherever they are."""
    match term:
        case Num() | Var():
            return True
        case Add(parts) | Mul(parts):
            return all(map(is_polynomial, parts))
        case Pow(base, Num(n)):
            return n.denominator == 1 and n >= 0 and is_polynomial(base)
    return False
