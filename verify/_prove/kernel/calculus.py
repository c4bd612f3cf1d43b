"""What the rules look up: a given formula at its arguments, and the table of derivatives."""

from dataclasses import replace
from functools import partial
from typing import assert_never

from verify._core import terms
from verify._core.build import ONE, TRUE, UNDEFINED, ZERO, add, choose, div, mul, power, sub, up_to
from verify._core.dependencies import VALUES, needs
from verify._core.functions import FUNCTIONS
from verify._core.terms import Apply, Cost, Derivative, If, Mul, Node, Pow, Statement, Term, Var
from verify._core.tree import free, rewrite, substitute
from verify._prove.kernel.context import Context, MisuseError, require
from verify._prove.kernel.notation import both, finite, lt, ne
from verify._prove.kernel.side_conditions import is_total, is_whole_power


def unfolded(context: Context, term: Cost | Apply) -> tuple[Statement, Term]:
    """A given cost's or function's formula at its arguments, and where that applies."""
    if isinstance(term, Cost):
        formula, at = context.model.costs[term.owner], {"l": term.l, "t": term.t}
        applies = both(up_to(context.lo, term.l), lt(term.l, term.t), up_to(term.t, context.hi))
    else:
        function = context.model.functions[term.name]
        formula, at = function.body, dict(zip(function.arguments, term.arguments, strict=True))
        applies = finite(*term.arguments)
    if formula is None:
        raise MisuseError
    return applies, substitute(formula, at)


def in_variables(context: Context, statement: Statement) -> Statement:
    """The statement with each derivative in a parameter as one in a new variable, where the costs
    and functions that have the parameter can be written out, and no law has it."""

    def has(name: str, node: Node) -> bool:
        return VALUES in needs(node, context.model, [name])

    def written_out(name: str, node: Node) -> Node:
        match node:
            case Cost(owner, l, t) if (formula := context.model.costs[owner]) and has(
                name, formula
            ):
                # A formula that is finite everywhere has no pole, where the cost would be oo.
                require(is_total(context, formula))
                inner = rewrite(unfolded(context, node)[1], partial(written_out, name))
                inside = both(context.in_span(l), context.in_span(t))
                return choose(inside, choose(lt(l, t), inner, ZERO), UNDEFINED)
            case Apply(function) if (body := context.model.functions[function].body) and has(
                name, body
            ):
                applies, formula = unfolded(context, node)
                return choose(applies, rewrite(formula, partial(written_out, name)), UNDEFINED)
            case terms.Mean(law) | terms.Rate(law):
                require(not any(has(name, x) for x in context.model.populations[law].formulas()))
        return node

    def renamed(node: Node) -> Node:
        if not isinstance(node, Derivative) or node.variable not in context.parameters:
            return node
        body = rewrite(node.body, partial(written_out, node.variable))
        (x,) = context.bound(node.variable, body)
        return replace(node, variable=x.name, body=substitute(body, {node.variable: x}))

    try:
        return rewrite(statement, renamed)
    except MisuseError:
        return statement


def derivative(context: Context, whole: Derivative) -> tuple[Statement, Term]:
    """A formula in the derivatives of the body's parts. If the condition holds and the formula is
    finite, then the derivative exists and equals it."""
    x, at, body = whole.variable, whole.at, whole.body

    def slope(part: Term) -> Term:
        if x not in free(part):
            return ZERO
        return ONE if part == Var(x) else Derivative(x, part, at, whole.one_sided)

    def here(part: Term) -> Term:
        return substitute(part, {x: at})

    def branch(left: Term, right: Term, below: Term, above: Term) -> tuple[Statement, Term]:
        # Sides that have derivatives are continuous, so their strict order lasts.
        apart = both(finite(here(left), here(right), slope(left), slope(right)))
        test = lt(here(left), here(right))
        return both(apart, ne(here(left), here(right))), choose(test, below, above)

    applies: Statement = TRUE
    match body:
        case _ if x not in free(body) or body == Var(x):
            formula = slope(body)
        case terms.Add(parts):
            formula = add(*map(slope, parts))
        case Mul((first, *others)):
            rest = mul(*others)
            applies = finite(here(first), here(rest))
            formula = add(_times(slope(first), here(rest)), _times(slope(rest), here(first)))
        case terms.Div(top, bottom):
            applies = finite(here(top), here(bottom))
            above = sub(_times(slope(top), here(bottom)), _times(slope(bottom), here(top)))
            formula = div(above, mul(here(bottom), here(bottom)))
        case Pow(base, exponent) if x not in free(exponent):
            applies = both(finite(here(base), exponent))
            if not is_whole_power(body):
                applies = both(applies, lt(ZERO, here(base)))
            formula = mul(exponent, power(here(base), sub(exponent, ONE)), slope(base))
        case terms.Call(function, argument) if outer := FUNCTIONS[function].derivative:
            formula = mul(FUNCTIONS[function].at(outer, here(argument)), slope(argument))
        case terms.Min(left, right):
            applies, formula = branch(left, right, slope(left), slope(right))
        case terms.Max(left, right):
            applies, formula = branch(left, right, slope(right), slope(left))
        case If(test, then, otherwise) if x not in free(test):
            formula = choose(test, slope(then), slope(otherwise))
        case If(test, then, terms.Undefined()) if (
            test == context.in_span(Var(x)) and whole.one_sided
        ):
            applies, formula = context.in_span(at), slope(then)
        case If(terms.Compare("<" | "<=", left, right), then, otherwise):
            applies, formula = branch(left, right, slope(then), slope(otherwise))
        case Cost(_, l, t) if Var(x) in (l, t) and (x in free(l)) != (x in free(t)):
            # The cost is undefined beyond the span, so at its ends only one side counts.
            inside = TRUE if whole.one_sided else both(lt(context.lo, at), lt(at, context.hi))
            applies = both(inside, context.in_span(here(l)), context.in_span(here(t)))
            if context.model.costs[body.owner] is None:
                applies, formula = both(applies, lt(here(t), here(l))), ZERO
            else:
                applies = both(applies, ne(here(l), here(t)))
                formula = choose(lt(here(l), here(t)), slope(unfolded(context, body)[1]), ZERO)
        case Apply(name, (argument,)) if argument != Var(x):
            # Off the ends of the span, the outer derivative is two-sided.
            (y,) = context.bound("y")
            applies = both(
                finite(here(argument)),
                *(ne(here(argument), end) for end in (context.lo, context.hi)),
            )
            formula = mul(Derivative(y.name, Apply(name, (y,)), here(argument)), slope(argument))
        case Var() | Mul() | Pow() | terms.Call() | If() | Cost() | Apply() | terms.Rate():
            raise MisuseError
        case _ if isinstance(body, terms.Constant | terms.Binder):
            raise MisuseError
        case _:
            assert_never(body)
    return both(finite(at, here(body)), applies), formula


def _times(slope: Term, value: Term) -> Term:
    return ZERO if slope == ZERO else mul(slope, value)
