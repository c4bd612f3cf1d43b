"""An open conclusion names the step that its proof lacks, and a claim can supply steps."""

from dataclasses import replace

from verify._check.missing import steps_for
from verify._language import from_document, load
from verify._prove import prove
from verify._prove.attempt import QUICK


def test_assuming_the_missing_step_finishes_the_proof():
    claim = load("theorem-4-1")
    kept = tuple(each for each in claim.assumptions if each.name != "likelihood")
    grows = next(each for each in claim.conclusions if each.name == "grows")
    claim = replace(claim, assumptions=kept, conclusions=(grows,))
    step = next(steps_for(claim, grows))
    assert "c(l, u) - c(l, t)" in step.text and "G(" not in step.text
    assert prove(replace(claim, assumptions=(*kept, replace(step, name="step"))))


def test_a_step_is_proved_before_it_is_used():
    entry = {"conclude": {"it": "forall 0 <= t <= 1: B(t) > 0"}}
    assert not prove(from_document(entry | {"hints": {"steps": [entry["conclude"]["it"]]}}), QUICK)


def test_steps_bridge_what_the_prover_cannot_find():
    steps = [
        "abs(E(l) - m) <= E(abs(l - m))",
        "E(abs(l - m)) <= E(abs(l - E(l)))",
        "E(abs(l - E(l))) <= sqrt(E(l^2) - E(l)^2)",
    ]
    entry = {
        "parameters": ["0 <= m <= 1"],
        "assume": {"median": "P(l <= m) >= 1/2 and P(l >= m) >= 1/2"},
        "conclude": {"near": "abs(E(l) - m) <= sqrt(E(l^2) - E(l)^2)"},
    }
    assert list(prove(from_document(entry | {"hints": {"steps": steps}}))) == ["near"]


def test_a_step_may_bind_the_variables_of_its_conclusion():
    it = "forall 0 <= t < u <= 1: B(t) <= B(u)"
    claim = from_document({"conclude": {"it": it}, "hints": {"steps": [it]}})
    assert claim.hints.steps == (claim.conclusions[0].statement,)
