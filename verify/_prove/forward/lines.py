"""A natural deduction: lines that each follow from a few earlier ones, and blocks that suppose."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from verify._core.build import TRUE, all_of, conjuncts, implies
from verify._core.terms import Statement
from verify._core.tree import free
from verify._prove.kernel.checker import Use


@dataclass(frozen=True)
class Block:
    """Lines that hold for any `points`, so long as what is `supposed` does."""

    kind: Literal["let", "suppose", "case", "other case", "contrary", "plain"]
    supposed: Statement
    lines: tuple[Line, ...]
    points: tuple[str, ...] = ()

    @property
    def gives(self) -> Statement:
        return implies(self.supposed, self.lines[-1].statement)


@dataclass(frozen=True)
class Line:
    """The statement follows from what it `cites`, the kernel's `facts`, and what its blocks give.

    `rule` and `use` say how to word the reason, and `points` are those that it chooses. The rest
    are remarks for the reader, which are checked with it: what would hold `otherwise`, `against`
    one of those that it cites, how it `reads` once its cases are resolved, and the identities
    `since` which it is plain. `also` is the form in which it was first inferred, if it has been
    restated.
    """

    statement: Statement
    rule: str = ""
    cites: tuple[Statement, ...] = ()
    facts: tuple[Statement, ...] = ()
    use: Use | None = None
    points: tuple[str, ...] = ()
    blocks: tuple[Block, ...] = ()
    otherwise: Statement | None = None
    against: Statement = TRUE
    reads: Statement = TRUE
    since: tuple[Statement, ...] = ()
    also: Statement = TRUE
    by_formula: bool = False

    @property
    def read(self) -> Statement:
        """The statement in its plainest form."""
        return self.statement if self.reads == TRUE else self.reads

    @property
    def asserted(self) -> Statement:
        return all_of([self.statement, self.reads, *self.since])


def every_line(lines: Sequence[Line]) -> Iterator[Line]:
    for line in lines:
        yield line
        for block in line.blocks:
            yield from every_line(block.lines)


def enclosed(lines: Sequence[Line]) -> list[Line]:
    """The lines, in a block of their own if they choose points."""
    if not any(each.points for each in lines):
        return list(lines)
    return [Line(lines[-1].statement, blocks=(Block("plain", TRUE, tuple(lines)),))]


def cited(lines: Sequence[Line], given: Statement = TRUE) -> list[Statement]:
    """What the lines cite from outside themselves, apart from what is given."""
    found: list[Statement] = []
    own = set(conjuncts(given))
    for line in lines:
        inner = (each for block in line.blocks for each in cited(block.lines, block.supposed))
        found += (each for each in (*line.cites, *inner) if each not in own)
        own.update(conjuncts(line.statement))
    return list(dict.fromkeys(found))


def mentioned(lines: Sequence[Line]) -> set[str]:
    """The variables that the lines speak of and don't choose."""
    said = [
        (x.asserted, x.otherwise or TRUE, *(b.supposed for b in x.blocks))
        for x in every_line(lines)
    ]
    chosen = (each for x in every_line(lines) for each in (x.points, *(b.points for b in x.blocks)))
    own = {name for each in chosen for name in each}
    return {name for statements in said for each in statements for name in free(each)} - own
