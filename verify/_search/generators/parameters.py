"""Values for a claim's open parameters, each placed within the bounds that its range leaves it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from verify._core.build import ONE, ZERO, conjuncts, div, num, sub
from verify._core.claim import Claim
from verify._core.dependencies import is_self_contained
from verify._core.evidence import Value
from verify._core.laws import Beta
from verify._core.model import Mixture, Model
from verify._core.terms import Call, Compare, Num, Pow, Term, Var
from verify._core.tree import free, substitute, walk
from verify._evaluate import value
from verify._search.genes import POINT, SIZE, Draw, Numbers

# An exact power with a huge exponent would never finish.
_EXPONENT = Numbers.of(
    lambda x: 0 < x <= 256 and x.denominator <= 1024,
    (50, "1 2 1/2 3"),
    (35, "4 3/2 1/4 3/4 1/3 2/3 5 5/2"),
    (15, "8 16 32 1/8 7/8 1/16 1/100"),
)
_NOTHING = Model({}, {})


@dataclass(frozen=True)
class _End:
    """A rational just inside a bound, and the bound itself if the range includes it."""

    near: Fraction
    closed: Term | None


def in_exponents(claim: Claim) -> frozenset[str]:
    """The variables that a power, a Beta law or `gamma` is raised by."""
    statements = [each.statement for each in (*claim.assumptions, *claim.conclusions)]
    terms: list[Term] = []
    for tree in (*claim.model.formulas(), *statements):
        for node in walk(tree):
            match node:
                case Pow(_, term) | Call("gamma", term):
                    terms.append(term)
    for population in claim.model.populations.values():
        for _, shape in population.law.parts if isinstance(population.law, Mixture) else ():
            terms += [shape.p, shape.q] if isinstance(shape, Beta) else []
    return frozenset().union(*map(free, terms))


def draw_values(
    draw: Draw, claim: Claim, exponents: Collection[str]
) -> tuple[dict[str, Term], set[str]]:
    """Values that meet every linear part of the ranges. The caller checks the rest."""
    ranges = [
        part
        for part in conjuncts(claim.ranges)
        if isinstance(part, Compare) and part.relation != "!=" and is_self_contained(part)
    ]
    values = dict(claim.model.values)
    kinds: set[str] = set()
    for name in claim.open_parameters:
        lower = max(_ends(name, ranges, values, -1), key=_from_below, default=None)
        upper = min(_ends(name, ranges, values, 1), key=_from_above, default=None)
        values[name], kind = _place(draw, name, lower, upper, name in exponents)
        kinds.add(f"{'share' if name in claim.shares else 'parameter'}: {kind}")
    return values, kinds


def _from_below(end: _End) -> tuple[Fraction, bool]:
    return end.near, end.closed is None


def _from_above(end: _End) -> tuple[Fraction, bool]:
    return end.near, end.closed is not None


def _ends(
    name: str, ranges: list[Compare], values: Mapping[str, Term], side: int
) -> Iterator[_End]:
    """The bounds above (side 1) or below (side -1), also through parameters not yet placed."""
    for limit in ranges:
        inner, outer = (limit.left, limit.right)[::side]
        if inner == Var(name) and isinstance(outer, Var) and outer.name not in values:
            rest = [each for each in ranges if each != limit]
            for end in _ends(outer.name, rest, values, side):
                yield _End(end.near, None if limit.relation == "<" else end.closed)
        elif free(limit) - values.keys() == {name}:
            closed = limit.relation != "<"
            if inner == Var(name) and name not in free(outer):
                yield from _constant(substitute(outer, values), closed, side)
            else:
                excess = substitute(sub(limit.left, limit.right), values)
                match [substitute(excess, {name: num(x)}) for x in range(3)]:
                    case [Num(a), Num(b), Num(c)] if c - b == b - a and (
                        side * (b - a) > 0 or (limit.relation == "==" and a != b)
                    ):
                        yield from _constant(Num(a / (a - b)), closed, side)


def _constant(bound: Term, closed: bool, side: int) -> Iterator[_End]:
    if isinstance(bound, Num):
        yield _End(bound.value, bound if closed else None)
    elif isinstance(found := value(bound, _NOTHING), Value) and isinstance(found.lower, Fraction):
        inside = (found.lower - Fraction(side, 500)).limit_denominator(1000)
        yield _End(inside, bound if closed else None)


def _place(
    draw: Draw, name: str, lower: _End | None, upper: _End | None, exponent: bool
) -> tuple[Term, str]:
    ends = {"lower end": lower and lower.closed, "upper end": upper and upper.closed}
    odds = {"inside": 8.0} | {where: 1.0 for where, end in ends.items() if end}
    if lower and upper and lower.near >= upper.near and (only := lower.closed or upper.closed):
        return only, "at a closed end"
    if lower and upper and upper.near - lower.near > 2:
        odds["near the lower end"] = 4.0
    if (not lower or lower.near < 0) and (not upper or upper.near > 0):
        odds |= {"zero": 1.0, "positive": 4.0, "negative": 4.0}
    where = draw.pick(f"{name} lies", odds)
    if end := ends.get(where):
        return end, "at a closed end"
    if where == "zero":
        return ZERO, "zero"
    if lower and upper and where == "inside":
        width = upper.near - lower.near
        return Num(lower.near + width * draw.number(f"{name} between", POINT)), "inside its range"
    size = draw.number(f"{name} size", _EXPONENT if exponent else SIZE)
    if where in ("positive", "negative"):
        placed = size if where == "positive" else -size
    else:
        placed = lower.near + size if lower else upper.near - size if upper else size
    if lower and upper and not lower.near < placed < upper.near:
        placed = (lower.near + upper.near) / 2
    scale = "large" if size >= 100 else "tiny" if size * 100 <= 1 else "inside its range"
    return Num(placed), scale


def equal_shares(claim: Claim) -> dict[str, Term]:
    """Values for the unknown shares at which the groups that have them are of one size."""
    for limit in conjuncts(claim.ranges):
        match limit:
            case Compare("<", total, Num()) if claim.shares and {*claim.shares} <= free(total):
                rest = sub(ONE, substitute(total, dict.fromkeys(claim.shares, ZERO)))
                each = div(rest, num(len(claim.shares) + 1))
                return dict.fromkeys(claim.shares, each) if isinstance(each, Num) else {}
    return {}
