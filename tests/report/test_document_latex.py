"""The LaTeX report under a real TeX."""

import re
import shutil
import subprocess

import pytest

from tests.report import samples
from verify._check.settings import Settings
from verify._report import saving
from verify._report.document import formats
from verify._report.document.latex import escape
from verify._report.document.report import build

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex isn't on the PATH")

PAPER = r"""\documentclass{article}
\usepackage{amsmath,amssymb,booktabs,graphicx,longtable}
\begin{document}
\section{Introduction}\appendix
%s
\typeout{tables=\thetable, indent=\the\parindent}
\end{document}
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("a 100% odd#name") / "report.tex"
    saving.save(formats.files(samples.document(), path))
    return path


def compiled(path):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
    done = subprocess.run(
        [*command, path.name],
        cwd=path.parent,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
    )
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


@pytest.fixture(scope="module")
def log(report):
    """Of the second run, when the references are known."""
    compiled(report)
    return compiled(report)


@needs_tex
def test_it_compiles_with_nothing_in_the_margin(log):
    assert "undefined" not in log
    assert [x for x in re.findall(r"Overfull \\hbox \(([\d.]+)pt", log) if float(x) > 2] == []


@needs_tex
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext isn't on the PATH")
def test_a_title_stays_text(report, log):
    words = subprocess.check_output(["pdftotext", report.with_suffix(".pdf"), "-"], text=True)
    assert r"=<script>alert(1)</script>\input{x}$5|$6" in "".join(words.split())


@needs_tex
def test_its_body_can_be_pasted_into_a_paper_and_changes_nothing_after_it(report):
    body = re.search(r"copy from here.*?\n(.*)% ---- Copy to here", report.read_text(), re.DOTALL)
    (paper := report.with_name("paper.tex")).write_text(PAPER % body[1])
    assert "tables=0, indent=15.0pt" in compiled(paper)


IN_A_PAPER = r"""\documentclass[%s]{article}
\usepackage{amsmath,amssymb,graphicx}%s
\begin{document}
\input{appendix}
By Theorem \ref{verify:statement-repaired}.
\end{document}
"""
OWN_THEOREMS = r"\usepackage{amsthm}\newtheorem{theorem}{Theorem}\newtheorem{lemma}[theorem]{Lemma}"


@needs_tex
@pytest.mark.parametrize(("columns", "preamble"), [("onecolumn", ""), ("twocolumn", OWN_THEOREMS)])
def test_a_fragment_goes_into_a_paper(tmp_path, columns, preamble):
    sections = ("verdicts", "notation", "statement", "evidence", "why")
    document = build(samples.entries(), Settings(), "", sections)
    saving.save(formats.files(document, tmp_path / "appendix.tex", fragment=True))
    assert r"\begin{proof}" in (tmp_path / "appendix.tex").read_text()
    (paper := tmp_path / "paper.tex").write_text(IN_A_PAPER % (columns, preamble))
    compiled(paper)
    log = compiled(paper)
    assert "undefined references" not in log
    assert [x for x in re.findall(r"Overfull \\hbox \(([\d.]+)pt", log) if float(x) > 2] == []


def test_it_is_plain_ascii(report):
    assert report.read_bytes().isascii()


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("^^5c", r"\textasciicircum{}\textasciicircum{}5c"),
        ("Dünner, Žižek", r"D\"{u}nner, \v{Z}i\v{z}ek"),
        ("τ₀ ≥ 1", r"$\tau$$_0$ $\geq$ 1"),
        ("--seed", "-{}-seed"),
        ("a\n\nb", "a  b"),
        ("日", r"[U+65E5]\allowbreak{}"),
    ],
)
def test_text_is_escaped(text, latex):
    assert escape(text) == latex
