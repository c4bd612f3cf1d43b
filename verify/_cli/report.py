"""`verify report`."""

import argparse
import shlex
from collections.abc import Callable
from pathlib import Path

from verify._check.settings import Settings
from verify._cli import options
from verify._cli.check import exit_code
from verify._report.document import sections


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_claims(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="PATH",
        help="the report to write, ending in .html, .md or .tex",
    )  # fmt: skip
    parser.add_argument(
        "--no-why", action="store_true",
        help="leave out which assumptions are needed, which takes most of the time",
    )  # fmt: skip
    parser.add_argument(
        "--sections", type=lambda text: text.replace(",", " ").split(), metavar="NAMES",
        help=f"some of {', '.join(sections.EVERY)}, or all (default: all but the last two)",
    )  # fmt: skip
    parser.add_argument(
        "--fragment", action="store_true",
        help="write LaTeX with no preamble, for \\input; by default only the notation, statements "
        "and evidence",
    )  # fmt: skip
    parser.add_argument(
        "--bound", action="append", default=[], metavar="EXPRESSION",
        help="add the least and greatest value of this, under each claim's assumptions",
    )  # fmt: skip
    options.add_formula(parser)
    options.add_force(parser)
    options.add_check_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from verify._check.batch import check_all
    from verify._check.bounds import question_of
    from verify._cli import screen
    from verify._report import saving, terminal
    from verify._report.document import formats, report, supplements

    form = formats.format_of(arguments.out, fragment=arguments.fragment)
    chosen = sections.chosen(
        arguments.sections, why=not arguments.no_why, fragment=arguments.fragment
    )
    saving.require_replaceable(arguments.out, force=arguments.force)
    claims, settings = options.claims(arguments.claims, arguments), options.settings(arguments)
    asked = [[question_of(claim, text, {}) for text in arguments.bound] for claim in claims]
    results = []
    with screen.progress_bar() as bar:
        counters: dict[str, Callable[[int], None]] = {}

        def progress(doing: str, done: int, total: int) -> None:
            if doing not in counters:
                counters[doing] = bar.counter(doing, total)
            counters[doing](done)

        progress("checking", 0, len(claims))
        for result in check_all(claims, settings):
            results.append(result)
            progress("checking", len(results), len(claims))
        entries = supplements.entries(
            results, settings, chosen, progress, questions=asked, formulas=arguments.formula
        )
        bar.counter("writing", None)
        document = report.build(entries, settings, _command(arguments, form), chosen)
        files = formats.files(document, arguments.out, fragment=arguments.fragment)
    saving.save(files, force=arguments.force)
    figures = sorted({str(path.parent) for path in files if path != arguments.out})
    screen.say(
        *{x.plain: x for each in results for x in terminal.remarks(each)}.values(),
        terminal.summary(results, len(results)),
        terminal.plain(", with its figures in ".join([f"Wrote {arguments.out}", *figures])),
    )
    return exit_code(results)


def _command(arguments: argparse.Namespace, form: str) -> str:
    """The command that reproduces the report, without the options that can't change it."""
    words = ["verify", "report", *map(portable, arguments.claims), *check_words(arguments)]
    words += ["--no-why"] * arguments.no_why + ["--fragment"] * arguments.fragment
    words += ["--sections", ",".join(arguments.sections)] if arguments.sections else []
    words += [f"--bound={each}" for each in arguments.bound] + ["--formula"] * arguments.formula
    return shlex.join([*words, "--out", f"report.{form}"])


def check_words(arguments: argparse.Namespace) -> list[str]:
    words, default = ["--seed", str(arguments.seed)], Settings()
    if arguments.examples != default.examples:
        words += ["--examples", str(arguments.examples)]
    if arguments.timeout != default.timeout:
        words += ["--timeout", f"{arguments.timeout:g}"]
    if arguments.model:
        words += ["--model", portable(arguments.model)]
    words += [word for each in arguments.set for word in ("--set", each)]
    return words + ["--require-proof"] * arguments.require_proof


def portable(target: str) -> str:
    """A path that doesn't say where on this machine the work was done."""
    path = Path(target)
    if not path.is_absolute():
        return target
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else path.name
