"""Feature spaces: people are points with a likelihood, and a cost is between any two points.

An unknown space is labelled by (0, 1], with unknown functions for the likelihood, the cost and the
classifier, and one for the number of a label's point; repeating labels makes this cover finite
spaces too. A given space has the points 1 to n, and its means and its searches for a point are
written out as finite sums and choices.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from verify._core import build
from verify._core.build import ONE, OO, ZERO, L, compare, num
from verify._core.claim import Named
from verify._core.errors import InputError, Place
from verify._core.laws import Atom
from verify._core.model import FeatureSpace, Function, Mixture, Model, Population
from verify._core.terms import (
    Apply,
    Compare,
    Exists,
    Inf,
    Max,
    Mean,
    Min,
    Node,
    Num,
    Or,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import N, fresh, rewrite, substitute
from verify._language import lower, size_limits
from verify._language.document import DATA_KEYS, LAW_KEYS, Section
from verify._language.feature_points import label, numbering
from verify._language.model_formulas import rate
from verify._language.parser import parse
from verify._language.primitives import extreme, fixed, function
from verify._language.scope import (
    Callee,
    Meaning,
    Primitive,
    Scope,
    Setting,
    Vocabulary,
    builtin_definitions,
)

LIKELIHOOD, MOVE = "likelihood", "move"


def prepare(setting: Setting, file: Section) -> None:
    for key in ("scores", "traits", "cost", *LAW_KEYS, "rate", *DATA_KEYS):
        if key in file:
            raise file.error(key, f"a feature space has its own people and costs: leave out {key}")
    if setting.named_groups:
        raise file.error("features", "a feature space has one group")
    space = _read(setting, file.table("features")) if file.gives("features") else FeatureSpace()
    setting.features = space
    setting.parts["rate"] = Apply(LIKELIHOOD, (L,))


def vocabulary(general: Vocabulary, space: FeatureSpace) -> Vocabulary:
    own = {
        "c": Primitive(_no_cost, has_group_forms=True),
        "feature": _of_points("feature", 1, partial(_is_feature, space)),
        "rate": fixed(function("rate", 1, lambda likelihood: likelihood)),
        LIKELIHOOD: _of_points(LIKELIHOOD, 1, lambda x: Apply(LIKELIHOOD, (x,))),
        MOVE: _of_points(MOVE, 2, lambda x, z: Apply(MOVE, (x, z))),
        "accepts": fixed(Callee("accepts", 1, _accepts)),
    }
    definitions = {**general.definitions, **builtin_definitions("features")}
    return Vocabulary({**general.primitives, **own}, general.binders, definitions)


def _of_points(name: str, arity: int, formula: Callable[..., Node]) -> Primitive:
    def apply(scope: Scope, arguments: Sequence[Meaning]) -> Meaning:
        return formula(*(label(scope, each) for each in arguments))

    return fixed(Callee(name, arity, apply))


def _classifier(setting: Setting) -> str:
    """The name of the model's function that is 1 at the points that are accepted."""
    return fresh("classifier", setting.functions)


def _accepts(scope: Scope, arguments: Sequence[Meaning]) -> Statement:
    return compare("==", Apply(_classifier(scope.setting), (label(scope, arguments[0]),)), ONE)


def _no_cost(scope: Scope, _ending: str) -> Meaning:
    raise scope.error("a feature space has no c(l, t): its cost is move(x, z)")


def _is_feature(space: FeatureSpace, x: Term) -> Statement:
    if space.likelihoods:
        return build.any_of(compare("==", x, point) for point in _points(space))
    return build.all_of([compare("<", ZERO, x), compare("<=", x, ONE)])


def _points(space: FeatureSpace) -> list[Num]:
    return [num(index + 1) for index in range(len(space.likelihoods))]


def _read(setting: Setting, table: Section) -> FeatureSpace:
    for key in ("likelihoods", "costs"):
        if not isinstance(table.items.get(key), list | tuple) or not table.items[key]:
            raise table.error(key, f"a feature space needs a list of {key}")
    count = len(table.items["likelihoods"])
    if count > size_limits.FEATURES:
        raise table.error("likelihoods", f"too many points: the limit is {size_limits.FEATURES}")

    def numbers(section: Section, key: str, rule: str, holds: Callable[[Fraction], bool]) -> Any:
        places = list(section.formulas(key))
        if len(places) != count:
            raise section.error(key, f"it has {len(places)} entries, but there are {count} points")
        return tuple(_number(setting, place, rule, holds) for place in places)

    likelihoods = numbers(table, "likelihoods", "a likelihood lies in (0, 1]", lambda x: 0 < x <= 1)
    masses = (Fraction(1, count),) * count
    if "masses" in table:
        masses = numbers(table, "masses", "a mass is never negative", lambda x: x >= 0)
    if sum(masses) != 1:
        raise table.error("masses", f"the masses sum to {sum(masses)}, not 1")
    rows = replace(
        table, items={f"costs[{i}]": row for i, row in enumerate(table.items["costs"], 1)}
    )
    if len(rows.items) != count:
        raise table.error("costs", f"it has {len(rows.items)} rows, but there are {count} points")
    costs = tuple(
        numbers(rows, key, "a cost is never negative", lambda x: x >= 0) for key in rows.items
    )
    names = tuple(place.text for place in table.formulas("names"))
    if names and not len(set(names)) == len(names) == count:
        raise table.error("names", f"give {count} different names, one for each point")
    return FeatureSpace(likelihoods, masses, costs, _accepted(table, count), names)


