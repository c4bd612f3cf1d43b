"""Results as Markdown for the summary page of a GitHub Actions run."""

from collections.abc import Iterator, Sequence

from verify._core.verdict import Result
from verify._report import terminal, wording
from verify._report.document import markdown
from verify._report.document.model import Block, Document, Heading, Items, Listing, Table
from verify._report.typeset.inline import Code, Strong

# GitHub drops a summary of more than 1 MiB.
_MOST_ROWS, _MOST_ACCOUNTS, _LONGEST_CELL, _LONGEST_ACCOUNT = 300, 20, 200, 10_000
_MARKS = {"unexpected": "✗", "unsettled": "?", "expected": "✓"}


def render(results: Sequence[Result]) -> str:
    """Surprises come first. The text can be appended to an earlier summary."""
    title = f"verify: {terminal.summary(results, len(results)).plain}"
    page = markdown.page(Document(title, tuple(_blocks(results))), keep=lambda figure: figure.name)
    return f"\n{page}"


def _blocks(results: Sequence[Result]) -> Iterator[Block]:
    shown = sorted(results, key=lambda each: list(_MARKS).index(each.outcome))[:_MOST_ROWS]
    rows = [
        (
            _MARKS[each.outcome],
            Code(each.claim.name[:_LONGEST_CELL]),
            Strong(each.verdict.word),
            each.claim.expect,
            wording.rests_on(each)[:_LONGEST_CELL],
        )
        for each in shown
    ]
    yield Table(("", "Claim", "Verdict", "Expected", "It rests on"), rows, (1, 6, 2, 2, 9))
    notes = [f"Warning for {each.claim.name}: {text}" for each in shown for text in each.warnings]
    if hidden := len(results) - len(shown):
        notes.insert(0, f"The log has {wording.plural(hidden, 'more claim')}.")
    if notes:
        yield Items(tuple(each[: 2 * _LONGEST_CELL] for each in notes[:_MOST_ACCOUNTS]))
    for each in shown[:_MOST_ACCOUNTS]:
        if each.outcome != "expected":
            yield Heading(1, each.claim.name)
            yield Listing(terminal.as_text(each)[:_LONGEST_ACCOUNT])
