"""A rate is a chance and a population has finite mass, also where b takes its law from a."""

import pytest

from verify._check.claim import check
from verify._check.settings import Settings
from verify._check.values import prepared, validate_for
from verify._core.errors import InputError
from verify._language import loads

UNIFORM = "cost = 't - l'\n[a]\npopulation = 'Uniform(0, 1)'\n"
TOO_HIGH = "[b]\npopulation = 'same'\nrate = '3*l'\n"
HEAVY = "[b]\npositives = 'same'\nrate = 'l^2'\n"


@pytest.mark.parametrize(
    ("model", "conclusion", "word"),
    [
        ("[b]\npopulation = 'same'\nrate = 'any'\n", "base_rate_b <= 1", "proved"),
        (HEAVY, "base_rate_b > 0", "proved"),
        (
            "rate = 'any'\n[a]\nrate = 'rate(l)/2'\n[b]\nrate = 'l'\n",
            "base_rate_a <= 1/2",
            "proved",
        ),
        (UNIFORM + TOO_HIGH, "base_rate_b > 1", "vacuous"),
        (UNIFORM + HEAVY, "base_rate_b == 0", "vacuous"),
        (UNIFORM + HEAVY, "B_b(1) == 1/3", "proved"),
    ],
)
def test_no_verdict_rests_on_a_model_outside_the_class(model, conclusion, word):
    claim = loads(f"{model}[conclude]\nit = '{conclusion}'\n")
    assert check(claim, Settings(examples=10)).verdict.word == word


@pytest.mark.parametrize(("group", "key"), [(TOO_HIGH, "b.rate"), (HEAVY, "b.positives")])
def test_nor_does_a_value(group, key):
    with pytest.raises(InputError, match=key):
        validate_for(*prepared(loads(UNIFORM + group), ["base_rate_b"], {}))
