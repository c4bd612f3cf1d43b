"""Formulas as they are written: the surface tree, before any name has a meaning."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, TypeAlias

from verify._core.errors import Place


@dataclass(frozen=True)
class _Located:
    column: int = field(compare=False)


@dataclass(frozen=True)
class Number(_Located):
    value: Fraction
    text: str


@dataclass(frozen=True)
class Name(_Located):
    name: str


@dataclass(frozen=True)
class Call(_Located):
    """`f(x, y)`, or `f'(x)` with one prime, or `E(e | given)`."""

    name: str
    arguments: tuple[Syntax, ...]
    primes: int = 0
    given: Syntax | None = None


@dataclass(frozen=True)
class Bounded(_Located):
    """`sup(RANGE: body)`, and likewise inf, maximum, minimum, argmax, argmin and sum."""

    name: str
    ranges: tuple[Syntax, ...]
    body: Syntax


@dataclass(frozen=True)
class Quantifier(_Located):
    name: Literal["forall", "exists"]
    ranges: tuple[Syntax, ...]
    body: Syntax


@dataclass(frozen=True)
class Negative(_Located):
    operand: Syntax


@dataclass(frozen=True)
class Sum(_Located):
    """Operands with one "+" or "-" between each two."""

    operands: tuple[Syntax, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Product(_Located):
    """Operands with one "*" or "/" between each two."""

    operands: tuple[Syntax, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Chain(_Located):
    """Operands with one of < <= > >= == != between each two. `x in [a, b)` is one too, in which
    a range can bind only the middle operand."""

    operands: tuple[Syntax, ...]
    operators: tuple[str, ...]
    is_interval: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Power(_Located):
    base: Syntax
    exponent: Syntax


@dataclass(frozen=True)
class Logic(_Located):
    """`not` has one part, `implies` and `iff` two, `and` and `or` two or more."""

    operator: Literal["not", "and", "or", "implies", "iff"]
    parts: tuple[Syntax, ...]


@dataclass(frozen=True)
class Conditional(_Located):
    then: Syntax
    test: Syntax
    otherwise: Syntax


Syntax: TypeAlias = (
    Number | Name | Call | Bounded | Quantifier | Negative | Sum | Product | Chain | Power | Logic
    | Conditional
)  # fmt: skip


@dataclass(frozen=True)
class Definition:
    """`name(arguments) = body`. A declared function has no body."""

    name: str
    arguments: tuple[str, ...]
    body: Syntax | None
    place: Place


def parts(node: Syntax) -> Iterator[Syntax]:
    for value in vars(node).values():
        for each in value if isinstance(value, tuple) else (value,):
            if isinstance(each, Syntax):
                yield each


def walk(node: Syntax) -> Iterator[Syntax]:
    yield node
    for part in parts(node):
        yield from walk(part)


def names(node: Syntax) -> Iterator[str]:
    """Every name that is used or called, in the order written."""
    return (each.name for each in walk(node) if isinstance(each, Name | Call))


def spelt(name: str) -> str:
    """The one spelling of a name that has two."""
    return name.replace("λ", "lambda")
