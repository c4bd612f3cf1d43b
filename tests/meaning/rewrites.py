"""Other ways to write a claim that say the same. Each takes a file's keys and gives new ones."""

import re
from dataclasses import replace

from tests.meaning.writing import parse, parse_definition, substituted, with_parts, written
from verify._language.syntax import (
    Bounded,
    Call,
    Chain,
    Conditional,
    Logic,
    Name,
    Negative,
    Quantifier,
    names,
)

_MEAN = re.compile(r"[EP](_pos|_neg)?(_[ab])?")
_STATEMENTS = ("assume", "conclude")
_MIRROR = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_OF_TWO = r"\b(G|disadvantaged_in_features|\w+_order_dominance|\w+_order|same)\b"


def _texts(value, change):
    if isinstance(value, dict):
        return {key: _texts(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [_texts(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def _statements(document, change):
    def changed(text):
        return written(change(parse(text)))

    return document | {x: _texts(document[x], changed) for x in _STATEMENTS if x in document}


def _bodies(change):
    """A rewrite of every node in a statement, from the leaves up, that leaves ranges alone."""

    def visit(node):
        ranges = {"ranges": node.ranges} if hasattr(node, "ranges") else {}
        return change(replace(with_parts(node, visit), **ranges))

    return lambda document: _statements(document, visit)


def _keys(document, key, template):
    """The document with each formula under `key`, a group's too, put into a template."""

    def changed(keys):
        return keys | {key: template.format(keys[key])} if keys.get(key, "any") != "any" else keys

    return changed(document) | {x: changed(document[x]) for x in "ab" if x in document}


def renamed(document):
    new = {"u": "eps", "z": "u", "w": "λ", "phi": "psi", "C": "Charge", "K": "M", "fine": "ok"}
    found = _texts(document, lambda x: re.sub(r"\b[^\W_]+", lambda w: new.get(w[0], w[0]), x))
    return found | ({"domains": {"psi": found["domains"]["phi"]}} if "domains" in found else {})


def groups_swapped(document):
    if "a" not in document or re.search(_OF_TWO, str(document)):
        return document
    other = {"_a": "_b", "_b": "_a"}
    found = _texts(document, lambda text: re.sub(r"_[ab]\b", lambda x: other[x[0]], text))
    return found | {"a": found["b"], "b": found["a"]}


def inlined(document):
    """Outside means, where `c` is the person's, and where no variable would be captured."""
    texts = [*document.get("define", ()), "B(h) = E_pos(c(l, h))", "F(h) = P_pos(l <= h)"]
    texts = texts[:-2] if "features" in document else texts
    own = {each.name: each for each in map(parse_definition, texts)}

    def visit(node):
        if isinstance(node, Call) and (_MEAN.fullmatch(node.name) or node.primes):
            return node
        if isinstance(node, Call | Name) and (found := own.get(node.name)):
            arguments = getattr(node, "arguments", ())
            is_plain = not re.search(r":|integral|diff", written(found.body))
            is_plain &= all(isinstance(x, Name) or not any(names(x)) for x in arguments)
            if is_plain and len(arguments) == len(found.arguments):
                return substituted(found.body, dict(zip(found.arguments, arguments, strict=True)))
        return with_parts(node, visit)

    return _statements(document, visit)


def _moved(node):
    if not isinstance(node, Chain) or node.operators[1:]:
        return node
    left, right = (written(each, 8) for each in node.operands)
    if set(names(node.operands[1])) <= {"alpha", "p", "k"} and "/" not in right:
        return parse(f"{left} - {right} {node.operators[0]} 0")
    return parse(f"1 - {left} {_MIRROR[node.operators[0]]} 1 - {right}")


def _mirrored(node):
    if not isinstance(node, Chain):
        return node
    return Chain(0, node.operands[::-1], tuple(_MIRROR[each] for each in node.operators[::-1]))


def _nested(node):
    match node:
        case Conditional(_, then, Logic(_, "and", (one, other)), otherwise):
            return Conditional(0, Conditional(0, then, other, otherwise), one, otherwise)
        case Conditional(_, then, test, otherwise):
            return Conditional(0, node, test, otherwise)
        case Quantifier(_, word, (Chain(_, (low, x, z, high), (one, two, three)),), body):
            inner = Quantifier(0, word, (Chain(0, (x, z, high), (two, three)),), body)
            return Quantifier(0, word, (Chain(0, (low, x, high), (one, two)),), inner)
    return node


def _dual(node):
    match node:
        case Quantifier(_, word, ranges, body):
            other = "exists" if word == "forall" else "forall"
            return Logic(0, "not", (Quantifier(0, other, ranges, Logic(0, "not", (body,))),))
        case Bounded(_, "maximum" | "minimum" as word, ranges, body):
            other = "minimum" if word == "maximum" else "maximum"
            return Negative(0, Bounded(0, other, ranges, Negative(0, body)))
        case Logic(_, "implies", (one, other)):
            return Logic(0, "or", (Logic(0, "not", (one,)), other))
        case Conditional(_, then, test, otherwise):
            return Conditional(0, otherwise, Logic(0, "not", (test,)), then)
    return node


def _spelt_out(node):
    match node:
        case Call(_, name, (test,)) if name[0] == "P" and _MEAN.fullmatch(name):
            return parse(f"E{name[1:]}(1 if {written(test, 1)} else 0)")
        case Call(_, name, (Name(_, "t" | "u" | "z" as x),), 1):
            return parse(f"diff({name}({x}), {x})")
        case Quantifier(_, word, (Chain(_, (_, Name(_, x), _)) as limits,), body):
            joined = Logic(0, "implies" if word == "forall" else "and", (limits, body))
            return Quantifier(0, word, (parse(f"-oo < {x} < oo"),), joined)
    return node


def rate_respelt(document):
    if "data" in document or "features" in document:
        return document
    # A statement may call the rate at 0, where l/l would make it another function.
    is_called = re.search(
        r"\brate(_[ab])?\(", str([document.get(x) for x in (*_STATEMENTS, "define")])
    )
    factor = "(l + 1000)" if is_called else "l"
    return _keys({"rate": "l"} | document, "rate", f"({{}})*{factor}/{factor}")


def other_signs(document):
    signs = {"<=": "≤", ">=": "≥", "!=": "≠", "^": "**", "*": "×", " - ": " − ", "1/2 ": "0.5 "}
    pattern = r"<=|>=|!=|\^|\*| - |(?<= )1/2 "
    changed = _texts(document, lambda text: re.sub(pattern, lambda x: signs[x[0]], text))
    return document | {x: changed[x] for x in (*_STATEMENTS, "cost", "define") if x in document}


def unused_parts(document):
    spare = [*document.get("define", ()), "spare(x) = U(x) + 1"]
    functions = [*document.get("functions", ()), "idle(x) = x^3"]
    return {"benefit": 1} | document | {"define": spare, "functions": functions}


REWRITES = {
    "renaming": renamed,
    "swapping the groups": groups_swapped,
    "inlining a definition": inlined,
    "moving terms across a comparison": _bodies(_moved),
    "mirroring a comparison": _bodies(_mirrored),
    "nesting a guard": _bodies(_nested),
    "taking duals": _bodies(_dual),
    "spelling out a share, a slope or a range": _bodies(_spelt_out),
    "respelling a rate": rate_respelt,
    "respelling a cost": lambda document: _keys(document, "cost", "2*({})/2 + 0*t"),
    "respelling a cost with pi": lambda document: _keys(document, "cost", "pi*({})/pi"),
    "using other signs": other_signs,
    "giving unused parts": unused_parts,
}
