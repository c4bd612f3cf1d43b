"""Where a side condition holds of a drawn term in a drawn model, so does what it stands for."""

import pytest

from tests.prove.drawing import ANY, COSTS, HAIR, PIECEWISE_POLYNOMIAL, QUOTIENTS, SINGULAR, Draw
from verify._core.build import L, T, add, all_of, implies, mul, num, sub
from verify._core.terms import Call, Cost, Defined, Derivative, Iff
from verify._core.tree import substitute
from verify._prove.kernel import side_conditions
from verify._prove.kernel.notation import finite, le

DRAWS = 100
QUARTERS = [num(n, 4) for n in range(5)]
# No drawn term that is bounded comes near this, and one with a pole passes it at a hair's distance.
LARGE = num(10**5)


def sides(x):
    return sub(x, HAIR), add(x, HAIR)


def probes(*, lowest):
    """The quarters and their neighbours in the span, which is where drawn terms break."""
    near = [each for x in QUARTERS for each in (x, *sides(x))]
    return [x for x in near if 0 < x.value <= 1 or (lowest and x.value == 0)]


def at(node, x):
    return substitute(node, {"x": x})


def within(most, term):
    return le(Call("abs", term), most)


def is_total(draw):
    formula = substitute(draw.read("@", 2, ANY), {"x": draw.choice([L, T])})
    corners = [{"l": x, "t": x} for x in probes(lowest=True)]
    small = all_of(within(LARGE, substitute(formula, each)) for each in corners)
    return side_conditions.is_total(draw.context, formula), small


def person(draw, name):
    return side_conditions.Moving({name: draw.context.model.span})


def cost_is_bounded(draw):
    costs = (Cost("", l, t) for l in probes(lowest=False) for t in QUARTERS)
    return side_conditions.cost_is_bounded(draw.context, ""), all_of(
        within(LARGE, c) for c in costs
    )


def bounded(draw):
    term = draw.read("@", 2, ANY)
    small = all_of(within(LARGE, at(term, x)) for x in probes(lowest=False))
    return side_conditions.bounded(draw.context, term, person(draw, "x")), small


def bounded_where_finite(draw):
    term = draw.read("@", 2, ANY)
    values = (at(term, x) for x in probes(lowest=False))
    small = all_of(implies(finite(each), within(LARGE, each)) for each in values)
    return side_conditions.bounded(draw.context, term, person(draw, "x"), everywhere=False), small


def at_neighbours(draw, condition):
    """A quarter and a point beside it, with the condition at both."""
    x = draw.choice(QUARTERS)
    near = draw.choice(sides(x))
    return x, near, all_of([at(condition, x), at(condition, near)])


def continuous(draw):
    term = draw.read("@", 2, ANY)
    x, near, holds = at_neighbours(draw, side_conditions.continuous(draw.context, term, {"x"}))
    return holds, within(num(1, 500), sub(at(term, near), at(term, x)))


def steady(draw):
    test = draw.read(draw.choice(["@ < @", "@ == @", "@ <= @ and not @ < @"]), 1, ANY)
    x, near, holds = at_neighbours(draw, side_conditions.steady(draw.context, test, {"x"}))
    return holds, Iff(at(test, x), at(test, near))


def is_smooth(draw):
    term, x = draw.read("@", 2, ANY), num(draw.randint(1, 100), 101)
    has_slope = implies(finite(at(term, x)), Defined(Derivative("x", term, x)))
    return side_conditions.is_smooth(draw.context, term, {"x"}), has_slope


def lipschitz(draw):
    forms = [*PIECEWISE_POLYNOMIAL, *SINGULAR, "c(p, x)", "(p - x)", "@*c(p, x)", "p/(x - #)"]
    term, x = draw.read("@", 2, [*forms, "(@ if p < # else @)"]), draw.choice(QUARTERS)
    chords = (
        within(mul(LARGE, HAIR), substitute(sub(at(term, near), at(term, x)), {"p": person}))
        for person in (HAIR, draw.choice(QUARTERS[1:]))
        for near in sides(x)
        if 0 <= near.value <= 1
    )
    return side_conditions.lipschitz(
        draw.context, Derivative("x", term, x), person(draw, "p")
    ), all_of(chords)


@pytest.mark.parametrize(
    "drawn",
    [
        is_total,
        cost_is_bounded,
        bounded,
        bounded_where_finite,
        continuous,
        steady,
        is_smooth,
        lipschitz,
    ],
)
def test_the_condition_is_sufficient(drawn):
    confirmed = 0
    for seed in range(DRAWS):
        sees_cost = seed % 2 == 0
        costs = [*COSTS, *QUOTIENTS] if sees_cost else COSTS
        draw = Draw(f"{drawn.__name__} {seed}", sees_cost=sees_cost, costs=costs)
        condition, meaning = drawn(draw)
        if condition if isinstance(condition, bool) else draw.truth(condition):
            truth = draw.truth(meaning)
            assert truth is not False, seed
            confirmed += bool(truth)
    assert confirmed >= DRAWS // 8
