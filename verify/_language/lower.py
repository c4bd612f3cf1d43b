"""Lowering a formula: from the surface tree to core terms, with names and definitions resolved."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import assert_never, cast

from verify._core import build
from verify._core.dependencies import VALUES, needs
from verify._core.errors import suggestion
from verify._core.names import PAIR, in_ascii, split_group, with_group
from verify._core.terms import Apply, Call, Iff, Node, Relation, Statement, Term, Var
from verify._core.tree import free
from verify._language import advice, domains, feature_points, size_limits, syntax, traits
from verify._language.intervals import ANYWHERE, inside
from verify._language.scope import (
    Callee,
    Hole,
    Meaning,
    Member,
    NeedsGroupsError,
    Point,
    Scope,
    Setting,
    SpecialForm,
)
from verify._language.syntax import Definition, Syntax

_FLIPPED = {">": "<", ">=": "<="}
_UNBOUND = {
    "t": " Quantify it, as in: forall 0 <= t <= 1: ...",
    "l": " It is bound inside E(...), in a cost or a density, or by forall.",
    "y": " It is bound only inside E(...).",
}


def term(scope: Scope, node: Syntax) -> Term:
    return as_term(scope, meaning(scope, node), node)


def as_term(scope: Scope, found: Meaning, node: Syntax | None = None) -> Term:
    match found:
        case Hole(name):
            return Var(name)
        case Callee(name) | SpecialForm(name):
            raise scope.error(f"{name} is a function: give it arguments, as in {name}(...)", node)
        case Point():
            raise scope.error(feature_points.NO_NUMBER, node)
        case Member(group):
            cause = (
                "a group isn't a number: use it as an ending, as in B_g(t), or compare it with =="
            )
            if isinstance(node, syntax.Name) and node.name == group:
                cause += f'. If {group} is a number, declare it: parameters = ["{group} > 0"]'
            raise scope.error(cause, node)
    if isinstance(found, Statement):
        raise scope.error("a number is needed here, but this is a statement", node)
    return found


def statement(scope: Scope, node: Syntax) -> Statement:
    return as_statement(scope, meaning(scope, node), node)


def as_statement(scope: Scope, found: Meaning, node: Syntax) -> Statement:
    if isinstance(found, Statement):
        return found
    number = as_term(scope, found, node)
    if isinstance(found, Hole):
        return build.compare("<", build.ZERO, number)
    raise scope.error("a statement is needed here, but this is a number: compare it", node)


def meaning(scope: Scope, node: Syntax) -> Meaning:
    scope.setting.steps += 1
    if scope.setting.steps > size_limits.EXPANDED_SIZE:
        raise size_limits.too_long(scope.at(node))
    if isinstance(node, syntax.Number):
        return build.num(node.value)
    if scope.depth > size_limits.EXPANDED_NESTING:
        raise size_limits.too_deep(scope.at(node), size_limits.EXPANDED_NESTING)
    found = _lowered(replace(scope, depth=scope.depth + 1), node)
    if isinstance(found, Node):
        size_limits.checked(found, scope.at(node))
        if not scope.depth:
            traits.refuse_anyones(scope, found)
    return found


def _lowered(scope: Scope, node: Syntax) -> Meaning:
    assert not isinstance(node, syntax.Number)
    match node:
        case syntax.Name():
            return _named(scope, node)
        case syntax.Call():
            return _called(scope, node)
        case syntax.Bounded(_, name) | syntax.Quantifier(_, name):
            if name not in scope.setting.binders:
                meant = suggestion(name, scope.setting.binders) or " Try maximum, argmax or sup."
                raise scope.error(f"{name} doesn't take a range.{meant}", node)
            return scope.setting.binders[name](scope, node)
        case syntax.Negative(_, operand):
            return build.neg(term(scope, operand))
        case syntax.Sum(_, operands, operators):
            signed = zip(["+", *operators], [term(scope, each) for each in operands], strict=True)
            return build.add(*(each if sign == "+" else build.neg(each) for sign, each in signed))
        case syntax.Product(_, operands, operators):
            product = term(scope, operands[0])
            for operator, operand in zip(operators, operands[1:], strict=True):
                product = (build.mul if operator == "*" else build.div)(
                    product, term(scope, operand)
                )
                size_limits.checked(product, scope.at(operand))
            return product
        case syntax.Power(_, base, exponent):
            return build.power(term(scope, base), term(scope, exponent))
        case syntax.Chain(_, operands, operators):
            found = _numbered_groups(scope, node, [meaning(scope, each) for each in operands])
            sides = feature_points.comparable(scope, node, found)
            pairs = pairwise(map(partial(as_term, scope), sides, operands))
            return build.all_of(map(_compared, operators, pairs))
        case syntax.Logic(_, operator, parts):
            return _connected(operator, [statement(scope, part) for part in parts])
        case syntax.Conditional():
            return _conditional(scope, node)
    assert_never(node)


def _numbered_groups(
    scope: Scope, chain: syntax.Chain, sides: Sequence[Meaning]
) -> Sequence[Meaning]:
    """The sides of a chain, with numbers for groups if it asks which of them are the same."""
    if {*chain.operators} <= {"==", "!="} and all(isinstance(x, Member | Hole) for x in sides):
        names = scope.setting.named_groups
        return [build.num(names.index(x.group)) if isinstance(x, Member) else x for x in sides]
    return sides


def _compared(operator: str, sides: tuple[Term, Term]) -> Statement:
    relation = cast(Relation, _FLIPPED.get(operator, operator))
    return build.compare(relation, *(sides[::-1] if operator in _FLIPPED else sides))


def _connected(operator: str, parts: Sequence[Statement]) -> Statement:
    match operator:
        case "not":
            return build.negate(*parts)
        case "and":
            return build.all_of(parts)
        case "or":
            return build.any_of(parts)
        case "implies":
            return build.implies(*parts)
    return Iff(*parts)


def _conditional(scope: Scope, node: syntax.Conditional) -> Meaning:
    test = statement(scope, node.test)
    then, otherwise = meaning(scope, node.then), meaning(scope, node.otherwise)
    if isinstance(then, Hole) or isinstance(otherwise, Hole):
        return otherwise if isinstance(then, Hole) else then
    if isinstance(then, Statement) and isinstance(otherwise, Statement):
        return build.any_of(map(build.all_of, [(test, then), (build.negate(test), otherwise)]))
    if isinstance(then, Statement) or isinstance(otherwise, Statement):
        cause = "one branch is a statement and the other a number: if ... else needs brackets here"
        raise scope.error(cause, node)
    if isinstance(then, Point) or isinstance(otherwise, Point):
        labels = (feature_points.label(scope, each, node) for each in (then, otherwise))
        return Point(build.choose(test, *labels))
    return build.choose(test, as_term(scope, then, node), as_term(scope, otherwise, node.otherwise))


def _called(scope: Scope, node: syntax.Call) -> Meaning:
    called = _named(scope, node)
    if node.given and not (isinstance(called, SpecialForm) and called.takes_condition):
        raise scope.error("only E, P, Var and Cov take a condition after |: write `or`", node.given)
    if isinstance(called, SpecialForm) and not node.primes:
        return called.apply(scope, node)
    function = as_function(scope, called, node)
    if cause := advice.for_call(node, lambda name: not _is_known(scope, name), scope.setting.own):
        raise scope.error(cause, node)
    arguments = [meaning(scope, each) for each in node.arguments]
    if not node.primes:
        return call(scope, function, arguments, node)
    if len(arguments) != 1 or function.arity not in (1, None):
        raise scope.error("a prime needs a function of one argument: use diff(e, x)", node)
    at = as_term(scope, arguments[0], node)
    inner, variable = near(replace(scope, local={}), "t", at)
    body = as_term(scope, call(inner, function, [Var(variable)], node), node)
    for _ in range(node.primes - 1):
        body = domains.derivative(inner, variable, body, Var(variable))
        size_limits.checked(body, scope.at(node))
    return domains.derivative(scope, variable, body, at)


def near(scope: Scope, name: str, at: Term) -> tuple[Scope, str]:
    """Bind the variable of a derivative that is taken at `at`."""
    span, known = scope.context.span, scope.context.extent(at)
    inner, variable = scope.bind(
        name, span if inside(known, span) else known if scope.setting.data else ANYWHERE
    )
    return inner.about(scope.whose([at]), [variable]), variable


def as_function(scope: Scope, found: Meaning, node: Syntax | None) -> Callee:
    match found:
        case Callee():
            return found
        case Hole(name):
            return Callee(name, None, lambda _scope, _arguments: Hole(name))
        case SpecialForm(name):
            raise scope.error(f"{name} can't be used as a function of a number", node)
    if not isinstance(node, syntax.Name | syntax.Call):
        raise scope.error(advice.FUNCTION_BY_NAME, node)
    raise scope.error(
        f"a function is needed here, and {node.name} isn't one (products need a *)", node
    )


def call(
    scope: Scope, function: Callee, arguments: Sequence[Meaning], node: Syntax | None = None
) -> Meaning:
    if function.arity not in (None, len(arguments)):
        plural = "" if function.arity == 1 else "s"
        cause = f"{function.name} takes {function.arity} argument{plural}, not {len(arguments)}"
        raise scope.error(cause, node)
    return function.apply(replace(scope, place=scope.at(node)), arguments)


def declared(name: str, arity: int) -> Callee:
    def apply(scope: Scope, arguments: Sequence[Meaning]) -> Term:
        given = [
            as_term(scope, feature_points.as_argument(scope, name, each)) for each in arguments
        ]
        if scope.setting.functions[name].body is not None:
            return Apply(name, tuple(given))
        # An unknown function has a value at every real number, and nowhere else.
        doubtful = (each for each in given if scope.context.may_be_infinite(each))
        is_real = build.all_of(build.compare("<", Call("abs", x), build.OO) for x in doubtful)
        return build.choose(is_real, Apply(name, tuple(given)), build.UNDEFINED)

    return Callee(name, arity, apply, is_declared=True)


def _named(scope: Scope, node: syntax.Name | syntax.Call) -> Meaning:
    setting, name = scope.setting, spelling(scope, node.name)
    if name in scope.captured:
        cause = (
            f"{name} is bound by E and also by an enclosing quantifier or definition: rename that"
        )
        raise scope.error(cause, node)
    if name in scope.local:
        return scope.local[name]
    if found := resolve(setting, name, scope.in_builtin):
        if not scope.in_builtin and not found[2]:
            setting.built_ins_named.add(name)
        return lookup(replace(scope, place=scope.at(node)), *found)
    if name in setting.named_groups:
        return Member(name)
    stems = [*setting.definitions, *setting.builtins, *setting.primitives]
    known = [*scope.local, *setting.parameters, *setting.functions, *setting.traits, *stems]
    stem, group = split_group(name, setting.named_groups)
    if group and stem in known:
        raise scope.error(f"{stem} depends on no law or cost, so there is no {node.name}", node)
    endings = [group] if group else setting.named_groups
    meant = _UNBOUND.get(name) or advice.for_name(name, is_call=isinstance(node, syntax.Call))
    meant = meant or suggestion(name, known + [with_group(x, g) for x in stems for g in endings])
    if not meant and isinstance(node, syntax.Name):
        meant = f' Bind it with forall, or declare it: parameters = ["{name} > 0"]'
    raise scope.error(f"unknown name {node.name}.{meant}", node)


def spelling(scope: Scope, name: str) -> str:
    """The name that this one stands for here: `B_g` is that of g's group, and `π` is `pi` unless
    the claim has a `π` of its own."""
    setting = scope.setting
    if name in scope.local:
        return name
    stem, _, ending = name.rpartition("_")
    match scope.local.get(ending):
        case Member(group):
            name = with_group(stem, group)
        case Hole() if stem and not resolve(setting, name, scope.in_builtin):
            name = with_group(stem, (*setting.named_groups, *PAIR)[0])
    plain = in_ascii(name)
    if plain == name or resolve(setting, name, scope.in_builtin):
        return name
    return plain if plain == "l" or resolve(setting, plain, scope.in_builtin) else name


def _is_known(scope: Scope, name: str) -> bool:
    name = spelling(scope, name)
    return name in scope.local or resolve(scope.setting, name, scope.in_builtin) is not None


def resolve(setting: Setting, name: str, in_builtin: bool) -> tuple[str, str, bool] | None:
    """A global name's stem, its group ending, and whether it is the claim's own."""
    if not in_builtin and setting.own(name):
        return name, "", True
    groups = sorted({*setting.named_groups, *PAIR}, key=len, reverse=True)
    forms = [(name.removesuffix(f"_{g}"), g) for g in groups if name.endswith(f"_{g}")]
    for stem, group in forms:
        if not in_builtin and stem in setting.definitions:
            return (stem, group, True) if _depends(setting, stem, True, set()) else None
    if setting.built_in(name) and (in_builtin or not name.startswith("_")):
        return name, "", False
    return next(((x, g, False) for x, g in forms if has_group_forms(setting, x)), None)


def has_group_forms(setting: Setting, built_in: str) -> bool:
    return _depends(setting, built_in, False, set())


def _depends(setting: Setting, name: str, own: bool, seen: set[tuple[str, bool]]) -> bool:
    """Whether a name's meaning involves a law or a cost."""
    definition = (setting.definitions if own else setting.builtins).get(name)
    if definition is None or definition.body is None:
        return not own and name in setting.primitives and setting.primitives[name].has_group_forms
    if (name, own) in seen:
        return False
    seen.add((name, own))
    used = (each for each in syntax.names(definition.body) if each not in definition.arguments)
    stems = (
        x if setting.own(x) else split_group(in_ascii(x), setting.named_groups)[0] for x in used
    )
    return any(_depends(setting, each, own and setting.own(each), seen) for each in stems)


