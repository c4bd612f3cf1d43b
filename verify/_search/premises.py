"""The premises inside a conclusion. If a premise never held, the conclusion was not tested."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from verify._core.build import FALSE, TRUE, all_of, conjuncts, negate
from verify._core.claim import Claim
from verify._core.dependencies import is_self_contained
from verify._core.terms import And, Defined, Exists, Forall, Implies, Or, Statement
from verify._core.tree import free

Premise: TypeAlias = tuple[str, int]
"""A conclusion's name, and which of its premises is meant."""
_Enclosing: TypeAlias = Forall | Exists | Implies


def premises_of(claim: Claim) -> dict[Premise, Statement]:
    """For each premise, a statement that fails exactly when the premise holds somewhere."""
    return {
        (conclusion.name, index): never
        for conclusion in claim.conclusions
        for index, never in enumerate(_denials(conclusion.statement, claim.parameters))
    }


def derivative_premises(statement: Statement) -> Iterator[tuple[Statement, Statement]]:
    """For each leading `forall` with derivatives, two statements: that the derivatives exist
    nowhere in its range, and that the range is empty."""
    for part in conjuncts(statement):
        if isinstance(part, Forall):
            plain = all_of(each for each in conjuncts(part.range) if not isinstance(each, Defined))
            if plain != part.range:
                yield replace(part, body=FALSE), replace(part, range=plain, body=FALSE)


def _denials(
    statement: Statement, parameters: Sequence[str], within: tuple[_Enclosing, ...] = ()
) -> Iterator[Statement]:
    match statement:
        case Implies(premise, consequence):
            yield _never(premise, within)
            yield from _denials(consequence, parameters, (*within, statement))
        case Forall(_, ranges, body) | Exists(_, ranges, body):
            bounds = all_of(part for part in conjuncts(ranges) if not isinstance(part, Defined))
            # A range such as `tau_star < t <= 1` or `k < t <= 1` is a premise too.
            is_fixed = is_self_contained(bounds) and free(bounds).isdisjoint(parameters)
            if isinstance(statement, Forall) and (not is_fixed or bounds == FALSE):
                yield _never(TRUE, (*within, statement))
            yield from _denials(body, parameters, (*within, statement))
        case And(parts) | Or(parts):
            for part in parts:
                yield from _denials(part, parameters, within)


def _never(premise: Statement, within: tuple[_Enclosing, ...]) -> Statement:
    never = negate(premise)
    for outer in reversed(within):
        if isinstance(outer, Implies):
            never = Implies(outer.premise, never)
        else:
            never = Forall(outer.variables, outer.range, never)
    return never
