"""Statements and expressions as LaTeX, in the order and with the names that they were written."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from verify._core import latex_notation as n
from verify._core.latex_notation import Level, Tex
from verify._language import syntax as s
from verify._language.parser import parse

_LEVELS = {"and": Level.AND, "or": Level.OR, "implies": Level.IMPLIES, "iff": Level.IFF}


def latex(text: str) -> str:
    return Typesetter().tex(parse(text)).latex


@dataclass(frozen=True)
class Typesetter:
    """`own` are a claim's own names, which get no special sign even if a built-in one has it."""

    own: Collection[str] = ()

    def tex(self, node: s.Syntax) -> Tex:
        match node:
            case s.Number(_, _, text):
                digits, _, exponent = text.lower().partition("e")
                if exponent:
                    return Tex(rf"{digits} \times 10^{{{int(exponent)}}}", Level.PRODUCT)
                return Tex(digits)
            case s.Name(_, name):
                return n.name(name)
            case s.Call():
                return self._call(node)
            case s.Bounded(_, "sup" | "inf" as kind, ranges, body):
                return n.bound(kind, self._each(ranges), self.tex(body))
            case s.Bounded(_, "sum", ranges, body):
                return n.series(self._each(ranges), None, self.tex(body))
            case s.Bounded(_, kind, ranges, body):
                return n.extremum(kind.removesuffix("imum"), self._each(ranges), self.tex(body))
            case s.Quantifier(_, kind, ranges, body):
                return n.quantified(kind, self._each(ranges), self.tex(body))
            case s.Negative(_, operand):
                return n.negative(self.tex(operand))
            case s.Sum(_, operands, signs) | s.Chain(_, operands, signs):
                first, *rest = self._each(operands)
                join = n.total if isinstance(node, s.Sum) else n.chain
                return join(first, zip(signs, rest, strict=True))
            case s.Product():
                return self._product(node)
            case s.Power(_, base, exponent):
                return n.power(self.tex(base), self.tex(exponent))
            case s.Logic(_, "not", parts):
                return n.negation(self.tex(parts[0]))
            case s.Logic(_, operator, parts):
                return n.connected(_LEVELS[operator], self._each(parts))
        rows = []
        while isinstance(node, s.Conditional):
            rows.append((self.tex(node.then), self.tex(node.test)))
            node = node.otherwise
        return n.cases(rows, self.tex(node))

    def _each(self, nodes: Sequence[s.Syntax]) -> list[Tex]:
        return [self.tex(node) for node in nodes]

    def _product(self, node: s.Product) -> Tex:
        """Each `/` puts all that came before it over the next operand."""
        first, *rest = self._each(node.operands)
        factors = [first]
        for operator, operand in zip(node.operators, rest, strict=True):
            if operator == "*":
                factors.append(operand)
            else:
                factors = [n.quotient(n.product(factors) if factors[1:] else factors[0], operand)]
        return n.product(factors) if factors[1:] else factors[0]

    def _call(self, node: s.Call) -> Tex:
        arguments = self._each(node.arguments)
        match node:
            case s.Call(_, name, _, primes) if name in self.own:
                return n.applied(n.name(name, primes).latex, arguments)
            case s.Call(_, "group", (s.Name(),)):
                return Tex(rf"\text{{group }} {arguments[0].latex}")
            case s.Call(_, "integral", (_, s.Name(_, variable), _, _)):
                return n.integral(arguments[0], variable, *arguments[2:])
            case s.Call(_, "iterate", (s.Name(), _, _)):
                function, start, times = arguments
                return n.applied(rf"{{{function.latex}}}^{{\circ {times.latex}}}", [start])
            case s.Call(_, "diff", (_, s.Name(_, variable))):
                return n.derivative(arguments[0], variable)
            case s.Call(_, "sum", (_, s.Name(), _, _)):
                body, index, first, last = arguments
                return n.series([n.chain(index, [("==", first)])], last, body)
            case s.Call(_, name, _, 0, given) if n.is_mean(name):
                return n.mean(name, n.conditioned(arguments, self.tex(given) if given else None))
        return n.call(node.name, arguments, node.primes)
