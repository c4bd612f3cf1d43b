"""One end of an expression's range, step by step. `_bound` proposes, and nothing is kept here that
the evaluator or a prover has not checked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from math import ceil, inf

from verify._bound import Finder
from verify._bound.paths import blended, member_and_limit
from verify._check import proving
from verify._check.agenda import Agenda, Step, resumed
from verify._check.feature_spaces import SpaceSearch
from verify._check.journal import NO_JOURNAL, Journal
from verify._check.limits import is_in_class, tends_to
from verify._check.settings import EVIDENCE, Settings
from verify._check.standing import established, with_standing_assumptions
from verify._check.validity import with_placeholders
from verify._check.values import prepared
from verify._core.bounds import EPS, SHARP, SIDES, End, Formula, Path, Proved, Question, Reached
from verify._core.build import FALSE, ONE, OO, ZERO, all_of, compare, num
from verify._core.claim import Claim, Hints
from verify._core.dependencies import LAWS, stated_needs
from verify._core.errors import InputError
from verify._core.evidence import Extended, Holds, Proof, Value
from verify._core.model import Model
from verify._core.printing import show
from verify._core.terms import Num, Statement, Term
from verify._core.tree import free, size, substitute
from verify._evaluate import decide, value
from verify._evaluate.rationals import simplest
from verify._inspect.flaws import flaw
from verify._language import model_text, parameter_values, reread, with_values
from verify._prove.proofs import Lemma, proof_from
from verify._search import Search
from verify._search.examine import Examiner

_PROGRAMS, _SEARCH, _PROVER = "exact programs", "search", "prover"
_SHORT, _LONG, _FOR_A_MODEL = 12_000, 90_000, 40_000
_DIGITS, _MOST_CONDITIONS = 25, 3


@dataclass
class Progress(Agenda):
    """`limits` has the paths that seem to tend to a value, each with where it starts. `tried` has
    the statements that the prover was asked for, each with its effort."""

    end: End = field(default_factory=lambda: End(1))
    limits: list[tuple[Term, Path, Term]] = field(default_factory=list)
    tried: set[tuple[Statement, int]] = field(default_factory=set)
    contradiction: Proof | None = None


def find_end(
    question: Question, settings: Settings, journal: Journal = NO_JOURNAL, *, formulas: bool = False
) -> End | Proof:
    """The end, or a proof that no model meets the assumptions."""
    steps = [
        Step("solve", _PROGRAMS),
        Step("weigh", _PROGRAMS),
        Step("contradict by weights", _PROGRAMS),
        *[Step("formulas", "formulas")] * formulas,
        Step("search", _SEARCH, _SHORT),
        Step("find a model", "drawing"),
        Step("contradict", "contradiction"),
        Step("weigh", "weights for the extreme cost"),
        Step("prove", _PROVER),
        Step("bracket", _PROVER),
        Step("search", _SEARCH, _LONG),
        Step("weigh", "weights for the extreme cost"),
        Step("draw", "drawing"),
        Step("prove", _PROVER, 1),
        Step("bracket", _PROVER),
        Step("exclude", "strictness"),
    ]
    progress = resumed(Progress(steps, end=End(question.side)), journal)
    pursuit = _Pursuit(question, settings, progress, journal)
    for step in progress.follow(journal):
        if not progress.contradiction:
            pursuit.take(step)
    return progress.contradiction or progress.end


def farthest(question: Question, settings: Settings) -> Extended | None:
    """A value that a model gets to, with no proof that none passes it."""
    pursuit = _Pursuit(
        question, settings, progress := Progress([], end=End(question.side)), NO_JOURNAL
    )
    pursuit.take(Step("solve"))
    stated = all_of(each.statement for each in question.claim.assumptions)
    blanks = {
        x
        for each in (stated, question.expression)
        for x in stated_needs(each, question.claim.model)
    }
    if blanks - {LAWS} or not progress.end.reached:
        pursuit.take(Step("search", size=_SHORT))
    return progress.end.inner


def replayed(question: Question, point: Path) -> Reached | None:
    """The expression's value in the model as it is read back from its own text, if that certainly
    meets the assumptions."""
    claim = question.claim
    if not is_in_class(claim, point.model):
        return None
    at = {name: show(term) for name, term in point.at.items()}
    values = {**parameter_values(claim, point.model), **question.settings, **at}
    try:
        again = reread(claim, model_text(claim, point.model))
        if question.text:
            again, [node] = prepared(again, [question.text], values)
        else:
            again, node = with_values(again, values), substitute(question.expression, point.at)
        if not again.is_one_model or Examiner(again).obstacle(again.model):
            return None
    except InputError:
        return None
    is_inside = isinstance(decide(substitute(question.limits, point.at), again.model), Holds)
    found = value(node, again.model, digits=_DIGITS) if isinstance(node, Term) else None
    return Reached(point, found) if is_inside and isinstance(found, Value) else None


class _Pursuit:
    def __init__(
        self, question: Question, settings: Settings, progress: Progress, journal: Journal
    ) -> None:
        self._question, self._progress, self._journal = question, progress, journal
        self._claim, self._settings, self._finder = question.claim, settings, Finder(question)
        self._seed = settings.seed + progress.overruns.total()
        self._name = next(name for name, side in SIDES.items() if side == question.side)
        self._seen: set[object] = set()

    def take(self, step: Step) -> None:
        progress, finder, end = self._progress, self._finder, self._progress.end
        is_open = not end.is_sharp or (end.exact is None and bool(self._candidates()))
        match step.action:
            case "solve":
                self._reach(finder.paths_by_programs())
            case "weigh" if end.exact is None:
                self._weigh()
            case "contradict by weights" if not end.reached:
                proofs = (self._checked(None, FALSE, each) for each in finder.contradiction())
                progress.contradiction = next(filter(None, proofs), None)
            case "search" if is_open:
                self._reach(finder.paths_by_search(self._seed + step.size, step.size))
            case "find a model" if not end.reached and (example := self._example):
                lo, hi = self._claim.model.span.window
                places = map(num, ((lo + hi) / 2, hi, lo))
                middles = (dict.fromkeys(self._question.variables, each) for each in places)
                self._reach(Path(example, at) for at in middles)
            case "contradict" if not end.reached and (proof := proving.contradiction(self._claim)):
                progress.contradiction = with_standing_assumptions(self._claim, {"": proof})[""]
            case "draw" if not end.is_sharp and end.reached:
                self._draw()
            case "prove" if is_open:
                self._prove(self._candidates(), step.size)
            case "bracket" if not end.is_sharp:
                self._prove(self._brackets(), 0)
            case "exclude" if end.exact is not None and end.attained is None:
                self._exclude(end.exact)
            case "formulas":
                self._add_formulas()

    # Models

    def _reach(self, paths: Iterable[Path]) -> None:
        for path in paths:
            # An assumption may be strict, so a mixture with any model of it can help.
            needs_room = not self._offer(path) and self._claim.assumptions
            example = self._example if needs_room else None
            if example and (mixed := blended(path, example, self._claim.model)):
                self._offer(mixed)
            if self._progress.end.exact is not None:
                return

    def _offer(self, path: Path) -> bool:
        """False if its model would have been an improvement, but doesn't count."""
        question, end = self._question, self._progress.end
        if (key := tuple(path.terms)) in self._seen:
            return True
        self._seen.add(key)
        start: Term = ONE
        limit = None
        if moves := any(EPS.name in free(each) for each in path.terms):
            start, limit = member_and_limit(question, path)
        point = path.fixed(start) if moves else path
        if flaw(point.model):
            return False
        rough = value(substitute(question.expression, point.at), point.model, digits=_DIGITS)
        if not isinstance(rough, Value):
            return False
        gain = _gain(End(end.side, reached=Reached(point, rough)), end)
        if gain <= 0 and not (limit and self._height(limit) > end.side * (end.inner or 0)):
            return True
        if not (reached := replayed(question, point)):
            return False
        if limit:
            self._progress.limits.append((limit, path, start))
        self._update(reached=reached if gain > 0 else end.reached)
        return True

    @cached_property
    def _example(self) -> Model | None:
        claim = replace(self._claim, conclusions=())
        if claim.example:
            claim = replace(claim, model=claim.model.overlaid(claim.example), example=None)
        search = self._search(claim)
        if claim.is_one_model:
            return claim.model
        return search.draw(1).example or search.solve_for_models(1, _FOR_A_MODEL).example

    def _search(self, claim: Claim) -> Search:
        space = claim.model.features
        return (SpaceSearch if space and not space.likelihoods else Search)(claim, self._seed)

    def _draw(self) -> None:
        """Have the search for counterexamples refute what is about to be conjectured."""
        refuted: set[Term] = set()
        for _ in range(0 if self._claim.is_one_model else 6):
            guesses = [*self._candidates(), *self._brackets()]
            if not (guess := next((each for each in guesses if each not in refuted), None)):
                return
            refuted.add(guess)
            search = self._search(self._concluding(self._question.goal(guess)))
            if not (found := search.draw(self._settings.examples or EVIDENCE).counterexample):
                return
            at = {
                name: x for name, x in found.failure.at.items() if name in self._question.variables
            }
            self._reach([Path(found.model, at)] * (len(at) == len(self._question.variables)))

    # Proofs

    def _weigh(self) -> None:
        end, question = self._progress.end, self._question
        extreme = end.reached.point.model if end.reached else None
        candidates = self._candidates() if self._progress.limits else []
        if limits := [path for limit, path, _ in self._progress.limits if limit in candidates]:
            extreme = limits[-1].fixed(ZERO).model
        for exactly in (True, False):
            if self._progress.end.is_sharp and not exactly:
                return
            for bound, lemmas in self._finder.by_duality(extreme, exactly=exactly):
                if self._improves(bound) and self._is_new(question.goal(bound), -1):
                    self._keep(bound, self._checked(self._name, question.goal(bound), lemmas))

    def _prove(self, bounds: Iterable[Term], effort: int) -> None:
        for bound in bounds:
            goal = self._question.goal(bound)
            if self._improves(bound) and self._is_new(goal, effort):
                proofs = (
                    self._checked(self._name, goal, x) for x in self._finder.by_evaluation(bound)
                )
                self._keep(
                    bound, (not effort and next(proofs, None)) or self._searched(goal, effort)
                )

    def _exclude(self, exact: Term) -> None:
        goal = self._question.goal(exact, strictly=True)
        lemmas = self._finder.strictly(exact) if self._progress.end.proved else ()
        proofs = (self._checked(self._name, goal, each) for each in lemmas)
        if proof := next(filter(None, proofs), None) or self._searched(goal, 0):
            self._update(strict=proof, attained=False)

    def _add_formulas(self) -> None:
        question = self._question
        for guess in self._finder.formulas():
            bound = guess.formula
            goals = [
                (each, question.goal(bound, each)) for each in guess.conditions[:_MOST_CONDITIONS]
            ]
            for where, goal in goals if free(bound) else ():
                if self._is_new(goal, 1) and (
                    proof := self._searched(goal, 0) or self._searched(goal, 1)
                ):
                    found = Formula(bound, where, proof, self._meeting(bound, guess.at))
                    self._update(formulas=(*self._progress.end.formulas, found))
                    break

    def _meeting(self, bound: Term, at: Mapping[str, Term]) -> Reached | None:
        """A model that comes within `SHARP` of the bound at these values."""
        target = self._value(substitute(bound, at))
        for path in self._finder.paths_at(at):
            found = replayed(self._question, path.fixed(num(1, 10**9)))
            if (
                found
                and isinstance(target, Value)
                and -SHARP < found.value.lower - target.lower < SHARP
            ):
                return found
        return None

    def _candidates(self) -> list[Term]:
        """Plain values that the end may well have, and that would improve on what is proved."""
        end = self._progress.end
        if not end.reached or not isinstance(inner := end.inner, Fraction):
            return []
        found: list[Term] = [x for x, _, _ in self._progress.limits if isinstance(x, Num)]
        if end.is_sharp:
            found = [*filter(_is_plain, found)]
        ahead = inner + end.side * max(abs(inner), Fraction(1)) / 2000
        if (exact := end.reached.value.exact) and _is_plain(exact):
            found.append(exact)
        elif (plain := simplest(*sorted([inner, ahead]))).denominator <= 30:
            found.append(Num(plain))
        valid = [each for each in found if self._height(each) >= end.side * inner]
        best = max(valid, key=self._height, default=None)
        return [best] if best and self._improves(best) else []

    def _brackets(self) -> Iterator[Term]:
        """Ever rounder numbers beyond what has been reached."""
        end = self._progress.end
        if isinstance(inner := end.inner, Fraction):
            for scale in (10**7, 100, 1):
                above = Fraction(ceil(end.side * inner * scale + (scale > 100)), scale)
                yield num(end.side * above)

    def _checked(self, name: str | None, goal: Statement, lemmas: Sequence[Lemma]) -> Proof | None:
        proof = proof_from(self._claim, name, goal, lemmas)
        return proof and with_standing_assumptions(self._claim, {"": proof})[""]

    def _searched(self, goal: Statement, effort: int) -> Proof | None:
        prover = partial(proving.all_proofs, quick={}) if effort else proving.quick_proofs
        return next(iter(established(self._concluding(goal), prover)), None)

    def _concluding(self, goal: Statement) -> Claim:
        return proving.concluding(replace(self._claim, hints=Hints()), goal, self._name)

    def _is_new(self, goal: Statement, effort: int) -> bool:
        if is_new := (goal, effort) not in self._progress.tried:
            self._progress.tried.add((goal, effort))
            self._journal.save(self._progress)
        return is_new

    def _keep(self, bound: Term, proof: Proof | None) -> None:
        if proof and isinstance(found := self._value(bound), Value):
            self._update(proved=Proved(replace(found, exact=bound), proof))

    # Both

    def _value(self, constant: Term) -> object:
        return value(constant, self._plain, digits=_DIGITS)

    @cached_property
    def _plain(self) -> Model:
        return with_placeholders(self._claim)

    def _height(self, constant: Term) -> Fraction | float:
        found = self._value(self._question.signed(constant))
        return found.upper if isinstance(found, Value) else inf

    def _improves(self, bound: Term) -> bool:
        end = self._progress.end
        return self._height(bound) < end.side * end.outer

    def _update(self, **changes: object) -> None:
        self._progress.end = self._settled(replace(self._progress.end, **changes))  # type: ignore[arg-type]
        self._journal.save(self._progress)

    def _settled(self, end: End) -> End:
        """With its exact value, if a model attains the bound or a path tends to it."""
        question, limits = self._question, self._progress.limits
        if end.inner is not None and end.side * end.inner > end.side * end.outer:
            raise proving.DisagreementError(
                f"{self._claim.name}: a model passes the proved bound on {question.text}: trust "
                f"neither."
            )
        if end.exact is not None or end.reached is None:
            return end
        bound = (end.proved and end.proved.value.exact) or question.signed(OO)
        point = end.reached.point
        there = compare("==", substitute(question.expression, point.at), bound)
        is_near = end.inner == end.outer or end.is_sharp
        if is_near and isinstance(decide(there, point.model), Holds):
            return replace(end, exact=bound, attained=True)
        for entry in [each for each in limits if each[0] == bound]:
            limits.remove(entry)
            _, path, start = entry
            if tends_to(question, path, start, bound):
                reached = replayed(question, path.fixed(start))
                return replace(end, exact=bound, path=path, reached=reached or end.reached)
        return end


def _is_plain(constant: Term) -> bool:
    return constant.value.denominator <= 10**4 if isinstance(constant, Num) else size(constant) < 40


def _gain(new: End, old: End) -> Fraction | float:
    if new.inner is None or old.inner is None:
        return 1
    return 0 if new.inner == old.inner else new.side * (new.inner - old.inner)
