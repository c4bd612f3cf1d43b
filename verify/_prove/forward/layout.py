"""A natural deduction as numbered steps. Its formulas are still as the kernel has them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from verify._core.build import FALSE, TRUE, all_of, conjuncts
from verify._core.evidence import Name, Prose, Step
from verify._core.terms import (
    Exists,
    Forall,
    Implies,
    Inf,
    Mean,
    Node,
    Statement,
    Sup,
    Term,
    Truth,
    Var,
)
from verify._core.tree import free, fresh, rewrite, substitute, walk
from verify._prove.forward import words
from verify._prove.forward.algebra import are_same
from verify._prove.forward.hoisting import opened
from verify._prove.forward.lines import Block, Line, cited, every_line, mentioned
from verify._prove.forward.literals import is_finiteness, tests
from verify._prove.forward.pool import stem
from verify._prove.forward.sentences import listed, variables

_MOST_CLAUSES = 4
_DEEPEST = 4
_SPARE = {"p": "pqk", "l": "lxk", "k": "kxj", "r": "rq", "q": "qr", "s": "sx", "z": "zwxv"}


@dataclass(frozen=True)
class Scope:
    """What each point in sight is called, and the names that a new one can't have."""

    taken: frozenset[str]
    names: Mapping[str, Term] = field(default_factory=dict)

    def with_points(self, points: Sequence[str]) -> Scope:
        taken, names = set(self.taken), dict(self.names)
        for point in points:
            base = stem(point)
            spare = (x for x in (base, *_SPARE.get(base, ""), *"xzwvs") if x not in taken)
            names[point] = Var(name := next(spare, fresh(base, taken)))
            taken.add(name)
        return Scope(frozenset(taken), names)

    def of(self, prose: Prose) -> Prose:
        return tuple(self._named(x) if isinstance(x, Node) else x for x in prose)

    def _named(self, node: Node) -> Node:
        def unshadowed(each: Node) -> Node:
            if not isinstance(each, Forall | Exists):
                return each
            inner = Scope(self.taken | free(each) | _bound_in(each))
            at = inner.with_points(each.variables).names
            names = tuple(str(getattr(at[x], "name", x)) for x in each.variables)
            return type(each)(names, substitute(each.range, at), substitute(each.body, at))

        return rewrite(substitute(node, self.names), unshadowed)


def _bound_in(whole: Forall | Exists) -> set[str]:
    inner = (x for part in (whole.range, whole.body) for x in walk(part))
    return {name for x in inner if isinstance(x, Forall | Exists) for name in x.variables}


@dataclass(frozen=True)
class Clause:
    """A line's words. One that `follows` cites the line before it."""

    statement: Statement
    reason: Prose
    follows: bool = False
    lead: Prose = ()
    parts: tuple[Step, ...] = ()


