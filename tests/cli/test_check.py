import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

TRUE = '[conclude]\nx = "nondecreasing(B)"\n'
FALSE = '[conclude]\nx = "increasing(B)"\n'
ENDLESS = '[conclude]\nx = "forall 0 <= t <= 1: B(t) >= 0"\n'


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (TRUE, 0),
        (FALSE, 1),
        ('expect = "refuted"\n' + FALSE, 0),
        ('expect = "vacuous"\n' + TRUE, 1),
    ],
)
def test_expect_sets_the_exit_code(verify, text, code):
    Path("claim.toml").write_text(text)
    assert verify("check", "claim.toml")[0] == code


def test_tested_is_not_enough_when_a_proof_is_required(verify, patch_workers):
    patch_workers("verify._prove.prove", lambda *_: {})
    Path("claim.toml").write_text(TRUE)
    assert verify("check", "claim.toml")[0] == 0
    assert verify("check", "claim.toml", "--require-proof")[0] == 3


def test_deleting_the_likelihood_condition_gives_a_counterexample_that_replays(verify):
    assert verify("new", "mine.toml", "--from", "theorem-4-1")[0] == 0
    lines = Path("mine.toml").read_text().splitlines()
    Path("mine.toml").write_text("\n".join(x for x in lines if not x.startswith("likelihood")))
    code, out, _ = verify("check", "mine.toml", "--save", ".")
    assert code == 1
    assert "grows fails at t = " in out
    assert "any piecewise smooth cost c" in out and "c is bounded (bounded)" in out
    assert "\x1b" not in out
    assert "[witness]" not in Path("mine.toml").read_text()
    assert verify("check", "mine-2.toml")[0] == 0


def test_json_carries_the_proof_and_the_model(verify):
    code, out, _ = verify("check", "theorem-4-1", "--json", "--seed", "7", "--smt", "smt")
    answer = json.loads(out)
    [claim] = answer["claims"]
    assert (code, answer["format"], answer["seed"], claim["counterexample"]) == (0, 1, 7, None)
    assert "likelihood" in claim["conclusions"][1]["assumptions_used"]
    assert claim["conclusions"][1]["proof"][0]["step"] == 1
    assert {"cost", "a.population", "b.population"} <= claim["model"].keys()
    assert "(check-sat)" in Path("smt/theorem-4-1-grows-1.smt2").read_text()


def test_the_same_seed_gives_the_same_counterexample(verify):
    runs = (verify("check", "theorem-4-1-printed", "--json", "--seed", "3")[1] for _ in range(2))
    assert len({json.loads(out)["claims"][0]["counterexample"] for out in runs}) == 1


def test_a_folder_may_hold_models_and_other_toml(verify):
    Path("true.toml").write_text(TRUE)
    Path("model.toml").write_text('cost = "t - l"')
    Path("pyproject.toml").write_text('[project]\nname = "paper"')
    assert [c["name"] for c in json.loads(verify("check", ".", "--json")[1])["claims"]] == ["true"]
    Path("slip.toml").write_text(TRUE.replace("conclude", "conclusions"))
    code, _, err = verify("check", ".")
    assert (code, "Did you mean conclude?" in err) == (2, True)


def test_a_bad_model_is_reported_and_the_other_claims_are_kept(verify):
    Path("bad.toml").write_text('cost = "t - l - 1/4"\n' + TRUE)
    Path("true.toml").write_text(TRUE)
    code, out, err = verify("check", "bad.toml", "true.toml")
    assert code == 2
    assert "proved" in out
    assert err.startswith("error: bad.toml, cost: ")
    assert "negative" in err


def test_an_error_points_at_the_column(verify):
    Path("claim.toml").write_text('cost = "2*alhpa"\nparameters = ["alpha > 0"]\n' + TRUE)
    assert verify("check", "claim.toml")[2].splitlines()[1:] == ["  2*alhpa", "    ^"]


def test_a_timeout_is_unknown(verify):
    code, out, _ = verify("check", "lemma-3-2", "--timeout", "0.001", "--json")
    assert (code, json.loads(out)["claims"][0]["verdict"]) == (3, "unknown")


def test_a_title_is_never_markup_or_an_escape_sequence(verify):
    Path("claim.toml").write_text('title = "[red]hot[/] \\u001b[2J"\n' + TRUE)
    assert "[red]hot[/] �[2J" in verify("check", "claim.toml")[1]


def test_a_fault_of_ours_exits_4(verify, patch_workers):
    patch_workers("verify._prove.prove", lambda *_: 1 / 0)
    assert verify("check", "corollary-3-1")[0] == 4


@pytest.mark.parametrize(
    "text",
    ["mine", '<?xml version="1.0"?><testsuites name="pytest tests"><testsuite name="pytest" />'],
)
def test_junit_replaces_only_its_own_file(verify, text):
    words = ["check", "counterexamples/theorem-4-1-printed", "--junit", "out.xml"]
    Path("out.xml").write_text(text)
    assert verify(*words)[0] == 2
    assert Path("out.xml").read_text() == text
    assert verify(*words, "--force")[0] == 0
    assert verify(*words)[0] == 0


@pytest.mark.parametrize(
    "words", [["report", "--no-why", "--out", "out.md"], ["plot", "--out", "out.svg"]]
)
def test_an_edited_file_is_kept_unless_forced(verify, words):
    Path("claim.toml").write_text('cost = "t - l"\npopulation = "Uniform(0, 1)"\n' + TRUE)
    assert verify(*words, "claim.toml")[0] == 0
    written = (path := Path(words[-1])).read_bytes()
    path.write_bytes(edited := written + b"<!-- my note -->")
    code, _, err = verify(*words, "claim.toml")
    assert (code, "was edited" in err, path.read_bytes()) == (2, True, edited)
    assert verify(*words, "claim.toml", "--force")[0] == 0
    assert path.read_bytes() == written


def test_ctrl_c_keeps_the_finished_results(tmp_path):
    (tmp_path / "first.toml").write_text(FALSE)
    (tmp_path / "second.toml").write_text(ENDLESS)
    command = [sys.executable, "-m", "verify", "check", tmp_path, "--examples", "100000000"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as running:  # fmt: skip
        assert "refuted" in running.stdout.readline()
        running.send_signal(signal.SIGINT)
        out, err = running.communicate(timeout=120)
    assert running.returncode == 130
    assert "1 refuted" in out
    assert "Traceback" not in err
