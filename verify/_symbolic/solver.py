"""Signs from z3. Each function or power is a new variable, tied to the rest by what is true of it.

So `unsat` carries over to the real functions, while `sat` means nothing. Each unsatisfiable query
is kept, in SMT-LIB, for a second solver.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

import sympy as sp

from verify._core import terms
from verify._core.build import sub
from verify._core.functions import X, Y
from verify._core.tree import walk
from verify._semantics.budget import Unsupported
from verify._symbolic.bridge import RECORDS, Expr, to_sympy
from verify._symbolic.constants import enclosure
from verify._symbolic.facts import ANY, NEGATIVE, POSITIVE, ZERO, Fact, Signs, relevant
from verify._symbolic.normal import length
from verify._symbolic.region import Effort

_RESOURCE_LIMIT = 150_000
_RESOURCES_A_STEP = 1500
_NODES_A_STEP = 10
# z3 doesn't count its work on algebraic numbers, so long questions are not put to it.
_LONGEST, _LONGEST_ALGEBRAIC = 200, 1200
_BACKSTOP_MILLISECONDS = 20_000
_HIGHEST_POWER = 64
_RELATIONS = {(-1,): "<", (-1, 0): "<=", (0,): "=", (0, 1): ">=", (1,): ">", (-1, 1): "distinct"}
_COMPARISONS = {"==": "=", "!=": "distinct"}


def possible_signs(expr: Expr, facts: Sequence[Fact], effort: Effort) -> Signs:
    """The signs that the solver can't rule out."""
    facts = relevant(expr.free_symbols, facts)
    exprs = [expr, *(fact for fact, _ in facts)]
    size, algebraic = sum(map(length, exprs)), all(each.is_rational_function() for each in exprs)
    if size > (_LONGEST_ALGEBRAIC if algebraic else _LONGEST):
        return ANY
    effort.spend(size // _NODES_A_STEP)
    signs = ANY
    for sign in (NEGATIVE, POSITIVE, ZERO):
        if sign == ZERO and signs in (ANY, ZERO):
            break
        query = _Query([*facts, (expr, sign)]).text
        answer = str(_run(query, effort)[0])
        if answer == "unknown":
            break
        if answer == "unsat":
            effort.queries[query] = None
            signs -= sign
    return signs


def guess(facts: Sequence[Fact], effort: Effort) -> dict[Expr, Fraction] | None:
    """Values of the variables that may well meet the facts."""
    query = _Query(facts)
    answer, solver = _run(query.text, effort)
    if str(answer) != "sat":
        return None
    model = solver.model()
    found = {each.name(): model[each] for each in model.decls() if each.arity() == 0}
    return {
        atom: (value.approx(12) if hasattr(value, "approx") else value).as_fraction()
        for atom, name in query.names.items()
        if atom.is_Symbol and (value := found.get(name)) is not None
    }


def _run(query: str, effort: Effort) -> tuple[Any, Any]:
    import z3

    solver = z3.Tactic("qfnra-nlsat", ctx=effort.solver_context).solver()
    solver.set("rlimit", _RESOURCE_LIMIT)
    solver.set("timeout", _BACKSTOP_MILLISECONDS)
    solver.from_string(query)
    answer = solver.check()
    effort.spend(_RESOURCE_LIMIT // _RESOURCES_A_STEP if answer == z3.unknown else 2)
    return answer, solver


class _Query:
    def __init__(self, facts: Sequence[Fact]) -> None:
        self.names: dict[Expr, str] = {}
        self._claims: list[str] = []
        for expr, signs in facts:
            self._claims.append(f"({_RELATIONS[tuple(sorted(signs))]} {self._term(expr)} 0)")
        varying = [atom for atom in self.names if atom.free_symbols and not atom.is_Symbol]
        for pair in combinations(varying, 2):
            self._claims += self._order(*pair)
        lines = [
            "(set-logic QF_NRA)",
            *(f"(declare-const {name} Real)" for name in self.names.values()),
            *(f"(assert {claim})" for claim in self._claims),
            "(check-sat)",
        ]
        self.text = "\n".join(lines) + "\n"

    def _term(self, expr: Expr) -> str:
        if expr.is_Rational:
            return _number(Fraction(expr.p, expr.q))
        if expr.is_Add or expr.is_Mul:
            return f"({'+' if expr.is_Add else '*'} {' '.join(map(self._term, expr.args))})"
        if expr.is_Pow and expr.exp.is_Integer and 1 < abs(expr.exp) <= _HIGHEST_POWER:
            base = expr.base if expr.exp > 0 else sp.Pow(expr.base, -1, evaluate=False)
            return _power(self._term(base), abs(int(expr.exp)))
        if expr not in self.names:
            name = self.names[expr] = f"x{len(self.names)}"
            self._claims += list(self._properties(expr, name))
        return self.names[expr]

    def _properties(self, atom: Expr, v: str) -> Iterator[str]:
        if atom.is_Pow and atom.exp == -1:
            yield f"(= (* {v} {self._term(atom.base)}) 1)"
        elif atom.is_Pow and not atom.exp.is_Integer:
            yield from self._of_power(atom, v)
        elif not atom.free_symbols:
            yield from _bounds(atom, v)
        elif atom.func in RECORDS:
            # A fact with a quotient would bring one more variable.
            for fact in RECORDS[atom.func].facts:
                if not any(isinstance(part, terms.Div) for part in walk(fact)):
                    yield self._fact(fact, {X.name: atom.args[0], Y.name: atom})

    def _fact(self, fact: terms.Statement, values: dict[str, Expr]) -> str:
        match fact:
            case terms.Compare(relation, left, right):
                gap = self._term(to_sympy(sub(left, right), values))
                return f"({_COMPARISONS.get(relation, relation)} {gap} 0)"
            case terms.And(parts):
                return f"(and {' '.join(self._fact(part, values) for part in parts)})"
            case terms.Implies(premise, consequence):
                return f"(=> {self._fact(premise, values)} {self._fact(consequence, values)})"
        raise Unsupported("a fact about a function is not an inequality")

    def _of_power(self, atom: Expr, v: str) -> Iterator[str]:
        base, n = self._term(atom.base), atom.exp
        yield f"(and (> {v} 0) (> {base} 0))"
        if n.is_Rational and n.q <= 4 and abs(n.p) <= 8:
            yield f"(= {_power(v, n.q)} {self._term(sp.Pow(atom.base, n.p))})"
        elif not atom.free_symbols:
            yield from _bounds(atom, v)
        else:
            yield _alike(f"(- {v} 1)", f"(* (- {base} 1) {self._term(n)})")
            yield _alike(f"(- {v} {base})", f"(* (- {base} 1) (- {self._term(n)} 1))")

    def _order(self, f: Expr, g: Expr) -> Iterator[str]:
        """Two values of one increasing function lie in the order of their arguments."""
        gap = f"(- {self.names[f]} {self.names[g]})"
        if f.func is g.func and f.func in RECORDS and RECORDS[f.func].increasing:
            yield _alike(gap, self._term(f.args[0] - g.args[0]))
        elif f.is_Pow and g.is_Pow and not (f.exp.is_Integer or g.exp.is_Integer):
            if f.exp == g.exp:
                yield _alike(gap, self._term((f.base - g.base) * f.exp))
            elif f.base == g.base:
                yield _alike(gap, self._term((f.base - 1) * (f.exp - g.exp)))


def _bounds(constant: Expr, v: str) -> Iterator[str]:
    if ends := enclosure(constant):
        yield f"(and (<= {_number(ends[0])} {v}) (<= {v} {_number(ends[1])}))"


def _alike(a: str, b: str) -> str:
    return f"(and (= (> {a} 0) (> {b} 0)) (= (< {a} 0) (< {b} 0)))"


def _power(base: str, n: int) -> str:
    return f"(* {' '.join([base] * n)})"


def _number(value: Fraction) -> str:
    top = str(value.numerator) if value >= 0 else f"(- {-value.numerator})"
    return top if value.denominator == 1 else f"(/ {top} {value.denominator})"
