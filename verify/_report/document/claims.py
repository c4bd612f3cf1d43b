"""A claim as a theorem in a mathematician's words, and the definitions that it uses."""

from collections.abc import Iterator, Sequence
from typing import Literal

from verify._core.claim import Claim, Named
from verify._core.latex_notation import name, symbol
from verify._core.names import PAIR, split_group, trait_of, with_group
from verify._core.tree import size
from verify._language import expression
from verify._language.document import PAYOFFS, Section
from verify._language.parser import parse, parse_ranges
from verify._report import scope
from verify._report.document.markup import Block, Formula, Items, Paragraph, Theorem
from verify._report.document.statements import StatementWriter
from verify._report.document.typeset_values import assignments, feature_space, model_parts
from verify._report.typeset import lowered
from verify._report.typeset.inline import Code, Line, Math, joined

_SHORT = 20


def theorem(claim: Claim, kind: Literal["theorem", "lemma", "claim"], anchor: str) -> Theorem:
    blocks = setting_blocks(claim)
    if claim.conclusions:
        lead = "For it," if claim.existential else "Then" if blocks else "These hold:"
        blocks += [Paragraph(lead), _in_words(claim.conclusions, StatementWriter.of(claim))]
    return Theorem(kind, claim.title or claim.name, anchor, tuple(blocks))


def setting_blocks(claim: Claim) -> list[Block]:
    """What the claim ranges over, and all that it assumes."""
    writer = StatementWriter.of(claim)
    parts = list(_ranged_over(claim, writer))
    given = joined(parts, "; ", last="; and " if parts[2:] else " and ")
    lead = "There is a choice of " if claim.existential else "Take "
    sentences: list[Line] = [(lead, given, ".")] if given else []
    # The notation and the definitions state the other standing assumptions.
    unusual = (words for x, words in scope.standing(claim) if x.gloss or x in claim.inherited)
    if silent := joined(unusual, last=" and "):
        sentences.append(("Throughout, ", silent, "."))
    if not claim.assumptions:
        return [Paragraph(joined(sentences, " "))] if sentences else []
    sentences.append("It is such that" if claim.existential else "Assume that")
    return [Paragraph(joined(sentences, " ")), _in_words(claim.assumptions, writer)]


def _in_words(statements: Sequence[Named], writer: StatementWriter) -> Block:
    ends = [";"] * (len(statements) - 1) + ["."]
    return Items(
        tuple(
            ("(", Code(each.name), ") ", writer.words(parse(each.text)), end)
            for each, end in zip(statements, ends, strict=True)
        )
    )


def _ranged_over(claim: Claim, writer: StatementWriter) -> Iterator[Line]:
    model, used, file = claim.model, scope.Used.by(claim), Section.of(claim)
    any_ = "a " if claim.existential else "any "
    if model.features is not None:
        is_given = bool(model.features.likelihoods)
        yield "the feature space above" if is_given else f"{any_}feature space and classifier"
    else:
        for owner, cost in model.costs.items():
            if cost is None and owner in used.costs:
                yield (any_, "cost ", Math(symbol(with_group("c", owner))))
        if "scores" in file:
            yield (
                "scores and thresholds in ",
                Math(scope.interval(model.span).replace("oo", r"\infty")),
            )
        for trait, group in (trait_of(key) for key, x in model.traits.items() if x.law is None):
            whose = (" in group ", Math(symbol(group))) if group else ()
            yield (any_, "law on ", Math("(0, 1]"), " of the trait ", Math(symbol(trait)), whose)
        unknown = [group for group, each in model.people.items() if each.law is None]
        if used.laws and unknown:
            listed = joined((Math(symbol(each)) for each in unknown if each), last=" and ")
            which = (
                " for each group"
                if unknown == [*PAIR]
                else (" for group", "s" * bool(unknown[1:]), " ", listed)
            )
            yield (any_, "law of ", Math("l"), which if claim.groups else "")
    for each, function in model.functions.items() if used.laws else ():
        if function.body is None and each.endswith("rate") and each not in used.functions:
            yield (
                any_,
                "function ",
                Math(f"{symbol(each)}(l)"),
                " with values in ",
                Math("(0, 1]"),
            )
    yield from (("the ", words, " ", part) for words, part in model_parts(model, claim, used))
    yield from _of_groups(claim, writer) if used.laws and claim.groups else ()
    for each, function in model.functions.items():
        if function.body is None and each in used.functions:
            yield (
                any_,
                "function ",
                Math(f"{symbol(each)}({', '.join(map(symbol, function.arguments))})"),
            )
    if ranges := [
        Math(writer.latex(x))
        for each in file.formulas("parameters")
        for x in parse_ranges(each.text, each)
    ]:
        numbers = "real numbers " if len(claim.parameters) > 1 + len(claim.shares) else "real "
        yield ("" if claim.existential else "any ", numbers, joined(ranges, last=" and "))
    if model.values:
        yield assignments(model.values)
    for key in (each for each in PAYOFFS if each in file):
        yield Math(f"{name(key).latex} = {writer.latex(parse(file.formula(key).text))}")


def _of_groups(claim: Claim, writer: StatementWriter) -> Iterator[Line]:
    file = Section.of(claim)

    def formula(group: str, key: str) -> Math:
        return Math(writer.latex(parse(file.group(group).formula(key).text)))

    for group, key in scope.borrowed_laws(claim).items():
        own, first = Math(symbol(group)), Math(symbol(claim.groups[0]))
        if "rate" in file.group(group):
            yield ("the outcome rate ", formula(group, "rate"), " for group ", own)
        whom = "positives" if key == "positives" else "people"
        yield (f"the same law for the {whom} of group ", own, " as for those of ", first)
    for group in (each for each in claim.groups if file.group(each).gives("share")):
        yield ("the share ", formula(group, "share"), " for group ", Math(symbol(group)))
    if claim.shares:
        left = [with_group("share", x) for x in claim.groups if not file.group(x).gives("share")]
        total = "add up to 1" if len(left) == len(claim.groups) else "bring the total to 1"
        shares = joined((Math(symbol(each)) for each in left), last=" and ")
        yield ("" if claim.existential else "any ", "positive shares ", shares, f" that {total}")


def definition_blocks(claim: Claim) -> list[Block]:
    """Those that the statement leaves as names, each before any that it uses."""
    writer, space = StatementWriter.of(claim), claim.model.features
    blocks: list[Block] = [feature_space(space)] if space and space.likelihoods else []
    used = list(writer.named_in(parse(x.text) for x in (*claim.assumptions, *claim.conclusions)))
    stems = list(
        dict.fromkeys(split_group(x, claim.groups)[0] if x not in claim.names else x for x in used)
    )
    given = [writer.definitions[x] for x in stems if x in writer.definitions]
    if formulas := [writer.definition(x) for x in given if x.body and x.name != "tau_0"]:
        blocks += [Paragraph("Define"), *map(Formula, formulas)]
    notes: list[Line] = [
        (_with_value(claim, x), " is ", meaning) for x in stems if (meaning := writer.meaning(x))
    ]
    return blocks + ([Paragraph(("Here ", joined(notes, "; "), "."))] if notes else [])


def _with_value(claim: Claim, built_in: str) -> Math:
    is_short = built_in == "tau_0" and size(value := expression(claim, built_in)) <= _SHORT
    return Math(symbol(built_in) + (f" = {lowered.latex(value)}" if is_short else ""))
