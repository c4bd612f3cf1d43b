"""The blocks of a document, from which every format is written, and the anchors between them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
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
    """Displayed mathematics, with the break points of `_core.latex_notation`."""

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


def slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:60] or "claim"


def anchors(names: Iterable[str]) -> list[str]:
    """A different anchor for each name, even where names are the same."""
    seen = Counter[str]()
    found = []
    for name in map(slug, names):
        seen[name] += 1
        found.append(f"claim-{name}" if seen[name] == 1 else f"claim{seen[name]}-{name}")
    return found
