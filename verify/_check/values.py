"""The value of an expression in a claim's model: a number, a truth value, a set or a formula."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from verify._check import workers
from verify._check.validity import false_regardless, validate, with_placeholders
from verify._check.workers import Stopped
from verify._core.build import all_of, conjuncts
from verify._core.claim import Claim, Named
from verify._core.dependencies import VALUES, needs
from verify._core.errors import InputError, Place
from verify._core.evidence import Fails, Failure, Holds, Interval, NoValue, Undecided, Value
from verify._core.terms import Node, Statement, Term, Var
from verify._core.tree import free, thresholds_in
from verify._evaluate import decide, value, where
from verify._inspect.explain import explain
from verify._language import constant, expression, settable, with_groups_for, with_values
from verify._language.claims import setting_of
from verify._language.standing import required

# A closed form of a number that is already enclosed is optional, so it gets little time.
_OPTIONAL_FORM_SECONDS = 5.0


@dataclass(frozen=True)
class Symbolic:
    """A term with free variables, in closed form if one was found and checked. It holds where
    its `thresholds` are in the span."""

    term: Term
    closed: bool
    thresholds: tuple[str, ...] = ()


Answer = Value | NoValue | Symbolic | Holds | Failure | tuple[Interval, ...] | Undecided


def prepared(
    claim: Claim, texts: Sequence[str], values: Mapping[str, str]
) -> tuple[Claim, list[Node]]:
    """The claim with its parameters set, and each expression with its free variables set."""
    claim = with_groups_for(claim, texts)
    values = settable(values, [claim], texts)
    claim = with_values(claim, values)
    others = {
        name: constant(claim, Place(key=f"the value of {name}", text=text), measures=True)
        for name, text in values.items()
        if name not in claim.parameters
    }
    return claim, [expression(claim, text, others) for text in texts]


def validate_for(claim: Claim, nodes: Sequence[Node]) -> None:
    """Raise InputError if the model is outside the class, or lacks a law that the nodes use."""
    validate(claim)
    for each, _ in false_regardless(claim, required(setting_of(claim), claim.model, nodes)):
        cause = f"the class of models needs {each.text}, which is false here"
        raise InputError(cause, Place(claim.source.file, each.name))


def answers(
    claim: Claim, nodes: Sequence[Node], *, digits: int, timeout: float, jobs: int
) -> list[Answer]:
    for node in nodes:
        if needs(node, claim.model, claim.open_parameters) - {VALUES}:
            cause = "the expression needs a cost, a law or a function that this file leaves unknown"
            raise InputError(f"{cause}: give it, or use `verify derive`", Place(claim.source.file))
    workers.run_one(partial(validate_for, claim, nodes), timeout=timeout)
    found: dict[int, Answer] = {}
    tasks = [partial(_answer, claim, node, digits) for node in nodes]
    for index, each in workers.run(tasks, timeout=timeout, jobs=jobs):
        found[index] = Undecided(each.reason) if isinstance(each, Stopped) else each
    return _with_closed_forms(claim, nodes, [found[i] for i in range(len(nodes))], timeout, jobs)


def _answer(claim: Claim, node: Node, digits: int) -> Answer:
    variables = sorted(free(node).difference(claim.parameters))
    is_open = bool(needs(node, claim.model, claim.open_parameters))
    model = with_placeholders(claim)
    if isinstance(node, Term):
        if variables or is_open:
            return Symbolic(node, False, tuple(thresholds_in(node, claim.parameters)))
        return value(node, model, digits=digits)
    used = [each for each in claim.open_parameters if needs(node, claim.model, [each])]
    tied = (free(x) for x in conjuncts(claim.ranges) if not free(x).isdisjoint(used))
    used = list(
        dict.fromkeys([*used, *(x for each in tied for x in claim.open_parameters if x in each)])
    )
    if unset := [*used, *variables][1:]:
        cause = f"a statement may leave one variable or one parameter free: set {', '.join(unset)}"
        raise InputError(cause)
    if used:
        return _holding_set(replace(claim, model=model), node, *used)
    if variables:
        return where(all_of([model.span.holds(Var(variables[0])), node]), variables[0], model)
    decision = decide(node, model)
    return explain("", node, model, decision) if isinstance(decision, Fails) else decision


def _holding_set(claim: Claim, statement: Statement, name: str) -> Answer:
    """The values of a parameter, within its range, for which the statement is true."""
    from verify._prove.family import holding_set

    values = {key: each for key, each in claim.model.values.items() if key != name}
    ranges = all_of(each for each in conjuncts(claim.ranges) if name in free(each))
    family = replace(claim, model=replace(claim.model, values=values), ranges=ranges)
    found = holding_set(replace(family, assumptions=(), conclusions=(Named("", "", statement),)))
    return Undecided(f"some values of {name} could not be decided") if found is None else found


def _with_closed_forms(
    claim: Claim, nodes: Sequence[Node], found: list[Answer], timeout: float, jobs: int
) -> list[Answer]:
    formulas = [i for i, each in enumerate(found) if isinstance(each, Symbolic)]
    numbers = [i for i, each in enumerate(found) if isinstance(each, Value) and not each.exact]
    wanted = [*formulas, *numbers]
    tasks = [partial(_closed_form, nodes[index], claim, index in numbers) for index in wanted]
    for position, term in workers.run(
        tasks, timeout=timeout if formulas else min(timeout, _OPTIONAL_FORM_SECONDS), jobs=jobs
    ):
        if isinstance(term, Term):
            known = found[wanted[position]]
            assert isinstance(known, Value | Symbolic)
            found[wanted[position]] = (
                replace(known, exact=term)
                if isinstance(known, Value)
                else replace(known, term=term, closed=True)
            )
    return found


def _closed_form(node: Node, claim: Claim, quick: bool) -> Term | None:
    from verify._symbolic import closed_form

    assert isinstance(node, Term)
    form = closed_form(node, claim, quick=quick)
    return form.term if form else None
