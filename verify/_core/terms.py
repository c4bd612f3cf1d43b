"""The tree that every claim is lowered to, with definitions and groups expanded and `y` gone.

A term's value is a real number, `oo`, `-oo` or *undefined*. Arithmetic passes undefined on.
`x/0`, `oo - oo`, `oo/oo`, `log` of x <= 0, zero to a negative power and a negative number to a
fractional one are undefined; `0*oo` is 0 and `0^0` is 1. A statement is true or false: a comparison
with an undefined side is false, so `Not(a < b)` is not `b <= a`.

Variables are named, and a binder may shadow an outer name. Use `tree.substitute`, which avoids
capture, and `tree.canonical` to compare trees whatever their bound variables are called.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Literal, TypeAlias

from verify._core.interning import Interned, interned


@interned
class Num(Interned):
    value: Fraction

    def __new__(cls, value: Fraction) -> Num:
        # Hashing a Fraction takes a modular inverse, which is slow.
        exact = value if type(value) is Fraction else Fraction(value)
        return cls.known_by(exact.as_integer_ratio(), (exact,))


@interned
class Pi(Interned):
    pass


@interned
class Infinity(Interned):
    """`oo`. Its negative is `Mul((Num(-1), Infinity()))`."""


@interned
class Undefined(Interned):
    pass


@interned
class Var(Interned):
    """A parameter, a bound variable or a free variable of an expression."""

    name: str


@interned
class Add(Interned):
    """A sum. `a - b` is `a + (-1)*b`."""

    terms: tuple[Term, ...]


@interned
class Mul(Interned):
    factors: tuple[Term, ...]


@interned
class Div(Interned):
    """A quotient. It is never cancelled, since the bottom may be 0 or infinite."""

    top: Term
    bottom: Term


@interned
class Pow(Interned):
    """A power. `sqrt(x)` is `x^(1/2)`."""

    base: Term
    exponent: Term


@interned
class Call(Interned):
    """The elementary function `functions.FUNCTIONS[function]`."""

    function: str
    argument: Term


@interned
class Min(Interned):
    """Undefined if either side is, unlike the `If` that it resembles."""

    left: Term
    right: Term


@interned
class Max(Interned):
    left: Term
    right: Term


@interned
class If(Interned):
    """Only the chosen branch is evaluated."""

    test: Statement
    then: Term
    otherwise: Term


@interned
class Cost(Interned):
    """The cost `Model.costs[owner]`, where the owner is "" (the top-level cost) or a group.

    It is undefined unless both arguments lie in the closed span, 0 for `l >= t`, and `oo` where
    its formula is undefined but tends to infinity, by the rule in `_semantics`.
    """

    owner: str
    l: Term
    t: Term


@interned
class Apply(Interned):
    """The function `Model.functions[name]`, which a claim may leave unknown."""

    name: str
    arguments: tuple[Term, ...]


@interned
class Rate(Interned):
    """The share of positives at a listed score of a table. Other laws' rates are written out."""

    law: str
    at: Term


@interned
class Mean(Interned):
    """The mean of `body` with `variable` drawn from `Model.populations[law]`, or its positives.

    The law may be a trait's. Points of no mass are ignored. It is undefined if the body is
    undefined on a set with mass, or if both its positive and its negative part are infinite.
    """

    law: str
    positives: bool
    variable: str
    body: Term


@interned
class Integral(Interned):
    """A signed integral that ignores finitely many undefined points. The ends are not in scope."""

    variable: str
    body: Term
    lower: Term
    upper: Term


@interned
class Derivative(Interned):
    """The derivative of `body` in `variable`, taken at `at`, which is not in its scope.

    It is undefined unless it exists and is finite. It is one-sided at either end of the span when
    `one_sided` is set, as it is for likelihoods and thresholds but not for parameters.
    """

    variable: str
    body: Term
    at: Term
    one_sided: bool = True


@interned
class Sup(Interned):
    """The least upper bound of the reals that meet the condition; `-oo` if none does."""

    variable: str
    condition: Statement


@interned
class Inf(Interned):
    variable: str
    condition: Statement


@interned
class Truth(Interned):
    value: bool


Relation: TypeAlias = Literal["<", "<=", "==", "!="]


@interned
class Compare(Interned):
    """`a > b` is stored as `b < a`. `oo == oo` is true; `!=` too is false on an undefined side."""

    relation: Relation
    left: Term
    right: Term


@interned
class Defined(Interned):
    """The term is not undefined. Lowering puts it in a range for each derivative in the body."""

    term: Term


@interned
class Continuous(Interned):
    """The body is finite and continuous: in one variable on [lo, hi], or jointly in two, (l, t),
    on lo < l <= hi, lo <= t <= hi. An infinite end is no point."""

    variables: tuple[str, ...]
    body: Term


@interned
class Not(Interned):
    statement: Statement


@interned
class And(Interned):
    parts: tuple[Statement, ...]


@interned
class Or(Interned):
    parts: tuple[Statement, ...]


@interned
class Implies(Interned):
    premise: Statement
    consequence: Statement


@interned
class Iff(Interned):
    left: Statement
    right: Statement


@interned
class Forall(Interned):
    """Over the finite reals that meet `range`, a conjunction that need not bound them."""

    variables: tuple[str, ...]
    range: Statement
    body: Statement


@interned
class Exists(Interned):
    variables: tuple[str, ...]
    range: Statement
    body: Statement


# Every node is of one of these kinds. A match over the tree ends in `assert_never`, so mypy lists
# the places that a new node has to be taught to.
Constant: TypeAlias = Num | Pi | Infinity | Undefined
Operation: TypeAlias = Add | Mul | Div | Pow | Call | Min | Max | If
"""A term that is a function of its children, and is finite or undefined where they are finite."""
Reference: TypeAlias = Cost | Apply | Rate | Mean
"""A term whose value depends on a part of the model."""
Binder: TypeAlias = Mean | Integral | Derivative | Sup | Inf
"""A term that binds its `variable` in its first child."""
Connective: TypeAlias = Not | And | Or | Implies | Iff

Term: TypeAlias = Constant | Var | Operation | Reference | Binder
Statement: TypeAlias = Truth | Compare | Defined | Continuous | Connective | Forall | Exists
Node: TypeAlias = Term | Statement
