"""Which assumptions a claim needs, and which standard conditions would repair a refuted one."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import TypeVar

from verify._check.batch import as_asked, check_all, checking
from verify._check.journal import Journal
from verify._check.proving import disagreement
from verify._check.settings import MOST_EXAMPLES, Settings
from verify._check.workers import Routine, Stopped, run_routines
from verify._core.build import all_of, conjuncts
from verify._core.claim import Claim
from verify._core.errors import InputError
from verify._core.evidence import Counterexample, Decision, Fails, Holds, Proof
from verify._core.model import Model
from verify._core.printing import with_group
from verify._core.terms import Cost, Mean
from verify._core.tree import canonical, walk
from verify._core.verdict import Explanation, Need, Proved, Refuted, Repair, Result, Tested, Unknown
from verify._evaluate import decide
from verify._language import dump, kept_domains, reread, revised
from verify._language.claims import lowered

T = TypeVar("T")
_Finding = Need | Repair | Result

_ADDED = "added: "
_OF_A_COST = (
    "outcome_monotonic",
    "continuous(c)",
    "likelihood_condition",
    "c(tau_0, hi) >= benefit",
)
_OF_A_LAW = ("atomless", "full_support")
_OF_TWO_LAWS = ("first_order_dominance", "disadvantaged_in_features")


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
    needs = [_needs(result, each, settings) for each in assume]
    return [*needs, _repairs(result, settings)] if isinstance(result.verdict, Refuted) else [*needs]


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
    return Explanation(result, needs, tuple(each for each in found if isinstance(each, Repair)))


def _narrowed(
    claim: Claim, assume: Mapping[str, str], conclusions: Sequence[str], **keys: str | None
) -> Claim:
    conclude = {name: claim.source.document["conclude"][name] for name in conclusions}
    keys |= {"expect": None, "witness": None, "hints": None}
    if len(claim.model.costs) > 2 and "cost" not in claim.source.document:
        keys["cost"] = "any"  # What tied the top-level cost to the groups' may be what is dropped.
    # The hints are put back as they were lowered, since they may speak of conclusions left out.
    variant = revised(
        claim, assume=dict(assume) or None, conclude=conclude, domains=kept_domains(claim), **keys
    )
    return replace(variant, hints=claim.hints)


def _without(claim: Claim, dropped: str, conclusion: str) -> Claim:
    assume = {k: v for k, v in claim.source.document["assume"].items() if k != dropped}
    title = f"{claim.title or claim.name}: `{conclusion}` without `{dropped}`"
    variant = _narrowed(claim, assume, [conclusion], title=title, notes=None, repairs=None)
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


def _is_derived(claim: Claim, owner: str) -> bool:
    formula = claim.model.costs[owner]
    return formula is not None and any(isinstance(node, Cost) for node in walk(formula))


def _for_group(condition: str, group: str) -> str:
    return re.sub(
        r"\b(c|outcome_monotonic|likelihood_condition)\b", with_group(r"\1", group), condition
    )


def _conditions(claim: Claim) -> list[str]:
    """The standard conditions that the claim doesn't assume yet, about what it leaves open."""
    if claim.model.features is not None:
        texts = ["outcome_monotonic", "exists feature(z): accepts(z)"]
    else:
        nodes = [node for each in claim.conclusions for node in walk(each.statement)]
        texts = list(_OF_A_LAW) if any(isinstance(node, Mean) for node in nodes) else []
        if any(isinstance(node, Cost) for node in nodes):
            owners = sorted({node.owner for node in nodes if isinstance(node, Cost)})
            free_ones = [each for each in owners if not _is_derived(claim, each)]
            forms = (_for_group(text, each) for each in free_ones or [""] for text in _OF_A_COST)
            texts = [*forms, *texts]
        if len(claim.model.populations) > 1:
            texts += _OF_TWO_LAWS
    have = {canonical(part) for each in claim.assumptions for part in conjuncts(each.statement)}
    trial = [each for each in _with(claim, texts).assumptions if each.name.startswith(_ADDED)]
    return [
        each.text
        for each in trial
        if not have.issuperset(map(canonical, conjuncts(each.statement)))
    ]


def _with(claim: Claim, conditions: Sequence[str]) -> Claim:
    added = {_ADDED + text: text for text in conditions}
    assume = {**claim.source.document.get("assume", {}), **added}
    return _narrowed(claim, assume, [each.name for each in claim.conclusions], example=None)


def _without_witness(claim: Claim) -> Claim:
    """The claim without its witness's values, since a repair must hold for all values."""
    if claim.witness is None:
        return claim
    own = lowered(claim.source, claim.name, groups=claim.groups).model.values
    values = {name: term for name, term in claim.model.values.items() if own.get(name) != term}
    return replace(claim, witness=None, model=replace(claim.model, values=values))


def _repairs(result: Result, settings: Settings) -> Routine[list[Repair]]:
    claim, repairs = _without_witness(result.claim), list[Repair]()
    if claim.is_one_model:
        return repairs
    conditions = _conditions(claim)
    with_all = _with(claim, conditions)
    # Conditions that a known counterexample meets can't be a repair, so they need no search.
    useless = [(yield from _met(with_all, result))]
    for added in (*combinations(conditions, 1), *combinations(conditions, 2)):
        is_implied = any({*each.conditions} < {*added} for each in repairs)
        if is_implied or any(each.issuperset(added) for each in useless):
            continue
        found = yield from checking(_with(claim, added), settings)
        if isinstance(found, InputError):
            raise found
        if isinstance(found.verdict, Proved | Tested):
            repairs.append(Repair(added, found))
        useless.append((yield from _met(with_all, found)))
    return repairs


def _met(claim: Claim, result: Result) -> Routine[set[str]]:
    """The texts of the claim's assumptions that the result's counterexample meets."""
    if not isinstance(result.verdict, Refuted) or claim.model.features is not None:
        return set()
    met: set[str] | Stopped = yield partial(_holding, claim, result.verdict.counterexample.model)
    return set() if isinstance(met, Stopped) else met


def _holding(claim: Claim, model: Model, _: Journal) -> set[str]:
    return {x.text for x in claim.assumptions if isinstance(decide(x.statement, model), Holds)}
