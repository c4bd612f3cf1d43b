"""However a check ends, its JUnit file and its JSON are true of that run."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

MODEL = 'cost = "4*(t - l)"\npopulation = "Uniform(0, 1)"\n'
TRUE = MODEL + '[conclude]\nx = "tau_star == 3/4"\n'
FALSE = MODEL + '[conclude]\nx = "nondecreasing(U)"\n'
ENDLESS = '[conclude]\nx = "forall 0 <= t <= 1: B(t) >= 0"\n'
CHECK = [sys.executable, "-m", "verify", "check", "claims", "--junit", "out.xml"]


@pytest.fixture
def claims(verify):
    """A folder for the claims, beside the JUnit file of an earlier run that passed."""
    Path("earlier.toml").write_text(TRUE)
    assert verify("check", "earlier.toml", "--junit", "out.xml")[0] == 0

    def write(**texts):
        Path("claims").mkdir()
        for name, text in texts.items():
            Path("claims", f"{name}.toml").write_text(text)

    return write


def cases():
    found = ElementTree.parse("out.xml").iter("testcase")
    return {case.get("name"): case[0].get("type", "passed") for case in found}


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_unfinished_claims_listed(claims, sent):
    claims(a=FALSE, b=ENDLESS, c=ENDLESS)
    command = [*CHECK, "--examples", "100000000", "--jobs", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        assert b"refuted" in running.stdout.readline()
        running.send_signal(sent)
        out, err = running.communicate(timeout=120)
    if sent == signal.SIGKILL:
        assert cases() == dict.fromkeys("abc", "unfinished")
    else:
        assert (running.returncode, err) == (143, b"interrupted\n")
        assert (cases()["a"], cases()["c"]) == ("refuted", "unfinished")
        assert b"; unfinished: " in out


def test_an_interrupted_campaign_is_not_reported_as_a_whole_one(verify, claims, monkeypatch):
    def shards(*_):
        os.kill(os.getpid(), signal.SIGTERM)
        yield

    monkeypatch.setattr("verify._check.campaign._shards", shards)
    claims(a=ENDLESS)
    code, out, _ = verify("check", "claims", "--examples", "5000", "--json", "--junit", "out.xml")
    answer = json.loads(out)
    assert (code, answer["error"]) == (143, "the run was interrupted by SIGTERM")
    assert answer["claims"][0]["warnings"] == ["the campaign ended early: it was interrupted"]
    assert cases() == {"a": "passed", "verify check": "unfinished"}
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_closed_pipe_keeps_the_results_so_far(claims):
    claims(a=FALSE, b=TRUE)
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(CHECK, stdout=writing, stderr=subprocess.PIPE, timeout=120)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"stopped after 1 of 2 claims\n")
    assert cases() == {"a": "refuted", "b": "unfinished"}


@pytest.mark.parametrize(
    ("ending", "cause"),
    [("--json >/dev/full", "No space left on device"), (">&-", "it is closed")],
)
def test_a_full_or_closed_output_is_a_message(claims, ending, cause):
    if "full" in ending and not os.path.exists("/dev/full"):
        pytest.skip("there is no /dev/full")
    claims(a=FALSE)
    command = ["sh", "-c", f'"$@" {ending}', "sh", *CHECK]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (2, f"error: the output can't be written: {cause}\n")
    assert cases()["a"] == "refuted"


def test_bad_files_are_listed_and_the_others_are_checked(verify, claims):
    claims(a=TRUE.replace("==", "=>"), b=FALSE, c=TRUE.replace("4*", "-4*"), model=MODEL)
    code, out, err = verify("check", "claims", "--json", "--junit", "out.xml")
    answer = json.loads(out)
    assert code == 2
    assert cases() == {"a": "unfinished", "b": "refuted", "c": "unfinished"}
    assert [each["name"] for each in answer["claims"]] == ["b"]
    assert [each["file"] for each in answer["unfinished"]] == ["claims/a.toml", "claims/c.toml"]
    assert all(each["reason"] in err for each in answer["unfinished"])
    assert answer["passed_over"] == ["claims/model.toml"]


@pytest.mark.parametrize("words", [["--model", "missing.toml"], ["--set", "k=1"]])
def test_a_bad_option_leaves_every_claim_unfinished(verify, claims, words):
    claims(a=TRUE)
    code, out, err = verify("check", "claims", "--json", "--junit", "out.xml", *words)
    assert (code, cases()) == (2, {"a": "unfinished"})
    assert json.loads(out)["error"] in err


def test_a_command_line_that_cannot_be_read_leaves_no_earlier_results(verify, claims):
    with pytest.raises(SystemExit):
        verify("check", "--seed", "-1", "--junit", "out.xml")
    assert cases() == {"verify check": "unfinished"}


def test_a_fault_of_ours_leaves_no_earlier_results(verify, claims, patch_workers):
    patch_workers("verify._check.batch.check", lambda *_: 1 / 0)
    claims(a=TRUE)
    assert verify("check", "claims", "--junit", "out.xml")[0] == 4
    assert cases() == {"a": "unfinished"}


def test_the_summary_counts_the_files_passed_over(verify, claims):
    claims(a=TRUE, model=MODEL, cargo="[features]\ndefault = []", broken="not = = TOML")
    code, out, _ = verify("check", "claims")
    assert code == 0
    assert out.endswith("1 claim: 1 proved; all as expected; 3 other TOML files passed over\n")


def test_claims_that_share_a_name_go_by_their_files(verify, claims):
    claims(earlier=FALSE)
    verify("check", "claims", "earlier.toml", "--junit", "out.xml")
    assert cases() == {"claims/earlier.toml": "refuted", "earlier.toml": "passed"}
