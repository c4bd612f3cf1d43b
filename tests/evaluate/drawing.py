"""Random piecewise polynomial models, both as claim files and as plain Python."""

from dataclasses import dataclass
from fractions import Fraction as Q
from math import comb
from random import Random

from verify import _evaluate, _language
from verify._evaluate import exact

# Each term in the language and in Python. Break points are twelfths, so that ties are common.
TERMS = [
    ("(t - l)", lambda l, t, x: t - l),
    ("(t - l)^2", lambda l, t, x: (t - l) ** 2),
    ("(t^2 - l^2)", lambda l, t, x: t**2 - l**2),
    ("(t - l)*(2 - (t - l))", lambda l, t, x: (t - l) * (2 - (t - l))),
    ("l*(t - l)", lambda l, t, x: l * (t - l)),
    ("1", lambda l, t, x: 1),
    ("min(t - l, X)", lambda l, t, x: min(t - l, x)),
    ("max(t - l - X, 0)", lambda l, t, x: max(t - l - x, 0)),
    ("(max(t, X) - max(l, X))", lambda l, t, x: max(t, x) - max(l, x)),
    ("max(t + l - 2*X, 0)", lambda l, t, x: max(t + l - 2 * x, 0)),
    ("(1 if t >= X else 0)", lambda l, t, x: int(t >= x)),
    ("(t - l if t > X else 0)", lambda l, t, x: (t - l) * (t > x)),
    ("(1 if l <= X else 0)", lambda l, t, x: int(l <= x)),
    ("(1 if l == X else 0)", lambda l, t, x: int(l == x)),
    ("(1 if t - l > X else 0)", lambda l, t, x: int(t - l > x)),
]
TWELFTHS = [Q(top, 12) for top in range(13)]


@dataclass
class Law:
    text: str
    atoms: list
    densities: list

    def density(self, l):
        return sum(each(l) for each in self.densities)


@dataclass
class Drawn:
    claim: object
    terms: list
    laws: dict

    def cost(self, l, t):
        return sum(weight * term(l, t, x) for weight, term, x in self.terms) if l < t else 0

    def lowered(self, text):
        return _language.expression(self.claim, text)

    def afresh(self):
        """The same model, about which nothing has been worked out."""
        exact._settings.cache_clear()
        return self.claim.model

    def value(self, text):
        return _evaluate.value(self.lowered(text), self.afresh(), digits=25)


def draw_law(random, *, atomic):
    texts, atoms, densities = [], [], []
    for weight in random.choice([[Q(1)], [Q(1, 2)] * 2, [Q(1, 2), Q(1, 3), Q(1, 6)]]):
        kind = "atom" if atomic else random.choice(["atom", "uniform", "beta", "beta"])
        if kind == "atom":
            atoms.append((random.choice(TWELFTHS[1:]), weight))
            texts.append(f"{weight}*Atom({atoms[-1][0]})")
        elif kind == "uniform":
            a, b = sorted(random.sample(TWELFTHS, 2))
            densities.append(lambda l, a=a, b=b, w=weight: w / (b - a) * (a < l < b))
            texts.append(f"{weight}*Uniform({a}, {b})")
        else:
            p, q = random.randint(0, 2), random.randint(0, 2)
            scale = weight * (p + q + 1) * comb(p + q, p)
            densities.append(lambda l, p=p, q=q, scale=scale: scale * l**p * (1 - l) ** q)
            texts.append(f"{weight}*Beta({p + 1}, {q + 1})")
    return Law(" + ".join(texts), atoms, densities)


def draw(seed, *, atomic=False):
    random = Random(seed)
    chosen = [random.choice(TERMS[:4]), *random.sample(TERMS, random.randint(0, 2))]
    terms = [
        (Q(random.randint(1, 8), 2), term, random.choice(TWELFTHS[1:-1])) for _, term in chosen
    ]
    cost = " + ".join(
        f"{weight}*{text.replace('X', f'({x})')}"
        for (text, _), (weight, _, x) in zip(chosen, terms, strict=True)
    )
    laws = {group: draw_law(random, atomic=atomic) for group in "ab"}
    groups = {group: {"population": law.text} for group, law in laws.items()}
    return Drawn(_language.from_document({"cost": cost, **groups}), terms, laws)


def given(cost="t - l", population="Uniform(0, 1)", **keys):
    """A model with one group, or with two if `a` and `b` are among the keys."""
    law = {} if "a" in keys or "positives" in keys or "data" in keys else {"population": population}
    return Drawn(_language.from_document({"cost": cost, **law, **keys}), [], {})


STANDARD_PAIR = {"a": {"population": "Density(2*l)"}, "b": {"population": "Uniform(0, 1)"}}
