"""Checking each step of a derivation against the evaluator, in a given model.

The rules are untrusted, and take for granted that a cost crosses each level. So a chain ends before
a step that differs from the measure at a sample point, or whose provisos hold at none.

Whatever the claim language can say goes to the evaluator. The rest is approximated: a one-sided
limit by a value nearby, and the speed of a root or of a jump by a difference quotient.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice, tee
from typing import TypeVar

import sympy as sp
from sympy.core.function import AppliedUndef

from verify import _evaluate
from verify._core import build, terms
from verify._core.build import ONE, ZERO, all_of, choose, compare, num
from verify._core.evidence import Interval, NoValue, Undecided, Value
from verify._core.model import Model, Table
from verify._core.terms import Statement, Term, Var
from verify._core.tree import substitute
from verify._derive.sample_values import Point, sample_points
from verify._derive.symbols import Rewrite, Symbols
from verify._derive.sympy_extensions import Indicator, Jumps, Stieltjes, is_cost
from verify._symbolic.bridge import Expr, Inexpressible, from_sympy

_TRIES, _COMPARISONS = 4, 2
_MOST_ATOMS = 50
_NEAR, _TOLERANCE = Fraction(1, 10**12), Fraction(1, 10**7)


def agreeing(left: Expr, rewrites: Sequence[Rewrite], symbols: Symbols) -> Iterator[Rewrite]:
    """The rewrites that may be shown, and then a last one that says why no more are."""
    evaluator = _Evaluator(symbols, _coarsened(symbols.claim.model), _NEAR)
    drawn = list(sample_points(symbols))
    points, shown = iter(drawn), left
    for rewrite in rewrites:
        points, copy = tee(filter(partial(_meets, evaluator, rewrite), points))
        tried = list(islice(copy, _TRIES))
        found = (
            (at, same) for at in tried if (same := _agrees(evaluator, rewrite, at)) is not None
        )
        compared = list(islice(found, _COMPARISONS))
        if drawn and not tried:
            needs = "; ".join(dict.fromkeys(rewrite.provisos))
            why = f"no sample point of this model meets its provisos: {needs}"
        elif wrong := [at for at, same in compared if not same]:
            place = ", ".join(f"{name} = {x}" for name, x in wrong[0].items())
            why = f"it disagrees with the evaluator{place and ' at '}{place}"
        else:
            note = "" if compared else "The evaluator could not check this step."
            yield replace(rewrite, remark=f"{rewrite.remark} {note}".strip())
            shown = rewrite.result
            continue
        yield Rewrite("No rule applies", shown, f"“{rewrite.rule}” is left out, since {why}.")
        return


def _meets(evaluator: _Evaluator, rewrite: Rewrite, at: Point) -> bool:
    """Whether the rewrite's provisos on roots and on order may hold."""
    with suppress(_NoValueFound):
        if any(evaluator.root(point, at) is None for point in rewrite.roots):
            return False
        return all(
            order.func(evaluator.number(order.lhs - order.rhs, at), 0) for order in rewrite.order
        )
    return True


def _agrees(evaluator: _Evaluator, rewrite: Rewrite, at: Point) -> bool | None:
    """Whether the rewrite's result equals the measure at this point. None if either can't be
    evaluated, or if a limit has not settled."""
    try:
        truth = evaluator.value(evaluator.symbols.term, at)
    except _NoValueFound:
        return None
    errors = []
    for near in _NEAR, _NEAR**2:
        try:
            errors.append(replace(evaluator, near=near).number(rewrite.result, at) - truth)
        except _NoValueFound as error:
            return False if isinstance(error, _NotFinite) else None
        if abs(errors[-1]) <= _TOLERANCE * (1 + abs(truth)):
            return True
    first, second = errors
    return False if 100 * abs(second - first) < abs(second) else None


def _coarsened(model: Model) -> Model:
    """The model with a long table's neighbouring scores pooled. No rule looks at a table's rows, so
    this tests them as well, at a cost that doesn't grow with the table."""
    populations = dict(model.populations)
    for name, each in model.populations.items():
        if isinstance(table := each.law, Table) and len(table.scores) > _MOST_ATOMS:
            run = len(table.scores) // _MOST_ATOMS + 1
            weights, positives = (
                tuple(sum(column[i : i + run]) for i in range(0, len(column), run))
                for column in (table.weights, table.positives)
            )
            table = replace(table, scores=table.scores[::run], weights=weights, positives=positives)
            populations[name] = replace(each, law=table)
    return replace(model, populations=populations)


N = TypeVar("N", Term, Statement)

_DIGITS = 12
_SAME = Fraction(1, 10**9)


class _NoValueFound(Exception):
    """No value was found for the formula there."""


class _NotFinite(_NoValueFound):
    """The formula is certainly infinite or undefined there."""


