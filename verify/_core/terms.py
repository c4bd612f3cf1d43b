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


class _Node(Interned):
    pass


@interned
class Num(_Node):
    value: Fraction

    def __new__(cls, value: Fraction) -> Num:
        # Hashing a Fraction takes a modular inverse, which is slow.
        exact = value if type(value) is Fraction else Fraction(value)
        return cls.known_by(exact.as_integer_ratio(), (exact,))


@interned
class Pi(_Node):
    pass


@interned
class Infinity(_Node):
    """`oo`. Its negative is `Mul((Num(-1), Infinity()))`."""


@interned
class Undefined(_Node):
    pass


@interned
class Var(_Node):
    """A parameter, a bound variable or a free variable of an expression."""

    name: str


@interned
class Add(_Node):
    """A sum. `a - b` is `a + (-1)*b`."""

    terms: tuple[Term, ...]


@interned
class Mul(_Node):
    factors: tuple[Term, ...]


@interned
class Div(_Node):
    """A quotient. It is never cancelled, since the bottom may be 0 or infinite."""

    top: Term
    bottom: Term


@interned
class Pow(_Node):
    """A power. `sqrt(x)` is `x^(1/2)`."""

    base: Term
    exponent: Term


@interned
class Call(_Node):
    """The elementary function `functions.FUNCTIONS[function]`."""

    function: str
    argument: Term


@interned
class Min(_Node):
    """Undefined if either side is, unlike the `If` that it resembles."""

    left: Term
    right: Term


@interned
class Max(_Node):
    left: Term
    right: Term


@interned
class If(_Node):
    """Only the chosen branch is evaluated."""

    test: Statement
    then: Term
    otherwise: Term


@interned
class Cost(_Node):
    """The cost `Model.costs[owner]`, where the owner is "" (the top-level cost), "a" or "b".

    It is undefined unless both arguments lie in the closed span, 0 for `l >= t`, and `oo` where
    its formula is undefined but tends to infinity, by the rule in `poles`.
    """

    owner: str
    l: Term
    t: Term


@interned
class Apply(_Node):
    """The function `Model.functions[name]`, which a claim may leave unknown."""

    name: str
    arguments: tuple[Term, ...]


@interned
class Rate(_Node):
    """The share of positives at a listed score of a table. Other laws' rates are written out."""

    law: str
    at: Term


@interned
class Mean(_Node):
    """The mean of `body` with `variable` drawn from `Model.populations[law]`, or its positives.

    Points of no mass are ignored. It is undefined if the body is undefined on a set with mass, or
    if both its positive and its negative part are infinite.
    """

    law: str
    positives: bool
    variable: str
    body: Term


@interned
class Integral(_Node):
    """A signed integral that ignores finitely many undefined points. The ends are not in scope."""

    variable: str
    body: Term
    lower: Term
    upper: Term


@interned
class Derivative(_Node):
    """The derivative of `body` in `variable`, taken at `at`, which is not in its scope.

    It is undefined unless it exists and is finite. It is one-sided at either end of the span when
    `one_sided` is set, as it is for likelihoods and thresholds but not for parameters.
    """

    variable: str
    body: Term
    at: Term
    one_sided: bool = True


@interned
class Sup(_Node):
    """The least upper bound of the reals that meet the condition; `-oo` if none does."""

    variable: str
    condition: Statement


@interned
class Inf(_Node):
    variable: str
    condition: Statement


@interned
class Truth(_Node):
    value: bool


Relation: TypeAlias = Literal["<", "<=", "==", "!="]


@interned
class Compare(_Node):
    """`a > b` is stored as `b < a`. `oo == oo` is true; `!=` too is false on an undefined side."""

    relation: Relation
    left: Term
    right: Term


@interned
class Defined(_Node):
    """The term is not undefined. Lowering puts it in a range for each derivative in the body."""

    term: Term


@interned
class Continuous(_Node):
    """The body is finite and continuous: in one variable on [lo, hi], or jointly in two, (l, t),
    on lo < l <= hi, lo <= t <= hi."""

    variables: tuple[str, ...]
    body: Term


@interned
class Not(_Node):
    statement: Statement


@interned
class And(_Node):
    parts: tuple[Statement, ...]


@interned
class Or(_Node):
    parts: tuple[Statement, ...]


@interned
class Implies(_Node):
    premise: Statement
    consequence: Statement


@interned
class Iff(_Node):
    left: Statement
    right: Statement


@interned
class Forall(_Node):
    """Over the finite reals that meet `range`, a conjunction that need not bound them."""

    variables: tuple[str, ...]
    range: Statement
    body: Statement


@interned
class Exists(_Node):
    variables: tuple[str, ...]
    range: Statement
    body: Statement


Term: TypeAlias = (
    Num | Pi | Infinity | Undefined | Var | Add | Mul | Div | Pow | Call | Min | Max | If
    | Cost | Apply | Rate | Mean | Integral | Derivative | Sup | Inf
)  # fmt: skip
Statement: TypeAlias = (
    Truth | Compare | Defined | Continuous | Not | And | Or | Implies | Iff | Forall | Exists
)
Node: TypeAlias = Term | Statement
Constant: TypeAlias = Num | Pi | Infinity | Undefined
Binder: TypeAlias = Mean | Integral | Derivative | Sup | Inf