def _number(
    setting: Setting, place: Place, rule: str, holds: Callable[[Fraction], bool]
) -> Fraction:
    value = lower.term(Scope(setting, place), parse(place.text, place))
    if not isinstance(value, Num):
        raise InputError("it must be a decimal or a fraction", place)
    if not holds(value.value):
        raise InputError(rule, place)
    return value.value


def _accepted(table: Section, count: int) -> tuple[bool, ...]:
    marks = table.items.get("accepts", [False] * count)
    if (
        not isinstance(marks, list | tuple)
        or len(marks) != count
        or any(m not in (0, 1) for m in marks)
    ):
        raise table.error("accepts", f"give true or false for each of the {count} points")
    return tuple(map(bool, marks))


def model(setting: Setting, functions: Mapping[str, Function]) -> Model:
    space = setting.features
    assert space is not None
    names = (LIKELIHOOD, MOVE, _classifier(setting), numbering(setting))
    if clash := next((name for name in names if name in functions), None):
        raise InputError(f"{clash} belongs to the feature space", setting.functions[clash].place)
    x, z = Var("x"), Var("z")
    bodies: list[Term | None] = [None] * len(names)
    # No statement refers to the cost c, nor to the law of a given space.
    population = Population(rate=rate(setting, ""))
    if space.likelihoods:
        population = Population(Mixture.of(Atom(ONE)))
        bodies = [
            _listed(x, [num(each) for each in space.likelihoods]),
            _listed(x, [_listed(z, [num(each) for each in row]) for row in space.costs]),
            _listed(x, [num(int(each)) for each in space.accepts]),
            x,
        ]
    own = map(Function, [("x",), ("x", "z"), ("x",), ("x",)], bodies)
    named = dict(zip(names, own, strict=True))
    return Model({"": ZERO}, {"": population}, {**functions, **named}, features=space)


def _listed(x: Var, values: Sequence[Term], first: int = 1) -> Term:
    if len(values) == 1:
        return values[0]
    half = len(values) // 2
    low, high = _listed(x, values[:half], first), _listed(x, values[half:], first + half)
    return build.choose(compare("<", x, num(first + half)), low, high)


def class_conditions(setting: Setting) -> tuple[Named, ...]:
    """What every feature space meets, as an assumption, since unknown functions don't know it."""
    if setting.features is None or setting.features.likelihoods:
        return ()
    text = (
        "(forall feature(x): 0 < likelihood(x) <= 1) and "
        "forall feature(x), feature(z): move(x, z) >= 0"
    )
    scope = Scope(setting, Place(text=text), in_builtin=True)
    return (Named("feature space", text, lower.statement(scope, parse(text))),)


def written_out(node: N, setting: Setting) -> N:
    """In a given space, the tree with each mean, extremum and `exists` over points made finite.

    Calls of the claim's own functions stay, since their domains are read from them.
    """
    space, functions = setting.features, setting.context.model.functions
    if space is None or not space.likelihoods:
        return node
    points = _points(space)

    def instances(variables: Sequence[str], limit: Statement, body: Node) -> list[Any] | None:
        ranged = {each for each in build.conjuncts(limit) if isinstance(each, Or | Compare)}
        if not all(_is_feature(space, Var(name)) in ranged for name in variables):
            return None
        values = (
            dict(zip(variables, each, strict=True))
            for each in product(points, repeat=len(variables))
        )
        return [(again(substitute(limit, at)), again(substitute(body, at))) for at in values]

    def rule(node: Node) -> Node:
        match node:
            case Apply(name, arguments) if all(isinstance(each, Num) for each in arguments):
                if name not in setting.functions:
                    return functions[name].at(arguments)
            case Min(left, right) | Max(left, right):
                return extreme(type(node), left, right)
            case Mean(_, positives, variable, body):
                pairs = zip(_weights(space, positives), points, strict=True)
                summands = ((w, substitute(body, {variable: point})) for w, point in pairs if w)
                return build.add(*(build.mul(num(w), again(term)) for w, term in summands))
            case Exists(variables, limit, body) if cases := instances(variables, limit, body):
                return build.any_of(map(build.all_of, cases))
            case Inf(level, condition) | Sup(level, condition):
                return _extremum(type(node), Var(level), condition) or node
        return node

    def again(node: Any) -> Any:
        return rewrite(node, rule)

    return rewrite(node, rule)


def _weights(space: FeatureSpace, positives: bool) -> list[Fraction]:
    pairs = zip(space.masses, space.likelihoods, strict=True)
    weights = [mass * chance if positives else mass for mass, chance in pairs]
    return [weight / sum(weights) for weight in weights]


def _extremum(kind: type[Inf] | type[Sup], level: Var, condition: Statement) -> Term | None:
    """The infimum of the levels at or above any of several numbers is their least."""
    if condition == build.FALSE:
        return OO if kind is Inf else build.neg(OO)
    values: list[Term] = []
    for case in condition.parts if isinstance(condition, Or) else (condition,):
        match case:
            case Compare("<=", Num() as value, bound) if kind is Inf and bound == level:
                values.append(value)
            case Compare("<=", bound, Num() as value) if kind is Sup and bound == level:
                values.append(value)
            case _:
                return None
    return extreme(Min if kind is Inf else Max, *values)
