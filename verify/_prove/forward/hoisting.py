"""Bring a lemma out of the case or the argument that it stands in, so that it is a step of its
own."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace

from verify._core.build import all_of, conjuncts
from verify._core.terms import Statement
from verify._core.tree import free
from verify._prove.forward.lines import Block, Line, cited, mentioned

_OF_A_BOUND = ("member", "bound", "closure")
_MOST_CONDITIONS = 2


def opened(lines: Sequence[Line]) -> Block | None:
    """The block that the rest of the proof stands in, if it ends by opening one."""
    match lines[-1].blocks:
        case (block,):
            return block
    return None


def hoisted(lines: Sequence[Line], known: Set[Statement]) -> list[Line]:
    if block := opened(lines):
        before = _Top(set(known)).of(lines[:-1])
        said = conjuncts(all_of([block.supposed, *(each.statement for each in before)]))
        inner = replace(block, lines=tuple(hoisted(block.lines, {*known, *said})))
        return [*before, replace(lines[-1], blocks=(inner,))]
    return _Top(set(known)).of(lines)


@dataclass
class _Top:
    known: set[Statement]
    lines: list[Line] = field(default_factory=list)

    def of(self, lines: Sequence[Line]) -> list[Line]:
        for line in lines:
            if line is lines[-1] or line.points or not self._has(line.statement):
                self._add(self._emptied(line, frozenset()))
        return self.lines

    def _has(self, statement: Statement) -> bool:
        return self.known.issuperset(conjuncts(statement))

    def _add(self, line: Line) -> None:
        self.lines.append(line)
        self.known.update(conjuncts(line.statement))

    def _emptied(self, line: Line, local: frozenset[str]) -> Line:
        return replace(line, blocks=tuple(self._from(each, local) for each in line.blocks))

    def _from(self, block: Block, local: frozenset[str]) -> Block:
        kept = []
        local = local.union(block.points)
        for line in block.lines:
            local = local.union(line.points)
            if line is block.lines[-1] or line.points:
                kept.append(self._emptied(line, local))
            elif not self._has(line.statement):
                kept += self._lifted(self._emptied(line, local), local)
        return replace(block, lines=tuple(kept))

    def _lifted(self, line: Line, local: frozenset[str]) -> list[Line]:
        """What stays behind. A lemma about a limit may take some local facts along, as
        conditions."""
        conditions = [each for each in cited([line]) if each not in self.known]
        is_general = local.isdisjoint(mentioned([line]).union(*map(free, conditions)))
        if is_general and not conditions and (line.blocks or line.rule in _OF_A_BOUND):
            self._add(line)
            return []
        is_limit = [each.kind for each in line.blocks] == ["plain"]
        if not (is_general and is_limit and len(conditions) <= _MOST_CONDITIONS):
            return [line]
        block = Block("suppose", all_of(conditions), (line,))
        if not self._has(block.gives):
            self._add(Line(block.gives, blocks=(block,)))
        return [Line(line.statement, cites=(*conditions, block.gives))]
