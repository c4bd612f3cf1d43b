"""How long the printed proofs are, over the library and the acceptance suite's published
results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

from benchmarks.figure import Figure
from benchmarks.results import cases
from verify._check.batch import check_all
from verify._check.forward import with_forward_proofs
from verify._check.settings import Settings
from verify._core import library
from verify._core.claim import Claim
from verify._core.evidence import Step
from verify._core.latex_notation import width
from verify._language import load, loads
from verify._prove.forward.notation import formulas
from verify._report.typeset.lowered import latex

_PUBLISHED = Path(__file__).parents[2] / "shared" / "acceptance" / "results.toml"
# The signs of a formula that fill a line of the LaTeX report.
_LINE = 75


def _claims() -> Iterator[Claim]:
    yield from (x for x in map(load, library.entries().values()) if x.expect != "refuted")
    for case in cases(_PUBLISHED) if _PUBLISHED.exists() else ():
        if case["truth"] == "holds":
            yield replace(loads(case["file"]), name=case["name"], expect="proved")


def _paragraphs(steps: Sequence[Step]) -> int:
    return sum(1 + _paragraphs(each.parts) for each in steps)


def measure() -> list[Figure]:
    results = with_forward_proofs(list(check_all(list(_claims()), Settings())), Settings())
    proofs = [proof for each in results for proof in each.proofs]
    steps = [len(each.shown.steps) for each in proofs]
    whole = [_paragraphs(each.shown.steps) for each in proofs]
    widest = max(width(latex(x)) for each in proofs for x in formulas(each.shown))
    [paper] = (each for each in results if each.claim.name == "theorem-4-1")
    bare = sum(not each.forward for each in proofs)
    scope = f"{len(proofs)} proofs" + ("" if _PUBLISHED.exists() else ", of the library alone")
    cases_too = "{:.3g} if each case within a step counts too"
    return [
        Figure("median steps", median(steps), 6, False, cases_too.format(median(whole))),
        Figure(
            "share with at most 12 steps", mean(x <= 12 for x in steps), 0.9,
            note=cases_too.format(mean(x <= 12 for x in whole)),
        ),
        Figure("the longest formula, in lines", widest / _LINE, 2, False),
        Figure("steps of Theorem 4.1", sum(len(x.shown.steps) for x in paper.proofs), 10, False),
        Figure("printed as their certificates", bare, None, note=scope),
    ]  # fmt: skip
