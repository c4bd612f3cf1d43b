"""Numbers, assignments, sets and models, as typeset pieces of a report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from verify._core.build import L
from verify._core.claim import Claim
from verify._core.evidence import Interval, NoValue, Value
from verify._core.latex_notation import BREAK, CLAUSE, number, symbol, width
from verify._core.model import UNIT_SPAN, FeatureSpace, Mixture, Model, Population, Span
from verify._core.model import Table as Scores
from verify._core.names import trait_of, with_group
from verify._core.terms import Term
from verify._language.document import Section
from verify._report.document.markup import Block, Formula, Paragraph, Table
from verify._report.numbers import approximate, formula
from verify._report.scope import Used
from verify._report.typeset import lowered
from verify._report.typeset.inline import Code, Line, Math, joined, spans

_INLINE_WIDTH = 48
_EXACT_WIDTH = 40


def introduced(words: Line, latex: str) -> list[Block]:
    """Words and then a formula, which gets a line of its own if it is tall or long."""
    if width(latex) > _INLINE_WIDTH or any(x in latex for x in (r"\frac", r"\int", r"\begin")):
        return [Paragraph(words), Formula(latex)]
    return [Paragraph((words, " ", Math(latex)))]


def names(each: Iterable[str]) -> Line:
    return joined(map(Code, each), last=" and ")


def assignments(values: Mapping[str, Term]) -> Line:
    equations = (Math(f"{symbol(name)} = {lowered.latex(term)}") for name, term in values.items())
    return joined(equations, last=" and ")


def equals(found: Value | NoValue, digits: int) -> str:
    """What follows a term to give its value. No digit is shown that isn't certain."""
    if isinstance(found, NoValue):
        return r"\text{ is undefined}"
    rough = approximate(found, digits)
    near = rf"\in {rough}" if rough.startswith("[") else rf"\approx {rough}"
    if rough.endswith("oo"):
        return f"= {rough}".replace("oo", r"\infty")
    if (exact := _exact(found)) is None:
        return BREAK + near.replace("oo", r"\infty")
    if exact == rough or rough.startswith("["):
        return f"{BREAK}= {exact}"
    is_whole = found.lower == found.upper == Fraction(rough)
    return f"{BREAK}= {exact} {BREAK}" + (f"= {rough}" if is_whole else near)


def _exact(found: Value) -> str | None:
    """The exact value, if it is short."""
    if (exact := formula(found)) is None:
        return None
    latex = lowered.latex(exact)
    return latex if width(latex) <= _EXACT_WIDTH else None


def union(intervals: Sequence[Interval]) -> str:
    return rf"{BREAK}\cup ".join(map(_interval, intervals)) or r"\emptyset"


def _end(end: Value) -> str:
    rough = approximate(end, 6)
    return _exact(end) or (
        rough.replace("oo", r"\infty") if "oo" in rough else rf"{{\approx}}{rough}"
    )


def _interval(interval: Interval) -> str:
    lower, upper = _end(interval.lower), _end(interval.upper)
    if interval.lower == interval.upper:
        return rf"\{{{lower}\}}"
    return f"{'(['[interval.lower_closed]}{lower}, {upper}{')]'[interval.upper_closed]}"


_Part = tuple[Line, Math | str]


def model_blocks(model: Model, claim: Claim) -> list[Block]:
    blocks: list[Block] = []
    if model.features and model.features.likelihoods:
        blocks.append(feature_space(model.features))
    for words, part in model_parts(model, claim):
        lead = ("The ", words, ":")
        if isinstance(part, Math):
            blocks += introduced(lead, part.latex)
        else:
            blocks.append(Paragraph((lead, " ", part)))
    if model.values:
        blocks.append(Paragraph(("The parameters: ", assignments(model.values))))
    return blocks


def model_line(model: Model, claim: Claim) -> Line:
    """The model as one phrase, for a table's cell."""
    parts: list[Line] = [
        ("the ", words, ", " if isinstance(spans(words)[-1], Math) else " ", part)
        for words, part in model_parts(model, claim)
    ]
    if model.features and model.features.likelihoods:
        parts.insert(0, f"a feature space of {len(model.features.likelihoods)} points")
    return joined([*parts, assignments(model.values)] if model.values else parts, "; ")


def model_parts(model: Model, claim: Claim, used: Used | None = None) -> Iterator[_Part]:
    """Those that are given, or only those of them that are used."""
    if model.features:
        return
    with_traits = {owner: each.formula for owner, each in model.trait_costs.items()}
    for owner, given in {**model.costs, **with_traits}.items():
        if given is not None and (not used or owner in (*used.costs, *with_traits)):
            cost = f"{symbol(with_group('c', owner))}(l, t) = {lowered.latex(given)}"
            yield ("cost", _of(owner, claim)), Math(rf"{cost}{CLAUSE}\text{{ for }} l < t")
    for owner, population in model.people.items() if not used or used.laws else ():
        shared = claim.groups and len(model.people) == 1 and not used
        whose = " of each group" if shared else _of(owner, claim)
        yield from _population(population, whose, model.span)
    for key, population in model.traits.items():
        if isinstance(law := population.law, Mixture):
            trait, owner = trait_of(key)
            yield (
                ("trait", _of(owner, claim)),
                Math(rf"{symbol(trait)} \sim {lowered.law_latex(law)}"),
            )
    for name, function in model.functions.items():
        if function.body is not None:
            head = f"{symbol(name)}({', '.join(map(symbol, function.arguments))})"
            yield "function", Math(f"{head} = {lowered.latex(function.body)}")


def _of(group: str, claim: Claim) -> Line:
    if not group:
        return ()
    name = Section.of(claim).group(group).label("name")
    return (" of group ", Math(symbol(group)), f" ({name})" if name is not None else "")


def _population(population: Population, whose: Line, span: Span) -> Iterator[_Part]:
    match population.law:
        case Scores(scores):
            yield ("population", whose), f"data at {len(scores):,} different scores"
            return
        case Mixture() as law:
            who = "positives" if population.of_positives else "population"
            yield (who, whose), Math(rf"l \sim {lowered.law_latex(law)}")
    if (population.rate, span) != (L, UNIT_SPAN):
        rate = rf"\mathbb{{P}}[y = 1 \mid l] = {lowered.latex(population.rate)}"
        yield ("outcome rate", whose), Math(rate)


def feature_space(space: FeatureSpace) -> Block:
    def row(index: int) -> tuple[Line, ...]:
        name = f" ({space.names[index]})" if space.names else ""
        costs = joined(Math(number(each).latex) for each in space.costs[index])
        numbers = (Math(number(each[index]).latex) for each in (space.likelihoods, space.masses))
        return (f"{index + 1}{name}", *numbers, "yes" if space.accepts[index] else "no", costs)

    header = ("Point", "Likelihood", "Mass", "Accepted", "Cost of moving to each point")
    return Table(header, tuple(map(row, range(len(space.masses)))), (2, 2, 1, 2, 5))
