"""Checking claims, explaining their verdicts, and writing reports."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from verify._api.inputs import Expression, as_text, seconds, whole
from verify._api.models import Claim, Model, lowered, wrapped
from verify._check import why as explaining
from verify._check.batch import check_all
from verify._check.forward import with_forward_proofs, with_proofs_of_needs
from verify._check.settings import TIMEOUT, Settings
from verify._core import verdict as private
from verify._core.errors import InputError
from verify._core.printing import show
from verify._language import dump, from_document
from verify._language.document import parse_toml
from verify._report import as_json, saving, terminal, wording


class Result:
    """A claim's verdict with its evidence. It is true if the verdict is proved or tested."""

    __slots__ = ("_found", "_symbols")

    def __init__(self, found: private.Result, symbols: Mapping[str, Any]) -> None:
        self._found, self._symbols = found, symbols

    @property
    def claim(self) -> Claim:
        return wrapped(Claim, self._found.claim, self._symbols)

    @property
    def verdict(self) -> private.Word:
        return self._found.verdict.word

    @property
    def rests_on(self) -> str:
        """One line on the evidence, or on why the verdict is unknown."""
        return wording.rests_on(self._found)

    @property
    def conclusions(self) -> dict[str, private.Word]:
        """Each conclusion's own verdict, by its name."""
        return dict(self._found.conclusions)

    @property
    def missing(self) -> dict[str, str]:
        """For each conclusion that has no proof, the step that one would need."""
        return dict(self._found.missing)

    @property
    def as_expected(self) -> bool:
        """Whether the verdict is the one that the claim's `expect` asks for."""
        return self._found.outcome == "expected"

    @property
    def examples(self) -> int:
        """How many distinct models that meet the assumptions were searched."""
        return self._found.coverage.models

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._found.warnings

    @property
    def counterexample(self) -> Claim | None:
        """The refuted claim with every blank filled in and a witness. It is a model too."""
        match self._found.verdict:
            case private.Refuted(found):
                return self._filled("counterexample", found.model, found.failure)
        return None

    @property
    def example(self) -> Claim | None:
        """The model that answers a claim that one exists."""
        match self._found.verdict:
            case private.Exhibited(model):
                return self._filled("example", model, None)
        return None

    def to_dict(self) -> dict[str, Any]:
        """The claim's entry in `verify check --json`, proofs included."""
        return as_json.claim_entry(self._found)

    def _filled(self, kind: str, model: Any, failure: Any) -> Claim:
        claim = self._found.claim
        # Text can't carry a DataFrame.
        data = {key: each for key, each in claim.source.document.items() if key == "data"}
        document = parse_toml(dump(claim, model, failure), kind) | data
        filled = from_document(document, file=str(Path(claim.source.folder, kind)))
        return wrapped(Claim, replace(filled, name=f"{claim.name}-{kind}"), self._symbols)

    def _written(self) -> private.Result:
        [self._found] = with_forward_proofs([self._found], Settings())
        return self._found

    def __bool__(self) -> bool:
        return self.verdict in ("proved", "tested")

    def __repr__(self) -> str:
        return terminal.as_text(self._written())

    def _repr_html_(self) -> str:
        from verify._report.document import evidence, html

        return html.fragment(evidence.result_blocks(self._written()))


class Explanation:
    """Which assumptions a claim needs, and which conditions repair a refuted one."""

    __slots__ = ("_found", "_symbols")

    def __init__(self, found: private.Explanation, symbols: Mapping[str, Any]) -> None:
        self._found, self._symbols = found, symbols

    @property
    def result(self) -> Result:
        return Result(self._found.result, self._symbols)

    @property
    def needs(self) -> dict[tuple[str, str], Literal["needed", "not needed", "undecided"]]:
        """The answer for each (conclusion, assumption), for the conclusions that hold."""
        return {(each.conclusion, each.assumption): each.answer for each in self._found.needs}

    @property
    def repairs(self) -> dict[tuple[str, ...], Result]:
        """For each set of conditions that repairs the claim, the result with them added."""
        return {x.conditions: Result(x.result, self._symbols) for x in self._found.repairs}

    @property
    def holds_iff(self) -> str | None:
        """A statement about the parameters that is true, in their ranges, where the claim holds."""
        return show(self._found.holds_iff) if self._found.holds_iff else None

    @property
    def necessary(self) -> tuple[tuple[str, ...], ...]:
        """The repairs that are proved to be necessary."""
        return tuple(each.conditions for each in self._found.repairs if each.is_necessary)

    def __repr__(self) -> str:
        self._found = with_proofs_of_needs(self._found, Settings())
        heading = terminal.line(self._found.result, 0)
        return terminal.uncoloured([heading, *terminal.explanation(self._found)])

    def _repr_html_(self) -> str:
        from verify._report.document import evidence, html, needs_and_repairs

        verdict = evidence.verdict_blocks(self._found.result)
        return html.fragment([*verdict, *needs_and_repairs.explanation_blocks(self._found)])


