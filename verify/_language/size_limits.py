"""The limits on the size of input. Each is checked as a node is built, before it can take time."""

import math
from collections.abc import Callable

from verify._core.errors import InputError, Place
from verify._core.functions import FUNCTIONS
from verify._core.terms import Add, Call, Div, Mul, Node, Num, Pi, Pow, Var
from verify._core.tree import children, size

FILE_BYTES = 256 * 1024
NESTING = 100
EXPANDED_NESTING = 150
EXPANDED_SIZE = 200_000
DEGREE = 1_000
DIGITS = 10_000
ITERATIONS = 50
FEATURES = 30
GROUPS = 20
SUMMANDS = 1_000
TRAITS = 4


def too_deep(place: Place, limit: int = NESTING) -> InputError:
    return InputError(f"the nesting is too deep: the limit is {limit} levels", place)


def too_large(place: Place) -> InputError:
    return InputError(f"a constant is too large: the limit is {DIGITS:,} digits", place)


def too_long(place: Place) -> InputError:
    cause = f"it is too large with its definitions expanded: the limit is {EXPANDED_SIZE:,} nodes"
    return InputError(cause, place)


def checked(node: Node, place: Place) -> None:
    """Refuse a freshly built node whose children have already been checked."""
    if size(node) > EXPANDED_SIZE:
        raise too_long(place)
    if _remembered(node, "_depth", _depth) > EXPANDED_NESTING:
        raise too_deep(place, EXPANDED_NESTING)
    if any(_digits(each) > DIGITS for each in (node, *children(node))):
        raise too_large(place)
    if _remembered(node, "_degree", _degree) > DEGREE:
        raise InputError(f"the degree is too large: the limit is {DEGREE:,}", place)


def _remembered(node: Node, key: str, measure: Callable[[Node], float]) -> float:
    if key not in node.__dict__:
        node.__dict__[key] = measure(node)
    return float(node.__dict__[key])


def _depth(node: Node) -> float:
    return 1 + max((_remembered(part, "_depth", _depth) for part in children(node)), default=0)


def _degree(node: Node) -> float:
    degrees = [_remembered(part, "_degree", _degree) for part in children(node)]
    match node:
        case Var():
            return 1
        case Mul() | Div():
            return sum(degrees)
        case Pow(_, exponent) if degrees[0] and not math.isnan(power := _roughly(exponent)):
            return degrees[0] * abs(power)
    return max(degrees, default=0)


def _digits(node: Node) -> float:
    """About how many digits a constant takes to write out; nan or 0 for anything else."""
    match node:
        case Num(value):
            return math.log10(max(abs(value.numerator), value.denominator))
        case Pow(base, exponent):
            written = _digits(base) or abs(math.log10(abs(_roughly(base)) or 1))
            return written * abs(_roughly(exponent))
        case Call(function, argument) if digits := FUNCTIONS[function].digits:
            return digits(_roughly(argument))
    return 0


def _roughly(node: Node) -> float:
    return _remembered(node, "_roughly", _estimate)


def _estimate(node: Node) -> float:
    """A constant's value as a float, infinite if it overflows, and nan if it isn't a constant."""
    values = [_roughly(part) for part in children(node)]
    try:
        match node:
            case Num(value):
                return float(value)
            case Pi():
                return math.pi
            case Add():
                return sum(values)
            case Mul():
                return math.prod(values)
            case Div():
                return values[0] / values[1]
            case Pow():
                return math.pow(*values)
            case Call(function) if name := FUNCTIONS[function].math:
                return float(getattr(math, name)(*values))
    except OverflowError:
        return math.inf
    except (ValueError, ZeroDivisionError):
        pass
    return math.nan
