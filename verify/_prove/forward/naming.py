"""The names that a reader sees for the points which a proof chooses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from verify._core.evidence import Prose
from verify._core.terms import (
    Exists,
    Forall,
    Node,
    Term,
    Var,
)
from verify._core.tree import free, fresh, rewrite, substitute, walk
from verify._prove.forward.pool import stem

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
