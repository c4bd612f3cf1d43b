"""Trees and laws as text in the claim language, with definitions folded back into their names."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias, assert_never

from verify._core import terms
from verify._core.build import HALF, ONE, TRUE, ZERO, conjuncts, mul, neg, num
from verify._core.claim import Label
from verify._core.definition_folding import fold
from verify._core.evidence import Name, Prose
from verify._core.latex_notation import Level
from verify._core.laws import Shape
from verify._core.model import Mixture
from verify._core.names import trait_of, with_group
from verify._core.shapes.optima import optimum
from verify._core.terms import Node, Statement, Term
from verify._core.tree import canonical, free, fresh, substitute

_LOOSE, _IFF, _IMPLIES, _OR, _AND, _NOT, _COMPARE, _SUM, _PRODUCT, _POWER, _ATOM = Level
OPTIMA = {(True, 1): "argmax", (True, -1): "argmin", (False, 1): "maximum", (False, -1): "minimum"}


def show(node: Node, labels: Sequence[Label] = ()) -> str:
    """A formula, constant or law's argument reads back as itself. Other trees are for reading."""
    return _text(fold(node, labels) if labels else node)


def show_prose(prose: Prose) -> str:
    return "".join(
        each if isinstance(each, str) else each.text if isinstance(each, Name) else _text(each)
        for each in prose
    )


def show_law(law: Mixture) -> str:
    def shape_text(shape: Shape) -> str:
        return _call(type(shape).__name__, *shape.fields)

    return " + ".join(
        shape_text(shape) if weight == ONE else f"{_text(weight, _PRODUCT)}*{shape_text(shape)}"
        for weight, shape in law.parts
    )


def show_fraction(value: Fraction | float) -> str:
    """A rational, or an infinite end."""
    if isinstance(value, float):
        return "oo" if value > 0 else "-oo"
    # Decimal prints integers of any length, which str refuses.
    top, bottom = Decimal(value.numerator), Decimal(value.denominator)
    return f"{top}" if bottom == 1 else f"{top}/{bottom}"


AlwaysCalled: TypeAlias = (
    terms.Var
    | terms.Pi
    | terms.Infinity
    | terms.Call
    | terms.Min
    | terms.Max
    | terms.Cost
    | terms.Apply
    | terms.Rate
    | terms.Defined
)
"""The nodes that `as_call` always answers for."""


def as_call(node: Node) -> tuple[str, tuple[Term, ...]] | None:
    """The name and arguments of a node that every notation writes as a name or a call."""
    match node:
        case terms.Var(name):
            return name, ()
        case terms.Pi():
            return "pi", ()
        case terms.Infinity():
            return "oo", ()
        case terms.Pow(base, exponent) if exponent == HALF:
            return "sqrt", (base,)
        case terms.Call(function, argument):
            return function, (argument,)
        case terms.Min(left, right) | terms.Max(left, right):
            return type(node).__name__.lower(), (left, right)
        case terms.Cost(owner, l, t):
            return with_group("c", owner), (l, t)
        case terms.Apply(name, arguments):
            return name, arguments
        case terms.Rate(law, at):
            return with_group("rate", law), (at,)
        case terms.Defined(term):
            return "defined", (term,)
        case terms.Continuous(variables, terms.Cost() | terms.Apply() as body) if (
            called := as_call(body)
        ) and called[1] == tuple(map(terms.Var, variables)):
            return "continuous", (terms.Var(called[0]),)
    return None


def as_mean(mean: terms.Mean) -> tuple[str, Node]:
    """Its name and its argument. The mean of an indicator is a share."""
    trait, owner = trait_of(mean.law)
    group = owner if trait else mean.law
    match mean.body:
        case terms.If(test, then, otherwise) if (then, otherwise) == (ONE, ZERO):
            return with_group("P_pos" if mean.positives else "P", group), test
    return with_group("E_pos" if mean.positives else "E", group), mean.body


