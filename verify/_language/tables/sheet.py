"""A table's cells, column by column, with a way back from a cell to its line."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from verify._core.errors import InputError, Place
from verify._language.tables.header import Header, folded

if TYPE_CHECKING:
    from _csv import Reader

MOST_ROWS = 10_000_000
MOST_CELLS = 100_000_000
LONGEST_CELL = 63
# Few enough rows to stay in the processor's cache, and to start no garbage collection.
_BATCH = 256
_SAMPLE = 2**15
_FIRST_BYTES = np.array([256**n - 1 for n in range(9)], dtype="<u8")


@dataclass(frozen=True)
class Sheet:
    """Text with no zero bytes. If its source has no `lines`, a place is a row's position."""

    file: str
    text: str
    header: Header
    lines: bool = True

    @contextmanager
    def reader(self) -> Iterator["Reader"]:
        """The records below the header. An ignored cell may be of any length."""
        stream = chain.from_iterable(_lines(self.text, self.header.end))
        limit = csv.field_size_limit(max(csv.field_size_limit(), len(self.text)))
        try:
            yield csv.reader(
                stream, delimiter=self.header.separator, skipinitialspace=True, strict=True
            )
        finally:
            csv.field_size_limit(limit)

    def records(self) -> Iterator[tuple[str, list[str]]]:
        """Each record with its place. It is slow, and serves to find what is wrong."""
        with self.reader() as reader:
            for row in count():
                line = self.header.last_line + reader.line_num + 1
                place = f"line {line}" if self.lines else f"row {row} (counting from 0)"
                try:
                    cells = next(reader, None)
                except csv.Error as error:
                    last = self.header.last_line + reader.line_num
                    raise self.error(place, _bad_quotation(error, last, line)) from None
                if cells is None:
                    return
                yield place, cells

    def left_out(self, cells: Sequence[str]) -> str | None:
        """Why a record is no row of data, if it isn't."""
        if not "".join(cells).strip():
            return "empty"
        names = self.header.names
        if len(cells) == len(names) and all(map(lambda x, y: folded(x) == folded(y), cells, names)):
            return "repeating the header"
        return None

    def place_of(self, row: int) -> str:
        places = (place for place, cells in self.records() if not self.left_out(cells))
        return next(islice(places, row, None))

    def error(self, place: str, cause: str) -> InputError:
        return InputError(cause, Place(self.file, place))


@dataclass(frozen=True)
class Column:
    """Row i holds the UTF-8 text `cells[codes[i]]`.

    Cells are listed as they first appear, so errors come in order. One may be listed twice.
    """

    role: str
    cells: NDArray[np.bytes_]
    codes: NDArray[np.intp]
    sheet: Sheet

    def text(self, cell: int) -> str:
        return bytes(self.cells[cell]).decode(errors="replace").strip()

    def texts(self) -> list[str]:
        return [self.text(cell) for cell in range(len(self.cells))]

    def place(self, cell: int) -> str:
        return self.sheet.place_of(int(np.argmax(self.codes == cell)))

    def error(self, cell: int, problem: str) -> InputError:
        text = self.text(cell)
        said = f"{text!r} {problem}" if text else "is missing"
        return self.sheet.error(self.place(cell), f"the {self.role} {said}")


def refuse_size(rows: int, columns: int, file: str) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        cause = f"a table may have at most {MOST_ROWS:,} rows and {MOST_CELLS:,} cells"
        raise InputError(cause, Place(file))


def with_row_names(sheet: Sheet) -> Sheet:
    """R's write.table starts each row with a name of its own, for which the header has no cell.

    A bare number before a comma may instead be the whole part of a decimal, and is no name.
    """
    header, names, last_is_used = sheet.header, set[str](), False
    if header.separator == "," and not sheet.text.startswith('"', header.end):
        return sheet
    for _, cells in sheet.records():
        if sheet.left_out(cells):
            continue
        if len(cells) != len(header.names) + 1 or cells[0] in names:
            return sheet
        names.add(cells[0])
        last_is_used |= bool(cells[-1].strip())
    named = replace(header, names=("", *header.names))
    return replace(sheet, header=named) if last_is_used else sheet


def read_columns(
    sheet: Sheet, positions: Mapping[str, int]
) -> tuple[dict[str, Column], Counter[str]]:
    """The columns that have a role, and how many records were left out for each reason.

    The first role's cells are numbers.
    """
    header, left_out = sheet.header, Counter[str]()
    refuse_size(sheet.text.count("\n", header.end), len(header.names), sheet.file)
    wanted = {at for first in positions.values() for at in header.positions(header.names[first])}
    pieces = _joined_cells(sheet, wanted, next(iter(positions.values())), left_out)
    if not all(pieces.values()):
        raise sheet.error(f"line {header.line}", "the table has no rows below its header")
    columns = {}
    for role, first in positions.items():
        columns[role], *copies = (
            _column(role, pieces[at], sheet) for at in header.positions(header.names[first])
        )
        for copy in copies:
            _refuse_difference(columns[role], copy, header.names[first])
    return columns, left_out


