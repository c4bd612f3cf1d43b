"""A seeded slice of `python -m benchmarks.soundness`, and faults that the laws must notice."""

from collections import Counter

import pytest

from tests.meaning import trial
from tests.meaning.cases import Case, drawn
from tests.meaning.laws import NO_CRASH, breaches
from tests.meaning.shrinking import shrunk
from verify._language import from_document

_SECONDS = 0.5
UNIFORM = {"cost": "t - l", "population": "Uniform(0, 1)"}


@pytest.mark.parametrize("seed", range(3))
def test_generated_claims_obey_the_laws(seed, tmp_path):
    counts = Counter()
    for index in range(50):
        case = drawn(seed, index, open_percent=8)
        found, seen = breaches(case, tmp_path, _SECONDS)
        assert not found, f"claim {index} of seed {seed}:\n{case}"
        counts += seen
    assert counts["verdicts that the reference could judge"] >= 25
    assert counts["values that the reference could judge"] >= 25


def _misreading(monkeypatch, old, new):
    """Make `verify` read one piece of text as another."""

    def changed(value):
        if isinstance(value, dict):
            return {key: changed(each) for key, each in value.items()}
        return value.replace(old, new) if isinstance(value, str) else value

    monkeypatch.setattr(
        trial, "from_document", lambda x, file: from_document(changed(x), file=file)
    )


def _claim(text, **keys):
    return keys | {"conclude": {"first": text}}


def _general(text, **keys):
    return Case(_claim(text, **keys), model=UNIFORM, extras=("open",))


@pytest.mark.parametrize(
    ("law", "case", "old", "new"),
    [
        (
            "a verdict in a given model agrees with the reference",
            Case(_claim("B(1) == 1/3", **UNIFORM)),
            "B(",
            "B_all(",
        ),
        (
            "a value agrees with the reference",
            Case(_claim("0 < 1", **UNIFORM), terms=("B(1)",)),
            "t - l",
            "t^2 - l^2",
        ),
        ("a slip is refused", Case(_claim("B(tau0) > 0", **UNIFORM), slip="typo"), "tau0", "tau_0"),
        ("a saved counterexample replays", _general("B(1) >= 0"), ">= 0", "< 0"),
        (
            "a witness is accepted only if it holds",
            Case(_claim("forall 0 <= t <= 1: t <= 1/2", **UNIFORM), witness={"t": "1/2"}),
            "<= 1/2",
            "< 1/2",
        ),
        (
            "an example is accepted only if it meets the assumptions",
            _general("B(1) >= 0", assume={"cheap": "c(1/2, 1) == 1/2"}),
            "t - l",
            "t^2 - l^2",
        ),
        ("what is proved of all models holds in one", _general("B(1) < 0"), "< 0", ">= 0"),
        (
            "a claim and its negation are not both proved",
            Case(_claim("0 < 1", **UNIFORM), extras=("negation",)),
            "not ",
            "",
        ),
        (
            "filling a blank before or after lowering is the same",
            Case(_claim("rate(1/2) == 1/2", rate="any"), model=UNIFORM | {"rate": "l"}),
            "any",
            "l/2",
        ),
        (
            "rewriting changes no verdict",
            Case(_claim("tau_0 == 1/2", **UNIFORM), rewrite="respelling a rate"),
            "*l/l",
            "*l",
        ),
        (
            "rewriting changes no value",
            Case(_claim("0 < 1", **UNIFORM), terms=("B(1/2)",), rewrite="changing the scale"),
            "(t - 2)/3",
            "(t - 1)/3",
        ),
        (
            "rewriting changes no verdict",
            Case(_claim("0 < 1 and 1 < 0", **UNIFORM), rewrite="typing as on paper"),
            "∧",
            "∨",
        ),
        (
            "a value agrees with the reference",
            Case(_claim("0 < 1", **UNIFORM, traits={"k": "Uniform(1, 3)"}), terms=("E(k)",)),
            "Uniform(1, 3)",
            "Uniform(0, 3)",
        ),
    ],
)
def test_a_law_notices_a_misreading(law, case, old, new, monkeypatch, tmp_path):
    assert breaches(case, tmp_path, 30)[0] == []
    _misreading(monkeypatch, old, new)
    assert law in dict(breaches(case, tmp_path, 30)[0])


def test_a_model_that_changes_a_proved_claim_is_a_breach(monkeypatch, tmp_path):
    other = from_document(_claim("B(1) < 0", **UNIFORM))
    monkeypatch.setattr(trial, "applied", lambda *_: other)
    found, _ = breaches(_general("B(1) >= 0"), tmp_path, 30)
    assert "a proved claim is not refuted by a model or a value" in dict(found)


def test_an_internal_error_is_a_breach(monkeypatch, tmp_path):
    monkeypatch.setattr(trial, "check", lambda *_: 1 / 0)
    [(law, sentence)], _ = breaches(Case(_claim("0 < 1", **UNIFORM)), tmp_path, 30)
    assert law == NO_CRASH and "ZeroDivisionError" in sentence


def test_a_case_shrinks_to_what_matters():
    text = "B(1) > 0 and (U(1/2) < 1 or tau_N > 0)"
    case = Case(_claim(text, cost="2", population="Atom(1)", benefit="3"), terms=("B(1)",))
    small = shrunk(case, lambda each: "tau_N >" in each.claim["conclude"]["first"], 200)
    assert small == Case(_claim("tau_N > 0", **UNIFORM))
