"""A file's cells as text, column by column, with a way back from a cell to its line."""

import csv
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from verify._core.errors import InputError, Place
from verify._language.tables.header import Header

MOST_BYTES = 500_000_000
MOST_ROWS = 10_000_000
MOST_CELLS = 100_000_000
LONGEST_CELL = 63


@dataclass(frozen=True)
class Sheet:
    file: str
    text: str
    header: Header

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each record from the header on, with its first line. It is slow, and for errors only."""
        lines = io.StringIO(self.text[self.header.offset :])
        reader = csv.reader(lines, delimiter=self.header.separator, skipinitialspace=True)
        line = self.header.line
        try:
            for cells in reader:
                yield line, cells
                line = self.header.line + reader.line_num
        except csv.Error:
            raise self.error(line, "a cell never ends; is a quotation mark missing?") from None

    def line_of(self, record: int) -> int:
        return next(islice(self.records(), record, None))[0]

    def error(self, line: int, cause: str) -> InputError:
        return InputError(cause, Place(self.file, f"line {line}"))


@dataclass(frozen=True)
class Column:
    """Row i holds the UTF-8 text `cells[codes[i]]`, and is record `records[i]` of the sheet.

    Cells are listed as they first appear, so errors come in order. Few of them are listed twice.
    """

    role: str
    cells: NDArray[np.bytes_]
    codes: NDArray[np.intp]
    records: NDArray[np.intp]
    sheet: Sheet

    def text(self, cell: int) -> str:
        return bytes(self.cells[cell]).decode(errors="replace").strip()

    def line(self, cell: int) -> int:
        return self.sheet.line_of(int(self.records[np.argmax(self.codes == cell)]))

    def error(self, cell: int, problem: str) -> InputError:
        text = self.text(cell)
        said = f"{text!r} {problem}" if text else "is missing"
        return self.sheet.error(self.line(cell), f"the {self.role} {said}")


def load_text(path: Path) -> str:
    place = Place(str(path))
    not_text = 'is not UTF-8 text; save it as "CSV UTF-8"'
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"a table may be at most {MOST_BYTES // 10**6} MB", place)
        if not path.is_file():
            raise InputError("the table is not a file", place)
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"the table can't be read: {error.strerror}", place) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"the table {not_text}", Place(str(path), f"line {line}")) from None
    # pandas would silently end a cell at a zero byte.
    if "\0" in text:
        raise InputError(f"the table has zero bytes, so it {not_text}", place)
    return text


def read_columns(sheet: Sheet, positions: Mapping[str, int]) -> dict[str, Column]:
    """The columns that have a role, without the rows that are wholly empty."""
    *named, beyond = cells = _cells(sheet, positions)
    if _filled(beyond).any():
        raise _malformed(sheet)
    filled = np.logical_or.reduce([_filled(each) for each in named])
    records = np.flatnonzero(filled[1:]) + 1
    if not len(records):
        raise sheet.error(sheet.header.line, "the table has no rows below its header")
    return {role: _column(role, cells[at], records, sheet) for role, at in positions.items()}


def _cells(sheet: Sheet, positions: Mapping[str, int]) -> list[NDArray[np.bytes_]]:
    """Fixed-width bytes spare a Python object for each cell. One more column catches strays."""
    width, rows = len(sheet.header.names) + 1, sheet.text.count("\n", sheet.header.offset, -1)
    if rows > MOST_ROWS or rows * (width - 1) > MOST_CELLS:
        cause = f"a table may have at most {MOST_ROWS:,} rows and {MOST_CELLS:,} cells"
        raise InputError(cause, Place(sheet.file))
    lengths = [LONGEST_CELL + 1 if at in positions.values() else 1 for at in range(width)]
    # A first record of the full width stops pandas from taking a long row's cells for an index.
    top, _, body = sheet.text[sheet.header.offset :].partition("\n")
    try:
        frame = pd.read_csv(
            io.BytesIO(f"{top}{sheet.header.separator}\n{body}".encode()),
            sep=sheet.header.separator,
            header=None,
            dtype={at: f"S{length}" for at, length in enumerate(lengths)},
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError:
        raise _malformed(sheet) from None
    if frame.shape[1] != width:
        raise sheet.error(sheet.header.line, "the header must be on one line")
    return [np.asarray(frame[at], dtype=f"S{length}") for at, length in enumerate(lengths)]


def _filled(cells: NDArray[np.bytes_]) -> NDArray[np.bool_]:
    """pandas has dropped leading spaces, so only an empty cell starts with a zero byte."""
    return np.asarray(cells.astype("S1").view(np.uint8) != 0)


def _malformed(sheet: Sheet) -> InputError:
    line, width = sheet.header.line, len(sheet.header.names)
    for line, cells in sheet.records():
        if len(cells) > width + 1 or any(cells[width:]):
            commas = sheet.header.separator == ","
            advice = "; put quotation marks around a cell that holds a comma" if commas else ""
            cause = f"the row has {len(cells)} cells and the header has {width}{advice}"
            return sheet.error(line, cause)
    return sheet.error(line, "a quotation mark is never closed")


def _column(
    role: str, cells: NDArray[np.bytes_], records: NDArray[np.intp], sheet: Sheet
) -> Column:
    """Equal cells are found eight bytes at a time, as integers, unless most of them differ."""
    words = np.ascontiguousarray(cells).view(np.uint64).reshape(len(cells), -1)
    codes, _ = pd.factorize(words[records, 0])
    used = 1
    while used < words.shape[1] and (word := words[records, used]).any():
        if codes.max() > len(codes) // 2:
            codes = np.arange(len(codes))
        else:
            more, seen = pd.factorize(word)
            codes, _ = pd.factorize(codes * len(seen) + more)
        used += 1
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
    distinct = words[records[firsts], :used].view(f"S{8 * used}").ravel()
    column = Column(role, np.strings.strip(distinct), codes, records, sheet)
    if len(long := np.flatnonzero(np.strings.str_len(distinct) > LONGEST_CELL)):
        raise column.error(long[0], f"is too long: a cell may have {LONGEST_CELL} bytes")
    return column