@dataclass
class Layout:
    """`sources` has the assumption or the step that states each thing."""

    sources: dict[Statement, Name | int]
    steps: list[Step] = field(default_factory=list)
    opening: list[Prose] = field(default_factory=list)
    averaged: list[Term] = field(default_factory=list)
    _used: set[int] = field(default_factory=set)

    def write(self, lines: Sequence[Line], scope: Scope) -> Scope:
        """Returns the scope of the opening."""
        top: list[Line] = []
        while block := opened(lines):
            scope = scope.with_points(block.points)
            self.opening += filter(None, [scope.of(_opening(block))])
            top, lines = [*top, *lines[:-1]], block.lines
        inner = scope
        for group in _grouped(_worth_saying([*top, *lines])):
            self._used = set()
            paragraphs, inner = self._paragraphs(group, inner, 0)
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

    def _paragraphs(
        self, lines: Sequence[Line], scope: Scope, depth: int
    ) -> tuple[list[Step], Scope]:
        paragraphs = []
        previous: Line | None = None
        for group in _grouped(lines, most=2 * _MOST_CLAUSES):
            if _is_long(group[0]):
                paragraphs += self._with_argument(group[0], scope, depth)
                previous = None
                continue
            clauses = []
            for line in group:
                scope = scope.with_points(line.points)
                clauses.append(self._clause(line, scope, previous))
                previous = line
            paragraphs.append(Step("", _sentences(_merged(clauses))))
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
        why = (*words.reason(line), *self._references([line]))
        if line.rule in ("bound", "closure"):
            why = (*_of_a_bound(line), *self._references([line]))
        if line.by_formula:
            why = (
                *why,
                " and the given formula" if any(words.reason(line)) else " by the given formula",
            )
        if line.otherwise and line.rule != "combination" and line.rule != "limit":
            why = (", since otherwise ", line.otherwise, *why)
        if line.reads != TRUE and not isinstance(line.reads, Truth):
            why = (", which here reads ", line.reads, *why)
        if line.since:
            why = (*why, ", as ", all_of(line.since))
        return Clause(statement, scope.of(why), follows)

    def _brief(self, line: Line, scope: Scope) -> Prose:
        """The reason for a statement about all points, whose argument is one inference."""
        *_, last = every_line([line])
        inner = next((x for x in every_line([line]) if x.rule not in ("", "together")), last)
        blocks = (block for each in every_line([line]) for block in each.blocks)
        scope = scope.with_points([name for block in blocks for name in block.points])
        formula = " by the given formula" * any(x.by_formula for x in every_line([line]))
        why = words.reason(inner)
        if (reads := last.reads) != TRUE and not isinstance(reads, Truth):
            why = (*why, ", since it reads ", reads) if any(why) else (", since it reads ", reads)
        if last.since:
            formula, why = "", (*why, formula, ", and ", all_of(last.since))
        return (
            *scope.of(why),
            formula.replace("by", "and") if any(words.reason(inner)) else formula,
            *self._references([line]),
        )

    def _with_argument(self, line: Line, scope: Scope, depth: int) -> list[Step]:
        """The statement, and then why it holds."""
        inner, blocks = scope, list[Block]()
        lines: Sequence[Line] = [line]
        while len(lines) == 1 and (block := opened(lines)) and block.kind != "contrary":
            blocks.append(block)
            inner, lines = inner.with_points(block.points), block.lines
        text = [*_as_stated(line, blocks, scope), "."]
        last = lines[-1]
        if len(lines) > 1 or not last.blocks:
            return _nested([*text], self._argument(lines, inner, depth), depth, " Indeed, ")
        after = self._references([replace(last, blocks=())])
        if last.blocks[0].kind == "contrary":
            [block] = last.blocks
            text += [" Suppose instead that ", *inner.of((block.supposed,)), *after, "."]
            return _nested(text, self._argument(block.lines, inner, depth), depth, " Then ")
        cases = [each for block in last.blocks for each in self._case(block, inner, depth + 1)]
        if last is line:
            text[-1:] = [", by cases", *after, ":"]
        else:
            text += [" The cases are these", *after, ":"]
        return _nested(text, cases, depth)

    def _argument(self, lines: Sequence[Line], scope: Scope, depth: int) -> list[Step]:
        return self._paragraphs(_worth_saying(lines), scope, depth + 1)[0]

    def _case(self, block: Block, scope: Scope, depth: int) -> list[Step]:
        if block.kind == "other case":
            return [Step("case", ("Otherwise there is nothing to show.",))]
        supposed = scope.of((block.supposed,))
        if len(
            found := self._argument(block.lines, scope, depth - 1)
        ) == 1 and not _starts_sentence(found[0]):
            return [replace(found[0], text=("If ", *supposed, ", then ", *found[0].text))]
        return _nested(["Suppose that ", *supposed, "."], found, depth)


def _starts_sentence(step: Step) -> bool:
    return isinstance(first := step.text[0], str) and first[:1].isupper()


def _nested(
    text: Sequence[str | Name | Node], below: list[Step], depth: int, joint: str = " "
) -> list[Step]:
    if len(below) == 1 and below[0].rule != "case" and (depth < _DEEPEST or not below[0].parts):
        joint = " " if _starts_sentence(below[0]) else joint
        return [Step("", (*text, joint, *below[0].text), parts=below[0].parts)]
    if depth >= _DEEPEST:
        return [Step("", tuple(text)), *below]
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
        case "approach", (bound,) if isinstance(bound, Term):
            return (
                *take,
                " as close to ",
                bound,
                " as need be, in the set that defines it, so that ",
            ), ()
        case "beside", (centre, _) if isinstance(centre, Term):
            return (*take, " as close to ", centre, " as need be, with "), ()
        case "witness", _:
            return (*take, " such that "), ()
        case "intermediate_value" | "extreme_value", _:
            return (*take, " such that "), (",", *words.reason(line))
    since = ("As ", all_of(line.since), ", there") if line.since else ("There",)
    some = " are typical " if line.points[1:] else " is a typical "
    return (*since, some, *variables(line.points), " such that "), ()


def _of_a_bound(line: Line) -> Prose:
    inside = (x for each in (line.statement, *line.facts[1:]) for x in walk(each))
    bound = next(each for each in inside if isinstance(each, Sup | Inf))
    if line.rule == "bound":
        return (" by the definition of ", bound)
    return (" by continuity, since that holds all through the set that defines ", bound)