def lookup(scope: Scope, name: str, group: str = "", own: bool = False) -> Meaning:
    """What a global name means here, in the form with the given ending."""
    setting = scope.setting
    if group and not setting.named_groups:
        raise NeedsGroupsError(scope.place)
    if group and group not in setting.groups:
        first, second, *_ = setting.named_groups
        raise scope.error(
            f"this speaks of a group {group}, and the claim's groups are "
            f"{', '.join(setting.named_groups)}. G and the orders of dominance compare a with b: "
            f"write them out, as in B_{second}(t) - B_{first}(t)"
        )
    if own and name in setting.traits:
        return traits.value(scope, name)
    if own and name in setting.parameters:
        return Var(name)
    if own and name in setting.functions:
        return declared(name, len(setting.functions[name].arguments))
    if not own and name not in setting.builtins:
        setting.keys_relied_on.add(name)
        return setting.primitives[name].meaning(scope, group)
    definition = (setting.definitions if own else setting.builtins)[name]

    def apply(caller: Scope, arguments: Sequence[Meaning]) -> Meaning:
        # Inside a mean, a definition speaks of the person only if its arguments do.
        population, whose = group or scope.population, caller.whose(arguments)
        inner = replace(
            caller,
            population=population,
            person=population if group or whose is None else whose.group,
            traits=whose.traits if whose else {},
            people={} if group else caller.people,
        )
        found = _expanded(inner, definition, arguments, own)
        return found if own else domains.noted(caller, arguments, found)

    arity = len(definition.arguments)
    return Callee(name, arity, apply) if arity else apply(scope, ())


