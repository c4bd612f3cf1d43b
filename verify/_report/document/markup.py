"""The blocks of a document, from which every format is written, and the anchors between them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from verify._report.plots.chart import Chart
from verify._report.typeset.inline import Line, Link

_FEW_SECTIONS = 6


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
    """`below` has the list that is nested in an item, by the item's position. Paper has room for
    six levels."""

    lines: tuple[Line, ...]
    below: Mapping[int, "Items"] = field(default_factory=dict)
    is_numbered: bool = False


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


@dataclass(frozen=True)
class Theorem:
    """A numbered statement. It is a "claim" unless it is proved."""

    kind: Literal["theorem", "lemma", "claim"]
    title: str
    anchor: str
    blocks: tuple["Block", ...]


@dataclass(frozen=True)
class Demonstration:
    """A proof, from its heading to its end mark."""

    heading: Line
    blocks: tuple["Block", ...]


Block: TypeAlias = (
    Heading | Paragraph | Formula | Items | Table | Listing | Figure | Theorem | Demonstration
)


@dataclass(frozen=True)
class Document:
    title: str
    blocks: tuple[Block, ...]

    @property
    def contents(self) -> Items | None:
        """A link to each section, if there are many."""
        sections = [x for x in self.blocks if isinstance(x, Heading) and x.level == 1 and x.anchor]
        links = tuple(Link(each.text, each.anchor) for each in sections)
        return Items(links, is_numbered=True) if len(links) > _FEW_SECTIONS else None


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
