"""What a report says, read from its Markdown, and how GitHub will read that."""

import re
from html import unescape
from pathlib import Path
from typing import get_args

import pytest
from markdown_it import MarkdownIt
from math_core import LatexToMathML

from tests.report import samples
from verify._core.evidence import ForwardProof, Proof, Step
from verify._core.terms import Apply, Compare, Var
from verify._core.verdict import Verdict
from verify._language import expression, loads
from verify._report.document import formats
from verify._report.document.claims import theorem
from verify._report.document.markup import Document, Formula, Items, Paragraph, Table
from verify._report.document.proofs import proof_blocks
from verify._report.typeset.inline import Code, Math

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
REPORT = Path("report.md")


@pytest.fixture(scope="module")
def files():
    return formats.files(samples.document(), REPORT)


@pytest.fixture(scope="module")
def text(files):
    return files[REPORT].decode()


def section(text, anchor):
    return text.split(f'<a id="{anchor}">')[1].split("<a id=")[0]


def rendered(*blocks):
    return GITHUB.render(formats.files(Document("x", blocks), REPORT)[REPORT].decode())


def test_the_samples_have_every_kind_of_verdict():
    assert {type(each.result.verdict) for each in samples.entries()} == set(get_args(Verdict))


def test_it_opens_with_the_verdicts_and_ends_with_the_command(text):
    headings = re.findall(r"^## (.*)", text, re.MULTILINE)
    assert (*headings[:2], headings[-1]) == ("Contents", "Verdicts", "Reproducing this report")
    words = re.findall(r"\| \*\*(\w+)\*\*", section(text, "verdicts"))
    assert words == [each.result.verdict.word for each in samples.entries()]
    assert "The seed was 7." in text
    assert text.endswith("verify report mine.toml --seed 7 --out report.html\n```\n")


@pytest.mark.parametrize(
    ("anchor", "phrases"),
    [
        ("claim-fee", ["### Counterexample", "`grows` fails at", "is false, since", "![Plot"]),
        ("claim-printed", ["What would repair it", "is continuous", ": proved"]),
        (
            "claim-repaired",
            ["is strictly increasing", "G(t) ", "### Derivation", "Proof of `grows`"],
        ),
        (
            "claim-repaired",
            ["So it grows: $", "arithmetic; from 1", "**needed**", "**not needed**"],
        ),
        ("claim-wide", ["Of 150 models drawn, 120", "with a fee (41)", "by about 0.25"]),
        ("claim-wide", ["This part is left out: it was stopped"]),
        ("claim-family", ["the solver gave up", "Add a hint", r"q \in [1, \infty)"]),
        ("claim-some", ["A model that meets every statement"]),
        ("claim2-some", ["Proof that no model meets them all"]),
        ("claim-missed", ["The assumption `no_jumps` fails", "The conclusion `grows` fails"]),
        ("claim-empty", ["**Vacuous:**", "Its file expects `holds`"]),
        ("repairs", ["| Part | As printed | Repaired |", "| absent | **added:**", "| the same |"]),
    ],
)
def test_each_verdict_comes_with_its_evidence(text, anchor, phrases):
    assert [each for each in phrases if each not in section(text, anchor)] == []


def test_only_what_is_proved_is_called_a_theorem(text):
    kinds = re.findall(r"</a>\*\*(\w+)\*\* \(", text)
    proved = [each.result.verdict.word == "proved" for each in samples.entries()]
    assert kinds == ["Theorem" if each else "Claim" for each in proved]


def test_a_condition_is_stated_by_its_formulas(text):
    statement = section(text, "claim-repaired").split("**Theorem**")[1].split("*Proof")[0]
    assert "outcome" not in statement
    assert r"c(k, t) \gt  c(l, t)`$ for all" in statement


@pytest.mark.parametrize(
    ("share", "said"), [("", "that add up to 1"), ('share = "1/4"', "that bring the total to 1")]
)
def test_a_theorem_says_what_the_open_shares_come_to(share, said):
    claim = loads(f'[groups.x]\n{share}\n[groups.w]\n[groups.z]\n[conclude]\nit = "U(1) >= 0"')
    assert said in rendered(theorem(claim, "theorem", "it"))


def test_every_link_and_figure_leads_somewhere(files, text):
    targets = re.findall(r"(?<!\\)\]\(([^)]*)\)", re.sub(r"`+[^`]*`+", "", text))
    anchors = re.findall(r'<a (?:id|name)="(.*?)">', text)
    assert len(set(anchors)) == len(anchors)
    assert {*targets} - {f"#{each}" for each in anchors} == {str(x) for x in files if x != REPORT}


def test_a_title_stays_text(text):
    html = GITHUB.render(text)
    assert "<script" not in html
    headings = (re.sub("</?span>", "", each) for each in re.findall("<h2>(.*)</h2>", html))
    assert samples.HOSTILE in map(unescape, headings)
    assert "$" not in re.sub(r"<span>\$</span>|\$?<code>.*?</code>\$?", "", html)


def test_a_bar_never_ends_a_cell():
    cells = ("a|b", Code("c|`d"), Math(r"\left|x\right| < 1"))
    found = re.findall("<td>(.*)</td>", rendered(Table(("1", "2", "3"), [cells], (1, 1, 1))))
    assert found[:2] == ["a|b", "<code>c|`d</code>"]
    assert found[2].replace(" ", "") == r"$<code>\left\vertx\right\vert\lt1</code>$"


@pytest.mark.parametrize("line", ["1. one", "- two", "=== three", "---", "+ x", "# four", "> five"])
def test_a_paragraph_is_never_read_as_markup(line):
    assert f"<p>{line}</p>" in unescape(rendered(Paragraph(line)))
    assert f"<li>{line}</li>" in unescape(rendered(Items((line,))))


def test_its_mathematics_is_what_github_allows(text):
    displayed = re.findall(r"^```math\n(.*)\n```$", text, re.MULTILINE)
    inline = re.findall(r"\$`(.*?)`\$", text)
    assert len(displayed) == text.count("```math") > 20
    assert any(r"\begin{aligned}" in each for each in displayed)
    for latex in (*displayed, *inline):
        assert not re.search(r"[<>|]|\\operatorname|\\allowbreak", latex)
        LatexToMathML().convert_with_local_state(latex, displaystyle=True)


@pytest.mark.parametrize(("body", "displayed"), [("l", 0), (" + ".join(["c(l, 1/2)"] * 6), 2)])
def test_a_proofs_long_definitions_are_displayed(body, displayed):
    claim = loads('conclude = { it = "B(1) >= 0" }')
    equation = Compare("==", Apply("h", (Var("l"),)), expression(claim, body))
    opening = ("Put ", equation, " and ", equation, ".", " ", "Suppose not.")
    forward = ForwardProof(opening, (Step("", ("So.",)),))
    [proof] = proof_blocks([Proof("it", (), (), forward=forward)])
    formulas = [each.latex for each in proof.blocks if isinstance(each, Formula)]
    assert [each[-1] for each in formulas] == [",", "."][:displayed]
    assert (proof.blocks[-2] == Paragraph(("Suppose not.",))) == bool(displayed)
