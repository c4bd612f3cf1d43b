"""A claim file's TOML: reading it, and checking its keys and the types of their values."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from verify._core.claim import Claim
from verify._core.errors import InputError, Place, suggestion
from verify._core.names import PAIR
from verify._language import size_limits
from verify._language.parser import backslash

FORMAT = 1
PAYOFFS = ("benefit", "false_positive_penalty", "false_negative_penalty")
LAW_KEYS = ("population", "positives")
DATA_KEYS = ("data", "columns", "positive", "decimal", "sheet", "better", "score_step")
TABLE_SUFFIXES = {
    ".csv": "text", ".tsv": "text", ".gz": "gzip", ".parquet": "parquet", ".pq": "parquet",
    ".xlsx": "workbook", ".xlsm": "workbook", ".xls": "workbook", ".ods": "workbook",
}  # fmt: skip
MODEL_KEYS = (
    "scores", "cost", *LAW_KEYS, "rate", *PAYOFFS, "traits", *PAIR, "groups", *DATA_KEYS,
    "features",
)  # fmt: skip
GROUP_KEYS = ("name", *LAW_KEYS, "rate", "cost", "share", "traits")
# The order in which a file is written.
KEYS = (
    "format", "title", "source", "notes", "repairs", "expect", "models", "parameters", "functions",
    "domains", "define", *MODEL_KEYS, "assume", "conclude", "hints", "example", "witness",
)  # fmt: skip
PROSE_KEYS = ("title", "source", "notes")
_TABLES = {
    **dict.fromkeys(PAIR, GROUP_KEYS),
    "columns": ("score", "label", "group", "weight"),
    "features": ("names", "likelihoods", "masses", "costs", "accepts"),
    "hints": ("split", "witnesses", "steps", "lemmas", "weaker"),
    "witness": ("conclusion", "at"),
}


class FrameText(str):
    """The value of `data` for a DataFrame. It prints as a name, and carries the table as text."""

    NAME = "<DataFrame>"
    text: str

    @classmethod
    def of(cls, text: str) -> "FrameText":
        frame = cls(cls.NAME)
        frame.text = text
        return frame


def decoded(content: bytes, place: Place) -> str:
    """Text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark, with Unix line ends."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError("it holds NUL bytes, so it isn't text: save it again as UTF-8", place)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: Path) -> str:
    place = Place(str(path))
    if path.suffix.lower() in TABLE_SUFFIXES:
        model = f'data = "{path.name}" and cost = "t - l"'
        cause = f"it is a table, and a model is needed: write a .toml file with the lines {model}"
        raise InputError(cause, place)
    try:
        with path.open("rb") as file:
            # No character takes more than four bytes, so a longer file is still seen to be.
            return decoded(file.read(4 * size_limits.FILE_BYTES + 8), place)
    except OSError as error:
        raise InputError(f"it can't be read: {error.strerror}", place) from None


def parse_toml(text: str, file: str) -> dict[str, Any]:
    if len(text) > size_limits.FILE_BYTES:
        cause = f"the file is too large: the limit is {size_limits.FILE_BYTES // 1024} KiB"
        raise InputError(cause, Place(file))
    try:
        # Decimal keeps 0.1 exact.
        document = tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        advice = _toml_advice(text, str(error))
        raise InputError(f"it isn't valid TOML: {error}. {advice}", Place(file)) from None
    except RecursionError:
        raise size_limits.too_deep(Place(file)) from None
    except (ValueError, ArithmeticError):
        raise InputError("a number is too large: put it in quotes", Place(file)) from None
    return _without_latex(document, text, file)


def _without_latex(document: dict[str, Any], text: str, file: str) -> dict[str, Any]:
    """Refuse a LaTeX command that TOML took for a line break. Only the file's own text shows it."""
    for command in re.findall(r"(?<!\\)\\n(?:u|eq?|eg|abla)\b", text):
        for key, value in document.items():
            if key not in PROSE_KEYS and re.search(rf"(?<!\\){re.escape(command)}\b", repr(value)):
                raise InputError(backslash(command), Place(file, key))
    return document


def _toml_advice(text: str, message: str) -> str:
    numbered = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(numbered[1]) - 1] if numbered else ""
    if "overwrite" in message or "twice" in message:
        return "Each key and table may stand only once."
    if "\\" in message:
        return "Write a backslash inside 'single quotes', or twice; a formula takes none."
    if "\N{NO-BREAK SPACE}" in line:
        return "That line has a no-break space: type an ordinary one."
    if line.startswith("```"):
        return "Remove the Markdown fence around the claim."
    return 'Formulas go in straight quotes: cost = "4*(t - l)"'


