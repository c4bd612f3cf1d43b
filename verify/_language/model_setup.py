"""Lowering a claim file's declarations and model keys to a `Model` and a `Setting`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import TYPE_CHECKING

from verify._core import build
from verify._core.build import ONE, ZERO, L, compare
from verify._core.claim import Domain
from verify._core.errors import InputError, Place
from verify._core.model import (
    LINE,
    UNIT_SPAN,
    FeatureSpace,
    Function,
    Mixture,
    Model,
    Population,
    Span,
)
from verify._core.names import split_group, trait_law, with_key
from verify._core.terms import Apply, Cost, Mean, Num, Statement
from verify._core.tree import walk
from verify._language import features, lower, size_limits, syntax, traits
from verify._language.binders import (
    BINDERS,
    CONSTANTS,
    candidates,
    is_chain_of_inequalities,
    without_constants,
)
from verify._language.document import LAW_KEYS, PAYOFFS, Section
from verify._language.domains import stated
from verify._language.groups import refuse_unfit_names, set_shares, share_ranges
from verify._language.likely_mistakes import calls
from verify._language.model_formulas import cost_formula, formula, may_vanish, payoff, plain, rate
from verify._language.parser import parse, parse_definition, parse_ranges
from verify._language.primitives import PRIMITIVES
from verify._language.range_analysis import RangeContext
from verify._language.scope import Group, Scope, Setting, Vocabulary, builtin_definitions

if TYPE_CHECKING:
    from verify._language.tables import Data


from verify._language.written_laws import mixture


@dataclass(frozen=True)
class Setup:
    setting: Setting
    model: Model
    ranges: Statement
    shares: Mapping[str, str]


def set_up(
    file: Section, groups: dict[str, Section], data: "Data | None", domains: Mapping[str, Domain]
) -> Setup:
    context = RangeContext(
        Model({}, {}, span=Span(*data.span, is_closed=True) if data else span_of(file))
    )
    owners = dict.fromkeys(["", *groups], Group())
    setting = Setting(_vocabulary, owners, context, data)
    setting.warnings += data.warnings if data else ()
    unknown_rates = _enter_parts(setting, file, groups)
    if "features" in file:
        features.prepare(setting, file)
    refuse_unfit_names(setting, file)
    _declare_traits(setting, file, groups)
    ranges = _declare(setting, file)
    setting.domains = {**stated(setting, file.table("domains")), **domains}
    ranges += _payoffs(setting, file)
    functions = {name: _function(setting, each) for name, each in setting.functions.items()}
    if "rate" in functions.keys() & unknown_rates:
        raise file.error("rate", "a declared function is called rate too: rename it")
    functions |= dict.fromkeys(unknown_rates, Function((L.name,)))
    probabilities = frozenset(unknown_rates if setting.features is None else [features.LIKELIHOOD])
    model, shares = replace(context.model, functions=functions), {}
    setting.context = replace(setting.context, model=model, probabilities=probabilities)
    if setting.features is not None:
        model = features.model(setting, functions)
    else:
        of_traits = _trait_laws(setting, {"": file, **groups})
        setting.context = replace(setting.context, model=replace(model, populations=of_traits))
        model, people = _with_costs(setting, file, groups), _populations(setting, file, groups)
        model = replace(model, populations={**people, **of_traits})
        known = all(each.law is not None for each in people.values())
        shares = set_shares(setting, groups, known=known) if groups else {}
    ranges += (of_shares := share_ranges(setting))
    setting.context = replace(setting.context.assuming(build.all_of(of_shares)), model=model)
    return Setup(setting, model, build.all_of(ranges), shares)


@lru_cache(maxsize=8)
def _vocabulary(space: FeatureSpace | None, has_data: bool) -> Vocabulary:
    definitions = {
        **builtin_definitions("general"),
        **(builtin_definitions("data") if has_data else {}),
    }
    general = Vocabulary(PRIMITIVES, BINDERS, definitions)
    return general if space is None else features.vocabulary(general, space)


def _enter_parts(setting: Setting, file: Section, groups: dict[str, Section]) -> list[str]:
    """Enter the payoffs and rates, and return the unknown rates: functions named for their keys."""
    setting.parts |= {key: file.formula(key) for key in PAYOFFS if key in file}
    built_on = any(calls(each, "rate", "rate") for each in groups.values())
    setting.states_top_level_rate = "rate" in file or built_on
    unknown = []
    for group, section in {"": file, **groups}.items():
        key = with_key("rate", group)
        if section.gives("rate"):
            setting.parts[key] = section.formula("rate")
        elif "rate" in section:
            setting.parts[key] = Apply(key, (L,))
            unknown.append(key)
    return unknown


def _claim_name(setting: Setting, name: str, place: Place) -> None:
    if name in ("l", "t", "y"):
        raise InputError(
            f"{name} can't be declared: l, t and y name a person and a threshold", place
        )
    if setting.own(name):
        raise InputError(f"{name} is declared twice", place)
    if setting.built_in(name):
        setting.warnings.append(f"the claim's own {name} hides the built-in {name}")


def _declare(setting: Setting, file: Section) -> list[Statement]:
    """Enter the claim's own names, and return the parameters' ranges."""
    for key, known in (("define", setting.definitions), ("functions", setting.functions)):
        for place in file.formulas(key):
            found = parse_definition(place.text, place)
            if found.body is None if key == "define" else not found.arguments:
                form = "C(t) = E_pos(c(l, t))" if key == "define" else "phi(x)"
                raise InputError(f"write it in the form {form}", place)
            _claim_name(setting, found.name, place)
            known[found.name] = found
    written = [
        (x, place) for place in file.formulas("parameters") for x in parse_ranges(place.text, place)
    ]
    for tree, place in written:
        for name in _new_parameters(setting, tree, place):
            _claim_name(setting, name, place)
            setting.parameters.append(name)
            setting.context = setting.context.binding(name)
    ranges: list[Statement] = []
    for tree, place in written:
        if not isinstance(tree, syntax.Name):
            ranges += build.conjuncts(lower.statement(Scope(setting, place), tree))
            if any(isinstance(each, Mean | Cost | Apply) for each in walk(build.all_of(ranges))):
                raise InputError(
                    "a parameter's range can't depend on the model: use [assume]", place
                )
    setting.context = setting.context.assuming(build.all_of(ranges))
    return ranges


def _new_parameters(setting: Setting, tree: syntax.Syntax, place: Place) -> list[str]:
    if isinstance(tree, syntax.Chain) and is_chain_of_inequalities(tree):
        operands = candidates(tree)
    elif isinstance(tree, syntax.Name):
        operands = (tree,)
    else:
        cause = "a parameter's range is a chain of inequalities, such as 0 < p < q <= 1"
        raise InputError(f"{cause}; to fix a value, use define", place)
    bare = [each.name for each in operands if isinstance(each, syntax.Name)]
    unbound = [name for name in dict.fromkeys(bare) if not setting.own(name)]
    new = [name for name in unbound if not _is_constant(name)]
    new = without_constants(Scope(setting, place), new, [tree])
    if new or not {*setting.parameters}.isdisjoint(syntax.names(tree)):
        return new
    if hidden := [name for name in unbound if name not in ("lo", "hi", "oo")]:
        return hidden
    raise InputError("this range binds no parameter", place)


def _is_constant(name: str) -> bool:
    return name in CONSTANTS or split_group(name)[0] in CONSTANTS[4:]


def _payoffs(setting: Setting, file: Section) -> Iterator[Statement]:
    for key in PAYOFFS:
        if key in file:
            if (positive := compare("<", ZERO, payoff(setting, key))) == build.FALSE:
                raise file.error(key, "it must be positive")
            yield positive


def _function(setting: Setting, declared: syntax.Definition) -> Function:
    if declared.body is None:
        return Function(declared.arguments)
    scope, variables = Scope(setting, declared.place), []
    for name in declared.arguments:
        scope, variable = scope.bind(name)
        variables.append(variable)
    body = plain(lower.term(scope, declared.body), declared.place)
    if any(isinstance(node, Apply) for node in walk(body)):
        raise InputError(
            "a declared function can't call itself or another: use define", declared.place
        )
    return Function(tuple(variables), body)


def _with_costs(setting: Setting, file: Section, groups: dict[str, Section]) -> Model:
    for name, section in groups.items():
        setting.groups[name] = replace(
            setting.groups[name], owner=name if "cost" in section else ""
        )
    model = setting.context.model
    for name, section in {"": file, **groups}.items():
        if section.gives("cost"):
            found = cost_formula(setting, section.formula("cost"), tuple(model.costs))
            if typed := traits.trait_cost(setting, found, name):
                model = replace(model, trait_costs={**model.trait_costs, name: typed})
                setting.context = replace(setting.context, model=model)
            else:
                model = replace(model, costs={**model.costs, name: found})
        elif not name or "cost" in section:
            model = replace(model, costs={**model.costs, name: None})
    return model


def _populations(
    setting: Setting, file: Section, groups: dict[str, Section]
) -> dict[str, Population]:
    for key in LAW_KEYS:
        if groups and file.gives(key):
            tables = "each [groups.NAME]" if "groups" in file else "[a] and [b]"
            count = "two " * (len(groups) == 2)
            cause = f"the claim has {count}groups, so {key} belongs under {tables}, not at the top"
            raise file.error(key, cause)
    populations: dict[str, Population] = {}
    first = next(iter(groups), "")
    for name, section in (groups or {"": file}).items():
        unknown = Population(rate=rate(setting, name), may_vanish=may_vanish(setting, name))
        keys = [key for key in LAW_KEYS if key in section]
        if len(keys) > 1:
            raise section.error("positives", "give population or positives, not both")
        same = next((key for key in keys if section.says(key, "same")), None)
        if same and name == first:
            later = "only [b]" if "groups" not in file else "only a later group"
            raise section.error(
                same, f'{later} can say "same", to take the law of [{first or "a"}]'
            )
        setting.groups[name] = replace(setting.groups[name], law=first if same else name, same=same)
        if setting.data:
            populations[name] = Population(setting.data.tables[name])
        elif keys and not same and section.gives(keys[0]):
            given = _law(setting, section.formula(keys[0]))
            populations[name] = replace(unknown, law=given, of_positives=keys[0] == "positives")
        elif not same:
            populations[name] = unknown
    return populations


def _declare_traits(setting: Setting, file: Section, groups: dict[str, Section]) -> None:
    for table in (section.table("traits") for section in (file, *groups.values())):
        for key in table.items:
            if (name := syntax.spelt(key)) in setting.traits:
                continue
            if not name.isidentifier():
                raise table.error(key, "a trait's name takes only letters, digits and _")
            if key not in file.table("traits") and not all(
                key in each.table("traits") for each in groups.values()
            ):
                raise table.error(
                    key, f"every group needs a law for {key}: give one under [traits]"
                )
            _claim_name(setting, name, table.place(key))
            setting.traits.append(name)
    if len(setting.traits) > size_limits.TRAITS:
        raise file.error("traits", f"a claim may have up to {size_limits.TRAITS} traits")


def _trait_laws(setting: Setting, sections: Mapping[str, Section]) -> dict[str, Population]:
    laws: dict[str, Population] = {}
    for group, section in sections.items():
        for key in (table := section.table("traits")).items:
            name = syntax.spelt(key)
            given = _law(setting, table.formula(key), name) if table.gives(key) else None
            laws[trait_law(name, group)] = Population(
                given, rate=ONE, span=LINE if given else UNIT_SPAN
            )
    return laws


def span_of(file: Section) -> Span:
    if "scores" not in file:
        return UNIT_SPAN
    written = file.items["scores"]
    if not isinstance(written, list | tuple) or len(written) != len(UNIT_SPAN.ends):
        raise file.error("scores", 'give the two ends, as in scores = [300, 850] or [0, "oo"]')
    words = [
        {"inf": "oo", "infinity": "oo", "-inf": "-oo", "-infinity": "-oo"}.get(str(x).lower(), x)
        for x in written
    ]
    blank = Setting(_vocabulary, {"": Group()}, RangeContext(Model({}, {})))
    ends: list[Fraction | float] = []
    for place in replace(file, items={"scores": words}).formulas("scores"):
        tree = parse(place.text, place)
        end = formula(blank, place) if {*syntax.names(tree)} <= {"oo"} else None
        if end is None or not (isinstance(end, Num) or build.is_infinite(end)):
            raise InputError(
                'an end is a whole number, a decimal, a fraction, "oo" or "-oo"', place
            )
        ends.append(end.value if isinstance(end, Num) else inf if end == build.OO else -inf)
    if not ends[0] < ends[1]:
        raise file.error("scores", "the lower end comes first, and must be below the upper one")
    return Span(ends[0], ends[1])


def _law(setting: Setting, place: Place, variable: str = L.name) -> Mixture:
    law = mixture(Scope(setting, place), parse(place.text, place), variable)
    for term in Model({}, {"": Population(law)}).formulas():
        plain(term, place)
    return law
