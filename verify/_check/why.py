"""Which assumptions a claim needs, what would repair it, and for which parameters it holds."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TypeVar

from verify._check.batch import as_asked, check_all, checking
from verify._check.journal import Journal
from verify._check.proving import disagreement
from verify._check.regions import has_region, region
from verify._check.repairs import narrowed, repairs_of, without_witness
from verify._check.settings import EVIDENCE, MOST_EXAMPLES, TIMEOUT, Settings
from verify._check.validity import with_placeholders
from verify._check.workers import Routine, run_routines
from verify._core.build import ONE, all_of
from verify._core.claim import Claim
from verify._core.errors import InputError
from verify._core.evidence import Counterexample, Decision, Fails, Holds, Proof
from verify._core.model import Mixture, Model, Population
from verify._core.terms import Apply, Cost, Mean, Statement, Term
from verify._core.tree import canonical, free, walk
from verify._core.verdict import Explanation, Need, Proved, Refuted, Repair, Result, Unknown
from verify._evaluate import decide
from verify._language import dump, reread

T = TypeVar("T")
_Finding = Need | Repair | Result | Statement
_MOST_SUSPECTS = 24
# The repairs of a claim take about as long as this many questions on an assumption.
_REPAIRS = 5
# A report's question gets one part of the time limit. There are more parts the more claims it has.
_FEWEST_PARTS, _MOST_PARTS = 6, 24


def why(claim: Claim, settings: Settings, result: Result | None = None) -> Explanation:
    """Explain a claim, whose result may be passed in if it is already known."""
    if result is None:
        [result] = check_all([claim], settings.at_most(MOST_EXAMPLES))
    [found] = explanations([result], settings)
    if isinstance(found, InputError):
        raise found
    return found


def explanations(
    results: Sequence[Result],
    settings: Settings,
    progress: Callable[[int, int], None] = lambda *_: None,
    *,
    briefly: bool = False,
) -> list[Explanation | InputError]:
    """Explain many results in one pool. `progress` hears how many questions are answered, and how
    many there are. `briefly` gives them budgets that suit a report."""
    import verify._prove.family  # noqa: F401  (so once in the launcher, not in each worker)

    settings = settings.at_most(MOST_EXAMPLES)
    if briefly:
        parts = min(max(len(results), _FEWEST_PARTS), _MOST_PARTS)
        limit = min(settings.timeout, max(settings.timeout, TIMEOUT) / parts)
        settings = replace(settings, examples=settings.examples or EVIDENCE, timeout=limit)
    known = defaultdict[object, list[Model]](list)
    asked = [
        (index, *question)
        for index, result in enumerate(results)
        for question in _questions(result, settings, known, briefly)
    ]
    answers: dict[int, Sequence[_Finding | InputError]] = {}

    def in_turn(positions: Sequence[int]) -> Routine[None]:
        for each in positions:
            answers[each] = yield from _guarded(asked[each][2])
            progress(len(answers), len(asked))

    # Questions on one subject learn from each other, the easiest first. They take turns, or the
    # answers would depend on which worker is quicker.
    queues = defaultdict[object, list[int]](list)
    for position in sorted(range(len(asked)), key=lambda i: _difficulty(results[asked[i][0]])):
        queues[asked[position][1] or position].append(position)
    # The long ones start first, so that the workers end together.
    order = sorted(queues, key=lambda x: -_REPAIRS if isinstance(x, int) else -len(queues[x]))
    routines = (in_turn(queues[each]) for each in order)
    running = run_routines(routines, timeout=settings.timeout, jobs=settings.jobs, journaled=True)
    with closing(running):
        deque(running, maxlen=0)
    found: list[list[_Finding | InputError]] = [[] for _ in results]
    for position, (index, *_) in enumerate(asked):
        found[index] += answers[position]
    return [_explanation(*each, settings, briefly) for each in zip(results, found, strict=True)]


def _difficulty(result: Result) -> int:
    return sum(len(each.steps) for each in result.proofs)


def _questions(
    result: Result, settings: Settings, known: Mapping[object, list[Model]], briefly: bool
) -> Iterator[tuple[object, Routine[Sequence[_Finding]]]]:
    """Each with its subject, if it has one: the assumption that it drops. `known` has the
    counterexamples that break each."""
    claim = result.claim
    if claim.existential:
        return
    to_refute = replace(settings, proves_fully=not briefly)
    for name in claim.source.document.get("assume", {}):
        subject = canonical(_assumed(claim, name))
        yield subject, _needs(result, name, settings, to_refute, known[subject])
    if has_region(general := without_witness(claim)):
        yield None, region(result, general, settings)
    if isinstance(result.verdict, Refuted):
        yield None, repairs_of(result, settings, briefly=briefly)


def _guarded(question: Routine[Sequence[T]]) -> Routine[Sequence[T | InputError]]:
    try:
        return (yield from question)
    except InputError as error:
        return [error]


def _explanation(
    result: Result, found: Sequence[_Finding | InputError], settings: Settings, briefly: bool
) -> Explanation | InputError:
    for each in found:
        if isinstance(each, InputError):
            return each
        if isinstance(each, Result):
            return explanations([each], settings, briefly=briefly)[0]
    needs = tuple(each for each in found if isinstance(each, Need))
    repairs = tuple(each for each in found if isinstance(each, Repair))
    return Explanation(
        result, needs, repairs, next((x for x in found if isinstance(x, Statement)), None)
    )


def _without(claim: Claim, dropped: str, conclusion: str) -> Claim:
    assume = {k: v for k, v in claim.source.document["assume"].items() if k != dropped}
    title = f"{claim.title or claim.name}: `{conclusion}` without `{dropped}`"
    variant = narrowed(claim, assume, [conclusion], title=title, notes=None, repairs=None)
    return replace(variant, name=f"{claim.name}-{conclusion}-without-{dropped}".replace("_", "-"))


def _assumed(claim: Claim, name: str) -> Statement:
    return all_of(each.statement for each in claim.assumptions if each.name == name)


def _needs(
    result: Result, dropped: str, settings: Settings, to_refute: Settings, known: list[Model]
) -> Routine[list[Need | Result]]:
    """Whether each conclusion needs the assumption, or a better result if a counterexample turns
    out to meet it. `known` gains the counterexamples, the latest first."""
    claim, needs = result.claim, list[Need | Result]()
    proofs = {each.conclusion: each for each in result.proofs}
    for name in (name for name, word in result.conclusions.items() if word in ("proved", "tested")):
        variant, proof = as_asked(_without(claim, dropped, name), settings), proofs.get(name)
        if not proof or dropped in proof.assumptions:
            found = yield from checking(_with_leads(variant, result, dropped, known), to_refute)
        else:
            found = _still_proved(result, variant, proof) or (
                yield from checking(variant, settings)
            )
        if isinstance(found, InputError):
            outside = Unknown(f"without it the formulas give no model: {found.cause}")
            found = Result(variant, outside, {name: outside.word})
        decision = None
        if isinstance(found.verdict, Refuted):
            example = found.verdict.counterexample
            decision = yield partial(_decided, claim, dropped, example)
            if isinstance(decision, Holds):
                return [_refuted_after_all(result, example)]
            known[:] = dict.fromkeys([example.model, *known])
        needs.append(Need(dropped, name, found, breaks=isinstance(decision, Fails)))
    return needs


def _with_leads(variant: Claim, result: Result, dropped: str, known: Sequence[Model]) -> Claim:
    """The variant, with its search led to the counterexamples that are known and to models that
    break the dropped assumption, since only those can refute it."""
    claim = result.claim
    # A feature space's statements are lowered for its own points.
    if claim.model.features is not None or variant.model != claim.model:
        return variant
    plain = result.verdict.model if isinstance(result.verdict, Proved) else with_placeholders(claim)
    alike = (each for each in known if each.span == claim.model.span and each.features is None)
    suspects = tuple(dict.fromkeys(_filled(claim, each, plain) for each in alike))
    hints = replace(
        variant.hints, suspects=suspects[:_MOST_SUSPECTS], suffices=_assumed(claim, dropped)
    )
    return replace(variant, hints=hints)


def _filled(claim: Claim, source: Model, plain: Model) -> Model:
    """The claim's model. Each blank is filled from a model of any claim, if that has a part of the
    same name and kind, and else from one of its own."""
    model = claim.model
    costs = {
        name: _closed(source.costs.get(name)) or plain.costs[name]
        for name, formula in model.costs.items()
        if formula is None
    }
    populations = {
        name: replace(own, law=law)
        for name, own in model.populations.items()
        if own.law is None
        for other in [source.populations.get(name)]
        for law in [other.law if other and _fits(own, other) else plain.populations[name].law]
    }
    functions = {
        name: other
        if (other := source.functions.get(name))
        and other.arguments == own.arguments
        and _closed(other.body, own.arguments)
        else plain.functions[name]
        for name, own in model.functions.items()
        if own.body is None
    }
    values = {name: source.values.get(name, plain.values[name]) for name in claim.open_parameters}
    return model.overlaid(Model(costs, populations, functions, values))


def _fits(own: Population, other: Population) -> bool:
    is_mixture = isinstance(other.law, Mixture) and own.of_positives == other.of_positives
    return is_mixture and all(map(_closed, replace(other, rate=ONE).formulas()))


def _closed(formula: Term | None, variables: Sequence[str] = ("l", "t")) -> Term | None:
    """The formula, unless it leans on another part of its model."""
    if formula is None or any(isinstance(each, Apply | Cost | Mean) for each in walk(formula)):
        return None
    return formula if free(formula) <= {*variables} else None


def _still_proved(result: Result, variant: Claim, proof: Proof) -> Result | None:
    """The variant's result, if it has all that the claim's proof rests on.

    Assumptions may also serve to keep a formula in the class, which a proof doesn't record.
    """
    claim, model = (
        result.claim,
        result.verdict.model if isinstance(result.verdict, Proved) else None,
    )
    if model is None or claim.in_class or variant.in_class:
        return None

    def grounds(each: Claim) -> tuple[object, ...]:
        used = {*proof.assumptions, *proof.standing}
        named = {x.name: x.statement for x in (*each.standing, *each.assumptions) if x.name in used}
        goal = [x.statement for x in each.conclusions if x.name == proof.conclusion]
        return each.model, each.ranges, each.domains, named, goal

    if grounds(variant) != grounds(claim):
        return None
    words = {each.name: Proved.word for each in variant.conclusions}
    return Result(variant, Proved((proof,), model), words, result.coverage)


def _decided(claim: Claim, assumption: str, found: Counterexample, _: Journal) -> Decision:
    """Decide an assumption in a counterexample. The model is read back from text, because a feature
    space's statements are lowered for its points."""
    filled = reread(claim, dump(claim, found.model, found.failure))
    statements = {each.name: each.statement for each in filled.assumptions}
    return decide(statements[assumption], filled.model)


def _refuted_after_all(result: Result, found: Counterexample) -> Result:
    name = found.failure.name
    for proof in (each for each in result.proofs if each.conclusion == name):
        raise disagreement(result.claim, proof, found)
    return replace(
        result, verdict=Refuted(found), conclusions={**result.conclusions, name: "refuted"}
    )
