"""Shrinking a counterexample. Hypothesis shrinks the choices, and then the formulas are
simplified."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from verify._core.dependencies import VALUES
from verify._core.evidence import Counterexample, Fails
from verify._core.model import Model
from verify._core.tree import free, instantiate
from verify._inspect.explain import explain
from verify._search.candidates import Candidate, ModelSpace, syntactic_key
from verify._search.examine import Breaks, Examiner, Misses, counterexample, examine
from verify._search.explorer import Explorer, Hit
from verify._search.hypothesis_driver import minimise
from verify._search.parameter_sweep import parameter_sweeps
from verify._search.simplify import complexity, neighbours, term_complexity, tidied
from verify._search.tie_solver import comparisons, has_equation, numbers_in, tied

# Budgets in steps: Hypothesis's calls, and the models that each stage may examine.
_CALLS, _SHRUNK, _POLISHED, _POLISHED_IN_PLACE = 800, 200, 250, 25


def shrunk(explorer: Explorer) -> Counterexample | None:
    """The plainest failure near the one that was found, established again from scratch."""
    space, hit = explorer.space, explorer.hit
    if hit is None:
        return None
    if hit.is_pinned:
        return _shrunk_in_place(explorer, hit)
    shrinker = _Shrinker(space, explorer.examiner, hit)
    if any(fill.genes for fill in hit.candidate.values()):
        shrinker.shrink_choices(hit.candidate)
    shrinker.polish(_POLISHED)
    again = examine(space.claim, tidied(shrinker.model, space.claim.model))
    if isinstance(again, Counterexample):
        return again
    return counterexample(shrinker.model, shrinker.breaks)


def _shrunk_in_place(explorer: Explorer, hit: Hit) -> Counterexample:
    """The same for a failure that keeps its place. Enclosures decide it, and they are slow."""
    conclusion, at = hit.breaks.conclusion, hit.breaks.why.at
    there = replace(conclusion, statement=instantiate(conclusion.statement, at))
    shrinker = _Shrinker(
        explorer.space, explorer.examiner, Hit(hit.candidate, Breaks(there, Fails()))
    )
    shrinker.polish(_POLISHED_IN_PLACE)
    failure = explain(conclusion.name, conclusion.statement, shrinker.model, Fails(at))
    return Counterexample(shrinker.model, failure)


class _Shrinker:
    def __init__(self, space: ModelSpace, examiner: Examiner, hit: Hit) -> None:
        self._space, self._examiner = space, examiner
        self.model, self.breaks = space.model(hit.candidate), hit.breaks
        self._complexity = _complexity(self.model, hit.breaks.why)
        self._tried: dict[Hashable, bool] = {syntactic_key(self.model): True}
        self._budget = 0
        # Values that no choice led to were solved for, and may have to be so after each change.
        solved = VALUES in hit.candidate and not hit.candidate[VALUES].genes
        self._sweeps = [*parameter_sweeps(space.claim)] if solved else []

    def shrink_choices(self, start: Candidate) -> None:
        places = [(blank, label) for blank, fill in start.items() for label in fill.genes]
        ladders = [start[blank].genes[label].ladder for blank, label in places]
        outcomes: dict[tuple[object, ...], bool] = {}

        def fails(rungs: Sequence[int]) -> bool:
            genomes = {blank: dict(fill.genome) for blank, fill in start.items() if fill.genes}
            for (blank, label), ladder, rung in zip(places, ladders, rungs, strict=True):
                genomes[blank][label] = ladder[rung]
            candidate = {**start, **{b: self._space.fill(b, known) for b, known in genomes.items()}}
            if (key := tuple(candidate.values())) not in outcomes:
                model = self._space.model(candidate)
                outcomes[key] = self._swept(model) or self._fails(model) or self._retied(candidate)
            return outcomes[key]

        self._budget = _SHRUNK
        minimise([len(ladder) - 1 for ladder in ladders], fails, _CALLS)

    def polish(self, budget: int) -> None:
        self._budget = budget
        before = None
        while before is not self.model:
            before, limit = self.model, complexity(self.model)
            for other in neighbours(before, self._space.claim.model):
                if complexity(other) < limit and self._fails(other) and self.model is other:
                    break

    def _fails(self, model: Model) -> bool:
        key = syntactic_key(model)
        if key not in self._tried and self._budget > 0:
            self._budget -= 1
            fails = self._examiner.breaks(self.breaks.conclusion, model)
            self._tried[key] = fails is not None
            if fails and (effort := _complexity(model, fails)) < self._complexity:
                self.model, self._complexity = model, effort
                self.breaks = Breaks(self.breaks.conclusion, fails)
        return self._tried.get(key, False)

    def _swept(self, model: Model) -> bool:
        broken = (each.broken(model) for each in self._sweeps if self._budget > 0)
        return any(self._fails(each) for each in broken if each)

    def _retied(self, candidate: Candidate) -> bool:
        """Whether it fails once an assumed equation, which the change upset, is solved again."""
        assumed = (each.statement for each in self._space.claim.assumptions)
        if self._budget <= 0 or not any(map(has_equation, assumed)):
            return False
        missed = self._examiner.obstacle(self._space.model(candidate), candidate)
        if not isinstance(missed, Misses) or not isinstance(missed.why, Fails):
            return False
        broken = instantiate(missed.assumption.statement, missed.why.at)
        equations = (
            each
            for each, _ in comparisons(broken)
            if each.relation == "==" and free(each) <= set(self._space.claim.parameters)
        )
        numbers = numbers_in(candidate, sorted(missed.blanks))
        solved = (
            tied(self._space, candidate, equation, blank, label)
            for equation in equations
            for blank, label in numbers
        )
        return any(self._fails(self._space.model(each)) for each in solved if each)


def _complexity(model: Model, fails: Fails) -> float:
    return complexity(model) + sum(map(term_complexity, fails.at.values())) / 2
