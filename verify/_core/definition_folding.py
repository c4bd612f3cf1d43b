"""Recognise a claim's definitions in a lowered tree, so that output can say `G(t)` again."""

from collections.abc import Sequence
from typing import Any

from verify._core.build import add
from verify._core.claim import Label
from verify._core.terms import Add, Apply, If, Node, Statement, Term, Undefined, Var
from verify._core.tree import N, binding, children, free, rebuild, size, substitute


def fold(node: N, labels: Sequence[Label]) -> N:
    """The tree with each measure replaced by `Apply(name, arguments)`. It is for display only."""
    measures = [label for label in labels if isinstance(label.body, Term) and size(label.body) > 1]
    folded: N = _fold(node, sorted(measures, key=lambda label: -size(label.body)))
    return folded


def _fold(node: Node, labels: Sequence[Label]) -> Any:
    if isinstance(node, Statement):
        parts = [_fold(part, labels) for part in children(node)]
        return rebuild(node, parts) if parts else node
    node = _unguarded(node)
    for label in labels:
        found: dict[str, Term] = {}
        if _matches(label.body, node, label.arguments, found) and len(found) == len(
            label.arguments
        ):
            return Apply(label.name, tuple(_fold(found[name], labels) for name in label.arguments))
    if isinstance(node, Add) and (shorter := _fold_run(node, labels)):
        return shorter
    parts = [_fold(part, labels) for part in children(node)]
    return rebuild(node, parts) if parts else node


def _fold_run(total: Add, labels: Sequence[Label]) -> Any:
    """Sums are flat, so a measure that is itself a sum may be a run of a longer one's terms."""
    for width in sorted({len(each.body.terms) for each in labels if isinstance(each.body, Add)}):
        for start in range(len(total.terms) - width + 1 if width < len(total.terms) else 0):
            run = _fold(Add(total.terms[start : start + width]), labels)
            if isinstance(run, Apply):
                before, after = total.terms[:start], total.terms[start + width :]
                return _fold(add(*before, run, *after), labels)
    return None


def _unguarded(node: Node) -> Node:
    """Hide the test that a threshold is in range."""
    return node.then if isinstance(node, If) and isinstance(node.otherwise, Undefined) else node


def _matches(pattern: Node, node: Node, holes: Sequence[str], found: dict[str, Term]) -> bool:
    if isinstance(pattern, Var) and pattern.name in holes and isinstance(node, Term):
        return found.setdefault(pattern.name, node) == node
    pattern, node = _unguarded(pattern), _unguarded(node)
    expected, given = children(pattern), children(node)
    if type(pattern) is not type(node) or len(expected) != len(given):
        return False
    if not expected or _plain_fields(pattern) != _plain_fields(node):
        return pattern == node
    (names, scope), (theirs, _) = binding(pattern), binding(node)
    if len(names) != len(theirs):
        return False
    marks = [Var(f"#{size(pattern)}.{index}") for index in range(len(names))]
    ours, others = dict(zip(names, marks, strict=True)), dict(zip(theirs, marks, strict=True))
    for index, (left, right) in enumerate(zip(expected, given, strict=True)):
        if index < scope:
            left, right = substitute(left, ours), substitute(right, others)
        if not _matches(left, right, holes, found):
            return False
    return not any(mark.name in free(value) for mark in marks for value in found.values())


def _plain_fields(node: Node) -> list[object]:
    fields = zip(node.__match_args__, node.fields, strict=True)
    return [value for name, value in fields if isinstance(value, str | bool) and name != "variable"]
