"""The formulas of a written proof: folded into the claim's names, and with names for long parts."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from verify._core.claim import Claim, Label
from verify._core.definition_folding import fold
from verify._core.evidence import ForwardProof, Prose, Step
from verify._core.printing import show
from verify._core.terms import (
    Apply,
    Call,
    Compare,
    Cost,
    If,
    Inf,
    Integral,
    Mean,
    Node,
    Num,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import binding, children, free, fresh, rebuild, size, substitute, walk
from verify._prove.forward.algebra import tidied
from verify._prove.forward.sentences import capitalised, in_words, listed

_LONG_PART, _LONG_MEAN = 26, 40
_LONG_FORMULA = 110
# The spare names are only for formulas that are too long.
_MOST_NAMES, _SPARE_NAMES = 14, 4
_LETTERS = {True: "hgfa", False: "ADHJKMNQRVWXYZ"}


def formulas(proof: ForwardProof) -> Iterator[Node]:
    def below(steps: Sequence[Step]) -> Iterator[Prose]:
        for step in steps:
            yield step.text
            yield from below(step.parts)

    for prose in (proof.recalled, proof.opening, *below(proof.steps)):
        yield from (each for each in prose if isinstance(each, Node))


def _changed(steps: Sequence[Step], change: Callable[[Prose], Prose]) -> tuple[Step, ...]:
    return tuple(replace(x, text=change(x.text), parts=_changed(x.parts, change)) for x in steps)


def typeset(
    claim: Claim,
    opening: Sequence[Prose],
    steps: Sequence[Step],
    fixed: Collection[str],
    averaged: Sequence[Term] = (),
) -> ForwardProof:
    """`fixed` are the variables that keep one meaning all through. The `averaged` get names."""
    labels = list(claim.labels)

    def worded(prose: Prose) -> Prose:
        plain = (tidied(fold(x, labels)) if isinstance(x, Node) else x for x in prose)
        return tuple(y for x in plain for y in (in_words(x) if isinstance(x, Statement) else (x,)))

    clauses = [worded(each) for each in opening]
    steps = _changed(steps, lambda text: capitalised(worded(text)))
    nodes = list(formulas(ForwardProof(sum(clauses, ()), steps)))
    recalled = definitions(nodes, labels)
    # A name can be used only once the variables in its definition are fixed.
    start = max(
        (i + 1 for i, x in enumerate(clauses) if not str(x[0]).startswith("Suppose")), default=0
    )
    nodes = list(formulas(ForwardProof(sum(clauses[start:], ()), steps)))
    taken = {*claim.names, *claim.parameters, *(each.name for each in labels), *"EPcyelt"}
    names = _Names(
        nodes,
        [*recalled],
        frozenset(fixed),
        taken | {x for n in nodes for x in _names_in(n)} | {*fixed},
    )
    for each in dict.fromkeys(averaged):
        names.add(Label(names.letter(True), ("l?",), names.short(tidied(fold(each, labels)))))
    names.shorten()

    def short(prose: Prose) -> Prose:
        return tuple(names.short(x) if isinstance(x, Node) else x for x in prose)

    put: list[Prose] = []
    if names.labels:
        restated = [(y,) for x in recalled if (y := names.short(x)) != x]
        so = (", so that ", *listed(restated)) if restated else ()
        put = [("Put ", *listed((each,) for each in names.definitions()), *so, ".")]
    sentences = [*clauses[:start], *put, *map(short, clauses[start:])]
    text = tuple(x for each in sentences for x in (" ", *each))[1:]
    return ForwardProof(
        text, _changed(steps, short), tuple(x for x in recalled if names.short(x) == x)
    )


def _names_in(node: Node) -> set[str]:
    return {*free(node), *(name for part in walk(node) for name in binding(part)[0])}


def _equation(label: Label, body: Node) -> Compare:
    assert isinstance(body, Term)
    at, taken = {}, set(free(body))
    for each in label.arguments:
        at[each] = Var(name := fresh(each.rstrip("?0123456789") or "x", taken))
        taken.add(name)
    return Compare("==", Apply(label.name, tuple(at.values())), substitute(body, at))


def definitions(nodes: Sequence[Node], labels: Sequence[Label]) -> list[Statement]:
    """Those of the measures that the formulas mention, and that their definitions do."""
    by_name, found = {each.name: each for each in labels[::-1]}, dict[str, Statement]()

    def visit(node: Node) -> None:
        for part in walk(node):
            if isinstance(part, Apply) and part.name in by_name and part.name not in found:
                label = by_name[part.name]
                smaller = [each for each in labels if size(each.body) < size(label.body)]
                found[part.name] = equation = _equation(label, tidied(fold(label.body, smaller)))
                visit(equation.right)

    for each in nodes:
        visit(each)
    return list(found.values())


@dataclass
class _Names:
    """The proof's own names, for parts that are long and repeated or that overfill a formula."""

    nodes: list[Node]
    recalled: list[Node]
    fixed: frozenset[str]
    taken: set[str]
    labels: list[Label] = field(default_factory=list)

    def letter(self, is_function: bool) -> str:
        spare = (each for each in _LETTERS[is_function] if each not in self.taken)
        return next(spare, fresh(_LETTERS[is_function][0], self.taken | {_LETTERS[is_function][0]}))

    def add(self, label: Label) -> None:
        self.taken.add(label.name)
        self.labels.append(label)

    def short(self, node: Node, start: int = 0) -> Node:
        for label in self.labels[start:]:
            node = fold(node, [label])
        return node

    def _bodies(self) -> list[Node]:
        return [self.short(each.body, index + 1) for index, each in enumerate(self.labels)]

    def definitions(self) -> list[Statement]:
        """Each after those that it uses."""
        equations = {
            x.name: _equation(x, body) for x, body in zip(self.labels, self._bodies(), strict=True)
        }
        ordered: dict[str, Statement] = {}

        def visit(name: str) -> None:
            for part in walk(equations[name].right):
                if isinstance(part, Apply) and part.name in equations and part.name != name:
                    visit(part.name)
            ordered.setdefault(name, equations[name])

        for each in equations:
            visit(each)
        return list(ordered.values())

    def shorten(self) -> None:
        while len(self.labels) < _MOST_NAMES + _SPARE_NAMES and (label := self._next()):
            self.add(label)

    def _inner(self, node: Node) -> Iterator[Term]:
        """The parts that could be named: not a name's whole body, nor its later cases."""
        is_body = node in self._bodies()
        if isinstance(node, Compare) and node.relation == "==" and isinstance(node.left, Apply):
            is_body, node = isinstance(node.right, If), node.right
        while is_body and isinstance(node, If) and isinstance(node.otherwise, If):
            node = node.otherwise
        return _parts(node, is_body)

    def _next(self) -> Label | None:
        nodes = [*map(self.short, self.nodes), *self._bodies()]
        long = [
            x for x in (*nodes, *map(self.short, self.recalled)) if len(show(x)) > _LONG_FORMULA
        ]
        groups: dict[Term, list[tuple[Term, ...]]] = {}
        for part in (x for node in nodes for x in self._inner(node)):
            if isinstance(part, If | Mean | Integral | Sup | Inf | Call) and len(
                show(part)
            ) >= _long(part):
                pattern, holes = _pattern(part)
                groups.setdefault(pattern, []).append(holes)
        repeated = [x for x, uses in groups.items() if len(uses) >= _fewest_uses(x)]
        if repeated and len(self.labels) < _MOST_NAMES:
            best = max(repeated, key=lambda x: len(groups[x]) * len(show(x)))
            return self._label(best, groups[best])
        nameable = (
            [x for x in _parts(node, True) if _LONG_PART <= len(show(x)) <= _LONG_FORMULA]
            for node in long
        )
        pieces = next(filter(None, nameable), None)
        if not pieces:
            return None
        pattern, holes = _pattern(
            max(pieces, key=lambda x: (len(show(x)) < _LONG_FORMULA - 20, len(show(x))))
        )
        return self._label(pattern, groups.get(pattern, [holes]))

    def _label(self, pattern: Term, uses: Sequence[tuple[Term, ...]]) -> Label:
        """With an argument for each hole that varies, or that has a variable which isn't fixed."""
        at: dict[str, Term] = {}
        arguments = []
        for index, values in enumerate(zip(*uses, strict=True)):
            if (
                len(set(values)) == 1
                and free(values[0]) <= self.fixed
                and not self._is_recalled(pattern, values[0])
            ):
                at[f"?{index}"] = values[0]
            else:
                names = [x.name for x in values if isinstance(x, Var)]
                name = "l" if "l" in names else names[0] if names else "t"
                arguments.append(f"{name.split('_')[0]}?{index}")
                at[f"?{index}"] = Var(arguments[-1])
        arguments.sort(key=lambda each: not each.startswith("l?"))
        is_function = any(each.startswith(("l?", "p?", "k?")) for each in arguments)
        return Label(self.letter(is_function), tuple(arguments), substitute(pattern, at))

    def _is_recalled(self, pattern: Term, value: Term) -> bool:
        """Whether a definition has the pattern too, with an argument of its own in this place."""
        for each in self.recalled:
            for part in _parts(self.short(each), False):
                found, holes = _pattern(part) if type(part) is type(pattern) else (None, ())
                if found == pattern and (
                    value not in holes
                    or (
                        isinstance(value, Var)
                        and value in getattr(getattr(each, "left", None), "arguments", ())
                    )
                ):
                    return True
        return False