def _expanded(
    caller: Scope, definition: Definition, arguments: Sequence[Meaning], own: bool
) -> Meaning:
    if any(definition is each for each in caller.calls):
        route = [each.name for each in caller.calls[caller.calls.index(definition) :]]
        cause = f"{definition.name} refers to itself: {' -> '.join([*route, definition.name])}"
        raise caller.error(cause)
    caller.setting.used.setdefault(definition.place.text, definition)
    local = dict(zip(definition.arguments, arguments, strict=True))
    like_parameters = [name for name in local if own and name in caller.setting.parameters]
    inner = replace(
        caller,
        place=definition.place if own else caller.place,
        # An argument that is given the parameter of its own name is that parameter.
        local={k: v for k, v in local.items() if k not in like_parameters or v != Var(k)},
        in_builtin=not own,
        calls=(*caller.calls, definition),
        of_person=frozenset(),
        captured=frozenset(),
    )
    assert definition.body is not None
    if hiding := [name for name in like_parameters if name in inner.local]:
        apart = {k: Var(f"{k}?") for k, v in inner.local.items() if isinstance(v, Term)}
        refuse_shadowed_parameter(inner, hiding, meaning(inner.let(apart), definition.body))
    return meaning(inner, definition.body)


def refuse_shadowed_parameter(scope: Scope, variables: Sequence[str], body: Meaning) -> None:
    """Refuse a variable named like a parameter that the body depends on. It would seem to vary the
    model, and would not."""
    model = scope.setting.context.model
    for name in variables if isinstance(body, Node) else ():
        assert isinstance(body, Node)
        if name in free(body) or (model.populations and VALUES in needs(body, model, [name])):
            raise scope.error(
                f"{name} is a parameter that this formula depends on, and a variable of the same "
                f"name would not vary it: use diff(e, {name}), or give each group its own value"
            )
