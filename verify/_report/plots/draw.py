"""Paint a chart with matplotlib. Curves differ by their dashes, so that colour is never needed."""

import io
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

from verify._core.errors import InputError, Place
from verify._core.latex_notation import unbroken, width
from verify._report.plots import strokes
from verify._report.plots.chart import Chart, Mark, Panel, Series
from verify._report.saving import SIGNATURE
from verify._report.typeset.inline import Line, Math, joined, printable, spans

# Dates are left out and SVG ids are salted, so that the same chart gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Creator": SIGNATURE, "Date": None, "Format": None, "Type": None},
    "pdf": {"Creator": SIGNATURE, "CreationDate": None},
    "png": {"Software": SIGNATURE},
}
_STYLE: list[Any] = [
    "default",
    {
        "svg.hashsalt": "verify",
        "pdf.fonttype": 42,
        "font.family": ["STIXGeneral", "DejaVu Sans"],
        "font.size": 10,
        "mathtext.fontset": "stix",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.7,
        "legend.fontsize": 9,
        "legend.edgecolor": "none",
        "legend.handlelength": 2.6,
        "legend.labelspacing": 0.3,
        "figure.constrained_layout.wspace": 0.06,
        "savefig.dpi": 300,
    },
]
_COLOURS = ("#14508c", "#b8420f", "#1b6b4a", "#6a3d8f", "#333333")
_DASHES = ((), (4, 1.6), (1, 1.3), (5, 1.3, 1, 1.3), (8, 2), (4, 1.2, 1, 1.2, 1, 1.2))
_MARKERS = "osD^vP"
_LEGEND_INSIDE = 4
_HALF_A_PANEL = 22  # In signs.
# In the STIX fonts a prime and an asterisk are raised already.
_MATHTEXT = {
    r"\\bigg[lr] ?|\{\}": "", r"\\tfrac": r"\\frac", r"\\[lr]vert": r"\\vert",
    "'": r"\\prime ", r"\*": r"\\ast ",
}  # fmt: skip


def format_of(path: Path) -> str:
    if (suffix := path.suffix.lower()[1:]) not in _METADATA:
        raise InputError("a plot's name must end in .svg, .pdf or .png", Place(str(path)))
    return suffix


def files(chart: Chart, path: Path) -> dict[Path, bytes]:
    return {path: render(chart, format_of(path))}


def render(chart: Chart, form: str) -> bytes:
    """The chart as the contents of an "svg", "pdf" or "png" file."""
    output = io.BytesIO()
    with matplotlib.style.context(_STYLE), warnings.catch_warnings():
        # A letter that the fonts lack is drawn as a box, which says as much as the warning.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure(chart).savefig(output, format=form, metadata=_METADATA[form])
    return output.getvalue()


def figure(chart: Chart) -> Figure:
    count = len(chart.panels)
    columns = 1 if count == 1 else 2
    rows = math.ceil(count / columns)
    below = 0.17 * max(_rows_below(_labels(panel)) for panel in chart.panels)
    size = (3.9 if count == 1 else 6.6, rows * (2.8 + below) + (0.25 if chart.title else 0))
    with matplotlib.style.context(_STYLE):
        drawn = Figure(figsize=size, layout="constrained")
        for index, panel in enumerate(chart.panels, start=1):
            _panel(drawn.add_subplot(rows, columns, index), panel)
        if chart.title:
            drawn.suptitle(_label(chart.title), fontsize=11, wrap=True)
    return drawn


def _label(line: Line) -> str:
    """A line in matplotlib's markup, where only an unescaped dollar starts mathematics."""
    parts = []
    for span in spans(line):
        if isinstance(span, Math):
            parts.append(_mathtext(span.latex))
        else:
            text = printable(span if isinstance(span, str) else span.text).replace("$", r"\$")
            parts.append(text + " " if text.endswith("\\") else text)
    return "".join(parts)


def _mathtext(latex: str) -> str:
    """matplotlib reads only a part of LaTeX. What it can't set is shown as it is."""
    simpler = unbroken(latex)
    for pattern, replacement in _MATHTEXT.items():
        simpler = re.sub(pattern, replacement, simpler)
    try:
        MathTextParser("path").parse(f"${simpler}$")
    except ValueError:
        return simpler
    return f"${simpler}$"


def _points(panel: Panel) -> list[Mark]:
    return [mark for mark in panel.marks if mark.y is not None]


def _labels(panel: Panel) -> list[Line]:
    labels = [each.label for each in panel.series] + [each.label for each in _points(panel)]
    return [each for each in labels if spans(each)]


