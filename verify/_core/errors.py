"""The one error that a user can cause."""

from dataclasses import dataclass, replace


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
