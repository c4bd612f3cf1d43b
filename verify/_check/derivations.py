"""Choosing what to derive for a claim, and deriving it under a hard time limit."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from verify._check import workers
from verify._check.values import prepared, validate_for
from verify._check.workers import Stopped
from verify._core.claim import Claim, Label
from verify._core.definition_folding import fold
from verify._core.errors import InputError, Place
from verify._core.model import Table
from verify._core.printing import show
from verify._core.terms import Derivative, Mean, Node, Term, Var
from verify._core.tree import free, fresh, walk
from verify._derive.derivation import Derivation
from verify._derive.steps import Subject, derivation
from verify._language import expression


def derivations(
    claim: Claim, text: str | None, values: Mapping[str, str], *, timeout: float, slope: bool = True
) -> tuple[Derivation, ...] | Stopped:
    """Run `derive` in a worker. If the closed forms run out of time, the other steps still come."""
    if claim.model.features is not None:
        cause = "derivations are about likelihoods and thresholds, and this is a feature space"
        raise InputError(f"{cause}: use verify eval or verify check", Place(claim.source.file))
    claim, nodes = prepared(claim, [] if text is None else [text], values)
    expression = None if text is None else (text, nodes[0])
    task = partial(derive, claim, expression, slope=slope)
    found = workers.run_one(partial(_validated, claim, nodes, task), timeout=0.8 * timeout)
    if not isinstance(found, Stopped):
        return found
    found = workers.run_one(partial(task, closed_forms=False), timeout=0.2 * timeout)
    if isinstance(found, Stopped) and found.timed_out:
        return Stopped(f"it was stopped after {timeout:g} seconds", timed_out=True)
    return found


def derive(
    claim: Claim,
    expression: tuple[str, Node] | None = None,
    *,
    slope: bool = True,
    closed_forms: bool = True,
) -> tuple[Derivation, ...]:
    """Derive an expression, given with its text, or else the claim's main measures.

    With `slope`, an expression that is a measure of one variable is followed by its derivative.
    """
    subjects = list(asked_for(claim, *expression) if expression else main_measures(claim))
    if expression and not slope:
        del subjects[1:]
    return tuple(derivation(subject, claim, closed_forms) for subject in subjects)


def _validated(
    claim: Claim, nodes: list[Node], task: Callable[[], tuple[Derivation, ...]]
) -> tuple[Derivation, ...]:
    validate_for(claim, nodes)
    return task()


def asked_for(claim: Claim, text: str, node: Node) -> Iterator[Subject]:
    """The expression, and its derivative if it is a measure of one variable."""
    if not isinstance(node, Term):
        cause = "this is a statement, and only an expression can be derived: use verify check"
        raise InputError(cause, Place(key=text))
    variables = sorted(free(node) - set(claim.parameters))
    labels: tuple[Label, ...] = ()
    title = text
    # Pooling is written out in the tree, and would not read as the user wrote it.
    if sum(isinstance(each, Mean) for each in walk(fold(node, claim.labels))) > 1:
        labels = (Label(fresh("Q", claim.names | free(node)), tuple(variables), node),)
        text = show(node, labels)
        title = f"{text}, short for {title}"
    yield Subject(title, node, labels)
    kinds = set(map(type, walk(node)))
    if len(variables) == 1 and Mean in kinds and Derivative not in kinds:
        (name,) = variables
        yield Subject(f"The derivative of {text}", Derivative(name, node, Var(name)), labels)


def main_measures(claim: Claim) -> Iterator[Subject]:
    """The burden, the gap and the accuracy, then the measures that the claim defines itself."""
    if claim.model.features is not None:
        return
    own = claim.names
    u = fresh("u", own)
    if claim.groups:
        standard = [
            ("The burden on group a", "B", "B_a(t)"),
            ("The social gap", "G", "G(t)"),
            ("The gap's change between two thresholds", "G", f"G({u}) - G(t)"),
            ("The gap's derivative", "G", "G'(t)"),
        ]
    else:
        standard = [("The social burden", "B", "B(t)"), ("The burden's derivative", "B", "B'(t)")]
    # On a table of scores the accuracy is a step function.
    if not any(isinstance(each.law, Table) for each in claim.model.populations.values()):
        standard.append(("The accuracy's derivative", "U", "U'(t)"))
    for title, name, text in standard:
        if name not in own and isinstance(term := expression(claim, text), Term):
            yield Subject(title, term)
    for text in _own_measures(claim):
        yield from asked_for(claim, text, expression(claim, text))


def _own_measures(claim: Claim) -> Iterator[str]:
    """The text of a call of each measure that the claim defines, for group a if it takes a
    group."""
    own, bodies = claim.names, {label.name: label.body for label in claim.labels}
    for label in claim.labels:
        if label.name in own and any(isinstance(each, Mean) for each in walk(label.body)):
            name = label.name
            if bodies.get(f"{name}_a", label.body) != label.body:
                name += "_a"
            taken = {*own, *bodies, "l", "y"}
            arguments = [fresh(each.rstrip("?"), taken) for each in label.arguments]
            yield f"{name}({', '.join(arguments)})" if arguments else name
