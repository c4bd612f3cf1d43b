"""Find the header below any title, its separator, and the column that plays each role."""

import csv
import math
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

from verify._core.errors import InputError, Place

ROLES = ("score", "label", "group", "weight")
SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 50
MOST_COLUMNS = 1000
LONGEST_HEADER = 100_000
_WORDS_FOR_WEIGHT = ("count", "n", "frequency", "freq")


@dataclass(frozen=True)
class Header:
    """`line` counts from 1, and `offset` is where in the text that line starts."""

    line: int
    offset: int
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


def find_header(text: str, names: Sequence[str], file: str) -> Header:
    """The first line that has all the names, else the likeliest, for an error to quote."""

    def merit(header: Header) -> float:
        return math.inf if all(map(header.positions, names)) else sum(map(bool, header.names))

    header = max(_candidates(text), key=merit, default=None)
    if header is None:
        raise InputError(
            f"the table is empty; it needs the columns {', '.join(names)}", Place(file)
        )
    if len(header.names) > MOST_COLUMNS:
        raise InputError(f"a table may have at most {MOST_COLUMNS:,} columns", Place(file))
    return header


def _candidates(text: str) -> Iterator[Header]:
    offset = 0
    for number, line in enumerate(text[:LONGEST_HEADER].split("\n")[: MOST_TITLE_LINES + 1], 1):
        for separator in SEPARATORS if line.strip() else "":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            yield Header(number, offset, separator, tuple(cell.strip() for cell in cells))
        offset += len(line) + 1


def column_names(columns: Mapping[str, str], file: str) -> dict[str, str]:
    """The header to look for in each role."""
    taken = {folded(name) for name in columns.values()}
    if len(taken) < len(columns):
        raise InputError("`columns` gives one column two roles", Place(file))
    return {role: role for role in ROLES if role not in taken or role in ROLES[:2]} | dict(columns)


def position(header: Header, name: str, file: str, advice: str = "") -> int:
    match header.positions(name):
        case [only]:
            return only
        case []:
            cause = f"the table has no column {name!r}. {nearest(name, header.names)}{advice}"
        case _:
            cause = f"two columns are called {name!r}; rename one"
    raise InputError(cause, Place(file, f"line {header.line}"))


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


def overlooked_weights(header: Header, positions: Mapping[str, int]) -> Iterator[str]:
    """Ignoring a column of weights changes every number, and nothing else would show it."""
    for index, name in enumerate(header.names if "weight" not in positions else ()):
        likely = folded(name) in _WORDS_FOR_WEIGHT or folded(name).startswith("weig")
        if likely and index not in positions.values():
            yield (
                f"the column {name!r} is ignored and each row counts once; if it holds the "
                f'rows\' weights, set columns = {{ weight = "{name}" }}'
            )
