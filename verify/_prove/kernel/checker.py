"""Replay a certificate: apply its rules again, and have the solver close each refutation."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from verify._core.build import ZERO, L, all_of, implies, negate
from verify._core.claim import Claim
from verify._core.terms import Mean, Node, Statement
from verify._core.tree import binding, canonical, substitute, walk
from verify._prove.kernel.calculus import in_variables
from verify._prove.kernel.context import Context, MisuseError, require
from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.notation import Law, lt, trees_in, variables_in
from verify._prove.kernel.rules import RULES
from verify._prove.kernel.solver import ORDERS, is_unsatisfiable, script

_STEPS = (300_000, 300_000, 300_000, 1_000_000, 5_000_000)
_ALGEBRAIC_STEPS = (300_000,) * ORDERS + (3_000_000,) * ORDERS


@dataclass(frozen=True)
class Use:
    """One application of a rule, with the names of the points that it chooses."""

    rule: str
    arguments: tuple[object, ...]
    points: tuple[str, ...] = ()


@dataclass(frozen=True)
class Refutation:
    """The premises, the rules' facts and the negated goal can't all hold.

    So the hypotheses imply the goal, for all real values of the variables that are free in them.
    `method` names the argument for a reader, and `is_algebraic` picks the solver.
    """

    goal: Statement
    premises: tuple[Statement, ...]
    uses: tuple[Use, ...]
    hypotheses: tuple[Statement, ...] = ()
    method: str = ""
    is_algebraic: bool = False

    @property
    def theorem(self) -> Statement:
        return implies(all_of(self.hypotheses), self.goal)


Certificate: TypeAlias = Sequence[Refutation]
"""Refutations in order. A premise is a hypothesis, or else it has a `source`."""


def source(
    known: Container[Statement], hypotheses: Sequence[Statement], premise: Statement
) -> Statement | None:
    """An assumption or an earlier theorem that gives the premise under some of the hypotheses."""
    forms = (implies(all_of(hypotheses[:n]), premise) for n in range(len(hypotheses) + 1))
    return next((each for each in forms if each in known), None)


def new_context(claim: Claim, *about: Statement) -> Context:
    """The variables that are free in the statements stand for any reals."""
    model, parameters = claim.model.substituted(), claim.open_parameters
    fixed = dict.fromkeys(sorted(variables_in(about).difference(parameters)), 0)
    return Context(model, parameters, claim.withheld, fixed, frozenset(with_positives(claim)))


def with_positives(claim: Claim) -> dict[str, str]:
    """Each group that may have no positives, with the assumption that it has some."""
    doubtful = {name: each for name, each in claim.model.people.items() if each.may_vanish}
    assumed = {canonical(each.statement): each.name for each in claim.assumptions if doubtful}
    wanted = {
        name: canonical(lt(ZERO, Mean(name, False, L.name, x.rate))) for name, x in doubtful.items()
    }
    return {name: assumed[each] for name, each in wanted.items() if each in assumed}


def _is_about_someone(context: Context, tree: Node) -> bool:
    means = (each for each in walk(tree) if isinstance(each, Mean))
    return all(context.has_people(Law(each.law, each.positives)) for each in means)


def settled(claim: Claim, statement: Statement) -> Statement | None:
    """The statement with the parameters' values written in.

    None if it, or a formula of the model, still binds a parameter once `in_variables` has done what
    it can. Only a derivative does that. It reaches inside costs and laws, which no rule allows for.
    Nor does any for a mean over nobody.
    """
    context = Context(
        claim.model, claim.parameters, claim.withheld, {}, frozenset(with_positives(claim))
    )
    if not _is_about_someone(context, statement):
        return None
    if any(_binds(each, claim.parameters) for each in claim.model.formulas()):
        return None
    if _binds(statement, claim.parameters):
        statement = in_variables(context, statement)
    if _binds(statement, claim.parameters):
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
        require(_is_about_someone(context, found[-1]))
    return found


def check(
    claim: Claim, goal: Statement, certificate: Certificate, *, is_brief: bool = False
) -> tuple[str, ...] | None:
    """The solver's queries, if the certificate proves the goal from the claim's assumptions."""
    known, queries = set(assumptions(claim).values()), []
    for refutation in certificate:
        hypotheses = refutation.hypotheses
        context = new_context(claim, refutation.goal, *hypotheses)
        try:
            for each in refutation.premises:
                require(each in hypotheses or source(known, hypotheses, each))
            require(not _binds(refutation.theorem, claim.parameters))
            derived = facts(context, refutation.uses)
        except MisuseError:
            return None
        encoder = Encoder(context, refutation.is_algebraic)
        statements = [*refutation.premises, negate(refutation.goal), *derived]
        query = script(encoder, [encoder.statement(each) for each in statements])
        budgets = _ALGEBRAIC_STEPS if refutation.is_algebraic else _STEPS
        budgets = budgets[: len(budgets) // 2 if is_brief else None]
        asks = ((steps, seed, refutation.is_algebraic) for seed, steps in enumerate(budgets))
        if not any(is_unsatisfiable(query, *each) for each in asks):
            return None
        known.add(refutation.theorem)
        queries.append(query)
    return tuple(queries) if queries and settled(claim, goal) in known else None
