"""Each rule's statement is true for drawn arguments in drawn models, by the evaluator, and not for
want of a premise.

A rule that chooses a point must be true for some choice that its role allows. A rule about a point
chosen earlier must be true for almost every person, or at a hair from a near point's centre.
"""

import os
from contextlib import suppress
from itertools import product

import pytest

from tests.prove.drawing import ANY, COSTS, HAIR, PIECEWISE_POLYNOMIAL, QUOTIENTS, WORLDS, Draw
from verify._core.build import (
    HALF,
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    any_of,
    choose,
    conjuncts,
    div,
    mul,
    neg,
    num,
    sub,
)
from verify._core.functions import FUNCTIONS
from verify._core.terms import (
    Call,
    Compare,
    Continuous,
    Cost,
    Derivative,
    Exists,
    Forall,
    If,
    Implies,
    Pow,
    Var,
)
from verify._core.tree import substitute
from verify._prove.kernel import rules
from verify._prove.kernel.checker import new_context
from verify._prove.kernel.context import MisuseError, Near, Typical
from verify._prove.kernel.notation import Curve, Law, Length, Products, Sum, average, eq, lt
from verify._prove.printing import WORDS

DRAWS, WIDER_DRAWS = 40, int(os.environ.get("WIDER_DRAWS", "4"))
P, X = Var("p"), Var("x")
WITH_POLES = [*PIECEWISE_POLYNOMIAL, "1/(@)", "@/x"]
SEE_THE_COST = {
    "definition",
    "compactness",
    "evaluated",
    "continuity",
    "differentiate",
    "leibniz",
    "closed_form",
}


def value(draw):
    return draw.at_a_point(draw.read("@ - c(#, #)", 1, WITH_POLES))


def cost(draw):
    return Cost("", draw.point(), draw.point())


def quantified(draw):
    kind, relation = draw.choice(["forall", "exists"]), draw.choice(["<", "<="])
    return draw.read(f"{kind} 0 {relation} x <= 1: @ {relation} @")


def bound(draw):
    return draw.read(draw.choice(["sup", "inf"]) + "(0 <= x < 1: @ <= @)")


def measure(draw):
    return draw.law() if draw.random() < 2 / 3 else Length(draw.point(), draw.point())


def falling(draw):
    """Half of these never rise."""
    never_rises = draw.read(draw.choice(["-x", "c(x, 1) - x", "(1 - x)^2", "max(# - x, 0)"]))
    return draw.choice([Sum(((ONE, Curve("x", never_rises)),)), draw.sum()])


def sawtooth(draw):
    """It falls but for one step up, so it may rise overall with no positive slope."""
    return Sum(((ONE, Curve("x", draw.read("(0 if x < # else 1) - x"))),))


def laws(draw):
    return draw.law(), draw.law()


def linearity(draw):
    h = draw.sum()
    integrand = draw.choice([Curve("x", h(Var("x"))), draw.curve()])
    return average(measure(draw), integrand), h


def balance(draw):
    law = draw.law()
    return [("typical", law, draw.sum()), ("typical", law, draw.sum(), (P,)), (P, Var("p_1"))]


def of_a_person(draw, *arguments):
    law = draw.law()
    return [("typical", law, draw.sum()), (law, P, *arguments)]


def of_a_near_point(draw, *arguments):
    to_the_right = draw.random() < 1 / 2
    return [("beside", draw.point(), to_the_right), (Var("qr"[to_the_right]), *arguments)]


def level(draw):
    return num(draw.randint(-8, 8), 7)


def elementary(draw):
    if draw.random() < 1 / 3:
        exponents = [num(draw.randint(-4, 4), 2) for _ in range(2)]
        return tuple(Pow(draw.point(), draw.choice(exponents)) for _ in range(2))
    return calls(draw, [*FUNCTIONS])


def calls(draw, names):
    name = draw.choice(names)
    return draw.call(name), draw.call(name)


def continuity(draw):
    if draw.random() < 1 / 4:
        return (draw.read("continuous(c)"),)
    if draw.random() < 1 / 4:
        formula = draw.read(draw.choice(["(z - x)*@", "z - @", "(z - x)/(z + x)"]), 1, ANY)
        return (Continuous(("x", "z"), If(Compare("<", X, Var("z")), formula, ZERO)),)
    body = draw.choice([draw.read("@", 2, ANY), draw.read("E_a(@*(l if l < x else c(l, x)))", 0)])
    return (Continuous(("x",), body),)


def slope(draw, body):
    return (Derivative("x", body, draw.point(), draw.random() < 3 / 4),)


def sums(draw):
    """Half of these are f·g, f² and g²."""
    f, g = draw.curve().body, draw.curve().body
    squares = [Sum(((ONE, Curve("x", mul(*pair))),)) for pair in ((f, g), (f, f), (g, g))]
    return draw.choice([squares, [draw.sum() for _ in range(3)]])


