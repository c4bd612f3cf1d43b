"""Lowering the constructs that take a range: quantifiers, sup and inf, maximum and argmax."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from re import fullmatch

from verify._core import build
from verify._core.claim import Range
from verify._core.errors import suggestion
from verify._core.functions import FUNCTIONS
from verify._core.names import PAIR, in_ascii, split_group, with_group
from verify._core.terms import Compare, Defined, Exists, Forall, Inf, Node, Statement, Sup, Var
from verify._core.tree import free, fresh, substitute
from verify._language import feature_points, groups, kinks, lower, syntax, traits
from verify._language.document import PAYOFFS
from verify._language.range_analysis import RangeContext
from verify._language.scope import Meaning, Member, Point, Scope, Setting
from verify._language.syntax import Bounded, Chain, Name, Quantifier, Syntax

# These are values inside any range. Every other built-in yields to a variable of the same name,
# unless the claim sets it as a key, so that a new built-in changes no file's meaning.
CONSTANTS = ("lo", "hi", "pi", "oo", "tau_0", "tau_star", "tau_N", "base_rate")
_FIXED = ("lo", "hi", "pi", "oo", "sqrt", "exp", "log", "abs", "min", "max")
_SHORTEST_MISSED = 4
# A new function must not make a slip of a variable that was legal, as tanh would of `tan`.
_NEVER_MISSED = {*FUNCTIONS, "quantile", "share"} - {"gamma"}
_NEVER_MISSED |= {f"{kind}_{among}" for kind in ("Var", "Cov") for among in ("pos", "neg")}


@dataclass(frozen=True)
class _Ranges:
    """The scope inside some ranges, the variables that they bind, and the bounds on those."""

    scope: Scope
    variables: tuple[str, ...]
    bounds: Statement
    has_points: bool


def _lowered_ranges(outer: Scope, node: Bounded | Quantifier) -> _Ranges:
    scope, has_points = outer, False
    items = list(_shared_ends(scope, node.ranges))
    names: dict[str, str] = {}
    bounds: list[Statement] = []
    as_written: list[Statement] = []
    for index, item in enumerate(items):
        for name in _new_names(scope, items, index, node.body):
            if not _is_enclosed(name.name, items):
                refuse_near_miss(scope, name, "bound it on both sides")
            scope, names[name.name] = scope.bind(name.name)
            if isinstance(item, syntax.Call):
                scope, has_points = scope.let({name.name: Point(Var(names[name.name]))}), True
        bounds += filter(_is_a_bound, build.conjuncts(lower.statement(scope, item)))
        if not scope.in_builtin:
            as_written += _constant_bounds(scope, item, names)
    blank = RangeContext(scope.context.model).assuming(fixed := build.all_of(as_written))
    links = (each for each in build.conjuncts(fixed) if isinstance(each, Compare))
    is_beyond = any(x.left == build.OO or x.right == build.neg(build.OO) for x in links)
    if fixed == build.FALSE or is_beyond or blank.is_contradictory():
        raise scope.error("this range is empty, whatever the model: check its ends", node.ranges[0])
    found = Range(tuple(names.values()), build.all_of(bounds))
    if not scope.in_builtin:
        scope.setting.ranges.append(found)
    scope = scope.about(scope.whose([found.bounds]), found.variables)
    return _Ranges(scope.assuming(found.bounds), found.variables, found.bounds, has_points)


def is_chain_of_inequalities(item: Syntax) -> bool:
    return isinstance(item, Chain) and not {"==", "!="} & set(item.operators)


def refuse_near_miss(scope: Scope, name: Name, otherwise: str) -> None:
    """Raise InputError if a name that would become a new variable looks like a mistyped
    built-in."""
    if scope.in_builtin:
        return
    if name.name == "e":
        advice = " Did you mean exp(1)?"
    elif meant := _near_miss(scope.setting, name.name):
        advice = f" Did you mean {meant}?"
        if meant == name.name:
            advice = f' To use the payoff here, set it, as in {meant} = "1".'
    else:
        return
    cause = f"{name.name} would be a new variable.{advice} If it is one, {otherwise}."
    raise scope.error(cause, name)


def _near_miss(setting: Setting, name: str) -> str | None:
    if name in PAYOFFS:
        return name
    stem, _ = split_group(name, setting.named_groups)
    # Numbered names, and those for one group such as tau_a, are a researcher's own.
    if setting.built_in(name) or fullmatch(r".*[^\d][1-9]\d*", name):
        return None
    built_in = (x for x in (*setting.builtins, *setting.primitives) if x not in _NEVER_MISSED)
    known = {x.lower(): x for x in built_in if len(x) >= _SHORTEST_MISSED and x[0] != "_"}
    nearest = get_close_matches(stem.lower(), known, n=1, cutoff=0.8)
    return known[nearest[0]] + name[len(stem) :] if nearest and known[nearest[0]] != stem else None


def _direction(chain: Syntax) -> set[str]:
    return {each[0] for each in chain.operators} if isinstance(chain, Chain) else set()


def _is_enclosed(name: str, items: Sequence[Syntax]) -> bool:
    """Whether the name is bounded on both sides, or is a point of a feature space."""
    sides = set()
    for item in items:
        match item:
            case syntax.Call(_, "feature", (Name(_, point),)) if point == name:
                return True
            case Chain(_, operands, operators):
                for left, operator, right in zip(operands, operators, operands[1:], strict=False):
                    for side, is_left in ((left, True), (right, False)):
                        if isinstance(side, Name) and side.name == name:
                            sides.add((operator[0] == "<") == is_left)
    return len(sides) == 2


def _shared_ends(scope: Scope, items: Sequence[Syntax]) -> Iterator[Syntax]:
    """`0 <= t, u <= 1` is `0 <= t <= 1, 0 <= u <= 1`, and likewise `0 <= t, u, v <= 1`."""
    bound: set[str] = set()

    def is_new(node: Syntax) -> bool:
        return isinstance(node, Name) and not (node.name in bound or _is_bound(scope, node.name))

    def is_variable(end: Syntax, chain: Syntax) -> bool:
        assert isinstance(chain, Chain)
        new = [x.name for x in chain.operands if isinstance(x, Name) and is_new(x)]
        return isinstance(end, Name) and end.name in without_constants(scope, new, [chain])

    rest = list(items)
    while rest:
        first = rest.pop(0)
        count = next((i for i, each in enumerate(rest) if not is_new(each)), len(rest))
        match first, rest[count : count + 1]:
            case Chain(_, (start, *_, opener)), [Chain(_, (closer, *_, end)) as last] if (
                not (is_new(start) or is_new(end))
                and is_variable(opener, first)
                and is_variable(closer, last)
                and _direction(first) == _direction(last) in ({"<"}, {">"})
                and not {*filter(is_new, first.operands)} & {*syntax.walk(last)}
            ):
                for name in (opener, *rest[:count], closer):
                    operands = (*first.operands[:-1], name, *last.operands[1:])
                    yield Chain(first.column, operands, first.operators + last.operators)
                bound.update(*map(syntax.names, rest[: count + 1]))
                del rest[: count + 1]
            case _:
                yield first
        bound.update(syntax.names(first))


def _is_a_bound(statement: Statement) -> bool:
    match statement:
        case Compare("<=" | "<", low, high):
            is_open_above = isinstance(low, Var) and high == build.OO
            return not is_open_above and not (isinstance(high, Var) and low == build.neg(build.OO))
    return True


def _constant_bounds(scope: Scope, item: Syntax, own: dict[str, str]) -> Iterator[Statement]:
    """The links of a chain that hold nothing but numbers and the range's own variables."""

    def is_plain(node: Syntax) -> bool:
        hidden = (*scope.local, *filter(scope.setting.own, _FIXED))
        return all(x in own or (x in _FIXED and x not in hidden) for x in syntax.names(node))

    if isinstance(item, Chain):
        for left, operator, right in zip(
            item.operands, item.operators, item.operands[1:], strict=False
        ):
            if is_plain(left) and is_plain(right):
                yield lower.statement(
                    scope, replace(item, operands=(left, right), operators=(operator,))
                )


