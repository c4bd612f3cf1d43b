"""Lines as clauses, and clauses joined into sentences."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from verify._core.build import FALSE, TRUE, all_of, conjuncts
from verify._core.evidence import Name, Prose
from verify._core.terms import (
    Forall,
    Implies,
    Node,
    Statement,
)

_BRIEF = 4


@dataclass(frozen=True)
class Clause:
    """A line's words. One that `follows` cites the line before it."""

    statement: Statement
    reason: Prose
    follows: bool = False
    lead: Prose = ()


def merged(clauses: Sequence[Clause]) -> list[Clause]:
    """Neighbours with one reason are one clause."""
    found: list[Clause] = []
    for each in clauses:
        if found and _are_alike(last := found[-1], each):
            found[-1] = replace(last, statement=all_of([last.statement, each.statement]))
        else:
            found.append(each)
    return found


def _are_alike(first: Clause, second: Clause) -> bool:
    parts = conjuncts(all_of([first.statement, second.statement]))
    is_plain = not (
        first.lead or second.lead or any(isinstance(x, Forall | Implies) for x in parts)
    )
    return is_plain and first.reason == second.reason and any(first.reason)


def sentences(clauses: Sequence[Clause]) -> Prose:
    text: list[str | Name | Node] = []
    joint = ""
    for before, each in zip([None, *clauses], clauses, strict=False):
        if before and each.statement == FALSE:
            text += [". That is impossible" if any(each.reason) else ", which is impossible"]
        else:
            is_bare = not any(each.reason[:1]) and not any(isinstance(x, Name) for x in each.reason)
            follows = each.follows or (each is clauses[-1] and is_bare)
            joint = _joint(before, each, follows, joint.startswith(",")) if before else ""
            is_silent = each.lead and each.statement == TRUE
            text += [joint, *each.lead, "" if is_silent else each.statement]
        text += each.reason
    return (*filter(None, text), ".")


def _joint(before: Clause, after: Clause, follows: bool, is_long: bool) -> str:
    if after.lead or before.lead:
        return ". " if after.lead else ". Then "
    if follows:
        return ". Hence " if is_long or len(before.reason) > _BRIEF else ", so "
    return ". Also, " if is_long else ", and "
