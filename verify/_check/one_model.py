"""The verdict on one model with no blanks, and the replay of a witness."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

from verify._check.agenda import Agenda, Step, resumed
from verify._check.journal import NO_JOURNAL, Journal
from verify._check.proving import by_evaluation, proofs
from verify._check.validity import refuse_outside_data, validate
from verify._core.build import negate
from verify._core.claim import Claim, Named, Witness
from verify._core.dependencies import VALUES, needs
from verify._core.errors import InputError, Place
from verify._core.evidence import (
    Counterexample,
    Coverage,
    Decision,
    Fails,
    Failure,
    Holds,
    NoValue,
    Proof,
    Undecided,
    Value,
)
from verify._core.model import Model
from verify._core.terms import Statement
from verify._core.tree import instantiate, leading_variables, varied_parameters
from verify._core.verdict import Proved, Refuted, Result, Tested, Unknown, Vacuous, Verdict, Word
from verify._evaluate import decide, value
from verify._inspect.explain import explain
from verify._search.examine import failure_at
from verify._search.premises import derivative_premises, premises_of

_SIMPLER = "try a piecewise polynomial model, which is decided exactly"
_ONE = Coverage(models=1, drawn=1)
_UNREACHED = Undecided("its evaluation did not finish")
_NO_DERIVATIVE = Undecided("a derivative in it exists nowhere in its range")
# The linear programs' budget, and how many of the points that they propose are tried.
_STEPS, _POINTS = 20_000, 3


@dataclass
class _Progress(Agenda):
    found: dict[str, Proof | Failure | Undecided] = field(default_factory=dict)
    may_prove: bool = True


def check_one_model(claim: Claim, journal: Journal = NO_JOURNAL) -> Result:
    doubt = validate(claim)
    premises = {each.name: decide(each.statement, claim.model) for each in claim.assumptions}
    failures = tuple(
        failure(claim, each, fails)
        for each in claim.assumptions
        if isinstance(fails := premises[each.name], Fails)
    )
    if failures and claim.witness:
        raise false_witness(claim, f"its model breaks the assumption {failures[0].name}")
    open_premises = _still_open(claim, premises) if not failures else {}
    # The provers may lean on the assumptions, so they get only those that are established.
    met = tuple(each for each in claim.assumptions if isinstance(premises[each.name], Holds))
    found = _conclusions(replace(claim, assumptions=met), journal, may_prove=doubt is None)
    if failures:
        anyway = {name: _anyway(each) for name, each in found.items()}
        return Result(claim, Vacuous(failures, anyway), dict.fromkeys(found, "vacuous"))
    if open_premises:
        name, reason = next(iter(open_premises.items()))
        verdict = Unknown(f"the assumption {name} could not be decided: {reason}", _SIMPLER)
        return Result(claim, verdict, dict.fromkeys(found, "unknown"))
    if doubt:
        return Result(claim, Unknown(doubt, _SIMPLER), dict.fromkeys(found, "unknown"))
    return _result(claim, found)


def failure(claim: Claim, named: Named, fails: Fails) -> Failure:
    found = explain(named.name, named.statement, claim.model, fails)
    refuse_outside_data(claim, found)
    return found


def false_witness(claim: Claim, why: str) -> InputError:
    return InputError(f"the witness doesn't hold: {why}", Place(claim.source.file, "witness"))


def _still_open(claim: Claim, premises: Mapping[str, Decision]) -> dict[str, str]:
    """The assumptions that neither evaluation nor a proof establishes, with the reason."""
    reasons = {name: each.reason for name, each in premises.items() if isinstance(each, Undecided)}
    if not reasons:
        return {}
    wanted = tuple(each for each in claim.assumptions if each.name in reasons)
    met = tuple(each for each in claim.assumptions if each.name not in reasons)
    proved = proofs(replace(claim, assumptions=met, conclusions=wanted))
    return {name: reason for name, reason in reasons.items() if name not in proved}


def _conclusions(
    claim: Claim, journal: Journal, *, may_prove: bool
) -> dict[str, Proof | Failure | Undecided]:
    """Each conclusion is evaluated. What that leaves open goes to the provers, and then to linear
    programs, which look for a point that the evaluator's samples missed."""
    named = {each.name: each for each in claim.conclusions}
    steps = [Step(action, name) for action in ("decide", "prove", "push") for name in named]
    fresh = _Progress(steps, found=dict.fromkeys(named, _UNREACHED), may_prove=may_prove)
    progress = resumed(fresh, journal)
    found = progress.found
    for step in progress.follow(journal):
        each = named[step.subject]
        is_open = isinstance(found[each.name], Undecided)
        is_open = is_open and not any(isinstance(x, Failure) for x in found.values())
        if step.action == "decide":
            found[each.name] = _decided(claim, each)
            progress.may_prove &= found[each.name] != _NO_DERIVATIVE
        elif step.action == "prove" and is_open and progress.may_prove:
            found |= proofs(replace(claim, conclusions=(each,)))
        elif step.action == "push" and is_open and not claim.witness:
            found[each.name] = _pushed(claim, each) or found[each.name]
    return found


