"""Each rule's statement is true in sampled models, by the evaluator, and not for want of a premise.

A rule that chooses points must be true for some choice that its role allows: a person with mass, a
point a hair from its centre, or any point of a grid.
"""

import random
from fractions import Fraction
from itertools import product

import pytest

from verify._core.build import HALF, ONE, TRUE, ZERO, add, all_of, conjuncts, num
from verify._core.evidence import Fails, Holds, Value
from verify._core.laws import Atom
from verify._core.terms import Implies, Var
from verify._core.tree import substitute
from verify._evaluate import decide, value
from verify._language import expression, from_document
from verify._prove.kernel import rules
from verify._prove.kernel.checker import new_scope
from verify._prove.kernel.phrases import Curve, Law, Length, Sum
from verify._prove.kernel.scope import Near, Typical
from verify._prove.telling import WORDS

COSTS = ["t - l", "3*(t - l)^2", "1/2 + t - l", "t^2 - l^2", "4*(t - l) if t < 3/4 else 8*(t - l)"]
SMOOTH = ["Uniform(0, 1)", "Density(2*l)", "Beta(1, 2)", "1/2*Uniform(0, 1) + 1/2*Atom(1/2)"]
GRID = [num(n, 8) for n in range(9)]
HAIR = Fraction(1, 10**6)
A, B, A_POS, B_POS = Law("a", False), Law("b", False), Law("a", True), Law("b", True)
P = Var("p")


def two_groups(cost="any", a="any", b="any"):
    groups = {"a": {"population": a}, "b": {"population": b}}
    return from_document({"cost": cost, **groups, "conclude": {"any": "G(1) >= 0"}})


GENERAL = two_groups()


def read(text):
    return expression(GENERAL, text)


def curve(text):
    return Curve("x", read(text))


def total(*texts):
    """The first integrand, less the others."""
    return Sum(tuple((num(-1) if n else ONE, curve(each)) for n, each in enumerate(texts)))


def models(with_atoms):
    """Pairs in which a is ahead, behind and level, under each cost."""
    draw = random.Random(0)
    for index, cost in enumerate(COSTS * 2):
        if with_atoms:
            points = sorted(draw.sample(range(1, 9), 4))
            laws = [f"1/3*Atom({points[n]}/8) + 2/3*Atom({points[n + 2]}/8)" for n in (1, 0)]
            yield two_groups(cost, *(laws if index % 3 else reversed(laws)))
        else:
            yield two_groups(cost, SMOOTH[(index + 1) % 4], SMOOTH[index * 2 % 4])


def case(*moves, atoms=False, given=False):
    """`given` lets the rule see the cost's formula, and `atoms` keeps the people countable."""
    return moves, atoms, given


T34 = num(3, 4)
COST, RISE = total("c(x, 3/4)"), total("c(x, 1)", "c(x, 1/2)")
STAR = read("tau_star")
CASES = {
    "instance": case((rules.instance, read("forall 0 < x < 1: c(x, 1) > 0"), (HALF,))),
    "witness": case((rules.witness, read("forall 0 <= x <= 1: c(x, 3/4) > 0"))),
    "member": case((rules.member, STAR, num(5, 8))),
    "approach": case((rules.approach, STAR)),
    "scaling": case((rules.scaling, read("base_rate_a"), (read("B_a(1)"), read("-B_b(1)")))),
    "never_negative": case((rules.never_negative, read("c(1/4, 1/2)"))),
    "never_falls": case((rules.never_falls, read("c(1/4, 1/2)"), T34)),
    "definition": case((rules.definition, read("c(1/4, 3/4)")), given=True),
    "compactness": case((rules.compactness, ""), given=True),
    "outcome_rate": case((rules.typical, A, COST), (rules.outcome_rate, A, P), atoms=True),
    "evaluated": case((rules.evaluated, read("positive_cost")), given=True),
    "typical": case((rules.typical, A_POS, total("c(x, 1)", "x")), atoms=True),
    "balance": case(
        (rules.typical, A, COST),
        (rules.typical, A_POS, total("-x")),
        (rules.balance, P, Var("p_1")),
        atoms=True,
    ),
    "no_atom": case((rules.typical, A, total("x")), (rules.no_atom, A, P, HALF)),
    "pooled_atoms": case((rules.pooled_atoms, ((HALF, A), (HALF, B)))),
    "confined": case((rules.confined, read("E_a(1/(1 + c(l, 1)))"), ONE), atoms=True),
    "monotone": case((rules.monotone, A, curve("c(x, 1)/4"), curve("x")), atoms=True),
    "linearity": case((rules.linearity, read("E_a(l*(1 - l))"), total("x", "x^2"))),
    "empty_integral": case((rules.empty_integral, read("integral(F_a(z), z, 1/2, 1/2)"))),
    "additivity": case((rules.additivity, curve("c(x, 3/4)"), ZERO, HALF, ONE)),
    "positives": case((rules.positives, "a", curve("c(x, 3/4)"))),
    "base_rate": case((rules.base_rate, "a")),
    "selection": case((rules.selection, "a", RISE)),
    "dominance": case((rules.dominance, A_POS, B_POS, RISE)),
    "strict_dominance": case((rules.strict_dominance, A, B, COST, HALF), atoms=True),
    "second_order": case((rules.second_order, A, B, COST)),
    "beside": case((rules.beside, STAR, False)),
    "limit": case(
        (rules.beside, T34, False), (rules.limit, Var("q"), curve("c(1/2, x)"), num(3, 2))
    ),
    "continuity": case((rules.continuity, read("continuous(c)")), given=True),
    "tangent": case((rules.beside, HALF, True), (rules.tangent, Var("r"), COST, num(-5, 4), True)),
    "mean_value": case((rules.mean_value, total("c(1/4, x)"), ZERO, HALF)),
    "differentiate": case(
        (rules.differentiate, substitute(read("diff(c(x, 1), x)"), {"x": HALF})), given=True
    ),
    "elementary": case((rules.elementary, read("(1/3)^(3/2)"), read("(1/2)^(3/2)"))),
    "convexity": case((rules.convexity, read("log(2)"), read("log(1/3)"))),
    "leibniz": case((rules.leibniz, read("B_a'(1/2)")), given=True),
    "area": case((rules.area, A_POS, T34)),
    "by_parts": case((rules.by_parts, A_POS, curve("c(x, 3/4)"), T34)),
}