def candidates(chain: Chain) -> tuple[Syntax, ...]:
    """The operands that a range may bind."""
    return chain.operands[1:2] if chain.is_interval else chain.operands


def without_constants(scope: Scope, new: Sequence[str], items: Sequence[Syntax]) -> list[str]:
    """The new names of a range, but for `π`, `τ₀` or `share_a` where it only bounds another."""
    values = [x for x in new if x != in_ascii(x) and _is_bound(scope, in_ascii(x))]
    values += [with_group("share", group) for group in scope.setting.shares]
    constants = [name for name in values if not _is_enclosed(name, items)]
    return [name for name in new if name not in constants] or list(new)


def _new_names(scope: Scope, items: Sequence[Syntax], index: int, body: Syntax) -> list[Name]:
    item, after = items[index], [*items[index + 1 :], body]
    has_features = scope.setting.features is not None
    if isinstance(item, Chain) and is_chain_of_inequalities(item):
        operands = candidates(item)
    elif isinstance(item, Name):
        cause = (
            f"give {item.name} a range of its own, as in {item.name} > 0 or -oo < {item.name} < oo"
        )
        raise scope.error(f"a range is a chain of inequalities: {cause}", item)
    elif has_features and isinstance(item, syntax.Call):
        operands = item.arguments if item.name == "feature" else ()
    elif has_features and index and isinstance(item, Chain):
        operands = ()
    else:
        raise scope.error("a range is a chain of inequalities, such as 0 <= t < u <= 1", item)
    bare = [each for each in operands if isinstance(each, Name)]
    new = {each.name: each for each in bare if not _is_bound(scope, each.name)}
    new = {name: new[name] for name in without_constants(scope, [*new], items)}
    if not new and not (has_features and index):
        taken = [each.name for each in bare if each.name not in ("lo", "hi")]
        verb = "are" if taken[1:] else "is"
        why = f": {' and '.join(taken)} {verb} already bound" if taken else ""
        raise scope.error(f"this range binds no variable{why}", item)
    used = {name for each in after for name in syntax.names(each)}
    for name, where in new.items():
        if name not in used:
            setting = scope.setting
            known = [*CONSTANTS, *scope.local, *setting.parameters, *setting.definitions]
            cause = f"this range binds {name}, which nothing after it uses."
            raise scope.error(cause + suggestion(name, known), where)
        if scope.setting.built_in(plain := in_ascii(name)) and not scope.in_builtin:
            scope.setting.warnings.append(f"the variable {name} hides the built-in {plain}")
    return list(new.values())


