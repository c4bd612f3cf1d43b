"""The algebra that a reader is shown: a difference in factors, and terms without clutter."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from flint import fmpq_mpoly

from verify._core.build import UNDEFINED, ZERO, add, div, is_polynomial, mul, neg, num, power, sub
from verify._core.printing import is_negative
from verify._core.terms import (
    Add,
    Compare,
    Div,
    Forall,
    If,
    Mul,
    Node,
    Not,
    Num,
    Pow,
    Statement,
    Term,
    Var,
)
from verify._core.tree import N, canonical, free, rewrite, size, substitute
from verify._prove.forward.literals import opposite, outside_binders
from verify._prove.kernel.algebra import Field, operands
from verify._prove.kernel.context import MisuseError

_LARGEST = 60


def difference(goal: Statement, known: Sequence[Statement]) -> Statement | None:
    """That the two sides differ by a product, if they do once the known equations are put in."""
    if not isinstance(goal, Compare) or goal.relation == "==":
        return None
    equations = (x for x in known if isinstance(x, Compare) and x.relation == "==")
    values: dict[Node, Node] = {x.left: x.right for x in equations if operands(x.left) is None}
    plain = sub(goal.right, goal.left)
    gap = rewrite(plain, lambda node: values.get(node, node))
    try:
        field = Field([gap])
        quotient = field.of(gap)
    except MisuseError:
        return None
    if sum(n for _, n in quotient.top.factor()[1]) < 2:
        return None
    product = div(_factored(quotient.top, field.atoms), _factored(quotient.bottom, field.atoms))
    is_news = size(product) <= _LARGEST and _factors(product) != _factors(tidied(gap))
    return Compare("==", plain, product) if is_news else None


def signed_factors(product: Term, with_squares: bool) -> list[Term]:
    """The factors on whose signs a product's depends."""
    match product:
        case Mul(parts):
            return [x for each in parts for x in signed_factors(each, with_squares)]
        case Div(top, bottom):
            return [*signed_factors(top, with_squares), *signed_factors(bottom, with_squares)]
        case Pow(base, Num(n)) if n.denominator == 1:
            return [base] if n % 2 or with_squares else []
    return [product]


def has_product(node: Node) -> bool:
    """Whether it is beyond linear arithmetic."""
    return any(
        isinstance(each, Div | Pow) or (isinstance(each, Mul) and _factors(each) > 1)
        for each in outside_binders(node)
    )


def solved(statement: Statement) -> Statement:
    """A comparison that is linear in one variable, as a bound on it."""
    if not isinstance(statement, Compare) or len(free(statement)) != 1:
        return statement
    gap, [name] = sub(statement.right, statement.left), free(statement)
    values = [substitute(gap, {name: num(x)}) for x in range(2)]
    if not is_polynomial(gap) or Field([gap]).of(gap).top.total_degree() != 1:
        return statement
    start, end = (x.value for x in values if isinstance(x, Num))
    sides = (num(start / (start - end)), Var(name))
    return Compare(statement.relation, *(sides if start < end else sides[::-1]))


def are_same(first: Statement, second: Statement) -> bool:
    """Whether two comparisons differ only by moving terms and by a positive number as a factor."""
    if isinstance(first, Forall) and isinstance(second, Forall):
        at = dict(zip(second.variables, map(Var, first.variables), strict=False))
        is_alike = len(first.variables) == len(second.variables) and free(first) == free(second)
        return (
            is_alike
            and first.range == substitute(second.range, at)
            and are_same(first.body, substitute(second.body, at))
        )
    if not (isinstance(first, Compare) and isinstance(second, Compare)):
        return False
    first, second = (
        replace(x, left=unguarded(x.left), right=unguarded(x.right)) for x in (first, second)
    )
    try:
        field = Field([first.left, first.right, second.left, second.right])
        ratio = field.gap(first) / field.gap(second)
    except MisuseError:
        return False
    if first.relation != second.relation or not (
        ratio.top.is_constant() and ratio.bottom.is_constant()
    ):
        return False
    sign = ratio.top.leading_coefficient() * ratio.bottom.leading_coefficient()
    return bool(sign > 0 or (sign < 0 and first.relation == "=="))


