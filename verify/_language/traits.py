"""Traits: the further numbers that each person has, such as a cost type or noise.

Inside a mean a trait is the person's, and is averaged over under its own law. Outside one it is
*anyone's*, which only a `forall` about the cost can use: it then holds for every value.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import count, product, zip_longest

from verify._core import build, terms
from verify._core.build import (
    ONE,
    UNDEFINED,
    ZERO,
    L,
    T,
    add,
    all_of,
    choose,
    compare,
    mul,
    num,
    power,
)
from verify._core.laws import Atom, Cdf, Density, Shape
from verify._core.model import UNIT_SPAN, Mixture, Model, TraitCost
from verify._core.names import trait_law
from verify._core.terms import Forall, Mean, Node, Statement, Term, Var
from verify._core.tree import binding, free, fresh, substitute, walk
from verify._language.range_analysis import RangeContext
from verify._language.scope import Scope, Setting

_ANYONE, _PAYING = "'", "*"
_DEGREE = 4


def value(scope: Scope, trait: str, group: str = "") -> Term:
    """The person's trait, or else anyone's in the group."""
    return scope.traits.get(trait, Var(f"{trait}{_ANYONE}{group or scope.population}"))


def in_cost(scope: Scope, trait: str, group: str) -> Term:
    """The same for a trait in a cost. With no group, it is that of someone who pays such a cost."""
    return value(scope, trait, group or scope.population or _PAYING)


def of_anyone(node: Node) -> list[str]:
    """The traits in the tree that belong to no person."""
    return sorted({name.partition(_ANYONE)[0] for name in free(node) if _ANYONE in name})


def refuse_anyones(scope: Scope, node: Node) -> None:
    if names := of_anyone(node):
        raise scope.error(
            f"this depends on the trait {names[0]}, which differs from person to person. A trait, "
            "or a cost that has one, can stand inside a mean, as in E(c(l, t)), or under a forall "
            "that takes no mean. tau_star has no one value"
        )


def law_of(model: Model, trait: str, group: str) -> str:
    """The law that a group's people have for the trait."""
    return own if (own := trait_law(trait, group)) in model.populations else trait_law(trait)


def cost(caller: Scope, given: TraitCost, values: Mapping[str, Term], l: Term, t: Term) -> Term:
    """The cost written out, for these values of its traits."""
    paid = choose(
        compare("<", l, t), substitute(given.formula, {**values, L.name: l, T.name: t}), ZERO
    )
    doubtful = (x for x in (l, t) if not caller.context.in_span(x))
    return choose(all_of(map(caller.setting.span.holds, doubtful)), paid, UNDEFINED)


def trait_cost(setting: Setting, formula: Term, owner: str) -> TraitCost | None:
    names = tuple(name for name in setting.traits if name in free(formula))
    model = setting.context.model
    values = build.any_of(
        all_of(_has_value(model, law_of(model, x, group), Var(x)) for x in names)
        for group in payers(setting, owner)
    )
    return TraitCost(formula, names, values) if names else None


def for_every_value(scope: Scope, condition: Statement) -> Statement:
    """The condition for all values of its traits among those whom it speaks of."""
    if not (names := of_anyone(condition)):
        return condition
    if scope.traits:  # It is inside a mean, where a reader would take the trait to be the person's.
        refuse_anyones(scope, condition)
    for node in walk(condition):
        if isinstance(node, Mean) or (isinstance(node, terms.Sup | terms.Inf) and of_anyone(node)):
            refuse_anyones(scope, condition)
    setting, model = scope.setting, scope.context.model
    taken = {*free(condition), *(x for node in walk(condition) for x in binding(node)[0])}
    taken.update(*map(free, scope.traits.values()), setting.parameters)
    variables = [fresh(name, taken) for name in names]
    anyones = {x: x.partition(_ANYONE) for x in free(condition) if _ANYONE in x}
    named = {x: Var(variables[names.index(trait)]) for x, (trait, _, _) in anyones.items()}
    meant = [(trait, _meant(setting, trait, own)) for trait, _, own in anyones.values()]
    for name in names:
        if len({frozenset(law_of(model, x, g) for g in gs) for x, gs in meant if x == name}) > 1:
            raise scope.error(
                f"this speaks of {name} in groups that have different laws for it, so it has no "
                f"one "
                "range of values: write a forall for each group, or compare means"
            )
    groups = {group for _, each in meant for group in each}
    laws = dict.fromkeys(tuple(law_of(model, name, g) for name in names) for g in sorted(groups))
    closed = substitute(condition, named)
    return all_of(_over(model, dict(zip(variables, each, strict=True)), closed) for each in laws)


