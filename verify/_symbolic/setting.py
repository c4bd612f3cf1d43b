"""The domain and the scope in which a claim's expressions are worked out."""

from collections.abc import Sequence
from contextlib import suppress

from verify._core import build
from verify._core.claim import Claim
from verify._core.terms import Compare, Statement, Term, Var
from verify._core.tree import free, substitute, thresholds_in
from verify._symbolic import arithmetic
from verify._symbolic.bridge import symbol
from verify._symbolic.domain import Domain
from verify._symbolic.effort import Effort, Obstacle
from verify._symbolic.interpreter import Scope
from verify._symbolic.region import RELATIONS


def variables_of(term: Term, claim: Claim) -> tuple[str, ...]:
    """The open parameters and then the term's own free variables, with `t` last."""
    own = sorted(free(term).difference(claim.parameters), key=lambda name: (name == "t", name))
    return (*claim.open_parameters, *own)


def limits_of(term: Term, claim: Claim) -> Statement:
    """The parameters are in their ranges. `l`, `t` and any other threshold are in the span."""
    spans = (claim.model.span.holds(Var(x)) for x in thresholds_in(term, claim.parameters))
    return build.all_of([substitute(claim.ranges, claim.model.values), *spans])


def scope_on(domain: Domain, claim: Claim) -> Scope:
    names = {x.name: value for x, value in domain.values.items()}
    bare = Scope(claim.model, (), domain, {})
    fixed = {name: bare.value(term) for name, term in claim.model.values.items()}
    return Scope(claim.model, claim.parameters, domain, names | fixed)


def domain_of(variables: Sequence[str], limits: Statement, claim: Claim, effort: Effort) -> Domain:
    """It holds every point that meets the limits, and more if one is not a plain comparison."""
    domain = Domain.of([symbol(name) for name in variables], effort)
    for limit in build.conjuncts(limits):
        with suppress(Obstacle):
            if isinstance(limit, Compare):
                scope = scope_on(domain, claim)
                gap = arithmetic.gap(scope.value(limit.left), scope.value(limit.right))
                if arithmetic.is_finite(gap) and gap.free_symbols:
                    domain = domain.where(gap, RELATIONS[limit.relation])
    return domain
