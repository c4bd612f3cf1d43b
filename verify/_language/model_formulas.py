"""Lowering the formulas of a model, and its payoffs and rates.

Any formula may use a payoff or a rate, directly or through `tau_0`. So those are lowered when they
are first needed, and the order of the keys doesn't matter.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from verify._core.build import ONE, ZERO, L, T, all_of, compare
from verify._core.errors import InputError, Place
from verify._core.evidence import Holds
from verify._core.terms import Apply, Cost, Forall, Mean, Rate, Statement, Term, Var
from verify._core.tree import free, substitute, walk
from verify._language import lower
from verify._language.parser import parse
from verify._language.scope import Callee, Meaning, Person, Scope, Setting


def formula(
    setting: Setting,
    place: Place,
    local: Mapping[str, Meaning] | None = None,
) -> Term:
    """A part of a model, which may depend on neither its laws nor its costs."""
    scope = Scope(setting, place, local or {})
    return plain(lower.term(scope, parse(place.text, place)), place)


def cost_formula(setting: Setting, place: Place, others: tuple[str, ...]) -> Term:
    """A formula in `l`, `t` and the traits, which may call the `others` costs."""
    scope = Scope(setting, place, {L.name: L, T.name: T})
    if setting.traits:
        own = {name: Var(name) for name in setting.traits}
        people = dict.fromkeys(["l", "t", *own], Person("", own))
        scope = replace(scope, narrowed=scope.context.in_cost(), traits=own, people=people)
    return plain(lower.term(scope, parse(place.text, place)), place, others)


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


def may_vanish(setting: Setting, group: str) -> bool:
    """Whether the group's rate may be 0 for someone. One that calls an unknown function can't."""
    if setting.data:
        return True
    if (found := rate(setting, group)) not in setting.vanishing:
        context, functions = setting.context, setting.context.model.functions
        called = (functions.get(x.name) for x in walk(found) if isinstance(x, Apply))
        positive = Forall((L.name,), setting.span.has_people_at(L), compare("<", ZERO, found))
        setting.vanishing[found] = not (
            any(each is None or each.body is None for each in called)
            or context.with_person(L.name).is_positive(found)
            or always(setting, positive)
        )
    return setting.vanishing[found]


def may_lack_positives(setting: Setting, group: str) -> bool:
    own = setting.groups[group]
    law = setting.context.model.populations.get(own.law)
    return may_vanish(setting, group) and not (law and law.of_positives and own.same is None)


def always(setting: Setting, statement: Statement) -> bool:
    """Whether it certainly holds, for all values of the parameters."""
    from verify._evaluate import decide

    context = setting.context
    model = replace(context.model, costs={}, populations={}, trait_costs={})
    for name in {each.name for each in walk(statement) if isinstance(each, Apply)}:
        function = model.functions.get(name)
        if not function or not function.body or free(function.body) - {*function.arguments}:
            return False
    if names := free(statement):
        bounds = all_of(each for each in context.facts if free(each) <= names)
        statement = Forall(tuple(sorted(names)), bounds, statement)
    return isinstance(decide(statement, model, quick=True), Holds)


def _lowered(setting: Setting, key: str, local: Mapping[str, Meaning]) -> Term:
    found = setting.parts[key]
    if isinstance(found, InputError):
        raise found
    if isinstance(found, Place):
        setting.parts[key] = InputError("it refers to itself, directly or through a name", found)
        found = setting.parts[key] = formula(setting, found, local)
    return found
