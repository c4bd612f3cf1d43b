"""Exact values and enclosures as text. No digit is shown that the enclosure doesn't support."""

from collections.abc import Sequence
from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
)
from fractions import Fraction
from math import ceil, floor

from verify._core.evidence import Extended, Interval, NoValue, Value
from verify._core.printing import show
from verify._core.terms import Inf, Num, Sup, Term
from verify._core.tree import walk

_READABLE = 60


def decimal(number: Extended, digits: int, rounding: str = ROUND_HALF_EVEN) -> str:
    if isinstance(number, float):
        return "oo" if number > 0 else "-oo"
    context = Context(digits, rounding, MIN_EMIN, MAX_EMAX)
    rounded = context.divide(Decimal(number.numerator), Decimal(number.denominator))
    return f"{rounded.normalize(context):f}"


def bounds(value: Value, digits: int) -> tuple[str, str]:
    """Decimals that enclose the value, to so many significant digits, or places around 0."""
    lower, upper = value.lower, value.upper
    if isinstance(lower, Fraction) and isinstance(upper, Fraction) and lower <= 0 <= upper:
        scale = 10**digits
        lower, upper = Fraction(floor(lower * scale), scale), Fraction(ceil(upper * scale), scale)
    return decimal(lower, digits, ROUND_FLOOR), decimal(upper, digits, ROUND_CEILING)


def enclosure(value: Value, digits: int) -> dict[str, str | None]:
    lower, upper = bounds(value, digits)
    return {"exact": show(value.exact) if value.exact else None, "lower": lower, "upper": upper}


def approximate(value: Value, digits: int) -> str:
    """The value rounded as finely as its enclosure allows, or else the enclosure itself."""
    for shown in range(digits, max(digits - 4, 0), -1):
        if (text := decimal(value.lower, shown)) == decimal(value.upper, shown):
            return text
    return "[{}, {}]".format(*bounds(value, digits))


def formula(value: Value) -> Term | None:
    """The exact value, unless it is a root with no formula, which is kept as the bound of a set."""
    exact = value.exact
    return None if exact is None or any(isinstance(x, Sup | Inf) for x in walk(exact)) else exact


def number(value: Value | NoValue, digits: int = 6) -> str:
    """What follows a name: `= 17/192 ≈ 0.0885417`, `≈ 0.361076`, `in [a, b]` or `is undefined`."""
    if isinstance(value, NoValue):
        return "is undefined"
    rough = approximate(value, digits)
    near = f"in {rough}" if rough.startswith("[") else f"≈ {rough}"
    if (exact := formula(value)) is None:
        return near
    if (text := show(exact)) == rough or rough.startswith("["):
        return f"= {text}"
    is_whole = isinstance(exact, Num) and Fraction(Decimal(rough)) == exact.value
    return f"= {text} = {rough}" if is_whole else f"= {text} {near}"


def digits_to_tell_apart(left: Value | NoValue, right: Value | NoValue) -> int:
    if isinstance(left, NoValue) or isinstance(right, NoValue):
        return 6
    if left.lower <= right.upper and right.lower <= left.upper:
        return 6
    return (
        next((n for n in range(4, 200) if decimal(left.lower, n) != decimal(right.lower, n)), 4) + 2
    )


def intervals(found: Sequence[Interval], digits: int = 6) -> str:
    def end(value: Value) -> str:
        text = show(exact) if (exact := formula(value)) else ""
        return text if 0 < len(text) <= _READABLE else f"≈{approximate(value, digits)}"

    def text(each: Interval) -> str:
        if each.lower == each.upper:
            return f"{{{end(each.lower)}}}"
        opening, closing = "[" if each.lower_closed else "(", "]" if each.upper_closed else ")"
        return f"{opening}{end(each.lower)}, {end(each.upper)}{closing}"

    return " ∪ ".join(map(text, found)) or "the empty set"
