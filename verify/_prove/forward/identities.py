"""A step of real algebra as one identity that a reader can expand: terms of known sign add up."""

from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from verify._core.build import FALSE, ONE, add, mul, num, power, sub
from verify._core.evidence import Prose
from verify._core.terms import Compare, Num, Statement, Term
from verify._core.tree import canonical
from verify._prove.finder.positivstellensatz import products
from verify._prove.finder.saturation import Fact
from verify._prove.forward.algebra import bag, tidied
from verify._prove.forward.literals import opposite
from verify._prove.forward.sentences import listed
from verify._prove.kernel.algebra import Field
from verify._prove.kernel.checker import Use
from verify._prove.kernel.context import Context, MisuseError
from verify._prove.kernel.rules.arithmetic import Summand

_Combination = tuple[Sequence[tuple[Compare, Term]], Sequence[Summand]]
_MOST_TERMS = 8
_SUBSTITUTING = (" by substituting",)


def refuting(context: Context, statements: Sequence[Statement]) -> list[Use]:
    """Short uses of `combination`, one for each case, with which linear arithmetic refutes them."""
    with suppress(MisuseError):
        uses = [x.use for x in products(context, [*map(Fact, statements)]) or () if x.use]
        return uses if all(len(_arguments(each)[1]) <= _MOST_TERMS for each in uses) else []
    return []


def _arguments(use: Use) -> _Combination:
    return cast("_Combination", use.arguments)


def comparisons_in(use: Use) -> list[Compare]:
    """All that a `combination` takes for granted."""
    solved, summands = _arguments(use)
    return [*dict.fromkeys([*(x for x, _ in solved), *(x for *_, each in summands for x in each)])]


def is_identity(goal: Statement, known: Sequence[Statement]) -> bool:
    """Whether its sides are one rational function, once the known equations are put in."""
    if not isinstance(goal, Compare) or goal.relation not in ("==", "<="):
        return False
    equations = [x for x in known if isinstance(x, Compare) and x.relation == "=="]
    with suppress(MisuseError):
        field = Field(side for each in (goal, *equations) for side in (each.left, each.right))
        for each in equations[::-1]:
            if each.left in field.atoms and field.solution(each, each.left):
                field.solve(each, each.left)
        return bool(field.gap(goal).top.is_zero())
    return False


def in_words(
    goal: Statement, solved: Sequence[tuple[Compare, Term]], summands: Sequence[Summand]
) -> Prose:
    """The reason that a `combination` gives for the goal. Its summands add up to 0."""
    atoms = listed({canonical(atom): (atom,) for _, atom in solved}.values())
    put: Prose = (", after substituting for ", *atoms) if solved else ()
    if (direct := _as_a_sum(goal, summands)) == _SUBSTITUTING or not (direct or summands[1:]):
        return (*_SUBSTITUTING, " for ", *atoms) if solved else _SUBSTITUTING
    if direct:
        return (*direct, *put)
    terms = listed((_product(each),) for each in summands)
    if goal == FALSE:
        return (", as ", *terms, " add up to 0", *put, ", yet none is negative and one is positive")
    lead = ", since otherwise one of "
    return (lead, *terms, " would be positive and none negative, yet they add up to 0", *put)


def _as_a_sum(goal: Statement, summands: Sequence[Summand]) -> Prose:
    """If a positive multiple of the goal's gap is the sum of the other terms."""
    denied = opposite(goal)
    own = [
        (weight, factor, tuple(x for x in comparisons if x != denied))
        for weight, factor, comparisons in summands
        if denied in comparisons
    ]
    if not isinstance(goal, Compare) or not own or not all(map(_is_positive, own)):
        return ()
    if any(sum(x == denied for x in comparisons) > 1 for *_, comparisons in summands):
        return ()
    unit = own[0][0]
    terms = [_product(each, unit) for each in summands if denied not in each[2]]
    multiple = mul(add(*(_product(each, unit) for each in own)), sub(goal.right, goal.left))
    if not terms:
        return _SUBSTITUTING
    if terms[1:]:
        sign = ", of which none is negative" + " and one is positive" * (goal.relation == "<")
        return (", as ", multiple, " is the sum of ", *listed((x,) for x in terms), sign)
    if bag(tidied(multiple)) == bag(tidied(terms[0])):
        return (" by the signs of the factors",)
    return (", as ", Compare("==", multiple, terms[0]))


def _is_positive(summand: Summand) -> bool:
    _, factor, comparisons = summand
    return factor == ONE and all(each.relation == "<" for each in comparisons)


def _product(summand: Summand, unit: Num = ONE) -> Term:
    weight, factor, comparisons = summand
    is_zero = any(each.relation == "==" for each in comparisons)
    gaps = (sub(each.right, each.left) for each in comparisons)
    return mul(num(weight.value / unit.value), factor if is_zero else power(factor, num(2)), *gaps)
