"""Every command in the README and the docs is run, and must print what is shown for it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from verify._language import loads

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    for block in blocks(page, "console"):
        for entry in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, *shown = entry.splitlines()
            yield command, [line for line in shown if line.strip() not in ("", "...")]


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_commands_print_what_is_shown(page, tmp_path):
    folder = shutil.copytree(ROOT / "docs" / "examples", tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, shown in commands(page):
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env={**os.environ, "PATH": path},
            capture_output=True,
            text=True,
        )
        output = done.stdout + done.stderr
        assert done.returncode in (0, 1) or (shown and done.returncode in (2, 3)), (
            f"{command}\n{output}"
        )
        assert "Traceback" not in output, f"{command}\n{output}"
        for line in shown:
            assert squeezed(line) in squeezed(output), f"{command}\n{output}"


@pytest.mark.parametrize("name", ["language.md", "tutorial.md"])
def test_claim_files_are_accepted(name):
    claims = [loads(text) for text in blocks(ROOT / "docs" / name, "toml")]
    assert claims
    assert not any(claim.warnings for claim in claims)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8").replace("```", "`"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [each for each in targets if not (page.parent / each).exists()] == []


def test_make_bench_prints_each_figure_beside_its_target():
    # Whether a target is met depends on the machine's load, so the exit code is left alone.
    settings = ["ONLY=burdens", f"BIN={Path(sys.executable).parent}"]
    command = ["make", "bench", "-o", ".venv/.main-test", *settings]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert re.search(r"^(met|MISSED) +[\d.]+ +at least 1 ", done.stdout, re.M), done.stderr
