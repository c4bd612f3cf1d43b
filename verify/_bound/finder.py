"""What to try for one end: which programs to solve, and which weights to offer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

from flint import fmpq

from verify._bound import numbers
from verify._bound.argument import Argument
from verify._bound.columns import Column
from verify._bound.duals import Dual, dual_of, exact_dual, loose_duals
from verify._bound.forms import Ratio, is_linear_ratio, negated, simplified
from verify._bound.formulas import Guess, guesses
from verify._bound.landscape import FINE, Landscape
from verify._bound.lemmas import FalseLemmaError
from verify._bound.paths import straightened
from verify._bound.program import Row
from verify._bound.relaxation import Relaxation, Solution
from verify._bound.scalars import Values, nearly
from verify._core.bounds import EPS, Path, Question
from verify._core.build import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    all_of,
    compare,
    conjuncts,
    mul,
    num,
    power,
    sub,
)
from verify._core.dependencies import LAWS, needs, stated_needs
from verify._core.evidence import Value
from verify._core.model import Model
from verify._core.terms import Compare, Exists, Statement, Sup, Term, Var
from verify._core.tree import free, fresh, substitute
from verify._core.unfolding import unfolded
from verify._evaluate import value, where
from verify._extremal import maxima
from verify._extremal.clauses import pieces
from verify._prove.kernel.checker import settled
from verify._prove.proofs import Lemma
from verify._semantics.budget import GaveUp

Proposal: TypeAlias = tuple[Term, Sequence[Lemma]]
"""A bound on the expression, and the lemmas that should prove it."""


class Finder:
    def __init__(self, question: Question) -> None:
        self.question, self.model = question, question.claim.model
        self._landscapes: dict[tuple[Model, Term], tuple[Landscape, Values | None]] = {}

    def paths_by_programs(self) -> Iterator[Path]:
        """With plain costs and functions where these are unknown."""
        stated = all_of(each.statement for each in self.question.claim.assumptions)
        blanks = stated_needs(all_of([stated, self._stated]), self.model)
        yield from self._by_evaluation()
        yield from self._with_extreme_laws(
            self.model.plainly_filled(laws=False) if blanks - {LAWS} else self.model
        )

    def paths_by_search(self, seed: int, steps: int) -> Iterator[Path]:
        """A search in floats finds the costs, the functions and roughly the rest."""
        question = self.question
        asked = question.objective, question.variables, question.limits
        for found in [*maxima(question.claim, *asked, seed=seed, steps=steps)][-1:]:
            rough = Path(found.model, {name: found.at[name] for name in question.variables})
            for path in (*straightened(rough, self.model), rough):
                yield path
                laws = {
                    name: each if self.model.populations[name].law else replace(each, law=None)
                    for name, each in path.model.populations.items()
                }
                frozen = replace(path.model, populations=laws, values=self.model.values)
                known = {**path.model.values, **path.at}
                start = {name: known[name] for name in question.scalars}
                yield from self._with_extreme_laws(frozen, start)

    def formulas(self) -> Iterator[Guess]:
        """For an expression whose only unknown parts are laws."""
        objective = substitute(self.question.objective, self.model.values)
        landscape = Landscape(self.question, self.model, objective)
        if (
            self.question.scalars
            and landscape.program
            and stated_needs(objective, self.model) == {LAWS}
        ):
            yield from guesses(landscape)

    def paths_at(self, values: Values) -> Iterator[Path]:
        objective = substitute(self.question.objective, self.model.values)
        return Landscape(self.question, self.model, objective).paths(values)

    def by_duality(self, extreme: Model | None, *, exactly: bool) -> Iterator[Proposal]:
        """If the objective has an unknown cost or function, the prover is asked to show that it is
        greatest with the one in the `extreme` model."""
        question, objective = self.question, settled(self.question.claim, self._stated)
        if not isinstance(objective, Compare):
            return
        frozen = objective.left
        if stated_needs(frozen, self.model) - {LAWS}:
            if extreme is None:
                return
            frozen = unfolded(frozen, extreme.substituted())
        corners = [*dict.fromkeys(x for x, _ in self._corners(frozen))]
        for parts in [corners] if corners else self._ways(frozen):
            lemmas: list[Lemma] = []
            last = Argument(question, lemmas)
            bridge = (
                last.searched(compare("<=", objective.left, frozen))
                if frozen != objective.left
                else TRUE
            )
            is_whole = parts == [objective.left]
            found = [self._bounded(each, lemmas, exactly, is_whole) for each in parts]
            if shown := [each for each in found if each] if all(found) else None:
                sizes = {bound: numbers.number(bound, Model({}, {})) or 0 for bound, _ in shown}
                bound = question.signed(max(sizes, key=sizes.__getitem__))
                goal = self._within(bound)
                premises = [each for _, theorems in shown for each in theorems]
                if premises != [last.theorem(goal)]:
                    try:
                        premises += last.regular(frozen) if corners else ()
                    except FalseLemmaError:
                        continue
                    last.solved(goal, bridge, *premises)
                last.close(self._goal(bound), goal)
                yield bound, lemmas

    def by_evaluation(self, bound: Term) -> Iterator[Sequence[Lemma]]:
        """For an expression with no unknown part."""
        if not needs(self.question.expression, self.model):
            with suppress(FalseLemmaError):
                argument = Argument(self.question, lemmas := list[Lemma]())
                argument.close(self._goal(bound), argument.known(self._within(bound)))
                yield lemmas

    def strictly(self, bound: Term) -> Iterator[Sequence[Lemma]]:
        """That no model attains the bound. Each term of a maximum must stay short of it, and of a
        pooled mean's terms any one."""
        objective = substitute(self.question.objective, self.model.values)
        corners = [*dict.fromkeys(x for x, _ in self._corners(objective))]
        for parts in [corners] if corners else self._ways(objective):
            last = Argument(self.question, lemmas := list[Lemma]())
            is_whole = parts == [objective]
            short = [self._short_of(bound, each, lemmas, is_whole) for each in parts]
            if not (any(short) if corners else all(short)):
                continue
            goal, premises = self._within(bound, strictly=True), [*filter(None, short)]
            for part in (x for x, shown in zip(parts, short, strict=True) if not shown):
                found = self._bounded(part, lemmas, True, False)
                premises += found[1] if found else ()
            with suppress(FalseLemmaError):
                if not is_whole:
                    last.solved(goal, *premises, *(last.regular(objective) if corners else ()))
                last.close(self._goal(bound, strictly=True), goal)
                yield lemmas

    def contradiction(self) -> Iterator[Sequence[Lemma]]:
        """Weights under which the linear assumptions add up to a falsehood."""
        question = replace(self.question, expression=ZERO, variables=(), side=1)
        landscape = Landscape(question, self.model, ZERO)
        found = None if question.scalars else landscape.solved({}, FINE)
        if found and found[1].status == "infeasible":
            with suppress(FalseLemmaError, GaveUp):
                dual, lemmas = dual_of(found[0], found[1]), list[Lemma]()
                Argument(question, lemmas).by_weights(found[0], dual, FALSE)
                yield lemmas

    @cached_property
    def _stated(self) -> Statement:
        return Compare("<=", self.question.objective, ZERO)

    def _within(self, bound: Term, *, strictly: bool = False) -> Statement:
        return substitute(self.question.within(bound, strictly=strictly), self.model.values)

    def _goal(self, bound: Term, *, strictly: bool = False) -> Statement:
        return substitute(self.question.goal(bound, strictly=strictly), self.model.values)

    @staticmethod
    def _ways(objective: Term) -> list[list[Term]]:
        """Lists of terms whose greatest is at least the objective: all that it is the greatest of,
        or any one that it is the least of."""
        least = pieces(objective, -1)
        return [[each] for each in least] if least[1:] else [pieces(objective, 1)]

    def _corners(self, objective: Term) -> list[tuple[Term, Values]]:
        """A ratio that is linear in the shares is greatest where one group has nearly all. For each
        group, the objective there and those shares, unless an assumption is about the shares."""
        claim = self.question.claim
        shares = [name for name in claim.open_parameters if name in claim.shares]
        stated = all_of(each.statement for each in claim.assumptions)
        if not free(stated).isdisjoint(shares) or not is_linear_ratio(objective, shares):
            return []
        # A group's base rate may itself be as small as EPS.
        little = power(EPS, num(2))
        most = sub(ONE, mul(num(len(shares)), little))
        return [
            (
                simplified(substitute(objective, {x: num(x == own) for x in shares})),
                {x: most if x == own else little for x in shares},
            )
            for own in (*shares, None)
        ]

    def _landscape(
        self, model: Model, objective: Term, start: Values | None = None
    ) -> tuple[Landscape, Values | None]:
        if (key := (model, objective)) not in self._landscapes or start:
            landscape = Landscape(self.question, model, objective)
            is_hopeless = landscape.program is None and needs(objective, model)
            self._landscapes[key] = landscape, None if is_hopeless else landscape.best(start)
        return self._landscapes[key]

    def _solved(self, objective: Term) -> tuple[Relaxation, Solution] | None:
        landscape, best = self._landscape(self.model, objective)
        found = None if best is None else landscape.solved(nearly(best), FINE)
        return found and found[:2]

    def _with_extreme_laws(self, model: Model, start: Values | None = None) -> Iterator[Path]:
        objective = substitute(self.question.objective, self.model.values)
        parts: list[tuple[Term, Values]] = [(x, {}) for way in self._ways(objective) for x in way]
        for part, shares in self._corners(objective) or parts:
            landscape, best = self._landscape(model, part, start)
            # An end that is the same for all groups may be attained with any shares.
            for values in (
                [best, {**best, **shares}][: 1 + bool(shares)] if best is not None else ()
            ):
                yield from landscape.paths(values)

    def _bounded(
        self, objective: Term, lemmas: list[Lemma], exactly: bool, is_whole: bool
    ) -> tuple[Term, list[Statement]] | None:
        """A bound on one term, and the theorems that say so. Their lemmas are added."""
        found = self._solved(objective)
        if not found or not found[1].is_optimal:
            return None
        question = self._about(objective, is_whole)
        duals = filter(None, [exact_dual(*found)]) if exactly else loose_duals(*found)
        for dual in (x for each in duals for x in _variants(each, question)):
            with suppress(FalseLemmaError, GaveUp):
                argument = Argument(question, own := list[Lemma]())
                goal = substitute(question.within(question.signed(dual.bound)), self.model.values)
                shown = argument.theorem(argument.by_weights(found[0], dual, goal))
                lemmas += own
                return dual.bound, [shown]
        return None

    def _short_of(
        self, bound: Term, objective: Term, lemmas: list[Lemma], is_whole: bool
    ) -> Statement | None:
        """A theorem which shows that one term never gets to the bound. Its lemmas are added."""
        found, height = self._solved(objective), self.question.signed(bound)
        if not found or not found[1].is_optimal or not (dual := exact_dual(*found)):
            return None
        if compare("<", dual.bound, height) == TRUE:
            lower = self._bounded(objective, lemmas, True, is_whole)
            return lower and lower[1][0]
        question = self._about(objective, is_whole)
        with suppress(FalseLemmaError, GaveUp):
            other = _off_the_face(*found, dual) if dual.bound == height else None
            if other or any(row.source.relation == "<" for row in dual.weights):
                argument = Argument(question, own := list[Lemma]())
                goal = question.within(question.signed(height), strictly=True)
                shown = argument.strictly(
                    found[0], dual, other, substitute(goal, self.model.values)
                )
                lemmas += own
                return argument.theorem(shown)
        return None

    def _about(self, objective: Term, is_whole: bool) -> Question:
        return self.question if is_whole else replace(self.question, expression=objective, side=1)

    def _by_evaluation(self) -> Iterator[Path]:
        """Where the expression is greatest, if it has one scalar and no unknown part."""
        question, model = self.question, self.model.plainly_filled().substituted()
        stated = [question.claim.ranges, *(x.statement for x in question.claim.assumptions)]
        known = (each for each in conjuncts(all_of(stated)) if not needs(each, self.model))
        if len(question.scalars) != 1 or needs(question.objective, self.model):
            return
        [name], parameters = question.scalars, question.claim.open_parameters
        limits = unfolded(all_of([question.limits, *known]), model, parameters)
        objective = unfolded(question.objective, model, parameters)
        level = Var(fresh("v", {*free(objective), *free(limits)}))
        most = Sup(level.name, Exists((name,), limits, compare("<=", level, objective)))
        if needs(most, model, parameters):
            return
        model = self.model.plainly_filled()
        if isinstance(top := value(most, model), Value) and top.exact:
            places = where(all_of([limits, compare("<=", top.exact, objective)]), name, model)
            for each in places if isinstance(places, tuple) else ():
                ends = (each.lower, each.lower_closed), (each.upper, each.upper_closed)
                for at in ({name: end.exact} for end, closed in ends if closed and end.exact):
                    values = {**model.values, **(at if parameters else {})}
                    yield Path(replace(model, values=values), {} if parameters else at)


