"""The last check before a closed form is shown: it must agree with the evaluator in every case.

Agreement at points never supports a verdict.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from random import Random

import sympy as sp

from verify import _evaluate
from verify._core.claim import Claim
from verify._core.evidence import Holds, NoValue, Undecided, Value
from verify._core.terms import Statement, Term
from verify._core.tree import substitute
from verify._symbolic import arithmetic
from verify._symbolic.bridge import Expr, from_sympy
from verify._symbolic.constants import NO_MODEL
from verify._symbolic.domain import Cases, Domain
from verify._symbolic.region import OBSTACLES
from verify._symbolic.solver import guess

_DIGITS = 10
_DRAWS = 12


def agrees(
    form: Term, term: Term, cases: Cases[Expr], limits: Statement, claim: Claim, *, trusted: bool
) -> bool:
    """Whether they agree somewhere and differ nowhere.

    A case may be empty, or beyond the evaluator. Only a trusted form is forgiven that.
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
    lo, hi = claim.model.span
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
