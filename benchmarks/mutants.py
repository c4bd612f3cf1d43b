"""Claims to attack the prover and to measure the search with: mutants of a claim, and random ones.

Nothing says whether a mutant is true. Most are false, and some only narrowly.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import count

from verify._core import terms
from verify._core.build import ONE, L, T, conjuncts, div, mul, num, power, sub
from verify._core.claim import Claim, Hints, Named
from verify._core.errors import InputError
from verify._core.printing import show
from verify._core.terms import Node, Relation, Statement
from verify._core.tree import children, rebuild, rewrite
from verify._language import from_document

Change = Callable[[Node], Iterator[Node]]

_UNBOUNDED_COST = sub(div(ONE, power(L, num(2))), div(ONE, power(T, num(2))))
_NEIGHBOURS: dict[Relation, tuple[Relation, ...]] = {
    "<": ("<=",),
    "<=": ("<", "=="),
    "==": ("<",),
    "!=": ("<",),
}


def mutants(claim: Claim) -> Iterator[Claim]:
    """Claims with one conclusion each, which differ from this one by one small change."""
    plain = replace(claim, witness=None, hints=Hints(), expect="holds")
    for conclusion in claim.conclusions:
        single = replace(plain, conclusions=(conclusion,))
        for index, (kind, mutant) in enumerate(_mutations(single)):
            yield replace(mutant, name=f"{claim.name}/{conclusion.name}/{index} ({kind})")


def _mutations(claim: Claim) -> Iterator[tuple[str, Claim]]:
    def stated(named: Named, statement: Node) -> Named:
        assert isinstance(statement, Statement)
        return Named(named.name, show(statement), statement)

    (conclusion,) = claim.conclusions
    for kind, change in _CHANGES.items():
        for statement in _once(conclusion.statement, change):
            yield kind, replace(claim, conclusions=(stated(conclusion, statement),))
    for index, assumption in enumerate(claim.assumptions):
        before, after = claim.assumptions[:index], claim.assumptions[index + 1 :]
        yield f"no {assumption.name}", replace(claim, assumptions=(*before, *after))
        parts = conjuncts(assumption.statement)
        for dropped in parts if len(parts) > 1 else ():
            rest = (stated(assumption, part) for part in parts if part is not dropped)
            named = (replace(each, name=f"{each.name}_{n}") for n, each in enumerate(rest))
            yield (
                f"less of {assumption.name}",
                replace(claim, assumptions=(*before, *named, *after)),
            )
        for statement in _once(assumption.statement, _weakened, ranges=False):
            changed = (*before, stated(assumption, statement), *after)
            yield f"weaker {assumption.name}", replace(claim, assumptions=changed)
    for ranges in _once(claim.ranges, _weakened):
        assert isinstance(ranges, Statement)
        yield "closed parameter range", replace(claim, ranges=ranges)
    swapped = rewrite(conclusion.statement, lambda node: _swapped(claim, node))
    if swapped != conclusion.statement:
        yield "swapped groups", replace(claim, conclusions=(stated(conclusion, swapped),))
    if claim.model.costs.get("", ONE) is None:
        costs = {**claim.model.costs, "": _UNBOUNDED_COST}
        yield "unbounded cost", replace(claim, model=replace(claim.model, costs=costs))


def _once(node: Node, change: Change, *, ranges: bool = True) -> Iterator[Node]:
    """Each tree that one application of `change` makes. Integrands are left as they are."""
    yield from change(node)
    parts = () if isinstance(node, terms.Mean | terms.Sup | terms.Inf) else children(node)
    skipped = isinstance(node, terms.Forall | terms.Exists) and not ranges
    for index, part in enumerate(parts):
        for changed in () if skipped and not index else _once(part, change, ranges=ranges):
            yield rebuild(node, [*parts[:index], changed, *parts[index + 1 :]])


def _flipped(node: Node) -> Iterator[Node]:
    if isinstance(node, terms.Forall):
        for body in _once(node.body, _reversed, ranges=False):
            yield rebuild(node, [node.range, body])


def _reversed(node: Node) -> Iterator[Node]:
    if isinstance(node, terms.Compare) and node.relation in ("<", "<="):
        yield terms.Compare(node.relation, node.right, node.left)


def _tightened(node: Node) -> Iterator[Node]:
    """In a range, `<` to `<=` closes it; in a body, `<=` to `<` asks for more."""
    if isinstance(node, terms.Compare):
        yield from (
            terms.Compare(each, node.left, node.right) for each in _NEIGHBOURS[node.relation]
        )


def _weakened(node: Node) -> Iterator[Node]:
    if isinstance(node, terms.Compare) and node.relation == "<":
        yield terms.Compare("<=", node.left, node.right)


def _moved(node: Node) -> Iterator[Node]:
    if isinstance(node, terms.Compare):
        for step in (Fraction(-1, 10), Fraction(1, 10)):
            if isinstance(node.left, terms.Num):
                yield replace(node, left=terms.Num(node.left.value + step))
            if isinstance(node.right, terms.Num):
                yield replace(node, right=terms.Num(node.right.value + step))


def _scaled(node: Node) -> Iterator[Node]:
    """One side of an inequality is 1% out."""
    if isinstance(node, terms.Compare) and node.relation in ("<", "<="):
        if not isinstance(node.right, terms.Num | terms.Var):
            yield replace(node, right=mul(num(99, 100), node.right))
        elif not isinstance(node.left, terms.Num | terms.Var):
            yield replace(node, left=mul(num(101, 100), node.left))


def _swapped(claim: Claim, node: Node) -> Node:
    other = {"a": "b", "b": "a"}
    if isinstance(node, terms.Mean) and other.get(node.law) in claim.model.populations:
        return replace(node, law=other[node.law])
    if isinstance(node, terms.Cost) and other.get(node.owner) in claim.model.costs:
        return replace(node, owner=other[node.owner])
    return node


_CHANGES: dict[str, Change] = {
    "flipped": _flipped,
    "tightened": _tightened,
    "moved": _moved,
    "scaled": _scaled,
}

_ONE_GROUP = (
    "outcome_monotonic", "positive_cost", "cost_falls_with_l", "cost_rises_with_t",
    "continuous(c)", "likelihood_condition", "full_support", "atomless", "c(1/2, 1) >= 1",
)  # fmt: skip
_ORDERS = (
    "disadvantaged_in_features", "first_order_dominance", "second_order_dominance",
    "forall 0 <= x <= 1: F_all_b(x) >= F_all_a(x)",
)  # fmt: skip
_COSTS = (
    "t - l", "(t - l)^2", "1/2 + t - l", "1/l^2 - 1/t^2", "min(4*(t - l), 1)", "t*(t - l)/l",
    "1 if t > 1/2 else 0",
)  # fmt: skip
_INTEGRANDS = (
    "c(l, {t})", "c(l, {t})^2", "min(c(l, {t}), 1)", "max(1 - c(l, {t}), 0)", "l*c(l, {t})",
    "1 if c(l, {t}) <= 1 else 0", "1 if l < {t} else 0", "1 if l <= {t} else 0",
    "y if c(l, {t}) < 1 else 1 - y", "1/c(l, {t})", "{t}/l^2", "max({t} - l, 0)", "l", "1 - y",
)  # fmt: skip
_RANGES = ("0 <= t < u <= 1", "0 < t < u < 1", "0 < t <= u <= 1", "1/2 <= t < u <= 1")
_RELATIONS = ("<", "<=", "<=", "<=", ">=", ">", "==", "!=")


def random_claims(seed: int) -> Iterator[Claim]:
    """Endless well-formed claims. Most compare one measure at two thresholds or in two groups."""
    draw = random.Random(seed)
    for index in count():
        try:
            claim = from_document(_document(draw))
        except InputError:
            continue
        yield replace(claim, name=f"random/{seed}/{index}")


def _document(draw: random.Random) -> dict[str, object]:
    groups = ("_a", "_b") if draw.random() < 0.4 else ("", "")
    assumed = [
        each for each in _ONE_GROUP if draw.random() < (0.7 if each == _ONE_GROUP[0] else 0.2)
    ]
    assumed += [draw.choice(_ORDERS)] if groups[0] else []
    body = _comparison(draw, groups)
    if draw.random() < 0.25:
        body = f"{_comparison(draw, groups)} implies {body}"
    limits = draw.choice(_RANGES) if "u" in body.replace("tau", "") else "0 < t <= 1"
    document: dict[str, object] = {
        "assume": {f"given_{n}": text for n, text in enumerate(assumed)},
        "conclude": {"claimed": f"forall {limits}: {body}"},
    }
    return document | ({"cost": draw.choice(_COSTS)} if draw.random() < 0.25 else {})


def _comparison(draw: random.Random, groups: tuple[str, str]) -> str:
    def measure() -> str:
        if draw.random() < 0.4:
            return draw.choice(("B", "U", "S", "F", "B_all")) + "{g}({t})"
        return f"{draw.choice(('E', 'E_pos'))}{{g}}({draw.choice(_INTEGRANDS)})"

    first = measure()
    if draw.random() < 0.2:
        first = f"{first} {draw.choice('+-*/')} {measure()}"
    second = draw.choices([first, measure(), draw.choice(("0", "1"))], [7, 1, 2])[0]
    other = draw.choice(("t", "t", "u") if groups[0] else ("u", "u", "u", "1/2", "tau_star"))
    left, right = first.format(g=groups[0], t="t"), second.format(g=groups[1], t=other)
    return f"{left} {draw.choice(_RELATIONS)} {right}"
