"""`verify report` and `verify plot` as a user runs them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import tomli_w

from verify._cli.main import main

DOCS = Path(__file__).parents[2] / "docs"
FEE = {"cost": "1/2 + t - l", "conclude": {"small": "B(1) < 1/2"}, "expect": "refuted"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fee.toml").write_text(tomli_w.dumps({**FEE, "population": "Uniform(0, 1)"}))


def test_the_same_inputs_give_the_same_bytes_in_any_process_and_folder(tmp_path):
    def written(name, jobs):
        (home := tmp_path / name).mkdir()
        (home / "fee.toml").write_text(tomli_w.dumps(FEE))
        words = [str(home / "fee.toml"), "--no-why", "--jobs", jobs]
        code = "from verify._cli.main import main; raise SystemExit(main())"
        command = [sys.executable, "-c", code, "report", *words, "--out", f"{name}.tex"]
        subprocess.run(command, cwd=home, env={**os.environ, "PYTHONHASHSEED": jobs}, check=True)
        figures = {path.name: path.read_bytes() for path in home.glob("verify-figures/*")}
        return (home / f"{name}.tex").read_bytes(), figures

    first = written("one", "1")
    assert first == written("two", "2")
    assert len(first[1]) == 1
    assert str(tmp_path).encode() not in first[0]


def test_a_report_says_which_assumptions_are_needed():
    claim = {
        "parameters": ["k > 0"], "cost": "k*(t - l)", "population": "Uniform(0, 1)",
        "assume": {"cheap": "k < 1", "idle": "k < 5"}, "conclude": {"small": "B(1) < 1/2"},
    }  # fmt: skip
    Path("cheap.toml").write_text(tomli_w.dumps(claim))
    assert main(["report", "cheap.toml", "--examples", "20", "--out", "r.md"]) == 0
    assert "| `cheap` | `small` | **needed** |" in Path("r.md").read_text()
    assert main(["report", "cheap.toml", "--examples", "20", "--no-why", "--out", "r.md"]) == 0
    assert "**needed**" not in Path("r.md").read_text()


def test_a_report_on_data_keeps_a_groups_name_as_text():
    name = r"=<script>\input{x}$|"
    rows = [f"{g},{score},{y}" for g in ("north", name) for score, y in ((10, 0), (20, 1), (30, 1))]
    Path("scores.csv").write_text("\n".join(["group,score,label", *rows]))
    model = {
        "data": "scores.csv",
        "cost": "(t - l)/10",
        "a": {"name": "north"},
        "b": {"name": name},
    }
    Path("mine.toml").write_text(tomli_w.dumps(model))
    assert main(["report", "theorem-4-1", "--model", "mine.toml", "--out", "r.html"]) == 1
    page = Path("r.html").read_text()
    assert "Where the model misses the assumptions" in page
    assert "<img" in page
    assert r"=&lt;script&gt;\input{x}$|" in page
    assert "<script" not in page
    assert main(["plot", "mine.toml", "--kind", "distributions", "--out", "p.svg"]) == 0


def test_a_report_has_the_sections_that_are_asked_for_and_only_its_own_measures():
    def written(*options):
        assert main(["report", "section-7-burden-of-all", "--out", "r.md", *options]) == 0
        return Path("r.md").read_text()

    usual = written("--no-why")
    assert "by taking means" in usual
    assert "The solver finds" not in usual and "The social burden" not in usual
    more = written("--sections", "certificates,evidence,other-derivations")
    assert "The solver finds" in more and "The social burden" in more
    assert "**Theorem**" not in more and "Reproducing" not in more


def test_a_time_limit_still_gives_a_report():
    assert main(["report", "theorem-4-1", "--timeout", "0.001", "--out", "r.md"]) == 3
    assert "**unknown**" in Path("r.md").read_text()


@pytest.mark.parametrize(("command", "out"), [("report", "notes.md"), ("plot", "drawing.svg")])
def test_a_users_file_is_left_alone(capsys, command, out):
    Path(out).write_text("mine")
    assert main([command, "fee.toml", "--out", out]) == 2
    assert Path(out).read_text() == "mine"
    assert "left alone" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("report fee.toml --out fee.toml", "must end in .html, .md or .tex"),
        ("report nothing.toml --out r.md", "no such file"),
        ("report fee.toml --out fee.toml/r.md", "can't be written"),
        ("report fee.toml --out r.md --sections evidense", "Did you mean evidence"),
        ("report fee.toml --out r.md --fragment", "must end in .tex"),
        ("plot fee.toml --out p.jpg", "must end in .svg, .pdf or .png"),
        ("plot fee.toml G(t) --kind gap --out p.svg", "not both"),
        ("plot theorem-4-1 --out p.svg", "--model"),
    ],
)
def test_bad_input_writes_nothing(capsys, words, cause):
    assert main(words.split()) == 2
    assert cause in capsys.readouterr().err
    assert os.listdir() == ["fee.toml"]


def test_several_values_may_hold_commas_of_their_own():
    model = str(DOCS / "examples" / "two-groups.toml")
    assert main(["plot", model, "G(t)", "--set", "kappa=1,max(2, 3)", "--out", "p.svg"]) == 0
    assert r"\kappa  = 3" in Path("p.svg").read_text()
