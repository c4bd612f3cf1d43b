"""The checker accepts a certificate only for the claim that it proves, and only if it's whole."""

from dataclasses import replace

import pytest

from verify._core.build import FALSE, HALF, ONE
from verify._core.model import Population, Table
from verify._core.terms import Var
from verify._language import expression, load
from verify._prove.finder.search import Bounds, refute
from verify._prove.finder.tactics import Problem
from verify._prove.kernel import rules
from verify._prove.kernel.checker import Use, assumptions, check, facts, new_context
from verify._prove.kernel.context import MisuseError
from verify._prove.kernel.notation import Curve, Law, Sum

CLAIM = load("theorem-4-1")
POSITIVE, GROWS = (each.statement for each in CLAIM.conclusions)
A, A_POS, B = Law("a", False), Law("a", True), Law("b", False)
P = Var("p")


def integrand(text):
    return Sum(((ONE, Curve("x", expression(CLAIM, text))),))


PERSON = Use("typical", (A, integrand("x")), ("p",))


@pytest.fixture(scope="module")
def whole():
    return refute(new_context(CLAIM), Problem(GROWS, tuple(assumptions(CLAIM).values())), Bounds())


def test_a_certificate_is_accepted(whole):
    assert check(CLAIM, GROWS, [whole])


def test_it_is_refused_without_any_one_of_the_assumptions(whole):
    for left_out in CLAIM.assumptions:
        fewer = tuple(each for each in CLAIM.assumptions if each != left_out)
        assert not check(replace(CLAIM, assumptions=fewer), GROWS, [whole])


def test_it_does_not_prove_another_conclusion(whole):
    assert not check(CLAIM, POSITIVE, [whole])
    assert not check(CLAIM, FALSE, [whole])


@pytest.mark.parametrize("rule", ["mean_value", "strict_dominance", "witness"])
def test_it_is_refused_with_a_rule_left_out(whole, rule):
    cut = replace(whole, uses=tuple(use for use in whole.uses if use.rule != rule))
    assert not check(CLAIM, GROWS, [cut])


def test_a_goal_is_no_premise_of_itself(whole):
    assert not check(CLAIM, GROWS, [replace(whole, premises=(GROWS,), uses=())])


@pytest.mark.parametrize(
    "uses",
    [
        [Use("wishing", ())],
        [PERSON, PERSON],
        [Use("no_atom", (A, P, HALF))],
        [PERSON, Use("no_atom", (A, P, P))],
        [PERSON, Use("no_atom", (B, P, HALF))],
        [
            PERSON,
            Use("typical", (A, integrand("1 if x == p else 0")), ("q",)),
            Use("balance", (Var("q"), P)),
        ],
        [
            Use("beside", (HALF, True), ("r",)),
            Use("limit", (Var("r"), Curve("x", Var("x")), Var("r"))),
        ],
        [Use("evaluated", (expression(CLAIM, "positive_cost"),))],
        [Use("mean_value", (integrand("B_a(x)"), HALF, ONE))],
    ],
    ids=[
        "no such rule",
        "a name chosen twice",
        "a point never chosen",
        "apart from itself",
        "typical of another group",
        "typical for a set made from itself",
        "nearer than itself",
        "an unknown part evaluated",
        "not known to be smooth",
    ],
)
def test_a_side_condition_is_enforced(uses):
    with pytest.raises(MisuseError):
        facts(new_context(CLAIM), uses)


def test_rules_that_fail_for_tables_are_refused():
    table = Population(Table((0, 1), 1, (1, 1), (0, 1)))
    context = new_context(replace(CLAIM, model=replace(CLAIM.model, populations={"a": table})))
    rules.typical(context, A, integrand("x"))
    assert not context.is_typical(P, A_POS)
    for rule, *arguments in [
        (rules.no_atom, A, P, HALF),
        (rules.base_rate, "a"),
        (rules.by_parts, A, Curve("x", Var("x")), HALF),
    ]:
        with pytest.raises(MisuseError):
            rule(context, *arguments)
