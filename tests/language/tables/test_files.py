import gzip
import json
import pickle
from fractions import Fraction

import pandas as pd
import pytest

import verify
from verify._cli.main import main
from verify._core.errors import InputError
from verify._language import load
from verify._language.tables import files, read

FRAME = pd.DataFrame(
    {
        "score": [0.1, 0.25, 1e-05, 700.0],
        "label": [False, True, False, True],
        "group": [1.0, 2.0, 1.0, 2.0],
        "note": ["a,b", 'say "x"', "two\nlines", None],
    }
)
SCORES = [Fraction(1, 10**5), Fraction(1, 10), Fraction(1, 4), 700]
WRITERS = {
    "t.csv": pd.DataFrame.to_csv,
    "t.csv.gz": pd.DataFrame.to_csv,
    "t.xlsx": pd.DataFrame.to_excel,
    "t.parquet": pd.DataFrame.to_parquet,
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_decimals_that_were_saved(tmp_path, name):
    WRITERS[name](FRAME, tmp_path / name)
    table = read(tmp_path / name).tables[""]
    assert [Fraction(each, table.scale) for each in table.scores] == SCORES
    assert table.positives == (0, 0, 1, 1)
    assert read(tmp_path / name, groups={"a": "1", "b": "2"}).shares["a"] == Fraction(1, 2)


@pytest.mark.parametrize(
    ("name", "place"), [("t.csv.gz", "line 6"), ("t.xlsx", "line 5"), ("t.parquet", "row 3")]
)
def test_an_error_gives_the_place_in_the_file_s_own_terms(tmp_path, name, place):
    WRITERS[name](FRAME.assign(score=[1, 2, 3, None]), tmp_path / name)
    with pytest.raises(InputError, match=f"{place}.*the score is missing"):
        read(tmp_path / name)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.xlsx", "t.parquet"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, name):
    WRITERS[name](FRAME, path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(InputError, match="can't be read"):
        read(path)


def test_the_size_limit_holds_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"score,label\n" + b"1,0\n" * 1000))
    with pytest.raises(InputError, match="at most"):
        read(path)


def test_a_workbook_s_sheet_is_the_one_with_the_columns_or_the_one_named(tmp_path):
    def workbook(**sheets):
        with pd.ExcelWriter(tmp_path / "t.xlsx") as writer:
            for name, frame in sheets.items():
                frame.to_excel(writer, sheet_name=name, startrow=2, startcol=1)
        return tmp_path / "t.xlsx"

    assert read(workbook(about=FRAME[["note"]], blank=pd.DataFrame(), all=FRAME)).span[1] == 700
    path = workbook(train=FRAME, test=FRAME[:2])
    assert read(path, sheet="Test").span[1] == Fraction(1, 4)
    with pytest.raises(InputError, match="'train' and 'test' both"):
        read(path)
    with pytest.raises(InputError, match="Did you mean 'test'"):
        read(path, sheet="tests")


def test_a_dataframe_is_a_table():
    model = verify.Model(data=FRAME.astype({"score": "float32"}).set_index("group"), cost="t - l")
    assert verify.evaluate(model, "B(1/2)").lower == Fraction(1, 8)
    assert (model.data["rows"], "# read 4 rows of <DataFrame>" in repr(model)) == (4, True)
    again = pickle.loads(pickle.dumps(model)).replace(cost="2*(t - l)")
    result = verify.check(verify.Claim(conclude={"free": "B(1/2) == 0"}).on(again))
    assert verify.evaluate(result.counterexample, "B(1/2)").lower == Fraction(1, 4)


def test_a_zero_byte_in_a_dataframe_is_refused():
    with pytest.raises(InputError, match="NUL byte"):
        verify.Model(data=FRAME.assign(note="a\0b"))


def test_the_api_warns_as_the_command_does():
    with pytest.warns(UserWarning, match="doesn't rise with the score") as caught:
        model = verify.Model(data=FRAME, cost="t - l", better="lower")
    assert [(str(each.message), each.filename) for each in caught] == [(*model.warnings, __file__)]


def test_a_table_in_place_of_a_model_says_how_to_write_one(tmp_path):
    FRAME.to_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match=r'data = "t\.csv" and cost ='):
        load("theorem-3-1", model=tmp_path / "t.csv")
    for table in (FRAME, "t.csv"):
        with pytest.raises(InputError, match=r"verify\.Model\(data="):
            verify.evaluate(table, "lo")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_a_claim_file_may_be_in_any_encoding_that_a_table_may(tmp_path, encoding):
    (tmp_path / "m.toml").write_text('title = "Süd – Nord"\r\n', encoding=encoding)
    assert load(tmp_path / "m.toml").title == "Süd – Nord"


@pytest.fixture
def risk(tmp_path, monkeypatch):
    """A table laid out as COMPAS is: a column twice, and a score and a label where low is good."""
    monkeypatch.chdir(tmp_path)
    rows = ["x,1,0,1", "x,9,1,9", "y,2,0,2", "y,7,1,7", "z,3,1,3"]
    (tmp_path / "risk.csv").write_text("\n".join(["race,decile,recid,decile", *rows]))
    (tmp_path / "m.toml").write_text(
        'data = "risk.csv"\ncost = "t - l"\nbetter = "lower"\npositive = 0\nscore_step = 1\n'
        'columns = { score = "decile", label = "recid", group = "race" }\n'
        'a.name = "x"\nb.name = "y"\nconclude.gap = "G(-1) == 1"\n'
    )


@pytest.mark.parametrize(
    "command",
    [
        "check m.toml",
        "why m.toml",
        "eval m.toml lo",
        "derive m.toml lo",
        "plot m.toml --out p.svg",
        "report m.toml --out r.md",
    ],
)
def test_every_command_says_what_was_read(risk, capsys, command):
    assert main(command.split()) == 0
    said = " ".join("".join(capsys.readouterr()).split())
    assert "read 4 rows of risk.csv, and left out 1 of other groups; score from 'decile'" in said
    assert "l and t are the negated scores" in said


def test_files_say_what_was_read(risk, capsys, tmp_path):
    main(["check", "m.toml", "--json", "--junit", "j.xml"])
    [entry] = json.loads(capsys.readouterr().out)["claims"]
    assert entry["data"] == {
        "file": "risk.csv",
        "rows": 4,
        "left_out": {"of other groups": 1},
        "columns": {"score": "decile", "label": "recid", "group": "race"},
        "scores": 4,
        "better": "lower",
        "score_step": "1",
    }
    main(["report", "m.toml", "--out", "r.html"])
    assert all("4 rows of risk.csv" in (tmp_path / x).read_text() for x in ("j.xml", "r.html"))
