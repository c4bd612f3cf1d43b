"""Python and sympy values as text in the claim language, which is all that the engines read."""

from __future__ import annotations

import math
import numbers
import os
import sys
from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import sympy as sp
from sympy.core.function import AppliedUndef

from verify._core.errors import InputError, Place
from verify._core.printing import show
from verify._language.document import FrameText
from verify._symbolic.bridge import from_sympy, statement_from_sympy

if TYPE_CHECKING:
    from pandas import DataFrame

Expression: TypeAlias = str | int | float | Fraction | Decimal | sp.Basic
"""Text in the claim language, a number, or a sympy expression or comparison."""

_LONGEST = 10**6
_SIGNS = {
    "positive": "{} > 0",
    "negative": "{} < 0",
    "nonnegative": "{} >= 0",
    "nonpositive": "{} <= 0",
}


def as_text(value: object, key: str) -> str:
    """A value as a formula. A float is the decimal that it prints as, so 0.1 is 1/10."""
    if isinstance(value, str):
        return value
    if isinstance(value, sp.Basic):
        return _sympy_text(value, key)
    if isinstance(value, bool):
        cause = f"Python has already worked this out to be {value}"
        raise InputError(f"{cause}: write it as text, or with sympy.Eq", Place(key=key))
    if isinstance(value, numbers.Real | Decimal):
        if value != value:
            raise InputError("nan is not a number", Place(key=key))
        return str(value).replace("inf", "oo")
    cause = f"expected text, a number or a sympy expression, not {type(value).__name__}"
    raise InputError(cause, Place(key=key))


def as_document(keys: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Keyword arguments as the table that a claim file would hold. None leaves a key out."""
    if wrong := [key for key in keys if not isinstance(key, str)]:
        raise InputError(f"a name must be text, not {wrong[0]!r}", Place(key=prefix.rstrip(".")))
    return {key: _entry(value, prefix + key) for key, value in keys.items() if value is not None}


def _entry(value: object, key: str) -> Any:
    if key == "parameters":
        each = value if isinstance(value, list | tuple) else [value]
        return [text for parameter in each for text in _ranges(parameter)]
    if key == "data" and is_frame(value):
        from verify._language.tables.files import frame_text

        return FrameText.of(frame_text(value, FrameText.NAME))
    match value:
        case Mapping():
            return as_document(value, f"{key}.")
        case list() | tuple():
            return [_entry(each, key) for each in value]
        case os.PathLike():
            return os.fspath(value)
        case int() if not key.startswith(("assume.", "conclude.")):
            return value
    return as_text(value, key)


def is_frame(value: object) -> TypeGuard[DataFrame]:
    """Whether the value is a DataFrame. It doesn't import pandas, which is slow."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def _ranges(parameter: Any) -> Iterator[str]:
    """A conjunction is several ranges, and a symbol has the range that sympy knows of."""
    if not isinstance(parameter, sp.Basic):
        yield as_text(parameter, "parameters")
    elif parameter.is_Symbol:
        name = as_text(parameter, "parameters")
        known = (text for sign, text in _SIGNS.items() if parameter.assumptions0.get(sign))
        yield next(known, "-oo < {} < oo").format(name)
    elif isinstance(parameter, sp.And):
        yield from (text for part in parameter.args for text in _ranges(part))
    else:
        yield as_text(parameter, "parameters")


def symbols_in(value: object) -> dict[str, sp.Symbol]:
    """The user's own sympy symbols by name, so that answers can be given in them."""
    match value:
        case Mapping():
            return symbols_in(list(value.items()))
        case list() | tuple():
            return {name: x for each in value for name, x in symbols_in(each).items()}
        case sp.Basic():
            return {each.name: each for each in sp.ordered(value.atoms(sp.Symbol))}
    return {}


def _sympy_text(expr: Any, key: str) -> str:
    place = Place(key=key)
    if expr in (sp.true, sp.false):
        cause = f"sympy has already worked this out to be {expr} from what it knows of the symbols"
        raise InputError(f"{cause}: write it as text", place)
    names = [each.name for each in (*expr.atoms(sp.Symbol), *expr.atoms(AppliedUndef))]
    if wrong := sorted(name for name in names if not name.isidentifier()):
        raise InputError(f"{wrong[0]!r} can't be a name in a claim", place)
    for symbol in sp.ordered(expr.atoms(sp.Symbol, AppliedUndef)):
        _require_real_range(symbol, place)
    try:
        return show(from_sympy(expr) if isinstance(expr, sp.Expr) else statement_from_sympy(expr))
    except InputError as error:
        raise InputError(error.cause, place) from None


def _require_real_range(symbol: Any, place: Place) -> None:
    """Refuse a sympy assumption such as `integer=True`, since names range over the reals."""
    known = symbol.assumptions0 if symbol.is_Symbol else symbol.func.default_assumptions
    signs = {sign: True for sign in _SIGNS if known.get(sign)}
    meant = sp.Symbol("x", real=True, **signs).assumptions0
    if dropped := [name for name in sorted(known) if known[name] not in (None, meant.get(name))]:
        word = next((x for x in ("real", "integer", "rational") if x in dropped), dropped[-1])
        if set(dropped) <= {"zero", "nonzero", "extended_nonzero"}:
            advice = f"leave that out, and assume {symbol.name} != 0 instead"
        else:
            advice = "a name in a claim stands for any real number in its range, so leave that out"
        raise InputError(f"sympy's {symbol.name} has {word}={known[word]}: {advice}", place)


def as_values(values: Mapping[Any, Expression] | None) -> dict[str, str]:
    """Values for names, each of which may be given as a sympy symbol."""
    if not isinstance(values, Mapping | None):
        raise InputError('it must be a dict, such as {"alpha": 2}', Place(key="at"))
    for name in values or {}:
        if isinstance(name, sp.Symbol):
            _require_real_range(name, Place(key="at"))
    return {str(name): as_text(value, str(name)) for name, value in (values or {}).items()}


def whole(name: str, value: object, least: int, most: float = math.inf) -> int:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        limit = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"it must be a whole number, {limit}", Place(key=name))
    return int(value)


def seconds(value: object) -> float:
    if not isinstance(value, numbers.Real) or not 0 < float(value) <= _LONGEST:
        cause = f"it must be a number of seconds above 0 and at most {_LONGEST}"
        raise InputError(cause, Place(key="timeout"))
    return float(value)
