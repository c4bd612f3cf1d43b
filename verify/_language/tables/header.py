"""Find the header below any title, its separator, and the column that plays each role."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import accumulate, islice

from verify._core.errors import InputError, Place

ROLES = ("score", "label", "group", "weight")
SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 50
MOST_COLUMNS = 1000
LONGEST_HEADER = 100_000
_WEIGHTS = ("weights", "sample_weight", "pweight", "wt", "count", "counts", "freq", "frequency")
_MAYBE_WEIGHTS = re.compile(r"n|weig.*|.*(?:weights?|wgt|_wt)")


@dataclass(frozen=True)
class Header:
    """`line` counts from 1, and `end` is where in the text the rows start."""

    line: int
    end: int
    separator: str
    names: tuple[str, ...]

    def positions(self, name: str) -> list[int]:
        return [index for index, each in enumerate(self.names) if folded(each) == folded(name)]


def folded(name: str) -> str:
    """A name without its letter case and padding."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def nearest(name: str, known: Sequence[str]) -> str:
    """A sentence that suggests the closest known name, or else lists them."""
    spelling = {folded(each): each for each in known if each}
    if close := get_close_matches(folded(name), list(islice(spelling, 10_000)), n=1):
        return f"Did you mean {spelling[close[0]]!r}?"
    listed = ", ".join(repr(each[:40]) for each in islice(spelling.values(), 12))
    return f"It has {listed}{', ...' if len(spelling) > 12 else ''}."


def has_header(text: str, names: Sequence[str]) -> bool:
    return any(all(map(header.positions, names)) for header in _candidates(text, SEPARATORS))


def find_header(text: str, names: Sequence[str], file: str) -> Header:
    """The first line that has all the names, else the likeliest, for an error to quote."""

    def merit(header: Header) -> float:
        return math.inf if all(map(header.positions, names)) else sum(map(bool, header.names))

    # Spaces separate the words of a title too, so they come last and must give every name.
    spaced = [each for each in _candidates(text, " ") if merit(each) == math.inf]
    header = max([*_candidates(text, SEPARATORS), *spaced], key=merit, default=None)
    if header is None:
        raise InputError(
            f"the table is empty; it needs the columns {', '.join(names)}", Place(file)
        )
    if len(header.names) > MOST_COLUMNS:
        raise InputError(f"a table may have at most {MOST_COLUMNS:,} columns", Place(file))
    return header


def _candidates(text: str, separators: str) -> Iterator[Header]:
    """Each of the first lines under each separator. A quoted name may go on to the next line."""
    lines = list(islice(io.StringIO(text[:LONGEST_HEADER]), 2 * MOST_TITLE_LINES))
    ends = list(accumulate(map(len, lines)))
    for start, line in enumerate(lines[: MOST_TITLE_LINES + 1]):
        for separator in separators if line.strip() else "":
            reader = csv.reader(
                lines[start:], delimiter=separator, skipinitialspace=True, strict=True
            )
            try:
                names = tuple(cell.strip() for cell in next(reader))
            except csv.Error:
                continue
            yield Header(start + 1, ends[start + reader.line_num - 1], separator, names)


def column_names(columns: Mapping[str, str | None], file: str) -> dict[str, str]:
    """The header to look for in each role. A role that is given None has no column."""
    given = {role: name for role, name in columns.items() if name is not None}
    taken = {folded(name) for name in given.values()}
    if len(taken) < len(given):
        raise InputError("`columns` gives one column two roles", Place(file))
    usual = (x for x in ROLES if x not in columns and (x not in taken or x in ROLES[:2]))
    return {role: role for role in usual} | given


def position(header: Header, name: str, file: str, advice: str = "") -> int:
    """The first column of that name."""
    if not (found := header.positions(name)):
        cause = f"the table has no column {name!r}. {nearest(name, header.names)}{advice}"
        raise InputError(cause, Place(file, f"line {header.line}"))
    return found[0]


def locate(
    header: Header, names: Mapping[str, str], required: Sequence[str], file: str
) -> dict[str, int]:
    """The position of each role's column. An optional role with no column is left out."""
    found: dict[str, int] = {}
    for role in dict.fromkeys([*required, *names]):
        name = names.get(role, role)
        if role in required or header.positions(name):
            at = position(header, name, file, f' Name the right one with columns.{role} = "..."')
            if at in found.values():
                raise InputError(f"the column {name!r} has two roles; set `columns`", Place(file))
            found[role] = at
    return found


def overlooked_weights(header: Header, positions: Mapping[str, int], file: str) -> Iterator[str]:
    """Look for a column of weights that has no role, since ignoring one changes every number.

    A usual name for weights is an error, and a name that may be one gets a warning.
    """
    used = {folded(header.names[at]) for at in positions.values()}
    for name in (each for each in header.names if folded(each) not in used):
        other = '"weight"' if "weight" in positions else "false"
        advice = (
            f'if it holds the rows\' weights, set columns = {{ weight = "{name}" }}, '
            f"and if not, columns = {{ weight = {other} }}"
        )
        if folded(name) in _WEIGHTS:
            cause = f"the column {name!r} has no role; {advice}"
            raise InputError(cause, Place(file, f"line {header.line}"))
        if "weight" not in positions and _MAYBE_WEIGHTS.fullmatch(folded(name)):
            yield f"the column {name!r} is ignored and each row counts once; {advice}"