def _meant(setting: Setting, trait: str, whose: str) -> Sequence[str]:
    """The groups in which anyone may be."""
    groups, costs = setting.named_groups or [""], setting.context.model.trait_costs
    if whose != _PAYING:
        return [whose] if whose else groups
    owners = {"", *(owner for owner, each in costs.items() if trait in each.traits)}
    return [name for name in groups if setting.groups[name].owner in owners] or groups


def payers(setting: Setting, owner: str) -> Sequence[str]:
    """The groups that have this cost, or all of them if none does."""
    groups = setting.named_groups or [""]
    return [name for name in groups if setting.groups[name].owner == owner] or groups


def _over(model: Model, laws: Mapping[str, str], condition: Statement) -> Statement:
    for variable, law in reversed([*laws.items()]):
        given = model.populations[law].law
        if not isinstance(given, Mixture) or any(isinstance(x, Cdf) for _, x in given.parts):
            # Its values are known only through its law: nobody has one that breaks the condition.
            failing = Mean(law, False, variable, choose(condition, ZERO, ONE))
            condition = compare("==", failing, ZERO)
        else:
            inside = _has_value(model, law, Var(variable))
            condition = all_of(
                Forall((variable, *x.variables), all_of([inside, x.range]), x.body)
                if isinstance(x, Forall)
                else Forall((variable,), inside, x)
                for x in build.conjuncts(condition)
            )
    return condition


def _has_value(model: Model, law: str, x: Var) -> Statement:
    given = model.populations[law].law
    if not isinstance(given, Mixture):
        return UNIT_SPAN.has_people_at(x)
    span = model.span_of(law).ends

    def holds(shape: Shape) -> Statement:
        match shape:
            case Atom(point):
                return compare("==", x, point)
            case Density(e):
                return compare("<", ZERO, substitute(e, {L.name: x}))
            case Cdf(e):
                z, w = (Var(fresh(each, {x.name, *free(e)})) for each in "zw")
                rises = compare("<", *(substitute(e, {L.name: each}) for each in (z, w)))
                around = all_of([compare("<", z, x), compare("<", x, w)])
                return Forall((z.name, w.name), around, rises)
        low, high = shape.support(span)
        return all_of(
            compare("<", *pair)
            for pair in ((low, x), (x, high))
            if not any(map(build.is_infinite, pair))
        )

    return build.any_of(all_of([compare("<", ZERO, w), holds(shape)]) for w, shape in given.parts)


def may_cancel(context: RangeContext, body: Term, variables: Sequence[str], person: str) -> bool:
    """Whether averaging over the traits first could cancel two infinite parts of the body, and so
    give a value to a mean that has none."""
    parts = body.terms if isinstance(body, terms.Add) else (body,)
    wild = [part for part in parts if not context.has_finite_mean(part, {*variables, person})]
    is_signed = any(Fraction in map(type, context.extent(x)) for x in (body, add(*wild)))
    return not is_signed and any(not free(part).isdisjoint(variables) for part in wild)


