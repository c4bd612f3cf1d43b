"""Every kind of table file, and a DataFrame, as delimited text for the one reader."""

import csv
import gzip
import io
import zlib
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from verify._core.errors import InputError, Place
from verify._language.document import TABLE_SUFFIXES, decoded
from verify._language.tables.delimited import refuse_size
from verify._language.tables.header import folded, has_header, nearest

MOST_BYTES = 500_000_000


def load_text(path: Path, names: Sequence[str], sheet: str | None = None) -> str:
    """The file's table. In a workbook, that is the named `sheet` or the one with these columns."""
    place, kind = Place(str(path)), TABLE_SUFFIXES.get(path.suffix.lower())
    if sheet is not None and kind != "workbook":
        raise InputError("only a workbook has sheets: leave out the key sheet", place)
    try:
        _refuse_bytes(path.stat().st_size, place)
        if not path.is_file():
            raise InputError("the table is not a file", place)
        if kind == "workbook":
            return _workbook(path, names, sheet)
        if kind == "parquet":
            return _parquet(path)
        with (gzip.open if kind == "gzip" else open)(path, "rb") as file:
            content = bytearray()
            while chunk := file.read(2**20):
                content += chunk
                _refuse_bytes(len(content), place)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"the table can't be read: {cause}", place) from None
    return decoded(bytes(content), place)


def frame_text(frame: pd.DataFrame, file: str) -> str:
    """A float becomes the decimal that it prints as, and a named index becomes a column."""
    refuse_size(*frame.shape, file)
    named = any(name is not None for name in frame.index.names)
    return frame.to_csv(index=named, lineterminator="\n")


def _refuse_bytes(size: int, place: Place) -> None:
    if size > MOST_BYTES:
        raise InputError(f"a table may be at most {MOST_BYTES // 10**6} MB", place)


def _parquet(path: Path) -> str:
    place = Place(str(path))
    if not find_spec("pyarrow"):
        raise InputError("Parquet needs the extra `parquet`: pip install pyarrow", place)
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path) as file:
            refuse_size(file.metadata.num_rows, file.metadata.num_columns, str(path))
            return frame_text(file.read().to_pandas(integer_object_nulls=True), str(path))
    except ArrowException as error:
        raise InputError(f"the table can't be read as Parquet: {error}", place) from None


def _workbook(path: Path, names: Sequence[str], wanted: str | None) -> str:
    from python_calamine import CalamineError, CalamineWorkbook

    place, texts = Place(str(path)), {}
    try:
        with CalamineWorkbook.from_path(path) as book:
            titles = book.sheet_names
            for title in (x for x in titles if wanted is None or folded(x) == folded(wanted)):
                sheet, text = book.get_sheet_by_name(title, load_merged_cells=False), io.StringIO()
                refuse_size(sheet.total_height, sheet.total_width, str(path))
                rows = sheet.to_python(skip_empty_area=False)
                csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
                texts[title] = text.getvalue()
    except CalamineError as error:
        raise InputError(f"the table can't be read as a workbook: {error}", place) from None
    if not texts:
        cause = f"the workbook has no sheet {wanted!r}. {nearest(wanted or '', titles)}"
        raise InputError(cause, place)
    match [title for title, text in texts.items() if has_header(text, names)]:
        case [first, second, *_]:
            cause = f"the sheets {first!r} and {second!r} both have the table's columns"
            raise InputError(f'{cause}; choose one with sheet = "..."', place)
        case [only]:
            return texts[only]
    return max(texts.values(), key=len)


def _cell(value: object) -> object:
    """A cell on one line, so that an error's line is the sheet's row."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return " ".join(value.splitlines()) if isinstance(value, str) else value
