"""The step that a conclusion's proof lacks, as a statement that a claim file can hold."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from verify._core.claim import Claim, Hints, Named
from verify._core.errors import InputError
from verify._core.printing import is_negative, show
from verify._core.terms import Add, Node, Statement
from verify._core.tree import free, rewrite
from verify._core.verdict import Result, Tested, Unknown
from verify._language import expression
from verify._search import Search

_MODELS = 25


def unproved(result: Result) -> list[Named]:
    """The conclusions that are left open for want of a proof."""
    claim, proved = result.claim, {each.conclusion for each in result.proofs}
    is_open = isinstance(result.verdict, Tested | Unknown) and not claim.is_one_model
    if not is_open or claim.existential or claim.witness or claim.model.features:
        return []
    suspect = result.coverage.suspect
    return [each for each in claim.conclusions if each.name not in {*proved, *suspect}]


def missing(result: Result, seed: int) -> dict[str, str]:
    """For each of them, the first step that reads back and that a brief search doesn't refute."""
    claim, found = result.claim, dict[str, str]()
    for conclusion in unproved(result):
        fitting = (
            step.text
            for step in steps_for(claim, conclusion)
            if not Search(replace(claim, conclusions=(step,), hints=Hints()), seed)
            .draw(_MODELS)
            .counterexample
        )
        found[conclusion.name] = next(fitting, conclusion.text)
    return found


def steps_for(claim: Claim, conclusion: Named) -> Iterator[Named]:
    from verify._prove import missing_steps

    for statement in missing_steps(claim, conclusion):
        with suppress(InputError):
            text = show(rewrite(statement, _positive_first), claim.labels)
            read = expression(claim, text)
            if isinstance(read, Statement) and free(read) <= set(claim.parameters):
                yield Named(conclusion.name, text, read)


def _positive_first(node: Node) -> Node:
    if isinstance(node, Add) and is_negative(node.terms[0]):
        return Add(tuple(sorted(node.terms, key=is_negative)))
    return node
