"""Derivations under a hard time limit."""

from collections.abc import Callable, Mapping
from functools import partial

from verify._check import workers
from verify._check.subjects import asked_for, main_measures
from verify._check.values import prepared, validate_for
from verify._check.workers import Stopped
from verify._core.claim import Claim
from verify._core.errors import InputError, Place
from verify._core.terms import Node
from verify._derive.derivation import Derivation
from verify._derive.steps import derivation


def derivations(
    claim: Claim, text: str | None, values: Mapping[str, str], *, timeout: float, slope: bool = True
) -> tuple[Derivation, ...] | Stopped:
    """The closed forms get most of the time. If they need more, the other steps still come."""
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
