"""The people of a model, by the manual's words: what they pay, their outcomes, and their means."""

import csv
import io
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from math import inf

from flint import fmpq

from tests.meaning.distributions import LINE, Distributions
from tests.meaning.layout import groups_of, trait_law
from tests.meaning.reals import ONE, ZERO, CantTell, infinite
from tests.meaning.scope import Scope, Traits
from tests.meaning.writing import parse
from verify._language.syntax import names


def exact(text):
    if text in ("oo", "-oo"):
        return inf if text == "oo" else -inf
    number = Fraction(str(text))
    return fmpq(number.numerator, number.denominator)


class _Undrawn(Exception):
    """A trait's name and law. The mean or `forall` that it belongs to then ranges over it."""


class People(Distributions):
    """`document` is a file's keys, and `table` its data's text."""

    def __init__(self, document, table):
        super().__init__()
        self.document, self.space = document, document.get("features")
        self.tables, self.traits = groups_of(document), document.get("traits", {})
        self.groups = tuple(self.tables) or ("",)
        self.rows = self._rows(table) if "data" in document else None
        scores = [score for rows in (self.rows or {}).values() for score in rows]
        ends = (min(scores), max(scores)) if scores else map(exact, document.get("scores", (0, 1)))
        self.lo, self.hi = ends
        self.kinks = 0

    def _formula(self, text, scope, **variables):
        """A formula of the model's, in which `c` and `rate` are the top-level ones."""
        if not isinstance(text, str):
            return exact(text)
        if text == "any":
            raise CantTell("a part of the model that is unknown")
        return self.read(parse(text), Scope(variables, scope.parameters, traits=scope.traits))

    def _own(self, group, key):
        return self.tables[group].get(key) if group else None

    def _in_span(self, x):
        """An infinite end is no point."""
        is_point = x is not None and not infinite(x)
        return is_point and self.order(x, self.lo) >= 0 and self.order(x, self.hi) <= 0

    def _cost(self, group, l, t, scope):
        if l is None or not self._in_span(t):
            return None
        if not self._in_span(l):
            raise CantTell("a cost from outside the span")
        if self.order(l, t) >= 0:
            return ZERO
        text = self._own(group, "cost") or self.document.get("cost", "any")
        if group and scope.traits and not scope.has_person:
            scope = replace(scope, traits=replace(scope.traits, group=group))
        if (found := self._formula(text, scope, l=l, t=t)) is not None:
            return found
        near = self.cells(lambda x: self.signed(self._formula(text, scope, l=x, t=t)), near=l)
        sides = [near[2], *([near[0]] if self.order(l, self.lo) else [])]
        has_poles = not self.traits.keys() & names(parse(text))
        if has_poles and all(self.limit(each.found, l) == inf for each in sides):
            return inf
        raise CantTell("a cost whose formula is undefined")

    def _rate_text(self, group):
        default = "any" if "scores" in self.document else "l"
        own = self._own(group, "rate")
        return self.document.get("rate", default) if own is None else own

    def _rate(self, group, x, scope):
        if self.rows is not None:
            kept = [self.rows[each] for each in ([group] if group else self.groups)]
            here = [row for rows in kept for at, row in rows.items() if not self.order(x, at)]
            return self.divide(sum((p for _, p in here), ZERO), sum((w for w, _ in here), ZERO))
        if not self._in_span(x) or not self.order(x, self.lo):
            raise CantTell("a rate where there are no people")
        return self._formula(self._rate_text(group), scope, l=x)

    def _has_no_top_rate(self):
        """Whether the file's only rates are those that the groups spell out."""
        own = [self._own(group, "rate") for group in self.groups]
        return "rate" not in self.document and all(x and "rate(" not in str(x) for x in own)

    def _trait(self, name, scope):
        if not (traits := scope.traits):
            raise CantTell("a trait that is nobody's")
        group = traits.group or scope.group
        laws = {
            trait_law(self.document, x, name) for x in ([group] if group else ["", *self.groups])
        }
        law, value = traits.drawn.get(name, (min(laws), None))
        if laws != {law}:
            raise CantTell("whose values of a trait a forall covers")
        if value is None:
            raise _Undrawn(name, law)
        return value

    def _drawing(self, body, scope):
        """`body(scope)`, averaged over the person's traits or else asked of all their values."""
        before = self.kinks
        try:
            return body(scope)
        except _Undrawn as undrawn:
            (name, law), self.kinks = undrawn.args, before

        def at(x):
            traits = replace(scope.traits, drawn=scope.traits.drawn | {name: (law, x)})
            return self._drawing(body, replace(scope, traits=traits))

        if scope.has_person:
            return self.over(law, name, LINE, at, scope)
        return self.throughout(law, name, at, scope)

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
                if not group or self.tables[group].get("name", group) == row[header["group"]]:
                    total, positives = rows.get(score, (ZERO, ZERO))
                    mass = exact(weight)
                    rows[score] = (total + mass, positives + mass * exact(label))
        return found

    def _best_listed(self, groups, scope):
        def best(scores):
            loss, here = parse("_loss(x)"), replace(scope, built_in=True, group="".join(groups[:1]))
            here = replace(here, group="") if len(groups) > 1 else here
            return min(sorted(scores), key=lambda x: self.read(loss, here.having(x=x)))

        if not any(weight for each in groups for weight, _ in self.rows[each].values()):
            raise CantTell("a group in which there is nobody")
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

    def _mean(self, body, given, among, group, scope):
        """The mean of `body` among those for whom `given` holds, if there is such a condition."""
        inner = replace(scope, passing=None, quantified=True, pinned={})
        uses_y = any("y" in names(each) for each in (body, given) if each)
        before, owners = self.kinks, [group] if group else self.groups

        def counted(here):
            return fmpq(given is None or self.read(given, here))

        def height(here):
            found = self.read(body, here) if counted(here) else ZERO
            return fmpq(found) if isinstance(found, bool) else found

        def total(owner, weigh):
            theirs = replace(inner, owner=owner, traits=Traits(True, owner))

            def of(person, y):
                return self._drawing(weigh, theirs.having(**person, y=y))

            if among == "pos" and not owners[1:] and not self.space and self.rows is None:
                return self._over_law(owner, "positives", lambda l: of({"l": l}, ONE), scope)

            def at(person, rate):
                if not among and not uses_y:
                    return of(person, ONE)
                chance = rate()
                chances = {"pos": (chance, ONE), "neg": (self.subtract(ONE, chance), ZERO)}
                kept = [chances[among]] if among else chances.values()
                return reduce(self.add, (self.weighted(x, of, person, y) for x, y in kept))

            return self._sum(owner, at, scope)

        def mass(owner):
            thunk = partial(total, owner, lambda _: ONE)
            if scope.parameters is not self.top.parameters:
                return thunk()
            return self.remembered(("mass", owner, among, uses_y, len(owners)), thunk)

        def pooled(of_group):
            return reduce(self.add, (self.multiply(w, of_group(x)) for x, w in weights.items()))

        weights = {x: self._weight(x, scope) if owners[1:] else ONE for x in owners}
        if infinite(bottom := pooled(mass)):
            raise CantTell("a population of infinite mass")
        bottom = pooled(partial(total, weigh=counted)) if given else bottom
        top = pooled(partial(total, weigh=height))
        # Averaging over y or a trait first can cancel two parts that are both infinite. No
        # built-in mean has two.
        is_mixed = not scope.built_in and (self.traits or (uses_y and not among))
        if top is not None and is_mixed and (infinite(top) or self._may_have_tails()):
            side = 1 if top == -inf else -1

            def part(here):
                found = height(here)
                return found if found is None or self.sign(found) == side else ZERO

            top = None if infinite(pooled(partial(total, weigh=part))) else top
        if self.kinks != before:
            self.kinks = before
            raise CantTell("a missing derivative inside a mean")
        return self.divide(top, bottom)

    def _may_have_tails(self):
        laws = [trait_law(self.document, x, name) for x in self.groups for name in self.traits]
        is_endless = infinite(self.lo) or infinite(self.hi)
        return is_endless or any("Density" in each or "Cdf" in each for each in laws)

    def _share(self, group, scope):
        if self.rows is not None:
            totals = {x: sum((w for w, _ in rows.values()), ZERO) for x, rows in self.rows.items()}
            return self.divide(totals[group], sum(totals.values(), ZERO))
        shares = {x: keys["share"] for x, keys in self.tables.items() if "share" in keys}
        if group in shares:
            return self._formula(shares[group], scope)
        others = len(self.groups) - len(shares)
        if others > 1 and any(self._law(each)[1] == "any" for each in self.groups):
            raise CantTell("an unknown share")
        rest = reduce(self.subtract, (self._formula(x, scope) for x in shares.values()), ONE)
        return self.divide(rest, fmpq(others))

    def _weight(self, group, scope):
        """What scales `_sum` to the group's share of everyone."""
        if self.rows is not None:
            return ONE
        everyone = partial(self._sum, group, lambda *_: ONE, scope)
        is_set = scope.parameters is self.top.parameters
        if infinite(whole := self.remembered(("all", group), everyone) if is_set else everyone()):
            raise CantTell("a population of infinite mass")
        return self.divide(self._share(group, scope), whole)

    def _sum(self, group, function, scope):
        """The integral of `function(person, rate)` against a multiple of the group's population.

        `rate` is a function, since it may be unknown where it isn't needed.
        """
        if self.space:
            chances = [exact(each) for each in self.space["likelihoods"]]
            masses = map(exact, self.space.get("masses", [1] * len(chances)))
            rows = zip(masses, chances, self._points(), strict=True)
            atoms = [(mass, {"l": l, "person": x}, l) for mass, l, x in rows if mass]
        elif self.rows is not None:
            atoms = [(w, {"l": x}, p / w) for x, (w, p) in self.rows[group].items() if w]
        else:
            return self._over_law(
                group,
                "population",
                lambda l: function({"l": l}, partial(self._rate, group, l, scope)),
                scope,
            )
        parts = (self.multiply(w, function(x, lambda rate=rate: rate)) for w, x, rate in atoms)
        return reduce(self.add, parts, ZERO)

    def _law(self, group):
        keys = self.tables[group] if group else self.document
        key = "positives" if "positives" in keys else "population"
        return key, keys.get(key, "any")

    def _over_law(self, group, wanted, function, scope):
        """The integral against a multiple of the group's "population" or "positives"."""
        key, text = self._law(group)

        def scaled(l):
            if key == wanted:
                return function(l)
            if wanted == "positives":
                return self.weighted(self._rate(group, l, scope), function, l)
            return self.divide(function(l), self._rate(group, l, scope))

        its = Scope({}, scope.parameters, group, built_in=True)
        if key == "positives" != wanted and not self.read(parse("_rate_is_positive"), its):
            raise CantTell("everyone's law from the positives', with a rate that is 0")
        if text == "same":
            return self._over_law(self.groups[0], key, scaled, scope)
        return self.over(text, "l", (self.lo, self.hi), scaled, scope)