def products(draw):
    f, g, one = (
        falling(draw).parts[0][1],
        draw.choice([draw.curve(), Curve("x", X)]),
        Curve("x", ONE),
    )
    return draw.choice([Products(((ONE, one, f), (neg(ONE), f, one))), Products(((ONE, f, g),))])


def ordered_laws(draw):
    """A group's positives are ahead of everyone in it, in likelihood ratio."""
    name = draw.choice("ab")
    return draw.choice([laws(draw), (Law(name, True), Law(name, False))])


def transport(draw):
    one, other = laws(draw)
    gap = draw.choice([Call("abs", sub(one.up_to(X), other.up_to(X))), draw.point()])
    return one, other, falling(draw), num(draw.randint(0, 4)), Curve("x", gap)


def rewriting(draw):
    old, new = draw.read("@", 0), draw.read("@", 0)
    old, new = draw.choice([(mul(old, old), new), (mul(old, old), Pow(old, num(2)))])
    whole = Forall(("x",), draw.read("0 <= x <= 1"), lt(old, draw.point()))
    return whole, Forall(("x",), TRUE, eq(old, new))


def combination(draw):
    """From a <= b and c < d comes b*c + a*d <= a*c + b*d. Some have a sign or a weight wrong."""
    a, b, c, d = (add(value(draw), Call("abs", draw.point())) for _ in range(4))
    first, second = Compare("<=", a, b), Compare("<", c, div(d, Call("abs", draw.point())))
    crossed = Compare(
        "<", add(mul(a, c), mul(b, second.right)), add(mul(b, c), mul(a, second.right))
    )
    weights = [num(draw.choice([1, 1, 1, 1, -1, 2])) for _ in range(2)]
    return (), ((weights[0], ONE, (first, second)), (weights[1], ONE, (crossed,)))


def closed_form(draw):
    return (draw.read("0 < #"),), draw.read("forall 0 < x <= 1: c(x, #) <= c(#, x) + #")


# A rule's arguments, or a list that has before them the rules that choose its points.
ARGUMENTS = {
    "instance": lambda d: (quantified(d), (d.point(),)),
    "witness": lambda d: (quantified(d),),
    "member": lambda d: (bound(d), d.point()),
    "approach": lambda d: (bound(d),),
    "scaling": lambda d: (value(d), (value(d), value(d))),
    "rewriting": rewriting,
    "combination": combination,
    "closed_form": closed_form,
    "cauchy_schwarz": lambda d: (measure(d), *sums(d)),
    "holder": lambda d: (d.law(), *sums(d), d.choice([HALF, HALF, d.point()])),
    "jensen": lambda d: (measure(d), d.curve(), Curve("x", d.read("@", 0)), d.random() < 1 / 2),
    "independent": lambda d: (*laws(d), products(d)),
    "fubini": lambda d: (
        average(
            Length(ZERO, d.point()), Curve("x", d.read("E_a(@*c(l, x) - (1 if l < x else l))", 0))
        ),
    ),
    "transport": transport,
    "likelihood_ratio": lambda d: (*ordered_laws(d), products(d)),
    "density_ratio": ordered_laws,
    "right_continuity": lambda d: of_a_near_point(
        d, d.law(), d.choice([Curve("x", X), d.curve()]), level(d)
    ),
    "intermediate_value": lambda d: (d.curve(WITH_POLES), d.point(), d.choice([ONE, d.point()])),
    "extreme_value": lambda d: (d.curve(WITH_POLES), d.point(), d.choice([ONE, d.point()])),
    "never_negative": lambda d: (cost(d),),
    "never_falls": lambda d: (cost(d), d.point()),
    "definition": lambda d: (cost(d),),
    "compactness": lambda d: ("",),
    "outcome_rate": of_a_person,
    "evaluated": lambda d: (d.read("forall 0 < x <= 1: c(x, #) <= c(#, x) + #"),),
    "typical": lambda d: (measure(d), d.sum(WITH_POLES)),
    "balance": balance,
    "no_atom": lambda d: of_a_person(d, d.point()),
    "pooled_atoms": lambda d: (tuple((num(d.randint(-1, 2)), law) for law in laws(d)),),
    "confined": lambda d: (
        average(measure(d), d.curve(WITH_POLES)),
        d.point(),
        *d.choice([(), (d.sum(WITH_POLES),)]),
    ),
    "monotone": lambda d: (d.law(), d.curve(), d.curve()),
    "linearity": linearity,
    "empty_integral": lambda d: (average(Length(x := d.point(), d.choice([x, ONE])), d.curve()),),
    "additivity": lambda d: (d.curve(WITH_POLES), d.choice([ZERO, d.point()]), d.point(), ONE),
    "positives": lambda d: (d.choice("ab"), d.curve(WITH_POLES)),
    "base_rate": lambda d: (d.choice("ab"),),
    "selection": lambda d: (d.choice("ab"), falling(d)),
    "dominance": lambda d: (*laws(d), falling(d), *d.choice([(), (d.point(), d.point())])),
    "strict_dominance": lambda d: (d.law(), Law("b", False), falling(d), d.point()),
    "second_order": lambda d: (*laws(d), falling(d)),
    "beside": lambda d: (d.point(), d.random() < 1 / 2),
    "limit": lambda d: of_a_near_point(d, d.curve(ANY), level(d)),
    "continuity": continuity,
    "tangent": lambda d: of_a_near_point(d, d.sum(), level(d), d.random() < 1 / 2),
    "mean_value": lambda d: (d.choice([d.sum(WITH_POLES), sawtooth(d)]), ZERO, d.point()),
    "differentiate": lambda d: slope(d, d.read("@", 2, ANY)),
    "elementary": elementary,
    "convexity": lambda d: calls(d, [name for name, f in FUNCTIONS.items() if f.curvature]),
    "leibniz": lambda d: slope(d, d.read(d.choice(["E_a(c(l, x))", "E_pos_b(max(l, @))"]), 0)),
    "area": lambda d: (d.law(), d.point()),
    "by_parts": lambda d: (d.law(), d.curve(), d.point()),
}


