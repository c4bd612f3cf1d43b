"""Checking one candidate model against a claim. Every answer here comes from the evaluator."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from verify._core.build import TRUE
from verify._core.claim import Claim, Named
from verify._core.dependencies import VALUES, is_self_contained, needs
from verify._core.errors import InputError, Place
from verify._core.evidence import Counterexample, Decision, Fails, Flaw, Holds, Undecided
from verify._core.model import Model
from verify._core.names import with_key
from verify._core.printing import show
from verify._core.terms import Apply, Cost, Mean, Node, Statement, Term, Var
from verify._core.tree import instantiate, leading_variables
from verify._evaluate import decide
from verify._inspect.explain import explain
from verify._inspect.flaws import flaw, law_key


@dataclass(frozen=True)
class Outside:
    """The model is not in the class, or could not be shown to be, because of these blanks."""

    why: Flaw | Undecided
    blanks: frozenset[str]


@dataclass(frozen=True)
class Misses:
    """An assumption, or the parameters' ranges, failed or could not be established."""

    assumption: Named
    why: Fails | Undecided
    blanks: frozenset[str]


@dataclass(frozen=True)
class Breaks:
    conclusion: Named
    why: Fails


@dataclass(frozen=True)
class Passes:
    """No conclusion failed. Those that could not even be sampled are listed, with the reason."""

    unchecked: Mapping[str, str]


Obstacle: TypeAlias = Outside | Misses
_REMEMBERED = 2048
# How often a statement that a quick look leaves open may get the full budget in vain.
_PATIENCE = 2


class Examiner:
    """Examines models of one claim. `parts` identifies what fills each blank, so that a statement
    is decided once for all the models that agree on the blanks that it needs."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        ranges = [Named("parameters", show(claim.ranges), claim.ranges)] * (claim.ranges != TRUE)
        demands = [(each, self._needs(each.statement)) for each in (*ranges, *claim.assumptions)]
        demands.sort(key=lambda demand: len(demand[1]))
        # Values that the claim itself rules out may well put its formulas outside the class.
        self._first = [each for each in demands if is_self_contained(each[0].statement)]
        self._rest = [each for each in demands if each not in self._first]
        # With some of the rates that may be drawn, given positives have no population.
        masses = (each for each in claim.in_class if each.name.endswith("positives"))
        self._masses = [
            (x, self._needs(x.statement)) for x in masses if needs(x.statement, claim.model)
        ]
        # Once one drawn model is in the class so are the rest, unless a given formula uses what
        # is drawn. It is then cheaper to confirm that last.
        self._class_first = True
        self._fragile = any(map(self._needs, claim.model.formulas()))
        self._in_class: set[Hashable] = set()
        self._known: dict[Hashable, Decision] = {}
        self._patience: dict[Statement, int] = {}
        self.suspect: dict[str, str] = {}
        self.has_sampled = False

    def obstacle(
        self, model: Model, parts: Mapping[str, Hashable] | None = None
    ) -> Obstacle | None:
        """Why the model doesn't count, or None if it is in the class and meets the assumptions."""
        if missed := self._missed(self._first, model, parts):
            return missed
        if self._class_first or parts is None:
            self._class_first = self._fragile
            outside = self._outside(model) or self._missed(self._masses, model, parts)
            return outside or self._missed(self._rest, model, parts)
        if missed := self._missed(self._rest, model, parts):
            return missed
        # Nothing given links the blanks, so parts that were each in the class are so together.
        if self._in_class.issuperset(parts.values()):
            return None
        if not (outside := self._outside(model)):
            self._in_class.update(parts.values())
        return outside

    def verdict(self, model: Model) -> Breaks | Passes:
        unchecked: dict[str, str] = {}
        for conclusion in self.claim.conclusions:
            match self._decide(conclusion.statement, model, sampled=True):
                case Fails() as fails:
                    return Breaks(conclusion, fails)
                case Undecided(reason, samples):
                    self.has_sampled = True
                    unchecked |= {} if samples else {conclusion.name: reason}
        return Passes(unchecked)

    def note_doubt(self, model: Model, obstacle: Obstacle) -> None:
        """Record in `suspect` the conclusions that fail in a model which was skipped only because
        an assumption could not be decided. It may be a counterexample all the same."""
        rest = [each for each in self.claim.conclusions if each.name not in self.suspect]
        if not rest or not isinstance(obstacle.why, Undecided):
            return
        first = (self._decide(each.statement, model, sampled=False) for each, _ in self._first)
        if any(isinstance(each, Fails) for each in first) or isinstance(flaw(model), Flaw):
            return
        if self._missed(self._masses, model, None):
            return
        failed = [x.name for x in rest if isinstance(decide(x.statement, model, quick=True), Fails)]
        others = (self._decide(each.statement, model, sampled=False) for each, _ in self._rest)
        if failed and not any(isinstance(each, Fails) for each in others):
            what = (
                f"the assumption {obstacle.assumption.name}"
                if isinstance(obstacle, Misses)
                else "being in the class of models"
            )
            why = f"fails in a model for which {what} could not be decided: {obstacle.why.reason}"
            self.suspect |= dict.fromkeys(failed, why)

    def breaks(self, conclusion: Named, model: Model) -> Fails | None:
        """How the model fails one conclusion, if it is a counterexample to it."""
        if self.obstacle(model):
            return None
        decision = decide(conclusion.statement, model, quick=True)
        return decision if isinstance(decision, Fails) else None

    def _needs(self, tree: Node) -> frozenset[str]:
        return needs(tree, self.claim.model, self.claim.open_parameters)

    def _missed(
        self,
        demands: list[tuple[Named, frozenset[str]]],
        model: Model,
        parts: Mapping[str, Hashable] | None,
    ) -> Misses | None:
        for assumption, blanks in demands:
            statement = assumption.statement
            if parts is None and blanks:
                decision = self._decide(statement, model, sampled=False)
            else:
                key = (statement, *((parts or {})[blank] for blank in sorted(blanks)))
                if key not in self._known:
                    if len(self._known) >= _REMEMBERED:
                        self._known.clear()
                    self._known[key] = self._decide(statement, model, sampled=False)
                decision = self._known[key]
            if not isinstance(decision, Holds):
                # What has just failed is asked first next time.
                demands.sort(key=lambda demand: (len(demand[1]), demand[0] is not assumption))
                return Misses(assumption, decision, blanks)
        return None

    def _decide(self, statement: Statement, model: Model, *, sampled: bool) -> Decision:
        decision = decide(statement, model, quick=True)
        if isinstance(decision, Undecided) and not (sampled and decision.samples):
            patience = self._patience.get(statement, _PATIENCE)
            if patience:
                decision = decide(statement, model)
                self._patience[statement] = patience - isinstance(decision, Undecided)
        return decision

    def _outside(self, model: Model) -> Outside | None:
        found = flaw(model)
        if found is None:
            return None
        if isinstance(found, Undecided):
            return Outside(found, frozenset())
        blanks = self._needs(_flawed_part(found, self.claim.model))
        if blanks <= {VALUES}:
            values = ", ".join(f"{name} = {show(x)}" for name, x in model.values.items())
            cause = f"with {values}, {found.cause}" if values else found.cause
            raise InputError(cause, Place(self.claim.source.file, _key(found, model)))
        return Outside(found, blanks)