def check(
    claim: Claim,
    /,
    *,
    seed: int = 0,
    examples: int | None = None,
    timeout: float = TIMEOUT,
    jobs: int | None = None,
) -> Result:
    """Prove, test or refute a claim. One that runs out of time is `unknown`."""
    [result] = check_all([_concluding(claim)], as_settings(seed, examples, timeout, jobs))
    return Result(result, claim._symbols)


def why(
    claim: Claim,
    /,
    *,
    seed: int = 0,
    examples: int | None = None,
    timeout: float = TIMEOUT,
    jobs: int | None = None,
) -> Explanation:
    """Check the claim again without each assumption or, if it is refuted, with more of them."""
    found = explaining.why(_concluding(claim), as_settings(seed, examples, timeout, jobs))
    return Explanation(found, claim._symbols)


def report(
    claims: Claim | Iterable[Claim],
    path: str | os.PathLike[str],
    /,
    *,
    why: bool = True,
    sections: Iterable[str] | None = None,
    fragment: bool = False,
    bound: Expression | Iterable[Expression] = (),
    formula: bool = False,
    force: bool = False,
    seed: int = 0,
    examples: int | None = None,
    timeout: float = TIMEOUT,
    jobs: int | None = None,
) -> tuple[Result, ...]:
    """Check the claims, write a report to a path ending in .html, .md or .tex, and return their
    results. Without `force`, it replaces no file but an earlier report that nobody has edited.
    `why=False` leaves out the slowest part, which says which assumptions are needed. `sections`,
    `fragment`, `bound` and `formula` are the options of `verify report`."""
    from verify._check.bounds import question_of
    from verify._report.document import formats, supplements
    from verify._report.document.report import build
    from verify._report.document.sections import chosen

    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of the report, not {type(path).__name__}")
    form = formats.format_of(Path(path), fragment=fragment)
    settings = as_settings(seed, examples, timeout, jobs)
    names = sections.replace(",", " ").split() if isinstance(sections, str) else sections
    parts = chosen(names and map(str, names), why=why, fragment=fragment)
    saving.require_replaceable(Path(path), force=force)
    several = isinstance(claims, Iterable) and not isinstance(claims, str)
    listed: list[Any] = list(claims) if several else [claims]  # type: ignore[arg-type]
    if not listed:
        raise InputError("there is no claim to report on")
    stated = [_concluding(each) for each in listed]
    asked = bound if isinstance(bound, Iterable) and not isinstance(bound, str) else [bound]
    texts = [as_text(each, "bound") for each in asked]
    questions = [[question_of(claim, text, {}) for text in texts] for claim in stated]
    results = list(check_all(stated, settings))
    options = f"why={bool(why)}, seed={seed}, examples={examples}, timeout={settings.timeout:g}"
    options += f", sections={list(parts)}" * (sections is not None) + ", fragment=True" * fragment
    options += f", bound={texts}" * bool(texts) + ", formula=True" * bool(formula)
    command = f'verify.report(claims, "report.{form}", {options})'
    entries = supplements.entries(
        results, settings, parts, questions=questions, formulas=bool(formula)
    )
    document = build(entries, settings, command, parts)
    saving.save(formats.files(document, Path(path), fragment=fragment), force=force)
    return tuple(Result(x, each._symbols) for x, each in zip(results, listed, strict=True))


def _concluding(claim: Model) -> Any:
    if not (found := lowered(claim)).conclusions:
        advice = "make a Claim with conclude=, or apply one to this model with claim.on(model)"
        raise InputError(
            f"there is nothing to check, since {found.name} concludes nothing: {advice}"
        )
    return found


def as_settings(seed: int, examples: int | None, timeout: float, jobs: int | None) -> Settings:
    asked = None if examples is None else whole("examples", examples, 1)
    settings = Settings(whole("seed", seed, 0), asked, seconds(timeout))
    return settings if jobs is None else replace(settings, jobs=whole("jobs", jobs, 1, 1024))
