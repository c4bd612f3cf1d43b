"""Sentences about claims and verdicts, shared by the terminal and the reports."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from verify._core import verdict as verdicts
from verify._core.claim import Claim
from verify._core.dependencies import is_self_contained
from verify._core.evidence import Counterexample, Failure, NoValue, Proof, Reading
from verify._core.model import Model
from verify._core.printing import show, show_fraction
from verify._core.terms import Compare, Num, Statement, Term, Truth
from verify._core.verdict import Need, Result
from verify._language import model_keys, parameter_values
from verify._report.numbers import digits_to_tell_apart, intervals, number

_CHECKED = "a checked proof"
NECESSARY = "and it is necessary: it follows if the claim holds for all laws"
MISSING = "The step that has no proof: prove it by hand, assume it, or break it into hints"
UNDEFINED_RULE = "This rests on the rule that a comparison with an undefined side is false"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def provenance(claim: Claim) -> list[str]:
    """What was read from the claim's table, if it has one."""
    if not (read := claim.provenance):
        return []
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in read.left_out.items())
    rows = f"{plural(read.rows, 'row')} of {read.file}, and left out {reasons or 'none'}"
    columns = [f"{role} from {name!r}" for role, name in read.columns.items()]
    columns += ["no weights"] * ("weight" not in read.columns)
    scores = [plural(read.scores, "distinct score")]
    if read.step:
        scores.append(f"rounded down to multiples of {show_fraction(read.step)}")
    if read.negated:
        scores.append("lower is better, so l and t are the negated scores")
    return [f"{rows}; {', '.join(columns)}; {', '.join(scores)}"]


def rests_on(result: Result) -> str:
    """One line on what the verdict rests on, naming the standing assumptions that have a gloss."""
    is_proof = not isinstance(result.verdict, verdicts.Unknown)
    return _grounds(result) + assuming(result.claim, result.proofs if is_proof else ())


def assuming(claim: Claim, proofs: Iterable[Proof]) -> str:
    used = {name for proof in proofs for name in (*proof.assumptions, *proof.standing)}
    named = (*claim.standing, *claim.in_class, *claim.assumptions)
    glosses = " and ".join(each.gloss for each in named if each.gloss and each.name in used)
    return f", assuming that {glosses}" if glosses else ""


def holds_iff(condition: Statement) -> str:
    if isinstance(condition, Truth):
        return f"the claim holds for {'all' if condition.value else 'no'} values in their ranges"
    return f"the claim holds exactly when {show(condition)}"


def _grounds(result: Result) -> str:
    claim = result.claim
    match result.verdict:
        case verdicts.Proved(proofs) if claim.is_one_model:
            rules = {step.rule for proof in proofs for step in proof.steps}
            direct = sorted(rules) if all(len(proof.steps) == 1 for proof in proofs) else []
            return f"in the given model, by {' and '.join(direct) or _CHECKED}"
        case verdicts.Proved():
            scope = "all values of the parameters" if claim.model.is_given else "all models"
            return f"for {scope}, by {_CHECKED}"
        case verdicts.Exhibited():
            return "by a model that meets every statement"
        case verdicts.Tested() if claim.is_one_model:
            return "no failure at the points of the given model that were evaluated"
        case verdicts.Tested(coverage, proofs):
            some = (
                f"; {', '.join(each.conclusion or '' for each in proofs)} proved" if proofs else ""
            )
            return f"no failure in {plural(coverage.models, 'distinct model')}{some}"
        case verdicts.Refuted(Counterexample(model, failure)):
            undefined = ", where a value is undefined" if undefined_in(failure) else ""
            text = f"{failure.name} fails{location(failure, model)}{undefined}, {how(failure)}"
            general = claim.source.general
            on_table = general and "data" in claim.source.document.keys() - general.source.document
            return text + ("; this is about this table, with its own rates" if on_table else "")
        case verdicts.Impossible():
            return f"no such model exists, by {_CHECKED}"
        case verdicts.Vacuous(Proof() as proof):
            unmet = ", ".join(proof.assumptions) or "the ranges"
            return f"no model meets {unmet}, by {_CHECKED}"
        case verdicts.Vacuous(tuple() as failures):
            first = f"{failures[0].name}{location(failures[0], claim.model)}"
            broken = ", and ".join([first, *(each.name for each in failures[1:])])
            instead = (
                f"; {x} applies" for x, applies in result.diagnosis.weaker.items() if applies
            )
            return f"the model breaks {broken}{''.join(instead)}"
        case verdicts.Unknown(reason):
            return reason
    raise AssertionError(result.verdict)


