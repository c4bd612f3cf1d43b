import json
import subprocess
import sys
import tomllib

import pytest

from verify._core import library

DOCUMENTS = {
    name: tomllib.loads(path.read_text("utf-8")) for name, path in library.entries().items()
}
THEOREMS = {name: each for name, each in DOCUMENTS.items() if "/" not in name}


def test_every_entry_comes_out_as_it_expects():
    command = [sys.executable, "-m", "verify", "check", "--json", "--timeout", "300"]
    done = subprocess.run(command, capture_output=True, text=True)
    claims = json.loads(done.stdout)["claims"]
    assert [each["name"] for each in claims] == list(DOCUMENTS)
    assert done.returncode == 0, [
        c["name"] for c in claims if c["verdict"] != c["expect"] != "holds"
    ]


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
