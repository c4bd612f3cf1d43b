"""A natural deduction as numbered steps. Its formulas are still as the kernel has them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from verify._core.build import TRUE, all_of, conjuncts
from verify._core.evidence import Name, Prose, Step
from verify._core.terms import (
    Forall,
    Implies,
    Node,
    Statement,
    Term,
    Var,
)
from verify._core.tree import free, substitute
from verify._prove.forward import words
from verify._prove.forward.clauses import Clause, merged, sentences
from verify._prove.forward.hoisting import opened
from verify._prove.forward.lines import Block, Line, cited, every_line
from verify._prove.forward.literals import is_finiteness
from verify._prove.forward.naming import Scope
from verify._prove.forward.pruning import MOST_CLAUSES, grouped, is_long, worth_saying
from verify._prove.forward.sentences import listed, variables

_AIM = "We show that "


@dataclass
class Layout:
    """`sources` has the assumption or the step that states each thing."""

    sources: dict[Statement, Name | int]
    steps: list[Step] = field(default_factory=list)
    opening: list[Prose] = field(default_factory=list)
    averaged: list[Term] = field(default_factory=list)
    _used: set[int] = field(default_factory=set)
    _aim: Statement = TRUE

    def write(self, lines: Sequence[Line], scope: Scope) -> Scope:
        """Returns the scope of the opening."""
        top: list[Line] = []
        while block := opened(lines):
            scope = scope.with_points(block.points)
            self.opening += filter(None, [scope.of(_opening(block))])
            top, lines = [*top, *lines[:-1]], block.lines
        inner = scope
        for group in grouped(worth_saying([*top, *lines])):
            self._used = set()
            paragraphs, inner = self._paragraphs(group, inner)
            first, *rest = paragraphs
            self.steps.append(
                Step(
                    group[-1].rule or "argument",
                    first.text,
                    tuple(sorted(self._used)),
                    (*first.parts, *rest),
                )
            )
            said = (x for line in group for x in conjuncts(all_of([line.statement, line.also])))
            self.sources |= {x: len(self.steps) for x in said if x not in self.sources}
        return scope

    def _references(self, lines: Sequence[Line]) -> Prose:
        found = dict.fromkeys(
            self.sources[x] for x in cited(lines) if x in self.sources and not is_finiteness(x)
        )
        numbers = sorted(x for x in found if isinstance(x, int))
        self._used.update(numbers)
        items: list[Prose] = [(x,) for x in found if isinstance(x, Name)]
        if numbers:
            items.append(
                ("steps " if numbers[1:] else "step ", *listed((str(x),) for x in numbers))
            )
        return (" (", *listed(items, ", "), ")") if items else ()

    def _paragraphs(self, lines: Sequence[Line], scope: Scope) -> tuple[list[Step], Scope]:
        paragraphs = []
        previous: Line | None = None
        for group in grouped(lines, most=2 * MOST_CLAUSES):
            if is_long(group[0]):
                paragraphs += self._with_argument(group[0], scope)
                previous = None
                continue
            clauses = []
            for line in group:
                scope = scope.with_points(line.points)
                clauses.append(self._clause(line, scope, previous))
                previous = line
            paragraphs.append(Step("", sentences(merged(clauses))))
        return paragraphs, scope

    def _clause(self, line: Line, scope: Scope, previous: Line | None) -> Clause:
        said = all_of([previous.statement, previous.also]) if previous else TRUE
        before = (x for x in conjuncts(said) if not is_finiteness(x))
        follows = line.rule != "instance" and not set(cited([line])).isdisjoint(before)
        [statement] = scope.of((line.statement,))
        assert isinstance(statement, Statement)
        if line.blocks:
            blocks = [block for each in every_line([line]) for block in each.blocks]
            [statement] = _as_stated(line, blocks, scope)
            assert isinstance(statement, Statement)
            return Clause(statement, self._brief(line, scope), follows)
        if line.points:
            lead, why = _choosing(line)
            return Clause(
                statement, (*scope.of(why), *self._references([line])), follows, scope.of(lead)
            )
        if h := words.averaged(line):
            self.averaged += (
                x for x in scope.of((h(Var("l?")),)) if isinstance(x, Term) and h.parts[1:]
            )
        scope = scope.with_points(words.people(line))
        return Clause(statement, scope.of(words.why(line, self._references([line]))), follows)

    def _brief(self, line: Line, scope: Scope) -> Prose:
        """The reason for a statement about all points, whose argument is one inference."""
        *_, last = lines = list(every_line([line]))
        inner = next((each for each in lines if each.rule not in ("", "together")), last)
        scope = scope.with_points(
            [x for each in lines for block in each.blocks for x in block.points]
        )
        by_formula = any(each.by_formula for each in lines)
        whole = replace(inner, reads=last.reads, since=last.since, by_formula=by_formula)
        scope = scope.with_points(words.people(whole))
        return scope.of(words.why(whole, self._references([line])))

    def _with_argument(self, line: Line, scope: Scope) -> list[Step]:
        """The statement, and then why it holds."""
        is_announced = line.statement == self._aim
        inner, blocks = scope, list[Block]()
        lines: Sequence[Line] = [line]
        while len(lines) == 1 and (block := opened(lines)) and block.kind != "contrary":
            blocks.append(block)
            inner, lines = inner.with_points(block.points), block.lines
        text = [*_as_stated(line, blocks, scope), "."]
        last = lines[-1]
        if len(lines) > 1 or not last.blocks:
            aim, self._aim = self._aim, line.statement
            below = self._argument(lines, inner)
            self._aim = aim
            is_plain = len(below) == 1 and not _starts_sentence(below[0])
            return _nested(text if is_plain else [_AIM, *text], below, " Indeed, ")
        after = self._references([replace(last, blocks=())])
        if last.blocks[0].kind == "contrary":
            [block] = last.blocks
            text = [
                *([] if is_announced else [_AIM, *text, " "]),
                "Suppose instead that ",
                *inner.of((block.supposed,)),
                *after,
                ".",
            ]
            return _nested(text, self._argument(block.lines, inner), " Then ")
        cases = [each for block in last.blocks for each in self._case(block, inner)]
        text[-1:] = [", by cases", *after, ":"]
        return _nested(text, cases)

    def _argument(self, lines: Sequence[Line], scope: Scope) -> list[Step]:
        return self._paragraphs(worth_saying(lines), scope)[0]

    def _case(self, block: Block, scope: Scope) -> list[Step]:
        if block.kind == "other case":
            return [Step("case", ("Otherwise there is nothing to show.",))]
        supposed = scope.of((block.supposed,))
        if block.lines[-1].statement == block.supposed:
            return [Step("case", ("If ", *supposed, ", there is nothing to show."))]
        if len(found := self._argument(block.lines, scope)) == 1 and not _starts_sentence(found[0]):
            return [replace(found[0], text=("If ", *supposed, ", then ", *found[0].text))]
        return _nested(["Suppose that ", *supposed, "."], found)


def _starts_sentence(step: Step) -> bool:
    return isinstance(first := step.text[0], str) and first[:1].isupper()


def _nested(text: Sequence[str | Name | Node], below: list[Step], joint: str = " ") -> list[Step]:
    if len(below) == 1 and below[0].rule != "case":
        joint = " " if _starts_sentence(below[0]) else joint
        return [Step("", (*text, joint, *below[0].text), parts=below[0].parts)]
    return [Step("", tuple(text), parts=tuple(below))]


def _as_stated(line: Line, blocks: Sequence[Block], scope: Scope) -> Prose:
    """The statement with its variables called what its argument calls them."""

    def named(statement: Statement, blocks: Sequence[Block], scope: Scope) -> Statement:
        match statement, blocks:
            case Forall(bound, limits, body), [Block(points=points), *rest] if len(points) == len(
                bound
            ):
                scope, at = (
                    scope.with_points(points),
                    dict(zip(bound, map(Var, points), strict=True)),
                )
                names = tuple(str(getattr(scope.names[x], "name", x)) for x in points)
                return Forall(
                    names,
                    _one(scope, substitute(limits, at)),
                    named(substitute(body, at), rest, scope),
                )
            case Implies(premise, consequence), [Block("suppose"), *rest]:
                return Implies(_one(scope, premise), named(consequence, rest, scope))
        return _one(scope, statement)

    return (named(line.statement, blocks, scope),)


def _one(scope: Scope, statement: Statement) -> Statement:
    [named] = scope.of((statement,))
    assert isinstance(named, Statement)
    return named


def _opening(block: Block) -> Prose:
    match block.kind:
        case "let" if block.supposed == TRUE:
            return ("Take any ", *variables(block.points), ".")
        case "let" if free(block.supposed) == set(block.points):
            return ("Let ", block.supposed, ".")
        case "let":
            return ("Take any ", *variables(block.points), " with ", block.supposed, ".")
        case "suppose":
            return ("Suppose that ", block.supposed, ".")
        case "contrary":
            return ("Suppose, for a contradiction, that ", block.supposed, ".")
    return ()


def _choosing(line: Line) -> tuple[Prose, Prose]:
    """What stands before and after the property of the points that a line chooses."""
    take: Prose = ("Take ", *variables(line.points))
    match line.rule, line.use.arguments if line.use else ():
        case _ if line.statement == TRUE:
            return take, ()
        case "approach", (bound,) if isinstance(bound, Term):
            return (
                *take,
                " as close to ",
                bound,
                " as need be, in the set that defines it, so that ",
            ), ()
        case "beside", (centre, _) if isinstance(centre, Term):
            return (
                "Take any ",
                *variables(line.points),
                " close enough to ",
                centre,
                ", with ",
            ), ()
        case "witness", _:
            return (*take, " such that "), ()
        case "intermediate_value" | "extreme_value", _:
            return (*take, " such that "), (",", *words.reason(line))
    since = ("As ", all_of(line.since), ", there") if line.since else ("There",)
    some = " are typical " if line.points[1:] else " is a typical "
    return (*since, some, *variables(line.points), " such that "), ()
