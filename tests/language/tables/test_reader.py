import random
from collections import Counter
from fractions import Fraction

import pytest

from verify._core.errors import InputError
from verify._language.tables import delimited, files, rationals, read

CLEAN = """\
score,label,group,weight
500,0,north,1
600.5,1,north,2
700,0.75,north,1200
500,0.5,south,2
700,1,south,0.25
900,1,east,1
"""
ATOMS = {
    "a": [(500, Fraction(1, 1203), 0), (Fraction(1201, 2), Fraction(2, 1203), 1),
          (700, Fraction(1200, 1203), Fraction(3, 4))],
    "b": [(500, Fraction(8, 9), Fraction(1, 2)), (700, Fraction(1, 9), 1)],
}  # fmt: skip
GROUPS = ("north", "south")
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        path = tmp_path / "scores.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        groups = dict(zip("ab", options.pop("groups", ()), strict=False))
        return read(path, groups=groups, **options)

    return load


def atoms(table):
    total = sum(table.weights)
    return [
        (Fraction(score, table.scale), Fraction(weight, total), Fraction(positive, weight))
        for score, weight, positive in zip(
            table.scores, table.weights, table.positives, strict=True
        )
    ]


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "thousands with decimal commas": SEMICOLONS.replace("1200", "1.200"),
    "thousands with a space": SEMICOLONS.replace("1200", "1\u202f200"),
    "quoted thousands": CLEAN.replace("1200", '"1,200"'),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "capitals": CLEAN.upper(),
    "padding": CLEAN.replace(",", " , ").replace("\n", " \n "),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "title": 'Scores; "2020, by label\n\nscore\n' + CLEAN,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": CLEAN.replace("1\n", "1,\n"),
    "no last newline": CLEAN.rstrip(),
    "index column": "".join(f"{n or ''},{row}\n" for n, row in enumerate(CLEAN.split())),
    "words": CLEAN.replace(",0,", ",FALSE,").replace(",1,", ",True,"),
    "percents": CLEAN.replace("0.75", "75%").replace(",0.5", ",50 %"),
    "fractions and exponents": CLEAN.replace("0.75", "3/4").replace("600.5", "6.005E+02"),
    "trailing separator on every row": "".join(
        f"{row},x{',' * bool(n)}\n" for n, row in enumerate(CLEAN.split())
    ),
    "letters": CLEAN.replace(",0,", ",F,").replace(",1,", ",Y,"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.replace("east", "süd – €").encode("cp1252"),
    "R's row names": "".join(
        f'"{n}",{row}\n' if n else f"{row}\n" for n, row in enumerate(CLEAN.split())
    ),
    "R's write.table": "".join(
        f'"{n}" ' * bool(n) + row.replace(",", " ") + "\n" for n, row in enumerate(CLEAN.split())
    ),
    "a column twice": "".join(f"{row},{row.split(',')[0]}\n" for row in CLEAN.split()),
    "the header again": CLEAN.replace("900", "score,label,group,weight\n900"),
    "cells of two lines": CLEAN.replace("\n", ',"1 High St\nA, B, C, D, E"\n'),
    "a long note": CLEAN.replace("\n", ",note\n", 1)
    .replace("1\n", "1,\n")
    .replace("2\n", "2,\n")
    .replace("00\n", "00,\n")
    .replace("25\n", f"25,{'x' * 200_000}\n"),
    "trailing zeros": CLEAN.replace("500,0,", "500.000000000000000000000,0.0,"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(load, form):
    data = load(SAVED[form], groups=GROUPS)
    assert {key: atoms(table) for key, table in data.tables.items()} == ATOMS
    assert (data.span, data.shares["a"]) == ((500, 700), Fraction(4812, 4821))


@pytest.mark.parametrize("size", [1, 25, 60])
def test_it_makes_no_difference_where_the_text_is_cut_into_chunks(load, monkeypatch, size):
    monkeypatch.setattr(delimited, "_CHUNK", size)
    for form, text in SAVED.items():
        assert atoms(load(text, groups=GROUPS).tables["a"]) == ATOMS["a"], form
    with pytest.raises(InputError, match="line 3: the row has 2 cells"):
        load("score,label,x\n1,0,0\n2,1\n3,0,0,0\n4,1,1\n")


def test_without_groups_every_row_counts(load):
    data = load(CLEAN)
    assert (list(data.tables), data.span) == ([""], (500, 900))


def test_other_columns_and_a_named_positive_label(load):
    text = "FICO,status,score\n1,Default,x\n2,repaid,x\n2,default,x\n"
    data = load(text, columns={"score": "fico", "label": "status"}, positive="Repaid")
    assert atoms(data.tables[""]) == [(1, Fraction(1, 3), 0), (2, Fraction(2, 3), Fraction(1, 2))]


def test_labels_may_be_signs(load):
    assert load("score,label\n1,-1\n2,+1\n3,1.0\n").tables[""].positives == (0, 1, 1)


def test_a_group_may_be_written_as_a_float(load):
    data = load("score,label,group\n1,1,1.0\n2,1,0.0\n3,0,1\n4,0,1.5\n", groups=("0", "1"))
    assert [data.tables[key].scores for key in "ab"] == [(2,), (1, 3)]


@pytest.mark.parametrize(
    ("column", "weights"), [(None, (1, 1)), ("wt", (1, 9)), ("weight", (2, 3))]
)
def test_the_key_settles_which_column_holds_weights(load, column, weights):
    data = load("score,label,weight,wt\n1,0,2,1\n2,1,3,9\n", columns={"weight": column})
    assert (data.tables[""].weights, data.warnings) == (weights, ())


def test_scores_are_rounded_down_and_then_negated(load):
    text = "score,label\n-0.1,0\n0.13,0\n0.26,0\n0.49,1\n0.5,1\n"
    table = load(text, step=Fraction(1, 4), negated=True).tables[""]
    assert [(4 * score, 5 * mass, rate) for score, mass, rate in atoms(table)] == [
        (-2, 1, 1), (-1, 2, Fraction(1, 2)), (0, 1, 0), (1, 1, 0),
    ]  # fmt: skip


def test_what_was_read_is_recorded(load):
    text = CLEAN.replace("score", "FICO").replace("900", "\n,,,\nFICO,label,group,weight\n900")
    read = load(text, groups=GROUPS, columns={"score": "fico"}).provenance
    assert (read.file, read.rows, read.scores) == ("scores.csv", 5, 3)
    assert read.left_out == {"empty": 2, "repeating the header": 1, "of other groups": 1}
    assert read.columns == {"score": "FICO", "label": "label", "group": "group", "weight": "weight"}


def test_zero_can_be_the_positive_label(load):
    assert load("score,label\n1,1\n2,0.0\n", positive="0").tables[""].positives == (0, 1)


@pytest.mark.parametrize(("decimal", "top"), [(".", Fraction(5, 4)), (",", 1250)])
def test_decimal_settles_an_ambiguous_table(load, decimal, top):
    assert load("score;label\n1;0\n1.250;1\n", decimal=decimal).span == (1, top)


def test_a_comma_separated_table_has_decimal_points(load):
    assert load("score,label\n1,0\n1.250,1\n").span == (1, Fraction(5, 4))


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_agree_with_plain_fractions(load, seed):
    draw = random.Random(seed)

    def decimal():
        size = draw.choice([1, 3, 9, 17, 18, 19, 25][: seed % 7 + 1])
        digits = "".join(draw.choices("0123456789", k=size))
        cut = draw.randrange(size + 1)
        return f"{digits[:cut]}.{digits[cut:]}"

    scores = [draw.choice(["", "-"]) + decimal() for _ in range(30)] + ["1e-3", "2/7"][: seed % 3]
    labels = ["0", "1", "1/3", "0.123456789012345678"][: 2 + seed % 3]
    rows = [(draw.choice(scores), draw.choice(labels), decimal()) for _ in range(100)]
    data = load("score,label,weight\n" + "\n".join(map(",".join, rows)))
    weight, good = Counter(), Counter()
    for score, label, mass in (map(Fraction, row) for row in rows):
        weight[score] += mass
        good[score] += mass * label
    expected = [(s, w / weight.total(), good[s] / w) for s, w in sorted(weight.items()) if w]
    assert atoms(data.tables[""]) == expected

    def penalty(t):
        return sum(Fraction(2, 3) * (w - good[s]) if s >= t else good[s] for s, w in weight.items())

    assert data.best_threshold("", Fraction(2, 3), Fraction(1)) == min(sorted(weight), key=penalty)


def test_the_best_threshold_is_the_lowest_of_a_tie(load):
    text = "score,label,group\n1,0,a\n2,1/2,a\n3,1,a\n1,0,b\n2,0,b\n3,1,b\n"
    data, one = load(text, groups=("a", "b")), Fraction(1)
    assert [data.best_threshold(key, one, one) for key in ("a", "b", "")] == [2, 3, 3]
    assert data.best_threshold("", one, Fraction(3)) == 2


def test_a_row_of_no_weight_is_listed_but_is_no_atom(load):
    data = load("score,label,weight\n1,0,1\n2,1,1\n3,1,0\n")
    assert (data.span, data.tables[""].scores) == ((1, 3), (1, 2))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("T\n\nscore,label\n1,0\n\nabc,1\n", {}, "line 6: the score 'abc' is not a number"),
        ('score,label,note\n1,0,"a\nb"\n2,,\n', {}, "line 4: the label is missing"),
        ("score,label,note\n1,0,\n2,1,\n,,total\n", {}, "line 4: the score is missing"),
        ("score,label\n1,0\n2\n", {}, "line 3: the row has 1 cell and the header has 2"),
        ("score,label\n0,5,1\n2,1\n", {}, "line 2: the row has 3 cells"),
        ("score,label\n0,5,0,5\n2,1\n", {}, "line 2: the row has 4 cells"),
        ('score,label\n1,0\n"2,1\n3,1\n', {}, "line 3: a quotation mark is never closed"),
        ("score,label\n1,0\n2,98.5\n", {}, "line 3: the label '98.5' is not 0, 1 or a share"),
        ("score,label\n1,-1\n2,1\n3,0\n", {}, "line 2: .*positive = "),
        ("score,label\n1,0\nnan,1\n", {}, "line 3: the score 'nan' is not a number"),
        ("score,label\n1,0\n-.,1\n", {}, "line 3: the score '-.' is not a number"),
        ("score,label\n1,0\n1-2,1\n", {}, "line 3: the score '1-2' is not a number"),
        ("score,label\n1,0\n1.2.3,1\n", {}, "line 3: the score '1.2.3' is not a number"),
        ("score,label\n1,0\n1/0,1\n", {}, "line 3: the score '1/0' is not a number"),
        ("score,label\n1,0\n1e99999999,1\n", {}, "line 3: .* is not a number"),
        (f"score,label\n1,0\n{'1' * 80},1\n", {}, "line 3: .* is too long"),
        ("score,label,weight\n1,0,1\n2,1,-1\n", {}, "line 3: the weight '-1' is negative"),
        ("score,label,weight\n1,0,0\n2,1,0\n", {}, "every row of the table has weight 0"),
        ("score;label\n1;0\n1.250;1\n", {}, "line 3: the score '1.250' is ambiguous.*decimal ="),
        ('score,label\n1,0\n"1,250",1\n', {}, "line 3: the score '1,250' is ambiguous"),
        ("score;label\n0,5;0\n0.75;1\n", {}, "line 3: .*decimal mark"),
        ("score,label\n1,bad\n2,good\n3,god\n1,bad\n", {"positive": "good"}, "line 4: .*third"),
        ("score,label\n1,NA\n2,good\n", {"positive": "good"}, "line 2: .*not an outcome"),
        ("score,label\n1,bad\n2,good\n", {"positive": "god"}, "Did you mean 'good'"),
        (CLEAN, {"groups": ("north", "suoth")}, "no group 'suoth'. Did you mean 'south'"),
        (CLEAN, {"groups": ("north", "North")}, "both name"),
        (CLEAN.replace("east", ""), {"groups": GROUPS}, "line 7: the group is missing"),
        ("score,label\n1,0\n", {"groups": GROUPS}, "no column 'group'"),
        ("Title\nscores,label\n1,0\n", {}, "line 2: .*no column 'score'. Did you mean 'scores'"),
        (CLEAN, {"columns": {"weight": "w"}}, "no column 'w'"),
        (CLEAN, {"columns": {"score": "label"}}, "two roles"),
        ("score,label,Score\n1,0,1\n2,1,3\n", {}, "line 3: two columns are called 'score'"),
        ('score,label,x\n1,0,\n2,1,"late\n3,0,\n4,0,6" tall\n', {}, "line 3: .*on line 5"),
        ('score,label,x\n1,0,\n2,1,"late\n3,0,\n4,0,6"\n', {}, "line 3: .*takes in the rows"),
        ('x;score;label\n;1;0\n";2;1\n";3;0\n', {}, "line 3: .*takes in the rows"),
        ("id,score,label,flag\n101,1,0,0\n3,1,0\n", {}, "line 3: the row has 3 cells"),
        ("score,label\n" + "1,0\n" * 1000 + "1,0,1\n", {}, "line 1002: the row has 3 cells"),
        ("pay,score,label,x\n900,0.2,0,\n1,200,0.7,1,\n", {}, "line 3: the row has 5 cells"),
        ("score,label\n1,5,1\n2,5,0\n", {}, "line 2: the row has 3 cells"),
        ("score,label,Sample_Weight\n1,0,1\n", {}, "'Sample_Weight' has no role.*weight = false"),
        ("score,label,weight,count\n1,0,1,1\n", {}, "'count' has no role.*weight = \"weight\""),
        (CLEAN, {"step": Fraction(1000)}, "score_step makes all the scores equal"),
        (CLEAN, {"sheet": "scores"}, "only a workbook has sheets"),
        ("score,label\n1,0\n1.0,1\n", {}, "every row has the score 1"),
        ("score,label\n\n", {}, "no rows"),
        ("", {}, "empty"),
        (CLEAN.encode("utf-16-le"), {}, "NUL bytes"),
    ],
)
def test_bad_input_is_refused_with_its_place_and_cause(load, text, options, message):
    with pytest.raises(InputError, match=message):
        load(text, **options)


