"""Printing, and a progress bar that shows only on a terminal."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

_PIPED_WIDTH = 120


def print_json(contents: Any) -> None:
    print(json.dumps(contents, indent=2))


def say(*parts: RenderableType) -> None:
    """Print the parts. A line of text is never broken, and a table fits the terminal."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    with console.capture() as captured:
        for part in parts:
            console.print(part, soft_wrap=isinstance(part, Text))
    for line in captured.get().splitlines():
        print(line.rstrip(), flush=True)


@dataclass(frozen=True)
class Bar:
    progress: Progress

    def counter(self, what: str, total: int | None) -> Callable[[int], None]:
        """A row of the bar, and the function that tells it how many are done."""
        task = self.progress.add_task(what, total=total)
        return lambda done: self.progress.update(task, completed=done)

    def say(self, parts: Iterable[RenderableType]) -> None:
        self.progress.stop()
        say(*parts)
        self.progress.start()


@contextmanager
def progress_bar() -> Iterator[Bar]:
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    progress = Progress(
        *columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False,
        disable=not console.is_terminal,
    )  # fmt: skip
    with progress:
        yield Bar(progress)