def _joined_cells(
    sheet: Sheet, wanted: Iterable[int], numeric: int, left_out: Counter[str]
) -> dict[int, list[bytes]]:
    """Each wanted column in batches, with zero bytes between its cells.

    Only a batch with something unusual in it is looked at row by row.
    """
    pieces: dict[int, list[bytes]] = {at: [] for at in wanted}
    done, lines = 0, 0
    with sheet.reader() as reader:
        try:
            while batch := list(islice(reader, _BATCH)):
                columns = _transposed(batch)
                whole = len(columns) == len(sheet.header.names) and all(columns[numeric])
                joined = {at: "\0".join(columns[at]).encode() for at in pieces if whole}
                if (
                    not whole
                    or reader.line_num - lines != len(batch)
                    or joined[numeric].translate(None, b"\0 0123456789.,+-eE%/")
                ):
                    rows = list(_checked(sheet, enumerate(batch, done), numeric, left_out))
                    joined = {at: "\0".join(x[at] for x in rows).encode() for at in pieces if rows}
                for at, each in joined.items():
                    pieces[at].append(each)
                done, lines = done + len(batch), reader.line_num
        except csv.Error:
            for _ in sheet.records():  # This meets the same error, and knows its line.
                pass
            raise
    return pieces


def _lines(text: str, start: int) -> Iterator[list[str]]:
    """Some lines at a time, with their ends. `splitlines` would also split at a form feed."""
    while start < len(text):
        end = text.find("\n", start + 2**16) + 1 or len(text)
        yield text[start:end].replace("\n", "\n\0").removesuffix("\0").split("\0")
        start = end


def _transposed(rows: list[list[str]]) -> list[tuple[str, ...]]:
    """The columns, or none if the rows differ in length."""
    try:
        return list(zip(*rows, strict=True))
    except ValueError:
        return []


def _checked(
    sheet: Sheet, records: Iterable[tuple[int, list[str]]], numeric: int, left_out: Counter[str]
) -> Iterator[list[str]]:
    for index, cells in records:
        if reason := sheet.left_out(cells):
            left_out[reason] += 1
        elif cause := _misshapen(sheet, cells, numeric):
            raise sheet.error(next(islice(sheet.records(), index, None))[0], cause)
        else:
            yield cells


def _bad_quotation(error: csv.Error, last: int, first: int) -> str:
    if "end of data" in str(error):
        return "a quotation mark is never closed"
    where = f" on line {last}" if last != first else ""
    return (
        f"a quotation mark opens a cell, and the next one{where} doesn't end it; "
        'remove a stray mark, or double it inside a quoted cell, as in "6"" tall"'
    )


def _misshapen(sheet: Sheet, cells: list[str], numeric: int) -> str | None:
    """A row may differ from the header only by empty cells at the end of either."""
    names, separator = sheet.header.names, sheet.header.separator
    if any(names[len(cells) :]) or "".join(cells[len(names) :]).strip():
        advice = "; each row needs every cell, even an empty one"
        if len(cells) > len(names):
            advice = f"; put quotation marks around a cell that holds a {separator!r}"
        plural = "" if len(cells) == 1 else "s"
        return f"the row has {len(cells)} cell{plural} and the header has {len(names)}{advice}"
    # Two stray marks can make one well-formed cell of all the rows between them.
    for at, cell in enumerate(cells if sheet.lines else ()):
        if "\n" in cell:
            first, *_, last = (line.split(separator) for line in cell.split("\n"))
            if all(
                len(row) == len(cells) and any(map(str.isdigit, row[numeric]))
                for row in ([*cells[:at], *first], [*last, *cells[at + 1 :]])
            ):
                return "a quotation mark opens a cell that takes in the rows below; remove it"
    return None


def _column(role: str, pieces: list[bytes], sheet: Sheet) -> Column:
    """Equal cells are found eight bytes at a time, as integers, unless most of them differ."""
    content = np.frombuffer(b"\0".join([*pieces, bytes(LONGEST_CELL)]), np.uint8)
    ends = np.flatnonzero(content[:-LONGEST_CELL] == 0)
    starts = np.concatenate([[0], ends[:-1] + 1])
    lengths = ends - starts
    eights = np.lib.stride_tricks.sliding_window_view(content, 8).view("<u8")[:, 0]
    words = [
        eights[offset:][starts] & _FIRST_BYTES.take(lengths - offset, mode="clip")
        for offset in range(0, np.clip(lengths.max(), 1, LONGEST_CELL + 1), 8)
    ]
    sample = words[0][:_SAMPLE]
    if len(words[0]) > _SAMPLE and len(pd.unique(sample)) > 0.9 * _SAMPLE:
        codes = firsts = np.arange(len(ends))
    else:
        codes, _ = pd.factorize(words[0], size_hint=_BATCH)
        for more, seen in map(pd.factorize, words[1:]):
            codes, _ = pd.factorize(codes * len(seen) + more)
        firsts = np.searchsorted(np.maximum.accumulate(codes), np.arange(codes.max() + 1))
    distinct = np.stack([word[firsts] for word in words], axis=1).view(f"S{8 * len(words)}")
    column = Column(role, np.strings.strip(distinct.ravel()), codes, sheet)
    if len(long := np.flatnonzero(lengths[firsts] > LONGEST_CELL)):
        raise column.error(long[0], f"is too long: a cell may have {LONGEST_CELL} bytes")
    return column


def _refuse_difference(column: Column, copy: Column, name: str) -> None:
    if len(rows := np.flatnonzero(column.cells[column.codes] != copy.cells[copy.codes])):
        cause = f"two columns are called {name!r}, and they differ here; rename one"
        raise column.sheet.error(column.sheet.place_of(rows[0]), cause)
