"""`tau_0`, the best threshold when nobody moves. builtins.toml defines it for formulas."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from verify._core import build
from verify._core.build import L
from verify._core.evidence import Holds
from verify._core.terms import Apply, Forall, Max, Min, Num, Statement, Term
from verify._core.tree import free, substitute, walk
from verify._language import lower, model_formulas
from verify._language.document import PAYOFFS
from verify._language.scope import Callee, Meaning, Scope


def tau_0(outer: Scope, ending: str) -> Meaning:
    setting, group = outer.setting, ending or outer.population
    setting.keys_relied_on.update(("rate", *PAYOFFS[1:]))
    if (key := (group, *setting.named_groups)) not in setting.tau_0:
        setting.tau_0[key] = _lowered(Scope(setting, outer.place, depth=outer.depth), group)
    return setting.tau_0[key]


def _lowered(outer: Scope, group: str) -> Meaning:
    setting = outer.setting
    if setting.data:
        penalties = [model_formulas.payoff(setting, name) for name in PAYOFFS[1:]]
        numbers = [each.value for each in penalties if isinstance(each, Num)]
        if len(numbers) < len(penalties):
            raise outer.error("with data, tau_0 needs penalties that are plain numbers")
        return build.num(setting.data.best_threshold(group, *numbers))
    scope = replace(outer, population=group, person=group)
    # Where the definition has the same value under every law, it is given without one.
    if setting.features or model_formulas.rates(setting, group) == [L]:
        return lower.lookup(scope, "_break_even")
    crosses = lower.lookup(scope, "_crosses_once")
    assert isinstance(crosses, Statement)
    return lower.lookup(scope, "_crossing" if _always(scope, crosses) else "_best_unmoved")


def extreme_rate(kind: type[Min] | type[Max], scope: Scope, _ending: str) -> Callee:
    """The lowest or the highest of the groups' rates at a point."""
    rate = reduce(kind, model_formulas.rates(scope.setting, scope.population))

    def apply(inner: Scope, arguments: Sequence[Meaning]) -> Term:
        return substitute(rate, {L.name: lower.as_term(inner, arguments[0])})

    return Callee("rate", 1, apply)


def _always(scope: Scope, statement: Statement) -> bool:
    """Whether it certainly holds, for all values of the parameters."""
    from verify._evaluate import decide

    context = scope.setting.context
    model = replace(context.model, costs={}, populations={})
    for name in {each.name for each in walk(statement) if isinstance(each, Apply)}:
        function = model.functions.get(name)
        if not function or not function.body or free(function.body) - {*function.arguments}:
            return False
    if names := free(statement):
        bounds = build.all_of(each for each in context.facts if free(each) <= names)
        statement = Forall(tuple(sorted(names)), bounds, statement)
    return isinstance(decide(statement, model, quick=True), Holds)
