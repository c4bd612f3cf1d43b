"""Closed forms for models whose costs and laws are given, in the free variables and parameters.

This is a trusted engine: a proof about a family rests on it, and so on sympy's arithmetic.
"""

from dataclasses import dataclass

from verify._core.claim import Claim
from verify._core.terms import Term
from verify._semantics.budget import Exhausted, Unsupported
from verify._symbolic.agreement import agrees
from verify._symbolic.bridge import Inexpressible
from verify._symbolic.domain import explore
from verify._symbolic.interpreter import domain_of, limits_of, scope_on, variables_of
from verify._symbolic.joining import joined
from verify._symbolic.region import Effort

_STEPS, _QUICK_STEPS = 30_000, 3000


@dataclass(frozen=True)
class ClosedForm:
    """A term with no mean, integral, bound or cost that agreed with the evaluator in every piece.

    It is `trusted` if it came from table rules and antiderivatives checked by differentiation.
    """

    term: Term
    trusted: bool


def closed_form(term: Term, claim: Claim, *, quick: bool = False) -> ClosedForm | None:
    """It holds for parameters in their ranges, thresholds in the span, and any other variable.

    With `quick`, the budget is small and `sympy.integrate` is not tried.
    """
    effort = Effort(_QUICK_STEPS if quick else _STEPS, patient=not quick)
    variables, limits = variables_of(term, claim), limits_of(term, claim)
    try:
        domain = domain_of(variables, limits, claim, effort)
        cases = explore(domain, lambda part: scope_on(part, claim).value(term))
        effort.steps = _STEPS
        form = joined(cases, claim)
        agreed = agrees(form, term, cases, limits, claim, trusted=effort.trusted)
    except (Unsupported, Exhausted, Inexpressible):
        return None
    return ClosedForm(form, effort.trusted) if agreed else None
