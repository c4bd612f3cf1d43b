import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "docs" / "ci.md").read_text(encoding="utf-8")
MODEL = 'cost = "4*(t - l)"\npopulation = "Uniform(0, 1)"\n'
TRUE = MODEL + '[conclude]\nbest = "tau_star == 3/4"\n'
FALSE = MODEL + '[conclude]\nrises = "nondecreasing(U)"\n'


def run_pytest(folder, files, *options):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:hypothesispytest", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def test_each_claim_file_is_a_test_that_follows_its_expect(tmp_path):
    files = {
        "true.toml": "\ufeff" + TRUE,
        "false.toml": FALSE,
        "known.toml": 'expect = "refuted"\n' + FALSE,
        "broken.toml": TRUE.replace('"tau_star', "tau_star"),
        "model.toml": MODEL,
        "pyproject.toml": '[conclude]\nx = "1"\n',
        "test_other.py": "def test_other():\n    assert False\n",
    }
    said = run_pytest(tmp_path, files, "-m", "claim").stdout
    for outcome in ("true PASSED", "known PASSED", "false FAILED", "broken FAILED"):
        assert f"::{outcome}" in said
    assert "2 failed, 2 passed, 1 deselected" in said
    assert "rises fails at t = " in said
    assert "isn't valid TOML" in said
    assert "Traceback" not in said


@pytest.mark.parametrize("line", re.findall(r"^pytest (.*)", PAGE, re.MULTILINE))
def test_the_documented_pytest_commands_each_run_one_test(tmp_path, line):
    (tmp_path / "claims").mkdir()
    files = {"claims/true.toml": TRUE, "test_other.py": "def test_other(): ..."}
    done = run_pytest(tmp_path, files, *shlex.split(line))
    assert done.returncode == 0
    assert "1 passed" in done.stdout


def test_the_documented_workflow_leaves_its_results_and_a_summary(tmp_path, monkeypatch):
    (tmp_path / "claims").mkdir()
    (tmp_path / "claims" / "false.toml").write_text(FALSE)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    [line] = re.findall(r"- run: (verify .*)", PAGE)
    program, *words = shlex.split(line)
    command = [Path(sys.executable).with_name(program), *words]
    assert subprocess.run(command, cwd=tmp_path, timeout=300).returncode == 1
    assert "<failure" in (tmp_path / "results" / "claims.xml").read_text(encoding="utf-8")
    assert (tmp_path / "results" / "counterexamples" / "false.toml").is_file()
    assert "**refuted**" in (tmp_path / "summary.md").read_text(encoding="utf-8")


def test_an_unknown_verdict_fails(tmp_path):
    claim = '[assume]\nm = "outcome_monotonic"\n[conclude]\nshape = "quasiconcave(U)"\n'
    done = run_pytest(tmp_path, {"slow.toml": claim}, "--verify-timeout", "0.001")
    assert done.returncode == 1
    assert "stopped after 0.001 seconds" in done.stdout


def test_an_option_out_of_range_is_a_usage_error(tmp_path):
    done = run_pytest(tmp_path, {"true.toml": TRUE}, "--verify-examples", "0")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert "--verify-examples" in done.stderr


def test_an_unrelated_run_imports_only_the_hooks(tmp_path):
    test = (
        "import sys\n"
        "def test_imports():\n"
        "    assert '_verify_pytest' in sys.modules\n"
        "    heavy = {'_verify_pytest.items', 'verify', 'sympy', 'numpy', 'flint'}\n"
        "    assert not heavy & set(sys.modules)\n"
    )
    done = run_pytest(tmp_path, {"test_imports.py": test, "ruff.toml": "line-length = 100\n"})
    assert "1 passed" in done.stdout


OWN_TEST = "import verify\ndef test_own():\n    assert verify.MINE\n"


def test_a_project_with_its_own_verify_module_runs_its_tests_and_its_claims(tmp_path):
    files = {"verify.py": "MINE = True", "test_own.py": OWN_TEST, "a.toml": TRUE, "b.toml": FALSE}
    said = run_pytest(tmp_path, files).stdout
    assert "1 failed, 2 passed" in said
    assert "rises fails at t = " in said


def test_other_toml_is_no_test_and_hides_no_module_that_comes_on_the_path_later(tmp_path):
    (tmp_path / "tests").mkdir()
    files = {
        "game.toml": '[conclude]\nmessage = "Thanks for playing"\n',
        "roles.toml": '[assume]\nrole = "admin"\n[include]\npath = "x"\n',
        "tests/verify.py": "MINE = True",
        "tests/test_own.py": OWN_TEST,
    }
    done = run_pytest(tmp_path, files)
    assert done.returncode == 0
    assert " 1 passed in " in done.stdout
