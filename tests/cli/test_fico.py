import argparse
import hashlib
import re
import shlex
import threading
from fractions import Fraction
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import requests

from verify._check.claim import check
from verify._check.settings import Settings
from verify._cli import fico
from verify._cli.main import main
from verify._core.errors import InputError
from verify._language import applied, load
from verify._report.fico import download
from verify._report.fico.transrisk import CUMULATIVE, DEFAULTS, TOTALS, ScoreRow, read_tables

REAL = Path(__file__).parents[3] / "shared" / "fico"
GROUPS = "Non- Hispanic white,Black,Hispanic,Asian\n"
MADE_UP = {
    TOTALS: f"Kind,{GROUPS}SSA,600,200,150,50\n",
    CUMULATIVE: f"Score,{GROUPS}0,10,50,25,25\n50,40,80,50,50\n75,70,90,75,75\n"
    "100,100,100,100,100\n",
    DEFAULTS: f"Score,{GROUPS}0,90,80,90,90\n50,40,30,50,50\n75,20,35.5,20,20\n100,5,10,5,5\n",
}


@pytest.fixture
def tables(tmp_path):
    folder = tmp_path / "tables"
    folder.mkdir()
    for name, text in MADE_UP.items():
        (folder / name).write_bytes(text.encode())
    return folder


@pytest.fixture
def origin(tables, tmp_path, monkeypatch):
    """The made-up tables on a local server, in place of the pinned ones."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tables))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    hashes = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in MADE_UP.items()}
    local = download.Origin(f"http://127.0.0.1:{server.server_port}/", hashes)
    monkeypatch.setattr(download, "PINNED", local)
    monkeypatch.setenv("VERIFY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield local
    server.shutdown()
    server.server_close()


def run(*words):
    parser = argparse.ArgumentParser()
    fico.configure(parser)
    return fico.run(parser.parse_args(map(str, words)))


def test_a_row_is_an_atom_with_the_step_of_the_cumulative_table(tables):
    assert read_tables(tables)["black"][2] == ScoreRow(
        Fraction(75), Fraction(20), Fraction(129, 200)
    )


def test_the_study_says_what_the_downloaded_tables_show(origin, tmp_path):
    out = tmp_path / "out"
    assert run("--out", out) == 0
    study = (out / "study.md").read_text(encoding="utf-8")
    assert "sum to 1,000" in study
    assert "at 1 step, from 70.00% at a score of 50 to 64.50% at 75" in study
    assert "no row for 25" in study
    assert len(list(out.rglob("figure-[2-5]*.svg"))) == 4
    assert "75,0.645,black,20\n" in (out / "scores.csv").read_text()
    assert load(out / "fico.toml").parameters == ("alpha", "kappa")
    written = {path: path.read_bytes() for path in out.rglob("*.*")}
    assert run("--out", out) == 0
    assert {path: path.read_bytes() for path in out.rglob("*.*")} == written


def test_the_study_reports_a_failure_of_dominance(tables, tmp_path):
    swapped = MADE_UP[CUMULATIVE].replace("Non- Hispanic white,Black", "Black,Non- Hispanic white")
    (tables / CUMULATIVE).write_text(swapped)
    run("--data", tables, "--out", tmp_path)
    lines = (tmp_path / "study.md").read_text(encoding="utf-8").splitlines()
    assert "fails at x = " in next(line for line in lines if line.startswith("| Dominance"))


def test_the_documented_commands_run(origin, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "fico.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    lines = re.findall(r"^verify (.*)", page, re.MULTILINE)
    # The last command exits 1: the statement as printed fails for these tables too.
    assert [main(shlex.split(line)) for line in lines] == [0, 0, 0, 1]
    assert "repayment_rises fails at x = 50, z = 75" in capsys.readouterr().out


def test_fetched_tables_are_cached(origin, tables):
    folder = download.fetch(origin)
    for path in tables.iterdir():
        path.unlink()
    assert download.fetch(origin) == folder
    assert (folder / TOTALS).read_text() == MADE_UP[TOTALS]


def test_a_download_with_another_hash_is_discarded(origin, tables, tmp_path):
    (tables / TOTALS).write_text("changed")
    with pytest.raises(InputError, match=r"totals\.csv.*SHA-256"):
        download.fetch(origin)
    assert not list((tmp_path / "cache").iterdir())


def test_a_missing_download_gives_the_servers_answer(origin, tables):
    (tables / DEFAULTS).unlink()
    with pytest.raises(InputError, match="answered 404"):
        download.fetch(origin)


def test_offline_it_says_how_to_supply_the_tables(origin, tmp_path, monkeypatch):
    def offline(*_, **__):
        raise requests.ConnectionError

    monkeypatch.setattr(requests, "get", offline)
    with pytest.raises(InputError, match=r"no connection.*totals\.csv.*--data FOLDER"):
        run("--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_cache_that_cannot_be_written_is_reported_as_that(origin, tmp_path, monkeypatch):
    def denied(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("os.makedirs", denied)
    with pytest.raises(InputError, match=r"cache .* can't be written \(Permission denied\)"):
        download.fetch(origin)


@pytest.mark.parametrize("name", ["scores.csv", "fico.toml", "study.md"])
def test_a_users_own_file_is_left_alone(tables, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="left alone"):
        run("--data", tables, "--out", tmp_path)
    assert [path.read_text() for path in tmp_path.glob("*.*")] == ["mine"]
    if name == "fico.toml":
        assert run("--data", tables, "--out", tmp_path, "--force") == 0
        assert (tmp_path / name).read_text() != "mine"


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (CUMULATIVE, "50,40,80", "50,40,x", "line 3: the Black 'x' is not a number"),
        (CUMULATIVE, "75,70,90", "75,70,79", "falls for 'Black' at the score 75"),
        (CUMULATIVE, "100,100,100,", "100,100,99,", "doesn't end at 100"),
        (CUMULATIVE, "\n75,", "\n45,", "scores must rise"),
        (DEFAULTS, "\n75,", "\n76,", "scores are not those"),
        (DEFAULTS, "35.5", "355", "not a percentage"),
        (TOTALS, "200", "0", "positive total"),
        (TOTALS, "Black", "Blak", "Did you mean 'Blak'"),
    ],
)
def test_a_damaged_table_is_refused(tables, name, old, new, message):
    (tables / name).write_text(MADE_UP[name].replace(old, new))
    with pytest.raises(InputError, match=message):
        read_tables(tables)


@pytest.mark.skipif(not REAL.is_dir(), reason="the TransRisk tables are not in ../shared/fico")
def test_the_real_tables(tmp_path):
    for name, digest in download.PINNED.hashes.items():
        assert hashlib.sha256((REAL / name).read_bytes()).hexdigest() == digest
    run("--data", REAL, "--out", tmp_path)
    study = (tmp_path / "study.md").read_text(encoding="utf-8")
    for finding in ("174,047", "at 20 steps", "72.5, 77.5, 92.5", "27 to 37 | 84.54% to 88.11%"):
        assert finding in study
    model = load(tmp_path / "fico.toml")
    printed, repaired = (
        check(applied(load(name), model), Settings()).verdict
        for name in ("section-5-printed", "section-5")
    )
    assert (printed.word, repaired.word) == ("refuted", "proved")
    assert printed.counterexample.failure.name == "repayment_rises"
