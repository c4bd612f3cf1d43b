"""Refute polynomial constraints by a weighted sum of their products, which a linear program finds.

The solver sees each product as an unknown number. It proposes a way for the facts to hold, a
`combination` rules that way out, and so on until none is left.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product
from math import lcm

import z3
from flint import fmpq_mpoly, fmpz_mat

from verify._core import terms
from verify._core.build import ONE, ZERO, add, mul, neg, num, sub
from verify._core.terms import Compare, Cost, Div, If, Mul, Node, Num, Statement, Term
from verify._core.tree import binding, children
from verify._prove.finder.saturation import Fact
from verify._prove.kernel import rules
from verify._prove.kernel.algebra import Field, operands
from verify._prove.kernel.checker import Use
from verify._prove.kernel.context import Context, MisuseError
from verify._prove.kernel.encoding import Encoder, Extended
from verify._prove.kernel.notation import finite
from verify._prove.kernel.rules.arithmetic import Summand
from verify._prove.kernel.solver import general

_MOST_ROUNDS, _STEPS = 40, 300_000
_MOST_FACTORS, _MOST_SMALL, _LONGEST_FACTOR = 70, 14, 60


class _LinearEncoder(Encoder):
    def _term(self, node: Term) -> Extended:
        found = super()._term(node)
        match node:
            case Mul((Num() as number, _, _, *_)):
                rest = self.term(Mul(node.factors[1:]))
                return found._replace(real=f"(* {self.term(number).real} {rest.real})")
            case Mul((Num(), _)):
                return found
            case Mul() | Div():
                return found._replace(real=self._symbol(node, "product", 0, "Real"))
        return found


class _Cases:
    """The ways in which the facts may hold, if nothing is known of products."""

    def __init__(self, context: Context) -> None:
        self._encoder, self._solver = _LinearEncoder(context), general(_STEPS)
        self._marks: dict[Statement, str] = {}
        self._sent, self._waiting = 0, list[str]()
        self._truths: dict[str, bool] = {}
        self._watched: set[Node] = set()

    def add(self, statement: Statement, *, is_lemma: bool = False) -> None:
        self._waiting.append(f"(assert {self._encoder.statement(statement)})")
        if not is_lemma:
            self._watch(statement)

    def _watch(self, node: Node) -> None:
        """Give a name to each truth that `literals` will ask for."""
        if node in self._watched:
            return
        self._watched.add(node)
        asked = [node] if isinstance(node, Statement) else [finite(node)] * (operands(node) is None)
        match node:
            case Compare("==" | "!=" | "<=", left, right):
                asked.append(Compare("<", left, right))
            case terms.Min(left, right) | terms.Max(left, right) | Cost(_, left, right):
                asked.append(Compare("<", left, right))
            case terms.Call("abs", inner) | Div(_, inner) | terms.Pow(inner, _):
                asked += [Compare("<", ZERO, inner), Compare("<", inner, ZERO)]
        for each in (each for each in asked if each not in self._marks):
            name = self._marks[each] = f"mark{len(self._marks)}"
            encoded = self._encoder.statement(each)
            self._waiting.append(f"(declare-const {name} Bool)(assert (= {name} {encoded}))")
        for part in () if binding(node)[0] else children(node):
            self._watch(part)

    def next(self) -> z3.CheckSatResult:
        lines, self._sent = self._encoder.lines[self._sent :], len(self._encoder.lines)
        self._solver.from_string("\n".join([*lines, *self._waiting]))
        self._waiting, self._truths = [], {}
        if (answer := self._solver.check()) == z3.sat:
            self._model = self._solver.model()
        return answer

    def holds(self, statement: Statement) -> bool:
        if (name := self._marks[statement]) not in self._truths:
            self._truths[name] = z3.is_true(self._model[z3.Bool(name, self._solver.ctx)])
        return self._truths[name]

    def literals(self, statement: Statement) -> Iterator[Compare]:
        """Comparisons of finite terms that give the statement its truth value in this case."""
        truth = self.holds(statement)
        match statement:
            case Compare(relation, left, right) if self._is_regular(left) and self._is_regular(
                right
            ):
                if relation in ("<", "<="):
                    flipped = Compare("<=" if relation == "<" else "<", right, left)
                    yield statement if truth else flipped
                elif truth == (relation == "=="):
                    yield Compare("==", left, right)
                else:
                    below = Compare("<", left, right)
                    yield below if self.holds(below) else Compare("<", right, left)
                yield from (each for side in (left, right) for each in self._branches(side))
            case terms.And(parts) | terms.Or(parts):
                agreeing = [each for each in parts if self.holds(each) == truth]
                is_joint = isinstance(statement, terms.And) == truth
                yield from (
                    x for each in agreeing[: None if is_joint else 1] for x in self.literals(each)
                )
            case terms.Implies(premise, consequence):
                yield from self.literals(premise)
                yield from self.literals(consequence) if self.holds(premise) else ()
            case terms.Not() | terms.Iff():
                parts = tuple(each for each in children(statement) if isinstance(each, Statement))
                yield from (x for each in parts for x in self.literals(each))

    def _is_regular(self, term: Term) -> bool:
        if (parts := operands(term)) is None:
            return self.holds(finite(term))
        is_quotient = isinstance(term, Div) or (
            isinstance(term, terms.Pow) and isinstance(n := term.exponent, Num) and n.value < 0
        )
        return all(map(self._is_regular, parts)) and (not is_quotient or bool(self.sign(parts[-1])))

    def sign(self, divisor: Term) -> Compare | None:
        ways = Compare("<", ZERO, divisor), Compare("<", divisor, ZERO)
        return next(filter(self.holds, ways), None)

    def _branches(self, term: Term) -> Iterator[Compare]:
        """The branch that each atom takes, and why."""
        if (parts := operands(term)) is not None:
            yield from (each for part in parts for each in self._branches(part))
            return
        match term:
            case If(test, then, otherwise):
                taken = then if self.holds(test) else otherwise
            case terms.Min(left, right) | terms.Max(left, right):
                test = Compare("<", left, right)
                taken = left if self.holds(test) == isinstance(term, terms.Min) else right
            case terms.Call("abs", inner):
                test = Compare("<", inner, ZERO)
                taken = neg(inner) if self.holds(test) else inner
            case Cost(_, l, t) if not self.holds(test := Compare("<", l, t)):
                taken = ZERO
            case _:
                return
        if isinstance(term, terms.Call) or self._is_regular(taken):
            yield Compare("==", term, taken)
            yield from self.literals(test)
            yield from self._branches(taken)


def products(context: Context, facts: Sequence[Fact]) -> list[Fact] | None:
    """Further facts, with which the solver needs only linear arithmetic to find a contradiction."""
    cases, found = _Cases(context), list[Fact]()
    for fact in facts:
        cases.add(fact.statement)
    for _ in range(_MOST_ROUNDS):
        if (answer := cases.next()) != z3.sat:
            return found if answer == z3.unsat else None
        literals = [*dict.fromkeys(x for fact in facts for x in cases.literals(fact.statement))]
        if not (arguments := _System(literals, cases).certificate()):
            return None
        statement = rules.combination(context, *arguments)
        if any(each.statement == statement for each in found):
            return None
        found.append(Fact(statement, Use("combination", arguments)))
        cases.add(statement, is_lemma=True)
    return None


@dataclass(frozen=True)
class _Column:
    """A polynomial that is the product of some gaps and of a factor, which is squared unless one of
    them is an equation's."""

    polynomial: fmpq_mpoly
    comparisons: tuple[Compare, ...] = ()
    factor: Term = ONE

    def __mul__(self, other: "_Column") -> "_Column":
        joined = (*self.comparisons, *other.comparisons)
        return _Column(self.polynomial * other.polynomial, joined, mul(self.factor, other.factor))

    def summand(self, weight: Fraction) -> Summand:
        return num(weight), self.factor, self.comparisons

    @property
    def is_zero(self) -> bool:
        return any(each.relation == "==" for each in self.comparisons)

    @property
    def is_positive(self) -> bool:
        return self.factor == ONE and all(each.relation == "<" for each in self.comparisons)

    @property
    def is_trivial(self) -> bool:
        if self.polynomial.is_zero():
            return not self.is_positive
        is_constant = self.polynomial.is_constant() and not self.is_zero
        return bool(is_constant and self.polynomial.leading_coefficient() > 0)


