"""The tree that every claim is lowered to, with definitions and groups expanded and `y` gone.

A term's value is a real number, `oo`, `-oo` or *undefined*. Arithmetic passes undefined on.
`x/0`, `oo - oo`, `oo/oo`, `log` of x <= 0, zero to a negative power and a negative number to a
fractional one are undefined; `0*oo` is 0 and `0^0` is 1. A statement is true or false: a comparison
with an undefined side is false, so `Not(a < b)` is not `b <= a`.

Variables are named, and a binder may shadow an outer name. Use `tree.substitute`, which avoids
capture, and `tree.canonical` to compare trees whatever their bound variables are called.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Literal, TypeAlias, TypeVar, dataclass_transform

_T = TypeVar("_T")


class _Node:
    """Structural equality with a remembered hash, since trees are large and used as keys."""

    __match_args__: ClassVar[tuple[str, ...]]
    _hash: int | None = None

    @property
    def fields(self) -> tuple[Any, ...]:
        values = self.__dict__
        return tuple([values[name] for name in self.__match_args__])

    def __hash__(self) -> int:
        if (found := self._hash) is None:
            # Hashing a Fraction takes a modular inverse, which is slow.
            key = self.value.as_integer_ratio() if type(self) is Num else self.fields
            found = self.__dict__["_hash"] = hash((type(self).__name__, key))
        return found

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self) and hash(self) == hash(other) and self.fields == other.fields
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Hashes of strings differ between processes, so nothing remembered may travel.
        return type(self), self.fields


@dataclass_transform(frozen_default=True, eq_default=False)
def _node(cls: type[_T]) -> type[_T]:
    return dataclass(frozen=True, eq=False)(cls)


@_node
class Num(_Node):
    value: Fraction


@_node
class Pi(_Node):
    pass


@_node
class Infinity(_Node):
    """`oo`. Its negative is `Mul((Num(-1), Infinity()))`."""


@_node
class Undefined(_Node):
    pass


@_node
class Var(_Node):
    """A parameter, a bound variable or a free variable of an expression."""

    name: str


@_node
class Add(_Node):
    """A sum. `a - b` is `a + (-1)*b`."""

    terms: tuple[Term, ...]


@_node
class Mul(_Node):
    factors: tuple[Term, ...]


@_node
class Div(_Node):
    """A quotient. It is never cancelled, since the bottom may be 0 or infinite."""

    top: Term
    bottom: Term


@_node
class Pow(_Node):
    """A power. `sqrt(x)` is `x^(1/2)`."""

    base: Term
    exponent: Term


Elementary: TypeAlias = Literal["exp", "log", "erf", "gamma", "sin", "cos", "abs"]


@_node
class Call(_Node):
    function: Elementary
    argument: Term


@_node
class Min(_Node):
    """Undefined if either side is, unlike the `If` that it resembles."""

    left: Term
    right: Term


@_node
class Max(_Node):
    left: Term
    right: Term


@_node
class If(_Node):
    """Only the chosen branch is evaluated."""

    test: Statement
    then: Term
    otherwise: Term


@_node
class Cost(_Node):
    """The cost `Model.costs[owner]`, where the owner is "" (the top-level cost), "a" or "b".

    It is undefined unless both arguments lie in the closed span, 0 for `l >= t`, and `oo` where
    its formula is undefined but tends to infinity.
    """

    owner: str
    l: Term
    t: Term


@_node
class Apply(_Node):
    """The function `Model.functions[name]`, which a claim may leave unknown."""

    name: str
    arguments: tuple[Term, ...]


@_node
class Rate(_Node):
    """The share of positives at a listed score of a table. Other laws' rates are written out."""

    law: str
    at: Term


@_node
class Mean(_Node):
    """The mean of `body` with `variable` drawn from `Model.populations[law]`, or its positives.

    Points of no mass are ignored. It is undefined if the body is undefined on a set with mass, or
    if both its positive and its negative part are infinite.
    """

    law: str
    positives: bool
    variable: str
    body: Term


@_node
class Integral(_Node):
    """A signed integral that ignores finitely many undefined points. The ends are not in scope."""

    variable: str
    body: Term
    lower: Term
    upper: Term


@_node
class Derivative(_Node):
    """The derivative of `body` in `variable`, taken at `at`, which is not in its scope.

    It is undefined unless it exists and is finite. It is one-sided at either end of the span when
    `one_sided` is set, as it is for likelihoods and thresholds but not for parameters.
    """

    variable: str
    body: Term
    at: Term
    one_sided: bool = True


@_node
class Sup(_Node):
    """The least upper bound of the reals that meet the condition; `-oo` if none does."""

    variable: str
    condition: Statement


@_node
class Inf(_Node):
    variable: str
    condition: Statement


@_node
class Truth(_Node):
    value: bool


Relation: TypeAlias = Literal["<", "<=", "==", "!="]


@_node
class Compare(_Node):
    """`a > b` is stored as `b < a`. `oo == oo` is true; `!=` too is false on an undefined side."""

    relation: Relation
    left: Term
    right: Term


@_node
class Defined(_Node):
    """The term is not undefined. Lowering puts it in a range for each derivative in the body."""

    term: Term


@_node
class Continuous(_Node):
    """The body is finite and continuous: in one variable on [lo, hi], or jointly in two, (l, t),
    on lo < l <= hi, lo <= t <= hi."""

    variables: tuple[str, ...]
    body: Term


@_node
class Not(_Node):
    statement: Statement


@_node
class And(_Node):
    parts: tuple[Statement, ...]


@_node
class Or(_Node):
    parts: tuple[Statement, ...]


@_node
class Implies(_Node):
    premise: Statement
    consequence: Statement


@_node
class Iff(_Node):
    left: Statement
    right: Statement


@_node
class Forall(_Node):
    """Over the finite reals that meet `range`, a conjunction that need not bound them."""

    variables: tuple[str, ...]
    range: Statement
    body: Statement


@_node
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
