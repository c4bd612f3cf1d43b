"""A derivative in a parameter, while the arguments of an enclosing definition stay as they are."""

from dataclasses import replace

from verify._core.build import ZERO, all_of, any_of, choose, compare, mul, sub
from verify._core.terms import (
    Apply,
    Compare,
    Cost,
    Derivative,
    Exists,
    Mean,
    Mul,
    Num,
    Sup,
    Term,
    Var,
)
from verify._core.tree import free, fresh, substitute, walk
from verify._language import lower
from verify._language.intervals import inside
from verify._language.scope import Scope
from verify._language.syntax import Syntax


def in_parameter(scope: Scope, name: str, body: Syntax) -> Term:
    held: dict[str, Term] = {}
    for key, value in dict(scope.local).items():
        if isinstance(value, Term) and _may_move(value, name):
            scope, variable = lower.near(scope, key, value)
            held[variable] = value
    slope = Derivative(name, lower.term(scope, body), Var(name), one_sided=False)
    ends = _closed_ends(scope, Var(name))
    one_sided = replace(slope, one_sided=True)
    if ends and inside(scope.context.extent(Var(name)), scope.context.span):
        slope, ends = one_sided, []
    held = {variable: value for variable, value in held.items() if variable in free(slope)}
    plain, at_end = (
        _at(each, held, scope.setting.parameters) if held else each for each in (slope, one_sided)
    )
    return choose(any_of(compare("==", Var(name), end) for end in ends), at_end, plain)


def _closed_ends(scope: Scope, x: Var) -> list[Term]:
    """The ends of the span at which the parameter's own range ends, and which it includes."""
    context, (lo, hi) = scope.context, scope.setting.span.ends
    ends = zip((lo, hi), context.extent(x), (sub(x, lo), sub(hi, x)), strict=True)
    return [
        end
        for end, own, gap in ends
        if isinstance(end, Num) and own == end.value and not context.is_positive(gap)
    ]


def _may_move(term: Term, parameter: str) -> bool:
    return parameter in free(term) or any(isinstance(x, Cost | Mean | Apply) for x in walk(term))


def _at(slope: Term, values: dict[str, Term], parameters: list[str]) -> Term:
    """The slope at these values. They can't be written into it, or they would vary with it."""
    taken = set(free(slope)).union(parameters, *map(free, values.values()))
    names: dict[str, Var] = {}
    for old in values:
        names[old] = Var(fresh(old, taken))
        taken.add(names[old].name)
    x = Var(fresh("x", taken))
    there = all_of(compare("==", names[old], value) for old, value in values.items())
    variables = tuple(each.name for each in names.values())
    only = Sup(x.name, Exists(variables, there, compare("==", x, substitute(slope, names))))
    # The slope of x times a number is that number. Where there is none it is a derivative that
    # doesn't exist, which quantifiers pass over.
    return Derivative(x.name, mul(x, only), ZERO, one_sided=False)


def held_slope(term: Derivative) -> tuple[Exists, Derivative] | None:
    """If `_at` made the term, the quantifier that fixes the arguments, and the inner derivative."""
    match term.body:
        case Mul((_, Sup(_, Exists(body=Compare("==", _, Derivative() as slope)) as holder))):
            return holder, slope
    return None
