"""An encoding in linear arithmetic, in which a product is an unknown with a few known laws.

It knows what a reader sees at a glance: a product's sign, its expansion, and that a factor of known
sign keeps or reverses an order. The solver answers quickly, and always in the same way. A law binds
only while a flag is set for each of its products, so those of other statements cost nothing.
"""

from fractions import Fraction
from functools import reduce

from verify._core.build import num
from verify._core.terms import Div, Mul, Num, Pow, Statement, Term
from verify._core.tree import walk
from verify._prove.kernel.algebra import Field, operands
from verify._prove.kernel.context import Context, MisuseError
from verify._prove.kernel.encoding import YES, Encoder, Extended, and_

_MOST_MONOMIALS, _MOST_COMPARED = 6, 30


class Linearised(Encoder):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._products: dict[tuple[str, str], str] = {}
        self._multiples: dict[str, list[tuple[str, str]]] = {}
        self._flags: dict[object, str] = {}

    def with_laws(self, statement: Statement) -> str:
        text = self.statement(statement)
        return and_(text, *(self._flags.get(each, YES) for each in walk(statement)))

    def _term(self, node: Term) -> Extended:
        match node:
            case Pow(base, Num(n)) if n > 0 and operands(node):
                return self._like(node, Mul((base,) * n.numerator))
            case Mul((Num(), _)):
                pass
            case Mul((Num() as weight, first, second, *rest)):
                return self._like(node, Mul((weight, Mul((first, second, *rest)))))
            case Mul((first, second, third, *rest)):
                return self._like(node, Mul((first, Mul((second, third, *rest)))))
            case Mul((first, second)) if not isinstance(first, Num):
                real = self._times(self.term(first).real, self.term(second).real)
                self._flags[node] = and_(self._flags[real], self._expanded(node, real))
                return super()._term(node)._replace(real=real)
            case Div(top, bottom):
                real, divisor = self._symbol(node, "quotient", 0, "Real"), self.term(bottom).real
                undone = self._times(real, divisor)
                law = f"(or (= {divisor} 0.0) (= {undone} {self.term(top).real}))"
                self._flags[node] = and_(self._flags[undone], law)
                return super()._term(node)._replace(real=real)
        return super()._term(node)

    def _like(self, node: Term, nested: Term) -> Extended:
        """A longer product is one of two factors, of which the second is a product."""
        found = self.term(nested)
        self._flags[node] = and_(*(self._flags.get(each, YES) for each in walk(nested)))
        return found

    def _times(self, *factors: str) -> str:
        x, y = sorted(factors)
        if (x, y) not in self._products:
            product = self._products[x, y] = self._symbol((x, y), "product", 0, "Real")
            self._flags[product] = self._symbol(product, "flag", 0, "Bool")
            for factor, other in dict.fromkeys([(x, y), (y, x)]):
                multiples = self._multiples.setdefault(factor, [])
                for earlier in [("0.0", "0.0"), ("1.0", factor), *multiples[-_MOST_COMPARED:]]:
                    self._compare(factor, (other, product), earlier)
                multiples.append((other, product))
        return self._products[x, y]

    def _compare(self, factor: str, first: tuple[str, str], second: tuple[str, str]) -> None:
        """The gap between two multiples of the factor, from that between their other factors."""
        (a, p), (b, q) = first, second
        level = f"(or (= {factor} 0.0) (and (<= {a} {b}) (<= {b} {a})))"
        laws = [f"(=> {level} (and (<= {p} {q}) (<= {q} {p})))"]
        for gap, scaled in ((f"(- {b} {a})", f"(- {q} {p})"), (f"(- {a} {b})", f"(- {p} {q})")):
            sides = (
                ("<", "0.0", "0.0"),
                (">", "0.0", "0.0"),
                ("<=", "1.0", gap),
                (">=", "1.0", gap),
            )
            each = (f"(=> ({r} {factor} {level}) ({r} {scaled} {to}))" for r, level, to in sides)
            laws.append(f"(=> (< 0.0 {gap}) {and_(*each)})")
        flags = and_(self._flags[p], self._flags.get(q, YES))
        self.lines.append(f"(assert (=> {flags} {and_(*laws)}))")

    def _expanded(self, node: Term, real: str) -> str:
        """That the product equals its sum of monomials, if that is short."""
        try:
            field = Field([node])
            polynomial = field.of(node).top
        except MisuseError:
            return YES
        if field.divisors or len(polynomial) > _MOST_MONOMIALS or polynomial.total_degree() > 2:
            return YES
        atoms, terms, flags = [self.term(each).real for each in field.atoms], [], []
        for degrees, weight in polynomial.terms():
            factors = [x for x, n in zip(atoms, degrees, strict=False) for _ in range(int(n))]
            monomial = reduce(self._times, factors) if factors else "1.0"
            terms.append(f"(* {self.term(num(Fraction(str(weight)))).real} {monomial})")
            flags.append(self._flags.get(monomial, YES))
        return and_(f"(= {real} (+ 0.0 {' '.join(terms)}))", *flags)
