"""Tables of scores, read exactly from the files that people and spreadsheets save."""

from verify._language.tables.counts import Data
from verify._language.tables.reader import read, read_numbers

__all__ = ["Data", "read", "read_numbers"]