def excess(goal: Statement, part: Term) -> Term:
    """The number by which the gap between the goal's sides exceeds the part, or 0 if it is none."""
    if isinstance(goal, Compare):
        rest = sub(unguarded(sub(goal.right, goal.left)), unguarded(part))
        with suppress(MisuseError):
            found = Field([rest]).of(rest)
            if found.top.is_constant() and found.bottom.is_one() and not found.top.is_zero():
                return num(Fraction(str(found.top.leading_coefficient())))
    return ZERO


def unguarded(term: Term) -> Term:
    def plain(node: Node) -> Node:
        return node.then if isinstance(node, If) and node.otherwise == UNDEFINED else node

    return canonical(rewrite(term, plain))


def _factors(term: Term) -> int:
    return (
        sum(not isinstance(x, Num) for x in term.factors)
        if isinstance(term, Mul)
        else -1
        if isinstance(term, Add)
        else 1
    )


def _factored(polynomial: fmpq_mpoly, atoms: Sequence[Term]) -> Term:
    def number(value: object) -> Num:
        return num(Fraction(str(value)))

    def written(factor: fmpq_mpoly) -> Term:
        return add(
            *(
                mul(
                    number(c),
                    *(power(x, num(int(n))) for x, n in zip(atoms, degrees, strict=False) if n),
                )
                for degrees, c in factor.terms()
            )
        )

    constant, factors = polynomial.factor()
    for index, (factor, n) in enumerate(factors):
        if constant < 0 and n % 2 and len(factor) > 1:
            constant, factors[index] = -constant, (-factor, n)
    ordered = sorted(factors, key=lambda each: len(each[0]))
    return mul(number(constant), *(power(written(factor), num(int(n))) for factor, n in ordered))


def tidied(node: N) -> N:
    """For display: with no product by 0, like terms collected, a sum's positive terms first, and
    negative ones moved across an inequality with 0.

    It has the node's value wherever the node is finite.
    """
    return rewrite(node, _tidied)


def _tidied(node: Node) -> Node:
    match node:
        case Mul((first, *_)) if first == ZERO:
            return ZERO
        case Mul((Num() as weight, Add(parts))) if (
            all(map(is_negative, parts)) or weight.value == -1
        ):
            return _collected([mul(weight, each) for each in parts])
        case Mul(factors) if len(set(factors)) < len(factors):
            return mul(*(power(x, num(n)) for x, n in Counter(factors).items()))
        case Add(parts):
            return _collected(parts)
        case Compare("<" | "<=" as relation, Mul() as left, Mul() as right) if is_negative(
            left
        ) and is_negative(right):
            return Compare(relation, neg(right), neg(left))
        case Compare("<" | "<=" as relation, left, Add(parts)) if left == ZERO:
            taken = [neg(each) for each in parts if is_negative(each)]
            return Compare(relation, add(*taken), add(*(x for x in parts if not is_negative(x))))
        case Not(Compare() as inner):
            return opposite(inner)
    return node


def bag(term: Term) -> Counter[Term]:
    """Its factors, in no order."""
    return Counter(term.factors if isinstance(term, Mul) else (term,))


def _collected(parts: Sequence[Term]) -> Term:
    weights: dict[Term, Fraction] = {}
    for part in parts:
        first, *rest = part.factors if isinstance(part, Mul) else (part,)
        weight, term = (first.value, mul(*rest)) if isinstance(first, Num) else (Fraction(1), part)
        term = next((x for x in weights if bag(x) == bag(term)), term)
        weights[term] = weights.get(term, Fraction(0)) + weight
    terms = [mul(num(weight), term) for term, weight in weights.items() if weight]
    lead = next((each for each in terms if not is_negative(each)), None)
    return add(*sorted(terms, key=lambda each: each != lead))
