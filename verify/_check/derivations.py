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
from verify._core.names import PAIR, split_group, with_group
from verify._core.printing import show
from verify._core.terms import Derivative, Inf, Mean, Node, Sup, Term, Var
from verify._core.tree import free, fresh, walk
from verify._derive.derivation import Derivation
from verify._derive.steps import Subject, derivation
from verify._language import expression, syntax
from verify._language.parser import parse, parse_definition

_TITLES = {
    "B(t)": "The social burden",
    "B'(t)": "The burden's derivative",
    "G(t)": "The social gap",
    "G'(t)": "The gap's derivative",
    "U(t)": "The accuracy",
    "U'(t)": "The accuracy's derivative",
}
# A derivation ends in these, so they need none.
_LAWS = ("F", "F_all", "base_rate")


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


def derive_for_report(
    claim: Claim, *, every: bool, closed_forms: bool = True
) -> tuple[Derivation, ...]:
    """Derive the measures that the conclusions use, and with `every` the main ones too. One that
    gets no further than its definition is left out."""
    subjects = {
        x.term: x for x in (*used_measures(claim), *(main_measures(claim) if every else ()))
    }
    found = (derivation(subject, claim, closed_forms) for subject in subjects.values())
    return tuple(each for each in found if len(each.steps) > 1)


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
    first = next(iter(claim.groups), "")
    if {*PAIR} <= {*claim.groups}:
        texts = ["B_a(t)", "G(t)", _change(claim), "G'(t)", "U'(t)"]
    elif first:
        texts = [f"B_{first}(t)", f"B_{first}'(t)", "U'(t)"]
    else:
        texts = ["B(t)", "B'(t)", "U'(t)"]
    for text in texts:
        yield from _standard(claim, text)
    bodies = {label.name: label.body for label in claim.labels}
    for label in (each for each in claim.labels if each.name in claim.names and _is_measure(each)):
        takes_group = bodies.get(with_group(label.name, first), label.body) != label.body
        text = _call(claim, with_group(label.name, first * takes_group), label)
        yield from asked_for(claim, text, expression(claim, text))


def used_measures(claim: Claim) -> Iterator[Subject]:
    """Each measure that a conclusion names, and how it changes if the conclusion is about that."""
    if claim.model.features is not None:
        return
    labels = {label.name: label for label in claim.labels if _is_measure(label)}
    uses: dict[str, list[syntax.Syntax]] = {}
    varied: set[str] = set()
    for node in _written(claim):
        if isinstance(node, syntax.Name | syntax.Call) and node.name in labels:
            uses.setdefault(node.name, []).append(node)
        if isinstance(node, syntax.Bounded) or getattr(node, "name", "") == "diff":
            varied.update(syntax.names(node))
    for name, nodes in uses.items():
        if split_group(name, claim.groups)[0] in _LAWS and name not in claim.names:
            continue
        calls = [each for each in nodes if isinstance(each, syntax.Call)]
        is_primed = name in varied or any(each.primes for each in calls)
        # A bare name is the subject of a property such as `increasing`.
        changes = len(calls) < len(nodes) or len({each.arguments for each in calls}) > 1
        text = _call(claim, name, labels[name])
        value, *slope = asked_for(claim, text, expression(claim, text))
        yield from list(_standard(claim, text)) or [value]
        if changes and not is_primed and (change := list(_standard(claim, _change(claim, name)))):
            yield from change
        elif (changes or is_primed) and not (name == "U" and _has_table(claim)):
            yield from list(_standard(claim, text.replace("(", "'(", 1))) or slope


def _written(claim: Claim) -> Iterator[syntax.Syntax]:
    """Every part of the conclusions as they are written, and of the claim's own definitions that
    they use, other than measures."""
    measures = {label.name for label in claim.labels if _is_measure(label)}
    bodies = {
        each.name: each.body
        for each in map(parse_definition, claim.source.definitions)
        if each.name in claim.names - measures and each.body
    }
    formulas = [parse(each.text) for each in claim.conclusions]
    for formula in formulas:
        yield from syntax.walk(formula)
        stems = (
            x for name in syntax.names(formula) for x in (name, split_group(name, claim.groups)[0])
        )
        formulas += [bodies.pop(each) for each in stems if each in bodies]


def _change(claim: Claim, name: str = "G") -> str:
    return f"{name}({fresh('u', claim.names)}) - {name}(t)"


def _standard(claim: Claim, text: str) -> Iterator[Subject]:
    """The subject, if it is a main measure and the claim doesn't hide its name."""
    titles = {**_TITLES, _change(claim): "The gap's change between two thresholds"}
    for group in claim.groups:
        titles[f"B_{group}(t)"] = f"The burden on group {group}"
        titles[f"B_{group}'(t)"] = f"The derivative of the burden on group {group}"
    is_apt = text[0] not in claim.names and not (text == "U'(t)" and _has_table(claim))
    if text in titles and is_apt and isinstance(term := expression(claim, text), Term):
        yield Subject(titles[text], term)


def _has_table(claim: Claim) -> bool:
    """On a table of scores the accuracy is a step function."""
    return any(isinstance(each.law, Table) for each in claim.model.populations.values())


def _is_measure(label: Label) -> bool:
    """Whether it is a number that is built on a mean, and no bound of a set."""
    body = label.body
    is_number = isinstance(body, Term) and not isinstance(body, Sup | Inf)
    return is_number and any(isinstance(each, Mean) for each in walk(body))


def _call(claim: Claim, name: str, label: Label) -> str:
    taken = {*claim.names, *(each.name for each in claim.labels), "l", "y"}
    arguments = [fresh(each.rstrip("?"), taken) for each in label.arguments]
    return f"{name}({', '.join(arguments)})" if arguments else name
