"""Replay a certificate: apply its rules again, and have the solver close each refutation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from verify._core.build import negate
from verify._core.claim import Claim
from verify._core.terms import Mean, Node, Statement
from verify._core.tree import binding, substitute, walk
from verify._prove.kernel.context import Context, MisuseError, require
from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.notation import trees_in
from verify._prove.kernel.rules import RULES
from verify._prove.kernel.solver import is_unsatisfiable, script

_STEPS = (300_000, 300_000, 1_000_000, 5_000_000)


@dataclass(frozen=True)
class Use:
    """One application of a rule, with the names of the points that it chooses."""

    rule: str
    arguments: tuple[object, ...]
    points: tuple[str, ...] = ()


@dataclass(frozen=True)
class Refutation:
    """The premises, the rules' facts and the negated goal can't all hold."""

    goal: Statement
    premises: tuple[Statement, ...]
    uses: tuple[Use, ...]


Certificate: TypeAlias = Sequence[Refutation]
"""Refutations in order. A premise is an assumption, the ranges, or an earlier one's goal."""


def new_context(claim: Claim) -> Context:
    return Context(claim.model.substituted(), claim.open_parameters, claim.withheld)


def settled(claim: Claim, statement: Statement) -> Statement | None:
    """The statement with the parameters' values written in.

    None if it, or a formula of the model, binds a parameter. Only a derivative does that. It
    reaches inside costs and laws, which no rule allows for. Nor does any for a mean over nobody.
    """
    means = (each for each in walk(statement) if isinstance(each, Mean) and each.positives)
    laws = (claim.model.populations.get(each.law) for each in means)
    if not all(each.has_positives for each in laws if each):
        return None
    if any(_binds(each, claim.parameters) for each in (statement, *claim.model.formulas())):
        return None
    return substitute(statement, claim.model.values)


def _binds(node: Node, names: Sequence[str]) -> bool:
    return any(name in names for part in walk(node) for name in binding(part)[0])


def assumptions(claim: Claim) -> Mapping[str, Statement]:
    """What a proof may start from, by name. The parameters' ranges have the empty name."""
    named = {"": claim.ranges} | {each.name: each.statement for each in claim.assumptions}
    return {name: known for name, each in named.items() if (known := settled(claim, each))}


def facts(context: Context, uses: Sequence[Use]) -> list[Statement]:
    """What the rules give, in order. Raises MisuseError."""
    found = []
    for use in uses:
        require(use.rule in RULES)
        require(not any(_binds(each, context.parameters) for each in trees_in(use.arguments)))
        context.stage(use.arguments)  # Every free variable has been chosen already.
        context.offered = list(use.points)
        found.append(RULES[use.rule](context, *use.arguments))
    return found


def check(
    claim: Claim, goal: Statement, certificate: Certificate, tries: int = len(_STEPS)
) -> tuple[str, ...] | None:
    """The solver's queries, if the certificate proves the goal from the claim's assumptions."""
    known, queries = set(assumptions(claim).values()), []
    for refutation in certificate:
        context = new_context(claim)
        try:
            require(known.issuperset(refutation.premises))
            require(context.stage(refutation.goal) == 0)
            require(not _binds(refutation.goal, claim.parameters))
            derived = facts(context, refutation.uses)
        except MisuseError:
            return None
        encoder = Encoder(context)
        statements = [*refutation.premises, negate(refutation.goal), *derived]
        query = script(encoder, [encoder.statement(each) for each in statements])
        if not any(
            is_unsatisfiable(query, steps, seed) for seed, steps in enumerate(_STEPS[:tries])
        ):
            return None
        known.add(refutation.goal)
        queries.append(query)
    return tuple(queries) if queries and settled(claim, goal) in known else None
