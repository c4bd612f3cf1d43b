"""The interpreter: a term's one formula, or a statement's one truth value, on a cell."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from verify._core import terms
from verify._core.model import Model
from verify._core.poles import is_pole
from verify._core.terms import Node, Statement, Term
from verify._core.tree import free
from verify._evaluate.balls import extended, laws, quantifiers, smoothness, tables
from verify._evaluate.balls.budget import spend
from verify._evaluate.balls.cells import Cell, sweep
from verify._evaluate.balls.extended import ABOVE, UNDEFINED
from verify._evaluate.balls.forms import PI, ZERO, Form
from verify._evaluate.balls.integrals import definite
from verify._evaluate.balls.limits import Approach, Beyond, Quantity
from verify._evaluate.balls.signs import sign
from verify._semantics.budget import Unsupported

R = TypeVar("R")


@dataclass(frozen=True)
class Scope:
    """A model, a cell, and a form on it for each parameter and each variable."""

    model: Model
    cell: Cell
    parameters: Mapping[str, Form]
    variables: Mapping[str, Form]

    @staticmethod
    def of(model: Model) -> Scope:
        bare = Scope(model, Cell(), {}, {})
        return replace(bare, parameters={name: bare.real(v) for name, v in model.values.items()})

    @property
    def span(self) -> tuple[Form, Form]:
        lo, hi = self.model.span
        return Form.number(lo), Form.number(hi)

    def sign(self, form: Form) -> int:
        return sign(form, self.cell)

    def order(self, left: Quantity, right: Quantity) -> int | None:
        return extended.order(left, right, self.sign)

    def bound(self, name: str, value: Form) -> Scope:
        """Binding a parameter, as a derivative may, also reaches the model's formulas."""
        if name in self.parameters:
            return replace(self, parameters={**self.parameters, name: value})
        return Scope(self.model, self.cell, self.parameters, {**self.variables, name: value})

    def formula(self, **variables: Form) -> Scope:
        """The scope of one of the model's formulas."""
        return Scope(self.model, self.cell, self.parameters, variables)

    def on(self, cell: Cell) -> Scope:
        return Scope(self.model, cell, self.parameters, self.variables)

    def sweep(
        self,
        lower: Form | None,
        upper: Form | None,
        compute: Callable[[Scope, Form], R],
        backwards: bool = False,
    ) -> Iterator[tuple[Cell, R]]:
        """Open intervals that fill lower < x < upper but for their ends, with a result for each.

        The line is always cut at 0, so that each symbol has one sign.
        """
        has_left = lower is None or self.sign(lower) < 0
        has_right = upper is None or self.sign(upper) > 0
        if has_left and has_right:
            cells = [self.cell.inside(lower, ZERO, False), self.cell.inside(ZERO, upper, True)]
        else:
            cells = [self.cell.inside(lower, upper, has_right)]
        return sweep(cells, lambda cell: compute(self.on(cell), Form.of(cell.symbol)), backwards)

    def approach(self, cell: Cell, side: int) -> Approach:
        """An inner cell's symbol on its way to its lower end (side 1) or its upper one (-1)."""
        return Approach(cell.symbol, cell.lower if side > 0 else cell.upper, side, self.sign)

    def integrate(self, lower: Form | None, upper: Form | None, body: Integrand) -> Quantity:
        return extended.add(
            [
                definite(cell.symbol, value, cell.lower, cell.upper, self.sign)
                if isinstance(value, Form)
                else value
                for cell, value in self.sweep(lower, upper, body)
            ]
        )

    def remembered(self, key: Hashable, names: Iterable[str], compute: Callable[[Scope], R]) -> R:
        """A result that depends only on some variables, found on the outermost cell with them."""
        values = (*(self.variables.get(name) for name in names), *self.parameters.values())
        home = self.cell.home([symbol for each in values if each for symbol in each.symbols])
        if (key, values) not in home.results:
            home.results[key, values] = compute(self.on(home))
        result: R = home.results[key, values]
        return result

    def real(self, term: Term) -> Form:
        """A term that a model in the class makes finite."""
        if not isinstance(value := self.term(term), Form):
            raise Unsupported("a constant or an argument is not a finite number")
        return value

    def term(self, term: Term) -> Quantity:
        match term:
            case terms.Num(number):
                return Form.number(number)
            case terms.Var(name):
                return self.variables.get(name) or self.parameters[name]
            case terms.Add(parts):
                return extended.add([self.term(each) for each in parts])
            case terms.Mul(parts):
                return extended.multiply([self.term(each) for each in parts], self.sign)
            case terms.Div(top, bottom):
                return extended.divide(self.term(top), self.term(bottom), self.sign)
            case terms.Pow(base, exponent):
                return extended.power(self.term(base), self.term(exponent), self.sign)
            case terms.Call(name, argument):
                return extended.call(name, self.term(argument), self.sign)
            case terms.Min(left, right) | terms.Max(left, right):
                first, second = self.term(left), self.term(right)
                if (difference := self.order(first, second)) is None:
                    return UNDEFINED
                return first if (difference < 0) == isinstance(term, terms.Min) else second
            case terms.If(test, then, otherwise):
                return self.term(then if self.truth(test) else otherwise)
            case terms.Cost(owner, l, t):
                return self._cost(owner, self.term(l), self.term(t))
            case terms.Apply(name, arguments):
                return self._apply(name, arguments)
            case terms.Rate(law, at):
                return tables.rate(self, law, self.term(at))
            case terms.Pi():
                return PI
            case terms.Infinity():
                return ABOVE
            case terms.Undefined():
                return UNDEFINED
        return self.remembered(term, sorted(free(term)), lambda scope: scope._binder(term))

    def _binder(self, term: Node) -> Quantity:
        spend()
        match term:
            case terms.Mean():
                return laws.mean(self, term)
            case terms.Integral():
                return self._integral(term)
            case terms.Derivative():
                return smoothness.derivative(self, term)
        assert isinstance(term, terms.Sup | terms.Inf)
        return quantifiers.bound(self, term)

    def _integral(self, term: terms.Integral) -> Quantity:
        ends = self.term(term.lower), self.term(term.upper)
        if not (direction := self.order(ends[1], ends[0])):
            return UNDEFINED if direction is None else ZERO
        lower, upper = (end if isinstance(end, Form) else None for end in ends[::direction])
        area = self.integrate(
            lower, upper, lambda at, x: at.bound(term.variable, x).term(term.body)
        )
        return extended.multiply([Form.number(direction), area], self.sign)

    def _apply(self, name: str, arguments: tuple[Term, ...]) -> Quantity:
        function = self.model.functions[name]
        assert function.body is not None
        if UNDEFINED in map(self.term, arguments):
            return UNDEFINED
        values = dict(zip(function.arguments, map(self.real, arguments), strict=True))
        return replace(self, variables=values).term(function.body)

    def _cost(self, owner: str, l: Quantity, t: Quantity) -> Quantity:
        if isinstance(l, Beyond) or isinstance(t, Beyond):
            return UNDEFINED
        lo, hi = self.span
        if self.sign(t - lo) < 0 or self.sign(hi - t) < 0:
            return UNDEFINED
        if self.sign(t - l) <= 0:
            return ZERO if self.sign(hi - l) >= 0 else UNDEFINED
        if self.sign(l - lo) < 0:
            return UNDEFINED
        formula = self.model.costs[owner]
        assert formula is not None
        here = self.formula(l=l, t=t)
        if (
            value := here.remembered(("cost", owner), ("l", "t"), lambda at: at.term(formula))
        ) is not UNDEFINED:
            return value

        def tends_to_infinity(name: str, side: int) -> bool:
            return smoothness.limit(here, formula, name, here.variables[name], side) is ABOVE

        ends = not self.sign(l - lo), not self.sign(hi - t)
        return ABOVE if is_pole(tends_to_infinity, *ends, Unsupported) else UNDEFINED

    def truth(self, statement: Statement) -> bool:
        match statement:
            case terms.Compare(relation, left, right):
                return extended.holds(relation, self.order(self.term(left), self.term(right)))
            case terms.Truth(value):
                return value
            case terms.Defined(term):
                return self.term(term) is not UNDEFINED
            case terms.Not(inner):
                return not self.truth(inner)
            case terms.And(parts):
                return not self.has(False, parts)
            case terms.Or(parts):
                return self.has(True, parts)
            case terms.Implies(premise, consequence):
                return self.has(True, (terms.Not(premise), consequence))
            case terms.Iff(left, right):
                return self.truth(left) == self.truth(right)
            case terms.Continuous():
                return smoothness.is_continuous(self, statement)
            case terms.Exists():
                return not self.truth_of_all(terms.Not(statement))
        return self.truth_of_all(statement)

    def truth_of_all(self, statement: Statement) -> bool:
        def compute(scope: Scope) -> bool:
            return quantifiers.counterexample(scope, statement) is None

        return self.remembered(statement, sorted(free(statement)), compute)

    def has(self, wanted: bool, statements: Iterable[Statement]) -> bool:
        """Whether one of them has this truth value. One that has settles it, whatever the rest."""
        failure: Unsupported | None = None
        for statement in statements:
            try:
                if self.truth(statement) == wanted:
                    return True
            except Unsupported as unsettled:
                failure = unsettled
        if failure:
            raise failure
        return False


Integrand = Callable[[Scope, Form], Quantity]
