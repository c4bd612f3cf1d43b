"""Statements as quantifier-free SMT-LIB, with infinite and undefined values kept apart.

A term becomes a real and three flags: finite, `oo` and `-oo`. With none of them it is undefined,
and the real then means nothing. Whatever binds a variable is opaque: an unknown function of its
largest subterms that don't use that variable. Every model of the claim gives these symbols a
meaning under which each encoded statement is true exactly when the statement is.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple, assert_never

from verify._core import terms
from verify._core.build import FALSE, ONE, TRUE, ZERO, neg
from verify._core.functions import FUNCTIONS
from verify._core.terms import Cost, Div, If, Mean, Mul, Node, Num, Statement, Term, Truth
from verify._core.tree import binding, children
from verify._prove.kernel import side_conditions
from verify._prove.kernel.context import Context
from verify._prove.kernel.notation import both, le, lt
from verify._prove.kernel.skeletons import skeleton

YES, NO = "true", "false"
_LARGEST_POWER = 16
_LONGEST_INLINE = 60


class Extended(NamedTuple):
    real: str
    finite: str = YES
    up: str = NO
    down: str = NO


def _junction(name: str, neutral: str, parts: Sequence[str]) -> str:
    kept = [part for part in dict.fromkeys(parts) if part != neutral]
    if not_(neutral) in kept:
        return not_(neutral)
    return f"({name} {' '.join(kept)})" if len(kept) > 1 else kept[0] if kept else neutral


def and_(*parts: str) -> str:
    return _junction("and", YES, parts)


def or_(*parts: str) -> str:
    return _junction("or", NO, parts)


def not_(part: str) -> str:
    return {YES: NO, NO: YES}.get(part) or f"(not {part})"


def ite(test: str, then: str, otherwise: str) -> str:
    if test in (YES, NO) or then == otherwise:
        return otherwise if test == NO else then
    return f"(ite {test} {then} {otherwise})"


def _number(value: Fraction) -> str:
    if value < 0:
        return f"(- {_number(-value)})"
    top = f"{value.numerator}.0"
    return top if value.denominator == 1 else f"(/ {top} {value.denominator}.0)"


def _defined(x: Extended) -> str:
    return or_(x.finite, x.up, x.down)


def _positive(x: Extended) -> str:
    return or_(x.up, and_(x.finite, f"(> {x.real} 0.0)"))


def _negative(x: Extended) -> str:
    return or_(x.down, and_(x.finite, f"(< {x.real} 0.0)"))


def _sum(x: Extended, y: Extended) -> Extended:
    up = or_(and_(x.up, or_(y.up, y.finite)), and_(y.up, x.finite))
    down = or_(and_(x.down, or_(y.down, y.finite)), and_(y.down, x.finite))
    return Extended(f"(+ {x.real} {y.real})", and_(x.finite, y.finite), up, down)


def _product(x: Extended, y: Extended) -> Extended:
    orders = (x, y), (y, x)
    zero = (and_(or_(a.up, a.down), b.finite, f"(= {b.real} 0.0)") for a, b in orders)
    up = (or_(and_(a.up, _positive(b)), and_(a.down, _negative(b))) for a, b in orders)
    down = (or_(and_(a.up, _negative(b)), and_(a.down, _positive(b))) for a, b in orders)
    finite = or_(and_(x.finite, y.finite), *zero)
    return Extended(f"(* {x.real} {y.real})", finite, or_(*up), or_(*down))


def _quotient(x: Extended, y: Extended) -> Extended:
    finite = and_(x.finite, or_(y.up, y.down, and_(y.finite, f"(not (= {y.real} 0.0))")))
    up = and_(y.finite, or_(and_(x.up, _positive(y)), and_(x.down, _negative(y))))
    down = and_(y.finite, or_(and_(x.up, _negative(y)), and_(x.down, _positive(y))))
    return Extended(ite(or_(y.up, y.down), "0.0", f"(/ {x.real} {y.real})"), finite, up, down)


def _comparison(relation: str, x: Extended, y: Extended) -> str:
    below = or_(and_(x.down, or_(y.finite, y.up)), and_(x.finite, y.up))
    same = or_(and_(x.up, y.up), and_(x.down, y.down))
    if relation == "!=":
        return and_(_defined(x), _defined(y), not_(_comparison("==", x, y)))
    sign, beyond = {"<": ("<", below), "<=": ("<=", or_(below, same)), "==": ("=", same)}[relation]
    return or_(and_(x.finite, y.finite, f"({sign} {x.real} {y.real})"), beyond)


def _choice(test: str, x: Extended, y: Extended) -> Extended:
    return Extended(*(ite(test, a, b) for a, b in zip(x, y, strict=True)))


def _only_if(test: str, x: Extended) -> Extended:
    return Extended(x.real, and_(test, x.finite), and_(test, x.up), and_(test, x.down))


class Encoder:
    """Collects in `lines` the declarations that the encoded statements need.

    If it `is_algebraic`, each value of an unknown function is a constant of its own, which is
    Ackermann's reduction. Of the equalities between them, only those without a binder are stated.
    """

    def __init__(self, context: Context, is_algebraic: bool = False) -> None:
        self.context, self.is_algebraic = context, is_algebraic
        self._values: dict[object, dict[tuple[str, ...], str]] = {}
        self.lines: list[str] = []
        self._symbols: dict[object, str] = {}
        self._terms: dict[Term, Extended] = {}
        self._statements: dict[Statement, str] = {}

    def statement(self, node: Statement) -> str:
        if node not in self._statements:
            self._statements[node] = self._named(self._statement(node), "Bool")
        return self._statements[node]

    def term(self, node: Term) -> Extended:
        if node not in self._terms:
            self._terms[node] = self._shared(self._term(node))
        return self._terms[node]

    def _statement(self, node: Statement) -> str:
        match node:
            case Truth(value):
                return YES if value else NO
            case terms.Compare("<", terms.Call("abs", inner), terms.Infinity()):
                return self.term(inner).finite
            case terms.Compare(relation, left, right):
                return _comparison(relation, self.term(left), self.term(right))
            case terms.Defined(inner):
                return _defined(self.term(inner))
            case terms.Not(negated):
                return not_(self.statement(negated))
            case terms.And(parts):
                return and_(*map(self.statement, parts))
            case terms.Or(parts):
                return or_(*map(self.statement, parts))
            case terms.Implies(premise, consequence):
                return or_(not_(self.statement(premise)), self.statement(consequence))
            case terms.Iff(first, second):
                return f"(= {self.statement(first)} {self.statement(second)})"
            case terms.Continuous() | terms.Forall() | terms.Exists():
                return self._applied(node, "holds", "Bool")
        assert_never(node)

    def _term(self, node: Term) -> Extended:
        match node:
            case Num(value):
                return Extended(_number(value))
            case terms.Infinity():
                return Extended("0.0", NO, YES)
            case terms.Undefined():
                return Extended("0.0", NO)
            case terms.Var(name):
                plain = name.isascii() and name.isidentifier()
                return Extended(self._symbol(node, name if plain else "x", 0, "Real"))
            case terms.Add(parts) | Mul(parts):
                step = _sum if isinstance(node, terms.Add) else _product
                return reduce(lambda x, y: self._shared(step(x, y)), map(self.term, parts))
            case Div(top, bottom):
                return _quotient(self.term(top), self.term(bottom))
            case terms.Pow(base, Num(n)) if n.denominator == 1 and 0 < abs(n) <= _LARGEST_POWER:
                product = Mul((base,) * abs(n.numerator))
                return self.term(product if n > 0 else Div(ONE, product))
            case If(test, then, terms.Undefined()):
                return _only_if(self.statement(test), self.term(then))
            case If(test, then, otherwise):
                return _choice(self.statement(test), self.term(then), self.term(otherwise))
            case terms.Min(left, right) | terms.Max(left, right):
                x, y = self.term(left), self.term(right)
                first = le(left, right) if isinstance(node, terms.Min) else le(right, left)
                chosen = _choice(self.statement(first), x, y)
                return _only_if(and_(_defined(x), _defined(y)), chosen)
            case terms.Call("abs", argument):
                return self.term(terms.Max(argument, neg(argument)))
            case Cost(owner, l, t):
                total = side_conditions.is_total_cost(self.context, owner)
                priced = self._opaque(node, TRUE if total else FALSE, arguments_finite=True)
                if self.context.model.costs[owner] is None:
                    priced = Extended(priced.real, priced.finite, not_(priced.finite))
                moves = _choice(self.statement(lt(l, t)), priced, self.term(ZERO))
                inside = both(self.context.in_span(l), self.context.in_span(t))
                return _only_if(self.statement(inside), moves)
            case terms.Pi():
                return self._opaque(node, TRUE)
            case terms.Call(function, argument):
                return self._opaque(node, FUNCTIONS[function].is_continuous_at(argument))
            case terms.Pow(base, exponent):
                whole = isinstance(exponent, Num) and exponent.value.denominator == 1
                allowed = both(le(ZERO, exponent), TRUE if whole else le(ZERO, base))
                return self._opaque(node, terms.Or((lt(ZERO, base), allowed)))
            case terms.Apply(name):
                return self._opaque(node, Truth(self.context.model.functions[name].body is None))
            case Mean(law, _, variable, body):
                person = side_conditions.Moving.over(self.context, law, variable)
                return self._opaque(node, side_conditions.bounded(self.context, body, person))
            case _ if isinstance(node, terms.Binder | terms.Rate):
                return self._opaque(node, FALSE)
        assert_never(node)

    def _opaque(self, node: Term, sure: Statement, *, arguments_finite: bool = False) -> Extended:
        """An unknown value, which is finite if `sure` holds and its arguments are finite."""
        real = self._applied(node, "value", "Real", arguments_finite)
        finite = self.statement(sure)
        if not isinstance(node, Mean) and not arguments_finite:
            parts = (part for part in children(node) if isinstance(part, Term))
            finite = and_(finite, *(self.term(part).finite for part in parts if finite != NO))
        if finite == YES:
            return Extended(real)
        flags = ("finite", "defined", "positive")
        maybe, defined, sign = (self._applied(node, f, "Bool", arguments_finite) for f in flags)
        finite = self._named(or_(finite, maybe), "Bool")
        if isinstance(node, terms.Derivative):
            return Extended(real, finite)
        infinite = and_(not_(finite), defined)
        return Extended(real, finite, and_(infinite, sign), and_(infinite, not_(sign)))

    def _applied(self, node: Node, aspect: str, sort: str, arguments_finite: bool = False) -> str:
        """An unknown function of the node's arguments; a constant if one of them isn't finite."""
        key, arguments = skeleton(node)
        values = [self.term(each) for each in arguments]
        name = f"{type(node).__name__.lower()}.{aspect}"
        reals = tuple(each.real for each in values)
        if self.is_algebraic:
            applied = self._symbol((key, aspect, reals), name, 0, sort)
            if not binding(node)[0]:
                self._congruent((key, aspect), reals, applied)
        else:
            symbol = self._symbol((key, aspect), name, len(values), sort)
            applied = f"({symbol} {' '.join(reals)})" if values else symbol
        finite = YES if arguments_finite else and_(*(each.finite for each in values))
        if finite == YES:
            return applied
        return ite(finite, applied, self._symbol((key, arguments, aspect), name, 0, sort))

    def _congruent(self, function: object, arguments: tuple[str, ...], value: str) -> None:
        known = self._values.setdefault(function, {})
        for others, other in known.items() if arguments not in known else ():
            same = and_(*(f"(= {a} {b})" for a, b in zip(arguments, others, strict=True) if a != b))
            self.lines.append(f"(assert (=> {same} (= {value} {other})))")
        known[arguments] = value

    def _symbol(self, key: object, name: str, arity: int, sort: str) -> str:
        if key not in self._symbols:
            symbol = self._symbols[key] = f"{name}!{len(self._symbols)}"
            self.lines.append(f"(declare-fun {symbol} ({' '.join(['Real'] * arity)}) {sort})")
        return self._symbols[key]

    def _named(self, text: str, sort: str) -> str:
        if len(text) <= _LONGEST_INLINE:
            return text
        if text not in self._symbols:
            symbol = self._symbols[text] = f"d!{len(self._symbols)}"
            self.lines.append(f"(define-fun {symbol} () {sort} {text})")
        return self._symbols[text]

    def _shared(self, x: Extended) -> Extended:
        return Extended(self._named(x.real, "Real"), *(self._named(flag, "Bool") for flag in x[1:]))
