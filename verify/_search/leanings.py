"""What the shape of a claim's assumptions suggests about how to draw its costs and groups.

A claim is most likely to fail in models that meet its assumptions and nothing stronger, so the
weakest construction that fits is favoured. No construction is ever ruled out.
"""

from collections.abc import Mapping
from typing import TypeAlias

from verify._core.build import all_of, conjuncts
from verify._core.claim import Claim
from verify._core.terms import Compare, Cost, Forall, Integral, Mean, Statement
from verify._core.tree import walk

Leanings: TypeAlias = Mapping[tuple[str, str], float]
"""A factor on the odds of some options, by the choice's label and the option."""


def orders(claim: Claim) -> list[tuple[Compare, list[Mean]]]:
    """The assumed inequalities between two groups' means at every threshold."""
    assumed: Statement = all_of(each.statement for each in claim.assumptions)
    bodies = (part.body for part in conjuncts(assumed) if isinstance(part, Forall))
    found = [
        (body, [node for node in walk(body) if isinstance(node, Mean)])
        for body in bodies
        if isinstance(body, Compare) and body.relation in ("<", "<=")
    ]
    return [(body, means) for body, means in found if len({mean.law for mean in means}) == 2]


def _compares_likelihoods(statement: Statement) -> bool:
    """Whether it speaks of the cost of one threshold from two different likelihoods."""
    costs = {(node.l, node.t) for node in walk(statement) if isinstance(node, Cost)}
    return len({t for _, t in costs}) < len(costs)


def leanings(claim: Claim) -> Leanings:
    found: dict[tuple[str, str], float] = {}
    if not any(_compares_likelihoods(each.statement) for each in claim.assumptions):
        found["family", "rising in l"] = 3
    for order, means in orders(claim):
        found["of positives", "yes" if means[0].positives else "no"] = 5
        if any(isinstance(node, Integral) for node in walk(order)):
            found["order", "second order"] = 8
        elif order.relation == "<":
            found["order", "strict"] = found["order", "touching"] = 2
        elif len(means) == 2:
            found["order", "weak"] = 8
        else:
            found["order", "likelihood ratio"] = 4
    return found
