"""Proofs for every value of a family's parameters."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

from verify._core import build
from verify._core.claim import Claim, Named
from verify._core.dependencies import needs
from verify._core.evidence import Proof, Step
from verify._core.printing import show
from verify._core.terms import Forall, Statement
from verify._core.tree import substitute
from verify._prove.family.argument import Argument
from verify._prove.family.cells import STEPS, cells_by, follows
from verify._prove.family.notes import Notebook, steps_of
from verify._prove.family.witnesses import breaks
from verify._semantics.budget import Exhausted, Unsupported
from verify._symbolic.bridge import Expr
from verify._symbolic.domain import Domain, explore
from verify._symbolic.facts import Signs
from verify._symbolic.interpreter import SymbolicInterpreter, domain_of, scope_on
from verify._symbolic.region import Effort

Method: TypeAlias = Callable[[Claim, Statement, Effort, Notebook], bool]
"""A way of dividing into cases. It is true only if the statement follows in each of them."""

_STEPS = 7000
_MOST_LOOKS = 6


class _False(Exception):
    """The conclusion certainly fails for some values, so no other method need be tried."""


def prove_family(claim: Claim) -> Mapping[str, Proof]:
    """A proof of each conclusion that is shown to hold for all values of the open parameters.

    Only the costs and laws that a conclusion speaks of need be given.
    """
    claim = concrete(claim)
    found = {each.name: _prove(claim, each) for each in claim.conclusions}
    return {name: proof for name, proof in found.items() if proof}


def concrete(claim: Claim) -> Claim:
    """The claim with only those statements whose costs, laws and functions are all given."""

    def kept(statements: tuple[Named, ...]) -> tuple[Named, ...]:
        return tuple(each for each in statements if not needs(each.statement, claim.model))

    return replace(claim, assumptions=kept(claim.assumptions), conclusions=kept(claim.conclusions))


def _prove(claim: Claim, conclusion: Named) -> Proof | None:
    with suppress(_False):
        for method, budget in (
            (by_cells, _STEPS),
            (by_signs, _STEPS // 5),
            (pointwise, _STEPS // 5),
        ):
            if proof := attempt(claim, conclusion, method, budget):
                return proof
    return None


def attempt(claim: Claim, conclusion: Named, method: Method, budget: int) -> Proof | None:
    looked: set[Expr] = set()

    def lookout(scope: SymbolicInterpreter, gap: Expr, allowed: Signs) -> None:
        """Where a root has no formula, a sample shows a failure long before the signs would."""
        is_hard = gap.free_symbols and not gap.is_rational_function()
        if is_hard and gap not in looked and len(looked) < _MOST_LOOKS:
            looked.add(gap)
            if breaks(claim, conclusion.statement, scope, gap, allowed):
                raise _False

    effort, notebook = Effort(budget), Notebook(lookout=lookout if method is by_cells else None)
    try:
        if not method(claim, conclusion.statement, effort, notebook):
            return None
    except (Unsupported, Exhausted):
        return None
    queries, effort.steps = tuple(effort.queries), 10 * STEPS
    steps = list(steps_of(notebook.notes, claim))
    ranges = f" for {show(claim.ranges)}" if claim.open_parameters else ""
    text = f"These cases leave no point out, so {conclusion.text} holds{ranges}."
    last = Step("all cases", (text,), tuple(range(1, len(steps) + 1)))
    used = tuple(each.name for each in claim.assumptions if each.name in notebook.assumptions)
    return Proof(conclusion.name, (*steps, last), used, queries)


def by_cells(claim: Claim, goal: Statement, effort: Effort, notebook: Notebook) -> bool:
    """Each parameter's range is cut at points that are solved for."""

    def test(scope: Argument) -> bool:
        if not follows(scope, claim, goal):
            raise _False
        return True

    return all(cell.holds is True for cell in cells_by(claim, test, effort, notebook))


def by_signs(claim: Claim, goal: Statement, effort: Effort, notebook: Notebook) -> bool:
    """The parameters' ranges are divided by signs, which needs no equation to be solved."""
    return bool(claim.open_parameters) and _everywhere(
        claim, goal, (), build.TRUE, effort, notebook
    )


def pointwise(claim: Claim, goal: Statement, effort: Effort, notebook: Notebook) -> bool:
    """The same with the conclusion's own variables treated as parameters."""
    return any(isinstance(part, Forall) for part in build.conjuncts(goal)) and all(
        _everywhere(claim, part.body, part.variables, part.range, effort, notebook)
        if isinstance(part, Forall)
        else _everywhere(claim, part, (), build.TRUE, effort, notebook)
        for part in build.conjuncts(goal)
    )


def _everywhere(
    claim: Claim,
    goal: Statement,
    variables: tuple[str, ...],
    limits: Statement,
    effort: Effort,
    notebook: Notebook,
) -> bool:
    limits = build.all_of([substitute(claim.ranges, claim.model.values), limits])

    def require(domain: Domain) -> None:
        scope = Argument.on(scope_on(domain, claim), notebook)
        if scope.plain.truth(limits) and not follows(scope, claim, goal):
            raise Unsupported("the conclusion fails in a case that may be empty")

    explore(domain_of((*claim.open_parameters, *variables), limits, claim, effort), require)
    return True
