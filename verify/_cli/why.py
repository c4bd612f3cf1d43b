"""`verify why`."""

import argparse
import sys
from pathlib import Path

from verify._cli import options
from verify._core.claim import Claim
from verify._core.errors import InputError, Place
from verify._core.verdict import Explanation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", metavar="CLAIM", help="a file or a library name")
    options.add_json(parser)
    options.add_check_options(parser)
    options.add_save(parser)
    parser.add_argument(
        "--out", type=Path, metavar="PATH",
        help="plot the region of two parameters in which it holds, as .svg, .pdf or .png",
    )  # fmt: skip
    options.add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    from verify._check.forward import with_proofs_of_needs
    from verify._check.why import why
    from verify._cli import outputs, screen
    from verify._cli.check import exit_code
    from verify._report import as_json, terminal

    if Path(arguments.claim).is_dir():
        raise InputError("it is a folder, and one claim is needed", Place(arguments.claim))
    [claim] = options.claims([arguments.claim], arguments)
    outputs.require_folder(arguments.save)
    if arguments.out:
        _require_plot(claim, arguments)
    with screen.progress_bar() as bar:
        bar.counter("checking the claim and its variants", None)
        found = why(claim, options.settings(arguments))
    results = [found.result, *(need.without for need in found.needs)] if arguments.save else []
    saved = [path for each in results if (path := outputs.save_model(each, arguments.save))]
    if arguments.json:
        screen.print_json(as_json.envelope(arguments.seed, **as_json.explanation_entry(found)))
    else:
        found = with_proofs_of_needs(found, options.settings(arguments))
        screen.say(terminal.line(found.result, 0), *terminal.remarks(found.result))
        screen.say(*(list(terminal.explanation(found)) or terminal.details(found.result)))
        screen.say(*terminal.section("Saved", ([str(path)] for path in saved)))
    if arguments.out:
        _plot(found, arguments)
    return exit_code([found.result])


def _require_plot(claim: Claim, arguments: argparse.Namespace) -> None:
    from verify._check.regions import own_parameters
    from verify._check.repairs import without_witness
    from verify._report import saving
    from verify._report.plots import draw

    draw.format_of(arguments.out)
    saving.require_replaceable(arguments.out, force=arguments.force)
    if len(own_parameters(without_witness(claim))) != 2:
        cause = "a plot of the region needs two parameters: fix any others with --set"
        raise InputError(cause, Place(claim.source.file))


def _plot(found: Explanation, arguments: argparse.Namespace) -> None:
    from verify._check.repairs import without_witness
    from verify._report import saving
    from verify._report.plots import bounds, draw

    chart = found.holds_iff and bounds.region(without_witness(found.result.claim), found.holds_iff)
    if chart:
        saving.save(draw.files(chart, arguments.out), force=arguments.force)
    done = f"Wrote {arguments.out}" if chart else "no plot was made: the region isn't established"
    print(done, file=sys.stderr)
