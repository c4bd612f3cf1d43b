"""The examples in docs/api.md and the tutorial notebook are run as a reader would run them."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import verify

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "api.md").read_text(encoding="utf-8")


def test_the_manuals_examples_run_as_one_script_with_no_main_guard(tmp_path):
    examples = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    script = tmp_path / "examples.py"
    script.write_text("\n".join(examples), encoding="utf-8")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "gap-grows" in (tmp_path / "gap.html").read_text(encoding="utf-8")


def test_the_manual_names_everything_that_is_public():
    classes = [each for name in verify.__all__ if isinstance(each := getattr(verify, name), type)]
    members = [name for each in classes for name in vars(each)]
    names = [name for name in [*verify.__all__, *members] if not name.startswith("_")]
    assert [name for name in names if not re.search(rf"`[^`]*\b{name}\b[^`]*`", MANUAL)] == []


def test_the_tutorial_goes_from_a_counterexample_to_a_proof_and_a_report(tmp_path):
    notebook = nbformat.read(DOCS / "tutorial.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    timed_out = "verify.check(repaired, timeout=0.001).verdict"
    notebook.cells.append(nbformat.v4.new_code_cell(timed_out))
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [each for each in outputs if each.get("name") == "stderr"] == []
    shown = [each["data"] for each in outputs if "data" in each]
    assert [each["text/plain"] for each in shown[-2:]] == ["['refuted', 'proved']", "'unknown'"]
    pages = [each["text/html"] for each in shown if "text/html" in each]
    assert len(pages) == 5
    assert all("<math" in page or "likelihood_condition" in page for page in pages)
    assert any("image/png" in each for each in shown)
    assert "<math" in (tmp_path / "quadratic-cost.html").read_text(encoding="utf-8")
