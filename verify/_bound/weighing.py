"""A claim's own conclusion, proved by the weights that bound it."""

from dataclasses import replace

from verify._bound.finder import Finder
from verify._core.bounds import Question, Side
from verify._core.build import TRUE, ZERO, compare, mul, sub
from verify._core.claim import Claim, Named
from verify._core.dependencies import is_self_contained
from verify._core.evidence import Proof
from verify._core.terms import Compare, Div, Num, Term
from verify._core.tree import opened
from verify._prove import subgoals
from verify._prove.kernel.checker import settled
from verify._prove.proofs import Lemma, proof_from


def proof_by_weights(claim: Claim, conclusion: Named) -> Proof | None:
    """For a conclusion that bounds what is linear in the unknown laws, or is a ratio of two
    such."""
    goal = settled(claim, conclusion.statement)
    lemmas: list[Lemma] = []
    for part in subgoals.parts(goal) if goal else ():
        variables, limits, body = opened(part)
        if not isinstance(body, Compare) or body.relation != "<=":
            return None
        if isinstance(share := body.right, Div) and is_self_contained(share):
            body = Compare("<=", mul(share.bottom, body.left), share.top)
        sides: list[tuple[Term, Term, Side]] = [
            (body.left, body.right, 1),
            (body.right, body.left, -1),
        ]
        sides.append((sub(body.left, body.right), ZERO, 1))
        subject, bound, side = next(each for each in sides if isinstance(each[1], Num))
        question = Question(replace(claim, conclusions=()), subject, variables, side, range=limits)
        proposals = (
            x
            for exactly in (True, False)
            for x in Finder(question).by_duality(None, exactly=exactly)
        )
        enough = (own for found, own in proposals if compare("<=", *(found, bound)[::side]) == TRUE)
        if (own := next(enough, None)) is None:
            return None
        lemmas += own
    return proof_from(claim, conclusion.name, conclusion.statement, lemmas) if lemmas else None
