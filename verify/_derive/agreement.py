"""In a given model, each step is compared with the evaluator before it is shown.

The rules are untrusted, and take for granted that a cost crosses each level. So a chain
ends before a step that differs from the measure at a sample point, and before one whose provisos
hold at none of them.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice, tee

from verify._core.model import Model, Table
from verify._derive.reading import NotFinite, Reading, Unreadable
from verify._derive.sampling import Point, sample_points
from verify._derive.scope import Move, Scope
from verify._symbolic.bridge import Expr

_TRIES, _COMPARISONS = 4, 2
_MOST_ATOMS = 50
_NEAR, _TOLERANCE = Fraction(1, 10**12), Fraction(1, 10**7)


def agreeing(left: Expr, moves: Sequence[Move], scope: Scope) -> Iterator[Move]:
    """The moves that may be shown, and then a last one that says why no more are."""
    reading = Reading(scope, _coarsened(scope.claim.model), _NEAR)
    drawn = list(sample_points(scope))
    points, shown = iter(drawn), left
    for move in moves:
        points, copy = tee(filter(partial(_meets, reading, move), points))
        tried = list(islice(copy, _TRIES))
        found = ((at, same) for at in tried if (same := _agrees(reading, move, at)) is not None)
        compared = list(islice(found, _COMPARISONS))
        if drawn and not tried:
            needs = "; ".join(dict.fromkeys(move.provisos))
            why = f"no sample point of this model meets its provisos: {needs}"
        elif wrong := [at for at, same in compared if not same]:
            place = ", ".join(f"{name} = {x}" for name, x in wrong[0].items())
            why = f"it disagrees with the evaluator{place and ' at '}{place}"
        else:
            note = "" if compared else "The evaluator could not check this step."
            yield replace(move, remark=f"{move.remark} {note}".strip())
            shown = move.result
            continue
        yield Move("No rule applies", shown, f"“{move.rule}” is left out, since {why}.")
        return


def _meets(reading: Reading, move: Move, at: Point) -> bool:
    """Whether the move's provisos on roots and on order may hold."""
    with suppress(Unreadable):
        if any(reading.root(point, at) is None for point in move.roots):
            return False
        return all(order.func(reading.number(order.lhs - order.rhs, at), 0) for order in move.order)
    return True


def _agrees(reading: Reading, move: Move, at: Point) -> bool | None:
    """None if either side can't be evaluated, or if a limit has not settled."""
    try:
        truth = reading.value(reading.scope.term, at)
    except Unreadable:
        return None
    errors = []
    for near in _NEAR, _NEAR**2:
        try:
            errors.append(replace(reading, near=near).number(move.result, at) - truth)
        except Unreadable as error:
            return False if isinstance(error, NotFinite) else None
        if abs(errors[-1]) <= _TOLERANCE * (1 + abs(truth)):
            return True
    first, second = errors
    return False if 100 * abs(second - first) < abs(second) else None


def _coarsened(model: Model) -> Model:
    """The model with a long table's neighbouring scores pooled. No rule looks at a table's rows, so
    this tests them as well, at a cost that doesn't grow with the table."""
    populations = dict(model.populations)
    for name, each in model.populations.items():
        if isinstance(table := each.law, Table) and len(table.scores) > _MOST_ATOMS:
            run = len(table.scores) // _MOST_ATOMS + 1
            weights, positives = (
                tuple(sum(column[i : i + run]) for i in range(0, len(column), run))
                for column in (table.weights, table.positives)
            )
            table = replace(table, scores=table.scores[::run], weights=weights, positives=positives)
            populations[name] = replace(each, law=table)
    return replace(model, populations=populations)
