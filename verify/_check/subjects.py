"""What to derive: an expression that was asked for, or else a claim's main measures."""

from collections.abc import Iterator

from verify._core.claim import Claim, Label
from verify._core.errors import InputError, Place
from verify._core.folding import fold
from verify._core.model import Table
from verify._core.terms import Derivative, Mean, Node, Term, Var
from verify._core.text import show
from verify._core.tree import free, fresh, walk
from verify._derive.steps import Subject
from verify._language import expression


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
    """Each as it would be written: for group a if it has a form for each group."""
    own, bodies = claim.names, {label.name: label.body for label in claim.labels}
    for label in claim.labels:
        if label.name in own and any(isinstance(each, Mean) for each in walk(label.body)):
            name = label.name
            if bodies.get(f"{name}_a", label.body) != label.body:
                name += "_a"
            taken = {*own, *bodies, "l", "y"}
            arguments = [fresh(each.rstrip("?"), taken) for each in label.arguments]
            yield f"{name}({', '.join(arguments)})" if arguments else name
