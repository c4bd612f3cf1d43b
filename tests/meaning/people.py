"""The people of a model, by the manual's words: what they pay, their outcomes, and their means."""

import csv
import io
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise
from math import inf

from flint import fmpq

from tests.meaning.reals import ONE, OPAQUE, ZERO, CantTell, Reals, Varying, infinite, known
from tests.meaning.writing import parse, written
from verify._language.syntax import Product, Sum, names

_DENSITIES = {
    "Uniform": "1 if p < l < q else 0",
    "Beta": "l^(p - 1)*(1 - l)^(q - 1)",
    "Normal": "exp(-((l - p)/q)^2/2)",
    "Logistic": "1/(2 + exp((l - p)/q) + exp((p - l)/q))",
    "Exponential": "exp(-p*l)",
}


def exact(text):
    number = Fraction(str(text))
    return fmpq(number.numerator, number.denominator)


@dataclass(frozen=True)
class Scope:
    """`group` is the ending in force, and `owner` the group of the person inside a mean.

    `passing` is what a comparison counts as where a derivative is missing, or None if unsure.
    """

    variables: dict
    parameters: dict
    group: str = ""
    owner: str | None = None
    built_in: bool = False
    passing: bool | None = False
    quantified: bool = False
    pinned: dict = field(default_factory=dict)

    def having(self, **variables):
        return Scope(**{**vars(self), "variables": self.variables | variables})

    def negated(self):
        flips = self.quantified and self.passing is not None
        return replace(self, passing=not self.passing) if flips else self

    def both_ways(self):
        return replace(self, passing=None) if self.quantified else self


def doubting(thunk):
    try:
        return thunk()
    except CantTell as doubt:
        return doubt


