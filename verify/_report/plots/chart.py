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
class Band:
    """The area between two curves. It has a gap where they are NaN."""

    xs: tuple[float, ...]
    lows: tuple[float, ...]
    highs: tuple[float, ...]


@dataclass(frozen=True)
class Panel:
    """A `window` is the left, right, bottom and top of what is shown."""

    x_label: Line
    y_label: Line
    series: tuple[Series, ...]
    marks: tuple[Mark, ...] = ()
    bands: tuple[Band, ...] = ()
    title: str = ""
    window: tuple[float, ...] = ()


@dataclass(frozen=True)
class Chart:
    """Panels side by side. The title is drawn only if it isn't empty."""

    panels: tuple[Panel, ...]
    title: str = ""