def _is_long(line: Line) -> bool:
    """Whether its argument has to be shown, and can't be given as a reason."""
    inner = list(every_line([line]))
    if not line.blocks:
        return False
    if any(block.kind not in ("let", "suppose") for each in inner for block in each.blocks):
        return True
    leaves = _worth_saying([each for each in inner if not each.blocks])
    is_read = any(x.since or not isinstance(x.reads, Truth) for x in leaves)
    if any(x.points or x.otherwise for x in leaves) or (is_read and len(leaves) > 1):
        return True
    reasoned = [x for x in leaves if x.rule not in ("", "together")]
    return len(reasoned) > 1 or (len(leaves) > 1 and any(x.rule != "instance" for x in reasoned))


def _is_idle(line: Line) -> bool:
    return (
        line.rule in ("", "together")
        and all(map(is_finiteness, conjuncts(line.statement)))
        and not line.blocks
    )


def _worth_saying(lines: Sequence[Line]) -> list[Line]:
    """Without lines that only repeat others, or that state a plain identity between integrands."""
    kept: list[Line] = []
    for line in lines:
        said = {x for each in kept for x in conjuncts(each.statement)}
        news = [x for x in conjuncts(line.statement) if x not in said and not is_finiteness(x)]
        if line.rule in ("linearity", "typical"):
            plain = [x for x in kept if x.statement in line.cites and _is_plain(x, line)]
            kept = [x for x in kept if x not in plain]
            line = replace(line, rule="pointwise") if plain and line.rule == "typical" else line
        is_bare = line.rule in ("", "together") and not (line.blocks or line.points)
        if is_bare and kept and _is_restated(kept[-1], line):
            kept[-1] = replace(kept[-1], statement=line.statement, also=kept[-1].statement)
        elif not (is_bare and kept and (not news or (line.rule and line is lines[-1]))):
            kept += [line] * (line.statement != TRUE or bool(mentioned(lines) & {*line.points}))
    return [x for x in kept if not _is_idle(x)] or kept


def _is_restated(first: Line, second: Line) -> bool:
    is_plain = not (first.points or first.otherwise or first.blocks or second.by_formula)
    return is_plain and second.reads == TRUE and are_same(first.statement, second.statement)


def _is_plain(pointwise: Line, user: Line) -> bool:
    inner = list(every_line([pointwise]))
    is_bare = (
        isinstance(pointwise.statement, Forall)
        and len(inner) == 2
        and not inner[1].rule
        and not inner[1].since
    )
    is_cited = any(
        isinstance(x, Forall) or any(isinstance(y, Mean) for y in walk(x))
        for x in cited([pointwise])
    )
    return (
        is_bare and not is_cited and (user.rule == "linearity" or bool(tests(inner[1].statement)))
    )


def _grouped(lines: Sequence[Line], most: int = _MOST_CLAUSES) -> Iterator[list[Line]]:
    """A line with an argument stands alone, and a few of the others go together."""
    group: list[Line] = []
    for line in lines:
        reasons = (
            sum(a.rule != b.rule or not a.rule for a, b in zip(group, group[1:], strict=False)) + 1
        )
        is_last = line is lines[-1] or bool(
            group and line.rule and line.rule == group[-1].rule and len(group) < 2 * most
        )
        is_full = (reasons >= most or len(group) >= 2 * most) and not is_last
        if group and (
            _is_long(line) or _is_long(group[0]) or is_full or (line.points and len(group) > 1)
        ):
            yield group
            group = []
        group.append(line)
    yield from filter(None, [group])


def _merged(clauses: Sequence[Clause]) -> list[Clause]:
    merged: list[Clause] = []
    for each in clauses:
        last = merged[-1] if merged else None
        is_simple = not any(
            isinstance(x, Forall | Implies)
            for c in (last, each)
            if c
            for x in conjuncts(c.statement)
        )
        if (
            last
            and is_simple
            and each.reason == last.reason
            and each.reason != ("",)
            and any(each.reason)
            and not (last.lead or each.lead)
        ):
            merged[-1] = replace(last, statement=all_of([last.statement, each.statement]))
        else:
            merged.append(each)
    return merged


def _sentences(clauses: Sequence[Clause]) -> Prose:
    text: list[str | Name | Node] = []
    joint = ""
    for index, each in enumerate(clauses):
        if each.statement == FALSE and index:
            text += [
                ", which is impossible" if not any(each.reason) else ". That is impossible",
                *each.reason,
            ]
            continue
        if not index:
            joint = ""
        elif each.lead:
            joint = ". "
        elif clauses[index - 1].lead:
            joint = ". Then "
        elif each.follows or (index == len(clauses) - 1 and not any(each.reason[:1])):
            joint = (
                ". Hence "
                if joint in (", so ", ", and ")
                or any(clauses[index - 1].reason[:1])
                and len(clauses[index - 1].reason) > 4
                else ", so "
            )
        else:
            joint = ". Also, " if joint in (", so ", ", and ") else ", and "
        text += [joint, *each.lead, each.statement, *each.reason]
    return (*filter(None, text), ".")
