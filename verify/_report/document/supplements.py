"""Computing what a report shows beside the verdicts: derivations, plots and needed assumptions.

Each part runs under the hard time limit. One that fails is `Stopped` with the reason.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from verify._check import workers
from verify._check.bounds import bounds
from verify._check.derivations import derive_for_report
from verify._check.forward import with_forward_proofs, with_proofs_of_ends
from verify._check.settings import Settings
from verify._check.why import explanations
from verify._check.workers import Stopped
from verify._core.bounds import Bounds, Question
from verify._core.errors import InputError
from verify._core.evidence import Failure
from verify._core.model import Model
from verify._core.verdict import Explanation, Refuted, Result, Vacuous
from verify._derive.derivation import Derivation
from verify._report.document.sections import USUAL
from verify._report.plots.bounds import chart as chart_of_bounds
from verify._report.plots.chart import Chart
from verify._report.plots.failure import failure_chart

T = TypeVar("T")
Progress = Callable[[str, int, int], None]
"""Hears what is being done, for how many claims it is finished, and for how many it is needed."""


@dataclass(frozen=True)
class Entry:
    """One claim's part of a report. `plot` is paired with the name of the statement that fails."""

    result: Result
    derivations: tuple[Derivation, ...] | Stopped = ()
    plot: tuple[str, Chart | Stopped] | None = None
    explanation: Explanation | Stopped | None = None
    bounds: tuple[tuple[Bounds, Chart | None], ...] = ()


def entries(
    results: Sequence[Result],
    settings: Settings,
    sections: Collection[str] = USUAL,
    progress: Progress = lambda *_: None,
    *,
    questions: Sequence[Sequence[Question]] = (),
    formulas: bool = False,
) -> tuple[Entry, ...]:
    """`questions` has, for each result, the expressions to bound, if there are any."""
    if "evidence" in sections:
        results = with_forward_proofs(results, settings, partial(progress, "writing the proofs"))
    claims = dict(enumerate(result.claim for result in results))
    run = partial(_run, settings=settings, progress=progress)
    derive = partial(derive_for_report, every="other-derivations" in sections)
    wanted = claims if {"derivations", "other-derivations"}.intersection(sections) else {}
    derived = run("deriving", {i: partial(derive, claim) for i, claim in wanted.items()})
    slow = (i for i, found in derived.items() if isinstance(found, Stopped))
    derived |= run("deriving", {i: partial(derive, claims[i], closed_forms=False) for i in slow})
    shown = enumerate(results if "evidence" in sections else ())
    failures = {i: found for i, result in shown if (found := _failure(result))}
    charts = run(
        "plotting", {i: partial(failure_chart, claims[i], *x) for i, x in failures.items()}
    )
    plots = {i: (failure.name, charts[i]) for i, (_, failure) in failures.items()}
    # In one given model nothing can be dropped or added: it meets a condition or it doesn't.
    general = [i for i, claim in claims.items() if "why" in sections and not claim.is_one_model]
    answers = explanations(
        [results[i] for i in general],
        settings,
        partial(progress, "testing the assumptions"),
        briefly=True,
    )
    explained = {
        i: Stopped(each.cause) if isinstance(each, InputError) else each
        for i, each in zip(general, answers, strict=True)
    }
    ends = {
        i: tuple(_bounds(x, settings, formulas) for x in own) for i, own in enumerate(questions)
    }
    return tuple(
        Entry(result, derived.get(i, ()), plots.get(i), explained.get(i), ends.get(i, ()))
        for i, result in enumerate(results)
    )


def _bounds(question: Question, settings: Settings, formulas: bool) -> tuple[Bounds, Chart | None]:
    found = with_proofs_of_ends(bounds(question, settings, formulas=formulas), settings)
    return found, chart_of_bounds(found, settings)


def _failure(result: Result) -> tuple[Model, Failure] | None:
    match result.verdict:
        case Refuted(found) if found.model.features is None:
            return found.model, found.failure
        case Vacuous((Failure() as first, *_)) if result.claim.model.features is None:
            return result.claim.model, first
    return None


def _run(
    doing: str, tasks: Mapping[int, Callable[[], T]], settings: Settings, progress: Progress
) -> dict[int, T | Stopped]:
    keys, found = list(tasks), dict[int, T | Stopped]()
    if tasks:
        guarded = [partial(_attempt, task) for task in tasks.values()]
        progress(doing, 0, len(keys))
        with closing(workers.run(guarded, timeout=settings.timeout, jobs=settings.jobs)) as running:
            for position, outcome in running:
                found[keys[position]] = outcome
                progress(doing, len(found), len(keys))
    return dict(sorted(found.items()))


def _attempt(task: Callable[[], T]) -> T | Stopped:
    try:
        return task()
    except InputError as error:
        return Stopped(error.cause)
