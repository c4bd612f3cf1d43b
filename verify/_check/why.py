"""Which assumptions a claim needs, and which standard conditions would repair a refuted one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from verify._check import workers
from verify._check.batch import check_all, outcomes
from verify._check.proving import disagreement
from verify._check.settings import MOST_EXAMPLES, Settings
from verify._core.build import conjuncts
from verify._core.claim import Claim
from verify._core.errors import InputError
from verify._core.evidence import Counterexample, Decision, Fails, Holds
from verify._core.printing import with_group
from verify._core.terms import Cost, Mean
from verify._core.tree import canonical, walk
from verify._core.verdict import Explanation, Need, Proved, Refuted, Repair, Result, Tested, Unknown
from verify._evaluate import decide
from verify._language import dump, kept_domains, reread, revised
from verify._language.claims import lowered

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
    settings = settings.at_most(MOST_EXAMPLES)
    if result is None:
        [result] = check_all([claim], settings)
    if claim.existential:
        return Explanation(result)
    found = list(_needs(result, settings))
    if better := next((each for each in found if isinstance(each, Result)), None):
        return why(claim, settings, better)
    needs = tuple(each for each in found if isinstance(each, Need))
    repairs = tuple(_repairs(result, settings)) if isinstance(result.verdict, Refuted) else ()
    return Explanation(result, needs, repairs)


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


def _needs(result: Result, settings: Settings) -> Iterator[Need | Result]:
    """Each need, or a better result if a counterexample turns out to meet every assumption."""
    claim = result.claim
    assume = claim.source.document.get("assume", {})
    holding = [name for name, word in result.conclusions.items() if word in ("proved", "tested")]
    variants = {
        (dropped, name): _without(claim, dropped, name) for dropped in assume for name in holding
    }
    found = (each for _, each in outcomes(list(variants.values()), settings))
    for (dropped, name), without in zip(variants, found, strict=True):
        decision = None
        if isinstance(without, InputError):
            outside = Unknown(f"without it the formulas give no model: {without.cause}")
            without = Result(variants[dropped, name], outside, {name: outside.word})
        if isinstance(without.verdict, Refuted):
            example = without.verdict.counterexample
            task = partial(_decided, claim, dropped, example)
            decision = workers.run_one(task, timeout=settings.timeout)
        if isinstance(decision, Holds):
            yield _refuted_after_all(result, example)
        else:
            yield Need(dropped, name, without, breaks=isinstance(decision, Fails))


def _decided(claim: Claim, assumption: str, found: Counterexample) -> Decision:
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


def _repairs(result: Result, settings: Settings) -> Iterator[Repair]:
    claim = _without_witness(result.claim)
    if claim.is_one_model:
        return
    conditions = _conditions(claim)
    results, enough = [result], set[str]()
    for count in (1, 2):
        # Conditions that a known counterexample meets can't be a repair, so they need no search.
        found = [
            each.verdict.counterexample for each in results if isinstance(each.verdict, Refuted)
        ]
        met = workers.run_one(
            partial(_met, _with(claim, conditions), found), timeout=settings.timeout
        )
        useless = [] if isinstance(met, workers.Stopped) else met
        sets = [
            each
            for each in combinations([text for text in conditions if text not in enough], count)
            if not any(known.issuperset(each) for known in useless)
        ]
        repaired = list(check_all([_with(claim, each) for each in sets], settings))
        for each, outcome in zip(sets, repaired, strict=True):
            if isinstance(outcome.verdict, Proved | Tested):
                enough.update(each)
                yield Repair(each, outcome)
        results += repaired


def _met(claim: Claim, found: Sequence[Counterexample]) -> list[set[str]]:
    """For each counterexample, the texts of the assumptions that it meets."""
    if claim.model.features is not None:
        return []
    return [
        {
            each.text
            for each in claim.assumptions
            if isinstance(decide(each.statement, one.model), Holds)
        }
        for one in found
    ]