def _up_to_scale(polynomial: fmpq_mpoly) -> str:
    return str(polynomial / (abs(polynomial.leading_coefficient()) or 1))


class _System:
    def __init__(self, literals: Sequence[Compare], cases: _Cases) -> None:
        self.field = field = Field(side for each in literals for side in (each.left, each.right))
        self.solved: list[tuple[Compare, Term]] = []
        self._solve([each for each in literals if each.relation == "=="])
        while True:
            self.signs: list[_Column] = []
            for sign in filter(None, map(cases.sign, field.divisors)):
                self.signs += self._cleared(sign)
            self.columns = self._distinct(literals)
            if not self._solve(self._squeezed()):
                break

    def _solve(self, equations: Sequence[Compare]) -> bool:
        count = len(self.solved)
        for equation in equations:
            with suppress(MisuseError):
                self._eliminate(equation)
        return len(self.solved) > count

    def _distinct(self, literals: Sequence[Compare]) -> list[_Column]:
        """The constraints that say something, each once."""
        found: dict[tuple[str, bool], _Column] = {}
        for column in (*self.signs, *(x for each in literals for x in self._cleared(each))):
            key = _up_to_scale(column.polynomial), column.is_zero
            if not column.is_trivial and (key not in found or column.is_positive):
                found[key] = column
        return list(found.values())

    def _squeezed(self) -> list[Compare]:
        """The equations that two opposite linear inequalities amount to."""
        weak = {
            _up_to_scale(each.polynomial): each
            for each in self.columns
            if each.polynomial.total_degree() == 1
            and [x.relation for x in each.comparisons] == ["<="]
        }
        pairs = (each for each in weak.values() if _up_to_scale(-each.polynomial) in weak)
        return [replace(each.comparisons[0], relation="==") for each in pairs]

    def _eliminate(self, equation: Compare) -> None:
        """Solve for the left side if that is an atom, and else for the largest one."""
        field, gap = self.field, self.field.gap(equation)
        linear = [
            x for x, degree in zip(field.atoms, gap.top.degrees(), strict=False) if degree == 1
        ]
        for atom in sorted(linear, key=lambda x: (x != equation.left, isinstance(x, terms.Var))):
            if field.solution(equation, atom):
                field.solve(equation, atom)
                self.solved.append((equation, atom))
                return

    def _cleared(self, comparison: Compare) -> list[_Column]:
        """The gap times the divisors, whose signs are known, that rid it of its denominator."""
        try:
            gap = self.field.gap(comparison)
        except MisuseError:
            return []
        top, bottom, factors = gap.top, gap.bottom, [comparison]
        while not bottom.is_constant():
            shares = (
                (each, each.polynomial.gcd(bottom))
                for each in self.signs
                if not each.polynomial.is_zero()
            )
            sign, common = next((x for x in shares if not x[1].is_constant()), (None, bottom))
            if sign is None:
                return []
            top, bottom = top * (sign.polynomial / common), bottom / common
            factors += sign.comparisons
        return [_Column(top / bottom, tuple(factors))]

    def certificate(self) -> tuple[tuple[tuple[Compare, Term], ...], tuple[Summand, ...]] | None:
        columns = [_Column(self.field.one)]
        for more in self._degrees():
            columns += more
            if summands := _cancelling(columns):
                return self._needed(summands), summands
        return None

    def _needed(self, summands: Sequence[Summand]) -> tuple[tuple[Compare, Term], ...]:
        """The equations for the atoms that the summands have, directly or through one another."""

        def atoms(comparisons: Sequence[Compare]) -> set[Term]:
            return {*Field(x for each in comparisons for x in (each.left, each.right)).atoms}

        reached = atoms([x for _, _, comparisons in summands for x in comparisons])
        kept: list[Compare] = []
        while more := [each for each, atom in self.solved if atom in reached and each not in kept]:
            kept += more
            reached |= atoms(more)
        return tuple(pair for pair in self.solved if pair[0] in kept)

    def _degrees(self) -> Iterator[list[_Column]]:
        """The constraints, then products of two, then products with two small ones."""
        yield self.columns
        field, curved = self.field, set[int]()
        monomials = {each for column in self.columns for each in column.polynomial.monoms()}
        for monomial in (each for each in monomials if sum(each) > 1):
            curved.update(index for index, power in enumerate(monomial) if power)

        def is_involved(column: _Column) -> bool:
            own = {index for index, power in enumerate(column.polynomial.degrees()) if power > 0}
            return bool(own & curved) and len(column.polynomial) <= _LONGEST_FACTOR

        involved = sorted(filter(is_involved, self.columns), key=lambda each: len(each.polynomial))
        ordered = [each for each in involved if not each.is_zero][:_MOST_FACTORS]
        zeros = [each for each in involved if each.is_zero][:_MOST_SMALL]
        atoms = [_Column(field.ring.gen(i), (), field.atoms[i]) for i in sorted(curved)]
        roots = [(each.polynomial, each.factor) for each in atoms]
        for (x, first), (y, second) in combinations(roots.copy(), 2):
            if all(each.monoms()[0] in monomials for each in (x * x, x * y)):
                roots += [(x - y, sub(first, second)), (x + y, add(first, second))]
        squares = [_Column(root * root, (), term) for root, term in roots]
        pairs = [a * b for a, b in combinations_with_replacement(ordered, 2)]
        yield [*pairs, *squares, *(a * b for a, b in product(zeros, atoms))]
        small = [each for each in ordered if each.polynomial.total_degree() == 1][:_MOST_SMALL]
        twice = [*(a * b for a, b in combinations_with_replacement(small, 2)), *squares]
        seen = monomials.union(*(each.polynomial.monoms() for each in pairs))
        thrice = [a * b for a, b in product(ordered, twice)]
        thrice += (
            x * a * b
            for x in zeros
            for a, b in combinations_with_replacement(atoms[:_MOST_SMALL], 2)
        )
        yield [each for each in thrice if seen.issuperset(each.polynomial.monoms())]


