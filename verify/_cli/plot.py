"""`verify plot`."""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from verify._cli import options
from verify._core.errors import InputError, Place

_KINDS = ("accuracy-and-burden", "trade-off", "distributions", "gap")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument(
        "expressions", nargs="*", metavar="EXPRESSION",
        help="what to plot against t, such as 'B(t)' or 'U(t) - B(t)/2'",
    )  # fmt: skip
    parser.add_argument(
        "--out", type=Path, required=True, metavar="PATH",
        help="the plot to write, ending in .svg, .pdf or .png",
    )  # fmt: skip
    parser.add_argument(
        "--kind", choices=_KINDS, help=f"a plot that needs no expression (default: {_KINDS[0]})"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE[,VALUE...]",
        help="fix a parameter; several values give a curve for each",
    )  # fmt: skip
    parser.add_argument("--title", default="", metavar="TEXT", help="a title above the plot")
    options.add_force(parser)
    options.add_model(parser)
    options.add_timeout(parser)


def run(arguments: argparse.Namespace) -> int:
    from verify._check import workers
    from verify._cli import screen
    from verify._report import saving
    from verify._report.plots import draw
    from verify._report.plots.standard import chart
    from verify._report.terminal import plain

    if arguments.kind and arguments.expressions:
        raise InputError("give expressions or --kind, not both", Place(key="--kind"))
    draw.format_of(arguments.out)
    saving.require_replaceable(arguments.out, force=arguments.force)
    claim = options.file(arguments)
    values = {name: _split(text) for name, text in options.values(arguments.set).items()}
    task = partial(chart, claim, arguments.expressions, arguments.kind or _KINDS[0], values)
    found = workers.run_one(task, timeout=arguments.timeout)
    if isinstance(found, workers.Stopped):
        print(f"no plot was made: {found.reason}. Try a longer --timeout.", file=sys.stderr)
        return 3
    files = draw.files(replace(found, title=arguments.title), arguments.out)
    saving.save(files, force=arguments.force)
    screen.say(plain(f"Wrote {arguments.out}"))
    return 0


def _split(text: str) -> list[str]:
    """The values between commas, where `min(1, 2)` is one value."""
    values: list[str] = []
    for piece in text.split(","):
        if values and values[-1].count("(") > values[-1].count(")"):
            values[-1] += f",{piece}"
        else:
            values.append(piece)
    return values
