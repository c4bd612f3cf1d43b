"""Results of every kind of verdict, built by hand so that no test waits for a search."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

from verify._check.claim import check
from verify._check.derivations import derive
from verify._check.settings import Settings
from verify._check.workers import Stopped
from verify._core import verdict as v
from verify._core.build import ONE
from verify._core.definition_folding import fold
from verify._core.evidence import CloseCall, Coverage, Interval, Proof, Step, Value
from verify._language import from_document
from verify._report.document.report import build
from verify._report.document.supplements import Entry
from verify._report.plots.failure import failure_chart

HOSTILE = r"=<script>alert(1)</script> \input{x} $5 | $6 *a* [b](c) `d` 100% &amp; #_^~{"
FOREIGN = "Größe τ₀ ≥ ½ — 日本語 Žižek"
LONG_SUM = " + ".join(f"G(t/{n})^{n}" for n in range(2, 16))

PAIR = {
    "cost": "1/2 + t - l",
    "a": {"population": "Density(2*l)"},
    "b": {"population": "Uniform(0, 1)"},
}
GROWS = {"conclude": {"grows": "increasing(G)"}}


def claim(name, **document):
    return from_document(document, file=f"{name}.toml")


def result(of, verdict, **more):
    return v.Result(of, verdict, {each.name: verdict.word for each in of.conclusions}, **more)


@cache
def entries():
    monotonic = {"assume": {"monotonic": "outcome_monotonic"}}
    given = check(claim("fee", title=FOREIGN, expect="refuted", **PAIR, **GROWS), Settings())
    found = given.verdict.counterexample
    printed = result(claim("printed", expect="refuted", **monotonic, **GROWS), given.verdict)
    general = claim(
        "repaired", title=HOSTILE, notes=HOSTILE, source=HOSTILE, repairs="printed",
        assume={HOSTILE: "continuous(c)", "monotonic": "outcome_monotonic"}, **GROWS,
    )  # fmt: skip
    step = Step(
        "dominance", ("So it grows: ", fold(general.conclusions[0].statement, general.labels))
    )
    proof = Proof("grows", (step, Step("arithmetic", ("so it holds",), (1,))), ("monotonic",))
    proved = result(general, v.Proved((proof,), found.model))
    needs = (v.Need(HOSTILE, "grows", printed, breaks=True), v.Need("monotonic", "grows", proved))
    wide = claim("wide", conclude={"wide": f"forall 0 < t < 1: sqrt({LONG_SUM}) <= {LONG_SUM}"})
    coverage = Coverage(
        120, 150, {"cost: with a fee": 41}, closest=CloseCall("wide", found.model, 0.25)
    )
    family = claim("family", parameters=["q > 0"], **{**PAIR, "cost": "(t - l)^q"}, **GROWS)
    from_one = Interval(Value(Fraction(1), Fraction(1), ONE), Value(1e999, 1e999), True, False)
    some = claim("some", models="some", **GROWS)
    missed = check(
        claim("missed", assume={"no_jumps": "continuous(c)"}, **PAIR, **GROWS), Settings()
    )
    none = replace(proof, conclusion=None)
    return (
        Entry(
            given,
            derive(given.claim),
            ("grows", failure_chart(given.claim, found.model, found.failure)),
        ),
        Entry(
            printed,
            explanation=v.Explanation(printed, repairs=(v.Repair(("continuous(c)",), proved),)),
        ),
        Entry(proved, derive(general), explanation=v.Explanation(proved, needs)),
        Entry(result(wide, v.Tested(coverage)), Stopped("it was stopped after 1 seconds")),
        Entry(result(family, v.Unknown("the solver gave up", "add a hint"), holds_for=(from_one,))),
        Entry(result(some, v.Exhibited(found.model))),
        Entry(result(some, v.Impossible(none))),
        Entry(missed),
        Entry(result(claim("empty", **monotonic, **GROWS), v.Vacuous(none))),
    )


def document():
    return build(entries(), Settings(seed=7), "verify report mine.toml --seed 7 --out report.html")