# The rules whose truth rests on the span, on where a law lies or on the rate.
ABOUT_THE_MODEL = [
    name
    for name in ARGUMENTS
    if not rules.RULES[name].__module__.endswith(("quantifiers", "arithmetic", "functions"))
]


def at_chosen(context, name, statement, *, every):
    """That the statement is true for some choice of a point, or for every choice that counts."""
    match context.roles.get(name):
        case Typical(Law() as law):
            mass = law.mean(Curve(name, choose(statement, ONE, ZERO)))
            return eq(mass, ONE) if every else lt(ZERO, mass)
        case Near(centre):
            sides = {"q": [sub(centre, HAIR)], "r": [add(centre, HAIR)]}
            points = sides.get(name, [sub(centre, HAIR), centre, add(centre, HAIR)])
            return any_of(substitute(statement, {name: point}) for point in points)
    return Exists((name,), TRUE, statement)


def closed(context, earlier, fact):
    """The fact and those before it, as one statement without chosen points."""
    names = [*context.stages]
    if earlier:
        fact = at_chosen(context, names.pop(), fact, every=True)
        fact = all_of([*earlier[:-1], fact])
    for name in reversed(names):
        fact = at_chosen(context, name, fact, every=False)
    return fact


def with_premises(fact):
    last = (conjuncts(fact) or (TRUE,))[-1]
    return (
        all_of([last.premise, with_premises(last.consequence)])
        if isinstance(last, Implies)
        else last
    )


def test_every_rule_has_arguments_and_a_wording():
    assert ARGUMENTS.keys() == WORDS.keys() == rules.RULES.keys()


def judged(name, draw):
    """The rule's statement for drawn arguments, and that with its premises. None if refused."""
    if name == "density_ratio":
        draw.context = new_context(draw.claim)
    drawn = ARGUMENTS[name](draw)
    *choices, arguments = drawn if isinstance(drawn, list) else [drawn]
    with suppress(MisuseError):
        earlier = [rules.RULES[rule](draw.context, *given) for rule, *given in choices]
        fact = rules.RULES[name](draw.context, *arguments)
        assert draw.truth(closed(draw.context, earlier, fact)) is not False, arguments
        return earlier, fact
    return None


@pytest.mark.parametrize("world", WORLDS)
def test_the_rules_are_true_on_other_scales_with_traits_and_where_the_rate_is_0(world):
    applied = 0
    for name, seed in product(ABOUT_THE_MODEL, range(WIDER_DRAWS)):
        draw = Draw(f"{name} {world} {seed}", sees_cost=name in SEE_THE_COST, world=world)
        applied += bool(draw.meets_assumptions and judged(name, draw))
    assert applied > len(ABOUT_THE_MODEL) * WIDER_DRAWS / 3


@pytest.mark.parametrize("name", ARGUMENTS)
def test_the_rule_is_true_for_drawn_arguments(name):
    in_force = 0
    for seed in range(DRAWS):
        costs = QUOTIENTS if name == "compactness" else COSTS
        draw = Draw(f"{name} {seed}", sees_cost=name in SEE_THE_COST, costs=costs)
        earlier, fact = judged(name, draw) or ([], TRUE)
        if in_force < 3 and fact != TRUE:
            in_force += bool(draw.truth(closed(draw.context, earlier, with_premises(fact))))
    assert in_force >= 3


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_rules_that_read_a_functions_record(name):
    draw, truths = Draw(name), []
    for _ in range(15):
        pair = draw.call(name), draw.call(name)
        uses = [(rules.elementary, pair), (rules.convexity, pair)]
        uses.append((rules.differentiate, slope(draw, Call(name, draw.read("@", 0)))))
        for rule, arguments in uses:
            with suppress(MisuseError):
                truths.append(draw.truth(rule(draw.context, *arguments)))
    assert False not in truths and truths.count(True) >= 12
