"""Replaying a model that was found: read back from its own text, it must give the same verdict."""

from dataclasses import replace

from verify._check import existence
from verify._check.one_model import check_one_model
from verify._core.claim import Claim
from verify._core.errors import InputError
from verify._core.evidence import Failure
from verify._core.model import Model
from verify._core.verdict import Refuted, Unknown, Vacuous
from verify._language import dump, reread


def replay_doubt(claim: Claim, model: Model, failure: Failure | None) -> Unknown | None:
    """Why a counterexample, or with no failure an example, doesn't replay."""
    try:
        again = reread(claim, dump(claim, model, failure))
        named = tuple(
            each for each in again.conclusions if not failure or each.name == failure.name
        )
        again = replace(again, conclusions=named)
        verdict = check_one_model(again if failure else existence.negated_claim(again)).verdict
    except InputError as error:
        reason = error.cause
    else:
        match verdict:
            case Refuted():
                return None
            case Unknown(why):
                reason = why
            case _:
                reason = "it breaks an assumption" if isinstance(verdict, Vacuous) else "it holds"
    found = f"{failure.name} failed in a model" if failure else "a model was found"
    return Unknown(f"{found} that doesn't replay from its own text: {reason}", "try another --seed")
