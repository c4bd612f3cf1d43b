"""What became of each claim that `verify check` was asked for, however the run ended."""

from dataclasses import dataclass

from verify._core.verdict import Result


@dataclass(frozen=True)
class Unfinished:
    """A claim with no verdict, because it is bad input or because the run ended first."""

    name: str
    file: str
    reason: str


@dataclass(frozen=True)
class CheckRun:
    """`error` says why the run ended early, if it did. `passed_over` has the TOML files in the
    folders that are no claims."""

    results: tuple[Result, ...] = ()
    unfinished: tuple[Unfinished, ...] = ()
    passed_over: tuple[str, ...] = ()
    error: str | None = None

    @property
    def total(self) -> int:
        return len(self.results) + len(self.unfinished)
