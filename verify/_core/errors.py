"""The one error that a user can cause, and suggestions for a mistyped word."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches


@dataclass(frozen=True)
class Place:
    """Where some input came from: a file, a key or line in it, and a column of that key's text."""

    file: str = ""
    key: str = ""
    text: str = ""
    column: int | None = None

    def at(self, column: int) -> "Place":
        return replace(self, column=column)

    def __str__(self) -> str:
        column = f"column {self.column}" if self.column else ""
        return ", ".join(part for part in (self.file, self.key, column) if part)


class InputError(ValueError):
    """A claim, table or argument can't be used. The message names the place and the cause."""

    def __init__(self, cause: str, place: Place | None = None) -> None:
        super().__init__(cause, place)
        self.cause = cause
        self.place = place or Place()

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if str(self.place) else self.cause


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing."""
    by_case = {each.lower(): each for each in known if not each.startswith("_")}
    alike = [each for each in by_case if len(word) > 5 and each[:6] == word[:6].lower()]
    nearest = get_close_matches(word.lower(), alike or by_case, n=1, cutoff=0 if alike else 0.6)
    return f" Did you mean {by_case[nearest[0]]}?" if nearest else ""