@dataclass(frozen=True)
class _Evaluator:
    """Evaluates a step's formula at a point. A limit is read at the distance `near`."""

    symbols: Symbols
    model: Model
    near: Fraction
    digits: int = _DIGITS

    def value(self, term: Term, at: Point) -> Fraction:
        return _middle(_evaluate.value(*self._placed(term, at), digits=self.digits))

    def number(self, expr: Expr, at: Point) -> Fraction:
        return self.value(self._term(_at_points(expr), at, frozenset()), at)

    def root(self, point: Expr, at: Point) -> Fraction | None:
        """Where the cost falls through its level, or None if it doesn't do so just once."""
        root, l = self.symbols.roots[point], self.symbols.person.name
        cost, level, t = (
            self._term(each, at, frozenset([l]))
            for each in (root.cost, root.level, root.cost.args[1])
        )
        below = _within(self.symbols.model.span.ends[0], Var(l), t)
        dearer = self._where(all_of([below, compare("<", level, cost)]), l, at)
        tied = self._solutions(all_of([below, compare("==", level, cost)]), l, at)
        if tied is None or len(tied) != 1 or len(dearer) != 1:
            return None
        from_the_bottom = dearer[0].lower.lower <= self.symbols.model.span.lo
        return (
            tied[0] if from_the_bottom and abs(_middle(dearer[0].upper) - tied[0]) < _SAME else None
        )

    def _term(self, expr: Expr, at: Point, bound: frozenset[str]) -> Term:
        """The formula in the claim language, with a number for each part that is approximated."""
        holes: dict[Expr, Term] = {}
        parts = sp.preorder_traversal(expr)
        for part in parts:
            if (found := holes.get(part) or self._special(part, at, bound)) is not None:
                holes[part] = found
                parts.skip()
        names = {part: sp.Symbol(f"#{index}", real=True) for index, part in enumerate(holes)}
        try:
            plain = from_sympy(expr.xreplace(names))
        except Inexpressible:
            raise _NoValueFound from None
        return substitute(plain, {names[part].name: term for part, term in holes.items()})

    def _special(self, expr: Expr, at: Point, bound: frozenset[str]) -> Term | None:
        """The term for a part that the bridge can't convert, or None for plain arithmetic."""
        symbols = self.symbols

        def of(part: Expr, *more: Expr) -> Term:
            return self._term(part, at, bound | set(map(_name, more)))

        if self._is_approximated(expr):
            if any(_name(each) in bound for each in expr.free_symbols):
                raise _NoValueFound
            return num(self._approximation(expr, at))
        for names in symbols.opaque, symbols.recognised:
            if found := [term for term, name in names.items() if name == expr]:
                return found[0]
        match expr:
            case Stieltjes():
                x = Var(expr.variable.name)
                after = compare("<=" if expr.lower_closed else "<", of(expr.lower), x)
                before = compare("<=" if expr.upper_closed else "<", x, of(expr.upper))
                body = choose(all_of([after, before]), of(expr.body, expr.variable), ZERO)
                return self._mean(expr.cdf, x.name, body, at)
            case sp.Limit():
                return self._mass(expr.args[0].func, "<", of(expr.args[2]), at)
            case AppliedUndef() if expr.func in symbols.measures:
                return self._mass(expr.func, "<=", of(expr.args[0]), at)
            case AppliedUndef() if not is_cost(expr):
                raise _NoValueFound
            case sp.Integral():
                (x, lower, upper), *more = expr.limits
                if not more:
                    return terms.Integral(x.name, of(expr.function, x), of(lower), of(upper))
            case sp.Derivative():
                x, inner = _outermost(expr)
                is_parameter = x.name in symbols.claim.parameters
                return terms.Derivative(_name(x), of(inner, x), Var(_name(x)), not is_parameter)
            case sp.Subs():
                points = zip(expr.variables, expr.point, strict=True)
                return substitute(
                    of(expr.expr, *expr.variables), {_name(x): of(p) for x, p in points}
                )
            case Indicator():
                return of(sp.Piecewise((1, expr.args[0]), (0, True)))
        return None

    def _mean(self, cdf: Expr, variable: str, body: Term, at: Point) -> Term:
        return build.add(
            *(
                build.mul(
                    self._term(weight, at, frozenset()), terms.Mean(law, positives, variable, body)
                )
                for weight, law, positives in self.symbols.measures[cdf].parts
            )
        )

    def _mass(self, cdf: Expr, relation: terms.Relation, point: Term, at: Point) -> Term:
        return self._mean(cdf, "#l", choose(compare(relation, Var("#l"), point), ONE, ZERO), at)

    def _is_approximated(self, expr: Expr) -> bool:
        if isinstance(expr, sp.Derivative | sp.Subs):
            return any(map(self._is_approximated, sp.preorder_traversal(expr.expr)))
        if isinstance(expr, sp.Limit):
            return not self.symbols.is_below(expr) or self._is_approximated(expr.args[2])
        return (
            isinstance(expr, Jumps) or expr in self.symbols.roots or expr.func == self.symbols.speed
        )

    def _approximation(self, expr: Expr, at: Point) -> Fraction:
        finer = replace(self, digits=self.digits + 2 * len(str(self.near.denominator)))
        match expr:
            case sp.Limit():
                body, x, point, side = expr.args
                step = self.near if str(side) == "+" else -self.near
                beside = -1 / step if point.is_infinite else finer.number(point, at) + step
                return self.number(body, {**at, x.name: beside})
            case sp.Subs():
                points = zip(expr.variables, expr.point, strict=True)
                return self.number(
                    expr.expr, {**at, **{_name(x): self.number(p, at) for x, p in points}}
                )
            case sp.Derivative():
                (x, inner), step = _outermost(expr), self.near / 1000
                up, down = ({**at, _name(x): self._of(_name(x), at) + h} for h in (step, -step))
                return (finer.number(inner, up) - finer.number(inner, down)) / (2 * step)
            case Jumps():
                return sum((self.number(expr.body, x) for x in finer._jumps(expr, at)), Fraction(0))
        if expr.func == self.symbols.speed:
            return self._of(expr.name, at)
        if (root := self.root(expr, at)) is None:
            raise _NoValueFound
        return root

    def _jumps(self, expr: Expr, at: Point) -> Iterator[Point]:
        """Each point at which the integrand is not smooth, with its speed. A kink adds nothing."""
        x = expr.variable

        def breaks(at: Point) -> list[Fraction]:
            h = self._term(expr.jumping, at, frozenset([x.name]))
            lower, upper = (self._term(end, at, frozenset()) for end in (expr.lower, expr.upper))
            rough = build.negate(terms.Defined(terms.Derivative(x.name, h, Var(x.name))))
            inside = _within(lower, Var(x.name), upper)
            if (found := self._solutions(all_of([inside, rough]), x.name, at)) is None:
                raise _NoValueFound
            return found

        here = breaks(at)
        if not (expr.has(self.symbols.speed) and here):
            yield from ({**at, x.name: point} for point in here)
            return
        moving, *others = self.symbols.moving
        step = self.near / 1000
        there = breaks({**at, moving.name: self._of(moving.name, at) + step})
        if others or len(there) != len(here):
            raise _NoValueFound
        for old, new in zip(here, there, strict=True):
            if abs(new - old) > step * _SAME:
                yield {**at, x.name: old, self.symbols.speed.name: (new - old) / step}

    def _of(self, name: str, at: Point) -> Fraction:
        if name not in at:
            raise _NoValueFound
        return at[name]

    def _where(self, statement: Statement, variable: str, at: Point) -> tuple[Interval, ...]:
        others = {name: x for name, x in at.items() if name != variable}
        placed, model = self._placed(statement, others)
        found = _evaluate.where(placed, variable, model)
        if isinstance(found, Undecided):
            raise _NoValueFound
        return found

    def _solutions(self, statement: Statement, variable: str, at: Point) -> list[Fraction] | None:
        """The points at which it holds, to all the digits. None if it holds on an interval."""
        found = self._where(statement, variable, at)
        if any(each.lower != each.upper for each in found):
            return None
        points = []
        for end in (each.lower for each in found):
            up_to = compare("<=", Var(variable), num(Fraction(end.upper)))
            points.append(
                self.value(end.exact or terms.Sup(variable, all_of([statement, up_to])), at)
            )
        return points

    def _placed(self, node: N, at: Point) -> tuple[N, Model]:
        """Parameters go into the model, whose formulas use them too."""
        claim, given = self.symbols.claim, {name: num(x) for name, x in at.items()}
        values = {name: given.pop(name) for name in claim.parameters if name in given}
        model = replace(self.model, values={**self.model.values, **values})
        return substitute(node, given), model


