import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from verify._core import library

ROOT = Path(__file__).resolve().parents[1]
DOCUMENTS = {
    name: tomllib.loads(path.read_text("utf-8")) for name, path in library.entries().items()
}
THEOREMS = {name: each for name, each in DOCUMENTS.items() if "/" not in name}


def test_make_check_finds_every_entry_as_it_expects():
    # -o keeps make from installing anything: the tests' own environment is used.
    command = ["make", "check", "-o", ".venv/.main", f"BIN={Path(sys.executable).parent}"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{len(DOCUMENTS)} claims:" in done.stdout


def test_no_two_files_share_a_name():
    root = library.entries()["theorem-4-1"].parent
    assert len(list(root.rglob("*.toml"))) == len(THEOREMS)


@pytest.mark.parametrize("name", THEOREMS)
def test_an_entry_has_its_source_and_a_note(name):
    assert all(THEOREMS[name][key].strip() for key in ("title", "source", "notes"))


@pytest.mark.parametrize("name", [name for name in THEOREMS if name.endswith("-printed")])
def test_a_printed_statement_has_its_repair_and_its_counterexample(name):
    assert THEOREMS[name.removesuffix("-printed")]["repairs"] == name
    saved = DOCUMENTS[f"counterexamples/{name}"]
    assert all(saved.get(key) == THEOREMS[name].get(key) for key in ("assume", "conclude"))
