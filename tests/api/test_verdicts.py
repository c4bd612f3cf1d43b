"""Checking, explaining and reporting."""

import json

import pytest

import verify

UNIFORM = {"cost": "t - l", "population": "Uniform(0, 1)"}
TRUE = verify.Claim(conclude={"rises": "increasing(B)"}, **UNIFORM)


def test_a_result_is_true_only_if_the_claim_holds():
    assert verify.check(TRUE).conclusions == {"rises": "proved"}
    assert verify.check(TRUE) and verify.check(TRUE).counterexample is None
    refuted = verify.check(TRUE.replace(conclude={"falls": "decreasing(B)"}, expect="refuted"))
    assert not refuted and refuted.as_expected
    assert not verify.check(TRUE.assuming(dear="c(0, 1) > 2"))


def test_a_counterexample_is_a_model_that_replays_from_its_file(tmp_path):
    claim = verify.Claim(parameters=["k > 0"], cost="k*(t - l)", conclude={"small": "B(1) < 1"})
    result = verify.check(claim, seed=1)
    assert verify.evaluate(result.counterexample, "B(1)").lower >= 1
    (path := tmp_path / "found.toml").write_text(result.counterexample.to_toml())
    replayed = verify.check(verify.load(path))
    assert replayed.verdict == "refuted" and replayed.as_expected
    assert json.loads(json.dumps(result.to_dict()))["verdict"] == "refuted"


def test_a_claim_that_a_model_exists_is_answered_with_one():
    result = verify.check(verify.Claim(models="some", conclude={"dear": "B(1) > 1"}))
    assert result.verdict == "proved"
    assert verify.holds(result.example, "B(1) > 1")


def test_a_claim_on_a_model_keeps_the_values_that_were_set():
    claim = verify.Claim(parameters=["k > 0"], conclude={"small": "B(1) < k"})
    model = verify.Model(**UNIFORM)
    assert [verify.check(claim.at({"k": k}).on(model)).verdict for k in (0.25, 0.5)] == [
        "refuted", "proved",
    ]  # fmt: skip


def test_why_says_which_assumptions_are_needed():
    claim = verify.Claim(
        assume={"positive": "positive_cost", "smooth": "continuous(c)"},
        conclude={"pays": "c(1/2, 1) > 0"},
    )
    explanation = verify.why(claim, examples=30)
    assert explanation.needs["pays", "positive"] == "needed"
    assert explanation.needs["pays", "smooth"] == "not needed"
    assert "not needed" in repr(explanation) and "not needed" in explanation._repr_html_()


def test_users_text_stays_text_in_jupyter():
    nasty = "<script>alert(1)</script>"
    claim = verify.Claim(
        name=nasty, title=nasty, assume={nasty: "continuous(c)"}, conclude={nasty: "B(1) < 0"}
    )
    pages = [x._repr_html_() for x in (claim, verify.check(claim), verify.derive(claim, "B(t)"))]
    assert all("<script" not in page and "&lt;script" in page for page in pages)


def test_a_report_replaces_only_a_report(tmp_path):
    path = tmp_path / "report.md"
    path.write_text("my notes")
    with pytest.raises(verify.InputError, match="left alone"):
        verify.report(TRUE, path)
    assert path.read_text() == "my notes"
    path.unlink()
    assert [each.verdict for each in verify.report([TRUE], path)] == ["proved"]
    first = path.read_bytes()
    verify.report(TRUE, str(path))
    assert path.read_bytes() == first


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: verify.check(verify.Model(**UNIFORM)), "concludes nothing"),
        (lambda: verify.check("theorem-4-1"), r"verify\.load"),
        (lambda: verify.check(TRUE, examples=0), "examples"),
        (lambda: verify.check(TRUE, seed=1.5), "seed"),
        (lambda: verify.why(TRUE, jobs=0), "jobs"),
        (lambda: verify.report(TRUE, "report.docx"), r"\.html"),
        (lambda: verify.report([], "report.html"), "no claim"),
        (lambda: verify.load("theorem-41"), "theorem-4-1"),
    ],
)
def test_a_wrong_call_says_what_to_do(call, message):
    with pytest.raises(verify.InputError, match=message):
        call()


def test_an_edited_report_is_replaced_only_by_force(tmp_path):
    claim = verify.Claim(cost="t - l", population="Uniform(0, 1)", conclude={"x": "B(1) > 0"})
    verify.report(claim, path := tmp_path / "report.html")
    path.write_bytes(path.read_bytes() + b"my note")
    with pytest.raises(verify.InputError, match="was edited"):
        verify.report(claim, path)
    verify.report(claim, path, force=True)
    assert b"my note" not in path.read_bytes()


def test_a_report_bounds_an_expression_and_defines_it_once(tmp_path):
    claim = verify.Claim(
        cost="t - l",
        assume={"mean": "E_pos(l) == 3/5"},
        conclude={"bound": "B(4/5) <= 1"},
    )
    for bound in (), "B(4/5)":
        verify.report(claim, tmp_path / f"{len(bound)}.md", sections="statement", bound=bound)
    plain, bounded = (each.read_text() for each in sorted(tmp_path.glob("*.md")))
    assert "The greatest value is" in bounded and "The greatest value is" not in plain
    assert bounded.count("Define") == plain.count("Define") == 1