def _outermost(derivative: Expr) -> tuple[Expr, Expr]:
    """The last variable of differentiation, and what is differentiated in it."""
    *earlier, last = derivative.variables
    return last, sp.Derivative(derivative.expr, *earlier) if earlier else derivative.expr


def _at_points(expr: Expr) -> Expr:
    """The formula with F′(m(t)) written as F′(x) at x = m(t)."""

    def at_a_point(derivative: Expr) -> Expr:
        point = next(each for each in derivative.variables if not each.is_Symbol)
        x = sp.Dummy(real=True)
        return sp.Subs(derivative.xreplace({point: x}), x, point)

    return expr.replace(
        lambda each: each.is_Derivative and not all(x.is_Symbol for x in each.variables), at_a_point
    )


def _name(symbol: Expr) -> str:
    """Its name in a term, which for a dummy is not sympy's."""
    variable = from_sympy(symbol)
    assert isinstance(variable, Var)
    return variable.name


def _within(lower: Term, x: Term, upper: Term) -> Statement:
    return all_of([compare("<", lower, x), compare("<", x, upper)])


def _middle(found: object) -> Fraction:
    match found:
        case Value(Fraction() as lower, Fraction() as upper):
            return (lower + upper) / 2
        case Value(lower, upper) if lower == upper:
            raise _NotFinite
        case NoValue():
            raise _NotFinite
    raise _NoValueFound
