"""What to write in place of a habit from paper, LaTeX, sympy or another language."""

import re
from collections.abc import Callable

from verify._language import syntax

_NAME = r"[^\W\d]\w*"
_CONDITIONAL = "write x if p else y, as in t - l if l < 1/2 else 2*(t - l)"
_FOR_SIGN = {
    "=": "write == to compare",
    "&": "write `and`",
    "|": "write `or`, or abs(x); a condition stands last inside a mean, as in E(l | y == 1)",
    "[": "only round brackets group, as in E(l); an interval follows `in`",
    "{": "only round brackets group",
    ",": "decimals take a point, as in 0.5",
    "\\": "a formula takes no backslash, so write theta or θ",
    "!": "write `not`, or != for unequal",
    "~": "write `not`",
    "∉": "write not x in [a, b]",
    "→": "write `implies`, or =>",
    "↔": "write `iff`",
    "⁺": "write max(x, 0) for the positive part",
    "₊": "write max(x, 0) for the positive part",
    "∫": "write integral(e, x, from, to)",
    "∑": "write sum(e, k, from, to)",
    "∂": "write diff(e, x)",
    "?": _CONDITIONAL,
}
_FOR_NAME = {
    "Piecewise": _CONDITIONAL,
    "Heaviside": "write 1 if x >= 0 else 0",
    "indicator": "write 1 if p else 0",
    "integrate": "write integral(e, x, from, to)",
    "Integral": "write integral(e, x, from, to)",
    "Derivative": "write diff(e, x)",
    "Rational": "write p/q",
    "Pr": "write P(p)",
    "inf": "write oo for infinity",
    "infinity": "write oo",
}
_WORDS = ("and", "or", "not", "implies", "iff", "forall", "exists", "if", "else", "in")


_WITH_RANGE = {"argmax": "e", "argmin": "e", "maximum": "e", "minimum": "e", "sup": "p", "inf": "p"}
_SHAPES = (
    "increasing", "nondecreasing", "decreasing", "nonincreasing", "quasiconcave", "convex",
    "concave", "continuous", "quantile",
)  # fmt: skip
FUNCTION_BY_NAME = (
    "a function is needed here. Give its name alone, as in increasing(B), and first name a "
    'formula, as in define = ["h(t) = B(t) - t"]'
)


def for_call(
    node: syntax.Call, is_unknown: Callable[[str], bool], is_own: Callable[[str], bool]
) -> str:
    """Why a built-in that takes a function was given a formula, as in `increasing(B(t))`."""
    first = node.arguments[0]
    if node.name not in _SHAPES or is_own(node.name) or isinstance(first, syntax.Name):
        return ""
    if not any(isinstance(x, syntax.Name) and is_unknown(x.name) for x in syntax.walk(first)):
        return ""
    match first:
        case syntax.Call(_, name, arguments, 0) if all(
            isinstance(x, syntax.Name) for x in arguments
        ):
            return f"{node.name} takes a function's name alone: write {name} with no arguments"
    return FUNCTION_BY_NAME


def for_name(name: str, *, is_call: bool) -> str:
    """A sentence about a name that is unknown, or none."""
    found = _FOR_SIGN["⁺"] if name.endswith("_") else _FOR_NAME.get(name, "")
    if is_call and name in _WITH_RANGE:
        body = "U(t)" if _WITH_RANGE[name] == "e" else "B(t) <= 1"
        found = f"it takes a range, as in {name}(lo <= t <= hi: {body})"
    if name != name.lower() and name.lower() in _WORDS:
        found = f"write {name.lower()} in small letters"
    return found and f" {found[0].upper()}{found[1:]}."


def for_unexpected(found: str, before: str, after: str) -> str:
    """Advice for the text at which the parser stopped. `after` starts with what it found."""
    text = before + after
    previous = (re.findall(r"(\w+)\s*$", before) or [""])[0]
    if parts := re.fullmatch(r"\s*if\b(.+?),?\s+then\b(.+)", text, re.DOTALL):
        if " else " in parts[2]:
            then, otherwise = parts[2].split(" else ", 1)
            return f"write {then.strip()} if {parts[1].strip()} else {otherwise.strip()}"
        return f"write ({parts[1].strip()}) implies ({parts[2].strip()})"
    if re.search(r"\bif\b.+\bthen\b", text):
        return "write p implies q in place of if p then q"
    for word in (found, previous):
        if word != word.lower() and word.lower() in _WORDS:
            return f"write {word.lower()} in small letters"
    if found == "=" and re.fullmatch(rf"\s*{_NAME}\s*\(\s*l\s*(,\s*t\s*)?\)\s*", before):
        return f"a key takes only the right-hand side, {after[1:].strip()}; to compare, write =="
    if re.match(r"_\s*\{?\+", after):
        return _FOR_SIGN["⁺"]
    if found == ">" and before.endswith("-"):
        return _FOR_SIGN["→"]
    if previous == "in" or before.rstrip().endswith("∈"):
        return "an interval has two ends, as in [0, 1] or (-oo, oo); for groups write group(g)"
    if found in (",", ":") and (advice := _for_list(before, after)):
        return advice
    return _FOR_SIGN.get(found, "")


def _for_list(before: str, after: str) -> str:
    if calls := [x for x in _open_calls(before) if x in ("Piecewise", "integral", *_FOR_NAME)]:
        return _FOR_NAME.get(calls[-1], _FOR_NAME["integrate"])
    if _open_calls(before)[-2:] == ["sum", ""]:
        return _FOR_SIGN["∑"]
    if shared := re.fullmatch(rf"\s*((?:{_NAME}\s*,\s*)+{_NAME})\s*([<>≤≥].*)", before + after):
        return f"give each name its own range: {each_in_range(shared[1].split(','), shared[2])}"
    return ""


def each_in_range(names: list[str], bound: str) -> str:
    return ", ".join(f'"{name.strip()} {bound.strip()}"' for name in names)


def _open_calls(text: str) -> list[str]:
    """The names before the brackets that the text leaves open, outermost first."""
    names: list[str] = []
    for name, bracket in re.findall(r"(\w*)([()])", text):
        names = [*names, name] if bracket == "(" else names[:-1]
    return names