def _rows_below(labels: Sequence[Line]) -> int:
    """How many rows a legend has under its panel, or 0 if it fits inside."""
    if len(labels) <= _LEGEND_INSIDE:
        return 0
    return len(labels) if max(map(_width, labels)) > _HALF_A_PANEL else math.ceil(len(labels) / 2)


def _width(line: Line) -> float:
    return sum(
        width(x.latex) if isinstance(x, Math) else len(x if isinstance(x, str) else x.text)
        for x in spans(line)
    )


def _panel(axes: Axes, panel: Panel) -> None:
    axes.set_xlabel(_label(panel.x_label))
    axes.set_ylabel(_label(panel.y_label))
    axes.margins(x=0.03, y=0.07)
    entries: list[tuple[Artist, Line]] = [
        (_series(axes, series, colour, dashes), series.label)
        for series, colour, dashes in zip(panel.series, cycle(_COLOURS), cycle(_DASHES))
    ]
    for mark, marker in zip(_points(panel), cycle(_MARKERS)):
        style: dict[str, Any] = {"color": "black", "markerfacecolor": "none", "markersize": 8}
        (point,) = axes.plot([mark.x], [mark.y or 0], marker, zorder=5, clip_on=False, **style)
        entries.append((point, mark.label))
    for band in panel.bands:
        axes.fill_between(band.xs, band.lows, band.highs, color=_COLOURS[0], alpha=0.2, linewidth=0)
    axes.set_title(_label(panel.title), fontsize=10)
    axes.autoscale_view()
    if panel.window:
        axes.set(xlim=panel.window[:2], ylim=panel.window[2:])
    if limits := strokes.limits_near_poles(panel):
        axes.set_ylim(*limits)
    ys = [y for each in panel.series for arc in each.arcs for y in arc.ys]
    if any(y < 0 for y in ys) and any(y > 0 for y in ys):
        axes.axhline(0, color="0.6", linewidth=0.6, zorder=1)
    _verticals(axes, [mark for mark in panel.marks if mark.y is None])
    _legend(axes, [(artist, label) for artist, label in entries if spans(label)])


def _series(axes: Axes, series: Series, colour: str, dashes: tuple[float, ...]) -> Artist:
    drawn = strokes.of(series.arcs)
    (line,) = axes.plot(drawn.xs, drawn.ys, color=colour, linewidth=1.5, dashes=dashes)
    axes.update_datalim([(x, 0) for x in drawn.xs if math.isfinite(x)], updatey=False)
    for places, face in ((drawn.open_ends, "white"), (drawn.closed_ends, colour)):
        if places:
            xs, ys = zip(*places, strict=True)
            axes.plot(xs, ys, "o", color=colour, markerfacecolor=face, markersize=4, zorder=4)
    for left, right, value in drawn.infinite:
        height, sign = (0.97, "") if value > 0 else (0.03, "-")
        edge = axes.get_xaxis_transform()
        axes.plot([left, right], [height] * 2, color=colour, dashes=dashes, transform=edge)
        axes.text(
            (left + right) / 2, height, rf"${sign}\infty$", transform=edge, color=colour,
            ha="center", va="center", backgroundcolor="white",
        )  # fmt: skip
    return line


def _verticals(axes: Axes, marks: Sequence[Mark]) -> None:
    for mark in marks:
        axes.axvline(mark.x, color="0.45", linewidth=0.7, dashes=(1, 2), zorder=1)
    left, right = axes.get_xlim()
    for crowd in _crowds(marks, 0.08 * (right - left)):
        label = joined((mark.label for mark in crowd), " = " if crowd[0].x == crowd[-1].x else ", ")
        middle = (crowd[0].x + crowd[-1].x) / 2
        edge = axes.get_xaxis_transform()
        axes.text(middle, 1.02, _label(label), transform=edge, ha="center", va="baseline")


def _crowds(marks: Sequence[Mark], room: float) -> Iterator[list[Mark]]:
    """Runs of marks whose labels would overlap, from left to right."""
    crowd: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.x):
        if crowd and mark.x - crowd[-1].x > room:
            yield crowd
            crowd = []
        crowd.append(mark)
    if crowd:
        yield crowd


def _legend(axes: Axes, entries: Sequence[tuple[Artist, Line]]) -> None:
    artists, labels = [artist for artist, _ in entries], [_label(label) for _, label in entries]
    if rows := _rows_below([label for _, label in entries]):
        columns = math.ceil(len(entries) / rows)
        axes.legend(artists, labels, loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=columns)
    elif entries:
        axes.legend(artists, labels, loc="best")
