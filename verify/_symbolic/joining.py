"""Cases as one term, with a branch only where no neighbour's formula gives the same values."""

from verify._core import build
from verify._core.claim import Claim
from verify._core.terms import Term
from verify._core.tree import size
from verify._semantics.budget import Unsupported
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr
from verify._symbolic.domain import Cases, Domain, explore
from verify._symbolic.interpreter import scope_on
from verify._symbolic.region import ZERO
from verify._symbolic.writing import condition, written


def joined(cases: Cases[Expr], claim: Claim) -> Term:
    if not cases.branches:
        breaks = (cases.domain.solved(fact) for fact, _ in cases.domain.facts())
        return written(
            cases.result, [(x, at) for x, at, _ in filter(None, breaks) if at.free_symbols]
        )
    branches = dict(cases.branches)
    terms = {sign: joined(branch, claim) for sign, branch in cases.branches}
    groups: dict[Term, frozenset[int]] = {}
    # A formula for an open side often reaches the boundary, and the longer is the more general.
    for sign in sorted(terms, key=lambda sign: (sign == 0, -size(terms[sign]))):
        fitting = (term for term in groups if _fits(term, terms[sign], branches[sign], claim))
        term = next(fitting, terms[sign])
        groups[term] = groups.get(term, frozenset()) | {sign}
    *guarded, result = sorted(groups, key=lambda term: (groups[term] != ZERO, min(groups[term])))
    for term in reversed(guarded):
        result = build.choose(condition(cases.domain, cases.test, groups[term]), term, result)
    return result


def _fits(term: Term, own: Term, cases: Cases[Expr], claim: Claim) -> bool:
    """Whether the term, read as the language reads it, has the value of each of the cases."""
    if term == own:
        return True

    def require_same(domain: Domain) -> None:
        scope = scope_on(domain, claim)
        ours, theirs = scope.value(own), scope.value(term)
        finite = is_finite(ours) and is_finite(theirs)
        if not (domain.surely(ours - theirs, ZERO) if finite else ours is theirs):
            raise Unsupported("the formulas differ")

    try:
        explore(cases.domain, require_same)
    except Unsupported:
        return False
    return True
