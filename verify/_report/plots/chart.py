"""What a plot shows, as plain data: a worker can compute it, and nothing here needs matplotlib."""

from dataclasses import dataclass

from verify._inspect.curves import Arc
from verify._report.typeset.inline import Line


@dataclass(frozen=True)
class Series:
    """One curve. Its arcs are never joined to each other, so a jump is drawn as a jump."""

    label: Line
    arcs: tuple[Arc, ...]


@dataclass(frozen=True)
class Mark:
    """A labelled place: a point, or with no `y` a vertical line."""

    label: Line
    x: float
    y: float | None = None


@dataclass(frozen=True)
class Panel:
    x_label: Line
    y_label: Line
    series: tuple[Series, ...]
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True)
class Chart:
    """Panels side by side. The title is drawn only if it isn't empty."""

    panels: tuple[Panel, ...]
    title: str = ""
