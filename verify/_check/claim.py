"""From a claim to its result, in this process and with no time limit."""

import time
from dataclasses import replace

from verify._check import existence, replay
from verify._check.all_models import check_all_models
from verify._check.feature_spaces import SpaceSearch
from verify._check.journal import NO_JOURNAL, Journal
from verify._check.missing import missing, unproved
from verify._check.one_model import check_one_model, false_witness
from verify._check.settings import EXAMPLES, Settings
from verify._check.standing import broken_standing_assumption
from verify._check.validity import without_idle_blanks
from verify._core.claim import Claim
from verify._core.errors import InputError, Place
from verify._core.verdict import (
    Exhibited,
    Impossible,
    Refuted,
    Result,
    Tested,
    Unknown,
    Vacuous,
    Word,
)
from verify._search import Search


def check(claim: Claim, settings: Settings, journal: Journal = NO_JOURNAL) -> Result:
    start = time.perf_counter() - journal.spent
    try:
        result = _verdict(claim, settings, journal)
    except InputError as error:
        raise InputError(
            error.cause, error.place if error.place.file else Place(claim.source.file)
        ) from None
    idle = (name for name in result.coverage.idle if result.conclusions.get(name) == "proved")
    warnings = [f"{name} is proved, but its premise was never seen to hold" for name in idle]
    return replace(
        result,
        warnings=(*claim.warnings, *result.warnings, *warnings),
        seconds=time.perf_counter() - start,
    )


def _verdict(claim: Claim, settings: Settings, journal: Journal = NO_JOURNAL) -> Result:
    if claim.existential:
        result = existence.from_negated(
            claim, _first_verdict(existence.negated_claim(claim), settings, journal)
        )
        if claim.witness and isinstance(result.verdict, Impossible | Vacuous):
            raise false_witness(claim, "its model doesn't meet every statement")
        return confirmed(result)
    result = confirmed(first := _first_verdict(claim, settings, journal))
    if first.verdict is result.verdict or not claim.inherited or claim.is_one_model:
        return result
    # Another model may fail that does meet the standing assumptions.
    within = replace(claim, assumptions=(*claim.inherited, *claim.assumptions), inherited=())
    again = _first_verdict(within, settings.at_most(EXAMPLES))
    return confirmed(replace(again, claim=claim)) if isinstance(again.verdict, Refuted) else result


def _first_verdict(claim: Claim, settings: Settings, journal: Journal = NO_JOURNAL) -> Result:
    narrowed, space = without_idle_blanks(claim), claim.model.features
    if narrowed.is_one_model:
        return replace(check_one_model(narrowed, journal), claim=claim)
    searcher = SpaceSearch if space and not space.likelihoods else Search
    return replace(check_all_models(narrowed, settings, searcher, journal), claim=claim)


def confirmed(result: Result) -> Result:
    """The result, unless its model breaks a standing assumption or doesn't replay from its text."""
    claim = result.claim
    is_replay = claim.witness is not None and claim.is_one_model
    instead: Vacuous | Unknown | None = None
    match result.verdict:
        case Refuted(found):
            instead = broken_standing_assumption(claim, found)
            if not instead and not is_replay:
                instead = replay.replay_doubt(claim, found.model, found.failure)
        case Exhibited(model) if not is_replay:
            instead = replay.replay_doubt(claim, model, None)
    if instead is None:
        return result
    if isinstance(instead, Vacuous):
        rest = {name: word == "proved" or None for name, word in result.conclusions.items()}
        instead = replace(instead, anyway={**rest, **instead.anyway})
    return replace(
        result, verdict=instead, conclusions=dict.fromkeys(result.conclusions, instead.word)
    )


def can_elaborate(result: Result) -> bool:
    """Whether `elaborate` can add to a result."""
    claim = result.claim
    if claim.is_one_model and claim.provenance and not claim.existential:
        return isinstance(result.verdict, Refuted | Vacuous)
    if unproved(result):
        return True
    if not isinstance(result.verdict, Refuted | Tested) or claim.is_one_model:
        return False
    return _has_one_parameter(claim) or "unknown" in result.conclusions.values()


def elaborate(result: Result, settings: Settings) -> Result:
    """Check the conclusions that a refutation cut short, find where a family's claim holds, name
    the step that a proof lacks, or say why a table breaks the claim.

    The verdict never changes, so running out of time here loses nothing.
    """
    claim = result.claim
    if claim.is_one_model:
        from verify._check.diagnosis import diagnose  # pandas is slow to import

        return replace(result, diagnosis=diagnose(result))
    result = replace(result, missing=missing(result, settings.seed))
    if isinstance(result.verdict, Unknown):
        return result
    words: dict[str, Word] = dict(result.conclusions)
    for each in claim.conclusions:
        if words[each.name] == "unknown":
            words |= _verdict(
                replace(claim, conclusions=(each,), witness=None), settings
            ).conclusions
    result = replace(result, conclusions=words)
    if _has_one_parameter(claim):
        from verify._prove.family import holding_set

        result = replace(result, holds_for=holding_set(claim))
    return result


def _has_one_parameter(claim: Claim) -> bool:
    return claim.model.is_given and len(claim.open_parameters) == 1 and not claim.existential