def _variants(dual: Dual, question: Question) -> Iterator[Dual]:
    others = filter(None, map(dual.through, dual.program.orders))
    # The order's function reads best as a part of the objective, but only a spline is sure to do.
    yield from (*others, dual) if question.scalars or any(x.order for x in dual.weights) else [dual]


def _off_the_face(relaxation: Relaxation, outer: Solution, dual: Dual) -> Dual | None:
    """Weights which show that no law on the dual's zeros gets to its bound."""
    columns = relaxation.columns()

    def is_flat(group: str, x: fmpq, side: int) -> bool:
        """Whether the dual's function is 0 from a knot to the next, or all along a tail."""
        others = [each for each in relaxation.knots[::side] if (each - x) * side > 0]
        ends = [(x, side), *((each, -side) for each in others[:1])]
        within = [c for c in columns if c.group == group and (c.x, c.side) in ends]
        limits = {c.x for c in within if not (c.cell or c.tail)}
        within += (Column(group, each) for each, _ in ends if each not in limits)
        return all(each in outer.tight for each in within)

    kept = [
        x for x in columns if x in outer.tight and (not x.side or is_flat(x.group, x.x, x.side))
    ]
    reached = Row(Compare("<=", ZERO, ONE), Ratio(negated(dual.target)), FALSE)
    empty = relaxation.of(replace(relaxation.program, objective=Ratio({})))
    empty.knots = relaxation.knots
    found = empty.solved(kept, [*empty.rows(empty.knots, relaxation.degree), reached])
    return dual_of(empty, found) if found.status == "infeasible" else None
