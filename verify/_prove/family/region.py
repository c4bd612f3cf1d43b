"""The set of a family's parameters on which its claim is not false, as a short statement."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from verify._core.build import FALSE, TRUE, all_of, any_of, compare
from verify._core.claim import Claim
from verify._core.evidence import Holds
from verify._core.terms import And, Compare, Forall, Iff, Or, Statement, Var
from verify._core.tree import size, walk
from verify._evaluate import decide
from verify._prove.family.cells import STEPS, Cell, cells
from verify._prove.family.notes import Notebook
from verify._semantics.budget import Exhausted, Unsupported
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Inexpressible
from verify._symbolic.constants import NO_MODEL
from verify._symbolic.intervals import Piece
from verify._symbolic.region import Effort
from verify._symbolic.writing import written

_MOST_QUESTIONS = 60


def not_refuted(claim: Claim) -> tuple[Statement, bool] | None:
    """A statement that is false exactly on the cells where the claim is certainly false, within the
    ranges, and whether the claim is certainly true on all the others."""
    goal = all_of(each.statement for each in claim.conclusions)
    with suppress(Unsupported, Exhausted, Inexpressible):
        found = cells(claim, goal, Effort(3 * STEPS), Notebook())
        is_exact = not any(isinstance(each.holds, Unsupported) for each in found)
        return _described(found, claim.open_parameters), is_exact
    return None


def _described(found: Sequence[Cell], names: Sequence[str], depth: int = 0) -> Statement:
    if all(each.holds is not False for each in found):
        return TRUE
    if depth == len(names) or not all(each.pieces[depth:] for each in found):
        return FALSE
    slices = groupby(found, key=lambda cell: _ends(cell.pieces[depth]))
    parts = [
        (own[0].pieces[depth], _described(own, names, depth + 1))
        for _, run in slices
        if (own := [*run])
    ]
    ways, x = [], Var(names[depth])
    for inner, run in groupby(parts, key=lambda part: part[1]):
        pieces = [piece for piece, _ in run]
        first, last = pieces[0], pieces[-1]
        # The cells cover the ranges, so the outermost ends go without saying.
        limits = [_bound(first, x, -1)] * (first is not parts[0][0])
        limits += [_bound(last, x, 1)] * (last is not parts[-1][0])
        if len(limits) == 2 and first is last and first.region is None:
            limits = [compare("==", x, written(first.lower))]
        ways.append(all_of([*limits, inner]))
    return any_of(ways)


def _ends(piece: Piece[object]) -> tuple[object, ...]:
    return piece.lower, piece.upper


def _bound(piece: Piece[object], x: Var, side: int) -> Statement:
    end = piece.upper if side > 0 else piece.lower
    if not is_finite(end):
        return TRUE
    return compare("<" if piece.region else "<=", *(x, written(end))[::side])


def shortened(condition: Statement, names: Sequence[str], ranges: Statement) -> Statement:
    """A shorter statement, which the evaluator has shown to be the same within the ranges."""
    asked = 0
    while asked < _MOST_QUESTIONS:
        for shorter in sorted(dict.fromkeys(_shorter(condition)), key=size)[
            : _MOST_QUESTIONS - asked
        ]:
            asked += 1
            same = Forall(tuple(names), ranges, Iff(condition, shorter))
            if isinstance(decide(same, NO_MODEL, quick=True), Holds):
                condition = shorter
                break
        else:
            break
    return condition


def _shorter(statement: Statement) -> Iterator[Statement]:
    """One of its comparisons alone, or it without one part."""
    if isinstance(statement, And | Or):
        yield from (each for each in walk(statement) if isinstance(each, Compare))
        join = all_of if isinstance(statement, And) else any_of
        for index, part in enumerate(parts := statement.parts):
            yield join([*parts[:index], *parts[index + 1 :]])
            yield from (join([*parts[:index], x, *parts[index + 1 :]]) for x in _shorter(part))
