"""The premises that a conclusion rests on. One that never held means that nothing was tested."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from verify._core.build import FALSE, TRUE, all_of, conjuncts, negate
from verify._core.claim import Claim
from verify._core.needs import is_self_contained
from verify._core.terms import And, Defined, Exists, Forall, Implies, Or, Statement
from verify._core.tree import free

Premise: TypeAlias = tuple[str, int]
"""A conclusion's name, and which of its premises is meant."""
_Scope: TypeAlias = Forall | Exists | Implies


def premises_of(claim: Claim) -> dict[Premise, Statement]:
    """For each premise, a statement that fails exactly when the premise holds somewhere."""
    return {
        (conclusion.name, index): never
        for conclusion in claim.conclusions
        for index, never in enumerate(_idlers(conclusion.statement, claim.parameters))
    }


def derivative_premises(statement: Statement) -> Iterator[tuple[Statement, Statement]]:
    """For each leading `forall` with derivatives, that they exist nowhere in its range, and that
    the range is empty."""
    for part in conjuncts(statement):
        if isinstance(part, Forall):
            plain = all_of(each for each in conjuncts(part.range) if not isinstance(each, Defined))
            if plain != part.range:
                yield replace(part, body=FALSE), replace(part, range=plain, body=FALSE)


def _idlers(
    statement: Statement, parameters: Sequence[str], within: tuple[_Scope, ...] = ()
) -> Iterator[Statement]:
    match statement:
        case Implies(premise, consequence):
            yield _never(premise, within)
            yield from _idlers(consequence, parameters, (*within, statement))
        case Forall(_, limits, body) | Exists(_, limits, body):
            bounds = all_of(part for part in conjuncts(limits) if not isinstance(part, Defined))
            # A range such as `tau_star < t <= 1` or `k < t <= 1` is a premise too.
            is_fixed = is_self_contained(bounds) and free(bounds).isdisjoint(parameters)
            if isinstance(statement, Forall) and (not is_fixed or bounds == FALSE):
                yield _never(TRUE, (*within, statement))
            yield from _idlers(body, parameters, (*within, statement))
        case And(parts) | Or(parts):
            for part in parts:
                yield from _idlers(part, parameters, within)


def _never(premise: Statement, within: tuple[_Scope, ...]) -> Statement:
    never = negate(premise)
    for scope in reversed(within):
        if isinstance(scope, Implies):
            never = Implies(scope.premise, never)
        else:
            never = Forall(scope.variables, scope.range, never)
    return never
