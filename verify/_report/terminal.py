"""Results for a terminal. Everything is built as rich Text, so users' text is never markup."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from io import StringIO
from textwrap import wrap

from rich.console import Console, ConsoleOptions, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from verify._core import verdict as verdicts
from verify._core.claim import Claim
from verify._core.evidence import Counterexample, Coverage, Failure, Name, Proof, Prose, Step
from verify._core.model import Model
from verify._core.printing import show_prose
from verify._core.terms import Node
from verify._core.verdict import Explanation, Repair, Result
from verify._report import scope, wording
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


def section(title: str, rows: Iterable[Sequence[RenderableType]]) -> Iterator[RenderableType]:
    table = Table.grid(padding=(0, 2))
    for row in rows:
        cells = [plain(cell) if isinstance(cell, str) else cell for cell in row]
        if len(cells) > 1 and isinstance(cells[0], Text):
            cells[0].stylize("dim")
        table.add_row(*cells)
    for column in table.columns:
        column.overflow = "fold"
    if table.rows:
        yield Text()
        yield Padding(plain(title, "bold"), (0, 0, 0, 2), expand=False)
        yield Padding(table, (0, 0, 0, 4), expand=False)


def details(result: Result) -> Iterator[RenderableType]:
    """The evidence, and then the claim as it was understood."""
    claim = result.claim
    yield from _evidence(result)
    yield from section(wording.MISSING, result.missing.items())
    yield from section("In this table", ([each] for each in wording.diagnosis(result)))
    if text := wording.holds_for(result):
        yield from section("The family", [[text]])
    rows = [*as_understood(claim, result.conclusions)]
    if isinstance(verdict := result.verdict, verdicts.Proved) and not claim.is_one_model:
        lines = (f"{key} = {text}" for key, text in wording.model_lines(claim, verdict.model))
        rows += [("met by", "; ".join(lines))] if claim.assumptions else []
    yield from section(claim.title or "The claim", rows)


def as_understood(claim: Claim, words: Mapping[str, str], *more: str) -> Iterator[tuple[str, str]]:
    """With the conclusions that have words for their verdicts, and `more` that it ranges over."""
    yield from ((f"assume {x.name}", scope.with_ranges(x, claim)) for x in claim.assumptions)
    for each in (x for x in claim.conclusions if x.name in words):
        yield f"{words[each.name]} {each.name}", scope.with_ranges(each, claim)
    if phrases := "; ".join([*scope.ranged_over(claim), *more]):
        yield "for some choice of" if claim.existential else "over", phrases
    if silent := "; ".join(f"{text} ({each.name})" for each, text in scope.standing(claim)):
        yield "standing", silent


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
    yield from proofs(result.proofs)
    match result.verdict:
        case verdicts.Exhibited(model):
            yield from _model("The model", claim, model)
        case verdicts.Tested(coverage):
            yield from _coverage(coverage, claim)
        case verdicts.Refuted(found):
            yield from counterexample("Counterexample", claim, found)
        case verdicts.Vacuous(tuple() as failures, anyway):
            for each in failures:
                yield from _failure("The assumption ", claim, claim.model, each)
            rows = ((name, wording.anyway(each, claim.model)) for name, each in anyway.items())
            yield from section("Without the assumptions", rows)
        case verdicts.Unknown(_, advice):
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


def proofs(found: Iterable[Proof]) -> Iterator[RenderableType]:
    for proof in found:
        goal = f"of {proof.conclusion}" if proof.conclusion else "that the assumptions contradict"
        used = ", ".join((*proof.assumptions, *proof.standing))
        using = f", using {used}" if used else ""
        yield from section(f"Proof {goal}{using}", ([each] for each in _paragraphs(proof)))


@dataclass(frozen=True)
class _Prose:
    """Words and formulas, with no line break inside a short formula."""

    prose: Prose

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[Text]:
        def glued(part: str | Name | Node) -> str:
            text = defused(show_prose((part,)))
            is_whole = isinstance(part, Node) and 2 * len(text) < options.max_width
            return text.replace(" ", "\0") if is_whole else text

        lines = wrap("".join(map(glued, self.prose)), options.max_width, break_on_hyphens=False)
        return (Text(each.replace("\0", " ")) for each in lines)


def _paragraphs(proof: Proof) -> Iterator[RenderableType]:
    shown = proof.shown
    if shown.recalled:
        equations = [x for each in shown.recalled for x in ("; ", each)]
        yield _Prose(("Recall that ", *equations[1:], "."))
    if shown.opening:
        yield _Prose(shown.opening)
    numbered = ((f"{number}.", step) for number, step in enumerate(shown.steps, 1))
    yield _steps(numbered, with_rules=not proof.forward)


def _steps(marked: Iterable[tuple[str, Step]], *, with_rules: bool = False) -> Table:
    table = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for mark, step in marked:
        uses = f"; from {', '.join(map(str, step.uses))}" if step.uses else ""
        text = (*step.sentence, f"  [{step.rule}{uses}]" * with_rules)
        table.add_row(plain(mark, "dim"), _Prose(text))
        if step.parts:
            table.add_row("", _steps(("-", each) for each in step.parts))
    return table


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
    if found.holds_iff:
        yield from section("The parameters", [[wording.holds_iff(found.holds_iff)]])
    yield from section("Does the conclusion need the assumption?", rows)
    for need in found.needs:
        match need.without.verdict:
            case verdicts.Refuted(example) if need.breaks:
                title = f"Without {need.assumption}"
                yield from counterexample(title, need.without.claim, example)
    proved = (
        need.without.verdict
        for need in found.needs
        if isinstance(need.without.verdict, verdicts.Proved)
    )
    yield from proofs(
        {(p.conclusion, p.assumptions): p for each in proved for p in each.proofs}.values()
    )
    if isinstance(verdict := found.result.verdict, verdicts.Refuted):
        yield from counterexample("Counterexample", found.result.claim, verdict.counterexample)
        repairs = [
            (Text(word := each.result.verdict.word, _COLOURS[word]), _repair(each))
            for each in found.repairs
        ]
        none = [["No condition was found that repairs it."]]
        yield from section("Add to [assume] to repair it", repairs or none)


def _repair(repair: Repair) -> str:
    return " and ".join(repair.conditions) + f"\n{wording.NECESSARY}" * repair.is_necessary