def averaged(context: RangeContext, mean: Mean, laws: Mapping[str, str]) -> Term:
    """The mean, with the variables in `laws` averaged over too. A positive factor that has only
    traits comes out as a mean of its own."""
    body = mean.body
    for variable, law in laws.items():
        body = _mean_over(context, body, variable, law)
    if body == mean.body:
        return mean
    if mean.variable not in free(body) and context.is_finite(replace(mean, body=ONE)):
        return body
    for factor in _factors(body):
        is_constant = isinstance(factor, Mean) and mean.variable not in free(factor)
        if is_constant and context.is_positive(factor) and context.is_finite(factor):
            return mul(factor, replace(mean, body=_without(body, factor)))
    return replace(mean, body=body)


def _mean_over(context: RangeContext, body: Term, variable: str, law: str) -> Term:
    if variable not in free(body):
        return body
    match body:
        case terms.If(test, then, otherwise) if variable not in free(test):
            return choose(test, *(_mean_over(context, x, variable, law) for x in (then, otherwise)))
        case terms.Add(parts) if all(
            context.has_finite_mean(x, {variable}) for x in parts if variable in free(x)
        ):
            return add(*(_mean_over(context, x, variable, law) for x in parts))
        case terms.Mul() | terms.Div():
            factors = [*_split(context, body, variable)]
            own = mul(*(x for x in factors if variable in free(x)))
            rest = mul(*(x for x in factors if variable not in free(x)))
            # A finite factor comes out of an infinite mean too, if no parts of that can cancel.
            facts = context.is_finite(rest), context.is_positive(own)
            is_safe = all(facts) or (any(facts) and context.has_finite_mean(own, {variable}))
            if rest != ONE and is_safe:
                return mul(_mean_over(context, own, variable, law), rest)
    powers = _by_powers(body, Var(variable))
    has_moments = context.has_finite_mean(Var(variable), {variable})
    if powers and has_moments and all(map(context.is_finite, powers)):
        moments = (Mean(law, False, variable, power(Var(variable), num(n))) for n in count(1))
        return add(powers[0], *(mul(next(moments), each) for each in powers[1:]))
    return Mean(law, False, variable, body)


def _split(context: RangeContext, term: Term, variable: str) -> Iterator[Term]:
    """Its factors, in which a positive and finite divisor with the variable is one."""
    match term:
        case terms.Mul(factors):
            yield from (x for each in factors for x in _split(context, each, variable))
        case terms.Div(top, bottom) if (
            variable in free(bottom) and context.is_positive(bottom) and context.is_finite(bottom)
        ):
            yield from (*_split(context, top, variable), terms.Div(ONE, bottom))
        case _:
            yield term


def _by_powers(term: Term, x: Var) -> list[Term] | None:
    """The coefficients of 1, x, x² and so on, if the term is a polynomial of low degree in x."""
    match term:
        case _ if x.name not in free(term):
            return [term]
        case Var():
            return [ZERO, ONE]
        case terms.Pow(base, terms.Num(n)) if n in range(1, _DEGREE + 1):
            return _by_powers(terms.Mul((base,) * int(n)), x)
        case terms.Add(parts) | terms.Mul(parts):
            found = [each for part in parts if (each := _by_powers(part, x))]
            if len(found) < len(parts) or sum(len(each) - 1 for each in found) > _DEGREE:
                return None
            if isinstance(term, terms.Add):
                return [add(*column) for column in zip_longest(*found, fillvalue=ZERO)]
            return reduce(_times, found)
    return None


def _times(left: list[Term], right: list[Term]) -> list[Term]:
    sums: list[Term] = [ZERO] * (len(left) + len(right) - 1)
    for (i, a), (j, b) in product(enumerate(left), enumerate(right)):
        sums[i + j] = add(sums[i + j], mul(a, b))
    return sums


def _factors(body: Term) -> Iterator[Term]:
    match body:
        case terms.Mul(factors):
            yield from factors
        case terms.If(_, then, otherwise) if otherwise in (ZERO, UNDEFINED):
            yield from _factors(then)


def _without(body: Term, factor: Term) -> Term:
    if isinstance(body, terms.If):
        return choose(body.test, _without(body.then, factor), body.otherwise)
    rest = [*_factors(body)]
    rest.remove(factor)
    return mul(*rest)
