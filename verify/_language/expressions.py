"""Further expressions in a lowered claim's scope, as `verify eval` takes them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from verify._core.claim import Claim
from verify._core.errors import InputError, Place, suggestion
from verify._core.names import PAIR
from verify._core.terms import Node, Term, Var
from verify._core.tree import free, thresholds_in
from verify._language import features, groups, lower, syntax
from verify._language.binders import refuse_near_miss
from verify._language.claims import lowered, setting_of
from verify._language.intervals import ANYWHERE
from verify._language.likely_mistakes import refuse_outside_span
from verify._language.parser import parse
from verify._language.scope import Callee, Hole, NeedsGroupsError, Point, Scope, Setting
from verify._language.statistics import STATISTICS

_V = TypeVar("_V")


def expression(claim: Claim, text: str, values: Mapping[str, Term] | None = None) -> Node:
    """Lower an expression or a statement. Unbound names take `values`, or else stay free, and those
    of them that are thresholds lie in the span."""
    found = _expression(claim, text, values, {"l", "t"})
    more = set(thresholds_in(found, claim.parameters)) - {"l", "t"}
    return _expression(claim, text, values, {"l", "t", *more}) if more else found


def _expression(
    claim: Claim, text: str, values: Mapping[str, Term] | None, thresholds: set[str]
) -> Node:
    setting = setting_of(claim)
    place = Place(key=text if len(text) < 60 else "expression", text=text)
    tree = parse(text, place)
    scope = Scope(setting, place)
    # Where no group is wanted as a value, a and b are free variables like any others.
    numbers = () if groups.has_group_values(setting, tree) else PAIR
    for name in _free_names(setting, tree, frozenset()):
        if name.name in setting.named_groups and name.name not in numbers:
            continue
        refuse_near_miss(scope, name, "give it another name")
        extent = scope.context.span if name.name in thresholds else ANYWHERE
        inner = replace(scope, narrowed=scope.context.binding(name.name, extent))
        scope = inner.let({name.name: (values or {}).get(name.name, Var(name.name))})
    try:
        found = lower.meaning(scope, tree)
    except NeedsGroupsError:
        raise scope.error(f"it needs two groups, and {claim.source.file} has one") from None
    if isinstance(found, Callee) and found.arity == 1:
        return expression(claim, f"{text}(t)", values)
    found = found.label if isinstance(found, Point) else found
    node = found if isinstance(found, Node) else lower.as_term(scope, found, tree)
    refuse_outside_span(node, scope.context, Place(key=place.key))
    return features.written_out(node, setting)


def _free_names(
    setting: Setting, node: syntax.Syntax, bound: frozenset[str]
) -> Iterator[syntax.Name]:
    """Bare names that nothing defines and no binder around them would bind."""
    match node:
        case syntax.Name(_, name) if name not in bound:
            endings = {each: Hole(each) for each in bound}
            known = lower.spelling(Scope(setting, Place(), endings), name)
            if not lower.resolve(setting, known, False):
                yield node
        case syntax.Bounded(_, _, ranges) | syntax.Quantifier(_, _, ranges):
            inner = (part for each in ranges for part in (each, *syntax.parts(each)))
            bound |= {part.name for part in inner if isinstance(part, syntax.Name)}
        case syntax.Call(_, "integral" | "sum", (body, syntax.Name(_, variable), *ends)):
            yield from _free_names(setting, body, bound | {variable})
            yield from (name for end in ends for name in _free_names(setting, end, bound))
            return
        case syntax.Call(_, name) if name.split("_")[0] in STATISTICS and not setting.own(name):
            bound |= {"l", "ℓ", "y", "person"}
    for part in syntax.parts(node):
        yield from _free_names(setting, part, bound)


def settable(
    values: Mapping[str, _V], claims: Sequence[Claim], texts: Sequence[str] = ()
) -> dict[str, _V]:
    """The values, each of which must be for a parameter or a free variable of an expression."""
    known = {name for claim in claims for name in claim.parameters}
    known.update(*(free(expression(claim, text)) for claim in claims for text in texts))
    found: dict[str, _V] = {}
    for written, value in values.items():
        if (name := syntax.spelt(written)) in found:
            raise InputError(f"{name} is set twice")
        if name not in known:
            what = "parameter or free variable" if texts else "parameter"
            raise InputError(f"there is no {what} {name} to set.{suggestion(name, sorted(known))}")
        found[name] = value
    return found


def with_groups_for(claim: Claim, texts: Sequence[str]) -> Claim:
    """The claim, read as one of two groups if any of these expressions speaks of them."""
    try:
        for text in texts:
            expression(claim, text)
    except InputError:
        unknown_laws = all(each.law is None for each in claim.model.people.values())
        if claim.groups or not unknown_laws:
            raise
        again = lowered(claim.source, claim.name, groups=PAIR)
        return replace(again, model=replace(again.model, values=claim.model.values))
    return claim
