"""A verdict doesn't depend on what the user's functions and parameters are called."""

import pytest

from verify._check.claim import check
from verify._check.settings import Settings
from verify._core.errors import InputError
from verify._core.terms import Apply
from verify._core.tree import canonical, rewrite
from verify._language import applied, loads, with_values

UNIFORM = 'population = "Uniform(0, 1)"\n'


def test_a_function_may_be_called_k(checked):
    text = 'functions = ["k(x)"]\n[assume]\nlow = "forall x >= 0: k(x) <= 1"\n'
    assert checked(text + '[conclude]\nit = "k(2) <= 1"').verdict.word == "proved"
    assert checked(text + '[conclude]\nit = "k(2) <= 0"').verdict.word == "refuted"


@pytest.mark.parametrize("name", ["k", "x", "x1", "abs", "lo", "hi", "oo", "f"])
@pytest.mark.parametrize(
    ("arguments", "call"), [("z", "1/2"), ("z", "2"), ("z", "-1"), ("z, w", "2, 0")]
)
def test_a_function_of_any_name_is_bounded_in_the_same_sense(name, arguments, call):
    def bounded(f):
        claim = loads(f'functions = ["{f}({arguments})"]\n[conclude]\nit = "{f}({call}) > 0"')
        [found] = (each.statement for each in claim.standing if each.name == f"bounded {f}")
        return canonical(
            rewrite(found, lambda x: Apply("phi", x.arguments) if isinstance(x, Apply) else x)
        )

    assert bounded(name) == bounded("phi")


@pytest.mark.parametrize("name", ["p", "x"])
def test_a_parameter_of_any_name_can_make_a_function_unbounded(name):
    claim = loads('functions = ["f(z)"]\n[conclude]\nit = "E(f(l)) < oo"')
    pole = f'functions = ["f(z) = 1/(2 - {name}*min(z, 1/2))^2 if z < 1/2 else 0"]'
    model = loads(f'parameters = ["{name} > 0"]\n{pole}\n{UNIFORM}')
    both = with_values(applied(claim, model), {name: "4"})
    assert check(both, Settings(jobs=1)).verdict.word == "vacuous"


@pytest.mark.parametrize("name", ["classifier", "point_number"])
def test_a_function_is_no_part_of_the_feature_space(checked, name):
    text = f'features = "any"\nfunctions = ["{name}(x)"]\n[conclude]\nit = "forall feature(x), %s"'
    true = f"feature(z): x == z implies z == x or {name}(x) > 0"
    false = f"feature(z): x == z and accepts(x) implies {name}(x) == 1"
    assert checked(text % true).verdict.word == "proved"
    assert checked(text % false).verdict.word == "refuted"


@pytest.mark.parametrize(("name", "definition"), [("F", "F(x) = E(y)*x"), ("hi", "hi = 0")])
def test_a_model_may_not_redefine_what_the_same_law_means(checked, name, definition):
    claim = '[b]\npositives = "same"\n[conclude]\nit = "E_pos_a(l) == E_pos_b(l)"'
    model = f'cost = "t - l"\n[a]\n{UNIFORM}[b]\npopulation = "Atom(1/2)"'
    assert checked(claim, model).verdict.word == "vacuous"
    with pytest.raises(InputError, match=f"it declares {name},"):
        checked(claim, f'define = ["{definition}"]\n{model}')
