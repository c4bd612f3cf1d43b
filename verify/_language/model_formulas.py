"""Lowering the formulas of a model, and its payoffs and rates.

Any formula may use a payoff or a rate, directly or through `tau_0`. So those are lowered when they
are first needed, and the order of the keys doesn't matter.
"""

from collections.abc import Mapping, Sequence

from verify._core.build import ONE, L
from verify._core.errors import InputError, Place
from verify._core.terms import Cost, Mean, Rate, Term
from verify._core.tree import substitute, walk
from verify._language import lower
from verify._language.parser import parse
from verify._language.scope import Callee, Meaning, Scope, Setting


def formula(
    setting: Setting,
    place: Place,
    local: Mapping[str, Meaning] | None = None,
    costs: tuple[str, ...] = (),
) -> Term:
    """A part of a model, which may not depend on the model's laws, nor on costs but those given."""
    scope = Scope(setting, place, local or {})
    return plain(lower.term(scope, parse(place.text, place)), place, costs)


def plain(term: Term, place: Place, costs: tuple[str, ...] = ()) -> Term:
    """The term, after refusing any mean in it and any cost but those given."""
    for node in walk(term):
        if isinstance(node, Mean | Rate):
            raise InputError("a part of the model can't use a mean over the population", place)
        if isinstance(node, Cost) and node.owner not in costs:
            raise InputError(
                "it refers to itself or to a cost: only a group's cost may call c", place
            )
    return term


def payoff(setting: Setting, key: str) -> Term:
    return _lowered(setting, key, {}) if key in setting.parts else ONE


def rate(setting: Setting, group: str) -> Term:
    """A formula in `l`. In a group's own, `rate` is the top-level one, as `c` is in its cost."""
    if f"{group}.rate" not in setting.parts:
        return _lowered(setting, "rate", {"l": L}) if "rate" in setting.parts else L

    def top_level(scope: Scope, arguments: Sequence[Meaning]) -> Term:
        return substitute(rate(setting, ""), {"l": lower.as_term(scope, arguments[0])})

    local = {} if setting.own("rate") else {"rate": Callee("rate", 1, top_level)}
    return _lowered(setting, f"{group}.rate", {"l": L, **local})


def rates(setting: Setting, group: str) -> list[Term]:
    """The group's rate, or with no group the different ones that people have."""
    groups = (group,) if group else setting.named_groups or ("",)
    return list(dict.fromkeys(rate(setting, each) for each in groups))


def _lowered(setting: Setting, key: str, local: Mapping[str, Meaning]) -> Term:
    found = setting.parts[key]
    if isinstance(found, InputError):
        raise found
    if isinstance(found, Place):
        setting.parts[key] = InputError("it refers to itself, directly or through a name", found)
        found = setting.parts[key] = formula(setting, found, local)
    return found