def choices(scope, name, model):
    match scope.roles.get(name):
        case Typical(Law(law)):
            shapes = [shape for _, shape in model.populations[law].law.parts]
            atoms = [each.x for each in shapes if isinstance(each, Atom)]
            return atoms if len(atoms) == len(shapes) else [num(n, 7) for n in range(1, 7)]
        case Typical(Length()):
            return [num(n, 7) for n in range(1, 7)]
        case Near(centre):
            assert isinstance(value(centre, model), Value)
            return [add(centre, num(step)) for step in (HAIR, -HAIR, 0)]
    return GRID


def truths(moves, claim, given):
    """The last fact under each allowed choice of points for which no fact is false."""
    scope = new_scope(claim if given else GENERAL)
    facts = [rule(scope, *arguments) for rule, *arguments in moves]
    for points in product(*(choices(scope, name, claim.model) for name in scope.stages)):
        chosen = [substitute(fact, dict(zip(scope.stages, points, strict=True))) for fact in facts]
        if not isinstance(decide(all_of(chosen), claim.model, quick=True), Fails):
            yield chosen[-1]


def has_force(fact, model):
    last = (conjuncts(fact) or (TRUE,))[-1]
    parts = (last.premise, last.consequence) if isinstance(last, Implies) else (last,)
    return all(isinstance(decide(part, model, quick=True), Holds) for part in parts)


def test_every_rule_has_a_case_and_a_wording():
    assert CASES.keys() == WORDS.keys() == rules.RULES.keys()


@pytest.mark.parametrize("name", CASES)
def test_the_rule_is_true_in_sampled_models(name):
    moves, atoms, given = CASES[name]
    exercised = False
    for claim in models(atoms):
        fact = next(truths(moves, claim, given), None)
        assert fact is not None, claim.source.document
        exercised = exercised or has_force(fact, claim.model)
    assert exercised


@pytest.mark.parametrize(
    "text",
    ["x*x/(1 + x)", "max(x, 1/2)^3", "min(2*x, 1 - x)", "x^2 if x < 1/2 else x", "c(1/4, x)"],
)
@pytest.mark.parametrize("at", GRID[::2])
def test_the_table_of_derivatives(text, at):
    claim = two_groups("1/2 + (t - l)^2", SMOOTH[0], SMOOTH[1])
    whole = substitute(read(f"diff({text}, x)"), {"x": at})
    assert isinstance(decide(rules.differentiate(new_scope(claim), whole), claim.model), Holds)


@pytest.mark.parametrize("form", ["exp({})", "log({})", "erf({})", "({})^(1/2)", "({})^(-1/3)"])
def test_the_facts_on_elementary_functions(form):
    claim = two_groups("t - l", SMOOTH[0], SMOOTH[1])
    term = read(form.format("x"))
    for x, y in product((num(-1), ZERO, HALF, num(3)), repeat=2):
        fact = rules.elementary(new_scope(claim), *(substitute(term, {"x": z}) for z in (x, y)))
        assert not isinstance(decide(fact, claim.model), Fails), (x, y)


@pytest.mark.parametrize("measure", ["U_a", "B_a", "F_b", "S_a"])
def test_the_continuity_of_means(measure):
    fact = rules.continuity(new_scope(GENERAL), read(f"continuous({measure})"))
    for claim in models(with_atoms=False):
        assert not isinstance(decide(fact, claim.model, quick=True), Fails)
