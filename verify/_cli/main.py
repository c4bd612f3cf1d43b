"""Choose a command, run it, and turn whatever goes wrong into an exit code."""

import argparse
import io
import re
import signal
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from verify._cli import interruptions
from verify._core.errors import InputError
from verify._core.version import __version__
from verify._report.typeset.inline import defused

BAD_INPUT, INTERNAL_ERROR, BY_SIGNAL = 2, 4, 128

COMMANDS = {
    "check": "prove, test or refute claims",
    "eval": "evaluate expressions in a model, exactly or within certified bounds",
    "derive": "derive the burden, the gap or your own measure step by step",
    "why": "show which assumptions a claim needs, or what would repair it",
    "bound": "find the least and the greatest value of an expression over all models",
    "report": "write a report as HTML, Markdown or LaTeX",
    "plot": "plot a model's accuracy, burden, gap or any expression in t",
    "fico": "write the FICO case study",
    "list": "list the bundled theorems and counterexamples",
    "show": "print a library entry",
    "new": "start a commented claim file",
}
# What a command's workers will need.
_ENGINES = {
    "check": "verify._check.claim",
    "why": "verify._check.claim",
    "report": "verify._check.claim",
    "bound": "verify._check.bounds",
    "eval": "verify._check.values",
    "plot": "verify._check.values",
    "derive": "verify._check.derivations",
}
_EPILOG = """\
start with:  verify check theorem-4-1      or:  verify new mine.toml --from theorem-4-1

exit codes:  0 as expected; 1 a claim came out otherwise; 2 bad input;
             3 a claim is unknown, or only tested where a proof is expected; 4 internal error"""


def main(words: Sequence[str] | None = None) -> int:
    own_process = words is None
    words = list(sys.argv[1:] if words is None else words)
    sys.setrecursionlimit(10_000)
    sys.set_int_max_str_digits(0)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with interruptions.watched_output(), interruptions.signals_as_interrupts():
        return _exit_code(words, own_process)


def _exit_code(words: list[str], own_process: bool) -> int:
    try:
        try:
            return _dispatch(words, own_process)
        finally:
            sys.stdout.flush()
    except InputError as error:
        print(described(error), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt as stop:
        print("interrupted", file=sys.stderr)
        return BY_SIGNAL + interruptions.signal_of(stop)
    except interruptions.OutputError as error:
        if error.pipe_closed:  # As by `head`, which is no fault.
            return BY_SIGNAL + signal.SIGPIPE
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    except Exception:
        traceback.print_exc()
        print("internal error: this is a fault in verify, not in your input", file=sys.stderr)
        return INTERNAL_ERROR


def _run(name: str, words: list[str], own_process: bool) -> int:
    command = import_module(f"verify._cli.{name}")

    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            if hasattr(command, "misused"):
                command.misused(words, message)
            super().error(message)

    parser = Parser(f"verify {name}", description=COMMANDS[name])
    command.configure(parser)
    arguments = parser.parse_intermixed_args(words)
    if own_process and name in _ENGINES:
        from verify._check import launcher

        launcher.split_off(_ENGINES[name])
    status: int = command.run(arguments)
    return status


def _dispatch(words: list[str], own_process: bool) -> int:
    if words and words[0] in COMMANDS:
        return _run(words[0], words[1:], own_process)
    parser = argparse.ArgumentParser(
        "verify",
        description="Prove, test or exactly refute claims about strategic classification.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"verify {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(words)
    parser.print_help()
    return BAD_INPUT


def described(error: InputError) -> str:
    """The message, and under it the formula with a caret at the column."""
    lines, place = [f"error: {error}"], error.place
    if place.text and place.column:
        start = max(place.column - 60, 0)
        lines += [
            "  " + re.sub(r"\s", " ", place.text[start : start + 100]),
            " " * (place.column - start + 1) + "^",
        ]
    return defused("\n".join(lines))
