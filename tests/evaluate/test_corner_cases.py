"""One table of corner cases, read by the three interpreters and by the kernel's SMT encoding.

The values are worked out from the definitions in `_core/terms.py`. An engine may decline a case
only where the table says so, and may never give another value.
"""

from fractions import Fraction
from math import inf

import pytest

from tests.evaluate.drawing import given
from verify._core import build
from verify._core.evidence import Holds, NoValue, Undecided
from verify._core.terms import Compare, Cost, Defined, Num
from verify._core.tree import substitute
from verify._evaluate import balls, decide, exact
from verify._inspect.flaws import flaw
from verify._prove.kernel.checker import new_context
from verify._prove.kernel.encoding import Encoder
from verify._prove.kernel.solver import is_unsatisfiable, script
from verify._semantics.budget import Unsupported
from verify._symbolic.bridge import from_sympy
from verify._symbolic.interpreter import domain_of, scope_on
from verify._symbolic.region import Effort

# The language folds constants and refuses a plain 1/0, so these are put in afterwards.
_ZERO = Cost("", build.ONE, build.ZERO)
NAMES = {
    "ZERO": _ZERO,
    "ONE": build.add(build.ONE, _ZERO),
    "OO": build.add(build.OO, _ZERO),
    "NONE": Cost("", build.ZERO, build.num(2)),
}
POLE = "(t - l)/(1/2 - l) if l <= 1/2 else t - l"
ATOM = "1/2*Atom(1/2) + 1/2*Uniform(0, 1)"


def case(text, value, declined="", **model):
    return pytest.param(text, value, declined.split(), model, id=" ".join([text, *model.values()]))


def holds(statement, truth, declined=""):
    return case(f"1 if {statement} else 0", int(truth), declined)


CASES = [
    case("OO + 1", inf),
    case("1 - OO", -inf),
    case("OO + OO", inf),
    case("OO - OO", None),
    case("OO + NONE", None),
    case("ZERO*OO", 0),
    case("-2*OO*OO", -inf),
    case("ZERO*NONE", None),
    case("OO*NONE", None),
    case("1/ZERO", None),
    case("ZERO/ZERO", None),
    case("OO/ZERO", None),
    case("OO/(ONE - 2)", -inf),
    case("OO/OO", None),
    case("1/OO", 0),
    case("NONE/OO", None),
    case("ZERO^ZERO", 1, "smt"),
    case("ZERO^(1/2)", 0, "smt"),
    case("ZERO^(-1)", None),
    case("ZERO^(-1/2)", None, "smt"),
    case("(ONE - 2)^(1/2)", None, "smt"),
    case("(ONE - 3)^(-3)", "-1/8"),
    case("NONE^ZERO", None, "smt"),
    case("OO^ZERO", 1, "smt"),
    case("OO^(1/2)", inf, "smt"),
    case("OO^(-1)", 0),
    case("(-OO)^3", -inf),
    case("(-OO)^2", inf),
    case("(-OO)^(1/2)", None, "smt"),
    case("(2*ONE)^OO", inf, "smt"),
    case("(ONE/2)^OO", 0, "smt"),
    case("(ONE/2)^(-OO)", inf, "smt"),
    case("ONE^OO", None, "smt"),
    case("ZERO^OO", 0, "smt"),
    case("(ONE - 3)^OO", None, "smt"),
    case("abs(-OO)", inf),
    case("exp(-OO)", 0, "smt"),
    case("exp(NONE)", None, "smt"),
    case("log(OO)", inf, "smt"),
    case("log(ZERO)", None, "exact smt"),
    case("log(-OO)", None, "smt"),
    case("sin(OO)", None, "smt"),
    case("erf(-OO)", -1, "smt"),
    case("min(OO, 1)", 1),
    case("max(OO, 1)", inf),
    case("min(-OO, OO)", -inf),
    case("min(NONE, 1)", None),
    case("max(OO, NONE)", None),
    case("NONE if ZERO > 0 else 1", 1),
    case("1 if NONE < 1 else 2", 2),
    holds("OO == OO", True),
    holds("OO < OO", False),
    holds("-OO < OO", True),
    holds("NONE == NONE", False),
    holds("NONE != 1", False),
    holds("not NONE < 1", True),
    holds("NONE < 1 or NONE >= 1", False),
    holds("NONE < 1 or ZERO < 1", True),
    holds("NONE < 1 and ZERO < 1", False),
    holds("(NONE < 1 implies ZERO > 1)", True),
    holds("(NONE < 1 iff ZERO > 1)", True),
    case("c(1/2, 1/2)", 0),
    case("c(-ONE, 1/2)", None),
    case("c(2*ONE, 1/2)", None),
    case("c(0, OO)", None),
    case("c(1/2, 3/4)", inf, "smt", cost=POLE),
    case("c(1/2, 3/4)", inf, "exact smt", cost=f"pi*{POLE}"),
    case("c(1/2, 3/4)", inf, "smt", cost="(t - l)/(l - 1/2) if l >= 1/2 else t - l"),
    case("c(1/2, 3/4)", inf, "smt", cost="(t - l)/(3/4 - t) if t <= 3/4 else t - l"),
    case("c(1/2, 3/4)", inf, "smt", cost="(t - l)/(t - 3/4) if t >= 3/4 else t - l"),
    case("c(1/2, 3/4)", inf, "smt", cost="(t - l)/(1/2 - l)"),
    case("c(1/2, 3/4)", inf, "smt", cost="(t - l)/sqrt(1/2 - l) if l <= 1/2 else t - l"),
    case("c(0, 1/2)", inf, "smt", cost="1/l - 1/t"),
    case("c(1/2, 1)", inf, "smt", cost="(t - l)/(1 - t)"),
    case("c(0, 1/2)", None, "smt", cost="-1/l if l <= 0 else t - l"),
    # These costs are outside the class, of which the kernel says nothing.
    case("c(1/2, 3/4)", None, "class", cost="(t - l)*(l - 1/2)/(l - 1/2)"),
    case("c(1/2, 3/4)", None, "class", cost="-1/(l - 1/2)^2"),
    case("c(1/2, 1)", None, "class", cost="1/(t - 1) if t >= 1 else t - l"),
    case("c(1/2, 3/4)", None, "class", cost="sqrt(l - t)"),
    case("E(OO if l == 1/2 else 1)", 1, "smt"),
    case("E(NONE if l == 1/2 else 1)", 1, "smt"),
    case("E(OO if l == 1/2 else 1)", inf, "smt", population=ATOM),
    case("E(NONE if l == 1/2 else 1)", None, "symbolic smt", population=ATOM),
    case("E(OO if l < 1/2 else 1)", inf, "smt"),
    case("E(NONE if l < 1/2 else 1)", None, "symbolic smt"),
    case("E(OO if l < 1/2 else -OO)", None, "symbolic smt"),
    case("E(NONE if l < 1/2 else 1)", 1, "smt", population="Uniform(1/2, 1)"),
    case("E(-OO if l < 1/2 else 1)", 1, "smt", population="Density(max(l - 1/2, 0))"),
    case("E(OO if l == 1/2 else 1)", inf, "smt", population="Cdf(l/2 if l < 1/2 else l)"),
    case("E(1/l)", inf, "smt"),
    case("E_pos(1/l)", 2, "smt"),
    case("E(1/l - 1/(1 - l))", None, "symbolic smt"),
    case("integral(1/x^2, x, ONE, 0)", -inf, "smt"),
    case("integral(NONE, x, ONE, 1)", 0, "smt"),
    case("integral(x, x, 0, NONE)", None, "smt"),
    case("f'(1/2)", None, "smt", define="f(t) = abs(t - 1/2)"),
    case("f'(1/2)", 0, "smt", define="f(t) = (t - 1/2)*abs(t - 1/2)"),
    case("f'(1/2)", None, "smt", define="f(t) = t if t < 1/2 else t + 1"),
    case("f'(1/2)", None, "smt", define="f(t) = 0 if t == 1/2 else t"),
    case("f'(1/2)", None, "smt", define="f(t) = oo*t"),
    case("f'(0)", 1, "smt", define="f(t) = abs(t)"),
    case("f'(1)", -1, "smt", define="f(t) = abs(t - 1)"),
    case("f'(0)", None, "smt", define="f(t) = sqrt(t)"),
]
EACH_CASE = pytest.mark.parametrize(("text", "value", "declined", "model"), CASES)


