"""Goals worth proving on the way to a conclusion. Each is proved in full, so none can mislead."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from verify._core.build import (
    HALF,
    TRUE,
    ZERO,
    add,
    all_of,
    conjuncts,
    implies,
    mul,
    negate,
    sub,
    up_to,
)
from verify._core.claim import Claim
from verify._core.terms import (
    And,
    Apply,
    Compare,
    Cost,
    Defined,
    Derivative,
    Forall,
    Iff,
    Implies,
    Inf,
    Integral,
    Mean,
    Node,
    Rate,
    Statement,
    Sup,
    Var,
)
from verify._core.tree import canonical, free, opened, rewrite, substitute, walk
from verify._prove.kernel.checker import new_context, settled
from verify._prove.kernel.evaluation import certifies, is_settled
from verify._prove.kernel.notation import Curve, both, finite, forall, le, lt
from verify._prove.kernel.side_conditions import Moving, bounded, cost_is_continuous
from verify._prove.strategies.sequents import closed_terms


def parts(goal: Statement) -> list[Statement]:
    """Statements that together imply the goal."""
    match goal:
        case Forall(variables, limits, body):
            return [Forall(variables, limits, each) for each in parts(body)]
        case And(conjuncts):
            return [each for part in conjuncts for each in parts(part)]
        case Iff(left, right):
            return [*parts(implies(left, right)), *parts(implies(right, left))]
        case Implies(premise, consequence):
            return [implies(premise, each) for each in parts(consequence)]
    return [goal]


def cases(goal: Statement, splits: Sequence[Statement], known: frozenset[str]) -> list[Statement]:
    """The goal under each truth value of each split, as soon as its variables are in scope."""
    for index, split in enumerate(splits):
        if free(split) <= known:
            rest = cases(goal, [*splits[:index], *splits[index + 1 :]], known)
            return [implies(way, each) for way in (split, negate(split)) for each in rest]
    if isinstance(goal, Forall):
        inner = cases(goal.body, splits, known.union(goal.variables))
        return [replace(goal, body=each) for each in inner]
    return [goal]


def membership(goal: Statement) -> Statement | None:
    """For `inf(S) <= x` or `x <= sup(S)`, the statement that x is in S, which is enough."""
    match goal:
        case Compare("<=", Inf(name, condition), x) | Compare("<=", x, Sup(name, condition)):
            return substitute(condition, {name: x})
    return None


def finite_means(claim: Claim, goal: Statement) -> list[Statement]:
    """That the goal's means are finite at every threshold, if only an assumption could show it."""
    assumed = (x for each in claim.assumptions for x in walk(each.statement))
    if claim.model.span.is_bounded or not any(isinstance(x, Mean) for x in assumed):
        return []
    (variables, _, body), context = opened(goal), new_context(claim)
    found: dict[Statement, Statement] = {}
    for mean in (each for each in closed_terms(body) if isinstance(each, Mean)):
        names = tuple(x for x in variables if x in free(mean))
        if bounded(context, mean.body, Moving.over(context, mean.law, mean.variable)) != TRUE:
            inside = all_of(context.in_span(Var(x)) for x in names)
            lemma = Forall(names, inside, finite(mean)) if names else finite(mean)
            found.setdefault(canonical(lemma), lemma)
    return [*found.values()]


def lemmas(claim: Claim) -> Iterator[tuple[Claim, Statement]]:
    """Each hinted lemma's conclusions, about each of this claim's groups if it has only one.

    They are proved again in this claim's model and from its assumptions, so whether the lemma's
    class of models covers this one never has to be judged.
    """
    model = claim.model
    for lemma in claim.hints.lemmas:
        pairs = [(law, law if law in model.costs else "") for law in model.people]
        pairs += [(claim.groups[0], x) for x in model.costs if x and x not in model.people]
        for conclusion in lemma.conclusions:
            stated = settled(lemma, conclusion.statement)
            if stated is None or not free(stated) <= set(claim.open_parameters):
                continue
            forms = [stated] if lemma.groups else [_for_group(stated, *each) for each in pairs]
            yield from ((lemma, each) for each in dict.fromkeys(forms) if _fits(claim, each))


