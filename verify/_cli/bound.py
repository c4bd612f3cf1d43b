"""`verify bound`."""

import argparse
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from verify._check.settings import Settings
from verify._cli import options
from verify._core.errors import InputError, Place

if TYPE_CHECKING:
    from verify._core.bounds import Bounds

_PLOTS, _REPORTS = (".svg", ".pdf", ".png"), (".html", ".htm", ".md", ".markdown", ".tex")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("expression", metavar="EXPRESSION", help="such as 'G(3/4)' or 'B(t)'")
    options.add_formula(parser)
    options.add_json(parser)
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="write the extreme models")
    parser.add_argument(
        "--out", type=Path, metavar="PATH",
        help="write a plot (.svg, .pdf or .png) or a report (.html, .md or .tex)",
    )  # fmt: skip
    options.add_force(parser)
    options.add_check_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from verify._check.bounds import bounds, question_of
    from verify._check.forward import with_proofs_of_ends
    from verify._cli import outputs, screen
    from verify._report import as_json, saving, terminal
    from verify._report import bounds as output

    if (out := arguments.out) and out.suffix.lower() not in (*_PLOTS, *_REPORTS):
        raise InputError(
            "its name must end in .svg, .pdf, .png, .html, .md or .tex", Place(str(out))
        )
    if out:
        saving.require_replaceable(out, force=arguments.force)
    outputs.require_folder(arguments.save)
    settings = options.settings(arguments)
    question = question_of(
        options.file(arguments), arguments.expression, options.values(arguments.set)
    )
    with screen.progress_bar() as bar:
        bar.counter("bounding", None)
        found = bounds(question, settings, formulas=arguments.formula)
        if out or not arguments.json:
            found = with_proofs_of_ends(found, settings)
        files = _files(found, settings, arguments) if out else {}
    saved = outputs.save_extremes(found, arguments.save) if arguments.save else []
    saving.save(files, force=arguments.force)
    if arguments.json:
        screen.print_json(as_json.envelope(arguments.seed, **output.entry(found)))
    else:
        screen.say(*output.details(found))
        screen.say(*terminal.section("Saved", ([str(path)] for path in (*saved, *files))))
    return output.exit_code(found)


def _files(found: "Bounds", settings: Settings, arguments: argparse.Namespace) -> dict[Path, bytes]:
    from verify._cli.report import check_words, portable
    from verify._report.document import formats, report
    from verify._report.plots import bounds, draw

    out, chart = arguments.out, bounds.chart(found, settings)
    if out.suffix.lower() in _REPORTS:
        words = [
            portable(arguments.file),
            *check_words(arguments),
            *["--formula"] * arguments.formula,
        ]
        command = [
            "verify",
            "bound",
            *words,
            "--out",
            f"report{out.suffix}",
            "--",
            arguments.expression,
        ]
        return formats.files(report.on_bounds(found, chart, settings, shlex.join(command)), out)
    if chart is None:
        raise InputError("there is nothing to plot: no extreme law was found", Place(str(out)))
    return draw.files(chart, out)