def _fewest_uses(part: Term) -> int:
    """Cases are too tall for a line of text, so they get a name even for one use."""
    if isinstance(part, If) and not isinstance(part.then, Num):
        return 1
    return 2 + (len(show(part)) < 2 * _long(part))


def _long(part: Term) -> int:
    """The length from which a term is worth a name."""
    has_cases = isinstance(part, If) and not isinstance(part.then, Num)
    return 0 if has_cases or isinstance(part, Sup | Inf) else _LONG_MEAN


def _parts(node: Node, is_body: bool) -> Iterator[Term]:
    """Each occurrence of a term inside the node, and the node itself unless it is a name's body."""
    if isinstance(node, Term) and not is_body:
        yield node
    for each in children(node):
        yield from _parts(each, False)


def _pattern(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """The term with a hole for each variable and each cost's threshold, and what was in them."""
    names = free(term)
    thresholds = {x.t for x in walk(term) if isinstance(x, Cost) and free(x.t) <= names}
    holes: list[Term] = []

    def hole(value: Term) -> Term:
        holes.extend([value] * (value not in holes))
        return Var(f"?{holes.index(value)}")

    def visit(node: Node, bound: frozenset[str]) -> Node:
        if (
            isinstance(node, Term)
            and free(node).isdisjoint(bound)
            and (isinstance(node, Var) or (node in thresholds and not isinstance(node, Num)))
        ):
            return hole(node)
        if isinstance(node, Cost) and isinstance(node.t, Num):
            l = visit(node.l, bound)
            assert isinstance(l, Term)
            return Cost(node.owner, l, hole(node.t))
        own, scope = binding(node)
        parts = [
            visit(x, bound.union(own) if i < scope else bound) for i, x in enumerate(children(node))
        ]
        return rebuild(node, parts) if parts else node

    pattern = visit(term, frozenset())
    assert isinstance(pattern, Term)
    return pattern, tuple(holes)
