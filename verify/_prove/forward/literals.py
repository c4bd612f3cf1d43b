"""The comparisons in a statement, their denials, and the tests that its terms branch on."""

from collections.abc import Callable, Iterator
from typing import Any

from verify._core.build import OO, TRUE, ZERO, compare, neg, negate
from verify._core.terms import (
    And,
    Call,
    Compare,
    Cost,
    Defined,
    If,
    Iff,
    Implies,
    Max,
    Min,
    Node,
    Not,
    Num,
    Or,
    Relation,
    Statement,
    Term,
    Truth,
    Undefined,
    Var,
)
from verify._core.tree import N, binding, children, rebuild
from verify._prove.kernel.notation import le, lt

_OPPOSITE: dict[Relation, Relation] = {"<": "<=", "<=": "<", "==": "!=", "!=": "=="}


def is_finiteness(statement: Node) -> bool:
    match statement:
        case Compare("<", Call("abs"), top):
            return top == OO
    return isinstance(statement, Defined)


def is_order(statement: Statement) -> bool:
    """Whether it only compares variables and numbers."""
    match statement:
        case Compare("<" | "<=", Var() | Num(), Var() | Num()):
            return True
    return False


def is_trivial(statement: Statement) -> bool:
    match statement:
        case Compare("<=" | "==", left, right):
            return left == right
    return statement == TRUE


def opposite(statement: Statement) -> Statement:
    """The denial as a person writes it, which is right where both sides are defined."""
    match statement:
        case Compare("<" | "<=" as relation, left, right) if not is_finiteness(statement):
            return compare(_OPPOSITE[relation], right, left)
        case Compare("==" | "!=" as relation, left, right):
            return compare(_OPPOSITE[relation], left, right)
    return negate(statement)


def literals(statement: Statement, holds: bool = True) -> Iterator[Statement]:
    """What the statement could force, once enough of the rest of it is known."""
    match statement:
        case Not(inner):
            yield from literals(inner, not holds)
        case And(parts) | Or(parts):
            for part in parts:
                yield from literals(part, holds)
        case Implies(premise, consequence):
            yield from literals(consequence, holds)
            yield from literals(premise, not holds)
        case Iff(left, right):
            yield from (
                x for side in (left, right) for way in (True, False) for x in literals(side, way)
            )
        case _ if not isinstance(statement, Truth) and (holds or not is_finiteness(statement)):
            yield statement if holds else opposite(statement)


def consequences(statement: Statement) -> Iterator[Statement]:
    """The literals of what the statement concludes, without those of its conditions."""
    match statement:
        case Implies(_, consequence):
            yield from consequences(consequence)
        case And(parts):
            for part in parts:
                yield from consequences(part)
        case _:
            yield from literals(statement)


def with_weaker(literal: Statement) -> tuple[Statement, ...]:
    match literal:
        case Compare("<", left, right) if not is_finiteness(literal):
            return literal, le(left, right)
    return (literal,)


def outside_binders(node: Node) -> Iterator[Node]:
    yield node
    if not binding(node)[0]:
        for part in children(node):
            yield from outside_binders(part)


def tests(node: Node) -> list[Statement]:
    """Those of its `if`s, leaving out the tests that a threshold is in range."""
    parts = (each for each in outside_binders(node) if isinstance(each, If))
    return list(dict.fromkeys(x.test for x in parts if not isinstance(x.otherwise, Undefined)))


def branchings(node: Node) -> Iterator[Statement]:
    """The comparisons on which it depends what the node says, or which value a term takes."""
    skipped = {x for each in outside_binders(node) if is_finiteness(each) for x in children(each)}
    for each in (x for x in outside_binders(node) if x not in skipped):
        match each:
            case Implies(premise, _):
                yield from literals(premise)
            case Or((first, *_)):
                yield from literals(first)
            case If(test, _, otherwise) if not isinstance(otherwise, Undefined):
                yield from literals(test)
            case Min(left, right) | Max(left, right):
                yield le(left, right)
            case Call("abs", inner):
                yield le(ZERO, inner)


def resolved(node: N, holds: Callable[[Statement], bool], *, with_costs: bool = False) -> N:
    """The node with each branch taken that is known, and if asked with 0 for a free move."""

    def branch(test: Statement, denial: Statement, then: Term, otherwise: Term) -> Any:
        return visit(then) if holds(test) else visit(otherwise) if holds(denial) else None

    def visit(each: Node) -> Any:
        taken = None
        match each:
            case If(_, _, Undefined()):
                return each
            case If(test, then, otherwise):
                taken = branch(test, negate(test), then, otherwise)
            case Min(low, high):
                taken = branch(le(low, high), le(high, low), low, high)
            case Max(high, low):
                taken = branch(le(low, high), le(high, low), high, low)
            case Call("abs", inner):
                taken = branch(le(ZERO, inner), le(inner, ZERO), inner, neg(inner))
            case Cost(_, l, t) if with_costs and holds(negate(lt(l, t))):
                return ZERO
        if taken is not None:
            return taken
        if binding(each)[0] or is_finiteness(each) or not children(each):
            return each
        return rebuild(each, [visit(part) for part in children(each)])

    result: N = visit(node)
    return result