@dataclass(frozen=True)
class Section:
    """A table of a claim file. Its readers check types, and say where a wrong one is."""

    file: str
    items: Mapping[str, Any]
    prefix: str = ""

    @staticmethod
    def of(claim: Claim) -> "Section":
        """The top level of the claim's file."""
        return Section(claim.source.file, claim.source.document)

    def __contains__(self, key: str) -> bool:
        return key in self.items

    def place(self, key: str) -> Place:
        return Place(self.file, self.prefix + key)

    def error(self, key: str, cause: str) -> InputError:
        return InputError(cause, self.place(key))

    def only(self, keys: Sequence[str]) -> "Section":
        for key in self.items:
            if key not in keys:
                advice = suggestion(key, keys) or f" The keys are {', '.join(keys)}."
                if self.prefix and key in KEYS:
                    advice = " A top-level key must come before the first [table]."
                raise self.error(key, f"unknown key {key}.{advice}")
        return self

    def table(self, key: str) -> "Section":
        items = self.items.get(key, {})
        if not isinstance(items, Mapping):
            raise self.error(
                key, f"it must be a table: [{self.prefix}{key}], then name = value lines"
            )
        section = Section(self.file, items, f"{self.prefix}{key}.")
        if self.prefix in ("groups.", "example.groups."):
            return section.only(GROUP_KEYS)
        return section.only(_TABLES[key]) if key in _TABLES else section

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups that it lists."""
        if "groups" in self:
            return tuple(self.table("groups").items)
        return PAIR if any(each in self for each in PAIR) else ()

    def group(self, name: str) -> "Section":
        """A group's table, or for "" the top level."""
        return (self.table("groups") if "groups" in self else self).table(name) if name else self

    def text(self, key: str, default: str = "") -> str:
        value = self.items.get(key, default)
        if not isinstance(value, str):
            raise self.error(key, "it must be text in quotes")
        return value

    def label(self, key: str) -> str | None:
        """Text that names a value in a table, which may be typed as a number or a boolean."""
        if isinstance(value := self.items.get(key), int | Decimal):
            return str(value).lower()
        return self.text(key) if key in self else None

    def choice(self, key: str, words: Sequence[str]) -> str:
        word = self.text(key, words[0]).strip().lower()
        if word not in words:
            raise self.error(key, f"it must be one of {', '.join(words)}.{suggestion(word, words)}")
        return word

    def formula(self, key: str) -> Place:
        """The place of a formula, with its text."""
        return _formula(self.items[key], self.place(key))

    def formulas(self, key: str) -> Iterator[Place]:
        values = self.items.get(key, [])
        for index, value in enumerate(values if isinstance(values, list | tuple) else [values], 1):
            yield _formula(value, self.place(f"{key}[{index}]"))

    def says(self, key: str, word: str) -> bool:
        value = self.items.get(key)
        return isinstance(value, str) and value.strip().lower() == word

    def gives(self, key: str) -> bool:
        return key in self and not self.says(key, "any")


def _formula(value: object, place: Place) -> Place:
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        raise InputError("it must be a formula in quotes, or a number", place)
    if not isinstance(value, str):
        number = Decimal(repr(value) if isinstance(value, float) else value)
        if not number.is_finite():
            raise InputError("it must be a finite number", place)
        value = str(number)
    return Place(place.file, place.key, value)


def top_level(document: Mapping[str, Any], file: str) -> Section:
    section = Section(file, document)
    if document.get("format", FORMAT) != FORMAT:
        raise section.error("format", f"this release reads format {FORMAT}: upgrade verify")
    if "groups" in section and (other := next((x for x in PAIR if x in section), None)):
        raise section.error(other, f"the claim has [groups.NAME] too: write [groups.{other}]")
    return section.only(KEYS)


def with_groups(document: Mapping[str, Any], tables: Mapping[str, Any]) -> dict[str, Any]:
    """The document with these groups' tables, under `groups` unless they are [a] and [b]."""
    rest = {key: value for key, value in document.items() if key not in PAIR}
    if "groups" in document or [*tables] != [name for name in PAIR if name in tables]:
        return {**rest, "groups": dict(tables)}
    return {**rest, **tables}


def spelt_out(document: Mapping[str, Any]) -> Mapping[str, Any]:
    """The document with each group's traits in a table, and with the unknown rate that `scores`
    brings if someone has it."""
    traits, listed = document.get("traits"), document.get("groups", document)
    names = listed if isinstance(listed, Mapping) and "groups" in document else PAIR
    tables = {x: listed[x] for x in names if isinstance(listed, Mapping) and x in listed}
    if not all(isinstance(each, Mapping) for each in tables.values()):
        return document
    for name, table in tables.items() if isinstance(traits, Mapping) else ():
        own = {key: table[key] for key in traits or () if key in table and key not in GROUP_KEYS}
        if own and isinstance(more := table.get("traits", {}), Mapping):
            rest = {key: value for key, value in table.items() if key not in own}
            tables[name] = {**rest, "traits": {**more, **own}}
            document = {**document, **({"groups": tables} if "groups" in document else tables)}
    rates = [str(tables.get(name, {}).get("rate", "rate")) for name in names]
    if "scores" in document and any(re.search(r"\brate\b", each) for each in rates):
        return {"rate": "any", **document} if "data" not in document else document
    return document
