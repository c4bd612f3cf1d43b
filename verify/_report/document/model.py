"""The document that every format is written from. No block knows how it will look."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from verify._report.plots.chart import Chart
from verify._report.typeset.inline import Line


@dataclass(frozen=True)
class Heading:
    """Level 1 is a section. `anchor`, of lower-case letters, digits and hyphens, is for links."""

    level: int
    text: str
    anchor: str = ""


@dataclass(frozen=True)
class Paragraph:
    line: Line


@dataclass(frozen=True)
class Formula:
    """Displayed mathematics, with the break points of `_core.notation`."""

    latex: str


@dataclass(frozen=True)
class Items:
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Table:
    """`widths` are the columns' relative widths on paper."""

    header: tuple[str, ...]
    rows: Sequence[tuple[Line, ...]]
    widths: tuple[int, ...]


@dataclass(frozen=True)
class Listing:
    text: str


@dataclass(frozen=True)
class Figure:
    """`name` starts the figure's file name, in the formats that keep figures apart."""

    name: str
    chart: Chart
    caption: Line


Block: TypeAlias = Heading | Paragraph | Formula | Items | Table | Listing | Figure


@dataclass(frozen=True)
class Document:
    title: str
    blocks: tuple[Block, ...]
