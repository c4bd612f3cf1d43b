"""From a solution in floats to a model in exact and plain numbers.

The unknowns are fixed one by one, to the plainest fractions for which the others can still meet the
constraints. What is left is determined by equations: a fraction that the floats give away, or the
root of an equation in one parameter.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor

from verify._core.build import all_of, between
from verify._core.dependencies import is_self_contained
from verify._core.model import Model
from verify._core.terms import Num, Statement, Sup, Term, Var
from verify._core.tree import free, fresh, substitute
from verify._core.unfolding import unfolded
from verify._evaluate import where
from verify._evaluate.rationals import simplest
from verify._extremal.ascent import Iterate, Program

# With 0, the first round drops the basis terms and atoms that can be done without.
_DENOMINATORS = 0, 1, 2, 4, 20, 100, 1000, 10_000
_EXACT = 1e-12
_WIDTH = Fraction(1, 50)


def rounded(program: Program, point: Iterate, loss: float) -> tuple[Model, dict[str, Term]]:
    """A model near the point, whose aim is at most `loss` lower, and the witnesses' values."""
    family = program.family
    point, fixed = _fixed(program, point, loss)
    if len(fixed) < len(point.x):
        point = program.restored(point, fixed=_floats(fixed), tolerance=1e-14) or point
    numbers = [fixed.get(k, Fraction(x).limit_denominator(10**7)) for k, x in enumerate(point.x)]
    model = family.model(numbers)
    values: dict[str, Term] = {name: Num(numbers[k]) for name, k in family.scalars.items()}
    roots = {
        name: numbers[k]
        for name, k in family.scalars.items()
        if k not in fixed and numbers[k].denominator > _DENOMINATORS[-1]
    }
    for equation in dict.fromkeys(x.equation for x in program.clauses if not x.variables):
        written = equation and unfolded(equation, model)
        if written and len(names := free(written) & roots.keys()) == 1:
            [name] = names
            values[name] = _root(written, name, roots.pop(name), model, values)
    parameters = {name: values.pop(name) for name in family.parameters}
    return replace(model, values={**model.values, **parameters}), values


def _fixed(program: Program, point: Iterate, loss: float) -> tuple[Iterate, dict[int, Fraction]]:
    """The point with as many unknowns as possible at plain fractions, and those fractions."""
    family, best, steps = program.family, point.value, program.budget.steps
    fixed: dict[int, Fraction] = {}
    tried: set[tuple[int, Fraction]] = set()
    for turn, denominator in enumerate(_DENOMINATORS, 1):
        # When steps run short, only the last round is left, which nearly always succeeds.
        reserve = 0 if turn == len(_DENOMINATORS) else steps * 2 / 3
        lowest = best - loss * (1 - 0.5**turn) if len(point.aim.values) else None
        for column in (each for each in range(len(point.x)) if each not in fixed):
            is_scalar = column in family.scalars.values()
            # What is 0 already stays free for a while, to make room for the others.
            waits = (denominator < 4 and not point.x[column]) or (is_scalar and not denominator)
            if waits or program.budget.steps < reserve:
                continue
            for x in _near(point.x[column], denominator) if denominator else [Fraction(0)]:
                if (column, x) in tried or not family.lower[column] <= x <= family.upper[column]:
                    continue
                tried.add((column, x))
                if moved := program.restored(
                    point, floor=lowest, fixed=_floats(fixed | {column: x})
                ):
                    point, fixed[column] = moved, x
                    break
    return point, fixed


def _floats(fixed: Mapping[int, Fraction]) -> dict[int, float]:
    return {column: float(x) for column, x in fixed.items()}


def _near(x: float, denominator: int) -> Iterator[Fraction]:
    """The multiples of 1/`denominator` on either side, the nearer first. They share their
    denominators, so what equations then determine has a small one too."""
    if abs((own := Fraction(x).limit_denominator(min(denominator, 12))) - x) < _EXACT:
        yield own
    sides = (Fraction(way(x * denominator), denominator) for way in (floor, ceil))
    yield from sorted(sides, key=lambda each: abs(each - x))


def _root(
    equation: Statement, name: str, near: Fraction, model: Model, values: Mapping[str, Term]
) -> Term:
    """The root near a number as a constant, or that number if the root can't be written."""
    if any(name in free(each) for each in Model({}, model.populations).formulas()):
        return Num(near)
    x = Var(fresh("x", {*model.values, *values}))
    lower, upper = (simplest(*sorted([near + s * _WIDTH, near + s * _WIDTH / 4])) for s in (-1, 1))
    closed = substitute(equation, {**model.values, **values, name: x})
    there = all_of([between(Num(lower), x, Num(upper)), closed])
    match where(there, x.name, model):
        case [only] if only.lower.exact is not None:
            return only.lower.exact
    return Sup(x.name, there) if is_self_contained(there) else Num(near)
