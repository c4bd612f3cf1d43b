"""Check many claims side by side, each under a hard time limit."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from time import perf_counter

from verify._check import existence, workers
from verify._check.agenda import Agenda
from verify._check.claim import can_elaborate, check, confirmed, elaborate
from verify._check.journal import NO_JOURNAL, ClosedJournal, Journal
from verify._check.settings import EXAMPLES, Settings
from verify._check.support import supported_result
from verify._check.workers import Stopped
from verify._core.claim import Claim
from verify._core.errors import InputError, Place
from verify._core.verdict import Proved, Result, Tested, Unknown
from verify._search import Findings

_TOO_SLOW = "raise --timeout, lower --examples, or simplify the model"
_TOO_BIG = "simplify the model or the statement"
# After a time limit, a counterexample is still replayed and a proof's standing assumptions named.
_SECONDS_TO_CONCLUDE = 10


def check_all(
    claims: Sequence[Claim], settings: Settings, progress: Callable[[int], None] | None = None
) -> Iterator[Result]:
    """Each claim's result, as `outcomes` gives it. The InputErrors are raised last."""
    for claim in claims:
        _require_conclusions(claim)
    errors: list[InputError] = []
    with closing(outcomes(claims, settings, progress)) as coming:
        for _, found in coming:
            if isinstance(found, InputError):
                errors.append(found)
            else:
                yield found
    if errors:
        raise combined_error(errors)


def combined_error(errors: Sequence[InputError]) -> InputError:
    messages = dict.fromkeys(map(str, errors))
    return errors[0] if len(messages) == 1 else InputError("\n".join(messages))


def outcomes(
    claims: Sequence[Claim], settings: Settings, progress: Callable[[int], None] | None = None
) -> Generator[tuple[int, Result | InputError], None, None]:
    """Each claim's position, in order, with its result or with why it is bad input.

    `progress` hears how many models a campaign has done. On Ctrl-C the finished results still come,
    and then the KeyboardInterrupt.
    """
    if len(claims) > 1:
        import verify._prove.family  # noqa: F401  (so once in the launcher, not in each worker)
    if settings.scheduler:
        from verify._check.cluster import require_scheduler

        require_scheduler(settings.scheduler)
    finished: dict[int, Result | InputError] = {}
    running = workers.run_routines(
        (checking(claim, settings) for claim in claims),
        timeout=settings.timeout,
        jobs=settings.jobs,
        journaled=True,
    )
    due, begun = 0, -1
    try:
        with closing(running):
            for index, found in running:
                finished[index] = found
                while due in finished:
                    if isinstance(result := finished[due], Result):
                        for better in _refinements(result, settings, progress):
                            finished[due], begun = better, due
                    yield due, finished.pop(due)
                    due += 1
    except KeyboardInterrupt:
        for index, each in sorted(finished.items()):
            # A claim whose campaign has not begun is unfinished.
            if (
                isinstance(each, InputError)
                or index == begun
                or not _needs_campaign(each, settings)
            ):
                yield index, each
        raise


def checking(claim: Claim, settings: Settings) -> workers.Routine[Result | InputError]:
    """A claim's verdict, with no campaign and none of the details that `elaborate` adds."""
    claim = as_asked(claim, settings)
    found: Result | InputError | Stopped = yield partial(_attempt, claim, settings)
    return _salvaged(claim, found, settings) if isinstance(found, Stopped) else found


def _require_conclusions(claim: Claim) -> None:
    if not claim.conclusions:
        cause = "it has no conclusions to check: add a [conclude] table, or pass it as --model"
        raise InputError(cause, Place(claim.source.file))


def as_asked(claim: Claim, settings: Settings) -> Claim:
    wants_proof = settings.require_proof and claim.expect == "holds"
    return replace(claim, expect="proved") if wants_proof else claim


def _attempt(
    claim: Claim, settings: Settings, journal: Journal = NO_JOURNAL
) -> Result | InputError:
    try:
        _require_conclusions(claim)
        return check(claim, settings, journal)
    except InputError as error:
        return error