def need_rests_on(need: Need) -> str:
    is_open = isinstance(need.without.verdict, verdicts.Refuted) and not need.breaks
    doubt = f"it fails in a model for which {need.assumption} could not be decided"
    return doubt if is_open else rests_on(need.without)


def surprise(result: Result) -> str:
    return "" if result.outcome == "expected" else f" (expected: {result.claim.expect})"


def how(failure: Failure) -> str:
    return "in exact arithmetic" if failure.exactly else "by certified enclosures"


def undefined_in(failure: Failure) -> list[str]:
    """The reason for each undefined value that the failure rests on."""
    values = (side for each in failure.readings for side in (each.left_value, each.right_value))
    return list(dict.fromkeys(each.reason for each in values if isinstance(each, NoValue)))


def location(failure: Failure, model: Model) -> str:
    """` at t = 1/2, u = 1`, or nothing. A feature goes by its name."""

    def point(term: Term) -> str:
        names = model.features.names if model.features else ()
        if isinstance(term, Num) and term.value in range(1, len(names) + 1):
            return f"{show(term)} ({names[int(term.value) - 1]})"
        return show(term)

    at = ", ".join(f"{name} = {point(term)}" for name, term in failure.at.items())
    return f" at {at}" if at else ""


def reading_lines(reading: Reading, claim: Claim) -> Iterator[str]:
    """The comparison and whether it holds, then the value of each side that isn't a number."""
    comparison = show(Compare(reading.relation, reading.left, reading.right), claim.labels)
    if reading.holds and is_self_contained(Compare(reading.relation, reading.left, reading.right)):
        return  # The point is in its range, which the reader can see.
    yield f"{comparison} is {'true' if reading.holds else 'false'}"
    digits = digits_to_tell_apart(reading.left_value, reading.right_value)
    sides = {reading.left: reading.left_value, reading.right: reading.right_value}
    for side, found in sides.items():
        if not isinstance(side, Num):
            name = show(side, claim.labels)
            yield f"  {name} {number(found, digits).removeprefix(f'= {name} ')}"


def holds_for(result: Result) -> str | None:
    if result.holds_for is None:
        return None
    [parameter] = result.claim.open_parameters
    text = f"the claim holds exactly for {parameter} in {intervals(result.holds_for)}"
    idly = ", counting any values at which an assumption fails"
    return text + idly if result.claim.assumptions else text


def diagnosis(result: Result) -> Iterator[str]:
    """How far a table is from the assumptions, and what holds or helps instead."""
    found = result.diagnosis
    for each in found.breaches:
        worst, share = f"{float(each.worst.lower):.3g}", f"{float(100 * each.share):.3g}%"
        if each.is_exact:
            size = f"by {worst} at worst" if each.worst.upper else "only where its sides are equal"
        else:
            size, share = f"by {worst} at the worst of the scores tried", f"about {share}"
        people = f", at the scores of {share} of the people" if each.share else ""
        yield f"{each.name} fails {size}{people}."
    for name in (name for name, applies in found.weaker.items() if applies):
        yield f"The weaker result {name} applies, and is proved for this table."
    if found.weaker and not any(found.weaker.values()):
        yield f"No weaker result applies: {', '.join(found.weaker)} can't be used either."
    if found.advice:
        yield f"{found.advice[0].upper()}{found.advice[1:]}."


def anyway(found: Failure | bool | None, model: Model) -> str:
    """What became of a conclusion in a model that breaks an assumption."""
    if isinstance(found, Failure):
        return f"fails{location(found, model)}"
    return "holds anyway" if found else "undecided"


def model_lines(claim: Claim, model: Model) -> Iterator[tuple[str, str]]:
    """A model of the claim, key by key."""
    keys = {**model_keys(claim, model), **parameter_values(claim, model)}
    if "data" in claim.source.document:
        keys = {"data": claim.source.document["data"], **keys}
    yield from _flat(keys)


def _flat(keys: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in keys.items():
        if isinstance(value, Mapping):
            yield from _flat(value, prefix + f"{key}." * (key not in ("features", "groups")))
        elif value is not None:
            yield prefix + key, _listed(value)


def _listed(value: object) -> str:
    if isinstance(value, list | tuple):
        return ("; " if value and isinstance(value[0], list | tuple) else ", ").join(
            map(_listed, value)
        )
    return str(value).lower() if isinstance(value, bool) else str(value)
