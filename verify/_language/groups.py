"""A claim's groups: their names and shares, and the ranges `group(g)`, which are unrolled."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import reduce
from itertools import product

from verify._core import build
from verify._core.build import OO, TRUE, ZERO, add, choose, compare, div, neg, num, sub
from verify._core.names import PAIR, with_group
from verify._core.terms import Defined, Max, Min, Num, Statement, Term, Var
from verify._core.tree import fresh
from verify._language import lower, size_limits, syntax, traits
from verify._language.document import Section
from verify._language.model_formulas import formula
from verify._language.scope import Meaning, Member, Scope, Setting
from verify._language.syntax import Bounded, Quantifier, Syntax


def refuse_unfit_names(setting: Setting, file: Section) -> None:
    """Refuse a group whose ending would not give each name one meaning."""
    if "groups" not in file:
        return
    table, names = file.table("groups"), setting.named_groups
    if not 2 <= len(names) <= size_limits.GROUPS:
        raise file.error("groups", f"a claim has from 2 to {size_limits.GROUPS} groups, or none")
    stems = [
        x for x in (*setting.builtins, *setting.primitives) if lower.has_group_forms(setting, x)
    ]
    taken = {*setting.builtins, *setting.primitives}
    for name in names:
        if not re.fullmatch(r"[^\W_](\w*[^\W_])?", name):
            cause = "a group's name ends other names, as in B_low, so it takes only letters, digits"
            raise table.error(name, f'{cause} and _. With data, name = "..." picks its rows')
        forms = {with_group(stem, name) for stem in stems}
        if clash := sorted(forms & taken):
            raise table.error(name, f"{clash[0]} would have two meanings: rename the group")
        taken |= forms


def set_shares(setting: Setting, groups: Mapping[str, Section], *, known: bool) -> dict[str, str]:
    """Fix each group's share, and return the new parameters with their groups. Shares that are
    left out split the rest equally if the laws are `known`."""
    if setting.data:
        setting.shares = {name: num(share) for name, share in setting.data.shares.items()}
        return {}
    given = {
        name: formula(setting, section.formula("share"))
        for name, section in groups.items()
        if section.gives("share")
    }
    for name, share in given.items():
        if isinstance(share, Num) and not 0 < share.value < 1:
            raise groups[name].error("share", "a share lies strictly between 0 and 1")
    left = [name for name in groups if name not in given]
    rest = sub(build.ONE, add(*given.values()))
    if not left and any(setting.context.extent(rest)):
        raise groups[[*given][-1]].error("share", "the shares must sum to 1: leave one of them out")
    if left and isinstance(rest, Num) and rest.value <= 0:
        raise groups[[*given][-1]].error("share", f"the shares leave nothing for {left[0]}")
    unknown: dict[str, str] = {}
    if left[1:] and not (known and not any("share" in groups[name] for name in left)):
        unknown = {fresh(with_group("share", x), setting.own_names): x for x in left[:-1]}
        setting.parameters += unknown
        given |= {group: Var(name) for name, group in unknown.items()}
        left, rest = left[-1:], sub(rest, add(*map(Var, unknown)))
    setting.shares = {name: given.get(name) or div(rest, num(len(left))) for name in groups}
    return unknown


def share_ranges(setting: Setting) -> list[Statement]:
    """That each share is strictly between 0 and 1."""
    if not (others := [*setting.shares.values()][:-1]):
        return []
    return [*(compare("<", ZERO, each) for each in others), compare("<", add(*others), build.ONE)]


def share(scope: Scope, ending: str) -> Term:
    if not (group := ending or scope.person or scope.population):
        first = next(iter(scope.setting.named_groups), PAIR[0])
        raise scope.error(f"a share is a group's: write {with_group('share', first)}")
    if group not in scope.setting.shares:
        raise scope.error("a part of the model can't use a share: declare a parameter for both")
    return scope.setting.shares[group]


def has_group_values(setting: Setting, node: Syntax) -> bool:
    """Whether a formula ranges over groups, or calls a definition that takes one."""

    def takes_a_group(name: str) -> bool:
        found = setting.definitions.get(name)
        used = syntax.names(found.body) if found and found.body else ()
        return any(found and x.rpartition("_")[2] in found.arguments for x in used if "_" in x)

    return any(map(_is_range, syntax.walk(node))) or any(map(takes_a_group, syntax.names(node)))


def _is_range(item: Syntax) -> bool:
    return isinstance(item, syntax.Call) and item.name == "group"


def unrolled(
    binder: Callable[[Scope, Bounded | Quantifier], Meaning],
    scope: Scope,
    node: Bounded | Quantifier,
) -> Meaning:
    """A binder over groups, as a conjunction, a sum and so on. `binder` takes its other ranges."""
    if not any(map(_is_range, node.ranges)):
        return binder(scope, node)
    names = [_variable(scope, item) for item in node.ranges if _is_range(item)]
    others = [item for item in node.ranges if not _is_range(item)]
    tests = [x for x in others if isinstance(x, syntax.Chain) and {*x.operators} <= {"==", "!="}]
    rest = replace(node, ranges=tuple(item for item in others if item not in tests))
    if node.name not in ("forall", "exists", "maximum", "minimum", "sum"):
        raise scope.error(f"groups have no order, so {node.name} can't range over them", node)

    def each() -> Iterator[Meaning]:
        for members in product(scope.setting.named_groups, repeat=len(names)):
            inner = scope.let({x: Member(g) for x, g in zip(names, members, strict=True)})
            wanted = build.all_of(lower.statement(inner, test) for test in tests)
            if wanted not in (TRUE, build.FALSE):
                raise scope.error("a range can compare only groups with == or !=", tests[0])
            if wanted == TRUE:
                yield binder(inner, rest) if rest.ranges else lower.meaning(inner, node.body)

    if isinstance(node, Quantifier):
        parts = [lower.as_statement(scope, found, node.body) for found in each()]
        if node.name == "exists":
            return build.any_of(parts)
        return build.all_of(traits.for_every_value(scope, part) for part in parts)
    values = [lower.as_term(scope, found, node.body) for found in each()]
    if node.name == "sum":
        return add(*values)
    kind, of_none = (Max, neg(OO)) if node.name == "maximum" else (Min, OO)
    usable = [
        x if rest.ranges or scope.context.is_defined(x) else choose(Defined(x), x, of_none)
        for x in values
    ]
    return reduce(kind, usable) if usable else of_none


def _variable(scope: Scope, item: Syntax) -> str:
    match item:
        case syntax.Call(_, _, (syntax.Name(_, name),)):
            if not scope.setting.named_groups:
                cause = "the claim lists no groups: add [groups.NAME] for each, or [a] and [b]"
                raise scope.error(cause, item)
            if name in (*scope.local, *scope.setting.named_groups) or scope.setting.own(name):
                raise scope.error(f"{name} is already a name: call the variable otherwise", item)
            return name
    raise scope.error("write group(g) for each variable, as in group(g), group(h)", item)
