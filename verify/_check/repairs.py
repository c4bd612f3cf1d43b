"""The conditions that would repair a refuted claim: standard ones, and those that its proof
lacks."""

import re
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations

from verify._check.batch import checking
from verify._check.conditions import found_conditions, is_necessary
from verify._check.journal import Journal
from verify._check.proving import disagreement
from verify._check.settings import Settings
from verify._check.workers import Routine, Stopped
from verify._core.build import conjuncts
from verify._core.claim import Claim
from verify._core.dependencies import needs
from verify._core.errors import InputError
from verify._core.evidence import Holds
from verify._core.model import Model
from verify._core.names import PAIR, with_group
from verify._core.terms import Cost, Mean
from verify._core.tree import canonical, walk
from verify._core.verdict import Proved, Refuted, Repair, Result, Tested
from verify._evaluate import decide
from verify._language import expression, kept_domains, revised
from verify._language.claims import lowered
from verify._language.standing import uses_a_rate

_ADDED = "added: "
_OF_A_COST = (
    "outcome_monotonic",
    "continuous(c)",
    "likelihood_condition",
    "c(tau_0, hi) >= benefit",
)
_OF_A_LAW = ("atomless", "full_support")
_OF_A_RATE = ("forall lo < x < z <= hi: rate(x) <= rate(z)",)
_OF_TAILS = ("E_pos(abs(l)) < oo", "E_pos(l^2) < oo")
_OF_TWO_LAWS = ("first_order_dominance", "disadvantaged_in_features")


def narrowed(
    claim: Claim, assume: Mapping[str, str], conclusions: Sequence[str], **keys: str | None
) -> Claim:
    conclude = {name: claim.source.document["conclude"][name] for name in conclusions}
    keys |= {"expect": None, "witness": None, "hints": None}
    owners = {*claim.model.costs, *claim.model.trait_costs}
    if claim.groups and {*claim.groups} <= owners and "cost" not in claim.source.document:
        keys["cost"] = "any"  # What tied the top-level cost to the groups' may be what is dropped.
    # The hints are put back as they were lowered, since they may speak of conclusions left out.
    variant = revised(
        claim, assume=dict(assume) or None, conclude=conclude, domains=kept_domains(claim), **keys
    )
    return replace(variant, hints=claim.hints)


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
        if {*PAIR} <= claim.model.people.keys():
            texts += _OF_TWO_LAWS
        if claim.model.unknown_rates and uses_a_rate(claim):
            texts += _OF_A_RATE
        if not claim.model.span.is_bounded and any(isinstance(node, Mean) for node in nodes):
            texts += _OF_TAILS
        texts = [each for each in texts if _can_be_said(claim, each)]
    have = {canonical(part) for each in claim.assumptions for part in conjuncts(each.statement)}
    trial = [each for each in _with(claim, texts).assumptions if each.name.startswith(_ADDED)]
    return [
        each.text
        for each in trial
        if not have.issuperset(map(canonical, conjuncts(each.statement)))
        and (claim.model.features or needs(each.statement, claim.model, claim.open_parameters))
    ]


def _can_be_said(claim: Claim, condition: str) -> bool:
    """Some speak of a highest score, or of one rate for everyone, which the claim may not have."""
    with suppress(InputError):
        return bool(expression(claim, condition))
    return False


def _with(claim: Claim, conditions: Sequence[str]) -> Claim:
    added = {_ADDED + text: text for text in conditions}
    assume = {**claim.source.document.get("assume", {}), **added}
    return narrowed(claim, assume, [each.name for each in claim.conclusions], example=None)


def without_witness(claim: Claim) -> Claim:
    """The claim without its witness's values, since a repair must hold for all values."""
    if claim.witness is None:
        return claim
    own = lowered(claim.source, claim.name, groups=claim.groups).model.values
    values = {name: term for name, term in claim.model.values.items() if own.get(name) != term}
    return replace(claim, witness=None, model=replace(claim.model, values=values))