def steps(claim: Claim) -> Iterator[Statement]:
    """Each hinted statement. One with a conclusion's leading variables is for all their values."""
    for step in claim.hints.steps:
        names = free(step).difference(claim.parameters)
        leading = (part for each in claim.conclusions for part in conjuncts(each.statement))
        wholes = (x for x in leading if isinstance(x, Forall) and names <= set(x.variables))
        for each in (replace(whole, body=step) for whole in wholes) if names else (step,):
            yield from filter(None, [settled(claim, each)])


def _for_group(statement: Statement, law: str, owner: str) -> Statement:
    def moved(node: Node) -> Node:
        if isinstance(node, Mean):
            return replace(node, law=law)
        return replace(node, owner=owner) if isinstance(node, Cost) else node

    return rewrite(statement, moved)


def _fits(claim: Claim, statement: Statement) -> bool:
    model = claim.model

    def is_known(node: Node) -> bool:
        match node:
            case Mean(law) | Rate(law):
                return law in model.populations
            case Cost(owner):
                return owner in model.costs
            case Apply(name, arguments):
                function = model.functions.get(name)
                return function is not None and len(function.arguments) == len(arguments)
        return True

    return all(map(is_known, walk(statement)))


def has_given_parts(claim: Claim, goal: Statement) -> bool:
    """Whether the goal rests on a given law, or on a cost that isn't made from an unknown one."""
    costs = claim.model.costs

    def is_given(node: Node) -> bool:
        match node:
            case Cost(owner) if formula := costs[owner]:
                return all(is_given(part) for part in walk(formula) if isinstance(part, Cost))
            case Mean(law):
                return claim.model.populations[law].law is not None
        return False

    return any(map(is_given, walk(goal)))


def cost_conditions(claim: Claim) -> Iterator[list[Statement]]:
    """Conditions that a cost's formula may meet, and that the evaluator won't be asked about.

    Each list goes from the handiest condition to a fallback for it.
    """
    context = new_context(claim)
    k, l, t, u = context.bound("k l t u")
    stated = (part for each in claim.assumptions for part in walk(each.statement))
    below = le if context.has_table else lt  # A table has people at its lowest score.
    by_areas = any(isinstance(part, Integral) for part in stated)
    for owner, formula in context.model.costs.items():
        cost = partial(Cost, owner)
        if formula is None or any(isinstance(part, Cost) for part in walk(formula)):
            continue
        if is_settled(context.model, cost(ZERO, ZERO)) and not by_areas:
            continue
        pair, later = both(below(context.lo, k), lt(k, l)), both(lt(t, u), up_to(u, context.hi))
        falls = forall(
            (k, l, t), both(pair, le(l, t), up_to(t, context.hi)), lt(cost(l, t), cost(k, t))
        )
        steep, flat = (Derivative(l.name, cost(l, each), l) for each in (u, t))
        exist = both(lt(context.lo, l), lt(l, t), later, Defined(steep), Defined(flat))
        by_slopes = both(
            cost_is_continuous(context, owner), forall((l, t, u), exist, le(steep, flat))
        )
        rise = Curve(l.name, sub(cost(l, u), cost(l, t)))
        limits = both(pair, up_to(l, context.hi), up_to(context.lo, t), later)
        by_differences = forall((k, l, t, u), limits, le(rise(l), rise(k)))
        dear = forall(
            (l, t), both(below(context.lo, l), lt(l, t), up_to(t, context.hi)), lt(ZERO, cost(l, t))
        )
        yield [both(dear, falls)]
        is_explicit = not any(isinstance(part, Apply) for part in walk(formula))
        yield [by_slopes] * (is_explicit and not context.has_table) + [by_differences]
        if by_areas:
            chord = le(rise(mul(HALF, add(k, l))), mul(HALF, add(rise(k), rise(l))))
            yield [forall((k, l, t, u), limits, chord)]


def certified(claim: Claim) -> tuple[Statement, ...]:
    """The standard conditions that the evaluator establishes for the model's given parts."""
    holds = partial(certifies, new_context(claim))
    strongest = (next(filter(holds, options), None) for options in claim.standard)
    return tuple(each for each in strongest if each is not None)