def _decided(claim: Claim, named: Named) -> Proof | Failure | Undecided:
    witness = claim.witness
    match (
        _replayed(claim, named, witness)
        if witness and witness.conclusion == named.name
        else decide(named.statement, claim.model)
    ):
        case Holds() if _passes_over_all(named.statement, claim.model):
            return _NO_DERIVATIVE
        case Holds() as holds:
            return by_evaluation(named, holds)
        case Fails() as fails:
            return failure(claim, named, fails)
        case undecided:
            return undecided


def _pushed(claim: Claim, named: Named) -> Failure | None:
    if not leading_variables(named.statement):
        return None
    from verify._extremal import models_with  # numpy and HiGHS are slow to import

    bare = replace(claim, assumptions=(), in_class=())
    points = models_with(bare, negate(named.statement), seed=0, steps=_STEPS)
    for each in islice(points, _POINTS):
        if breaks := failure_at([named], claim.model, each.at):
            return failure(claim, named, breaks.why)
    return None


def _passes_over_all(statement: Statement, model: Model) -> bool:
    """Whether a `forall` holds only because every point that it asks about is a kink."""
    return any(
        isinstance(decide(none_smooth, model, quick=True), Holds)
        and isinstance(decide(none_at_all, model, quick=True), Fails)
        for none_smooth, none_at_all in derivative_premises(statement)
    )


def _replayed(claim: Claim, conclusion: Named, witness: Witness) -> Fails | Undecided:
    fixed = dict(witness.at)
    varied = varied_parameters(conclusion.statement, claim.parameters)
    for name, term in witness.at.items():
        match value(term, claim.model):
            case Undecided() as undecided:
                return undecided
            case found if isinstance(found, NoValue) or float in map(
                type, (found.lower, found.upper)
            ):
                raise false_witness(claim, f"{name} is not a finite number")
            # Under a derivative in a parameter, the point would move with the parameter.
            case Value(exact=exact) if VALUES in needs(term, claim.model, varied):
                if exact is None:
                    return Undecided(f"{name} has no exact value at which to hold it still")
                fixed[name] = exact
    match decide(instantiate(conclusion.statement, fixed), claim.model):
        case Fails(at, exactly):
            return Fails({**fixed, **at}, exactly)
        case Undecided(reason):
            return Undecided(reason)
    raise false_witness(claim, f"{conclusion.name} is true there")


def _anyway(found: Proof | Failure | Undecided) -> Failure | Literal[True] | None:
    return found if isinstance(found, Failure) else True if isinstance(found, Proof) else None


def _result(claim: Claim, found: Mapping[str, Proof | Failure | Undecided]) -> Result:
    idle = _idle(claim, [name for name, each in found.items() if not isinstance(each, Failure)])
    words = {name: _word(each, name in idle) for name, each in found.items()}
    coverage = replace(_ONE, idle=idle)
    failures = [each for each in found.values() if isinstance(each, Failure)]
    failures.sort(key=lambda each: claim.witness is None or each.name != claim.witness.conclusion)
    proved = tuple(each for each in found.values() if isinstance(each, Proof))
    verdict: Verdict
    if unsettled := [name for name in words if words[name] == "unknown"]:
        why = found[unsettled[0]]
        assert isinstance(why, Undecided)
        verdict = Unknown(f"{unsettled[0]} could not be decided: {why.reason}", _SIMPLER)
    else:
        verdict = (
            Proved(proved, claim.model) if len(proved) == len(found) else Tested(coverage, proved)
        )
    if failures:
        verdict = Refuted(Counterexample(claim.model, failures[0]))
    return Result(claim, verdict, words, coverage)


def _idle(claim: Claim, names: Sequence[str]) -> tuple[str, ...]:
    """Those of the conclusions with a premise that is not seen to hold anywhere in the model."""
    unseen = (
        name
        for (name, _), never in premises_of(claim).items()
        if name in names and not isinstance(decide(never, claim.model, quick=True), Fails)
    )
    return tuple(dict.fromkeys(unseen))


def _word(found: Proof | Failure | Undecided, idle: bool) -> Word:
    if isinstance(found, Undecided):
        return "tested" if found.samples and not idle else "unknown"
    return "proved" if isinstance(found, Proof) else "refuted"
