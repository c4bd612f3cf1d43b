"""Splitting delimited text into columns, with a way back from each cell to its line."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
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
_CHUNK = 2**14
_NUMERALS = b"\0 0123456789.,+-eE%/"
_SAMPLE = 2**15
_FIRST_BYTES = np.array([256**n - 1 for n in range(9)], dtype="<u8")


@dataclass(frozen=True)
class DelimitedText:
    """A table's text, with no zero bytes. Unless `lines`, errors name a row and not a line."""

    file: str
    text: str
    header: Header
    lines: bool = True

    def split(self, lines: Iterable[str]) -> "Reader":
        return csv.reader(
            lines, delimiter=self.header.separator, skipinitialspace=True, strict=True
        )

    def records(self, start: int | None = None) -> Iterator[tuple[int, list[str], int]]:
        """Each record from an offset on, between its own offset and that of the next."""
        start = end = self.header.end if start is None else start

        def lines() -> Iterator[str]:
            nonlocal end
            while (begin := end) < len(self.text):
                end = self.text.find("\n", begin) + 1 or len(self.text)
                yield self.text[begin:end]

        try:
            for cells in self.split(lines()):
                yield start, cells, end
                start = end
        except csv.Error as error:
            cause = _bad_quotation(error, self._line(end - 1), self._line(start))
            raise InputError(cause, Place(self.file, f"line {self._line(start)}")) from None

    def place_at(self, offset: int) -> str:
        if self.lines:
            return f"line {self._line(offset)}"
        row = next(n for n, (start, _, _) in enumerate(self.records()) if start == offset)
        return f"row {row} (counting from 0)"

    def _line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def left_out(self, cells: Sequence[str]) -> str | None:
        """Why a record is no row of data, if it isn't."""
        if not "".join(cells).strip():
            return "empty"
        names = self.header.names
        if len(cells) == len(names) and all(map(lambda x, y: folded(x) == folded(y), cells, names)):
            return "repeating the header"
        return None

    def place_of(self, row: int) -> str:
        starts = (start for start, cells, _ in self.records() if not self.left_out(cells))
        return self.place_at(next(islice(starts, row, None)))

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
    sheet: DelimitedText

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


@contextmanager
def long_cells() -> Iterator[None]:
    """An ignored cell may be of any length. The limit belongs to the process, so it is put back."""
    limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def refuse_size(rows: int, columns: int, file: str) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        cause = f"a table may have at most {MOST_ROWS:,} rows and {MOST_CELLS:,} cells"
        raise InputError(cause, Place(file))


def with_row_names(sheet: DelimitedText) -> DelimitedText:
    """R's write.table starts each row with a name of its own, for which the header has no cell.

    A bare number before a comma may instead be the whole part of a decimal, and is no name.
    """
    header, names, last_is_used = sheet.header, set[str](), False
    if header.separator == "," and not sheet.text.startswith('"', header.end):
        return sheet
    for _, cells, _ in sheet.records():
        if sheet.left_out(cells):
            continue
        if len(cells) != len(header.names) + 1 or cells[0] in names:
            return sheet
        names.add(cells[0])
        last_is_used |= bool(cells[-1].strip())
    named = replace(header, names=("", *header.names))
    return replace(sheet, header=named) if last_is_used else sheet


def read_columns(
    sheet: DelimitedText, positions: Mapping[str, int]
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
    sheet: DelimitedText, wanted: Iterable[int], numeric: int, left_out: Counter[str]
) -> dict[int, list[bytes]]:
    """Each wanted column in pieces, with zero bytes between its cells."""
    pieces: dict[int, list[bytes]] = {at: [] for at in wanted}
    text, start, width, long = sheet.text, sheet.header.end, len(sheet.header.names), 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK) + 1 or len(text)
        if not (joined := _plain_rows(sheet, text[start:end], pieces, numeric)):
            rows, end = _checked_rows(sheet, start, end, numeric, left_out)
            long += sum(len(row) > width for row in rows)
            joined = {at: "\0".join(row[at] for row in rows).encode() for at in pieces if rows}
        for at, each in joined.items():
            pieces[at].append(each)
        start = end
    # If only some rows end in an extra empty cell, it may be an ignored one that was pushed along.
    if long and width - 1 not in pieces and long < sum(x.count(0) + 1 for x in pieces[numeric]):
        rows_at = ((at, x) for at, x, _ in sheet.records() if not sheet.left_out(x))
        offset, cells = next(each for each in rows_at if len(each[1]) > width)
        raise sheet.error(sheet.place_at(offset), _wrong_width(sheet, cells))
    return pieces


def _plain_rows(
    sheet: DelimitedText, chunk: str, wanted: Iterable[int], numeric: int
) -> dict[int, bytes] | None:
    """The columns, if each line is a full row with a plain number in the numeric one.

    The lines are split as one record with a zero byte for each line's end, which is much quicker.
    """
    gap, step = sheet.header.separator, len(sheet.header.names) + 1
    try:
        [cells] = sheet.split([chunk.replace("\n", f"{gap}\0{gap}")])
    except csv.Error:
        return None
    ends = cells[step - 1 :: step]
    if cells.pop() or len(cells) != step * len(ends):
        return None
    if not ends.count("\0") == len(ends) == chunk.count("\n"):
        return None
    joined = {at: "\0".join(cells[at::step]).encode() for at in wanted}
    is_gapped = b"\0\0" in b"\0%b\0" % joined[numeric]
    return None if is_gapped or joined[numeric].translate(None, _NUMERALS) else joined


def _checked_rows(
    sheet: DelimitedText, start: int, end: int, numeric: int, left_out: Counter[str]
) -> tuple[list[list[str]], int]:
    """The rows of data that start between two offsets, and where the last record ends."""
    rows = []
    for offset, cells, after in sheet.records(start):
        if reason := sheet.left_out(cells):
            left_out[reason] += 1
        elif cause := _misshapen(sheet, cells, numeric):
            raise sheet.error(sheet.place_at(offset), cause)
        else:
            rows.append(cells)
        if after >= end:
            break
    return rows, after


def _bad_quotation(error: csv.Error, last: int, first: int) -> str:
    if "end of data" in str(error):
        return "a quotation mark is never closed"
    where = f" on line {last}" if last != first else ""
    return (
        f"a quotation mark opens a cell, and the next one{where} doesn't end it; "
        'remove a stray mark, or double it inside a quoted cell, as in "6"" tall"'
    )


def _misshapen(sheet: DelimitedText, cells: list[str], numeric: int) -> str | None:
    """A row may differ from the header only by empty cells at the end of either."""
    names, separator = sheet.header.names, sheet.header.separator
    if any(names[len(cells) :]) or "".join(cells[len(names) :]).strip():
        return _wrong_width(sheet, cells)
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


def _wrong_width(sheet: DelimitedText, cells: list[str]) -> str:
    width, advice = len(sheet.header.names), "each row needs every cell, even an empty one"
    if len(cells) > width:
        advice = f"put quotation marks around a cell that holds a {sheet.header.separator!r}"
    plural = "" if len(cells) == 1 else "s"
    return f"the row has {len(cells)} cell{plural} and the header has {width}; {advice}"


def _column(role: str, pieces: list[bytes], sheet: DelimitedText) -> Column:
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
        codes, _ = pd.factorize(words[0], size_hint=256)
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
