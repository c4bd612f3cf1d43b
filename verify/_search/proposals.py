"""Proposing the next model: a fresh draw, a crossover, a mutation, or the solution of an
equation."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from random import Random

from verify._core.build import all_of, conjuncts, negate
from verify._core.dependencies import COSTS, LAWS, VALUES
from verify._core.evidence import Fails
from verify._core.laws import Atom
from verify._core.model import UNIT_SPAN, Mixture, Model
from verify._core.terms import Compare, Num, Statement
from verify._core.tree import free, instantiate
from verify._search.candidates import Candidate, Fill, ModelSpace
from verify._search.examine import Misses
from verify._search.generators.scales import spreads
from verify._search.genes import Genome
from verify._search.hypothesis_driver import examples, strategy
from verify._search.parameter_sweep import parameter_sweeps
from verify._search.sampler import ChoiceSampler, assumed_orders, priors
from verify._search.tie_solver import comparisons, has_equation, numbers_in, pinned, tied


@dataclass(frozen=True)
class MoveWeights:
    """The weight of each move of `Proposer`. `measured` is the share of models whose margin is
    measured, and `unusual` the share of numbers that are off the usual values."""

    fresh: float = 0
    crossed: float = 0
    mutated: float = 0
    steered: float = 0
    aimed: float = 0
    solved: float = 0
    swept: float = 0
    measured: float = 0
    unusual: float = 0.03


THOROUGH = MoveWeights(
    fresh=52, crossed=16, mutated=3, steered=16, aimed=8, solved=6, swept=60, measured=0.4
)
# Crossing parts that have passed makes new models whose assumptions are mostly decided already.
BULK = MoveWeights(
    fresh=3.5,
    crossed=94,
    mutated=1,
    steered=1,
    aimed=0.4,
    solved=0.1,
    swept=1,
    measured=0.02,
    unusual=0.05,
)
# A claim may fail only where an unusual cost meets an unusual law.
PAIRING = MoveWeights(crossed=1)


_PLAIN_PAIRS: tuple[Genome, ...] = {"order": "strict"}, {}, {"order": "strict", "lower group": "a"}
# Over a whole unbounded span, few other pairs are in strict order and have finite moments.
_WITH_VARIANCES: Genome = {"order": "strict", "strict": "peaks", "p": Fraction(3), "q": Fraction(3)}
_ELITE, _RESTART = 4, 50
_STOCK = 50
_REACHES = tuple(map(Fraction, ["0", "1/4096", "1/8", "1/2", "1", "16"]))
_QUARTERS = tuple(Fraction(n, 4) for n in (0, 1, 2, 2, 3, 4, 4))
# An assumption is solved for once it has been missed this often, beyond three times a model.
_STUBBORN, _STARVED = 12, 150


class Proposer:
    """Keeps the models that met the assumptions, and proposes new ones from them."""

    def __init__(self, space: ModelSpace, random: Random, weights: MoveWeights) -> None:
        self.sampler = ChoiceSampler(random, space.landmarks, priors(space.claim))
        self._space, self._random, self.weights = space, random, weights
        self._fills = {
            blank: examples(strategy(partial(space.made, blank), self.sampler), random)
            for blank in space.blanks
        }
        self.passed: deque[Candidate] = deque(maxlen=200)
        self._stock: dict[str, list[Fill]] = {}
        self._stocked: set[Fill] = set()
        self._elite: dict[str, list[tuple[float, Candidate]]] = {}
        self._misses: Counter[str] = Counter()
        self._met = 0
        self.worth_measuring = True
        claim = space.claim
        self._targets = [
            target
            for conclusion in claim.conclusions
            for target in dict.fromkeys(comparisons(conclusion.statement))
            if space.needs(target[0])
        ]
        # With nothing else to draw, the provers try every value of the parameters.
        self._sweeps = [*parameter_sweeps(claim)] if len(space.blanks) > 1 else []
        named = (*claim.assumptions, *claim.conclusions)
        self._equations = {each for each in named if has_equation(each.statement)}
        # A finite model can't keep two distribution functions strictly apart everywhere.
        is_weak = all(x.relation != "<" for x, _ in assumed_orders(claim))
        is_plain = claim.model.span == UNIT_SPAN and not claim.model.traits
        self._solvable = LAWS in space.blanks and is_weak and is_plain
        assumed = conjuncts(all_of(each.statement for each in claim.assumptions))
        on_laws = [each for each in assumed if LAWS in space.needs(each)]
        self._coupled = sum(isinstance(x, Compare) and x.relation == "==" for x in on_laws) > 1

    def never_passed(self, fills: Sequence[Fill]) -> list[Fill]:
        """The fills that have been in no model that met the assumptions."""
        return [fill for fill in fills if fill not in self._stocked]

    def remember(self, candidate: Candidate) -> None:
        self.passed.append(candidate)
        for blank, fill in candidate.items():
            if fill not in self._stocked:
                self._stocked.add(fill)
                self._stock.setdefault(blank, []).append(fill)
        self._met += 1
        # Steering settles in a local minimum, so it starts again now and then.
        if self._met % _RESTART == 0:
            self._elite.clear()

    def rank(self, conclusion: str, margin: float, candidate: Candidate) -> None:
        ranked = self._elite.setdefault(conclusion, [])
        # The newest goes first among equals, so that the search drifts over a plateau.
        ranked.insert(0, (margin, candidate))
        ranked.sort(key=lambda entry: entry[0])
        del ranked[_ELITE:]

    def first_candidates(self) -> Iterator[Candidate]:
        """The simple models that a reader would try first."""
        space = self._space
        span = space.claim.model.span
        pairs = _PLAIN_PAIRS if span.is_bounded else (*_PLAIN_PAIRS, _WITH_VARIANCES)
        for size in map(Fraction, (1, 4)):
            for laws, spread in product(pairs, spreads(span)):
                known: dict[str, Genome] = {LAWS: laws, COSTS: {"size#0": size}}
                plain = {x: space.fill(x, {**spread, **known.get(x, {})}) for x in space.blanks}
                yield {**space.plainest, **plain}

    def propose(self) -> Candidate:
        if not self.passed:
            return self._fresh()
        weights, blanks = self.weights, self._space.blanks
        # The more often fresh models miss, the more is made of those that passed.
        odds = {
            self._fresh: weights.fresh
            / max(1, min(10, self._misses.total() / (4 * self._met + 40))),
            self._crossed: weights.crossed
            * min(1, len(self._stocked) / _STOCK) ** 2
            * (len(blanks) > 1),
            self._mutated: weights.mutated,
            self._steered: weights.steered,
            self._aimed: weights.aimed * bool(self._targets) * (3 if blanks == (VALUES,) else 1),
            self._solved: weights.solved
            * self._solvable
            * bool(self._equations or self._met > _RESTART),
            self._swept: weights.swept * bool(self._sweeps),
        }
        [move] = self._random.choices(list(odds), list(odds.values()))
        self.worth_measuring = move == self._steered or self._random.random() < weights.measured
        return move() or self._fresh()

    def redrawn(self, candidate: Candidate, blanks: Sequence[str]) -> Candidate:
        return {**candidate, **{each: next(self._fills[each]) for each in blanks}}

    def repaired(self, candidate: Candidate, missed: Misses) -> Candidate | None:
        """Solve for an assumption that drawing again would seldom meet."""
        assumption = missed.assumption
        self._misses[assumption.name] += 1
        excess = self._misses[assumption.name] - 3 * self._met
        stubborn = excess > _STUBBORN and self._random.random() < 0.7
        if not isinstance(missed.why, Fails) or not (stubborn or assumption in self._equations):
            return None
        # Solving for one number can't hold two equations at once.
        solver_probability = 0.6 if self._coupled else 0.1 * (excess > _STARVED)
        if LAWS in missed.blanks and self._random.random() < solver_probability:
            return self._reweighted(candidate, [])
        broken = instantiate(assumption.statement, missed.why.at)
        targets = [each for each in comparisons(broken) if self._space.needs(each[0])]
        closed = [each for each in targets if free(each[0]) <= set(self._space.claim.parameters)]
        if not targets:
            return None
        comparison, ranges = self._random.choice(closed or targets)
        reach = self._random.choice(_REACHES[comparison.relation == "<" :])
        return self._tied(
            candidate, comparison, ranges, 0 if comparison.relation == "==" else reach
        )

    def _fresh(self) -> Candidate:
        return self.redrawn(self._space.plainest, self._space.blanks)

    def _crossed(self) -> Candidate:
        return {blank: self._random.choice(fills) for blank, fills in self._stock.items()}

    def _mutated(self, candidate: Candidate | None = None) -> Candidate:
        """The candidate with one to three choices made differently."""
        mutated = dict(candidate or self._random.choice(self.passed))
        for _ in range(self._random.choice((1, 1, 2, 3))):
            blank = self._random.choice(self._space.blanks)
            if (fill := mutated[blank]).genes:
                numbers = [label for _, label in numbers_in(mutated, [blank])]
                label = self._random.choice([*fill.genes, *numbers])
                known = {**fill.genome, label: self.sampler.other(label, fill.genes[label])}
                mutated[blank] = self._space.fill(blank, known, self.sampler)
        return mutated

    def _near(self) -> Candidate:
        """One of the models that came nearest to breaking a conclusion."""
        if not self._elite:
            return self._random.choice(self.passed)
        ranked = self._random.choice(list(self._elite.values()))
        return ranked[int(len(ranked) * self._random.random() ** 2)][1]

    def _steered(self) -> Candidate:
        if len(self._space.blanks) > 1 and self._random.random() < 0.3:
            return self.redrawn(self._near(), [self._random.choice(self._space.blanks)])
        return self._mutated(self._near())

    def _aimed(self) -> Candidate | None:
        """A model in which one of the conclusions' comparisons ties, or has just tipped over."""
        start = self._near() if self._random.random() < 0.5 else self._random.choice(self.passed)
        comparison, ranges = self._random.choice(self._targets)
        exact = comparison.relation in ("==", "!=") or self._random.random() < 0.4
        if free(comparison) - free(ranges) - set(self._space.claim.parameters):
            # A comparison within a mean can tie only for the people at an atom.
            atomic = [each for each in self.passed if _atoms(self._space.model(each))]
            start, exact = self._random.choice(atomic or [start]), True
        return self._tied(
            start, comparison, ranges, 0 if exact else self._random.choice(_REACHES[1:])
        )

    def _solved(self) -> Candidate | None:
        conclusions = all_of(each.statement for each in self._space.claim.conclusions)
        return self._reweighted(self._random.choice(self.passed), [negate(conclusions)])

    def _swept(self) -> Candidate | None:
        latest = self.passed[-1]
        broken = self._random.choice(self._sweeps).broken(self._space.model(latest))
        if broken is None:
            return None
        return {**latest, VALUES: Fill(Model({}, {}, values=broken.values), latest[VALUES].kinds)}

    def _reweighted(self, candidate: Candidate, goals: list[Statement]) -> Candidate | None:
        from verify._search.weight_solver import reweighted

        assumed = [each.statement for each in self._space.claim.assumptions]
        points = self._points(candidate)
        return reweighted(self._space, candidate, [*assumed, *goals], points, self._random)

    def _tied(
        self, candidate: Candidate, comparison: Compare, ranges: Statement, reach: Fraction | int
    ) -> Candidate | None:
        space, needed = self._space, self._space.needs(comparison)
        numbers = numbers_in(candidate, [each for each in space.blanks if each in needed])
        points, atoms = self._points(candidate), _atoms(space.model(candidate))
        for blank, label in self._random.sample(numbers, min(3, len(numbers))):
            at = pinned(comparison, ranges, space.claim.parameters, points, atoms, self._random)
            if found := at and tied(space, candidate, at, blank, label, reach):
                return found
        return None

    def _points(self, candidate: Candidate) -> list[Fraction]:
        """Likelihoods at which the model may have a break or an atom, and the quartiles."""
        lo, hi = self._space.claim.model.span.window
        genes = (gene.value for fill in candidate.values() for gene in fill.genes.values())
        own = [x for x in genes if isinstance(x, Fraction) and 0 < x < 1]
        return [lo + (hi - lo) * x for x in (*own, *_QUARTERS)]


def _atoms(model: Model) -> list[Fraction]:
    laws = (each.law for each in model.populations.values())
    shapes = (shape for law in laws if isinstance(law, Mixture) for _, shape in law.parts)
    return [each.x.value for each in shapes if isinstance(each, Atom) and isinstance(each.x, Num)]