def _salvaged(claim: Claim, stopped: Stopped, settings: Settings) -> Result | InputError:
    """The verdict that is supported by what a check had settled when it was stopped."""
    nothing = _stopped(claim, stopped, settings)
    if not isinstance(stopped.saved, Agenda):
        return nothing
    task = partial(_attempt, claim, settings, ClosedJournal(stopped.saved))
    result = workers.run_one(task, timeout=_SECONDS_TO_CONCLUDE)
    if isinstance(result, Stopped):
        return replace(nothing, coverage=stopped.saved.coverage)
    if isinstance(result, InputError):
        return result
    result = replace(result, seconds=nothing.seconds + result.seconds)
    if isinstance(verdict := result.verdict, Unknown):
        reason = f"{stopped.reason}, and {verdict.reason}"
        return replace(result, verdict=replace(verdict, reason=reason, advice=_advice(stopped)))
    warning = f"{stopped.reason}, so the verdict rests on what was settled by then"
    return replace(result, warnings=(*result.warnings, warning))


def _stopped(claim: Claim, stopped: Stopped, settings: Settings) -> Result:
    verdict = Unknown(stopped.reason, _advice(stopped))
    words = {each.name: verdict.word for each in claim.conclusions}
    seconds = settings.timeout if stopped.timed_out else 0.0
    return Result(claim, verdict, words, warnings=claim.warnings, seconds=seconds)


def _advice(stopped: Stopped) -> str:
    return _TOO_SLOW if stopped.timed_out else _TOO_BIG


def _refinements(
    result: Result, settings: Settings, progress: Callable[[int], None] | None
) -> Iterator[Result]:
    """Successively fuller results for a claim, so that an interruption can keep the last."""
    time_left = max(settings.timeout - result.seconds, 0.1)
    if _needs_campaign(result, settings):
        from verify._check.campaign import CampaignInterrupted, campaign

        claim = result.claim
        searched = existence.negated_claim(claim) if claim.existential else claim
        start = perf_counter() - result.seconds
        try:
            findings = campaign(searched, settings, progress)
        except CampaignInterrupted as interrupted:
            result = replace(result, seconds=perf_counter() - start)
            yield _after_campaign(result, searched, interrupted.findings, settings)
            raise
        result = replace(result, seconds=perf_counter() - start)
        yield (result := _after_campaign(result, searched, findings, settings))
    if can_elaborate(result):
        briefly = settings.at_most(EXAMPLES)
        more = workers.run_one(partial(elaborate, result, briefly), timeout=time_left)
        if isinstance(more, Result):
            yield more


def _needs_campaign(result: Result, settings: Settings) -> bool:
    if not settings.is_campaign:
        return False
    claim = result.claim
    searchable = not claim.is_one_model and claim.model.features is None and not claim.witness
    if claim.existential or isinstance(result.verdict, Unknown):
        return searchable and isinstance(result.verdict, Unknown) and result.coverage.models > 0
    return searchable and isinstance(result.verdict, Proved | Tested)


def _after_campaign(
    result: Result, searched: Claim, findings: Findings, settings: Settings
) -> Result:
    """The result updated with a campaign's findings, if they go beyond the first search."""
    short = [f"the campaign ended early: {findings.stopped}"] if findings.stopped else []
    result = replace(result, warnings=(*result.warnings, *short))
    if not findings.counterexample and findings.coverage.models <= result.coverage.models:
        return result
    coverage = replace(findings.coverage, suspect=result.coverage.suspect)
    proved = {each.conclusion or "": each for each in result.proofs}
    after = supported_result(
        searched, proved, replace(findings, coverage=coverage), settings.models
    )
    if result.claim.existential:
        after = existence.from_negated(result.claim, after)
    if findings.counterexample:
        again = workers.run_one(partial(confirmed, after), timeout=settings.timeout)
        after = _stopped(result.claim, again, settings) if isinstance(again, Stopped) else again
    return replace(after, warnings=result.warnings, seconds=result.seconds)
