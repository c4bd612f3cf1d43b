"""`verify derive`."""

import argparse
import shutil
import sys

from verify._cli import options
from verify._core.version import JSON_FORMAT

_WIDEST = 110


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument(
        "expression",
        nargs="?",
        metavar="EXPRESSION",
        help="such as 'G(t)' or 'E_pos(c(l, t)^2)' (default: the burden, the gap, the accuracy's "
        "derivative and the file's own measures)",
    )
    options.add_json(parser)
    options.add_set(parser)
    options.add_model(parser)
    options.add_timeout(parser)


def run(arguments: argparse.Namespace) -> int:
    from verify._check.derivations import derivations
    from verify._check.workers import Stopped
    from verify._cli import screen
    from verify._report.derivation_text import as_json, rendered

    claim = options.file(arguments)
    values = options.values(arguments.set)
    with screen.progress_bar() as bar:
        bar.counter("deriving", None)
        found = derivations(claim, arguments.expression, values, timeout=arguments.timeout)
    if isinstance(found, Stopped):
        if arguments.json:
            screen.print_json({"format": JSON_FORMAT, "derivations": [], "unknown": found.reason})
        advice = "raise --timeout, or name a simpler expression"
        print(f"no derivation: {found.reason}; {advice}", file=sys.stderr)
        return 3
    if arguments.json:
        screen.print_json({"format": JSON_FORMAT, "derivations": list(map(as_json, found))})
    else:
        screen.say(*rendered(found, min(shutil.get_terminal_size((100, 24)).columns, _WIDEST)))
    return 0