def repairs_of(result: Result, settings: Settings, *, briefly: bool) -> Routine[list[Repair]]:
    """Single conditions, then pairs, then those that the proof lacks. `briefly` stops after the
    first of these kinds that gives a proof."""
    claim, repairs = without_witness(result.claim), list[Repair]()
    if claim.is_one_model:
        return repairs
    conditions = _conditions(claim)
    with_all = _with(claim, conditions)

    def is_settled() -> bool:
        return briefly and any(isinstance(each.result.verdict, Proved) for each in repairs)

    # Conditions that a known counterexample meets can't be a repair, so they need no search.
    useless = [(yield from _met(with_all, result))]
    dead_ends: set[str] = set()
    for count in (1, 2):
        for added in () if is_settled() else combinations(conditions, count):
            is_implied = any({*each.conditions} < {*added} for each in repairs)
            if (
                is_implied
                or dead_ends.intersection(added)
                or any(each.issuperset(added) for each in useless)
            ):
                continue
            # Most are no repair, and the prover's full effort would be wasted on them.
            variant = (
                replace(_with(claim, added), expect="refuted") if briefly else _with(claim, added)
            )
            found = yield from checking(variant, settings)
            if isinstance(found, InputError):
                raise found
            if isinstance(found.verdict, Proved | Tested):
                repairs.append(Repair(added, found))
            elif count == 1 and not isinstance(found.verdict, Refuted):
                # A pair is no easier to meet, nor to settle in a short time.
                dead_ends.update(added if briefly or not found.coverage.models else ())
            useless.append(met := (yield from _met(with_all, found)))
            repairs = [x for x in repairs if not _is_refuted(x, met, found)]
    if not is_settled():
        repairs += yield from _found_repairs(claim, result, settings, conditions)
    return (yield from _with_necessity(claim, repairs))


def _is_refuted(repair: Repair, met: Set[str], later: Result) -> bool:
    """Whether a counterexample that was found later meets its conditions."""
    if not isinstance(later.verdict, Refuted) or not met >= {*repair.conditions}:
        return False
    found = later.verdict.counterexample
    for proof in (x for x in repair.result.proofs if x.conclusion == found.failure.name):
        raise disagreement(repair.result.claim, proof, found)
    return True


def _found_repairs(
    claim: Claim, result: Result, settings: Settings, listed: Sequence[str]
) -> Routine[list[Repair]]:
    assert isinstance(result.verdict, Refuted)
    texts: list[str] | Stopped = []
    if claim.model.features is None:
        texts = yield partial(found_conditions, claim, result.verdict.counterexample.failure.name)
    for text in () if isinstance(texts, Stopped) else (x for x in texts if x not in listed):
        found = yield from checking(replace(_with(claim, [text]), expect="proved"), settings)
        if isinstance(found, Result) and isinstance(found.verdict, Proved):
            return [Repair((text,), found, is_found=True)]
    return []


def _with_necessity(claim: Claim, repairs: Sequence[Repair]) -> Routine[list[Repair]]:
    found = []
    for each in repairs:
        is_plain = isinstance(each.result.verdict, Proved) and claim.model.features is None
        answer = is_plain and (yield partial(is_necessary, claim, each.result.claim))
        found.append(replace(each, is_necessary=answer is True))
    return found


def _met(claim: Claim, result: Result) -> Routine[set[str]]:
    """The texts of the claim's assumptions that the result's counterexample meets."""
    if not isinstance(result.verdict, Refuted) or claim.model.features is not None:
        return set()
    met: set[str] | Stopped = yield partial(_holding, claim, result.verdict.counterexample.model)
    return set() if isinstance(met, Stopped) else met


def _holding(claim: Claim, model: Model, _: Journal) -> set[str]:
    return {x.text for x in claim.assumptions if isinstance(decide(x.statement, model), Holds)}
