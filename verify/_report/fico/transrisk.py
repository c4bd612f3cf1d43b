"""The three TransRisk tables, and the table of scores and the model that they become."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

from verify._core.errors import InputError, Place
from verify._language.tables import read_numbers

TOTALS = "totals.csv"
CUMULATIVE = "transrisk_cdf_by_race_ssa.csv"
DEFAULTS = "transrisk_performance_by_race_ssa.csv"
HEADERS = {
    "white": "Non- Hispanic white",
    "black": "Black",
    "hispanic": "Hispanic",
    "asian": "Asian",
}

MODEL = """\
title = "Credit scores of white and black borrowers"
source = "The TransRisk tables, as prepared by Hardt, Price and Srebro (2016)"
notes = "alpha is the cost of one point of score, and black borrowers pay kappa times as much."

data = "scores.csv"
parameters = ["alpha > 0", "kappa >= 1"]
cost = "alpha*(t - l)"

[a]
name = "white"

[b]
name = "black"
cost = "kappa*c(l, t)"
"""


@dataclass(frozen=True)
class ScoreRow:
    """An atom: how many of a group have this score, and the share of them who repay."""

    score: Fraction
    people: Fraction
    repaid: Fraction


Borrowers = Mapping[str, tuple[ScoreRow, ...]]


def read_tables(folder: Path) -> Borrowers:
    """Each row's mass is the step of the cumulative table. The tables are in percent."""
    totals = read_numbers(folder / TOTALS, list(HEADERS.values()))
    cumulative, defaults = (
        read_numbers(folder / name, ["Score", *HEADERS.values()]) for name in (CUMULATIVE, DEFAULTS)
    )

    def require(holds: bool, name: str, cause: str) -> None:
        if not holds:
            raise InputError(cause, Place(str(folder / name)))

    scores = cumulative["Score"]
    require(all(x < y for x, y in pairwise(scores)), CUMULATIVE, "the scores must rise")
    require(defaults["Score"] == scores, DEFAULTS, f"the scores are not those of {CUMULATIVE}")
    borrowers = {}
    for group, header in HEADERS.items():
        total, *others = totals[header]
        require(total > 0 and not others, TOTALS, f"{header!r} needs one positive total")
        rows = []
        steps = pairwise([Fraction(0), *cumulative[header]])
        for score, (below, upto), default in zip(scores, steps, defaults[header], strict=True):
            where = f"{header!r} at the score {decimal(score)}"
            require(below <= upto, CUMULATIVE, f"the cumulative percentage falls for {where}")
            require(0 <= default <= 100, DEFAULTS, f"the rate for {where} is not a percentage")
            rows.append(ScoreRow(score, total * (upto - below) / 100, 1 - default / 100))
        ends = cumulative[header][-1] == 100
        require(ends, CUMULATIVE, f"{header!r} doesn't end at 100; is the table cut short?")
        borrowers[group] = tuple(rows)
    return borrowers


def scores_csv(borrowers: Borrowers) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["score", "label", "group", "weight"])
    for group, rows in borrowers.items():
        writer.writerows(
            [decimal(r.score), decimal(r.repaid), group, decimal(r.people)] for r in rows
        )
    return text.getvalue()


def decimal(value: Fraction) -> str:
    """A decimal if that is exact, else p/q."""
    written = Decimal(value.numerator) / value.denominator
    return f"{written:f}" if Fraction(written) == value else str(value)
