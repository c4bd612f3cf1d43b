"""A cost as a sum of simple costs with positive weights, each of which is studied once.

Means and most conditions on a cost are linear in it, and a search draws its costs from a few
terms with many weights.
"""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TypeAlias

from verify._core import build, terms
from verify._core.model import Model, Span
from verify._core.terms import Compare, Cost, Forall, Node, Num, Statement, Term, Var
from verify._core.tree import canonical, children, free, substitute, walk
from verify._evaluate.exact.context import ExactContext, Setting

# The same for every question, so that what is known of a term serves them all.
_STEPS = 2_000
Summand: TypeAlias = tuple[Num, Term]
_MINUS = build.num(-1)


def summands(model: Model, owner: str) -> list[Summand] | None:
    """Weights and formulas, if each formula is piecewise rational in l and t alone."""
    formula = model.costs[owner]
    assert formula is not None
    if model.values:
        formula = substitute(formula, model.values)
    found: list[Summand] = []
    for term in formula.terms if isinstance(formula, terms.Add) else (formula,):
        if (summand := _summand(term)) is None:
            return None
        weight, rest = summand
        if found and isinstance(rest, terms.Mul) and rest.factors[0] is _MINUS:
            found[-1] = _joined(found[-1], summand)
        elif not isinstance(rest, Cost):
            found.append(summand)
        elif (inner := summands(model, rest.owner)) is None:
            return None
        else:
            found += [(Num(weight.value * each.value), part) for each, part in inner]
    return found


@lru_cache(maxsize=1024)
def _summand(term: Term) -> Summand | None:
    weight, rest = _weighed(term)
    is_cost = isinstance(rest, Cost) and (rest.l, rest.t) == (build.L, build.T)
    return (weight, rest) if is_cost or _is_simple(rest) else None


@lru_cache(maxsize=1024)
def _joined(first: Summand, second: Summand) -> Summand:
    """A summand with a subtracted term joined to it, since `t - l` is a cost and `-l` is not."""
    (weight, term), (other, subtracted) = first, second
    return weight, build.add(term, build.mul(Num(other.value / weight.value), subtracted))


def _weighed(term: Term) -> Summand:
    match term:
        case terms.If(test, then, build.ZERO):
            weight, rest = _weighed(then)
            return weight, terms.If(test, rest, build.ZERO)
        case Num(x) if x:
            return Num(abs(x)), build.num(1 if x > 0 else -1)
        case terms.Mul((Num(x) as number, *others)) if x:
            weight, sign = _weighed(number)
            return weight, others[0] if x > 0 and len(others) == 1 else build.mul(sign, *others)
    return build.ONE, term


@lru_cache(maxsize=1024)
def _is_simple(node: Node) -> bool:
    """Whether it is piecewise rational in l and t."""
    match node:
        case Var(name):
            return name in ("l", "t")
        case terms.Pow(base, Num(exponent)):
            return exponent.denominator == 1 and exponent >= 0 and _is_simple(base)
        case (
            Num()
            | terms.Add()
            | terms.Mul()
            | terms.Div()
            | terms.Min()
            | terms.Max()
            | terms.If()
            | terms.Call("abs")
        ):
            return all(map(_is_simple, children(node)))
        case Compare() | terms.And() | terms.Or() | terms.Not():
            return all(map(_is_simple, children(node)))
    return False


@dataclass(frozen=True)
class _Linear:
    """It is enough that every term meets `weak` and that one meets `strong`, which implies it."""

    owner: str
    weak: Statement
    strong: Statement


def holds_termwise(setting: Setting, statement: Statement) -> bool:
    """Whether a condition on a cost follows from the same on its summands. False says nothing."""
    linear = _linear(statement)
    if linear is None or not (parts := summands(setting.model, linear.owner)):
        return False
    meets = partial(_meets, setting.interpreter, setting.model.span, linear.owner)
    # Sums of finite terms have no `oo - oo` or `oo < oo`.
    quotients = (term for _, term in parts if _divides(term))
    if not all(meets(term, _finiteness(linear.owner, setting.model.span)) for term in quotients):
        return False
    strong = next((term for _, term in parts if meets(term, linear.strong)), None)
    return strong is not None and all(
        term is strong or meets(term, linear.weak) for _, term in parts
    )


@lru_cache(maxsize=1024)
def _divides(term: Term) -> bool:
    return any(isinstance(part, terms.Div) for part in walk(term))


def _finiteness(owner: str, span: Span) -> Statement:
    size = terms.Call("abs", Cost(owner, build.L, build.T))
    inside = build.all_of([span.holds(build.L), span.holds(build.T)])
    return Forall(("l", "t"), inside, Compare("<", size, build.OO))


@lru_cache(maxsize=2048)
def _meets(
    interpreter: type[ExactContext], span: Span, owner: str, cost: Term, condition: Statement
) -> bool:
    setting = Setting(interpreter, Model({owner: cost}, {}, span=span), _STEPS)
    return setting.attempt(lambda run: run.truth(condition)) is True


@lru_cache(maxsize=1024)
def _linear(statement: Statement) -> _Linear | None:
    if free(statement):
        return None
    match statement:
        case terms.Continuous(_, Cost(owner, Var(), Var())):
            return _Linear(owner, statement, statement)
        case Forall(variables, limits, Compare("<" | "<=" as relation, left, right)):
            sides = [side for side in (left, right) if side != build.ZERO]
            order = [
                each for each in build.conjuncts(limits) if each not in [*map(terms.Defined, sides)]
            ]
            if relation == "<=" and _are_slopes(sides, order):
                sides = [side.body for side in sides if isinstance(side, terms.Derivative)]
            owners = {
                side.owner for side in sides if _is_plain_cost(side) and isinstance(side, Cost)
            }
            if len(owners) == 1 and all(map(_is_plain_cost, sides)) and all(map(_is_order, order)):
                weak = Forall(variables, limits, Compare("<=", left, right))
                return _Linear(min(owners), canonical(weak), canonical(statement))
    return None


def _is_plain_cost(term: Term) -> bool:
    return (
        isinstance(term, Cost) and isinstance(term.l, Var | Num) and isinstance(term.t, Var | Num)
    )


def _is_order(condition: Statement) -> bool:
    match condition:
        case Compare("<" | "<=", Var() | Num(), Var() | Num()):
            return True
    return False


def _are_slopes(sides: list[Term], order: list[Statement]) -> bool:
    """Whether all the sides are derivatives at one variable, which has an open range and is not
    otherwise used. Kinks may cancel in a sum, so that it has a derivative where its terms have
    none; but that is then the limit of those nearby, and a weak inequality passes to it."""
    slopes = [side for side in sides if isinstance(side, terms.Derivative)]
    if not slopes or slopes != sides or not isinstance(at := slopes[0].at, Var):
        return False
    limits = [each for each in order if at.name in free(each)]
    return all(isinstance(each, Compare) and each.relation == "<" for each in limits) and all(
        each.at == at
        and each.variable in free(each.body)
        and at.name not in free(each.body) - {each.variable}
        for each in slopes
    )
