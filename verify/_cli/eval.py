"""`verify eval`."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from verify._check.settings import cores
from verify._cli import options
from verify._core.claim import Claim
from verify._core.evidence import Failure, Holds, NoValue, Undecided, Value
from verify._core.printing import show
from verify._core.tree import free
from verify._core.version import JSON_FORMAT

if TYPE_CHECKING:
    from verify._check.values import Answer


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument(
        "expressions", nargs="+", metavar="EXPRESSION",
        help="such as 'B(3/4)', tau_star, 'G(t)', 'nash(t)' or 'increasing(G)'",
    )  # fmt: skip
    options.add_json(parser)
    parser.add_argument(
        "--digits", type=options.ranged(int, 1, 10_000), default=15, metavar="N",
        help="significant digits of the bounds (default: %(default)s)",
    )  # fmt: skip
    options.add_set(parser)
    options.add_model(parser)
    options.add_timeout(parser)


def run(arguments: argparse.Namespace) -> int:
    from verify._check.values import answers, prepared
    from verify._cli import screen
    from verify._report.as_json import data_entry
    from verify._report.terminal import plain

    texts, digits = arguments.expressions, arguments.digits
    claim = options.file(arguments)
    claim, nodes = prepared(claim, texts, options.values(arguments.set))
    found = answers(claim, nodes, digits=digits, timeout=arguments.timeout, jobs=cores())
    pairs = list(zip(texts, found, strict=True))
    if arguments.json:
        blank = {"exact": None, "lower": None, "upper": None}
        values = [{"expression": t, **blank, **_entry(each, claim, digits)} for t, each in pairs]
        screen.print_json({"format": JSON_FORMAT, "values": values, **data_entry(claim)})
    else:
        for (text, each), node in zip(pairs, nodes, strict=True):
            has_variable = bool(free(node).difference(claim.parameters))
            screen.say(*map(plain, _lines(text, each, claim, digits, has_variable)))
    return 3 if any(isinstance(each, Undecided) for each in found) else 0


def _entry(answer: "Answer", claim: Claim, digits: int) -> dict[str, Any]:
    from verify._report import as_json, numbers

    match answer:
        case Value():
            return numbers.enclosure(answer, digits)
        case NoValue(reason):
            return {"undefined": reason}
        case Undecided(reason):
            return {"unknown": reason}
        case Holds():
            return {"holds": True}
        case Failure():
            return {"holds": False, "failure": as_json.failure_entry(answer, claim)}
        case tuple():
            return {"set": as_json.interval_list(answer, digits)}
    return {"exact" if answer.closed else "integral": show(answer.term)}


def _lines(
    text: str, answer: "Answer", claim: Claim, digits: int, has_variable: bool
) -> Iterator[str]:
    from verify._report import numbers, scope, wording

    span = scope.interval(claim.model.span)
    match answer:
        case Value() | NoValue():
            yield f"{text} {numbers.number(answer, digits)}"
        case Undecided(reason, samples):
            held = f" (it holds at the {samples} points evaluated)" if samples else ""
            yield f"{text} is unknown: {reason}{held}"
        case Holds():
            yield f"{text} is true"
        case Failure():
            yield f"{text} is false{wording.location(answer, claim.model)}"
            yield from (
                f"  {t}" for each in answer.readings for t in wording.reading_lines(each, claim)
            )
        case tuple():
            within = f"within {span}" if has_variable else "within the parameter's range"
            yield f"{text} holds on {numbers.intervals(answer, digits)}, {within}"
        case _:
            yield f"{text} = {show(answer.term)}"
            if others := [each for each in answer.thresholds if each != "t"]:
                yield f"  for {' and '.join(others)} in {span}"
            if not answer.closed:
                yield "  no closed form was found and checked; give values with --set for a number"
