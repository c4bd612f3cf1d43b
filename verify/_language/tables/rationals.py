"""Cells as exact rationals: decimals with either mark, thousands, exponents, p/q and percents."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from verify._language.tables.delimited import Column
from verify._language.tables.header import folded
from verify._language.tables.integer_arrays import Integers, product, with_room

MOST_DIGITS = 4000
MOST_DIGITS_IN_A_COLUMN = 500_000_000
_WORD_DIGITS = 18
_OTHER = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"(?:(?P<fraction>[+-]?\d+ ?/ ?0*[1-9]\d*)|(?P<sign>[+-]?)(?=[{mark}]?\d)"
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+)"
        rf"(?:[{mark}](?P<places>\d*))?(?:e(?P<exponent>-\d{{1,3}}|\+?0?\d\d?))?)(?P<percent> ?%)?",
        re.ASCII,
    )
    for mark, other in _OTHER.items()
}


@dataclass(frozen=True)
class Scaled:
    """The rationals `values[i]/scale`."""

    values: Integers
    scale: int


@dataclass(frozen=True)
class Rationals:
    """The rationals `tops[i]/bottoms[kinds[i]]`, and a common multiple of the bottoms."""

    tops: Integers
    kinds: NDArray[np.intp]
    bottoms: tuple[int, ...]
    scale: int

    def scaled(self, chosen: NDArray[np.intp] | slice = slice(None)) -> Scaled:
        factors = np.array([self.scale // each for each in self.bottoms], dtype=object)
        factors = with_room(factors, self.scale)[self.kinds[chosen]]
        return Scaled(product(self.tops[chosen], factors), self.scale)

    def roughly(self) -> NDArray[np.float64]:
        units = np.array([1 / each for each in self.bottoms])
        return np.asarray(self.tops.astype(float) * units[self.kinds])


def number(text: str, mark: str) -> Fraction | None:
    if not (found := _NUMBER[mark].fullmatch(folded(text).replace("−", "-"))):
        return None
    unit = Fraction(1, 100 if found["percent"] else 1)
    if found["fraction"]:
        return Fraction(found["fraction"].replace(" ", "")) * unit
    places = found["places"] or ""
    digits = int(found["sign"] + re.sub(r"\D", "", found["whole"]) + places)
    return digits * unit * Fraction(10) ** (int(found["exponent"] or 0) - len(places))


def decimal_mark(columns: Sequence[Column]) -> str:
    """The mark of the first number that can be read only one way. `1.234` can be read in two."""
    if not any((np.strings.find(each.cells, b",") >= 0).any() for each in columns) and all(
        each.sheet.header.separator == "," for each in columns
    ):
        return "."
    doubtful: tuple[Column, int] | None = None
    for column in columns:
        marked = [np.strings.find(column.cells, mark.encode()) >= 0 for mark in _OTHER]
        for cell in map(int, np.flatnonzero(np.logical_or(*marked))):
            match [mark for mark in _OTHER if number(column.text(cell), mark) is not None]:
                case [mark]:
                    return mark
                case [_, _]:
                    doubtful = doubtful or (column, cell)
    if doubtful:
        raise doubtful[0].error(
            doubtful[1],
            "is ambiguous: its mark may start the decimals or separate thousands. "
            'Set decimal = "." or decimal = "," in the claim file',
        )
    return "."


def exact_cells(
    column: Column, mark: str, words: Mapping[str, int] | None = None, advice: str = ""
) -> Rationals:
    """The value of each listed cell. `words` may stand for numbers."""
    plain, tops, kinds = _plain_decimals(column.cells, mark)
    bottoms = {10**places: places for places in range(int(kinds.max()) + 1)}
    scale: int = max(bottoms)
    limit = 10 ** min(MOST_DIGITS, MOST_DIGITS_IN_A_COLUMN // len(column.codes))
    others = []
    for cell in np.flatnonzero(~plain).tolist():
        value = _value(column, cell, mark, words or {}, advice)
        if (scale := math.lcm(scale, value.denominator)) > limit:
            raise column.error(cell, "makes the column's common denominator too long; round it")
        kinds[cell] = bottoms.setdefault(value.denominator, len(bottoms))
        others.append(value.numerator)
    tops = with_room(tops, max(map(abs, others), default=0))
    tops[~plain] = np.array(others, dtype=object)
    return Rationals(tops, kinds, tuple(bottoms), scale)


def _plain_decimals(
    cells: NDArray[np.bytes_], mark: str
) -> tuple[NDArray[np.bool_], Integers, Integers]:
    """Which cells are like `-12.5` and fit a machine word, with their digits and places."""
    count = len(cells)
    tops = np.zeros(count, dtype=np.int64)
    width = max(int(np.strings.str_len(cells).max()), 1)
    letters = cells.astype(f"S{width}").view(np.uint8).reshape(count, width).T.copy()
    negative = letters[0] == ord("-")
    letters[0, negative] = 0
    plain, has_digit = np.ones(count, dtype=bool), np.zeros(count, dtype=bool)
    places, digits, marks = (np.zeros(count, dtype=np.int8) for _ in range(3))
    for letter in letters:
        digit = letter - np.uint8(ord("0"))
        is_digit, is_mark = digit < 10, letter == ord(mark)
        plain &= is_digit | is_mark | (letter == 0)
        has_digit |= is_digit
        digits += is_digit & ((digits > 0) | (digit > 0))
        marks += is_mark
        places += is_digit & (marks > 0)
        tops *= is_digit * np.uint8(9) + np.uint8(1)
        tops += digit * is_digit
    plain &= has_digit & (marks <= 1) & (digits <= _WORD_DIGITS)
    return plain, np.where(negative, -tops, tops) * plain, (places * plain).astype(np.intp)


def _value(column: Column, cell: int, mark: str, words: Mapping[str, int], advice: str) -> Fraction:
    text = column.text(cell)
    if (value := number(text, mark)) is not None:
        return value
    if folded(text) in words:
        return Fraction(words[folded(text)])
    if number(text, _OTHER[mark]) is not None:
        raise column.error(cell, f"doesn't use this table's decimal mark, which is {mark!r}")
    raise column.error(cell, f"is not a number{advice}")
