"""Results as JUnit XML: a test case for each claim, which passes if it came out as it expects."""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from verify._core.verdict import Result
from verify._report import terminal
from verify._report.typeset.inline import printable

# An unsettled claim makes the command fail too, so it must not show as merely skipped.
_TAGS = {"unexpected": "failure", "unsettled": "error"}


def render(results: Sequence[Result]) -> str:
    outcomes = Counter(each.outcome for each in results)
    totals = {
        "name": "verify",
        "tests": str(len(results)),
        "failures": str(outcomes["unexpected"]),
        "errors": str(outcomes["unsettled"]),
        "time": f"{sum(each.seconds for each in results):.3f}",
    }
    root = Element("testsuites", totals)
    SubElement(root, "testsuite", totals, skipped="0").extend(map(_case, results))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(result: Result) -> Element:
    claim, message = result.claim, printable(terminal.line(result, 0).plain)
    case = Element(
        "testcase",
        classname="verify",
        name=printable(claim.name),
        file=printable(claim.source.file),
        time=f"{result.seconds:.3f}",
    )
    if tag := _TAGS.get(result.outcome):
        text = SubElement(case, tag, message=message, type=result.verdict.word)
        lines = terminal.as_text(result).splitlines()
    else:
        text = SubElement(case, "system-out")
        lines = [message, *(f"warning: {each}" for each in result.warnings)]
    # XML has no way to write most control characters.
    text.text = "\n".join(map(printable, lines))
    return case