def _cancelling(columns: Sequence[_Column]) -> tuple[Summand, ...] | None:
    """Weights that make the columns sum to 0, although one of them is positive."""
    from verify._extremal.simplex import cancellation  # numpy is slow to import

    rows = [each.polynomial.to_dict() for each in columns]
    weights = cancellation(
        [{monomial: float(number) for monomial, number in row.items()} for row in rows],
        costs=[1 + len(each.comparisons) for each in columns],
        signed=[not each.is_zero for each in columns],
        counted=[each.is_positive for each in columns],
    )
    support = [index for index, weight in enumerate(weights or ()) if abs(weight) > 1e-9]
    if not weights or not support:
        return None
    monomials = list(dict.fromkeys(each for index in support for each in rows[index])) or [()]
    scale = lcm(*(int(number.q) for index in support for number in rows[index].values()))
    table = [[int(rows[index].get(each, 0) * scale) for index in support] for each in monomials]
    basis, dimension = fmpz_mat(table).nullspace()
    exact = [int(basis[row, 0]) for row in range(len(support))]
    unit = next(
        (x for x, index in zip(exact, support, strict=True) if columns[index].is_positive), 0
    )
    if dimension != 1 or not unit:
        return None
    found = [
        (columns[index], Fraction(x, unit)) for x, index in zip(exact, support, strict=True) if x
    ]
    if any(weight < 0 and not column.is_zero for column, weight in found):
        return None
    return tuple(column.summand(weight) for column, weight in found)
