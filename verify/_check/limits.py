"""Checking that a path of models tends to a value: for every small `EPS`, its model is in the
class, meets the assumptions, and is within a distance of the value that tends to 0 with `EPS`."""

from collections.abc import Iterator
from dataclasses import replace

from verify._core.bounds import EPS, Path, Question
from verify._core.build import (
    ONE,
    OO,
    TRUE,
    UNDEFINED,
    ZERO,
    L,
    T,
    add,
    all_of,
    choose,
    compare,
    conjuncts,
    div,
    mul,
    neg,
    num,
    power,
    sub,
)
from verify._core.claim import Claim, Named
from verify._core.dependencies import VALUES, needs
from verify._core.evidence import Fails, Holds
from verify._core.laws import Atom, Ends, Shape, WithDensity
from verify._core.model import Mixture, Model
from verify._core.terms import (
    Call,
    Cost,
    Defined,
    Exists,
    Forall,
    Integral,
    Mean,
    Node,
    Statement,
    Sup,
    Term,
    Var,
)
from verify._core.tree import free, rewrite, substitute, varied_parameters
from verify._core.unfolding import unfolded
from verify._evaluate import decide
from verify._inspect.flaws import class_conditions, flaw

_MOVING = (EPS.name,)


def is_in_class(claim: Claim, model: Model) -> bool:
    """Whether the blanks are certainly filled from the class. A model's own text doesn't tell,
    since a file may give what no blank stands for: a rate of 0, or a cost with no bound."""
    bounded = _bounded_costs(claim)
    return not flaw(model) and all(isinstance(decide(each, model), Holds) for each in bounded)


def _bounded_costs(claim: Claim) -> Iterator[Statement]:
    """On an unbounded span even the plainest formula may have no bound."""
    span, level = claim.model.span, Var("@level")
    for owner in (x for x, given in claim.model.costs.items() if not (given or span.is_bounded)):
        paid = compare("<=", level, Cost(owner, L, T))
        both = all_of([span.has_people_at(L), span.holds(T)])
        yield compare("<", Sup(level.name, Exists((L.name, T.name), both, paid)), OO)


def tends_to(question: Question, path: Path, start: Term, limit: Term) -> bool:
    """Whether the expression's values, for `EPS` from `start` down to 0, come as near the limit as
    one likes or pass it. The model at the start must have been checked already."""
    claim, model = question.claim, replace(path.model.substituted(), values={})
    stated = [claim.ranges, question.limits]
    stated += (each.statement for each in (*claim.assumptions, *claim.in_class))
    if any(varied_parameters(x, claim.parameters) for x in (*stated, question.expression)):
        return False
    stated += _bounded_costs(claim)
    stated += (statement for _, statement in class_conditions(model))
    values = {**path.model.values, **path.at}
    small = all_of([compare("<", ZERO, EPS), compare("<=", EPS, start)])
    height = substitute(question.objective, values)

    def holds(statement: Statement) -> bool:
        return _along(statement, small, model, start)

    moving = (x for x in conjuncts(substitute(all_of(stated), values)) if _moves(x, model))
    floors = _floors(question.signed(limit), start)
    return all(map(holds, moving)) and any(holds(compare("<=", x, height)) for x in floors)


def _floors(limit: Term, start: Term) -> Iterator[Term]:
    """Terms that tend to the limit from below, the quickest first."""
    speeds = EPS, power(EPS, num(1, 2)), power(EPS, num(1, 8)), div(ONE, neg(Call("log", EPS)))
    for speed in speeds:
        if limit == OO:
            yield sub(div(num(1, 10**6), speed), div(ONE, start))
        else:
            yield sub(limit, mul(num(10**6), speed))


def _moves(tree: Node, model: Model) -> bool:
    return VALUES in needs(tree, model, _MOVING)


def _along(statement: Statement, small: Statement, model: Model, start: Term) -> bool:
    """By the evaluator, which takes no variable in a model's formulas, or else by closed forms."""
    written = unfolded(_as_sums(statement, model), model, _MOVING, guarded=True)
    whole = Forall(_MOVING, small, written)
    checks = [Forall(_MOVING, small, each) for each in _regularity(model)]
    if not _moves(whole, model):
        fixed = Path(model).fixed(start).model
        is_regular = all(isinstance(decide(each, fixed), Holds) for each in checks)
        if is_regular and isinstance(found := decide(whole, fixed), Holds | Fails):
            return isinstance(found, Holds)
    from verify._prove.family import prove_family

    goal = Named("", "", statement)
    return bool(prove_family(Claim("", model, (), (goal,), parameters=_MOVING, ranges=small)))


def _regularity(model: Model) -> Iterator[Statement]:
    """What makes the written-out forms mean the same: each part of a law has mass, and each cost's
    formula a value."""
    for population in model.populations.values():
        for weight, _ in population.law.parts if isinstance(population.law, Mixture) else ():
            if (positive := compare("<", ZERO, weight)) != TRUE:
                yield positive
    for cost in (Cost(owner, L, T) for owner in model.costs):
        if _moves(cost, model):
            both = all_of([model.span.has_people_at(L), model.span.holds(T)])
            yield Forall((L.name, T.name), both, Defined(unfolded(cost, model, guarded=True)))


def _as_sums(statement: Statement, model: Model) -> Statement:
    """The statement with each mean under a moving law as a sum over that law's parts."""

    def over(shape: Shape, ends: Ends, name: str, body: Term) -> Term | None:
        if isinstance(shape, Atom):
            return substitute(body, {name: shape.x})
        if not isinstance(shape, WithDensity) or L.name in free(body) - {name}:
            return None
        inside = mul(shape.density(ends), substitute(body, {name: L}))
        return div(Integral(L.name, inside, *shape.support(ends)), shape.mass(ends))

    def summed(node: Node) -> Node:
        if not isinstance(node, Mean) or not _moves(replace(node, body=ONE), model):
            return node
        population, name = model.populations[node.law], node.variable
        if not isinstance(law := population.law, Mixture):
            return node

        def total(body: Term) -> Term | None:
            parts = [
                (weight, over(shape, model.span_of(node.law).ends, name, body))
                for weight, shape in law.parts
            ]
            known = [mul(weight, part) for weight, part in parts if part]
            return add(*known) if len(known) == len(parts) else None

        if node.positives == population.of_positives:
            return total(node.body) or node
        if population.may_vanish and population.of_positives:
            return node
        rate = substitute(population.rate, {L.name: Var(name)})
        tilt = rate if node.positives else div(ONE, rate)
        # Where the rate is 0 there is no positive, so the body needs no value there.
        counts = compare("<", ZERO, rate) if population.may_vanish else TRUE
        top, bottom = total(choose(counts, mul(tilt, node.body), ZERO)), total(tilt)
        if not (top and bottom):
            return node
        # Positives with a density may have no population of finite mass behind them.
        is_sure = node.positives or all(isinstance(shape, Atom) for _, shape in law.parts)
        return choose(TRUE if is_sure else compare("<", bottom, OO), div(top, bottom), UNDEFINED)

    return rewrite(statement, summed)