def _flawed_part(found: Flaw, given: Model) -> Node:
    if found.part == "rate":
        return given.populations[found.owner].rate
    if found.part == "cost" and found.owner in given.trait_costs:
        return given.trait_costs[found.owner].where_it_applies
    if found.part == "cost":
        return Cost(found.owner, Var("l"), Var("t"))
    if found.part == "function":
        return Apply(found.owner, ())
    return Mean(found.owner, given.populations[found.owner].of_positives, "l", Var("l"))


def _key(found: Flaw, model: Model) -> str:
    if found.part == "function":
        return "functions"
    return law_key(model, found.owner) if found.part == "law" else with_key(found.part, found.owner)


def failure_at(conclusions: Sequence[Named], model: Model, at: Mapping[str, Term]) -> Breaks | None:
    """The first conclusion that is false with its leading variables at these values."""
    for each in conclusions:
        there = {name: at[name] for name in leading_variables(each.statement) if name in at}
        if isinstance(found := decide(instantiate(each.statement, there), model), Fails):
            return Breaks(each, Fails({**found.at, **there}, found.exactly))
    return None


def counterexample(model: Model, found: Breaks) -> Counterexample:
    name, statement = found.conclusion.name, found.conclusion.statement
    # With the full budget the evaluator looks for the plainest place to show the failure.
    fails = again if isinstance(again := decide(statement, model), Fails) else found.why
    return Counterexample(model, explain(name, statement, model, fails))


def examine(claim: Claim, model: Model) -> Obstacle | Counterexample | Passes:
    """Check one model with no blanks from scratch."""
    examiner = Examiner(claim)
    found = examiner.obstacle(model) or examiner.verdict(model)
    return counterexample(model, found) if isinstance(found, Breaks) else found
