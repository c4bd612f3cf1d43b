"""`E`, `P`, `Var` and `Cov` as they are written, in terms of plain means."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

from verify._core.build import (
    ONE,
    OO,
    UNDEFINED,
    ZERO,
    all_of,
    choose,
    compare,
    div,
    mul,
    num,
    power,
    sub,
)
from verify._core.terms import Call, Term
from verify._language import lower, syntax
from verify._language.means import Among, pooled
from verify._language.scope import Primitive, Scope, SpecialForm

_Formula: TypeAlias = Callable[[Scope], Term]
_Average: TypeAlias = Callable[[_Formula], Term]
_ENDINGS: dict[str, Among] = {"": "everyone", "_pos": "positives", "_neg": "negatives"}
_ARITIES = {"E": 1, "P": 1, "Var": 1, "Cov": 2}


def _statistic(kind: str, ending: str) -> Primitive:
    name, arity = kind + ending, _ARITIES[kind]

    def form(outer: Scope, group: str) -> SpecialForm:
        def apply(scope: Scope, node: syntax.Call) -> Term:
            if len(node.arguments) != arity:
                wanted = f"{arity} argument{'s' * (arity > 1)}"
                raise scope.error(f"{name} takes {wanted}, not {len(node.arguments)}", node)
            located = replace(scope, place=scope.at(node))

            def plain(formula: _Formula) -> Term:
                return pooled(located, group or outer.population, _ENDINGS[ending], formula)

            average = plain if node.given is None else _given(plain, node.given)
            return _value(scope, kind, average, node.arguments)

        return SpecialForm(name, apply, takes_condition=True)

    return Primitive(form, has_group_forms=True)


def _given(average: _Average, condition: syntax.Syntax) -> _Average:
    def where(formula: _Formula) -> Term:
        return average(lambda at: choose(lower.statement(at, condition), formula(at), ZERO))

    return lambda formula: div(where(formula), where(lambda _: ONE))


def _value(scope: Scope, kind: str, average: _Average, arguments: Sequence[syntax.Syntax]) -> Term:
    first, last = arguments[0], arguments[-1]
    if kind == "P":
        return average(lambda at: choose(lower.statement(at, first), ONE, ZERO))
    mean = average(lambda at: lower.term(at, first))
    if kind == "E":
        return mean
    if kind == "Var":
        return sub(average(lambda at: power(lower.term(at, first), num(2))), power(mean, num(2)))
    other = average(lambda at: lower.term(at, last))
    both = average(lambda at: mul(lower.term(at, first), lower.term(at, last)))
    # 0*oo is 0, but there is no covariance about an infinite mean.
    doubtful = (each for each in (mean, other) if scope.context.may_be_infinite(each))
    is_real = all_of(compare("<", Call("abs", each), OO) for each in doubtful)
    return choose(is_real, sub(both, mul(mean, other)), UNDEFINED)


STATISTICS = {kind + ending: _statistic(kind, ending) for kind in _ARITIES for ending in _ENDINGS}
