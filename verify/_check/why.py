"""Which assumptions a claim needs, what would repair it, and for which parameters it holds."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TypeVar

from verify._check.batch import as_asked, check_all, checking
from verify._check.journal import Journal
from verify._check.proving import disagreement
from verify._check.regions import has_region, region
from verify._check.repairs import narrowed, repairs_of, without_witness
from verify._check.settings import MOST_EXAMPLES, Settings
from verify._check.workers import Routine, run_routines
from verify._core.build import all_of
from verify._core.claim import Claim
from verify._core.errors import InputError
from verify._core.evidence import Counterexample, Decision, Fails, Holds, Proof
from verify._core.model import Model
from verify._core.terms import Statement
from verify._core.verdict import Explanation, Need, Proved, Refuted, Repair, Result, Unknown
from verify._evaluate import decide
from verify._language import dump, reread

T = TypeVar("T")
_Finding = Need | Repair | Result | Statement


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
) -> list[Explanation | InputError]:
    """Explain many results in one pool. `progress` hears how many questions are answered, and how
    many there are."""
    import verify._prove.family  # noqa: F401  (so once in the launcher, not in each worker)

    settings = settings.at_most(MOST_EXAMPLES)
    asked = [(i, each) for i, result in enumerate(results) for each in _questions(result, settings)]
    routines = (_guarded(each) for _, each in asked)
    running = run_routines(routines, timeout=settings.timeout, jobs=settings.jobs, journaled=True)
    answers: dict[int, Sequence[_Finding | InputError]] = {}
    with closing(running):
        for position, answer in running:
            answers[position] = answer
            progress(len(answers), len(asked))
    found: list[list[_Finding | InputError]] = [[] for _ in results]
    for position, (index, _) in enumerate(asked):
        found[index] += answers[position]
    return [_explanation(*each, settings) for each in zip(results, found, strict=True)]


def _questions(result: Result, settings: Settings) -> list[Routine[Sequence[_Finding]]]:
    if result.claim.existential:
        return []
    assume = result.claim.source.document.get("assume", {})
    asked: list[Routine[Sequence[_Finding]]] = [_needs(result, each, settings) for each in assume]
    if has_region(general := without_witness(result.claim)):
        asked.append(region(result, general, settings))
    return [*asked, repairs_of(result, settings)] if isinstance(result.verdict, Refuted) else asked


def _guarded(question: Routine[Sequence[T]]) -> Routine[Sequence[T | InputError]]:
    try:
        return (yield from question)
    except InputError as error:
        return [error]


def _explanation(
    result: Result, found: Sequence[_Finding | InputError], settings: Settings
) -> Explanation | InputError:
    for each in found:
        if isinstance(each, Result | InputError):
            return each if isinstance(each, InputError) else explanations([each], settings)[0]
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


def _needs(result: Result, dropped: str, settings: Settings) -> Routine[list[Need | Result]]:
    """Whether each conclusion needs the assumption, or a better result if a counterexample turns
    out to meet it."""
    claim, needs = result.claim, list[Need | Result]()
    proofs = {each.conclusion: each for each in result.proofs}
    known: list[Model] = []
    for name in (name for name, word in result.conclusions.items() if word in ("proved", "tested")):
        variant = as_asked(_without(claim, dropped, name), settings)
        if name in proofs and (without := _still_proved(result, variant, proofs[name])):
            needs.append(Need(dropped, name, without))
            continue
        found = yield from checking(_with_leads(variant, claim, dropped, known), settings)
        if isinstance(found, InputError):
            outside = Unknown(f"without it the formulas give no model: {found.cause}")
            found = Result(variant, outside, {name: outside.word})
        decision = None
        if isinstance(found.verdict, Refuted):
            example = found.verdict.counterexample
            decision = yield partial(_decided, claim, dropped, example)
            if isinstance(decision, Holds):
                return [_refuted_after_all(result, example)]
            known += [example.model] * (example.model not in known)
        needs.append(Need(dropped, name, found, breaks=isinstance(decision, Fails)))
    return needs


def _with_leads(variant: Claim, claim: Claim, dropped: str, known: Sequence[Model]) -> Claim:
    """The variant, with its search led to the counterexamples that are known and to models that
    break the dropped assumption, since only those can refute it."""
    # A feature space's statements are lowered for its own points.
    if claim.model.features is not None or variant.model != claim.model:
        return variant
    suffices = all_of(each.statement for each in claim.assumptions if each.name == dropped)
    return replace(variant, hints=replace(variant.hints, suspects=tuple(known), suffices=suffices))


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