def test_a_missing_table_or_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read(tmp_path / "none.csv")
    with pytest.raises(InputError, match="not a file"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("module", "limit"),
    [(files, "MOST_BYTES"), (delimited, "MOST_ROWS"), (delimited, "MOST_CELLS")],
)
def test_a_table_past_a_limit_is_refused(load, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(InputError, match="at most"):
        load(CLEAN)


def test_a_huge_common_denominator_is_refused(load):
    rows = "".join(f"{n},1/{n}\n" for n in range(1, 3 * rationals.MOST_DIGITS))
    with pytest.raises(InputError, match="common denominator"):
        load("score,label\n" + rows)


def people(rate, count=3000, seed=0):
    draw = random.Random(seed)
    scores = [draw.randrange(300, 851) for _ in range(count)]
    rows = (f"{s},{int(draw.random() < rate((s - 300) / 550))}\n" for s in scores)
    return "score,label\n" + "".join(rows)


@pytest.mark.parametrize("count", [60, 3000])
@pytest.mark.parametrize("seed", range(5))
def test_noise_in_a_rising_outcome_gives_no_warning(load, count, seed):
    assert load(people(lambda x: x, count, seed)).warnings == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (people(lambda x: 1 - x, 30), "doesn't rise with the score"),
        (people(lambda x: x if x < 0.9 else 0.3), "to 850"),
        ("score,label\n1,0.2\n2,0.6\n3,0.59\n4,1\n", "1 of 3 steps, between the scores 2 and 3"),
        ("score,label\n1,0\n2,0\n", "no positives"),
        ("score,label,fnlwgt\n1,0,1\n2,1,5\n", "'fnlwgt' is ignored"),
    ],
    ids=["reversed", "a dip", "summaries", "no positives", "weights"],
)
def test_a_doubtful_table_gets_a_warning(load, text, message):
    [warning] = load(text).warnings
    assert message in warning


@pytest.mark.parametrize("name", ["suoth", "<b>north</b>"])
def test_a_rare_group_close_to_a_chosen_one_gets_a_warning(load, name):
    warnings = load(CLEAN + f"1,0,{name},1\n", groups=GROUPS).warnings
    assert f"'{name}', first on line 8, is left out" in warnings[0]
    assert not any("east" in each for each in warnings)
