"""Verdicts. Each type carries its evidence, so none can be built without it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, TypeAlias

from verify._core.claim import Claim
from verify._core.evidence import Counterexample, Coverage, Diagnosis, Failure, Interval, Proof
from verify._core.model import Model
from verify._core.terms import Statement

Word: TypeAlias = Literal["proved", "tested", "refuted", "vacuous", "unknown"]


@dataclass(frozen=True)
class Proved:
    """A proof of each conclusion, and a model that meets the assumptions."""

    word: ClassVar[Word] = "proved"
    proofs: tuple[Proof, ...]
    model: Model


@dataclass(frozen=True)
class Exhibited:
    """A claim that a model exists, answered with one that meets every statement."""

    word: ClassVar[Word] = "proved"
    model: Model


@dataclass(frozen=True)
class Tested:
    """No failure in the models searched. Some of the conclusions may have proofs."""

    __test__: ClassVar[bool] = False
    word: ClassVar[Word] = "tested"
    coverage: Coverage
    proofs: tuple[Proof, ...] = ()


@dataclass(frozen=True)
class Refuted:
    word: ClassVar[Word] = "refuted"
    counterexample: Counterexample


@dataclass(frozen=True)
class Impossible:
    """A claim that a model exists, answered with a proof that none does."""

    word: ClassVar[Word] = "refuted"
    proof: Proof


@dataclass(frozen=True)
class Vacuous:
    """A proof that no model meets the assumptions, or where a given model fails them.

    For a given model, `anyway` holds each conclusion's failure, or whether it holds all the same
    (None if that is undecided).
    """

    word: ClassVar[Word] = "vacuous"
    evidence: Proof | tuple[Failure, ...]
    anyway: Mapping[str, Failure | Literal[True] | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Unknown:
    """`proofs` are of conclusions that follow from the assumptions, whatever the verdict."""

    word: ClassVar[Word] = "unknown"
    reason: str
    advice: str = ""
    proofs: tuple[Proof, ...] = ()


Verdict: TypeAlias = Proved | Exhibited | Tested | Refuted | Impossible | Vacuous | Unknown


@dataclass(frozen=True)
class Result:
    """A claim's verdict, each conclusion's own, and what the search covered.

    `holds_for` is the set of values of a family's one parameter for which the claim is true.
    `missing` has, for a conclusion with no proof, a statement from which one would follow.
    """

    claim: Claim
    verdict: Verdict
    conclusions: Mapping[str, Word]
    coverage: Coverage = field(default_factory=Coverage)
    holds_for: tuple[Interval, ...] | None = None
    missing: Mapping[str, str] = field(default_factory=dict)
    diagnosis: Diagnosis = field(default_factory=Diagnosis)
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0

    @property
    def proofs(self) -> tuple[Proof, ...]:
        match self.verdict:
            case Proved(proofs) | Tested(_, proofs) | Unknown(proofs=proofs):
                return proofs
            case Impossible(proof) | Vacuous(Proof() as proof):
                return (proof,)
        return ()

    def with_proofs(self, proofs: tuple[Proof, ...]) -> Result:
        """The result with these in place of its `proofs`."""
        verdict = self.verdict
        match verdict:
            case Proved() | Tested() | Unknown():
                verdict = replace(verdict, proofs=proofs)
            case Impossible():
                verdict = Impossible(*proofs)
            case Vacuous(Proof()):
                verdict = replace(verdict, evidence=proofs[0])
        return replace(self, verdict=verdict)

    @property
    def outcome(self) -> Literal["expected", "unsettled", "unexpected"]:
        """How the verdict stands to the claim's `expect`."""
        word, expect = self.verdict.word, self.claim.expect
        if word == expect or (expect == "holds" and word in ("proved", "tested")):
            return "expected"
        if word == "unknown" or (word == "tested" and expect == "proved"):
            return "unsettled"
        return "unexpected"


@dataclass(frozen=True)
class Need:
    """Whether one conclusion needs one assumption: the verdict of the claim without it.

    A counterexample shows a need only if it is certain that it `breaks` that assumption.
    """

    assumption: str
    conclusion: str
    without: Result
    breaks: bool = False

    @property
    def answer(self) -> Literal["needed", "not needed", "undecided"]:
        match self.without.verdict:
            case Refuted() if self.breaks:
                return "needed"
            case Proved():
                return "not needed"
        return "undecided"


@dataclass(frozen=True)
class Repair:
    """Conditions that, added to a refuted claim, make it proved or tested. One that `is_found` was
    read from its proof. If they are necessary, they follow wherever it holds for all laws."""

    conditions: tuple[str, ...]
    result: Result
    is_found: bool = False
    is_necessary: bool = False


@dataclass(frozen=True)
class Explanation:
    """What a claim that holds depends on, or what would repair one that is refuted. Within their
    ranges, it is true for exactly the parameters that meet `holds_iff`."""

    result: Result
    needs: tuple[Need, ...] = ()
    repairs: tuple[Repair, ...] = ()
    holds_iff: Statement | None = None
