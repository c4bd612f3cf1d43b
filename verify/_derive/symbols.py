"""The symbols of one derivation, and what each of them stands for."""

from collections.abc import Iterable
from dataclasses import dataclass

import sympy as sp

from verify._core.claim import Claim
from verify._core.model import Table
from verify._core.names import PAIR, with_group
from verify._core.terms import Derivative, Term
from verify._core.tree import free, fresh, walk
from verify._derive.facts import facts_of, parameter_symbols
from verify._derive.sympy_extensions import OneSided
from verify._symbolic.bridge import Expr, symbol, to_sympy


@dataclass(frozen=True)
class Rewrite:
    """The result of applying a rule, and what it rests on.

    `roots` and `order` repeat those provisos that may fail on a whole range of points: that these
    roots exist, and that these comparisons hold.
    """

    rule: str
    result: Expr
    remark: str = ""
    assumptions: tuple[str, ...] = ()
    provisos: tuple[str, ...] = ()
    roots: tuple[Expr, ...] = ()
    order: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class SignedMeasure:
    """A weighted sum of distribution functions, each of a law or of its positives."""

    parts: tuple[tuple[Expr, str, bool], ...]

    @property
    def laws(self) -> tuple[str, ...]:
        return tuple(law for _, law, _ in self.parts)

    @property
    def mass(self) -> Expr:
        return sp.cancel(sum(weight for weight, _, _ in self.parts))


@dataclass(frozen=True)
class LevelCrossing:
    """The likelihood at which `cost`, the price of reaching one threshold, equals `level`."""

    cost: Expr
    level: Expr


class Symbols:
    """The symbol table of a derivation. Rules add to it, under names that the claim doesn't use."""

    def __init__(self, claim: Claim, term: Term) -> None:
        self.claim = claim
        self.term = term
        self.model = claim.model.substituted()
        self.facts = facts_of(claim)
        values = {name: to_sympy(value) for name, value in claim.model.values.items()}
        self.parameters = {**parameter_symbols(claim), **values}
        self.lo, self.hi = map(to_sympy, self.model.span.ends)
        # A table has people at the bottom of its span; other laws have none.
        self.includes_lo = any(isinstance(p.law, Table) for p in self.model.populations.values())
        varied = {each.variable for each in walk(term) if isinstance(each, Derivative)}
        self.variables = {self.symbol(n) for n in free(term) - set(claim.parameters) | varied}
        own = {
            with_group(name, group) for name in claim.names for group in ("", *PAIR, *claim.groups)
        }
        self._taken = {*own, *free(term), *varied}
        sign = {"nonnegative": True} if self.lo >= 0 else {"real": True}
        self.person = sp.Symbol(self.name("l"), **sign)
        self.jump, self.speed = symbol(self.name("x")), sp.Function(self.name("v"), real=True)
        self.measures: dict[Expr, SignedMeasure] = {}
        self.roots: dict[Expr, LevelCrossing] = {}
        self.opaque: dict[Term, Expr] = {}
        self.recognised: dict[Term, Expr] = {}
        # The variables in which the speed of a jump is taken.
        self.moving: set[Expr] = set()
        self.without_atom: set[Expr] = set()
        self.notation: dict[Expr, str] = {}
        self._cdfs: dict[object, Expr] = {}

    def name(self, wanted: str) -> str:
        self._taken.add(chosen := fresh(wanted, self._taken))
        return chosen

    def symbol(self, name: str) -> Expr:
        return self.parameters.get(name, symbol(name))

    def cdf(self, law: str, positives: bool) -> Expr:
        if (law, positives) not in self._cdfs:
            cdf = self._distribution(with_group("F" if positives else "F_all", law))
            self._cdfs[law, positives] = cdf
            self.measures[cdf] = SignedMeasure(((sp.S.One, law, positives),))
            people = "the positives" if positives else "everyone"
            group = f" in group {law}" if law else ""
            self.notation[cdf(self.person)] = f"the distribution function of {people}{group}"
        return self._cdfs[law, positives]

    def combined(self, name: str, parts: Iterable[tuple[Expr, Expr]], meaning: str) -> Expr:
        """A name for a weighted sum of distribution functions."""
        parts = tuple(parts)
        total = sp.Add(*(weight * cdf(self.person) for weight, cdf in parts))
        if total not in self._cdfs:
            self._cdfs[total] = combination = self._distribution(name)
            self.measures[combination] = SignedMeasure(
                tuple(
                    (weight * share, law, positives)
                    for weight, cdf in parts
                    for share, law, positives in self.measures[cdf].parts
                )
            )
            self.notation[sp.Eq(combination(self.person), total, evaluate=False)] = meaning
        return self._cdfs[total]

    def _distribution(self, name: str) -> Expr:
        return sp.Function(self.name(name), real=True, of_law=True)

    def up_to(self, cdf: Expr, point: Expr) -> Expr:
        """F(point), which counts an atom there."""
        if point == self.lo and not self.includes_lo:
            return sp.S.Zero
        return self.measures[cdf].mass if point == self.hi else cdf(point)

    def below(self, cdf: Expr, point: Expr) -> Expr:
        """F(point−), which leaves out an atom there."""
        if point == self.lo or point.is_infinite:
            return sp.S.Zero if point == self.lo else self.measures[cdf].mass
        return OneSided(cdf(self.person), self.person, point, "-")

    def is_below(self, expr: Expr) -> bool:
        """Whether the expression is some F(point−)."""
        return isinstance(expr, sp.Limit) and expr.args[0].func in self.measures
