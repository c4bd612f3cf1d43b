"""Results for a terminal. Everything is built as rich Text, so users' text is never markup."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from io import StringIO

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from verify._core import verdict as verdicts
from verify._core.claim import Claim
from verify._core.evidence import Counterexample, Coverage, Failure, Proof, Step
from verify._core.model import Model
from verify._core.verdict import Explanation, Result
from verify._report import wording
from verify._report.typeset.inline import defused

_COLOURS = {
    "proved": "green", "tested": "cyan", "refuted": "magenta", "vacuous": "blue",
    "unknown": "yellow", "needed": "magenta", "not needed": "green", "undecided": "yellow",
}  # fmt: skip
_MARKS = {"expected": ("✓", "green"), "unsettled": ("?", "yellow"), "unexpected": ("✗", "red")}


def plain(text: str, style: str = "") -> Text:
    return Text(defused(text), style)


def line(result: Result, width: int) -> Text:
    word, claim = result.verdict.word, result.claim
    return Text.assemble(
        _MARKS[result.outcome],
        " ",
        plain(claim.name.ljust(width), "bold"),
        "  ",
        (word.ljust(7), _COLOURS[word]),
        "  ",
        plain(wording.rests_on(result)),
        (wording.surprise(result), _MARKS[result.outcome][1]),
    )


def remarks(result: Result) -> Iterator[Text]:
    """What was read, and the warnings."""
    yield from (plain(f"  read {each}", "dim") for each in wording.provenance(result.claim))
    yield from (plain(f"  warning: {each}", "yellow") for each in result.warnings)


def summary(results: Sequence[Result], total: int) -> Text:
    words = Counter[str](each.verdict.word for each in results)
    counts = ", ".join(f"{words[word]} {word}" for word in _COLOURS if word in words)
    surprises = sum(each.outcome != "expected" for each in results)
    done = (
        wording.plural(total, "claim")
        if len(results) == total
        else f"{len(results)} of {total} claims"
    )
    these = "all" if len(results) == total else "so far"
    ending = f"{surprises} not as expected" if surprises else f"{these} as expected"
    return Text(f"{done}: {counts}; {ending}" if results else done, "bold")


def section(title: str, rows: Iterable[Sequence[str | Text]]) -> Iterator[RenderableType]:
    table = Table.grid(padding=(0, 2))
    for row in rows:
        cells = [cell if isinstance(cell, Text) else plain(cell) for cell in row]
        if len(cells) > 1:
            cells[0].stylize("dim")
        table.add_row(*cells)
    for column in table.columns:
        column.overflow = "fold"
    if table.rows:
        yield Text()
        yield Padding(plain(title, "bold"), (0, 0, 0, 2), expand=False)
        yield Padding(table, (0, 0, 0, 4), expand=False)


def details(result: Result) -> Iterator[RenderableType]:
    """The claim as it was understood, and the evidence."""
    claim = result.claim
    yield from section(claim.title or "The claim", wording.understood(claim))
    read = partial(wording.with_ranges, claim=claim)
    yield from section("Assuming", ((each.name, read(each)) for each in claim.assumptions))
    yield from section("Standing assumptions", ((x.name, x.text) for x in wording.standing(claim)))
    words = [result.conclusions[each.name] for each in claim.conclusions]
    rows = zip(claim.conclusions, words, strict=True)
    yield from section("Conclusions", ((c.name, Text(w, _COLOURS[w]), read(c)) for c, w in rows))
    yield from _evidence(result)
    yield from section(wording.MISSING, result.missing.items())
    yield from section("In this table", ([each] for each in wording.diagnosis(result)))
    if text := wording.holds_for(result):
        yield from section("The family", [[text]])


def as_text(result: Result) -> str:
    """The verdict and its details with no colour."""
    return uncoloured([line(result, 0), *remarks(result), *details(result)])


def uncoloured(parts: Iterable[RenderableType]) -> str:
    console = Console(file=StringIO(), width=100, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        for part in parts:
            console.print(part)
    return "\n".join(each.rstrip() for each in captured.get().splitlines())


def _evidence(result: Result) -> Iterator[RenderableType]:
    claim = result.claim
    match result.verdict:
        case verdicts.Proved(proofs, model):
            yield from _proofs(proofs)
            if not claim.is_one_model:
                yield from _model("A model that meets the assumptions", claim, model)
        case verdicts.Exhibited(model):
            yield from _model("The model", claim, model)
        case verdicts.Tested(coverage, proofs):
            yield from _proofs(proofs)
            yield from _coverage(coverage, claim)
        case verdicts.Refuted(found):
            yield from counterexample("Counterexample", claim, found)
        case verdicts.Impossible(proof) | verdicts.Vacuous(Proof() as proof):
            yield from _proofs([proof])
        case verdicts.Vacuous(tuple() as failures, anyway):
            for each in failures:
                yield from _failure("The assumption ", claim, claim.model, each)
            rows = ((name, wording.anyway(each, claim.model)) for name, each in anyway.items())
            yield from section("Without the assumptions", rows)
        case verdicts.Unknown(_, advice, proofs):
            yield from _proofs(proofs)
            yield from section("What to try", [[advice]] if advice else [])


def counterexample(title: str, claim: Claim, found: Counterexample) -> Iterator[RenderableType]:
    if not claim.is_one_model:
        yield from _model(title, claim, found.model)
    yield from _failure("", claim, found.model, found.failure)


def _model(title: str, claim: Claim, model: Model) -> Iterator[RenderableType]:
    yield from section(title, wording.model_lines(claim, model))


def _failure(what: str, claim: Claim, model: Model, failure: Failure) -> Iterator[RenderableType]:
    lines = [[text] for each in failure.readings for text in wording.reading_lines(each, claim)]
    if wording.undefined_in(failure):
        lines.append([f"{wording.UNDEFINED_RULE}."])
    title = f"{what}{failure.name} fails{wording.location(failure, model)}"
    yield from section(title, lines or [["It was decided over its whole range."]])


def _proofs(proofs: Iterable[Proof]) -> Iterator[RenderableType]:
    for proof in proofs:
        goal = f"of {proof.conclusion}" if proof.conclusion else "that the assumptions contradict"
        used = ", ".join((*proof.assumptions, *proof.standing))
        using = f", using {used}" if used else ""
        rows = ((f"{number}.", _step(step)) for number, step in enumerate(proof.steps, 1))
        yield from section(f"Proof {goal}{using}", rows)


def _step(step: Step) -> Text:
    uses = f"; from {', '.join(map(str, step.uses))}" if step.uses else ""
    return Text.assemble(plain(step.text), plain(f"  [{step.rule}{uses}]", "dim"))


def _coverage(coverage: Coverage, claim: Claim) -> Iterator[RenderableType]:
    if claim.is_one_model:
        return
    title = f"Search: {coverage.models:,} distinct models were tested, of {coverage.drawn:,} drawn"
    yield from section(title, ((f"{n:,}", kind) for kind, n in sorted(coverage.kinds.items())))
    if close := coverage.closest:
        title = f"Closest call: {close.conclusion}, by a margin of about {close.margin:.2g}"
        yield from _model(title, claim, close.model)


def explanation(found: Explanation) -> Iterator[RenderableType]:
    """A table of what is needed, then the evidence for each entry, then the repairs."""
    rows = (
        (
            need.conclusion,
            need.assumption,
            Text(need.answer, _COLOURS[need.answer]),
            wording.need_rests_on(need),
        )
        for need in sorted(
            found.needs, key=lambda need: list(found.result.conclusions).index(need.conclusion)
        )
    )
    yield from section("Does the conclusion need the assumption?", rows)
    for need in found.needs:
        match need.without.verdict:
            case verdicts.Refuted(example) if need.breaks:
                title = f"Without {need.assumption}"
                yield from counterexample(title, need.without.claim, example)
    proofs = (
        need.without.verdict
        for need in found.needs
        if isinstance(need.without.verdict, verdicts.Proved)
    )
    yield from _proofs(
        {(p.conclusion, p.assumptions): p for each in proofs for p in each.proofs}.values()
    )
    if isinstance(verdict := found.result.verdict, verdicts.Refuted):
        yield from counterexample("Counterexample", found.result.claim, verdict.counterexample)
        repairs = [
            (Text(word := each.result.verdict.word, _COLOURS[word]), " and ".join(each.conditions))
            for each in found.repairs
        ]
        none = [["No standard condition, alone or in a pair, was found to repair it."]]
        yield from section("Add to [assume] to repair it", repairs or none)
