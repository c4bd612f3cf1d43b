"""The least and the greatest value of an expression over a claim's models, with their evidence."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf
from typing import Literal, TypeAlias

from verify._core.build import TRUE, all_of, compare, implies, mul, num
from verify._core.claim import Claim, Named
from verify._core.evidence import Extended, Proof, Value
from verify._core.model import Mixture, Model
from verify._core.terms import (
    Compare,
    Defined,
    Derivative,
    Div,
    Forall,
    Node,
    Statement,
    Term,
    Undefined,
    Var,
)
from verify._core.tree import substitute, walk
from verify._core.verdict import Vacuous

Side: TypeAlias = Literal[-1, 1]
"""-1 for the least value, and 1 for the greatest."""
SIDES: Mapping[str, Side] = {"least": -1, "greatest": 1}
SHARP = Fraction(1, 10**6)
EPS = Var("@eps")
"""What tends to 0 along a path of models. No claim can write this name."""


def may_lack_value(tree: Node) -> bool:
    """Whether a bound on it is asked only of the models in which it is defined."""
    return any(isinstance(each, Div | Derivative | Undefined) for each in walk(tree))


@dataclass(frozen=True)
class Question:
    """How far an expression goes on one side, in the claim's models and as its free `variables`
    range over the span, or over a `range` of their own. It was written as `text`, if by a user,
    with the `settings` for some other variables."""

    claim: Claim
    expression: Term
    variables: tuple[str, ...] = ()
    side: Side = 1
    text: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)
    range: Statement | None = None

    @property
    def objective(self) -> Term:
        """What is to be made greatest."""
        return self.signed(self.expression)

    @property
    def scalars(self) -> tuple[str, ...]:
        return (*self.claim.open_parameters, *self.variables)

    @property
    def limits(self) -> Statement:
        return self.range or all_of(
            self.claim.model.span.holds(Var(name)) for name in self.variables
        )

    @property
    def stated(self) -> Claim:
        """The claim with the expression in a conclusion, which shows what the question uses."""
        itself = Compare("<=", self.expression, self.expression)
        return replace(self.claim, conclusions=(Named("", self.text, itself),))

    def signed(self, term: Term) -> Term:
        return mul(num(self.side), term)

    def within(self, bound: Term, *, strictly: bool = False) -> Statement:
        """That the expression doesn't pass the bound. It need not have a value in every model."""
        stays = compare("<" if strictly else "<=", *(self.expression, bound)[:: self.side])
        return (
            implies(Defined(self.expression), stays) if may_lack_value(self.expression) else stays
        )

    def goal(self, bound: Term, where: Statement = TRUE, *, strictly: bool = False) -> Statement:
        """The same for all values of the scalars `where` a condition on them holds."""
        limits, body = all_of([self.limits, where]), self.within(bound, strictly=strictly)
        return Forall(self.variables, limits, body) if self.variables else implies(limits, body)


@dataclass(frozen=True)
class Path:
    """A model with no blanks, and values `at` for the free variables. If its terms have `EPS`, it
    is one model for each small positive value of that."""

    model: Model
    at: Mapping[str, Term] = field(default_factory=dict)

    def mapped(self, change: Callable[[Term], Term]) -> Path:
        """The path with each of its terms changed, in a fixed order."""
        model = self.model

        def changed(law: Mixture) -> Mixture:
            parts = ((change(w), type(shape)(*map(change, shape.fields))) for w, shape in law.parts)
            return Mixture(tuple(parts))

        model = replace(
            model,
            costs={name: each and change(each) for name, each in model.costs.items()},
            populations={
                name: replace(
                    each,
                    law=changed(each.law) if isinstance(each.law, Mixture) else each.law,
                    rate=change(each.rate),
                )
                for name, each in model.populations.items()
            },
            functions={
                name: replace(each, body=each.body and change(each.body))
                for name, each in model.functions.items()
            },
            values={name: change(each) for name, each in model.values.items()},
        )
        return Path(model, {name: change(each) for name, each in self.at.items()})

    def fixed(self, eps: Term) -> Path:
        return self.mapped(lambda term: substitute(term, {EPS.name: eps}))

    @property
    def terms(self) -> list[Term]:
        """Its terms, as `mapped` meets them."""
        seen: list[Term] = []

        def noted(term: Term) -> Term:
            seen.append(term)
            return term

        self.mapped(noted)
        return seen

    def with_terms(self, terms: Iterable[Term]) -> Path:
        supply = iter(terms)
        return self.mapped(lambda _: next(supply))


@dataclass(frozen=True)
class Reached:
    """A model that certainly meets the assumptions, and the expression's value in it."""

    point: Path
    value: Value


@dataclass(frozen=True)
class Proved:
    """A constant that no model passes."""

    value: Value
    proof: Proof


@dataclass(frozen=True)
class Formula:
    """A bound in the parameters and free variables, which is proved `where` they meet a condition.
    At the values that `met` has, it is within `SHARP` of a model."""

    bound: Term
    where: Statement
    proof: Proof
    met: Reached | None = None


@dataclass(frozen=True)
class End:
    """The infimum or the supremum. It lies between what is `reached` and what is `proved`.

    `exact` is set if the reached model attains the proved bound, or if the models of `path` tend to
    it, or to an infinity. `strict` proves that no model attains it.
    """

    side: Side
    proved: Proved | None = None
    reached: Reached | None = None
    exact: Term | None = None
    attained: bool | None = None
    path: Path | None = None
    strict: Proof | None = None
    formulas: tuple[Formula, ...] = ()

    @property
    def outer(self) -> Extended:
        """A number that no model passes."""
        if self.proved is None:
            return self.side * inf
        return self.proved.value.upper if self.side > 0 else self.proved.value.lower

    @property
    def inner(self) -> Extended | None:
        """A number that the reached model certainly gets to."""
        if self.reached is None:
            return None
        return self.reached.value.lower if self.side > 0 else self.reached.value.upper

    @property
    def is_sharp(self) -> bool:
        """Whether the end is known to within `SHARP`, or to be infinite."""
        if self.exact is not None:
            return True
        return self.inner is not None and -SHARP <= self.outer - self.inner <= SHARP

    def with_proofs(self, proofs: Sequence[Proof]) -> End:
        """The end with these in place of its `proofs`."""
        supply = iter(proofs)
        proved = self.proved and replace(self.proved, proof=next(supply))
        formulas = tuple(replace(each, proof=next(supply)) for each in self.formulas)
        return replace(self, proved=proved, formulas=formulas)

    @property
    def proofs(self) -> tuple[Proof, ...]:
        """Those that are shown to a reader."""
        return tuple(each.proof for each in (self.proved, *self.formulas) if each)


@dataclass(frozen=True)
class Bounds:
    """Both ends, or else why no model meets the assumptions."""

    question: Question
    ends: tuple[End, End] | Vacuous
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0

    @property
    def named_ends(self) -> Mapping[str, End]:
        return {} if isinstance(self.ends, Vacuous) else dict(zip(SIDES, self.ends, strict=True))

    @property
    def is_sharp(self) -> bool:
        return not isinstance(self.ends, Vacuous) and all(each.is_sharp for each in self.ends)
