"""Recognise a claim's definitions in a lowered tree, so that output can say `G(t)` again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from verify._core.claim import Label
from verify._core.terms import Add, Apply, If, Mul, Node, Statement, Term, Undefined, Var
from verify._core.tree import N, binding, children, free, rebuild, rewrite, size, substitute


def fold(node: N, labels: Sequence[Label]) -> N:
    """The tree with each measure replaced by `Apply(name, arguments)`. It is for display only."""
    measures = [label for label in labels if isinstance(label.body, Term) and size(label.body) > 1]
    # Without its guard, a product joins the one around it.
    measures = [replace(x, body=rewrite(x.body, _unguarded)) for x in measures]
    folded: N = _fold(
        rewrite(node, _unguarded), sorted(measures, key=lambda label: -size(label.body))
    )
    return folded


def _fold(node: Node, labels: Sequence[Label]) -> Any:
    if isinstance(node, Statement):
        parts = [_fold(part, labels) for part in children(node)]
        return rebuild(node, parts) if parts else node
    for label in labels:
        found: dict[str, Term] = {}
        if _matches(label.body, node, label.arguments, found) and len(found) == len(
            label.arguments
        ):
            return Apply(label.name, tuple(_fold(found[name], labels) for name in label.arguments))
    if isinstance(node, Add | Mul) and (shorter := _fold_run(node, labels)):
        return shorter
    parts = [_fold(part, labels) for part in children(node)]
    return rebuild(node, parts) if parts else node


def _fold_run(whole: Add | Mul, labels: Sequence[Label]) -> Any:
    """Sums and products are flat, so a measure that is one may be a run of a longer one's parts."""
    kind, (parts,) = type(whole), whole.fields
    for width in sorted({len(children(x.body)) for x in labels if isinstance(x.body, kind)}):
        for start in range(len(parts) - width + 1 if width < len(parts) else 0):
            run = _fold(kind(parts[start : start + width]), labels)
            if isinstance(run, Apply):
                return _fold(rebuild(whole, [*parts[:start], run, *parts[start + width :]]), labels)
    return None


def _unguarded(node: Node) -> Node:
    """Hide the test that a threshold is in range."""
    return node.then if isinstance(node, If) and isinstance(node.otherwise, Undefined) else node


def _matches(pattern: Node, node: Node, holes: Sequence[str], found: dict[str, Term]) -> bool:
    if isinstance(pattern, Var) and pattern.name in holes and isinstance(node, Term):
        return found.setdefault(pattern.name, node) == node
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
