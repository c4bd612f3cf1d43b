"""Text to the surface tree, with errors that point at the column."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from verify._core.errors import InputError, Place
from verify._language import size_limits, syntax
from verify._language.advice import for_unexpected
from verify._language.syntax import Definition, Syntax, spelt

_PLAIN = {
    "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=",
    "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*",
}  # fmt: skip
_POSITIVE_PART = re.compile(r"\^\s*(\{\+\}|\+\s*($|[-+*/)<>=,]|if\b))")
_OPERANDS = ("NAME", "NUMBER", "LPAR", "ROOT", "INFINITY")
# What is left of a LaTeX command such as \theta or \beta inside double quotes.
_ESCAPED = re.compile(r"[\a\b\f\v\r][a-z]+|\t(?:heta|au|imes|ext|ilde|frac|o)(?![a-z])")
_ESCAPES = dict(zip("\a\b\f\v\r\t", "abfvrt", strict=True))


def backslash(command: str) -> str:
    return (
        f"the backslash of {command} is read as an escape inside double quotes, and a formula "
        "takes none: leave it out"
    )


def parse(text: str, place: Place | None = None) -> Syntax:
    place = _with_text(place, text)
    return _shallow(_parsed(text, "formula", place), place)


def parse_ranges(text: str, place: Place) -> tuple[Syntax, ...]:
    """An entry of `parameters`: one range, or several names in one interval."""
    place = _with_text(place, text)
    with suppress(InputError):
        ranges: tuple[Syntax, ...] = _parsed(text, "parameters", place)
        if all(isinstance(each, syntax.Chain) and each.is_interval for each in ranges):
            return tuple(_shallow(each, place) for each in ranges)
    return (parse(text, place),)


def parse_definition(text: str, place: Place | None = None) -> Definition:
    place = _with_text(place, text)
    name, arguments, body = _parsed(text, "definition", place)
    if len(set(arguments)) < len(arguments):
        raise InputError(f"{name} has two arguments with the same name", place)
    return Definition(name, arguments, body and _shallow(body, place), place)


def _with_text(place: Place | None, text: str) -> Place:
    return Place(place.file, place.key, text) if place else Place(text=text)


def _parsed(text: str, start: str, place: Place) -> Any:
    if escaped := _ESCAPED.search(text):
        command = f"\\{_ESCAPES[escaped[0][0]]}{escaped[0][1:]}"
        raise InputError(backslash(command), Place(place.file, place.key))
    if plus := _POSITIVE_PART.search(text):
        raise InputError(for_unexpected("⁺", "", ""), place.at(plus.start() + 1))
    brackets = accumulate((character in "([") - (character in ")]") for character in text)
    if max(brackets, default=0) > size_limits.NESTING:
        raise size_limits.too_deep(place)
    try:
        return _tree(text, start)
    except UnexpectedInput as error:
        raise _explained(error, text, place) from None
    except InputError as error:
        raise InputError(error.cause, place.at(error.place.column or 1)) from None


def _explained(error: UnexpectedInput, text: str, place: Place) -> InputError:
    token = error.token if isinstance(error, UnexpectedToken) else None
    if token is not None and token.type == "$END":
        unclosed = sum(map(text.count, "([")) > sum(map(text.count, ")]"))
        cause = "a bracket is never closed" if unclosed else "the formula ends too soon"
        return InputError(cause if text.strip() else "it is empty", place.at(len(text) + 1))
    position = error.pos_in_stream or 0
    found = str(token or text[position])
    advice = for_unexpected(found, text[:position], text[position:])
    if not advice and token is not None and token.type in _OPERANDS:
        advice = "an operator is missing before it; products need a *"
    cause = f"unexpected {found!r}" + (f": {advice}" if advice else "")
    return InputError(cause, place.at(position + 1))


def _shallow(tree: Syntax, place: Place) -> Syntax:
    level = [tree]
    for _ in range(size_limits.NESTING):
        level = [part for node in level for part in syntax.parts(node)]
    if level:
        raise size_limits.too_deep(place)
    return tree


@lru_cache(maxsize=1024)
def _tree(text: str, start: str) -> Any:
    return _parser().parse(text, start=start)


@cache
def _parser() -> Lark:
    return Lark.open(
        "grammar.lark", rel_to=__file__, parser="lalr",
        start=["formula", "parameters", "definition"], transformer=_Builder(),
    )  # fmt: skip


def _column(token: Token) -> int:
    return (token.start_pos or 0) + 1


def _alternating(kind: type[Any], items: tuple[Any, ...]) -> Any:
    operators = tuple(_PLAIN.get(each, str(each)) for each in items[1::2])
    return kind(items[0].column, items[::2], operators)


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def formula(self, tree: Syntax) -> Syntax:
        return tree

    parameters = formula

    def definition(self, name: Token, *rest: Any) -> tuple[str, tuple[str, ...], Syntax | None]:
        return spelt(name), tuple(spelt(each) for each in rest[:-1] if each), rest[-1]

    def number(self, token: Token) -> Syntax:
        digits, _, exponent = token.lower().partition("e")
        if len(exponent) > 7 or len(digits) + abs(int(exponent or 0)) > size_limits.DIGITS:
            raise size_limits.too_large(Place(column=_column(token)))
        return syntax.Number(_column(token), Fraction(Decimal(str(token))), str(token))

    def name(self, token: Token) -> Syntax:
        return syntax.Name(_column(token), spelt(token))

    def infinity(self, token: Token) -> Syntax:
        return syntax.Name(_column(token), "oo")

    def call(
        self, name: Token, primes: Token | None, arguments: tuple[Syntax, ...], given: Syntax | None
    ) -> Syntax:
        return syntax.Call(_column(name), spelt(name), arguments, len(primes or ""), given)

    def bounded(self, name: Token, primes: Token | None, ranges: Any, body: Syntax) -> Syntax:
        return syntax.Bounded(_column(name), f"{name}{primes or ''}", self.ranges(*ranges), body)

    def quantifier(self, word: Token, ranges: tuple[Syntax, ...], body: Syntax) -> Syntax:
        is_universal = word.type.startswith("FORALL")
        return syntax.Quantifier(
            _column(word), "forall" if is_universal else "exists", ranges, body
        )

    def arguments(self, *items: Syntax) -> tuple[Syntax, ...]:
        return items

    def ranges(self, *items: Syntax) -> tuple[Syntax, ...]:
        """In `t, u in [0, 1]` both names lie in the interval."""
        found = list(items)
        for index in reversed(range(len(found) - 1)):
            match found[index : index + 2]:
                case syntax.Name() as name, syntax.Chain(_, (low, _, high), _, True) as interval:
                    found[index] = replace(interval, operands=(low, name, high))
        return tuple(found)

    def member(self, x: Syntax, left: Token, low: Syntax, high: Syntax, right: Token) -> Syntax:
        relations = tuple("<=" if each in "[]" else "<" for each in (left, right))
        return syntax.Chain(x.column, (low, x, high), relations, is_interval=True)

    def root(self, sign: Token, operand: Syntax) -> Syntax:
        return syntax.Call(_column(sign), "sqrt", (operand,))

    def raised(self, base: Syntax, exponent: Token) -> Syntax:
        digits = unicodedata.normalize("NFKC", exponent.lstrip("⁻"))
        size = self.number(exponent.update(value=digits))
        return self.power(base, syntax.Negative(size.column, size) if "⁻" in exponent else size)

    def sign(self, sign: Token, operand: Syntax) -> Syntax:
        return operand if sign == "+" else syntax.Negative(_column(sign), operand)

    def power(self, base: Syntax, exponent: Syntax) -> Syntax:
        return syntax.Power(base.column, base, exponent)

    def product(self, *items: Any) -> Any:
        return _alternating(syntax.Product, items)

    def sum(self, *items: Any) -> Any:
        return _alternating(syntax.Sum, items)

    def chain(self, *items: Any) -> Any:
        return _alternating(syntax.Chain, items)

    def not_(self, word: Token, part: Syntax) -> Syntax:
        return syntax.Logic(_column(word), "not", (part,))

    def conjunction(self, *parts: Syntax) -> Syntax:
        return syntax.Logic(parts[0].column, "and", parts)

    def disjunction(self, *parts: Syntax) -> Syntax:
        return syntax.Logic(parts[0].column, "or", parts)

    def implication(self, *parts: Syntax) -> Syntax:
        return syntax.Logic(parts[0].column, "implies", parts)

    def iff(self, *parts: Syntax) -> Syntax:
        return syntax.Logic(parts[0].column, "iff", parts)

    def conditional(self, then: Syntax, test: Syntax, otherwise: Syntax) -> Syntax:
        return syntax.Conditional(then.column, then, test, otherwise)
