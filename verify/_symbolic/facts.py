"""Sets of signs, and the facts that an expression has a sign in such a set."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from verify._symbolic.bridge import Expr

Signs: TypeAlias = frozenset[int]
Fact: TypeAlias = tuple[Expr, Signs]

NEGATIVE, ZERO, POSITIVE = frozenset([-1]), frozenset([0]), frozenset([1])
NOT_NEGATIVE, NOT_POSITIVE, NOT_ZERO = ZERO | POSITIVE, ZERO | NEGATIVE, NEGATIVE | POSITIVE
ANY = NOT_ZERO | ZERO
RELATIONS = {"<": POSITIVE, "<=": NOT_NEGATIVE, "==": ZERO, "!=": NOT_ZERO}
"""The signs of `right - left` for which each comparison is true."""


def relevant(variables: Iterable[Expr], facts: Sequence[Fact]) -> list[Fact]:
    """The facts that share a variable with these, directly or through one another."""
    linked = set(variables)
    for _ in facts:
        for fact, _signs in facts:
            if not linked.isdisjoint(fact.free_symbols):
                linked |= fact.free_symbols
    return [fact for fact in facts if not linked.isdisjoint(fact[0].free_symbols)]
