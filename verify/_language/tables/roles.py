"""What the cells of the label, weight and group columns mean."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from verify._core.errors import InputError, Place
from verify._language.tables.delimited import Column
from verify._language.tables.header import folded, nearest
from verify._language.tables.rationals import Scaled, exact_cells, number

_TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0, "t": 1, "f": 0, "y": 1, "n": 0}
_NAME_IT = '; if it is one of two outcomes, name the positive one with positive = "..."'
_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null")


def shares(column: Column, mark: str, positive: str | None) -> Scaled:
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


def weights(column: Column, mark: str) -> Scaled:
    cells = exact_cells(column, mark).scaled()
    if len(bad := np.flatnonzero(cells.values < 0)):
        raise column.error(bad[0], "is negative")
    return Scaled(cells.values[column.codes], cells.scale)


def _group(name: str) -> str:
    """A group's name in a standard form. pandas writes 1 as 1.0 in a column with a missing
    value."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", folded(name))


def members(column: Column, groups: Sequence[str]) -> list[NDArray[np.bool_]]:
    """The rows of each named group."""
    place = Place(column.sheet.file)
    if len(set(map(_group, groups))) < len(groups):
        raise InputError(f"[a] and [b] both name the group {groups[0]!r}", place)
    texts = column.texts()
    if "" in texts:
        raise column.error(texts.index(""), "is missing")
    names = np.array([_group(text) for text in texts], dtype=object)
    for group in groups:
        if _group(group) not in names:
            others = [text for text in texts if _group(text) not in map(_group, groups)] or texts
            raise InputError(f"the table has no group {group!r}. {nearest(group, others)}", place)
    return [(names == _group(group))[column.codes] for group in groups]


def misspelt_groups(column: Column, groups: Sequence[str]) -> Iterator[str]:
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