def _is_bound(scope: Scope, name: str) -> bool:
    if name in scope.local:
        return True
    setting = scope.setting
    if isinstance(scope.local.get(name.rpartition("_")[2]), Member):
        return lower.resolve(setting, lower.spelling(scope, name), scope.in_builtin) is not None
    found = lower.resolve(setting, name, scope.in_builtin)
    values = [*CONSTANTS, *(each for each in PAYOFFS if each in setting.parts)]
    if setting.features is not None:
        values.append("equivalent_threshold")
    if setting.named_groups not in ((), PAIR):
        values.append("share")
    is_private = scope.in_builtin and name.startswith("_")
    return found is not None and (found[2] or found[0] in values or is_private)


def quantified(scope: Scope, node: Bounded | Quantifier) -> Node:
    found = _lowered_ranges(scope, node)
    body = lower.statement(found.scope, node.body)
    if node.name == "forall":
        whole = kinks.forall(found.scope.context, found.variables, found.bounds, body)
        return traits.for_every_value(scope, whole)
    needs, body = kinks.witnessed(found.scope.context, found.variables, body)
    return Exists(found.variables, build.all_of([found.bounds, needs]), body)


def _only_variable(scope: Scope, node: Bounded | Quantifier, found: _Ranges) -> str:
    if len(found.variables) != 1:
        raise scope.error(f"{node.name} needs a range with exactly one variable", node)
    return found.variables[0]


def bound(scope: Scope, node: Bounded | Quantifier) -> Node:
    found = _lowered_ranges(scope, node)
    if found.has_points:
        raise scope.error(feature_points.NO_NUMBER, node)
    body = lower.statement(found.scope, node.body)
    parts = [found.bounds, *kinks.witnessed(found.scope.context, found.variables, body)]
    kind = Sup if node.name == "sup" else Inf
    return kind(_only_variable(scope, node, found), build.all_of(parts))


def extremum(scope: Scope, node: Bounded | Quantifier) -> Node:
    """The least upper, or greatest lower, bound of an expression's values."""
    found = _lowered_ranges(scope, node)
    body = lower.term(found.scope, node.body)
    bounds = build.all_of([found.bounds, kinks.usable(found.scope.context, body, found.variables)])
    level = fresh("v", {*free(body), *free(bounds), *found.variables, *scope.setting.parameters})
    kind, sides = (Sup, (Var(level), body)) if node.name == "maximum" else (Inf, (body, Var(level)))
    return kind(level, Exists(found.variables, bounds, build.compare("<=", *sides)))


def optimiser(scope: Scope, node: Bounded | Quantifier) -> Meaning:
    """The infimum of the points that attain the extremum: ties go to the lowest. Like the extremum,
    it passes over kinks, and the points at which the expression is undefined."""
    found, space = _lowered_ranges(scope, node), scope.setting.features
    if found.has_points and not (space and space.likelihoods):
        cause = (
            "the points of an unknown space have no order to break a tie: use maximum or minimum"
        )
        raise scope.error(cause, node)
    body = lower.term(found.scope, node.body)
    usable = kinks.usable(found.scope.context, body, found.variables)
    bounds = build.all_of([found.bounds, usable, Defined(body)])
    variable = _only_variable(scope, node, found)
    other = fresh("u", {*free(body), *free(bounds), *scope.setting.parameters})
    rival = {variable: Var(other)}
    sides = (substitute(body, rival), body)
    best = build.compare("<=", *(sides if node.name == "argmax" else sides[::-1]))
    first = Inf(variable, build.all_of([bounds, Forall((other,), substitute(bounds, rival), best)]))
    if not found.has_points:
        return first
    return Point(build.choose(build.compare("<", first, build.OO), first, build.UNDEFINED))


def _sum(scope: Scope, node: Bounded | Quantifier) -> Node:
    raise scope.error("write sum(e, k, from, to), or sum(group(g): e) over groups", node)


_OF_NUMBERS = {
    "sum": _sum,
    "forall": quantified,
    "exists": quantified,
    "sup": bound,
    "inf": bound,
    "maximum": extremum,
    "minimum": extremum,
    "argmax": optimiser,
    "argmin": optimiser,
}
BINDERS = {name: partial(groups.unrolled, binder) for name, binder in _OF_NUMBERS.items()}
