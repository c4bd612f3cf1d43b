"""`verify why`."""

import argparse
from pathlib import Path

from verify._cli import options
from verify._core.errors import InputError, Place


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", metavar="CLAIM", help="a file or a library name")
    options.add_json(parser)
    options.add_check_options(parser)
    options.add_save(parser)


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
    return exit_code([found.result])
