"""Statements as they were printed, set beside the claims that repair them."""

from collections.abc import Sequence
from pathlib import PurePath

from verify._core.claim import Claim
from verify._core.verdict import Result
from verify._language.parser import parse
from verify._report import wording
from verify._report.document.model import Block, Heading, Paragraph, Table
from verify._report.document.models import model_line
from verify._report.document.reading import Reader
from verify._report.typeset.inline import Code, Line, Link, Math, Strong, spans


def repair_blocks(results: Sequence[Result], links: Sequence[Link]) -> list[Block]:
    """Nothing, unless some claim's `repairs` names another of these claims."""
    positions = {result.claim.name: index for index, result in enumerate(results)}
    blocks: list[Block] = []
    for index, repaired in enumerate(results):
        name = PurePath(repaired.claim.source.document.get("repairs", "")).name
        printed = positions.get(name.removesuffix(".toml"))
        if printed is not None:
            rows = [("Claim", links[printed], links[index]), *_rows(results[printed], repaired)]
            blocks.append(Heading(2, repaired.claim.title or repaired.claim.name))
            blocks.append(Table(("Part", "As printed", "Repaired"), rows, (2, 4, 4)))
    if not blocks:
        return []
    lead = "Each statement stands as it was printed, beside the claim that repairs it."
    return [Heading(1, "Printed statements and their repairs", "repairs"), Paragraph(lead), *blocks]


def _rows(printed: Result, repaired: Result) -> list[tuple[Line, Line, Line]]:
    before, after = _parts(printed.claim), _parts(repaired.claim)
    order = {"Model": 0, "Assume ": 1, "Conclude ": 2}
    rows: list[tuple[Line, Line, Line]] = []
    for key in sorted({**before, **after}, key=lambda key: order[key[0]]):
        label = (key[0], Code(key[1]) if key[1] else "")
        rows.append((label, before.get(key, "absent"), _change(before.get(key), after.get(key))))
    verdicts = [(Strong(x.verdict.word), f": {wording.rests_on(x)}") for x in (printed, repaired)]
    return [*rows, ("Verdict", verdicts[0], verdicts[1])]


def _change(old: Line | None, new: Line | None) -> Line:
    if new is None:
        return Strong("dropped")
    return "the same" if old == new else (Strong("changed:" if old else "added:"), " ", new)


def _parts(claim: Claim) -> dict[tuple[str, str], Line]:
    reader, model = Reader.of(claim), model_line(claim.model, claim)
    parts: dict[tuple[str, str], Line] = {("Model", ""): model} if spans(model) else {}
    for role, statements in (("Assume ", claim.assumptions), ("Conclude ", claim.conclusions)):
        parts |= {(role, each.name): Math(reader.latex(parse(each.text))) for each in statements}
    return parts