def lowered(text, model):
    drawn = given(**{key: [x] if key == "define" else x for key, x in model.items()})
    return substitute(drawn.lowered(text), NAMES), drawn.claim


def constant(value):
    if value in (None, inf, -inf):
        return {None: build.UNDEFINED, inf: build.OO, -inf: build.neg(build.OO)}[value]
    return Num(Fraction(value))


def evaluated(engine, term, claim):
    found = engine.value(term, claim.model)
    if isinstance(found, Undecided):
        raise Unsupported(found.reason)
    return build.UNDEFINED if isinstance(found, NoValue) else found.exact


ENGINES = {
    "exact": lambda term, claim: evaluated(exact, term, claim),
    "balls": lambda term, claim: evaluated(balls, term, claim),
    "symbolic": lambda term, claim: from_sympy(
        scope_on(domain_of((), build.TRUE, claim, Effort(3000)), claim).value(term)
    ),
}


@EACH_CASE
def test_the_interpreters(text, value, declined, model):
    term, claim = lowered(text, model)
    found = {}
    for name, engine in ENGINES.items():
        try:
            found[name] = engine(term, claim)
        except Unsupported:
            found[name] = "declined"
    assert found == {name: "declined" if name in declined else constant(value) for name in ENGINES}


@EACH_CASE
def test_the_smt_encoding(text, value, declined, model):
    """It may leave a value open, but never rules out the right one."""
    term, claim = lowered(text, model)
    right = build.negate(Defined(term)) if value is None else Compare("==", term, constant(value))

    def is_ruled_out(statement):
        encoder = Encoder(new_context(claim))
        return is_unsatisfiable(script(encoder, [encoder.statement(statement)]), 10**6, 0)

    if "class" in declined:
        assert flaw(claim.model) is not None
    else:
        assert not is_ruled_out(right)
        assert "smt" in declined or is_ruled_out(build.negate(right))


@pytest.mark.parametrize("factor", ["1", "pi"])
def test_a_factor_that_only_changes_the_interpreter_changes_no_verdict(factor):
    drawn = given(f"{factor}*{POLE}")
    assert flaw(drawn.afresh()) is None
    assert isinstance(decide(drawn.lowered("c(1/2, 3/4) == oo"), drawn.afresh()), Holds)
