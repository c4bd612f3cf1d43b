"""z3 on a small finite model, for what needs several exact ties at once.

The costs, functions and parameters stay, and each unknown law becomes a few fixed pieces whose
weights the solver chooses. Quantifiers range over a few points, and whatever can't be put to the
solver is left out, so an answer is only a proposal.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import product
from operator import add, mul
from random import Random
from typing import Any

import z3

from verify._core import terms
from verify._core.build import FALSE, RELATIONS, conjuncts
from verify._core.dependencies import LAWS
from verify._core.evidence import Holds, Value
from verify._core.model import Mixture, Model
from verify._core.terms import Node, Statement, Term
from verify._core.tree import children, substitute
from verify._evaluate import decide, value
from verify._search.candidates import Candidate, Fill, ModelSpace
from verify._search.generators.mixtures import Blend, Component, atom, kinds_of
from verify._search.generators.populations import filled

_STEPS = 60_000
_BACKSTOP_MILLISECONDS = 10_000
_INSTANCES = 130
_SMOOTH = (
    Component(),
    Component(p=2),
    Component(q=2),
    Component(p=3),
    Component(q=3),
    Component(p=2, q=2),
)


class _Unsupported(Exception):
    pass


def reweighted(
    space: ModelSpace,
    candidate: Candidate,
    goals: Sequence[Statement],
    points: Sequence[Fraction],
    random: Random,
) -> Candidate | None:
    """The candidate with laws that meet the goals at the points."""
    given = space.claim.model.populations
    places = sorted({*random.sample(points, 4), Fraction(1, 2), Fraction(1)} - {0})
    if random.random() < 0.5:
        pieces = [atom(x) for x in places]
    else:
        pieces = [*random.sample(_SMOOTH, 3), *map(atom, random.sample(places, 2))]
    finite = _FiniteModel(space, space.model(candidate), pieces, [Fraction(0), *places])
    for goal in goals:
        for each in conjuncts(goal):
            finite.require(each)
    blends = finite.solve(random)
    if blends is None:
        return None
    part = Model({}, {name: filled(given[name], blend) for name, blend in blends.items()})
    kinds = frozenset(["law: weighted by the solver"]).union(*map(kinds_of, blends.values()))
    return {**candidate, LAWS: Fill(part, kinds)}


class _FiniteModel:
    def __init__(
        self, space: ModelSpace, model: Model, pieces: list[Component], points: list[Fraction]
    ) -> None:
        self._space, self._model, self._pieces, self._points = space, model, pieces, points
        self._context = z3.Context()
        self._solver = z3.Tactic("qfnra-nlsat", self._context).solver()
        self._solver.set(rlimit=_STEPS, timeout=_BACKSTOP_MILLISECONDS)
        self._done: dict[Node, Any] = {}
        self._weights = {
            name: [z3.Real(f"{name}{index}", self._context) for index in range(len(pieces))]
            for name, population in space.claim.model.populations.items()
            if population.law is None
        }
        for weights in self._weights.values():
            self._solver.add(z3.Sum(weights) == 1, *(each >= 0 for each in weights))

    def require(self, statement: Statement) -> None:
        try:
            self._solver.add(self._encoded(statement))
        except _Unsupported:
            return

    def solve(self, random: Random) -> dict[str, Blend] | None:
        """Solve for the weights. As many as possible are pinned to simple numbers, which varies the
        answers and makes them rational."""
        if self._solver.check() != z3.sat:
            return None
        found = self._solver.model()
        unknowns = [each for weights in self._weights.values() for each in weights]
        for weight in random.sample(unknowns, len(unknowns)):
            self._solver.push()
            self._solver.add(weight == self._number(Fraction(random.randrange(-1, 8), 16)))
            if self._solver.check() == z3.sat:
                found = self._solver.model()
            else:
                self._solver.pop()
        blends: dict[str, Blend] = {}
        for name, weights in self._weights.items():
            shares = [found.eval(each, model_completion=True) for each in weights]
            if not all(map(z3.is_rational_value, shares)):
                return None
            pairs = zip((share.as_fraction() for share in shares), self._pieces, strict=True)
            blends[name] = [(share, piece) for share, piece in pairs if share]
        return blends

    def _number(self, x: Fraction) -> Any:
        return z3.RealVal(str(x), self._context)

    def _encoded(self, node: Node) -> Any:
        if node not in self._done:
            if LAWS in self._space.needs(node):
                self._done[node] = self._combined(node)
            elif isinstance(node, Term):
                self._done[node] = self._number(_rational(node, self._model))
            else:
                holds = isinstance(decide(node, self._model, quick=True), Holds)
                self._done[node] = z3.BoolVal(holds, self._context)
        return self._done[node]

    def _combined(self, node: Node) -> Any:
        parts = map(self._encoded, children(node))
        match node:
            case terms.Mean() if node.law in self._weights and LAWS not in self._space.needs(
                node.body
            ):
                return self._mean(node)
            case terms.Forall():
                return z3.And(*(z3.Implies(*each) for each in self._instances(node)), self._context)
            case terms.Exists():
                return z3.Or(*(z3.And(*each) for each in self._instances(node)), self._context)
            case terms.Add() | terms.Mul():
                return reduce(add if isinstance(node, terms.Add) else mul, parts)
            case terms.Div():
                return next(parts) / next(parts)
            case terms.Pow(_, terms.Num(n)) if n in (2, 3, 4):
                return reduce(mul, [next(parts)] * n.numerator)
            case terms.Min() | terms.Max():
                left, right = parts
                return z3.If(
                    left <= right if isinstance(node, terms.Min) else left >= right, left, right
                )
            case terms.Compare(relation):
                return RELATIONS[relation](*parts)
            case terms.Iff():
                return next(parts) == next(parts)
            case terms.If() | terms.Not() | terms.And() | terms.Or() | terms.Implies():
                return getattr(z3, type(node).__name__)(*parts)
        raise _Unsupported

    def _instances(self, node: terms.Forall | terms.Exists) -> Iterator[tuple[Any, Any]]:
        if len(node.variables) > 4:
            raise _Unsupported
        count = 0
        for values in product(map(terms.Num, self._points), repeat=len(node.variables)):
            at = dict(zip(node.variables, values, strict=True))
            if (limits := substitute(node.range, at)) != FALSE and count < _INSTANCES:
                count += 1
                yield self._encoded(limits), self._encoded(substitute(node.body, at))

    def _mean(self, mean: terms.Mean) -> Any:
        rate = self._model.populations[mean.law].rate
        tops, bottoms = [], []
        for weight, piece in zip(self._weights[mean.law], self._pieces, strict=True):
            alone = replace(self._model.populations[mean.law], law=Mixture.of(piece.shape()))
            model = replace(self._model, populations={**self._model.populations, mean.law: alone})
            mass = _rational(terms.Mean(mean.law, False, "l", rate), model) if mean.positives else 1
            tops.append(weight * self._number(mass * _rational(mean, model)))
            bottoms.append(weight * self._number(Fraction(mass)))
        return z3.Sum(tops) / z3.Sum(bottoms) if mean.positives else z3.Sum(tops)


def _rational(term: Term, model: Model) -> Fraction:
    match term if isinstance(term, terms.Num) else value(term, model):
        case terms.Num(x) | Value(exact=terms.Num(x)):
            return x
    raise _Unsupported
