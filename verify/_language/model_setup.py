"""Lowering a claim file's declarations and model keys to a `Model` and a `Setting`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from verify._core import build
from verify._core.build import HALF, ONE, ZERO, L, T, compare, num, sub
from verify._core.claim import Domain
from verify._core.errors import InputError, Place
from verify._core.model import UNIT_SPAN, FeatureSpace, Function, Mixture, Model, Population, Span
from verify._core.printing import split_group
from verify._core.terms import Apply, Cost, Mean, Num, Statement, Term, Var
from verify._core.tree import fresh, walk
from verify._language import features, lower, syntax
from verify._language.binders import BINDERS, CONSTANTS, is_chain_of_inequalities
from verify._language.document import LAW_KEYS, PAYOFFS, Section
from verify._language.domains import stated
from verify._language.likely_mistakes import calls
from verify._language.model_formulas import formula, payoff, plain, rate
from verify._language.parser import parse, parse_definition
from verify._language.primitives import PRIMITIVES
from verify._language.range_analysis import RangeContext
from verify._language.scope import Group, Scope, Setting, Vocabulary, builtin_definitions

if TYPE_CHECKING:
    from verify._language.tables import Data


from verify._core.build import div, mul, neg
from verify._core.errors import suggestion
from verify._core.laws import LAWS, Cdf, Density, Shape
from verify._language.syntax import Syntax


@dataclass(frozen=True)
class Setup:
    setting: Setting
    model: Model
    ranges: Statement
    share: str | None


def set_up(
    file: Section, groups: dict[str, Section], data: "Data | None", domains: Mapping[str, Domain]
) -> Setup:
    context = RangeContext(
        Model({}, {}, span=Span(*data.span, is_closed=True) if data else UNIT_SPAN)
    )
    owners = dict.fromkeys(["", *groups], Group())
    setting = Setting(_vocabulary, owners, context, data)
    setting.warnings += data.warnings if data else ()
    unknown_rates = _enter_parts(setting, file, groups)
    if "features" in file:
        features.prepare(setting, file)
    ranges = _declare(setting, file)
    setting.domains = {**stated(setting, file.table("domains")), **domains}
    ranges += _payoffs(setting, file)
    functions = {name: _function(setting, each) for name, each in setting.functions.items()}
    if "rate" in functions.keys() & unknown_rates:
        raise file.error("rate", "a declared function is called rate too: rename it")
    functions |= dict.fromkeys(unknown_rates, Function((L.name,)))
    probabilities = frozenset(unknown_rates if setting.features is None else [features.LIKELIHOOD])
    model, share = replace(context.model, functions=functions), None
    setting.context = replace(setting.context, model=model, probabilities=probabilities)
    if setting.features is not None:
        model = features.model(setting, functions)
    else:
        costs = _costs(setting, file, groups)
        model = replace(model, costs=costs, populations=_populations(setting, file, groups))
        share = _share(setting, groups, model.populations) if groups else None
    if not isinstance(setting.share, Num):
        ranges += [compare("<", ZERO, setting.share), compare("<", setting.share, ONE)]
        setting.context = setting.context.assuming(build.all_of(ranges[-2:]))
    setting.context = replace(setting.context, model=model)
    return Setup(setting, model, build.all_of(ranges), share)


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
    for section in (file, *groups.values()):
        key = section.place("rate").key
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
    written = [(parse(place.text, place), place) for place in file.formulas("parameters")]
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
        operands = tree.operands
    elif isinstance(tree, syntax.Name):
        operands = (tree,)
    else:
        cause = "a parameter's range is a chain of inequalities, such as 0 < p < q <= 1"
        raise InputError(f"{cause}; to fix a value, use define", place)
    bare = [each.name for each in operands if isinstance(each, syntax.Name)]
    unbound = [name for name in dict.fromkeys(bare) if not setting.own(name)]
    new = [name for name in unbound if not _is_constant(name)]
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


def _costs(setting: Setting, file: Section, groups: dict[str, Section]) -> dict[str, Term | None]:
    for name, section in groups.items():
        setting.groups[name] = Group(owner=name if "cost" in section else "")
    costs: dict[str, Term | None] = {}
    for name, section in {"": file, **groups}.items():
        if section.gives("cost"):
            place = section.formula("cost")
            costs[name] = formula(setting, place, {L.name: L, T.name: T}, tuple(costs))
        elif not name or "cost" in section:
            costs[name] = None
    return costs


def _populations(
    setting: Setting, file: Section, groups: dict[str, Section]
) -> dict[str, Population]:
    for key in LAW_KEYS:
        if groups and file.gives(key):
            cause = f"the claim has two groups, so {key} belongs under [a] and [b], not at the top"
            raise file.error(key, cause)
    populations: dict[str, Population] = {}
    for name, section in (groups or {"": file}).items():
        chance = rate(setting, name)
        keys = [key for key in LAW_KEYS if key in section]
        if len(keys) > 1:
            raise section.error("positives", "give population or positives, not both")
        same = next((key for key in keys if section.says(key, "same")), None)
        if same and name != "b":
            raise section.error(same, 'only [b] can say "same", to take the law of [a]')
        law = "a" if same else name
        setting.groups[name] = replace(setting.groups[name], law=law, same=same)
        if setting.data:
            populations[name] = Population(setting.data.tables[name])
        elif keys and not same and section.gives(keys[0]):
            given = _law(setting, section.formula(keys[0]))
            populations[name] = Population(given, keys[0] == "positives", chance)
        elif not same:
            populations[name] = Population(rate=chance)
    return populations


def _law(setting: Setting, place: Place) -> Mixture:
    law = mixture(Scope(setting, place), parse(place.text, place))
    for term in Model({}, {"": Population(law)}).formulas():
        plain(term, place)
    return law


def _share(
    setting: Setting, groups: dict[str, Section], populations: Mapping[str, Population]
) -> str | None:
    """Fix group a's share, and return its name if it is one more parameter."""
    given = {
        name: formula(setting, section.formula("share"))
        for name, section in groups.items()
        if section.gives("share")
    }
    for name, share in given.items():
        if isinstance(share, Num) and not 0 < share.value < 1:
            raise groups[name].error("share", "a share lies strictly between 0 and 1")
    if (
        len(given) == 2
        and given["a"] != sub(ONE, given["b"])
        and given["b"] != sub(ONE, given["a"])
    ):
        raise groups["b"].error("share", "the shares must sum to 1: giving one fixes the other")
    left_open = any("share" in section for section in groups.values())
    if setting.data and setting.data.share is not None:
        setting.share = num(setting.data.share)
    elif given:
        setting.share = given["a"] if "a" in given else sub(ONE, given["b"])
    elif not left_open and all(each.law is not None for each in populations.values()):
        setting.share = HALF
    else:
        name = fresh("share_a", setting.own_names)
        setting.parameters.append(name)
        setting.share = Var(name)
        return name
    return None


