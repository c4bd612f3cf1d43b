"""Standing assumptions: proving them, naming them in a verdict, and finding one that a model
breaks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice

from verify._check.proving import quick_proofs
from verify._check.validity import with_placeholders
from verify._core.claim import Claim, Hints, Named
from verify._core.dependencies import VALUES, is_self_contained, needs
from verify._core.evidence import Counterexample, Fails, Failure, Proof, Undecided
from verify._core.terms import Mean
from verify._core.tree import walk
from verify._core.verdict import Unknown, Vacuous
from verify._evaluate import decide
from verify._inspect.explain import explain
from verify._language import relied_on_in_reading
from verify._search import examine

_CANDIDATES = 20


def with_standing_assumptions(claim: Claim, proofs: Mapping[str, Proof]) -> dict[str, Proof]:
    """The proofs, each with the standing assumptions that it rests on. That a formula is in the
    class of models is listed only if it can't be proved.

    Raises InputError for values of the parameters that take a formula out of the class.
    """
    resting = {name: {*proof.standing} for name, proof in proofs.items()}
    for name, proof in proofs.items():
        read = [each for each in claim.conclusions if each.name == name]
        read += (each for each in claim.assumptions if each.name in proof.assumptions)
        resting[name].update(x for each in read for x in relied_on_in_reading(claim, each))
    unshown = {each.name for each in claim.in_class}
    for each in claim.in_class:
        blanks = needs(each.statement, claim.model, claim.open_parameters)
        # The kernel says where it used a cost's class. Every mean uses a law's and a rate's.
        is_general = blanks == {VALUES} or (bool(blanks) and not each.name.endswith("cost"))
        is_general &= bool(each.gloss)  # That an unknown rate is one goes without saying.
        users = [used for used in resting.values() if is_general or each.name in used]
        if blanks == {VALUES} or (users and blanks and each.gloss):
            shown = _proof_of(replace(claim, withheld=frozenset(unshown)), each)
            if shown is None and blanks == {VALUES}:
                _refuse_values_outside(claim, each)
        else:
            shown = None if blanks else Proof(each.name, (), ())
        unshown -= {each.name} if shown else set()
        for used in users:
            used.discard(each.name)
            used.update(shown.standing if shown else [each.name])
    order = [each.name for each in (*claim.standing, *claim.in_class)]
    return {
        name: replace(proof, standing=tuple(x for x in order if x in resting[name]))
        for name, proof in proofs.items()
    }


def established(
    claim: Claim, prover: Callable[[Claim], Mapping[str, Proof]] = quick_proofs
) -> list[Proof]:
    """A proof of every conclusion, each with its standing assumptions, or else none."""
    found = prover(claim)
    is_whole = len(found) == len(claim.conclusions)
    return [*with_standing_assumptions(claim, found).values()] if is_whole else []


def _proof_of(claim: Claim, condition: Named) -> Proof | None:
    def is_about_people(named: Named) -> bool:
        return any(isinstance(node, Mean) for node in walk(named.statement))

    known = tuple(each for each in claim.assumptions if not is_about_people(each))
    alone = replace(claim, assumptions=known, conclusions=(condition,), hints=Hints())
    return quick_proofs(alone).get(condition.name)


def _refuse_values_outside(claim: Claim, condition: Named) -> None:
    from verify._prove.family import breaking_values

    plain = tuple(each for each in claim.assumptions if is_self_contained(each.statement))
    bare = replace(claim, assumptions=plain, conclusions=())
    for values in islice(breaking_values(replace(bare, conclusions=(condition,))), _CANDIDATES):
        model = replace(claim.model, values={**claim.model.values, **values})
        examine(bare, with_placeholders(replace(claim, model=model)))


def broken_standing_assumption(claim: Claim, found: Counterexample) -> Vacuous | Unknown | None:
    """The verdict that replaces a refutation, if its model breaks a standing assumption of the
    claim or can't be shown to meet one."""
    model, failure = found.model, found.failure
    decisions = [(each, decide(each.statement, model)) for each in claim.inherited]
    values = {
        name: model.values[name] for name in claim.open_parameters if name not in claim.shares
    }

    def failures() -> Iterator[Failure]:
        for each, decision in decisions:
            if isinstance(decision, Fails):
                broken = explain(each.name, each.statement, model, decision)
                yield replace(broken, at={**values, **broken.at})

    if broken := tuple(failures()):
        return Vacuous(broken, {failure.name: replace(failure, at={**values, **failure.at})})
    for each, decision in decisions:
        if isinstance(decision, Undecided):
            return Unknown(
                f"{failure.name} fails, but the standing assumption {each.name} could not be "
                f"decided: {decision.reason}",
                "to ask about this model alone, write the conclusion in the model's own file",
            )
    return None
