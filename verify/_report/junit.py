"""A run as JUnit XML: a test case for each claim, which passes if it came out as it expects.

It keeps to the schema of Jenkins's xUnit plugin, junit-10.xsd, as pytest does.
"""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from verify._core.verdict import Result
from verify._report import terminal
from verify._report.check_run import CheckRun
from verify._report.typeset.inline import printable

# An unsettled claim makes the command fail too, so it must not show as merely skipped.
_TAGS = {"unexpected": "failure", "unsettled": "error"}
_OPENING = re.compile(
    rb'<\?xml [^>]*>\s*<testsuites name="verify" [^>]*>\s*<testsuite name="verify" '
)


def render(run: CheckRun) -> str:
    cases = list(_cases(run))
    tags = Counter(case[0].tag for case in cases)
    totals = {
        "name": "verify",
        "tests": str(len(cases)),
        "failures": str(tags["failure"]),
        "errors": str(tags["error"]),
        "time": f"{sum(each.seconds for each in run.results):.3f}",
    }
    root = Element("testsuites", totals)
    SubElement(root, "testsuite", totals, skipped="0").extend(cases)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def is_ours(data: bytes) -> bool:
    """Whether this is what `render` writes, with no other program's tests merged into it."""
    foreign = re.search(rb'<testcase (?!classname="verify" )', data)
    return bool(_OPENING.match(data)) and not foreign


def _cases(run: CheckRun) -> Iterator[Element]:
    # CI servers keep one test of each name, so claims that share a name go by their files.
    names = Counter([*(x.claim.name for x in run.results), *(x.name for x in run.unfinished)])

    def case(name: str, file: str, seconds: float, outcome: Element) -> Element:
        name = printable(file if names[name] > 1 else name)
        found = Element("testcase", classname="verify", name=name, time=f"{seconds:.3f}")
        found.append(outcome)
        return found

    for each in run.results:
        yield case(each.claim.name, each.claim.source.file, each.seconds, _outcome(each))
    for left in run.unfinished:
        yield case(left.name, left.file, 0, _unfinished(left.reason))
    if run.error and not run.unfinished:
        yield case("verify check", "", 0, _unfinished(run.error))


def _outcome(result: Result) -> Element:
    message = printable(terminal.line(result, 0).plain)
    if tag := _TAGS.get(result.outcome):
        found = Element(tag, message=message, type=result.verdict.word)
        return _saying(found, terminal.as_text(result).splitlines())
    remarks = (each.plain.strip() for each in terminal.remarks(result))
    return _saying(Element("system-out"), [message, *remarks])


def _unfinished(reason: str) -> Element:
    found = Element("error", message=printable(reason), type="unfinished")
    return _saying(found, reason.splitlines())


def _saying(element: Element, lines: list[str]) -> Element:
    # XML has no way to write most control characters.
    element.text = "\n".join(map(printable, lines))
    return element
