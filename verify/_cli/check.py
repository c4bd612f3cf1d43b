"""`verify check`."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from verify._cli import options
from verify._core.errors import InputError
from verify._core.verdict import Result

if TYPE_CHECKING:
    from rich.console import RenderableType

_WIDEST_NAME = 44


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_claims(parser)
    options.add_json(parser)
    options.add_check_options(parser)
    options.add_save(parser)
    parser.add_argument(
        "--smt", type=Path, metavar="FOLDER", help="write each solver step as SMT-LIB"
    )
    parser.add_argument("--junit", type=Path, metavar="FILE", help="write the results as JUnit XML")


def run(arguments: argparse.Namespace) -> int:
    from verify._cli import outputs, screen

    claims, settings = options.claims(arguments.claims, arguments), options.settings(arguments)
    outputs.require_folder(arguments.save)
    outputs.require_folder(arguments.smt)
    outputs.require_junit_place(arguments.junit)
    from verify._check.batch import check_all

    width = min(max(len(each.name) for each in claims), _WIDEST_NAME)
    results: list[Result] = []
    try:
        with screen.progress_bar() as bar:
            done = bar.counter("claims", len(claims))
            models = bar.counter("models", settings.models) if settings.is_campaign else None
            for result in check_all(claims, settings, models):
                results.append(result)
                done(len(results))
                saved = outputs.save_model(result, arguments.save) if arguments.save else None
                if not arguments.json:
                    bar.say(_shown(result, width, len(claims) == 1, saved))
    except (KeyboardInterrupt, InputError) as stop:
        if results or isinstance(stop, KeyboardInterrupt):
            _finish(results, len(claims), arguments)
        raise
    _finish(results, len(claims), arguments)
    return exit_code(results)


def exit_code(results: Sequence[Result]) -> int:
    outcomes = {each.outcome for each in results}
    return 1 if "unexpected" in outcomes else 3 if "unsettled" in outcomes else 0


def _shown(
    result: Result, width: int, alone: bool, saved: Path | None
) -> Iterator["RenderableType"]:
    from verify._report import terminal

    yield terminal.line(result, width)
    yield from terminal.warnings(result)
    if saved:
        yield terminal.plain(f"  saved as {saved}", "dim")
    if alone or result.outcome != "expected":
        yield from terminal.details(result)
        if not alone:
            yield terminal.plain("")


def _finish(results: Sequence[Result], total: int, arguments: argparse.Namespace) -> None:
    from verify._cli import outputs, screen
    from verify._report import as_json, terminal

    if arguments.json:
        entries = [as_json.claim_entry(each) for each in results]
        screen.print_json(as_json.envelope(arguments.seed, claims=entries))
    elif total > 1:
        screen.say(terminal.plain(""), terminal.summary(results, total))
    if arguments.smt:
        written = outputs.save_queries(results, arguments.smt)
        print(f"solver steps written to {arguments.smt}: {written}", file=sys.stderr)
    outputs.save_for_ci(results, arguments.junit)