class People(Reals):
    """`document` is a file's keys, and `table` its data's text. A subclass reads formulas."""

    def __init__(self, document, table):
        super().__init__()
        self.document, self.space = document, document.get("features")
        self.groups = ("a", "b") if "a" in document or "b" in document else ("",)
        self.rows = self._rows(table) if "data" in document else None
        scores = [score for rows in (self.rows or {}).values() for score in rows]
        self.lo, self.hi = min(scores, default=ZERO), max(scores, default=ONE)
        self.memory, self.kinks, self.probing = {}, 0, 0
        self.top = Scope({}, {})

    def read(self, node, scope):
        raise NotImplementedError

    def _remembered(self, key, thunk):
        key = (key, bool(self.probing))
        if key not in self.memory:
            outer, self.noted = self.noted, {}
            try:
                found = doubting(thunk)
                if isinstance(found, CantTell) and self.samples:
                    raise found
                self.memory[key] = found, self.noted
            finally:
                self.noted = outer
        found, noted = self.memory[key]
        self.noted.update(noted)
        return known(found)

    def _formula(self, text, scope, **variables):
        """A formula of the model's, in which `c` and `rate` are the top-level ones."""
        if not isinstance(text, str):
            return exact(text)
        return self.read(parse(text), Scope(variables, scope.parameters))

    def _own(self, group, key):
        return self.document.get(group, {}).get(key) if group else None

    def _cost(self, group, l, t, scope):
        if l is None or t is None or self.order(t, self.lo) < 0 or self.order(t, self.hi) > 0:
            return None
        if self.order(l, self.lo) < 0 or self.order(l, self.hi) > 0:
            raise CantTell("a cost from outside the span")
        if self.order(l, t) >= 0:
            return ZERO
        text = self._own(group, "cost") or self.document.get("cost", "any")
        if text == "any":
            raise CantTell("an unknown cost")
        if (found := self._formula(text, scope, l=l, t=t)) is not None:
            return found
        near = self.cells(lambda x: self.signed(self._formula(text, scope, l=x, t=t)), near=l)
        sides = [near[2], *([near[0]] if self.order(l, self.lo) else [])]
        if all(self.limit(each.found, l) == inf for each in sides):
            return inf
        raise CantTell("a cost whose formula is undefined")

    def _rate(self, group, x, scope):
        if self.rows is not None:
            kept = [self.rows[each] for each in ([group] if group else self.groups)]
            here = [row for rows in kept for at, row in rows.items() if not self.order(x, at)]
            return self.divide(sum((p for _, p in here), ZERO), sum((w for w, _ in here), ZERO))
        if x is None or self.order(x, ZERO) <= 0 or self.order(x, ONE) > 0:
            raise CantTell("a rate outside (0, 1]")
        return self._formula(self._own(group, "rate") or self.document.get("rate", "l"), scope, l=x)

    def _has_no_top_rate(self):
        """Whether the file's only rates are those that the two groups spell out."""
        own = [self._own(group, "rate") for group in "ab"]
        return "rate" not in self.document and all(x and "rate(" not in str(x) for x in own)

    def _rows(self, text):
        """Each group's scores, with their weight and that of their positives."""
        header = {x: x for x in ("score", "label", "group", "weight")}
        header |= self.document.get("columns", {})
        comma = self.document.get("decimal") == ","
        found = {group: {} for group in self.groups}
        for row in csv.DictReader(io.StringIO(text), delimiter=";" if comma else ","):
            score, label, weight = (
                row.get(header[role], "1").replace(",", ".")
                for role in ("score", "label", "weight")
            )
            if "positive" in self.document:
                label = int(label == self.document["positive"])
            score = exact(score)
            if step := self.document.get("score_step"):
                score = (score / exact(step)).floor() * exact(step)
            score = -score if self.document.get("better") == "lower" else score
            for group, rows in found.items():
                if not group or self.document[group]["name"] == row[header["group"]]:
                    total, positives = rows.get(score, (ZERO, ZERO))
                    mass = exact(weight)
                    rows[score] = (total + mass, positives + mass * exact(label))
        return found

    def _best_listed(self, groups, scope):
        def best(scores):
            loss, here = parse("_loss(x)"), replace(scope, built_in=True, group="".join(groups[:1]))
            here = replace(here, group="") if len(groups) > 1 else here
            return min(sorted(scores), key=lambda x: self.read(loss, here.having(x=x)))

        listed = best({x for rows in self.rows.values() for x in rows})
        if listed != best({x for g in groups for x, row in self.rows[g].items() if row[0]}):
            raise CantTell("whether a score that nobody has is listed")
        return listed

    def _points(self):
        return [fmpq(n + 1) for n in range(len(self.space["likelihoods"]))]

    def _of_points(self, name, arguments):
        if not all(isinstance(x, fmpq) and x in self._points() for x in arguments):
            raise CantTell("a number that is no point")
        first, *rest = (int(x) - 1 for x in arguments)
        if name == "move":
            if first == rest[0] and exact(self.space["costs"][first][first]):
                raise CantTell("whether staying can cost anything")
            return exact(self.space["costs"][first][rest[0]])
        if name == "likelihood":
            return exact(self.space["likelihoods"][first])
        return name == "feature" or self.space["accepts"][first]

    def _mean(self, body, among, group, scope):
        inner = replace(scope, passing=None, quantified=True, pinned={})
        uses_y = "y" in names(body)

        def height(owner, person, y):
            found = self.read(body, replace(inner, owner=owner).having(**person, y=y))
            return fmpq(found) if isinstance(found, bool) else found

        def total(owner, weigh):
            def at(person, rate):
                chances = {"pos": {ONE: rate}, "neg": {ZERO: self.subtract(ONE, rate)}}
                chances[""] = chances["pos"] | chances["neg"] if uses_y else {ONE: ONE}
                found = ZERO
                for y, chance in chances[among].items():
                    if chance is OPAQUE or self.sign(chance):
                        found = self.add(found, self.multiply(chance, weigh(owner, person, y)))
                return found

            return self._sum(owner, at, scope)

        def mass(owner):
            thunk = partial(total, owner, lambda *_: ONE)
            if scope.parameters is not self.top.parameters:
                return thunk()
            return self._remembered(("mass", owner, among, uses_y), thunk)

        before, owners = self.kinks, [group] if group else self.groups
        top = bottom = ZERO
        for owner in owners:
            weight = self._weight(owner, scope) if owners[1:] else ONE
            if infinite(whole := mass(owner)):
                raise CantTell("a population of infinite mass")
            top = self.add(top, self.multiply(weight, total(owner, height)))
            bottom = self.add(bottom, self.multiply(weight, whole))
        if self.kinks != before:
            self.kinks = before
            raise CantTell("a missing derivative inside a mean")
        return self.divide(top, bottom)

    def _weight(self, group, scope):
        """What scales `_sum` to the group's share of everyone."""
        if self.rows is not None:
            return ONE
        other = self._own("a" if group == "b" else "b", "share")
        share = self.subtract(ONE, self._formula("1/2" if other is None else other, scope))
        if (own := self._own(group, "share")) is not None:
            share = self._formula(own, scope)
        if infinite(everyone := self._sum(group, lambda *_: ONE, scope)):
            raise CantTell("a population of infinite mass")
        return self.divide(share, everyone)

    def _sum(self, group, function, scope):
        """The integral of `function(person, rate)` against a multiple of the group's population."""
        if self.space:
            chances = [exact(each) for each in self.space["likelihoods"]]
            masses = map(exact, self.space.get("masses", [1] * len(chances)))
            rows = zip(masses, chances, self._points(), strict=True)
            atoms = [(mass, {"l": l, "person": x}, l) for mass, l, x in rows if mass]
        elif self.rows is not None:
            atoms = [(w, {"l": x}, p / w) for x, (w, p) in self.rows[group].items() if w]
        else:
            return self._over_law(
                group, lambda l: function({"l": l}, self._rate(group, l, scope)), scope
            )
        return reduce(self.add, (self.multiply(w, function(*rest)) for w, *rest in atoms), ZERO)

    def _over_law(self, group, function, scope):
        keys = self.document[group] if group else self.document
        key = "positives" if "positives" in keys else "population"

        def scaled(l):
            found = function(l)
            if key == "positives":
                found = self.divide(found, self._rate(group, l, scope))
                if keys[key] == "same":
                    found = self.multiply(found, self._rate("a", l, scope))
            return found

        if keys[key] == "same":
            return self._over_law("a", scaled, scope)
        return self._over_mixture(parse(keys[key]), scaled, Scope({}, scope.parameters))

    def _over_mixture(self, law, function, scope):
        if isinstance(law, Sum):
            return reduce(self.add, (self._over_mixture(x, function, scope) for x in law.operands))
        if isinstance(law, Product):
            *factors, shape = law.operands
            weight = self.read(Product(0, tuple(factors), law.operators[:-1]), scope)
            if not self.sign(weight):
                return ZERO
            return self.multiply(weight, self._over_mixture(shape, function, scope))
        if law.name == "Atom":
            return function(self.read(law.arguments[0], scope))
        if law.name == "Cdf":
            return self._over_cdf(
                lambda l: self.read(law.arguments[0], scope.having(l=l)), function
            )
        formula, here = law.arguments[0], scope
        if law.name != "Density":
            given = zip("pq", (self.read(each, scope) for each in law.arguments), strict=False)
            formula, here = parse(_DENSITIES[law.name]), scope.having(**dict(given))

        def weighted(function, l):
            density = self.read(formula, here.having(l=l))
            return (
                self.multiply(density, function(l))
                if density is OPAQUE or self.sign(density)
                else ZERO
            )

        mass = partial(self.integral, partial(weighted, lambda _: ONE), ZERO, ONE)
        whole = (
            self._remembered(written(law), mass)
            if scope.parameters is self.top.parameters
            else mass()
        )
        return self.divide(self.integral(partial(weighted, function), ZERO, ONE), whole)

    def _over_cdf(self, cdf, function):
        def clipped(l):
            return ZERO if self.order(l, ZERO) <= 0 else ONE if self.order(l, ONE) > 0 else cdf(l)

        def weighted(l):
            if not isinstance(l, Varying):
                raise CantTell("the density of a Cdf at a node")
            density = self.slope(cdf(l))
            return self.multiply(density, function(l)) if self.sign(density) else ZERO

        found = self.integral(weighted, ZERO, ONE)
        for left, right in pairwise(each for each in self.cells(clipped) if not each.is_point):
            jump = self.subtract(
                self.limit(right.found, right.low), self.limit(left.found, left.high)
            )
            if self.sign(jump):
                found = self.add(found, self.multiply(jump, function(left.high)))
        return found
