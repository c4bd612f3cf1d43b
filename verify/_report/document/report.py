"""The whole report: the verdicts, each claim, and how to get the same again."""

import platform
import re
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version

from verify._check.settings import Settings
from verify._check.workers import Stopped
from verify._core.verdict import Refuted, Result
from verify._core.version import __version__
from verify._report import wording
from verify._report.document.claims import claim_blocks
from verify._report.document.derivations import derivation_blocks
from verify._report.document.evidence import evidence_blocks, verdict_blocks
from verify._report.document.markup import (
    Block,
    Document,
    Figure,
    Heading,
    Items,
    Listing,
    Paragraph,
    Table,
    anchors,
)
from verify._report.document.needs_and_repairs import explanation_blocks, repair_blocks
from verify._report.document.supplements import Entry
from verify._report.typeset.inline import Code, Line, Link, Strong, joined, printable

_LIBRARIES = ("python-flint", "z3-solver", "sympy", "hypothesis", "matplotlib")
_VERDICTS = {
    "proved": "the claim is true, by a proof that was replayed or by the model that it asks for.",
    "tested": "there is no proof, and no failure in the stated number of distinct models.",
    "refuted": "the claim is false, as shown exactly, by certified enclosures or by a proof.",
    "vacuous": "no model that the claim speaks of meets its assumptions.",
    "unknown": "none of the other verdicts was reached within the limits.",
}


def build(entries: Sequence[Entry], settings: Settings, command: str) -> Document:
    """The report. `command` is what a reader would run to get it again."""
    results = [entry.result for entry in entries]
    names = [result.claim.name for result in results]
    links = list(map(Link, names, anchors(names)))
    blocks = [*_verdicts(results, links), *repair_blocks(results, links)]
    derived: dict[tuple[Block, ...], Link] = {}
    for entry, link in zip(entries, links, strict=True):
        blocks += _opening(entry.result, link)
        blocks += [*evidence_blocks(entry.result), *_figure(entry), *_needs(entry)]
        blocks += _derivations(entry, link, derived)
    return Document("Verification report", (*blocks, *_colophon(settings, command)))


def _verdicts(results: Sequence[Result], links: Sequence[Link]) -> list[Block]:
    rows = [
        (link, x.claim.title, (Strong(x.verdict.word), wording.surprise(x)), wording.rests_on(x))
        for x, link in zip(results, links, strict=True)
    ]
    counts = Counter[str](result.verdict.word for result in results)
    key = tuple(
        (Strong(word), f" ({counts[word]} of {len(results)}): {meaning}")
        for word, meaning in _VERDICTS.items()
        if word in counts
    )
    table = Table(("Claim", "Title", "Verdict", "It rests on"), rows, (5, 6, 3, 6))
    return [Heading(1, "Verdicts", "verdicts"), table, Items(key)]


def _opening(result: Result, link: Link) -> list[Block]:
    claim = result.claim
    source = f" Source: {claim.citation.rstrip('.')}." if claim.citation else ""
    notes = (" ".join(each.split()) for each in re.split(r"\n\s*\n", claim.notes) if each.strip())
    return [
        Heading(1, claim.title or claim.name, link.anchor),
        Paragraph(("Claim ", Code(claim.name), ".", source)),
        *verdict_blocks(result),
        *map(Paragraph, notes),
        *claim_blocks(claim),
    ]


def _derivations(entry: Entry, link: Link, derived: dict[tuple[Block, ...], Link]) -> list[Block]:
    """Many claims share a derivation, so each is printed once and `derived` says where."""
    if isinstance(entry.derivations, Stopped):
        return _missing("Derivation", entry.derivations)
    fresh: list[Block] = []
    earlier: list[Line] = []
    for derivation in entry.derivations:
        blocks = tuple(derivation_blocks([derivation]))
        if derived.setdefault(blocks, link) is link:
            fresh += blocks
        else:
            earlier.append((derivation.title, ": as under ", derived[blocks], "."))
    heading = [Heading(2, "Derivation")] if entry.derivations else []
    return [*heading, *([Items(tuple(earlier))] if earlier else []), *fresh]


def _figure(entry: Entry) -> list[Block]:
    if entry.plot is None:
        return []
    failure, chart = entry.plot
    if isinstance(chart, Stopped):
        return [Paragraph(f"There is no plot of the failure: {chart.reason}.")]
    model = "counterexample" if isinstance(entry.result.verdict, Refuted) else "model"
    marked = any(panel.marks for panel in chart.panels)
    caption = (
        f"The {model}, ",
        "marked where " if marked else "in which ",
        Code(failure),
        " fails.",
    )
    return [Figure(entry.result.claim.name, chart, caption)]


def _needs(entry: Entry) -> list[Block]:
    if isinstance(entry.explanation, Stopped):
        return _missing("Which assumptions are needed", entry.explanation)
    return explanation_blocks(entry.explanation) if entry.explanation else []


def _missing(title: str, stopped: Stopped) -> list[Block]:
    return [Heading(2, title), Paragraph(f"This part is left out: {stopped.reason}.")]


def _colophon(settings: Settings, command: str) -> list[Block]:
    versions = [f"Python {platform.python_version()}", *(f"{x} {version(x)}" for x in _LIBRARIES)]
    made = (f"Made by verify {__version__}, with ", joined(versions, last=" and "), ".")
    limits = (
        f"The seed was {settings.seed}. A search asked for {settings.models:,} models, and each "
        f"task had {settings.timeout:g} seconds. To get this report again, run:"
    )
    heading = Heading(1, "Reproducing this report", "reproducing")
    return [heading, Paragraph(made), Paragraph(limits), Listing(printable(command))]
