"""A run in one line, and as Markdown for the summary page of GitHub Actions."""

from collections.abc import Iterator, Sequence

from verify._core.verdict import Result
from verify._report import terminal, wording
from verify._report.check_run import CheckRun
from verify._report.document import markdown
from verify._report.document.markup import Block, Document, Heading, Items, Listing, Table
from verify._report.typeset.inline import Code, Strong

# GitHub drops a summary of more than 1 MiB.
_MOST_ROWS, _MOST_ACCOUNTS, _LONGEST_CELL, _LONGEST_ACCOUNT = 300, 20, 200, 10_000
_MOST_NAMES = 5
_MARKS = {"unexpected": "✗", "unsettled": "?", "expected": "✓"}


def headline(run: CheckRun) -> str:
    parts = [terminal.summary(run.results, run.total).plain]
    if run.unfinished:
        names = [each.name for each in run.unfinished]
        more = f" and {len(names) - _MOST_NAMES} more" if names[_MOST_NAMES:] else ""
        parts.append(f"unfinished: {', '.join(names[:_MOST_NAMES])}{more}")
    if run.passed_over:
        parts.append(f"{wording.plural(len(run.passed_over), 'other TOML file')} passed over")
    return "; ".join(parts)


def render(run: CheckRun) -> str:
    """The summary, unexpected verdicts first. It can be appended to an earlier one."""
    document = Document(f"verify: {headline(run)}", (*_problems(run), *_blocks(run.results)))
    return "\n" + markdown.page(document, keep=lambda figure: figure.name)


def _problems(run: CheckRun) -> Iterator[Block]:
    own = (f"{x.name} has no verdict: {x.reason}" for x in run.unfinished if x.reason != run.error)
    if notes := [*([f"Ended early: {run.error}"] if run.error else []), *own]:
        yield Items(tuple(each[: 2 * _LONGEST_CELL] for each in notes[:_MOST_ACCOUNTS]))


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
    notes += dict.fromkeys(f"Read {x}" for each in shown for x in wording.provenance(each.claim))
    if hidden := len(results) - len(shown):
        notes.insert(0, f"The log has {wording.plural(hidden, 'more claim')}.")
    if notes:
        yield Items(tuple(each[: 2 * _LONGEST_CELL] for each in notes[:_MOST_ACCOUNTS]))
    for each in shown[:_MOST_ACCOUNTS]:
        if each.outcome != "expected":
            yield Heading(1, each.claim.name)
            yield Listing(terminal.as_text(each)[:_LONGEST_ACCOUNT])
