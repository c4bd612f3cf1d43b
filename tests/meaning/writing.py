"""Parsed formulas back to text, with the fewest brackets that the manual's precedence allows."""

from dataclasses import fields, replace
from functools import lru_cache

from verify._language import parser
from verify._language.syntax import (
    Bounded,
    Call,
    Chain,
    Conditional,
    Logic,
    Name,
    Negative,
    Number,
    Power,
    Product,
    Quantifier,
    Sum,
    Syntax,
)

parse = lru_cache(4096)(parser.parse)
parse_definition = lru_cache(4096)(parser.parse_definition)

_LEVELS = {"iff": 1, "implies": 2, "or": 3, "and": 4, "not": 5, Chain: 6, Sum: 7, Product: 8}
_SIGNED, _POWER, _ATOM = 9, 10, 11


def written(node, at_least=0):
    level, text = _written(node)
    return text if level >= at_least else f"({text})"


def _listed(nodes):
    return ", ".join(written(each, 1) for each in nodes)


def _written(node):
    match node:
        case Number():
            return _ATOM, node.text
        case Name():
            return _ATOM, node.name
        case Call():
            primes = "'" * node.primes
            given = f" | {written(node.given)}" if node.given else ""
            return _ATOM, f"{node.name}{primes}({', '.join(map(written, node.arguments))}{given})"
        case Chain(_, (low, x, high), (first, second), True):
            ends = "[" if first == "<=" else "(", "]" if second == "<=" else ")"
            member = f"{written(x, _LEVELS[Sum])} in {ends[0]}{_listed((low, high))}{ends[1]}"
            return _LEVELS[Chain], member
        case Bounded():
            return _ATOM, f"{node.name}({_listed(node.ranges)}: {written(node.body)})"
        case Quantifier():
            return 0, f"{node.name} {_listed(node.ranges)}: {written(node.body)}"
        case Conditional():
            then, test = written(node.then, 1), written(node.test, 1)
            return 0, f"{then} if {test} else {written(node.otherwise)}"
        case Negative():
            return _SIGNED, f"-{written(node.operand, _SIGNED)}"
        case Power():
            return _POWER, f"{written(node.base, _ATOM)}^{written(node.exponent, _SIGNED)}"
        case Logic(_, "not", (part,)):
            return _LEVELS["not"], f"not {written(part, _LEVELS['not'])}"
        case Logic(_, word, parts):
            level = _LEVELS[word]
            return level, f" {word} ".join(written(each, level + 1) for each in parts)
    level, gap = _LEVELS[type(node)], "" if isinstance(node, Product) else " "
    first, *rest = (written(each, level + 1) for each in node.operands)
    pairs = zip(node.operators, rest, strict=True)
    return level, first + "".join(f"{gap}{sign}{gap}{each}" for sign, each in pairs)


def with_parts(node, change):
    """The node with `change` applied to each of its parts."""

    def changed(value):
        if isinstance(value, tuple):
            return tuple(map(changed, value))
        return change(value) if isinstance(value, Syntax) else value

    return replace(node, **{x.name: changed(getattr(node, x.name)) for x in fields(node)})


def substituted(node, nodes):
    """The node with each name that `nodes` has replaced."""
    if isinstance(node, Name):
        return nodes.get(node.name, node)
    return with_parts(node, lambda each: substituted(each, nodes))


def calling(node, name, function):
    """The node with each call of `name` made a call of `function`."""
    node = with_parts(node, lambda each: calling(each, name, function))
    return replace(node, name=function) if isinstance(node, Call) and node.name == name else node
