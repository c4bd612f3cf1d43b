"""Conditions that may repair a refuted claim, read from where its proof is stuck."""

from dataclasses import replace
from itertools import islice

from verify._check.journal import Journal
from verify._check.missing import steps_for
from verify._check.proving import assuming, concluding
from verify._check.standing import established
from verify._core.build import all_of, implies
from verify._core.claim import Claim, Hints, Named
from verify._core.dependencies import LAWS, needs
from verify._core.terms import Forall, Mean, Node, Statement, Var
from verify._core.tree import canonical, free, fresh, rewrite, substitute, walk

_MOST_CONDITIONS = 3


def found_conditions(claim: Claim, failed: str, _: Journal) -> list[str]:
    """Statements from which a conclusion would follow, and that have none of its means."""
    [conclusion] = (each for each in claim.conclusions if each.name == failed)
    own = _means(conclusion.statement)

    def is_new(step: Named) -> bool:
        return (
            _means(step.statement).isdisjoint(own)
            if own
            else not _restates(claim, conclusion, step)
        )

    steps = filter(is_new, steps_for(claim, conclusion))
    return list(dict.fromkeys(each.text for each in islice(steps, _MOST_CONDITIONS)))


def _means(statement: Statement) -> set[Node]:
    """Each with one name for all its free variables, since a step may call them otherwise."""
    means = (each for each in walk(statement) if isinstance(each, Mean))
    return {canonical(substitute(x, dict.fromkeys(free(x), Var("?")))) for x in means}


def _restates(claim: Claim, conclusion: Named, step: Named) -> bool:
    return _follows(replace(claim, assumptions=()), conclusion.statement, step.statement)


def is_necessary(claim: Claim, repaired: Claim, _: Journal) -> bool:
    """Whether the added conditions follow if the claim's conclusions hold for all laws.

    It is enough that they follow from the conclusions in one model, or for all laws of one atom.
    """
    added = all_of(x.statement for x in repaired.assumptions if x not in claim.assumptions)
    stated = all_of(each.statement for each in claim.conclusions)
    if _follows(claim, stated, added):
        return True
    model = claim.model
    if LAWS in needs(added, model) or any(
        x.law or x.may_vanish for x in model.populations.values()
    ):
        return False
    own = [each for each in claim.assumptions if LAWS not in needs(each.statement, model)]
    about_laws = all_of(x.statement for x in (*claim.assumptions, *claim.in_class) if x not in own)
    atoms = _for_atoms(claim, implies(about_laws, stated))
    return _follows(replace(claim, assumptions=tuple(own)), atoms, added)


def _for_atoms(claim: Claim, statement: Statement) -> Statement:
    """That it holds wherever each group's people are all at one likelihood."""
    places = {law: Var(fresh(f"x_{law}@", claim.names)) for law in claim.model.populations}

    def at_the_atom(node: Node) -> Node:
        return (
            substitute(node.body, {node.variable: places[node.law]})
            if isinstance(node, Mean)
            else node
        )

    limits = all_of(claim.model.span_of(law).has_people_at(x) for law, x in places.items())
    return Forall(tuple(x.name for x in places.values()), limits, rewrite(statement, at_the_atom))


def _follows(claim: Claim, premise: Statement, goal: Statement) -> bool:
    return bool(established(concluding(assuming(replace(claim, hints=Hints()), premise), goal)))
