"""Results as the JSON objects of the public contract."""

from collections.abc import Sequence
from typing import Any

from verify._core import verdict as verdicts
from verify._core.claim import Claim
from verify._core.evidence import Diagnosis, Failure, Interval, Proof
from verify._core.printing import show, show_prose
from verify._core.verdict import Explanation, Result
from verify._core.version import JSON_FORMAT, __version__
from verify._language import dump
from verify._report import numbers, wording

Json = dict[str, Any]


def envelope(seed: int, **contents: Any) -> Json:
    return {"format": JSON_FORMAT, "version": __version__, "seed": seed, **contents}


def claim_entry(result: Result) -> Json:
    claim, verdict = result.claim, result.verdict
    proofs = {each.conclusion: each for each in result.proofs}
    found = verdict.counterexample if isinstance(verdict, verdicts.Refuted) else None
    entry: Json = {
        "name": claim.name,
        "verdict": verdict.word,
        "expect": claim.expect,
        "rests_on": wording.rests_on(result),
        "examples": result.coverage.models,
        "kinds": dict(sorted(result.coverage.kinds.items())),
        "seconds": round(result.seconds, 3),
        "conclusions": [
            {"name": name, "verdict": word, **(proof_entry(proofs[name]) if name in proofs else {})}
            for name, word in result.conclusions.items()
        ],
        "counterexample": found and dump(claim, found.model, found.failure),
        "warnings": list(result.warnings),
        **data_entry(claim),
    }
    if (diagnosis := result.diagnosis) != Diagnosis():
        entry["diagnosis"] = {
            "breaches": [
                {
                    "name": each.name,
                    "worst": numbers.enclosure(each.worst, 15),
                    "share": str(each.share),
                    "exact": each.is_exact,
                }
                for each in diagnosis.breaches
            ],
            "weaker": dict(diagnosis.weaker),
            "advice": diagnosis.advice,
        }
    if result.missing:
        entry["missing"] = dict(result.missing)
    if result.holds_for is not None:
        entry["holds_for"] = {claim.open_parameters[0]: interval_list(result.holds_for, 15)}
    return entry | _evidence(result)


def data_entry(claim: Claim) -> Json:
    """What was read from the claim's table, if it has one."""
    if not (read := claim.provenance):
        return {}
    return {
        "data": {
            "file": read.file,
            "rows": read.rows,
            "left_out": dict(read.left_out),
            "columns": dict(read.columns),
            "scores": read.scores,
            "better": "lower" if read.negated else "higher",
            "score_step": read.step and str(read.step),
        }
    }


def _evidence(result: Result) -> Json:
    claim = result.claim
    match result.verdict:
        case verdicts.Proved(_, model) | verdicts.Exhibited(model):
            return {"model": dict(wording.model_lines(claim, model))}
        case verdicts.Refuted(found):
            return {"failure": failure_entry(found.failure, claim)}
        case verdicts.Impossible(proof) | verdicts.Vacuous(Proof() as proof):
            return proof_entry(proof)
        case verdicts.Vacuous(tuple() as failures, anyway):
            return {
                "failed_assumptions": [failure_entry(each, claim) for each in failures],
                "holds_anyway": {name: each and each is True for name, each in anyway.items()},
            }
        case verdicts.Unknown(reason, advice):
            return {"reason": reason, "advice": advice}
    return {}


def proof_entry(proof: Proof) -> Json:
    steps = [
        {
            "step": number,
            "rule": step.rule,
            "text": show_prose(step.sentence),
            "uses": list(step.uses),
        }
        for number, step in enumerate(proof.steps, 1)
    ]
    return {
        "proof": steps,
        "assumptions_used": list(proof.assumptions),
        "standing_used": list(proof.standing),
    }


def failure_entry(failure: Failure, claim: Claim) -> Json:
    return {
        "name": failure.name,
        "at": {name: show(term) for name, term in failure.at.items()},
        "because": [
            t.strip() for each in failure.readings for t in wording.reading_lines(each, claim)
        ],
    }


def interval_list(found: Sequence[Interval], digits: int) -> list[Json]:
    return [
        {
            "from": numbers.enclosure(each.lower, digits),
            "to": numbers.enclosure(each.upper, digits),
            "closed": [each.lower_closed, each.upper_closed],
        }
        for each in found
    ]


def explanation_entry(found: Explanation) -> Json:
    return {
        "claim": claim_entry(found.result),
        "needs": [
            {
                "assumption": each.assumption,
                "conclusion": each.conclusion,
                "answer": each.answer,
                "without": claim_entry(each.without),
            }
            for each in found.needs
        ],
        "holds_iff": found.holds_iff and show(found.holds_iff),
        "repairs": [
            {
                "add": list(each.conditions),
                "verdict": each.result.verdict.word,
                "found": each.is_found,
                "necessary": each.is_necessary,
            }
            for each in found.repairs
        ],
    }
