"""Reading a table: from its score, label, weight and group columns to each group's atoms."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from verify._core.claim import Provenance
from verify._core.errors import InputError, Place
from verify._language.document import TABLE_SUFFIXES, FrameText
from verify._language.tables.counts import Counts, Data
from verify._language.tables.delimited import (
    Column,
    DelimitedText,
    long_cells,
    read_columns,
    with_row_names,
)
from verify._language.tables.files import load_text
from verify._language.tables.header import (
    column_names,
    find_header,
    folded,
    locate,
    nearest,
    overlooked_weights,
    position,
)
from verify._language.tables.integer_arrays import product, ranked, sums
from verify._language.tables.outcome_warnings import fall, remedy
from verify._language.tables.rationals import Rationals, Scaled, decimal_mark, exact_cells, number


@long_cells()
def read(
    source: Path | FrameText,
    *,
    groups: Mapping[str, str] | None = None,
    columns: Mapping[str, str | None] | None = None,
    positive: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    negated: bool = False,
    step: Fraction | None = None,
) -> Data:
    """Read all the rows as one population, or those of some groups. `groups` gives each one's
    name in the table.

    `columns` gives the headers of score, label, group and weight where they differ from those
    words, `positive` names the positive label, and `decimal` is the decimal mark. Each score is
    rounded down to a multiple of `step`, and then `negated`.
    """
    file, columns, groups = str(source), columns or {}, groups or {}
    names = column_names(columns, file)
    table = _sheet(source, [names["score"], names["label"]], sheet)
    named = [role for role, name in columns.items() if name is not None]
    required = ["score", "label", *(["group"] if groups else []), *named]
    positions = locate(table.header, names, required, file)
    unused = overlooked_weights(table.header, positions, file)
    warnings = [] if "weight" in columns else list(unused)
    if not groups:
        positions.pop("group", None)
    found, left_out = read_columns(table, positions)
    mark = decimal or decimal_mark([each for each in found.values() if each.role != "group"])

    cells = exact_cells(found["score"], mark)
    shares = _label_shares(found["label"], mark, positive)
    everyone = np.ones(len(shares.values), dtype=np.int64)
    weights = _row_weights(found["weight"], mark) if "weight" in found else Scaled(everyone, 1)
    rows = {"": everyone > 0}
    if groups:
        rows = dict(zip(groups, _group_rows(found["group"], [*groups.values()]), strict=True))
        warnings += _misspelt_groups(found["group"], [*groups.values()])
    used = np.logical_or.reduce(list(rows.values()))
    count = int(np.count_nonzero(used))
    left_out["of other groups"] = len(used) - count
    scores, places = _listed(found["score"], cells, used)
    scores, places = _rescaled(scores, places, step, negated, file)

    counts_by_group, falls = {}, []
    for key, members in rows.items():
        kept = np.flatnonzero(members)
        who = f"the group {groups[key]!r}" if key else "the table"
        own = Scaled(weights.values[kept], weights.scale), Scaled(shares.values[kept], shares.scale)
        counts_by_group[key] = _counts(*own, places[kept], len(scores.values))
        if not counts_by_group[key].total:
            raise InputError(f"every row of {who} has weight 0", Place(file))
        if not counts_by_group[key].positives.any():
            warnings.append(f"{who} has no positives, so its burden is undefined")
        if how := _fall(counts_by_group[key], scores, *own):
            falls.append(f"in {who} the outcome doesn't rise with the score: {how}")
    tables = {key: counts.table(scores) for key, counts in counts_by_group.items()}
    headers = {role: table.header.names[at] for role, at in positions.items()}
    name = Path(file).name
    provenance = Provenance(
        name, count, dict(+left_out), headers, len(scores.values), negated, step
    )
    if falls:
        warnings += [
            f"{'; '.join(falls)}. Overall {remedy(counts_by_group.values(), scores, provenance)}"
        ]
    return Data(
        tables, scores, counts_by_group, provenance, tuple(f"{name}: {x}" for x in warnings)
    )


@long_cells()
def read_numbers(path: Path, names: Sequence[str]) -> dict[str, list[Fraction]]:
    """The named columns of any table, row by row."""
    table = _sheet(path, names, None)
    positions = {name: position(table.header, name, table.file) for name in names}
    found, _ = read_columns(table, positions)
    mark = decimal_mark(list(found.values()))
    exact = {name: exact_cells(each, mark).scaled(each.codes) for name, each in found.items()}
    return {
        name: [Fraction(value, each.scale) for value in each.values.tolist()]
        for name, each in exact.items()
    }


def _sheet(source: Path | FrameText, names: Sequence[str], sheet: str | None) -> DelimitedText:
    if isinstance(source, FrameText):
        text, lines = source.text, False
    else:
        text = load_text(source, names, sheet)
        lines = TABLE_SUFFIXES.get(source.suffix.lower()) != "parquet"
    if "\0" in text:
        raise InputError("a cell of the table holds a NUL byte", Place(str(source)))
    return with_row_names(
        DelimitedText(str(source), text, find_header(text, names, str(source)), lines)
    )


def _listed(
    column: Column, cells: Rationals, kept: NDArray[np.bool_]
) -> tuple[Scaled, NDArray[np.intp]]:
    """The kept rows' scores in rising order, and each kept row's place in it."""
    used = np.flatnonzero(np.bincount(column.codes[kept]))
    # Floats only propose an order, which leaves the exact sort little to do.
    used = used[np.argsort(cells.roughly()[used])]
    places = np.zeros(len(column.cells), dtype=np.intp)
    values, places[used] = ranked(cells.scaled(used).values)
    if len(values) < 2:
        cause = f"every row has the score {column.text(used[0])}; at least two must differ"
        raise InputError(cause, Place(column.sheet.file))
    return Scaled(values, cells.scale), places[column.codes]


def _rescaled(
    scores: Scaled, places: NDArray[np.intp], step: Fraction | None, negated: bool, file: str
) -> tuple[Scaled, NDArray[np.intp]]:
    """The listed scores as the model has them, in lowest terms, and each row's new place."""
    values, scale = scores.values, scores.scale
    if step:
        steps = values.astype(object) * step.denominator // (scale * step.numerator)
        values, merged = ranked(steps * step.numerator)
        scale, places = step.denominator, merged[places]
        if len(values) < 2:
            raise InputError("score_step makes all the scores equal; make it smaller", Place(file))
    if negated:
        values, places = -values[::-1], len(values) - 1 - places
    if (common := math.gcd(scale, *values.tolist())) > 1:
        values = values // common
    return Scaled(values, scale // common), places


def _counts(weights: Scaled, shares: Scaled, places: NDArray[np.intp], size: int) -> Counts:
    everyone = product(weights.values, np.array([shares.scale], dtype=object))
    positives = product(weights.values, shares.values)
    return Counts(sums(everyone, places, size), sums(positives, places, size))


def _fall(counts: Counts, scores: Scaled, weights: Scaled, shares: Scaled) -> str | None:
    # Whole weights count people. Others say nothing of the sample's size.
    people = (
        min(counts.total // shares.scale, 10**12) if weights.scale == 1 else len(weights.values)
    )
    summaries = bool(((shares.values > 0) & (shares.values < shares.scale)).any())
    return fall(counts, scores, people=people, summaries=summaries)


_TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0, "t": 1, "f": 0, "y": 1, "n": 0}
_NAME_IT = '; if it is one of two outcomes, name the positive one with positive = "..."'
_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null")


def _label_shares(column: Column, mark: str, positive: str | None) -> Scaled:
    """Each row's share of positives."""
    if positive is not None:
        return Scaled(_is_positive(column, mark, positive)[column.codes], 1)
    cells = exact_cells(column, mark, _TRUTH, _NAME_IT).scaled()
    if (abs(cells.values) == cells.scale).all():  # -1 and 1
        return Scaled((cells.values > 0).astype(np.int64)[column.codes], 1)
    if len(bad := np.flatnonzero((cells.values < 0) | (cells.values > cells.scale))):
        raise column.error(bad[0], f"is not 0, 1 or a share such as 0.25 or 25%{_NAME_IT}")
    return Scaled(cells.values[column.codes], cells.scale)


def _is_positive(column: Column, mark: str, positive: str) -> NDArray[np.int64]:
    """Whether each cell is the positive label. A third label is refused, as it may be a typo."""

    def outcome(text: str) -> object:
        value = number(text, mark)
        return _TRUTH.get(folded(text), folded(text)) if value is None else value

    texts = column.texts()
    outcomes, wanted = [outcome(text) for text in texts], outcome(positive)
    if wanted not in outcomes:
        cause = f"no row has the positive label {positive!r}. {nearest(positive, texts)}"
        raise InputError(cause, Place(column.sheet.file))
    rows = Counter[object]()
    for cell, count in enumerate(np.bincount(column.codes)):
        if outcomes[cell] in _BLANKS:
            raise column.error(cell, "is not an outcome")
        rows[outcomes[cell]] += int(count)
    others = [each for each, _ in rows.most_common() if each != wanted]
    if len(others) > 1:
        negative = texts[outcomes.index(others[0])]
        problem = f"is a third outcome beside {positive!r} and {negative!r}"
        raise column.error(outcomes.index(others[1]), problem)
    return np.array([each == wanted for each in outcomes], dtype=np.int64)


def _row_weights(column: Column, mark: str) -> Scaled:
    cells = exact_cells(column, mark).scaled()
    if len(bad := np.flatnonzero(cells.values < 0)):
        raise column.error(bad[0], "is negative")
    return Scaled(cells.values[column.codes], cells.scale)


def _group(name: str) -> str:
    """A group's name in a standard form. pandas writes 1 as 1.0 in a column with a missing
    value."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", folded(name))


def _group_rows(column: Column, groups: Sequence[str]) -> list[NDArray[np.bool_]]:
    """The rows of each named group."""
    place = Place(column.sheet.file)
    for index, group in enumerate(groups):
        if _group(group) in map(_group, groups[:index]):
            raise InputError(f"two of the claim's groups both name the group {group!r}", place)
    texts = column.texts()
    if "" in texts:
        raise column.error(texts.index(""), "is missing")
    names = np.array([_group(text) for text in texts], dtype=object)
    for group in groups:
        if _group(group) not in names:
            others = [text for text in texts if _group(text) not in map(_group, groups)] or texts
            raise InputError(f"the table has no group {group!r}. {nearest(group, others)}", place)
    return [(names == _group(group))[column.codes] for group in groups]


def _misspelt_groups(column: Column, groups: Sequence[str]) -> Iterator[str]:
    """A warning for a rare group whose name is close to a chosen one, since its rows are left
    out."""
    chosen = {_group(group): group for group in groups}
    counts = np.bincount(column.codes)
    for cell in np.flatnonzero(counts <= max(1, len(column.codes) // 100))[:1000]:
        name = _group(column.text(cell))
        letters = "".join(name.split())
        close = get_close_matches(name, chosen, n=1, cutoff=0.75)
        close += [each for each in chosen if len(each) > 2 and each in letters]
        if close and name not in chosen:
            yield (
                f"the group {column.text(cell)!r}, first on {column.place(cell)}, is left out; "
                f"is it a misspelling of {chosen[close[0]]!r}?"
            )
            return
