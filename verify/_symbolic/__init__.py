"""Closed forms for models whose costs and laws are given, in the free variables and parameters.

This is a trusted engine: a proof about a family rests on it, and so on sympy's arithmetic.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from random import Random

import sympy as sp

from verify import _evaluate
from verify._core import build
from verify._core.claim import Claim
from verify._core.evidence import Holds, NoValue, Undecided, Value
from verify._core.terms import Statement, Term
from verify._core.tree import size, substitute
from verify._semantics.budget import Exhausted, Unsupported
from verify._symbolic import arithmetic
from verify._symbolic.arithmetic import is_finite
from verify._symbolic.bridge import Expr, Inexpressible, from_sympy
from verify._symbolic.constants import NO_MODEL
from verify._symbolic.domain import Cases, Domain, explore
from verify._symbolic.facts import ZERO
from verify._symbolic.interpreter import domain_of, limits_of, scope_on, variables_of
from verify._symbolic.region import OBSTACLES, Effort
from verify._symbolic.solver import guess
from verify._symbolic.writing import condition, written

_DIGITS = 10
_DRAWS = 12
_STEPS, _QUICK_STEPS = 30_000, 3000


@dataclass(frozen=True)
class ClosedForm:
    """A term with no mean, integral, bound or cost that agreed with the evaluator in every piece.

    It is `trusted` if it came from table rules and antiderivatives checked by differentiation.
    """

    term: Term
    trusted: bool


def closed_form(term: Term, claim: Claim, *, quick: bool = False) -> ClosedForm | None:
    """A term's closed form, for parameters in their ranges and thresholds in the span.

    With `quick`, the budget is small and `sympy.integrate` is not tried.
    """
    effort = Effort(_QUICK_STEPS if quick else _STEPS, patient=not quick)
    variables, limits = variables_of(term, claim), limits_of(term, claim)
    try:
        domain = domain_of(variables, limits, claim, effort)
        cases = explore(domain, lambda part: scope_on(part, claim).value(term))
        effort.steps = _STEPS
        form = joined(cases, claim)
        agreed = _agrees(form, term, cases, limits, claim, trusted=effort.trusted)
    except (Unsupported, Exhausted, Inexpressible):
        return None
    return ClosedForm(form, effort.trusted) if agreed else None


def joined(cases: Cases[Expr], claim: Claim) -> Term:
    """Cases as one term, with a branch only where no neighbour's formula gives the same values."""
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


def _agrees(
    form: Term, term: Term, cases: Cases[Expr], limits: Statement, claim: Claim, *, trusted: bool
) -> bool:
    """Whether a form agrees with the evaluator somewhere and differs nowhere.

    This is the last check before a form is shown, and never supports a verdict. A case may be
    empty, or beyond the evaluator. Only a trusted form is forgiven that.
    """
    compared = 0
    for leaf in cases.leaves():
        inside = (point for point in _points(leaf.domain, claim) if _meets(point, limits))
        for point in islice(inside, 3):
            if (same := _same(form, term, point, claim)) is False:
                return False
            if same:
                compared += 1
                break
        else:
            if not trusted:
                return False
    return compared > 0


def _same(form: Term, term: Term, point: Mapping[str, Term], claim: Claim) -> bool | None:
    values = {name: value for name, value in point.items() if name in claim.parameters}
    own = {name: value for name, value in point.items() if name not in values}
    model = replace(claim.model, values={**claim.model.values, **values})
    ours = _evaluate.value(substitute(form, point), NO_MODEL, digits=_DIGITS)
    match ours, _evaluate.value(substitute(term, own), model, digits=_DIGITS):
        case (Undecided(), _) | (_, Undecided()):
            return None
        case Value(a, b), Value(c, d):
            return a <= d and c <= b
        case NoValue(), NoValue():
            return True
    return False


def _meets(point: Mapping[str, Term], limits: Statement) -> bool:
    return isinstance(_evaluate.decide(substitute(limits, point), NO_MODEL), Holds)


def _points(domain: Domain, claim: Claim) -> Iterator[dict[str, Term]]:
    """Points of the domain. Irregular ones, where formulas don't meet by chance, come first."""
    unfixed = [x for x, value in domain.values.items() if x == value]
    origin = Domain.of([], domain.effort)
    for values in _candidates(domain, unfixed, claim):
        at = {x: sp.Rational(values.get(x, 1)) for x in unfixed}
        with suppress(*OBSTACLES):
            facts = ((arithmetic.restate(origin, f, at), signs) for f, signs in domain.facts())
            if all(arithmetic.is_finite(f) and origin.holds(f, signs) for f, signs in facts):
                found = {x: arithmetic.restate(origin, v, at) for x, v in domain.values.items()}
                yield {x.name: from_sympy(value) for x, value in found.items()}


def _candidates(
    domain: Domain, unfixed: list[Expr], claim: Claim
) -> Iterator[Mapping[Expr, Fraction]]:
    if not unfixed:
        yield {}
        return
    random, centre = Random(0), guess(domain.facts(), domain.effort)
    lo, hi = claim.model.span.window
    for draw in range(_DRAWS):
        shares = {x: Fraction(random.randint(1, 6), 7) for x in unfixed}
        if centre is not None and draw % 3 < 2:
            reach = Fraction(1, 2 ** (draw // 2))
            yield {x: centre.get(x, 1) + reach * (2 * shares[x] - 1) for x in unfixed}
        else:
            width = {x: random.choice([1, 1, 3, 10]) for x in unfixed}
            yield {
                x: lo + (hi - lo) * share if x.name in ("l", "t") else width[x] * share
                for x, share in shares.items()
            }
    if centre is not None:
        yield centre
