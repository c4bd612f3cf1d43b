"""Facts about a model's given parts, which the evaluator or the closed forms establish."""

from dataclasses import replace
from functools import lru_cache
from typing import assert_never

from verify._core import terms
from verify._core.build import ONE, ZERO, all_of, implies
from verify._core.claim import Claim, Named
from verify._core.dependencies import is_self_contained, needs
from verify._core.errors import InputError
from verify._core.evidence import Holds, Proof
from verify._core.model import Function, Model, Population, Span, uniform_on
from verify._core.printing import show
from verify._core.terms import Apply, Cost, Forall, Mean, Node, Rate, Statement, Term
from verify._core.tree import free, walk
from verify._evaluate import decide
from verify._prove.kernel.context import Context


def certifies(context: Context, statement: Statement) -> bool:
    if not is_settled(context.model, statement):
        return False
    model = with_blanks_filled(context.model)
    parts = (model.costs, model.populations, model.functions)
    return _holds(statement, model.span, *(tuple(each.items()) for each in parts))


def by_closed_forms(
    context: Context, hypotheses: tuple[Statement, ...], statement: Statement
) -> Proof | None:
    """A proof that the hypotheses imply the statement, for all values of their free variables."""
    whole = implies(all_of(hypotheses), statement)
    if needs(whole, context.model):
        return None
    model = context.model
    parts = (tuple(each.items()) for each in (model.costs, model.populations, model.functions))
    used = [name for name in context.parameters if needs(whole, model, [name])]
    others = sorted(free(whole).difference(context.parameters))
    return _closed_forms(hypotheses, statement, tuple(used), tuple(others), model.span, *parts)


@lru_cache(maxsize=256)
def _closed_forms(
    hypotheses: tuple[Statement, ...],
    statement: Statement,
    parameters: tuple[str, ...],
    others: tuple[str, ...],
    span: Span,
    costs: tuple[tuple[str, Term | None], ...],
    populations: tuple[tuple[str, Population], ...],
    functions: tuple[tuple[str, Function], ...],
) -> Proof | None:
    from verify._prove.family import prove_family  # sympy is slow to import

    model = Model(dict(costs), dict(populations), dict(functions), {}, span)
    ranges = [x for x in hypotheses if is_self_contained(x) and free(x).isdisjoint(others)]
    limits = all_of(each for each in hypotheses if each not in ranges)
    goal = Forall(others, limits, statement) if others else implies(limits, statement)
    named = Named("", show(goal), goal)
    claim = Claim("", model, conclusions=(named,), parameters=parameters, ranges=all_of(ranges))
    return prove_family(claim).get("")


def is_settled(model: Model, node: Node, local: frozenset[str] = frozenset()) -> bool:
    """Whether the node depends on no unknown part, no parameter and no chosen point."""
    return free(node) <= local and all(_is_given(model, part) for part in walk(node))


def _is_given(model: Model, node: Node) -> bool:
    match node:
        case Cost(owner):
            formula = model.costs[owner]
            return formula is not None and is_settled(model, formula, frozenset("lt"))
        case Apply(name):
            function = model.functions[name]
            body, arguments = function.body, frozenset(function.arguments)
            return body is not None and is_settled(model, body, arguments)
        case Mean(law) | Rate(law):
            population = model.populations[law]
            if isinstance(node, Mean) and node.positives == population.of_positives:
                population = replace(population, rate=ONE)
            known = all(is_settled(model, each, frozenset("l")) for each in population.formulas())
            return population.law is not None and known
        case terms.Add() | terms.Mul() | terms.Div() | terms.Pow() | terms.Call() | terms.If():
            return True
        case terms.Var() | terms.Min() | terms.Max():
            return True
        case _ if isinstance(node, terms.Constant | terms.Binder | Statement):
            return True
    assert_never(node)


def with_blanks_filled(model: Model) -> Model:
    """The evaluator wants a whole model, so the parts that it won't look at get stand-ins."""

    def stand_in(law: str, own: Population) -> Population:
        if not _is_given(model, Mean(law, own.of_positives, "l", ZERO)):
            own = replace(own, law=uniform_on(model.span_of(law)))
        return own if _is_given(model, Rate(law, ZERO)) else replace(own, rate=ONE)

    return replace(
        model,
        costs={
            owner: formula if _is_given(model, Cost(owner, ZERO, ZERO)) else ZERO
            for owner, formula in model.costs.items()
        },
        populations={law: stand_in(law, each) for law, each in model.populations.items()},
        functions={
            name: each if _is_given(model, Apply(name, ())) else Function(each.arguments, ZERO)
            for name, each in model.functions.items()
        },
    )


@lru_cache(maxsize=256)
def _holds(
    statement: Statement,
    span: Span,
    costs: tuple[tuple[str, Term | None], ...],
    populations: tuple[tuple[str, Population], ...],
    functions: tuple[tuple[str, Function], ...],
) -> bool:
    """It takes the model's parts as tuples, which can be a key."""
    model = Model(dict(costs), dict(populations), dict(functions), {}, span)
    try:
        return isinstance(decide(statement, model), Holds)
    except InputError:
        return False
