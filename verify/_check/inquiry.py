"""Searching and proving in turn, with growing effort, since either may end the matter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice

from verify._check.agenda import Agenda, Step, resumed
from verify._check.journal import Journal
from verify._check.own_example import from_example
from verify._check.proving import all_proofs, by_weights, contradiction, quick_proofs
from verify._check.settings import EVIDENCE, EXAMPLES, MOST_EXAMPLES, Settings
from verify._check.standing import with_standing_assumptions
from verify._check.support import supported_result
from verify._core.build import all_of
from verify._core.claim import Claim, Named
from verify._core.dependencies import VALUES, needs
from verify._core.evidence import Counterexample, Coverage, Proof
from verify._core.terms import Not
from verify._core.verdict import Result, Unknown, Vacuous
from verify._search import Findings, Ledger, Search, examine, has_equation

# A brief look comes before the provers, and another after a proof as a second opinion.
_BRIEF, _LONGER = 6, 20
# The steps that linear programs get: to find a first model, and else for each example asked for.
_FOR_A_MODEL, _SHORT, _LONG = 40_000, 50, 300
# How many values of the parameters are tried, in a given model and in one with other blanks.
_CANDIDATES, _SEARCHED = 20, 3
_DRAWING, _PROGRAMS, _TOGETHER = "drawing", "linear programs", "quick proofs"
_AIMED = "drawing among the models that break a sufficient condition"


@dataclass
class Progress(Agenda):
    """All that a check has settled. `besides` is what was found outside the main search, and
    `apart` what a search for one conclusion alone found. If the search `draws_poorly`, linear
    programs come sooner, and give the second opinion on a proof."""

    proved: dict[str, Proof] = field(default_factory=dict)
    contradiction: Proof | None = None
    ledger: Ledger = field(default_factory=Ledger)
    besides: list[Findings] = field(default_factory=list)
    apart: dict[str, Ledger] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    draws_poorly: bool = False

    @property
    def findings(self) -> Findings:
        main = self.ledger.findings
        every = [*self.besides, main, *(each.findings for each in self.apart.values())]
        # A search apart has tried one conclusion, so its models don't count for the others.
        coverages = [each.coverage for each in self.besides if each.example]
        best = max([main.coverage, *coverages], key=lambda each: each.models)
        coverage = replace(
            main.coverage if main.example else best,
            suspect={k: why for each in every for k, why in each.coverage.suspect.items()},
        )
        for other in coverages:
            coverage = replace(coverage, idle=tuple(x for x in coverage.idle if x in other.idle))
        return Findings(
            next((each.counterexample for each in every if each.counterexample), None),
            next((each.example for each in every if each.example), None),
            coverage,
        )

    @property
    def coverage(self) -> Coverage:
        return self.findings.coverage

    def may_cut_short(self) -> bool:
        """A search that is stuck in one model goes on with others."""
        is_short = self.steps[0].subject == _DRAWING and self.coverage.models < EVIDENCE
        return is_short or super().may_cut_short()


class Inquiry:
    """The check of one claim with blanks, step by step."""

    def __init__(
        self, claim: Claim, settings: Settings, searcher: type[Search], journal: Journal
    ) -> None:
        self._claim, self._searcher, self._journal = claim, searcher, journal
        is_default = settings.is_campaign or settings.examples is None
        self._examples = EXAMPLES if is_default else settings.models
        self._most = MOST_EXAMPLES if is_default else 0
        self._proves_fully = settings.proves_fully
        self._progress = progress = resumed(Progress(self._plan()), journal)
        # A search that overran would meet the same slow model again with the same seed.
        self._seed = settings.seed + 2 * progress.overruns.total()
        self._search = searcher(claim, self._seed, progress.ledger, self._report)
        for ledger in (progress.ledger, *progress.apart.values()):
            ledger.settle()
        if progress.overruns[_DRAWING] and len(claim.conclusions) > 1 and not progress.apart:
            self._search_apart()
        if progress.overruns[_TOGETHER] and len(claim.conclusions) > 1:
            self._prove_apart()

    def result(self) -> Result:
        claim, progress = self._claim, self._progress
        for step in progress.follow(self._journal):
            if not progress.findings.counterexample and not progress.contradiction:
                self._take(step)
            else:
                del progress.steps[1:]
        if proof := progress.contradiction:
            verdict = Vacuous(with_standing_assumptions(claim, {"": proof})[""])
            return Result(claim, verdict, {each.name: "vacuous" for each in claim.conclusions})
        findings, proved = progress.findings, progress.proved
        if not findings.counterexample:
            proved = with_standing_assumptions(claim, proved)
        result = supported_result(claim, proved, findings, self._examples)
        if isinstance(result.verdict, Unknown) and progress.apart:
            result = self._with_searches_apart(result, proved)
        return replace(result, warnings=progress.warnings)

    def _plan(self) -> list[Step]:
        names, examples = [each.name for each in self._claim.conclusions], self._examples
        effort = min(examples, EXAMPLES)
        hints = self._claim.hints
        aims = hints.suffices is not None
        glance = Step("go on drawing", _DRAWING, min(examples, _LONGER))
        look = [
            Step("go on drawing", _DRAWING, min(examples, EVIDENCE)),
            *[Step("go on aiming", _AIMED, min(examples, EVIDENCE // 2))] * aims,
        ]
        push = Step("push", _PROGRAMS, _SHORT * effort)
        proofs = [
            Step(action, f"{subject} {name}", i)
            for action, subject in (("weigh", "weights for"), ("prove", "proof of"))
            for i, name in enumerate(names)
            if self._proves_fully or action == "weigh"
        ]
        finish = Step("finish drawing", _DRAWING, examples)
        push_on = Step("push", _PROGRAMS, _LONG * effort)
        # What the file expects is tried first. The steps are the same, so the verdict is too.
        if self._claim.expect == "refuted":
            middle = [glance, push, *look, finish, push_on, *proofs]
        elif self._claim.expect == "proved":
            middle = [*proofs, glance, push, *look, push_on, finish]
        elif any(has_equation(each.statement) for each in self._claim.assumptions):
            # Such models are slow to draw, and linear programs find most failures.
            middle = [push, *proofs, *look, push_on, finish]
        else:
            middle = [glance, push, *look, *proofs, push_on, finish]
        return [
            *(Step("examine", "suspects", i) for i in range(len(hints.suspects))),
            *[Step("example", "example")] * (self._claim.example is not None),
            Step("draw", _DRAWING, min(examples, _BRIEF)),
            *[Step("aim", _AIMED, min(examples, _LONGER))] * aims,
            Step("find a model", _PROGRAMS, _FOR_A_MODEL),
            Step("contradict", "contradiction"),
            Step("prove together", _TOGETHER),
            Step("push early", _PROGRAMS, 2 * _SHORT * effort),
            Step("meet premises", _PROGRAMS, _SHORT * effort),
            *middle,
            Step("find more models", _PROGRAMS, 3 * _LONG * effort),
            Step("closed forms", "closed forms"),
            Step("second opinion", "second opinion", min(examples, _BRIEF)),
        ]

    def _take(self, step: Step) -> None:
        claim, progress, search = self._claim, self._progress, self._search
        findings, wanted = progress.findings, min(self._examples, EVIDENCE)
        unproved = tuple(each for each in claim.conclusions if each.name not in progress.proved)
        is_open = bool(unproved) or not findings.example
        is_idle = bool(findings.example and findings.coverage.idle)
        match step.action:
            case "examine":
                if isinstance(
                    seen := examine(claim, claim.hints.suspects[step.size]), Counterexample
                ):
                    progress.besides.append(Findings(seen))
            case "example":
                found = from_example(claim, self._seed)
                progress.warnings += (found,) if isinstance(found, str) else ()
                progress.besides += [] if isinstance(found, str) else [found]
            case "draw" if not findings.example:
                if not search.draw(1).counterexample and not search.draws_poorly:
                    search.draw(step.size)
                else:
                    progress.draws_poorly = True
            case "aim":
                progress.besides.append(Findings(self._aimed.draw(step.size).counterexample))
            case "go on aiming" if unproved and self._aimed.ledger.findings.example:
                progress.besides.append(Findings(self._aimed.draw(step.size).counterexample))
            case "find a model" if not findings.example:
                search.solve_for_models(1, step.size)
            case "contradict" if not findings.example:
                progress.contradiction = contradiction(claim)
            case "prove together":  # One conclusion's proof may lean on another's.
                progress.proved |= quick_proofs(claim)
            case "prove quickly" | "prove" if claim.conclusions[step.size] in unproved:
                alone = replace(claim, conclusions=(claim.conclusions[step.size],))
                is_full = step.action == "prove"
                progress.proved |= all_proofs(alone, {}) if is_full else quick_proofs(alone)
            case "weigh" if (each := claim.conclusions[step.size]) in unproved:
                progress.proved |= by_weights(claim, each)
            case "push early" if progress.draws_poorly:
                search.solve_for_failure(unproved or claim.conclusions, step.size)
            case "meet premises" if is_idle:
                search.solve_for_premises(step.size)
            case "go on drawing" if is_open or (is_idle and not progress.draws_poorly):
                search.draw(step.size)
            case "finish drawing" if is_open:
                search.draw(step.size, self._most)
            case "push" if unproved:
                search.solve_for_failure(unproved, step.size)
            case "find more models" if not findings.example:
                search.solve_for_models(wanted if unproved else 1, step.size // 3)
            case "find more models" if unproved and findings.coverage.models < wanted:
                if needs(
                    all_of(x.statement for x in claim.assumptions),
                    claim.model,
                    claim.open_parameters,
                ):
                    search.solve_for_models(wanted, step.size)
            case "closed forms" if unproved:
                searcher = partial(self._searcher, seed=self._seed)
                progress.besides.append(_by_closed_forms(claim, unproved, searcher))
            case "second opinion" if not is_open and not progress.draws_poorly:
                again = self._searcher(claim, self._seed + 1).draw(step.size)
                progress.besides.append(Findings(again.counterexample))
            case "draw apart" if (each := claim.conclusions[step.size]) in unproved:
                alone, ledger = replace(claim, conclusions=(each,)), progress.apart[each.name]
                self._searcher(alone, self._seed, ledger, self._report).draw(wanted)

    @cached_property
    def _aimed(self) -> Search:
        claim = self._claim
        assert claim.hints.suffices is not None
        broken = Named("", "", Not(claim.hints.suffices))
        return self._searcher(replace(claim, assumptions=(*claim.assumptions, broken)), self._seed)

    def _report(self, urgent: bool) -> None:
        self._journal.save(self._progress, urgent=urgent)

    def _prove_apart(self) -> None:
        """When the quick proofs overran together, each conclusion gets its own turn."""
        steps, names = self._progress.steps, [each.name for each in self._claim.conclusions]
        if (together := Step("prove together", _TOGETHER)) in steps:
            steps.remove(together)
            steps[:0] = (Step("prove quickly", f"proof of {x}", i) for i, x in enumerate(names))

    def _search_apart(self) -> None:
        """When the search is slow, one conclusion may be to blame, so each gets its own."""
        progress, names = self._progress, [each.name for each in self._claim.conclusions]
        if progress.coverage.models < min(self._examples, EVIDENCE):
            progress.apart = {name: Ledger() for name in names}
            at = sum(each.subject != _DRAWING for each in progress.steps)
            own = (Step("draw apart", f"search for {name}", i) for i, name in enumerate(names))
            progress.steps[at:at] = own

    def _with_searches_apart(self, result: Result, proved: Mapping[str, Proof]) -> Result:
        """The result, with the conclusions that their own searches have tested."""
        claim, words, tested = self._claim, dict(result.conclusions), []
        for each in (x for x in claim.conclusions if words[x.name] == "unknown"):
            found = self._progress.apart[each.name].findings
            found = replace(
                found, coverage=replace(found.coverage, suspect=result.coverage.suspect)
            )
            own = supported_result(
                replace(claim, conclusions=(each,)), proved, found, self._examples
            )
            words |= own.conclusions
            tested.append(found)
        if "unknown" in words.values():
            return replace(result, conclusions=words)
        fewest = min(tested, key=lambda each: each.coverage.models)
        return supported_result(claim, proved, fewest, self._examples)


def _by_closed_forms(
    claim: Claim, conclusions: tuple[Named, ...], searcher: Callable[[Claim], Search]
) -> Findings:
    """Look for failing values of the parameters that the search missed. Closed forms propose them,
    and the evaluator checks them."""
    if all(needs(each.statement, claim.model) for each in conclusions):
        return Findings()
    from verify._prove.family import breaking_values, concrete, fails_somewhere

    family = concrete(replace(claim, conclusions=conclusions))
    for values in islice(
        breaking_values(family), _CANDIDATES if claim.model.is_given else _SEARCHED
    ):
        model = replace(claim.model, values={**claim.model.values, **values})
        found = (
            examine(claim, model)
            if model.is_given
            else searcher(replace(claim, model=model)).draw(1).counterexample
        )
        if isinstance(found, Counterexample):
            return Findings(found)
    # An assumption about an unknown part may rule out the very values at which a conclusion fails.
    left_out = (each.statement for each in claim.assumptions if each not in family.assumptions)
    if VALUES in needs(all_of(left_out), claim.model, claim.open_parameters):
        return Findings()
    why = "is false in closed form, but no model could be certified in which it fails"
    false = (
        x.name for x in family.conclusions if fails_somewhere(replace(family, conclusions=(x,)))
    )
    return Findings(coverage=Coverage(suspect=dict.fromkeys(false, why)))