def as_conditional(term: terms.Div) -> tuple[str, Node, Node] | None:
    """The name, the argument and the condition of a quotient that is a conditional mean in `l`."""
    match term.top, term.bottom:
        case terms.Mean(law, _, _, terms.If(test, then, otherwise)) as top, terms.Mean() as bottom:
            share = replace(top, body=terms.If(test, ONE, ZERO))
            is_plain = otherwise == ZERO and "l" not in free(term) and not trait_of(law)[0]
            if is_plain and canonical(share) == canonical(bottom):
                name, body = as_mean(replace(top, body=then))
                in_l = {top.variable: terms.Var("l")}
                return name, substitute(body, in_l), substitute(test, in_l)
    return None


def by_its_trait(mean: terms.Mean) -> terms.Mean:
    """The mean, with its variable named for the trait that it is over, if it is over one."""
    if not (trait := trait_of(mean.law)[0]):
        return mean
    name = fresh(trait, free(mean))
    return replace(
        mean, variable=name, body=substitute(mean.body, {mean.variable: terms.Var(name)})
    )


def is_negative(term: Term) -> bool:
    """Whether the term is written with a minus sign in front."""
    lead = term.factors[0] if isinstance(term, terms.Mul) else term
    return isinstance(lead, terms.Num) and lead.value < 0


def chains(parts: Sequence[Statement]) -> list[tuple[Statement, list[terms.Compare]]]:
    """Each part with the comparisons that continue it, as `b < c` does `a < b`."""
    runs: list[tuple[Statement, list[terms.Compare]]] = []
    for pair in pairwise([TRUE, *parts]):
        match pair:
            case terms.Compare("<" | "<=", _, x), terms.Compare("<" | "<=", y, _) as link if x == y:
                runs[-1][1].append(link)
            case _, part:
                runs.append((part, []))
    return runs


def _text(node: Node, at_least: Level = _LOOSE) -> str:
    if called := as_call(node):
        return _call(called[0], *called[1])
    text, level = _statement(node) if isinstance(node, Statement) else _term(node)
    return text if level >= at_least else f"({text})"


def _call(name: str, *arguments: Node) -> str:
    return f"{name}({', '.join(map(_text, arguments))})" if arguments else name


def _term(term: Term) -> tuple[str, Level]:
    assert not isinstance(term, AlwaysCalled)
    if isinstance(term, terms.Binder):
        return _binder(term), _ATOM
    match term:
        case terms.Num(value):
            level = _SUM if value < 0 else _ATOM if value.denominator == 1 else _PRODUCT
            return show_fraction(value), level
        case terms.Undefined():
            return "0/0", _PRODUCT
        case terms.Add(parts):
            signed = (
                f" - {_text(neg(each), _PRODUCT)}"
                if is_negative(each)
                else f" + {_text(each, _SUM)}"
                for each in parts[1:]
            )
            return _text(parts[0], _SUM) + "".join(signed), _SUM
        case terms.Mul() if is_negative(term):
            return f"-{_text(neg(term), _PRODUCT)}", _SUM
        case terms.Mul((terms.Num(Fraction(numerator=1, denominator=bottom)), *rest)) if bottom > 1:
            return _term(terms.Div(mul(*rest), num(bottom)))
        case terms.Mul(factors):
            first, *rest = factors
            return "*".join([_text(first, _PRODUCT), *(_text(f, _POWER) for f in rest)]), _PRODUCT
        case terms.Div() if conditional := as_conditional(term):
            name, body, given = conditional
            return f"{name}({_text(body)} | {_text(given)})", _ATOM
        case terms.Div(top, bottom):
            return f"{_text(top, _PRODUCT)}/{_text(bottom, _POWER)}", _PRODUCT
        case terms.Pow(base, exponent):
            return f"{_text(base, _ATOM)}^{_text(exponent, _ATOM)}", _POWER
        case terms.If(test, then, otherwise):
            return f"{_text(then, _SUM)} if {_text(test, _IFF)} else {_text(otherwise)}", _LOOSE
    assert_never(term)


