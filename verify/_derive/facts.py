"""What a claim's assumptions say about boundary terms, read from their shape alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

import sympy as sp

from verify._core.build import ONE, ZERO, L, compare, conjuncts, is_infinite
from verify._core.claim import Claim
from verify._core.laws import WithDensity
from verify._core.model import Mixture
from verify._core.terms import (
    Apply,
    Compare,
    Continuous,
    Cost,
    Forall,
    If,
    Mean,
    Statement,
    Term,
    Var,
)
from verify._core.tree import children, free, substitute, walk
from verify._symbolic.bridge import Expr, Inexpressible, symbol, to_sympy


@dataclass(frozen=True)
class Facts:
    """The assumption behind each fact, by the cost's owner, the function's name or the law.

    A given law that is atomless by its own formula needs no assumption, and has `None`.
    """

    continuous: Mapping[str, str]
    continuous_functions: Mapping[str, str]
    falling: Mapping[str, str]
    atomless: Mapping[str, str | None]


def facts_of(claim: Claim) -> Facts:
    said = [
        (assumption.name, part)
        for assumption in reversed(claim.assumptions)
        for part in conjuncts(assumption.statement)
    ]
    atomless: dict[str, str | None] = {
        law: name for name, part in said for law in _atomless_laws(part, claim)
    }
    for law, population in claim.model.people.items():
        match population.law:
            case Mixture(parts) if all(isinstance(shape, WithDensity) for _, shape in parts):
                atomless[law] = None
            case None:
                pass
            case _:
                atomless.pop(law, None)
    return Facts(
        continuous={owner: name for name, part in said for owner in _continuous_cost(part)},
        continuous_functions={f: name for name, part in said for f in _continuous_function(part)},
        falling={owner: name for name, part in said for owner in _falling_cost(part, claim)},
        atomless=atomless,
    )


def parameter_symbols(claim: Claim) -> dict[str, Expr]:
    """A symbol for each parameter, which is positive if the ranges plainly say so."""
    symbols = {name: symbol(name) for name in claim.parameters}
    for _ in claim.parameters:
        for part in conjuncts(claim.ranges):
            match part:
                case Compare("<" | "<=" as relation, lower, Var(name)) if name in symbols:
                    bound = to_sympy(lower, symbols)
                    if bound.is_positive or (relation == "<" and bound.is_nonnegative):
                        symbols[name] = sp.Symbol(name, positive=True)
    return symbols


def _continuous_cost(statement: Statement) -> Iterator[str]:
    match statement:
        case Continuous(variables, Cost(owner, Var(l), Var(t))) if variables == (l, t):
            yield owner


def _continuous_function(statement: Statement) -> Iterator[str]:
    match statement:
        case Continuous((variable,), Apply(name, (Var(argument),))) if argument == variable:
            yield name


def _falling_cost(statement: Statement, claim: Claim) -> Iterator[str]:
    """The cost's owner, if the statement is `forall lo < k < l < t <= hi: c(l, t) < c(k, t)`."""
    lo, hi = claim.model.span.ends
    match statement:
        case Forall(names, limits, Compare("<", Cost(owner), _) as body) if len(names) == 3:
            for k, l, t in permutations(map(Var, names)):
                chain = {compare("<", lo, k), compare("<", k, l), compare("<", l, t)}
                falls = compare("<", Cost(owner, l, t), Cost(owner, k, t))
                chain.add(compare("<=", t, hi))
                bounds = {x for x in chain if not any(map(is_infinite, children(x)))}
                if body == falls and set(conjuncts(limits)) == bounds:
                    yield owner


def _atomless_laws(statement: Statement, claim: Claim) -> list[str]:
    """The laws that the statement shows to have no atom. A positive combination of distribution
    functions is continuous only if each of them is."""
    match statement:
        case Continuous((x,), body):
            weights = _weights_of_cdfs(substitute(body, {x: Var("#x")}), "#x", claim)
            if all(weight.is_positive for _, weight in weights):
                return [law for law, _ in weights]
    return []


def _weights_of_cdfs(body: Term, x: str, claim: Claim) -> list[tuple[str, Expr]]:
    """The body's slope in each distribution function at x, if nothing else in it depends on x."""
    sizes = {name: sp.Dummy(positive=True) for name in claim.shares}
    symbols = {name: size / (1 + sum(sizes.values())) for name, size in sizes.items()}
    cdfs: dict[Expr, str] = {}
    stand_ins: dict[Expr, Expr] = {}
    for mean in (each for each in walk(body) if isinstance(each, Mean) and "l" not in free(each)):
        integrand = substitute(mean.body, {mean.variable: L})
        if mean.law in claim.model.traits:
            return []
        if integrand == claim.model.populations[mean.law].rate:
            stand_ins[to_sympy(mean, symbols)] = sp.Dummy(positive=True)
        elif integrand == If(Compare("<=", L, Var(x)), ONE, ZERO):
            cdfs[stand_ins.setdefault(to_sympy(mean, symbols), sp.Dummy(real=True))] = mean.law
    try:
        total = to_sympy(body, symbols).xreplace(stand_ins)
    except Inexpressible:
        return []
    weights = [(law, sp.factor(total.diff(cdf))) for cdf, law in cdfs.items()]
    linear = not total.has(symbol(x), sp.Piecewise) and not any(w.has(*cdfs) for _, w in weights)
    return weights if linear else []
