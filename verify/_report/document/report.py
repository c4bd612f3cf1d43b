"""The whole report: the verdicts, each claim, and how to get the same again."""

import platform
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version

from verify._check.settings import Settings
from verify._check.workers import Stopped
from verify._core.bounds import Bounds
from verify._core.claim import Claim
from verify._core.evidence import Proof
from verify._core.verdict import Refuted, Result
from verify._core.version import __version__
from verify._report import wording
from verify._report.document.bounds import bound_blocks
from verify._report.document.claims import definition_blocks, setting_blocks, theorem
from verify._report.document.derivations import derivation_blocks
from verify._report.document.evidence import evidence_blocks, verdict_blocks
from verify._report.document.markup import (
    Block,
    Document,
    Figure,
    Formula,
    Heading,
    Items,
    Listing,
    Paragraph,
    Table,
    anchors,
    slug,
)
from verify._report.document.needs_and_repairs import explanation_blocks, repair_blocks
from verify._report.document.notation import notation_blocks
from verify._report.document.proofs import lemma_blocks, proof_blocks
from verify._report.document.sections import USUAL
from verify._report.document.supplements import Entry
from verify._report.plots.chart import Chart
from verify._report.typeset.inline import Code, Line, Link, Strong, joined, printable

_LIBRARIES = ("python-flint", "z3-solver", "sympy", "hypothesis", "matplotlib")
_VERDICTS = {
    "proved": "the claim is true, by a proof that was replayed or by the model that it asks for.",
    "tested": "there is no proof, and no failure in the stated number of distinct models.",
    "refuted": "the claim is false, as shown exactly, by certified enclosures or by a proof.",
    "vacuous": "no model that the claim speaks of meets its assumptions.",
    "unknown": "none of the other verdicts was reached within the limits.",
}


def build(
    entries: Sequence[Entry], settings: Settings, command: str, sections: Collection[str] = USUAL
) -> Document:
    """The report. `command` is what a reader would run to get it again."""
    results = [entry.result for entry in entries]
    names = [result.claim.name for result in results]
    links = list(map(Link, names, anchors(names)))
    blocks: list[Block] = []
    if "verdicts" in sections:
        blocks += [*_verdicts(results, links), *repair_blocks(results, links)]
    if "notation" in sections:
        blocks += [Heading(1, "Notation", "notation"), *notation_blocks([x.claim for x in results])]
    parts = _Parts(sections, {x.name for each in results for x in each.claim.hints.lemmas})
    for entry, link in zip(entries, links, strict=True):
        blocks += parts.of(entry, link)
    if "reproducing" in sections:
        blocks += _colophon(settings, command)
    return Document("Verification report", tuple(blocks))


def on_bounds(found: Bounds, chart: Chart | None, settings: Settings, command: str) -> Document:
    """A report on one expression."""
    claim, [anchor] = found.question.stated, anchors([found.question.claim.name])
    blocks = [
        Heading(1, "Notation", "notation"),
        *notation_blocks([claim]),
        Heading(1, claim.title or claim.name, anchor),
        *setting_blocks(claim),
        *_Parts((), ()).bounds(found, chart, Link(claim.name, anchor)),
    ]
    return Document("Bounds", (*blocks, *_colophon(settings, command)))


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
    table = Table(("Claim", "Title", "Verdict", "It rests on"), rows, (5, 6, 4, 6))
    return [Heading(1, "Verdicts", "verdicts"), table, Items(key)]


@dataclass
class _Parts:
    """Writes each claim's part. Claims share facts and derivations, so each is printed once, and
    `printed` says where. `lemmas` names the claims that others lean on."""

    sections: Collection[str]
    lemmas: Collection[str]
    printed: dict[object, Link] = field(default_factory=dict)
    _defined: list[Block] = field(default_factory=list)

    def of(self, entry: Entry, link: Link) -> Iterator[Block]:
        result, claim, sections = entry.result, entry.result.claim, self.sections
        source = f" Source: {claim.citation.rstrip('.')}." if claim.citation else ""
        yield Heading(1, claim.title or claim.name, link.anchor)
        yield Paragraph(("Claim ", Code(claim.name), ".", source))
        yield from verdict_blocks(result)
        if "statement" in sections:
            notes = (x for x in re.split(r"\n\s*\n", claim.notes) if x.strip())
            yield from (Paragraph(" ".join(each.split())) for each in notes)
        yield from self._cited(result.proofs, link) if "evidence" in sections else ()
        self._defined = []
        if "statement" in sections:
            yield from self._definitions(claim)
            yield self._theorem(result, link)
        if "evidence" in sections:
            yield from (*evidence_blocks(result), *_figure(entry))
        if "certificates" in sections and (proofs := [x for x in result.proofs if x.forward]):
            yield Heading(2, "The certificate in full")
            yield from proof_blocks([replace(each, forward=None) for each in proofs])
        yield from (block for each in entry.bounds for block in self.bounds(*each, link))
        yield from (*_needs(entry), *self._derivations(entry, link))

    def bounds(self, found: Bounds, chart: Chart | None, link: Link) -> Iterator[Block]:
        heading, *rest = bound_blocks(found, chart)
        cited = self._cited([x for end in found.named_ends.values() for x in end.proofs], link)
        stated = found.question.stated
        if "statement" in self.sections:
            stated = replace(stated, assumptions=())
        yield from (heading, *self._definitions(stated), *cited, *rest)

    def _definitions(self, claim: Claim) -> list[Block]:
        """Those that the claim's part doesn't have yet. The word before the formulas goes with
        them."""
        blocks = definition_blocks(claim)
        new = [each for each in blocks if each not in self._defined]
        first = next((i for i, each in enumerate(blocks) if isinstance(each, Formula)), None)
        if first and any(isinstance(each, Formula) for each in new):
            new = [each for each in blocks if each in new or each is blocks[first - 1]]
        self._defined += new
        return new

    def _theorem(self, result: Result, link: Link) -> Block:
        claim, anchor = result.claim, link.anchor.replace("claim", "statement", 1)
        if result.verdict.word != "proved":
            return theorem(claim, "claim", anchor)
        return theorem(claim, "lemma" if claim.name in self.lemmas else "theorem", anchor)

    def _cited(self, proofs: Sequence[Proof], link: Link) -> Iterator[Block]:
        earlier = []
        for each in dict.fromkeys(x for proof in proofs for x in proof.shown.cited):
            own = Link(each.title, f"lemma-{slug(each.title)}-for-{link.anchor}")
            if self.printed.setdefault(each, own) is own:
                yield from lemma_blocks(each, own.anchor)
            else:
                earlier.append(self.printed[each])
        if earlier:
            yield Paragraph(("The proof cites ", joined(earlier, last=" and "), "."))

    def _derivations(self, entry: Entry, link: Link) -> list[Block]:
        if isinstance(entry.derivations, Stopped):
            return _missing("Derivation", entry.derivations)
        fresh: list[Block] = []
        earlier: list[Line] = []
        for derivation in entry.derivations:
            blocks = tuple(derivation_blocks([derivation]))
            if self.printed.setdefault(blocks, link) is link:
                fresh += blocks
            else:
                earlier.append((derivation.title, ": as under ", self.printed[blocks], "."))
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