def _binder(term: terms.Binder) -> str:
    match term:
        case terms.Mean(variable=variable):
            name, body = as_mean(term := by_its_trait(term))
            if trait_of(term.law)[0] and not free(term):
                return _call(name, body)
            if "l" in free(term) or trait_of(term.law)[0]:
                return f"{name}({term.variable}: {_text(body)})"
            return _call(name, substitute(body, {variable: terms.Var("l")}))
        case terms.Integral(variable, body, lower, upper):
            return _call("integral", body, terms.Var(variable), lower, upper)
        case terms.Derivative(variable, terms.Apply(name, (terms.Var(argument),)), at) if (
            argument == variable
        ):
            return _call(f"{name}'", at)
        case terms.Derivative(variable, body, terms.Var(name)) if (
            name == variable or name not in free(body)
        ):
            return _call("diff", substitute(body, {variable: terms.Var(name)}), terms.Var(name))
        case terms.Derivative(variable, body, at):
            return f"(diff({_text(body)}, {variable}) at {variable} = {_text(at, _SUM)})"
        case terms.Sup() | terms.Inf() if shape := optimum(term):
            name = OPTIMA[shape.place, shape.direction]
            return f"{name}({_ranges(conjuncts(shape.limits))}: {_text(shape.objective)})"
        case terms.Sup(variable, condition) | terms.Inf(variable, condition):
            parts = conjuncts(condition)
            bounds = [part for part in parts[:2] if _is_bound_on(part, variable)]
            rest = terms.And(tuple(part for part in parts if part not in bounds))
            head = _ranges(bounds) or f"-oo < {variable} < oo"
            return f"{type(term).__name__.lower()}({head}: {_text(rest if rest.parts else TRUE)})"
    assert_never(term)


def _is_bound_on(statement: Statement, variable: str) -> bool:
    match statement:
        case terms.Compare("<" | "<=", left, right):
            return terms.Var(variable) in (left, right)
    return False


def _chains(parts: Sequence[Statement], at_least: Level) -> list[str]:
    return [
        _text(first, at_least) + "".join(f" {x.relation} {_text(x.right, _SUM)}" for x in links)
        for first, links in chains(parts)
    ]


def _ranges(parts: Sequence[Statement]) -> str:
    return ", ".join(
        _chains([part for part in parts if not isinstance(part, terms.Defined)], _COMPARE)
    )


def _statement(statement: Statement) -> tuple[str, Level]:
    assert not isinstance(statement, AlwaysCalled)
    match statement:
        case terms.Truth(value):
            return "0 == 0" if value else "0 == 1", _COMPARE
        case terms.Compare(relation, left, right):
            return f"{_text(left, _SUM)} {relation} {_text(right, _SUM)}", _COMPARE
        case terms.Continuous(variables, body):
            return f"continuous({', '.join(variables)}: {_text(body)})", _ATOM
        case terms.Not(inner):
            return f"not {_text(inner, _ATOM)}", _NOT
        case terms.And(parts):
            return " and ".join(_chains(parts, _NOT)), _AND
        case terms.Or(parts):
            return " or ".join(_text(part, _AND) for part in parts), _OR
        case terms.Implies(premise, consequence):
            return f"{_text(premise, _OR)} implies {_text(consequence, _IMPLIES)}", _IMPLIES
        case terms.Iff(left, right):
            return f"{_text(left, _IMPLIES)} iff {_text(right, _IMPLIES)}", _IFF
        case terms.Forall(variables, bounds, body) | terms.Exists(variables, bounds, body):
            unlimited = [f"-oo < {name} < oo" for name in variables if name not in free(bounds)]
            head = ", ".join(filter(None, [*unlimited, _ranges(conjuncts(bounds))]))
            return f"{type(statement).__name__.lower()} {head}: {_text(body)}", _LOOSE
    assert_never(statement)
