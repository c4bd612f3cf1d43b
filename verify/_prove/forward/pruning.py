"""Which lines a reader is shown, and which go together as one step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from verify._core.build import TRUE, all_of, conjuncts
from verify._core.terms import (
    Forall,
    Mean,
    Truth,
)
from verify._core.tree import walk
from verify._prove.forward.algebra import are_same, tidied
from verify._prove.forward.lines import Line, cited, every_line, mentioned
from verify._prove.forward.literals import is_finiteness, is_trivial

MOST_CLAUSES = 4
_FOR_EXISTENCE = ("intermediate_value", "extreme_value")


def is_long(line: Line) -> bool:
    """Whether its argument has to be shown, and can't be given as a reason."""
    inner = list(every_line([line]))
    rules = [each.rule for each in inner[1:]]
    if not line.blocks or (rules[1:] == ["instance"] and rules[0] in _FOR_EXISTENCE):
        return False
    if any(block.kind not in ("let", "suppose") for each in inner for block in each.blocks):
        return True
    leaves = worth_saying([each for each in inner if not each.blocks])
    is_read = any(x.since or not isinstance(x.reads, Truth) for x in leaves)
    if any(x.points or x.otherwise for x in leaves) or (is_read and len(leaves) > 1):
        return True
    reasoned = [x for x in leaves if x.rule not in ("", "together")]
    return len(reasoned) > 1 or (len(leaves) > 1 and any(x.rule != "instance" for x in reasoned))


def _is_idle(line: Line) -> bool:
    return (
        line.rule in ("", "together")
        and all(map(is_finiteness, conjuncts(line.statement)))
        and not line.blocks
    )


def worth_saying(lines: Sequence[Line]) -> list[Line]:
    """Without lines that only repeat others, or whose content the next one's reason gives."""
    kept: list[Line] = []
    for line in lines:
        said = {x for each in kept for x in conjuncts(each.statement)}
        news = [x for x in conjuncts(line.statement) if x not in said and not is_finiteness(x)]
        kept = [
            x for x in kept if not (x.statement in line.cites and _goes_without_saying(x, line))
        ]
        is_bare = line.rule in ("", "together") and not (line.blocks or line.points)
        is_last = line is lines[-1]
        if is_bare and kept and _is_restated(kept[-1], line):
            also = all_of([kept[-1].statement, kept[-1].also])
            kept[-1] = replace(kept[-1], statement=line.statement, also=also)
        elif not is_last and (same := [i for i, x in enumerate(kept) if _is_repeated(x, line)]):
            first = kept[same[0]]
            kept[same[0]] = replace(first, also=all_of([first.also, line.statement]))
        elif is_bare and kept and news and not is_last:
            kept.append(replace(line, statement=all_of(news)))
        elif not (is_bare and kept and (not news or (line.rule and is_last))):
            is_empty = line.statement == TRUE or (
                not is_last and is_trivial(tidied(line.statement))
            )
            others = [each for each in lines if each is not line]
            kept += [line] * (not is_empty or bool(mentioned(others) & {*line.points}))
    return [x for x in kept if not _is_idle(x)] or kept


def _goes_without_saying(premise: Line, line: Line) -> bool:
    """A plain identity between integrands, or a formula's convexity in terms of chords."""
    if line.rule == "jensen":
        return premise.rule in ("closed_form", "evaluated")
    return line.rule == "linearity" and _is_plain(premise)


def _is_repeated(first: Line, second: Line) -> bool:
    if second.points or first.statement not in cited([second]):
        return False
    if isinstance(first.statement, Forall):
        return are_same(first.statement, second.statement)
    return tidied(first.statement) == tidied(second.statement)


def _is_restated(first: Line, second: Line) -> bool:
    is_plain = not (first.points or first.otherwise or first.blocks or second.by_formula)
    return is_plain and second.reads == TRUE and are_same(first.statement, second.statement)


def _is_plain(pointwise: Line) -> bool:
    inner = list(every_line([pointwise]))
    is_bare = (
        isinstance(pointwise.statement, Forall)
        and len(inner) == 2
        and not inner[1].rule
        and not inner[1].since
    )
    is_cited = any(
        isinstance(x, Forall) or any(isinstance(y, Mean) for y in walk(x))
        for x in cited([pointwise])
    )
    return is_bare and not is_cited


def grouped(lines: Sequence[Line], most: int = MOST_CLAUSES) -> Iterator[list[Line]]:
    """A line with an argument stands alone, and a few of the others go together."""
    group: list[Line] = []
    for line in lines:
        reasons = sum(a.rule != b.rule or not a.rule for a, b in pairwise(group)) + 1
        is_last = line is lines[-1] or bool(
            group and line.rule and line.rule == group[-1].rule and len(group) < 2 * most
        )
        is_full = (reasons >= most or len(group) >= 2 * most) and not is_last
        if group and (
            is_long(line) or is_long(group[0]) or is_full or (line.points and len(group) > 1)
        ):
            yield group
            group = []
        group.append(line)
    yield from filter(None, [group])
