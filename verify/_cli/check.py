"""`verify check`."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from verify._cli import interruptions, options
from verify._core.claim import Claim
from verify._core.errors import InputError
from verify._core.verdict import Result
from verify._report.check_run import CheckRun, Unfinished

if TYPE_CHECKING:
    from rich.console import RenderableType

_WIDEST_NAME = 44
_UNENDED = "the run has not ended, or was killed"


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_claims(parser)
    options.add_check_options(parser)
    options.add_save(parser)
    parser.add_argument(
        "--smt", type=Path, metavar="FOLDER", help="write each solver step as SMT-LIB"
    )
    parser.add_argument(
        "--certificate", action="store_true", help="print each proof as the checker replayed it"
    )
    _add_records(parser)


def _add_records(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)
    parser.add_argument("--junit", type=Path, metavar="FILE", help="write the results as JUnit XML")
    options.add_force(parser)


def misused(words: Sequence[str], cause: str) -> None:
    """Record a usage error in the JUnit and JSON outputs, so that no earlier results remain
    there."""
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    _add_records(parser)
    parser.set_defaults(seed=0, smt=None)
    with suppress(argparse.ArgumentError, InputError):
        _record(CheckRun(error=cause), parser.parse_known_args(words)[0])


class _Ledger:
    """The claims of a run, and each one's outcome so far, by its position."""

    def __init__(self) -> None:
        self.found = options.Found()
        self.outcomes: dict[int, Result | InputError] = {}

    @property
    def refused(self) -> list[tuple[str, str, InputError]]:
        late = ((self.found.claims[i], x) for i, x in self.outcomes.items())
        bad = [(c.name, c.source.file, x) for c, x in late if isinstance(x, InputError)]
        return [*self.found.refused, *bad]

    def as_run(self, error: str | None) -> CheckRun:
        left = (claim for i, claim in enumerate(self.found.claims) if i not in self.outcomes)
        unfinished = (
            *(Unfinished(name, file, str(cause)) for name, file, cause in self.refused),
            *(Unfinished(claim.name, claim.source.file, error or _UNENDED) for claim in left),
        )
        results = tuple(each for each in self.outcomes.values() if isinstance(each, Result))
        return CheckRun(results, unfinished, tuple(self.found.passed_over), error)


def run(arguments: argparse.Namespace) -> int:
    ledger = _Ledger()
    try:
        _check(ledger, arguments)
    except BaseException as stop:
        ended = ledger.as_run(interruptions.cause(stop))
        if isinstance(stop, interruptions.OutputError) and ended.unfinished:
            print(f"stopped after {len(ended.results)} of {ended.total} claims", file=sys.stderr)
        try:
            _record(ended, arguments)
        except (InputError, interruptions.OutputError) as error:
            if str(error) != str(stop):
                print(f"error: {error}", file=sys.stderr)
        raise
    _record(ended := ledger.as_run(None), arguments)
    if refused := [error for _, _, error in ledger.refused]:
        from verify._check.batch import combined_error

        raise combined_error(refused)
    return exit_code(ended.results)


def _check(ledger: _Ledger, arguments: argparse.Namespace) -> None:
    from verify._cli import outputs

    # A run that is killed outright writes nothing more, so the file is made true at once.
    outputs.save_junit(ledger.as_run(_UNENDED), arguments.junit, arguments.force)
    options.gather(arguments.claims, arguments, ledger.found)
    outputs.save_junit(ledger.as_run(_UNENDED), arguments.junit, arguments.force)
    outputs.require_folder(arguments.save)
    outputs.require_folder(arguments.smt)
    if claims := ledger.found.claims:
        _check_claims(claims, ledger, arguments)


def _check_claims(claims: Sequence[Claim], ledger: _Ledger, arguments: argparse.Namespace) -> None:
    from verify._check.batch import outcomes
    from verify._cli import outputs, screen

    settings = options.settings(arguments)
    width = min(max(len(each.name) for each in claims), _WIDEST_NAME)
    with screen.progress_bar() as bar:
        done = bar.counter("claims", len(claims))
        models = bar.counter("models", settings.models) if settings.is_campaign else None
        with closing(outcomes(claims, settings, models)) as coming:
            for index, found in coming:
                ledger.outcomes[index] = found
                done(len(ledger.outcomes))
                if isinstance(found, Result):
                    saved = outputs.save_model(found, arguments.save) if arguments.save else None
                    if not arguments.json:
                        bar.say(_shown(found, width, len(claims) == 1, saved, arguments))


def exit_code(results: Sequence[Result]) -> int:
    outcomes = {each.outcome for each in results}
    return 1 if "unexpected" in outcomes else 3 if "unsettled" in outcomes else 0


def _shown(
    result: Result, width: int, alone: bool, saved: Path | None, arguments: argparse.Namespace
) -> Iterator["RenderableType"]:
    from verify._check.forward import with_forward_proofs
    from verify._report import terminal

    yield terminal.line(result, width)
    yield from terminal.remarks(result)
    if saved:
        yield terminal.plain(f"  saved as {saved}", "dim")
    if alone or arguments.certificate or result.outcome != "expected":
        if not arguments.certificate:
            [result] = with_forward_proofs([result], options.settings(arguments))
        yield from terminal.details(result)
        if not alone:
            yield terminal.plain("")


def _record(ended: CheckRun, arguments: argparse.Namespace) -> None:
    """Write every output that was asked for, even if one of them fails."""
    from verify._cli import outputs

    with ExitStack() as last_first:
        last_first.callback(_print, ended, arguments)
        if arguments.smt and ended.results:
            last_first.callback(outputs.save_queries, ended.results, arguments.smt, arguments.force)
        last_first.callback(outputs.save_step_summary, ended)
        outputs.save_junit(ended, arguments.junit, arguments.force)


def _print(ended: CheckRun, arguments: argparse.Namespace) -> None:
    from verify._cli import screen
    from verify._report import as_json, summary, terminal

    if arguments.json:
        entries = [as_json.claim_entry(each) for each in ended.results]
        rest = {
            "unfinished": [vars(each) for each in ended.unfinished],
            "passed_over": ended.passed_over,
            "error": ended.error,
        }
        screen.print_json(as_json.envelope(arguments.seed, claims=entries, **rest))
    elif ended.total > 1 or (ended.total and ended.passed_over):
        screen.say(terminal.plain(""), terminal.plain(summary.headline(ended), "bold"))
