"""Sentences about claims and verdicts, shared by the terminal and the reports."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from verify._core import verdict as verdicts
from verify._core.build import TRUE, L, all_of, conjuncts
from verify._core.claim import Claim, Named
from verify._core.dependencies import is_self_contained
from verify._core.evidence import Counterexample, Failure, NoValue, Proof, Reading
from verify._core.model import Model, Population, Table
from verify._core.printing import show, show_fraction, show_law
from verify._core.terms import Compare, Num, Term, Var
from verify._core.tree import free
from verify._core.verdict import Need, Result
from verify._language import model_keys, parameter_values
from verify._language.claims import setting_of
from verify._language.document import PAYOFFS
from verify._report.numbers import digits_to_tell_apart, intervals, number

_ANY_COST = (
    "every bounded, piecewise smooth cost that is never negative and never falls in t; it may jump"
)
_ANY_LAW = "every law on (0, 1] with a piecewise continuous density and finitely many atoms"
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
    claim = result.claim
    used = {name for proof in result.proofs for name in (*proof.assumptions, *proof.standing)}
    named = (*claim.standing, *claim.in_class, *claim.assumptions)
    glosses = " and ".join(each.gloss for each in named if each.gloss and each.name in used)
    is_proof = glosses and not isinstance(result.verdict, verdicts.Unknown)
    return _grounds(result) + (f", assuming that {glosses}" if is_proof else "")


def _grounds(result: Result) -> str:
    claim = result.claim
    match result.verdict:
        case verdicts.Proved(proofs) if claim.is_one_model:
            rules = {step.rule for proof in proofs for step in proof.steps}
            direct = sorted(rules) if all(len(proof.steps) == 1 for proof in proofs) else []
            return f"in the given model, by {' and '.join(direct) or _steps(proofs)}"
        case verdicts.Proved(proofs):
            scope = "all values of the parameters" if claim.model.is_given else "all models"
            return f"for {scope}, by {_steps(proofs)}"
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
        case verdicts.Impossible(proof):
            return f"no such model exists, by {_steps([proof])}"
        case verdicts.Vacuous(Proof() as proof):
            unmet = ", ".join(proof.assumptions) or "the ranges"
            return f"no model meets {unmet}, by {_steps([proof])}"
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


def _steps(proofs: Sequence[Proof]) -> str:
    return plural(sum(len(each.steps) for each in proofs), "checked step")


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
            yield from _flat(value, f"{key}." if key != "features" else "")
        elif value is not None:
            yield prefix + key, _listed(value)


def _listed(value: object) -> str:
    if isinstance(value, list | tuple):
        return ("; " if value and isinstance(value[0], list | tuple) else ", ").join(
            map(_listed, value)
        )
    return str(value).lower() if isinstance(value, bool) else str(value)


def understood(claim: Claim) -> Iterator[tuple[str, str]]:
    """What the claim quantifies over, with every default spelt out."""
    model, document = claim.model, claim.source.document
    if claim.existential:
        yield "models", "the claim is that some choice below meets every statement"
    if model.features is not None:
        count = len(model.features.likelihoods)
        yield (
            "features",
            plural(count, "given point") if count else "every feature space and classifier",
        )
    else:
        yield from _costs(claim)
        yield from _laws(claim)
    for name, function in model.functions.items():
        if function.body is None and (
            model.features is None or name in setting_of(claim).functions
        ):
            yield f"{name}({', '.join(function.arguments)})", "every piecewise smooth function"
    for name, domain in claim.domains.items():
        ends = "[{}, {}]".format(*map(show_fraction, model.span)) if "lo" in domain else domain
        yield f"domain of {name}", f"{ends}, where its shape and its derivatives are read"
    own = [name for name in claim.open_parameters if name != claim.share]
    ranges = all_of(each for each in conjuncts(claim.ranges) if free(each) != {claim.share})
    if own:
        yield ", ".join(own), "every value" + (f" with {show(ranges)}" if ranges != TRUE else "")
    yield from parameter_values(claim, model).items()
    if changed := [f"{key} = {document[key]}" for key in PAYOFFS if key in document]:
        yield "payoffs", ", ".join(changed)
    yield "thresholds", "from {} to {}".format(*map(show_fraction, model.span))


def standing(claim: Claim) -> Iterator[Named]:
    """What is assumed besides the claim's own assumptions."""
    return chain(claim.standing, claim.in_class, claim.inherited)


def with_ranges(named: Named, claim: Claim) -> str:
    """A statement as it was written, and below it any range that was read differently."""
    return "\n".join([named.text, *(f"  where {each}" for each in ranges_read(named, claim))])


def ranges_read(named: Named, claim: Claim) -> Iterator[str]:
    for each in named.ranges if claim.model.features is None else ():
        links = [x for x in conjuncts(each.bounds) if isinstance(x, Compare)]
        ends = {"lower": {x.right for x in links}, "upper": {x.left for x in links}}
        unlimited = (
            f"{name} has no {side} limit"
            for name in each.variables
            for side, limited in ends.items()
            if Var(name) not in limited
        )
        bounds = [show(each.bounds, claim.labels)] if links else []
        if f"{(text := ', and '.join([*bounds, *unlimited]))}:" not in named.text:
            yield text


def _costs(claim: Claim) -> Iterator[tuple[str, str]]:
    for owner, cost in claim.model.costs.items():
        text = _ANY_COST if cost is None else f"{show(cost)} for l < t, else 0"
        yield f"cost of {owner}" if owner else "cost", text
    if shared := [group for group in claim.groups if group not in claim.model.costs]:
        yield f"cost of {' and '.join(shared)}", "the top-level cost (default)"


def _laws(claim: Claim) -> Iterator[tuple[str, str]]:
    populations, document = claim.model.populations, claim.source.document
    for group, population in populations.items():
        yield f"group {group}" if group else "people", _law(population)
    if not claim.groups:
        return
    if "b" not in populations:
        key = "positives" if "positives" in document["b"] else "population"
        rate = f"; outcome rate {document['b']['rate']}" if "rate" in document["b"] else ""
        yield "group b", f"the same {key} as a{rate}"
    shares = [
        f"{g} has {document[g]['share']}" for g in claim.groups if "share" in document.get(g, {})
    ]
    default = "from the data" if "data" in document else "1/2 each (default)"
    yield "shares", "every split (default)" if claim.share else ", ".join(shares) or default


def _law(population: Population) -> str:
    if isinstance(population.law, Table):
        return f"data with {plural(len(population.law.scores), 'distinct score')}"
    rate = "" if population.rate == L else f"; outcome rate {show(population.rate)}"
    if population.law is None:
        return _ANY_LAW + rate
    key = "positives" if population.of_positives else "population"
    return f"{key} {show_law(population.law)}{rate}"
