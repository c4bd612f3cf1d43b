"""The values of the parameters for which a family's claim holds, and those that may break it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from math import inf

from verify import _evaluate
from verify._core import build
from verify._core.claim import Claim
from verify._core.evidence import Extended, Flaw, Holds, Interval, Value
from verify._core.printing import show
from verify._core.terms import Cost, Mean, Term
from verify._core.tree import substitute, walk
from verify._evaluate.rationals import simplest
from verify._inspect.flaws import flaw
from verify._prove.family.cells import STEPS, Cell, cells
from verify._prove.family.notes import Notebook
from verify._semantics.budget import Exhausted, Unsupported
from verify._symbolic.bridge import Expr, Inexpressible
from verify._symbolic.constants import NO_MODEL
from verify._symbolic.intervals import Piece
from verify._symbolic.region import Effort
from verify._symbolic.solver import guess
from verify._symbolic.writing import written

_MOST_CANDIDATES = 60
_MOST_DOUBTS = 6
_DIGITS = 60
# How near to an end of its interval a parameter is tried, as a power of 10.
_CLOSENESS = (1, 2, 4, 8, 16)
_AT_THE_END = 8


def holding_set(claim: Claim) -> tuple[Interval, ...] | None:
    """The values of the one open parameter, within its range, at which the assumptions imply the
    conclusions. None unless each value is decided."""
    if len(claim.open_parameters) != 1:
        return None
    with suppress(Unsupported, Exhausted, Inexpressible):
        found = _cells(claim, Notebook())
        if not any(
            isinstance(cell.holds, Unsupported) or _leaves_class(claim, cell) for cell in found
        ):
            return _joined([cell.pieces[0] for cell in found if cell.holds])
    return None


def fails_somewhere(claim: Claim) -> bool:
    """Whether some values of the parameters certainly meet the assumptions and not the rest."""
    with suppress(Unsupported, Exhausted):
        return any(cell.holds is False for cell in _cells(claim, Notebook()))
    return False


def count_of_values(claim: Claim) -> int | None:
    """How many values of the parameters meet the assumptions, if certainly only finitely many."""
    with suppress(Unsupported, Exhausted):
        found = cells(claim, build.FALSE, Effort(STEPS), Notebook())
        left = [cell for cell in found if cell.holds is not True]
        size = len(claim.open_parameters)
        if all(sum(piece.region is None for piece in cell.pieces) == size for cell in left):
            return len(left)
    return None


def _leaves_class(claim: Claim, cell: Cell) -> bool:
    """Whether the formulas give no model near an end of the cell, where the search seldom goes.
    Values that an assumption rules out need not give one."""
    [name] = names = claim.open_parameters
    plain = build.all_of(
        each.statement
        for each in claim.assumptions
        if not any(isinstance(node, Mean | Cost) for node in walk(each.statement))
    )
    for side in (1, -1) if claim.model.is_given else ():
        at = sample(names, cell, {name: side * _AT_THE_END})
        model = replace(claim.model, values={**claim.model.values, **at})
        allowed = at and isinstance(_evaluate.decide(plain, model), Holds)
        if allowed and isinstance(flaw(model), Flaw):
            return True
    return False


def _cells(claim: Claim, notebook: Notebook) -> list[Cell]:
    goal = build.all_of(each.statement for each in claim.conclusions)
    return cells(claim, goal, Effort(STEPS), notebook)


def _joined(pieces: Sequence[Piece[object]]) -> tuple[Interval, ...]:
    runs: list[tuple[Piece[object], Piece[object]]] = []
    for piece in pieces:
        # Two open pieces with one end have a point between them, which was left out.
        if runs and runs[-1][1].upper == piece.lower and not (runs[-1][1].region and piece.region):
            runs[-1] = runs[-1][0], piece
        else:
            runs.append((piece, piece))
    return tuple(
        Interval(_value(first.lower), _value(last.upper), not first.region, not last.region)
        for first, last in runs
    )


def _value(expr: Expr, at: Mapping[str, Term] | None = None) -> Value:
    term = substitute(written(expr), at or {})
    found = _evaluate.value(term, NO_MODEL, digits=_DIGITS)
    if not isinstance(found, Value):
        raise Unsupported("the end of an interval has no value")
    return Value(found.lower, found.upper, found.exact if found.lower == found.upper else term)


def breaking_values(claim: Claim) -> Iterator[Mapping[str, Term]]:
    """Values in the ranges that are worth checking, the likeliest and simplest first."""
    seen: list[Mapping[str, Term]] = []
    for values in islice(_candidates(claim), _MOST_CANDIDATES):
        if values not in seen and len(values) == len(claim.open_parameters):
            seen.append(values)
            ranges = substitute(claim.ranges, {**claim.model.values, **values})
            if isinstance(_evaluate.decide(ranges, NO_MODEL), Holds):
                yield values


def _candidates(claim: Claim) -> Iterator[Mapping[str, Term]]:
    notebook, names = Notebook(), claim.open_parameters
    try:
        found = _cells(claim, notebook)
        false = [cell for cell in found if cell.holds is False]
        undecided = [cell for cell in found if isinstance(cell.holds, Unsupported)]
    except (Unsupported, Exhausted):
        false, undecided = [], _cells(replace(claim, assumptions=(), conclusions=()), Notebook())
    samples = [sample(names, cell, {}) for cell in false]
    yield from sorted(samples, key=lambda values: sum(len(show(v)) for v in values.values()))
    yield from (sample(names, cell, {}) for cell in undecided)
    yield from _guesses(names, notebook) if undecided else ()
    for closeness, cell, name, side in product(_CLOSENESS, undecided, names, (1, -1)):
        yield sample(names, cell, {name: side * closeness})


def sample(names: Sequence[str], cell: Cell, pushed: Mapping[str, int]) -> dict[str, Term]:
    """The simplest point of the cell, with some parameters pushed towards one end."""
    at: dict[str, Term] = {}
    with suppress(Unsupported, Inexpressible):
        for name, piece in zip(names, cell.pieces, strict=False):
            lower, upper = _value(piece.lower, at), _value(piece.upper, at)
            if piece.region is None and lower.exact:
                at[name] = lower.exact
            elif lower.upper < upper.lower:
                at[name] = build.num(_inside(lower.upper, upper.lower, pushed.get(name, 0)))
            else:
                break
    return at


def _inside(lower: Extended, upper: Extended, push: int) -> Fraction:
    if push < 0:
        return -_inside(-upper, -lower, -push)
    middle = simplest(lower, upper)
    if not push:
        return middle
    if upper == inf:
        return middle + Fraction(10) ** push
    return simplest(upper - (upper - middle) / 10**push, upper)


def _guesses(names: Sequence[str], notebook: Notebook) -> Iterator[Mapping[str, Term]]:
    """Where the solver thinks that a sign is wrong, rounded less and less."""
    for facts in notebook.doubts[-_MOST_DOUBTS:]:
        found = guess(facts, Effort(STEPS)) or {}
        point = {x.name: value for x, value in found.items() if x.name in names}
        for bottom in (4, 16, 10**3, 10**6, 10**30) if point else ():
            yield {
                name: build.num(value.limit_denominator(bottom)) for name, value in point.items()
            }
