"""Options that several commands share, and the claims that they name."""

import argparse
import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from verify._check.settings import CAMPAIGN, EXAMPLES, MOST_EXAMPLES, TIMEOUT, Settings
from verify._core import library
from verify._core.claim import Claim
from verify._core.errors import InputError, Place
from verify._report.typeset.inline import defused

_N = TypeVar("_N", int, float)
_LONGEST = 10**6


def ranged(kind: Callable[[str], _N], least: float, most: float = math.inf) -> Callable[[str], _N]:
    def number(text: str) -> _N:
        if not least <= (value := kind(text)) <= most:
            limit = f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
            raise argparse.ArgumentTypeError(f"it must be {limit}")
        return value

    return number


def add_claims(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "claims", nargs="*", metavar="CLAIM",
        help="a file, a folder or a library name (default: the whole library)",
    )  # fmt: skip


def add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a model or claim file, or a library name")


def add_save(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--save", type=Path, metavar="FOLDER", help="write the counterexamples found"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_formula(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--formula", action="store_true",
        help="also give each bound as a formula in the parameters and free variables",
    )  # fmt: skip


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace a file that was edited, or not written by verify",
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="FILE", help="apply the claims to this model")


def add_set(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="fix a parameter or variable",
    )


def add_timeout(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout", type=ranged(float, 0.001, _LONGEST), default=TIMEOUT, metavar="SECONDS",
        help="the hard limit for each claim or value (default: %(default)g)",
    )  # fmt: skip


def add_check_options(parser: argparse.ArgumentParser) -> None:
    """--seed, --examples, --timeout, --jobs, --scheduler, --require-proof, --model and --set."""
    default = Settings()
    parser.add_argument(
        "--seed", type=ranged(int, 0), default=default.seed, metavar="N",
        help="the same seed gives the same result (default: %(default)s)",
    )  # fmt: skip
    parser.add_argument(
        "--examples", type=ranged(int, 1), metavar="N",
        help=f"how many models to search (default: {EXAMPLES}, or {MOST_EXAMPLES} if they are "
        f"quick to decide); from {CAMPAIGN} on, a campaign",
    )  # fmt: skip
    add_timeout(parser)
    parser.add_argument(
        "--jobs", type=ranged(int, 1, 1024), default=default.jobs, metavar="N",
        help="how many processes to use (default: one for each core)",
    )  # fmt: skip
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run campaigns on this Dask cluster")
    parser.add_argument(
        "--require-proof", action="store_true", help='read every "holds" as "proved"'
    )
    add_model(parser)
    add_set(parser)


def settings(arguments: argparse.Namespace) -> Settings:
    return Settings(**{name: getattr(arguments, name) for name in Settings.__match_args__})


def values(assignments: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for each in assignments:
        name, equals, text = (part.strip() for part in each.partition("="))
        if not (name and equals) or name in found:
            cause = f"{name} is set twice" if name in found else "write NAME=VALUE, as in alpha=1/2"
            raise InputError(cause, Place(key=f"--set {each}"))
        found[name] = text
    return found


def file(arguments: argparse.Namespace) -> Claim:
    """The claim or model in FILE, with --model applied. Its data and warnings are reported."""
    from verify._language import load

    claim = load(arguments.file, model=arguments.model)
    if claim.provenance:
        from verify._report.wording import provenance

        print(f"read {defused(*provenance(claim))}", file=sys.stderr)
    for warning in claim.warnings:
        print(f"warning: {defused(warning)}", file=sys.stderr)
    return claim


@dataclass
class Found:
    """The claims that were named, the name and file of each that is bad input, and the other TOML
    files in the folders."""

    claims: list[Claim] = field(default_factory=list)
    refused: list[tuple[str, str, InputError]] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)


def claims(targets: Sequence[str], arguments: argparse.Namespace) -> list[Claim]:
    """The claims in these files, folders and library entries, with --model and --set applied."""
    gather(targets, arguments, found := Found())
    if found.refused:
        raise found.refused[0][2]
    return found.claims


def gather(targets: Sequence[str], arguments: argparse.Namespace, found: Found) -> None:
    """Like `claims`, but a bad file doesn't stop it. `found` keeps what was read if it raises."""
    from verify._language import applied, load, settable, with_values

    if arguments.model and not targets:
        raise InputError("name the claims to apply the model to, such as theorem-4-1")
    for target in _files(targets, found):
        try:
            found.claims.append(load(target))
        except InputError as error:
            found.refused.append((Path(target).name.removesuffix(".toml"), target, error))
    if arguments.model:
        model = load(arguments.model)
        _change(found, lambda claim: applied(claim, model))
    given = values(arguments.set)
    # A name that is set may be a parameter of a file that couldn't be read.
    given = given if found.refused else settable(given, found.claims)
    _change(found, lambda claim: with_values(claim, given))


def _files(targets: Sequence[str], found: Found) -> Iterator[str]:
    from verify._language.discovery import is_claim, toml_files

    for target in targets or library.entries():
        if not os.path.isdir(target):
            yield target
            continue
        files = {str(path): is_claim(path) for path in toml_files(Path(target))}
        found.passed_over += [file for file, wanted in files.items() if not wanted]
        if not any(files.values()):
            cause = "there is nothing to check: no file here has conclusions"
            found.refused.append((target, target, InputError(cause, Place(target))))
        yield from (file for file, wanted in files.items() if wanted)


def _change(found: Found, change: Callable[[Claim], Claim]) -> None:
    changed = []
    for claim in found.claims:
        try:
            changed.append(change(claim))
        except InputError as error:
            found.refused.append((claim.name, claim.source.file, error))
    found.claims = changed
