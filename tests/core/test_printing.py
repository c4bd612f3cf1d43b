from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify._core import build
from verify._core.printing import show, show_fraction
from verify._core.terms import Max, Var
from verify._core.tree import substitute
from verify._language import expression, loads

CLAIM = loads('define = ["C(t) = E_pos(min(c(l, t), 1))"]\n[a]\n[b]')
NUMBERS = st.fractions(-3, 3, max_denominator=4).map(build.num)


def compound(terms):
    return st.one_of(
        *(
            st.builds(join, terms, terms)
            for join in (build.add, build.sub, build.mul, build.div, Max)
        ),
        st.builds(build.power, terms, st.integers(-2, 3).map(build.num)),
        st.builds(
            lambda a, b, c: build.choose(build.compare("<", a, b), c, a), terms, terms, terms
        ),
    )


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(st.recursive(NUMBERS | st.sampled_from([Var("x"), Var("z")]), compound, max_leaves=6))
def test_a_printed_formula_reads_back_with_the_same_value(term):
    from verify._core.evidence import NoValue
    from verify._core.model import Model
    from verify._evaluate import value

    at = {"x": build.num(5, 7), "z": build.num(-11, 13)}
    ours, read = (
        value(substitute(each, at), Model({}, {})) for each in (term, expression(CLAIM, show(term)))
    )
    assert ours == read or (isinstance(ours, NoValue) and isinstance(read, NoValue))


@pytest.mark.parametrize("text", ["G(u) - G(t)", "U(1/2)", "2*C_b(t) + tau_star", "B_a'(t)"])
def test_definitions_fold_back_into_their_names(text):
    assert show(expression(CLAIM, text), CLAIM.labels) == text


@pytest.mark.parametrize(
    "text", ["E_a(l^2 | t <= l)", "P_pos_b(l < u | t < l)", "E_b(l | l < 1/2)^2"]
)
def test_a_conditional_mean_prints_as_one(text):
    assert show(expression(CLAIM, text)) == text


@pytest.mark.parametrize("bottom", ["P_b(t <= l)", "P_pos_a(t <= l)", "P_a(t < l)"])
def test_a_quotient_by_another_share_is_no_conditional_mean(bottom):
    assert "|" not in show(expression(CLAIM, f"E_a(l if t <= l else 0)/{bottom}"))


def test_an_integer_of_any_length_prints():
    assert len(show_fraction(Fraction(10**9000, 7))) == 9003
