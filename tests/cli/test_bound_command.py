import json
from pathlib import Path

import pytest


@pytest.fixture
def mean(verify):
    Path("mean.toml").write_text('cost = "t - l"\n[assume]\nmean = "E_pos(l) == 3/5"\n')
    return "mean.toml"


def test_the_saved_models_have_the_values_that_were_reached(verify, mean):
    code, out, _ = verify("bound", mean, "B(4/5)", "--json", "--save", "models")
    assert (code, json.loads(out)["least"]["exact"]) == (0, "1/5")
    [least] = Path("models").glob("*least*")
    assert "= 1/5" in verify("eval", str(least), "B(4/5)")[1]


def test_a_report_has_a_section_for_the_bounds(verify, mean):
    assert verify("bound", mean, "B(4/5)", "--out", "bounds.md")[0] == 0
    assert "The greatest value is" in Path("bounds.md").read_text()
    assert list(Path("verify-figures").glob("*.svg"))


def test_an_unknown_kind_of_output_is_refused(verify, mean):
    code, _, errors = verify("bound", mean, "B(4/5)", "--out", "bounds.doc")
    assert code == 2
    assert "bounds.doc" in errors