_WRITTEN = (f"{name}({', '.join(kind.__match_args__)})" for name, kind in LAWS.items())
_USAGE = f"{', '.join(_WRITTEN)} or a mixture of them"


def mixture(scope: Scope, node: Syntax) -> Mixture:
    return Mixture(tuple(_weighted(scope, node, ONE)))


def _weighted(scope: Scope, node: Syntax, weight: Term) -> Iterator[tuple[Term, Shape]]:
    match node:
        case syntax.Call(_, name) if name in LAWS and not node.primes:
            yield weight, _shape(scope, node)
        case syntax.Sum(_, operands, operators):
            for sign, operand in zip(["+", *operators], operands, strict=True):
                yield from _weighted(scope, operand, weight if sign == "+" else neg(weight))
        case syntax.Product(_, operands, operators):
            factors = list(zip(["*", *operators], operands, strict=True))
            laws = [each for each in factors if _laws_in(each[1])]
            if len(laws) > 1:
                # In a weight, a claim's own name hides a law's.
                laws = [each for each in laws if not all(map(scope.setting.own, _laws_in(each[1])))]
            if len(laws) != 1 or laws[0][0] != "*":
                raise _not_a_law(scope, node)
            for operator, operand in factors:
                if operand is not laws[0][1]:
                    weight = (mul if operator == "*" else div)(weight, lower.term(scope, operand))
            yield from _weighted(scope, laws[0][1], weight)
        case _:
            raise _not_a_law(scope, node)


def _laws_in(node: Syntax) -> set[str]:
    return LAWS.keys() & syntax.names(node)


def _not_a_law(scope: Scope, node: Syntax) -> Exception:
    unknown = (name for name in syntax.names(node) if name not in LAWS)
    advice = next(filter(None, (suggestion(name, [*LAWS, "any", "same"]) for name in unknown)), "")
    return scope.error(f"a law is {_USAGE}.{advice}", node)


def _shape(scope: Scope, node: syntax.Call) -> Shape:
    kind = LAWS[node.name]
    if len(node.arguments) != len(kind.__match_args__):
        raise scope.error(f"{node.name} has the wrong number of arguments: a law is {_USAGE}", node)
    inner = scope.let({"l": L}) if kind in (Density, Cdf) else scope
    return kind(*(lower.term(inner, each) for each in node.arguments))
