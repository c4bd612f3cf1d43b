"""Seeded models and terms for testing the kernel, with the evaluator as the judge.

Break points and chosen points are quarters, so that they often coincide.
"""

from contextlib import suppress
from fractions import Fraction
from random import Random

from verify._core.build import OO, UNDEFINED, num
from verify._core.errors import InputError
from verify._core.evidence import Fails, Holds
from verify._core.functions import FUNCTIONS
from verify._core.terms import Call
from verify._core.tree import substitute
from verify._evaluate import decide
from verify._language import expression, from_document
from verify._prove.kernel.checker import new_context
from verify._prove.kernel.notation import Curve, Law, Sum

HAIR = num(Fraction(1, 10**12))
QUARTERS = ["0", "1/4", "1/2", "3/4", "1"]
COSTS = [
    "t - l",
    "(t - l)^2",
    "t^2 - l^2",
    "1/2",
    "min(t - l, #)",
    "max(t - l - #, 0)",
    "(t - l if t > # else 0)",
]
QUOTIENTS = ["(t - l)/(1 + l)", "(t - l)/l", "t/(# + l)", "1/(2 - t)", "l/(t - l)"]
DENSITIES = ["Uniform(0, 1)", "Beta(2, 1)", "Beta(1, 2)", "Uniform(1/4, 3/4)", "Uniform(1/2, 1)"]
JUMPS = ["(1 if x < # else x)", "abs(x - #)"]
LEAVES = ["x", "x", "(1 - x)", "(x - #)", "#", "c(x, #)", "c(#, x)", "c(x, 1)", "f(x)"]
PIECEWISE_POLYNOMIAL = [
    "(@ + @)",
    "(@ - @)",
    "@*@",
    "(@)^2",
    "abs(@)",
    "min(@, @)",
    "max(@, @)",
    "(@ if x < # else @)",
    "(@ if # <= x else @)",
]
SINGULAR = ["@/(@)", "1/(@)", "sqrt(@)", "(@)^(-1)", "(@)^(3/2)", "(@ if @ < @ else @)"]
ANY = [*PIECEWISE_POLYNOMIAL, *SINGULAR, *(f"{name}(@)" for name in FUNCTIONS)]


BOUNDED = ["min(t - l, #)", "1/2", "(min(t - l, 1) if t > # else 0)"]
TAILS = ["Density(1/(1 + abs(l))^2)", "Density(1/(1 + abs(l))^3)", "Uniform(1/4, 3)"]
STEP = "1/2 if l < 1/2 else 1"
# The keys of some wider claims, and more laws for them.
WORLDS = {
    "line": ({"scores": ["-oo", "oo"], "rate": STEP}, [*TAILS, "Uniform(-2, 1/2)"] * 2),
    "half line": ({"scores": [0, "oo"], "rate": STEP}, TAILS * 2),
    "cut-off": ({"rate": "1 if l >= 1/2 else 0", "conclude": {"x": "F_a(1) == F_b(1)"}}, []),
    "trait": ({"traits": {"k": "1/2*Uniform(-1, 3) + 1/2*Atom(2)"}}, []),
    "heavy trait": ({"traits": {"k": "Density(1/(1 + abs(k))^2)"}}, []),
}


def claim_of(cost="any", a="any", b="any", f="f(x)", **keys):
    groups = {"a": {"population": a}, "b": {"population": b}}
    return from_document({"cost": cost, **groups, "functions": [f], **keys})


GENERAL = claim_of()


class Draw(Random):
    """A model, and arguments for the kernel. `context` sees none of the model, or only its cost."""

    def __init__(self, seed, *, sees_cost=False, costs=COSTS, world=None):
        super().__init__(seed)
        keys, self._more_laws = WORLDS.get(world, ({}, []))
        self._general = claim_of(**keys) if keys else GENERAL
        if "scores" in keys:
            costs = [*BOUNDED, "t - l", "(t - l)^2", "(t - l)^2"] if sees_cost else BOUNDED
        parts = (f"{self.randint(1, 3)}*{self.choice(costs)}" for _ in range(self.randint(1, 2)))
        cost, f = self.filled(" + ".join(parts)), self.filled(self.choice(["x^2", "#", *JUMPS]))
        self.claim = claim_of(cost, self._population(), self._population(), f"f(x) = {f}", **keys)
        self.context = new_context(claim_of(cost, **keys) if sees_cost else self._general)

    @property
    def meets_assumptions(self):
        return all(self.truth(each.statement) for each in self.claim.assumptions)

    def _population(self):
        def shape():
            atom = f"Atom({self.choice(QUARTERS[1:])})"
            return atom if self.random() < 1 / 3 else self.choice([*DENSITIES, *self._more_laws])

        return shape() if self.random() < 1 / 2 else f"1/3*{shape()} + 2/3*{shape()}"

    def filled(self, pattern, depth=0, forms=PIECEWISE_POLYNOMIAL):
        """The pattern with a quarter for each `#`, and a term in x for each `@`."""
        holes = {"#": lambda: f"({self.choice(QUARTERS)})", "@": lambda: self._text(depth, forms)}
        return "".join(holes[each]() if each in holes else each for each in pattern)

    def _text(self, depth, forms):
        if not depth:
            return self.filled(self.choice(LEAVES))
        return self.filled(self.choice(forms), self.randrange(depth), forms)

    def read(self, pattern, depth=1, forms=PIECEWISE_POLYNOMIAL):
        """The language refuses some draws as slips, such as a cost in a branch for x < 0."""
        for _ in range(10):
            with suppress(InputError):
                return expression(self._general, self.filled(pattern, depth, forms))
        raise AssertionError(f"every draw of {pattern} is refused")

    def point(self):
        """Mostly in the span, but sometimes beyond it, infinite or undefined."""
        if self.random() < 1 / 8:
            return self.choice([num(-1, 2), num(3, 2), OO, UNDEFINED])
        return num(self.randint(0, 4), 4)

    def at_a_point(self, term):
        return substitute(term, {"x": self.point()})

    def call(self, name):
        return Call(name, self.choice([self.point(), num(self.randint(-12, 12), 4)]))

    def curve(self, forms=PIECEWISE_POLYNOMIAL):
        return Curve("x", self.read("@", self.randint(0, 2), forms))

    def sum(self, forms=PIECEWISE_POLYNOMIAL):
        weights = [self.choice([-1, 1, 2]) for _ in range(self.choice([1, 1, 2]))]
        return Sum(tuple((num(weight), self.curve(forms)) for weight in weights))

    def law(self):
        if self.claim.model.traits and self.random() < 2 / 3:
            return Law(*self.claim.model.traits, False)
        return Law(self.choice("ab"), self.random() < 1 / 2)

    def truth(self, statement):
        """True, False, or None if the evaluator can't tell."""
        decision = decide(statement, self.claim.model, quick=True)
        return {Holds: True, Fails: False}.get(type(decision))
