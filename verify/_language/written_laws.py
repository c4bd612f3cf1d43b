"""A law as it is written, such as `1/2*Atom(1) + 1/2*Beta(2, 2)`, to a `Mixture`."""

from collections.abc import Iterator

from verify._core.build import ONE, L, div, mul, neg
from verify._core.errors import suggestion
from verify._core.laws import LAWS, Cdf, Density, Shape
from verify._core.model import (
    Mixture,
)
from verify._core.terms import Term
from verify._language import lower, syntax
from verify._language.scope import Scope
from verify._language.syntax import Syntax

_WRITTEN = (f"{name}({', '.join(kind.__match_args__)})" for name, kind in LAWS.items())
_USAGE = f"{', '.join(_WRITTEN)} or a mixture of them"


def mixture(scope: Scope, node: Syntax, variable: str = L.name) -> Mixture:
    """A law as it is written. A formula in it may have `variable` in place of `l`."""
    return Mixture(tuple((w, _shape(scope, x, variable)) for w, x in _weighted(scope, node, ONE)))


def _weighted(scope: Scope, node: Syntax, weight: Term) -> Iterator[tuple[Term, syntax.Call]]:
    match node:
        case syntax.Call(_, name) if name in LAWS and not node.primes and not node.given:
            yield weight, node
        case syntax.Sum(_, operands, operators):
            for sign, operand in zip(["+", *operators], operands, strict=True):
                yield from _weighted(scope, operand, weight if sign == "+" else neg(weight))
        case syntax.Product(_, operands, operators):
            factors = list(zip(["*", *operators], operands, strict=True))
            laws = [each for each in factors if _laws_in(each[1])]
            if len(laws) > 1:
                # In a weight, a claim's own name hides a law's.
                laws = [each for each in laws if not all(map(scope.setting.own, _laws_in(each[1])))]
            if len(laws) != 1 or laws[0][0] != "*":
                raise _not_a_law(scope, node)
            for operator, operand in factors:
                if operand is not laws[0][1]:
                    weight = (mul if operator == "*" else div)(weight, lower.term(scope, operand))
            yield from _weighted(scope, laws[0][1], weight)
        case _:
            raise _not_a_law(scope, node)


def _laws_in(node: Syntax) -> set[str]:
    return LAWS.keys() & syntax.names(node)


def _not_a_law(scope: Scope, node: Syntax) -> Exception:
    unknown = (name for name in syntax.names(node) if name not in LAWS)
    advice = next(filter(None, (suggestion(name, [*LAWS, "any", "same"]) for name in unknown)), "")
    return scope.error(f"a law is {_USAGE}.{advice}", node)


def _shape(scope: Scope, node: syntax.Call, variable: str) -> Shape:
    kind = LAWS[node.name]
    if len(node.arguments) != len(kind.__match_args__):
        raise scope.error(f"{node.name} has the wrong number of arguments: a law is {_USAGE}", node)
    # A trait's law can't depend on the score, so l may stand for the trait only if it alone does.
    name = variable if variable in syntax.names(node) else L.name
    inner = scope.let({name: L}) if kind in (Density, Cdf) else scope
    return kind(*(lower.term(inner, each) for each in node.arguments))
