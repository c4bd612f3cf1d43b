from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from verify._check.claim import check
from verify._check.settings import Settings
from verify._core.verdict import Unknown
from verify._language import loads
from verify._report import junit, summary
from verify._report.check_run import CheckRun, Unfinished

MODEL = 'cost = "4*(t - l)"\npopulation = "Uniform(0, 1)"\n[conclude]\n'
ODD = "<script>a|b & $x$ ``` ]]>"


@pytest.fixture(scope="module")
def results():
    true, false = (
        check(loads(MODEL + f'it = "{text}"', file=f"{name}.toml"), Settings())
        for name, text in (("true", "tau_star == 3/4"), ("false", "nondecreasing(U)"))
    )
    odd = replace(false.claim, name=f"{ODD}\x1b\n", title=f"{ODD}\x00\uffff")
    stuck = replace(false, claim=odd, verdict=Unknown(ODD), warnings=(ODD,))
    return [true, stuck, false]


def test_junit_counts_and_explains_each_outcome(results):
    [suite] = ElementTree.fromstring(junit.render(CheckRun(results)).encode())
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [case[0].tag for case in suite] == ["system-out", "error", "failure"]
    assert "proved" in suite[0][0].text
    assert "it fails at t = " in suite[2][0].get("message")
    assert suite[1].get("name").strip() == ODD


def test_the_summary_puts_surprises_first_and_keeps_text_as_text(results):
    page = MarkdownIt().enable("table").render(summary.render(CheckRun(results)))
    body = page[page.index("<tbody>") :]
    assert body.index("refuted") < body.index("unknown") < body.index("proved")
    assert body.count("<td>") == 15
    assert "<script>" not in page
    assert page.count("<pre>") == 2


def test_a_long_summary_stays_within_githubs_limit(results):
    text = summary.render(CheckRun([replace(results[1], verdict=Unknown("x" * 5000))] * 1000))
    assert len(text.encode()) < 2**20
    assert "700 more claims" in text


def test_no_results_still_give_valid_files():
    assert ElementTree.fromstring(junit.render(CheckRun()).encode()).get("tests") == "0"
    assert "0 claims" in summary.render(CheckRun())


def test_junit_has_only_the_attributes_that_its_schema_allows(results):
    totals = {"name", "tests", "failures", "errors", "time"}
    allowed = {
        "testsuites": totals,
        "testsuite": {*totals, "skipped"},
        "testcase": {"classname", "name", "time"},
        "failure": {"message", "type"},
        "error": {"message", "type"},
        "system-out": set(),
    }
    text = junit.render(CheckRun(results, (Unfinished(f"{ODD}\x00", "x.toml", f"{ODD}\x1b"),)))
    root = ElementTree.fromstring(text.encode())
    assert {each.tag: set(each.attrib) for each in root.iter()} == allowed
    assert (root.get("tests"), root.get("errors")) == ("4", "2")


def test_the_summary_says_what_is_unfinished_and_why():
    page = summary.render(
        CheckRun((), (Unfinished("slip", "slip.toml", "a typo"),), error="SIGTERM")
    )
    assert all(each in page for each in ("0 of 1 claim", "slip has no verdict: a typo", "SIGTERM"))
