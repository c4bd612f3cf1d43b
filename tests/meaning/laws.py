"""Laws that any verdict must obey. Each takes a trial, and yields a sentence for each breach.

A law holds against `verify` only what the reference reading is sure of.
"""

import re
import traceback
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import isinf

from flint import arb, fmpq

from tests.meaning.layout import groups_of, overlaid
from tests.meaning.reals import CantTell
from tests.meaning.reference import Reference
from tests.meaning.rewrites import REWRITES, groups_reordered
from tests.meaning.trial import EXAMPLES, OutOfTime, Trial, limited
from tests.meaning.writing import parse
from verify._check.validity import validate
from verify._core.errors import InputError
from verify._core.evidence import NoValue, Value
from verify._core.terms import Term
from verify._core.tree import free
from verify._evaluate import value
from verify._language import expression
from verify._language.syntax import Quantifier, names
from verify._prove.family import holding_set
from verify._symbolic import closed_form

LAWS = {}
NO_CRASH = "nothing raises an internal error"


def law(function):
    LAWS[function.__name__.replace("_", " ")] = function
    return function


def breaches(case, folder, seconds, only=None):
    """Each breach as the law's name and a sentence, and counts of what was seen."""
    trial, found = Trial(case, folder, seconds), []
    for name, function in LAWS.items():
        if only in (None, name, NO_CRASH) and (function is a_slip_is_refused) == bool(case.slip):
            found += _breaches_of(name, trial)
        if found and found[-1][0] == NO_CRASH:
            break
    return found, trial.counts


def _breaches_of(name, trial):
    try:
        yield from ((name, each) for each in LAWS[name](trial))
    except OutOfTime:
        trial.counts["checks stopped for time"] += 1
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        place = "/".join(last.filename.split("/")[-2:])
        yield NO_CRASH, f"{place}:{last.lineno} raises {error!r:.300}"


def _all(truths):
    truths = list(truths)
    return False if False in truths else None if None in truths else True


def _truths(reference, document):
    """Whether the assumptions hold, and whether each conclusion does."""
    texts = (*document["conclude"].values(), *document.get("assume", {}).values())
    if reference.reach:  # The domain of a declared function is learnt from all its calls.
        for text in texts:
            reference.holds(text)
    concluded = {name: reference.holds(text) for name, text in document["conclude"].items()}
    return _all(map(reference.holds, document.get("assume", {}).values())), concluded


def _is_existential(document):
    return document.get("models") == "some"


def _possible(assumed, concluded, is_existential):
    """The certain verdicts on one model that these truths leave possible."""
    found = {"vacuous"} if assumed is not True else set()
    if assumed is not False:
        found |= {"proved"} if concluded is not False else set()
        found |= {"refuted"} if concluded is not True else set()
    return found | {"refuted"} if is_existential and "vacuous" in found else found


@law
def a_slip_is_refused(trial):
    case = trial.case
    answer = trial.ask(case.claim, values=case.values)
    trial.counts["slips planted"] += 1
    excused = {"empty range": "vacuous", "point used as a number": None}.get(case.slip)
    if answer.word not in ("refused", "stopped", excused):
        yield f"{case.slip}: it is {answer}"


@law
def a_verdict_in_a_given_model_agrees_with_the_reference(trial):
    answer, document = trial.given, trial.case.filled
    trial.counts[f"in a given model: {answer.word}"] += 1
    if not answer.is_certain:
        return
    assumed, concluded = _truths(trial.reference, document)
    possible = _possible(assumed, _all(concluded.values()), _is_existential(document))
    trial.counts["verdicts that the reference could judge"] += len(possible) == 1
    wrong = answer.word not in possible
    if answer.word in ("proved", "refuted") and not _is_existential(document):
        words = answer.result.conclusions
        wrong |= any((words[x], concluded[x]) in _CLASHES for x in concluded)
    if wrong and answer.word == "vacuous":
        wrong = not _is_excused(answer, trial)
    if wrong:
        yield f"it is {answer}; the reference has the assumptions {assumed}, and {concluded}"


def _is_excused(answer, trial):
    """Whether the answer names a standing assumption that the given model may break."""
    excuses = set(_excuses(trial.reference, trial.case.filled)) - {"bounded"}
    return any(word in answer.headline for word in excuses)


_CLASHES = (("proved", False), ("refuted", True))


def _is_number(term, claim):
    return isinstance(term, Term) and free(term) <= set(claim.parameters)


def _value(trial, text, document, **options):
    try:
        with limited(trial.seconds):
            claim = trial.load(document, **options)
            validate(claim)
            term = expression(claim, text)
            found = _is_number(term, claim) and value(term, claim.model, digits=8)
    except InputError:
        return None
    return found if isinstance(found, Value | NoValue) else None


def _shown(found):
    if isinstance(found, NoValue):
        return "undefined"
    return str(found.lower) if found.lower == found.upper else f"about {float(found.lower):.8g}"


def _as_value(number):
    if number is None:
        return NoValue("")
    if isinstance(number, fmpq):
        return Value(*[Fraction(int(number.p), int(number.q))] * 2)
    if isinstance(number, arb):
        middle, radius = Fraction(float(number.mid())), Fraction(float(number.rad()) + 1e-12)
        return Value(middle - radius, middle + radius)
    assert isinf(number)
    return Value(number, number)


def _differ(one, other):
    if isinstance(one, NoValue) or isinstance(other, NoValue):
        return type(one) is not type(other)
    return one.upper < other.lower or other.upper < one.lower


@law
def a_value_agrees_with_the_reference(trial):
    case = trial.case
    for text in case.terms if trial.given.is_certain else ():
        if (found := _value(trial, text, case.filled, values=case.values)) is None:
            continue
        if isinstance(right := trial.reference.value(text), CantTell):
            trial.counts["values that the reference could not judge"] += 1
            continue
        trial.counts["values that the reference could judge"] += 1
        if _differ(found, _as_value(right)) and trial.reference.in_class() is not False:
            yield f"`{text}` is {_shown(found)}; the reference has {_shown(_as_value(right))}"


@law
def a_closed_form_agrees_with_the_reference(trial):
    case = trial.case
    if "closed form" not in case.extras or not case.values or "features" in case.filled:
        return
    for text in case.terms if trial.given.is_certain else ():
        with limited(trial.seconds), suppress(InputError):
            family, claim = trial.load(case.filled), trial.load(case.filled, values=case.values)
            term = expression(family, text)
            form = _is_number(term, family) and closed_form(term, family)
            found = form and value(form.term, claim.model, digits=8)
            right = trial.reference.value(text)
            if isinstance(found, Value | NoValue) and not isinstance(right, CantTell):
                trial.counts["closed forms that the reference could judge"] += 1
                if _differ(found, right := _as_value(right)):
                    yield f"`{text}` is {_shown(found)}; the reference has {_shown(right)}"


def _reading_of_saved(trial, saved):
    """The reference reading of a saved file, and the values of its leading variables."""
    at = saved["witness"].get("at", {})
    declared = {x for text in saved.get("parameters", ()) for x in names(parse(text))}
    values = {name: text for name, text in at.items() if name in declared}
    rest = {name: text for name, text in at.items() if name not in declared}
    return Reference(saved, values, trial.case.table), rest


@law
def a_saved_counterexample_replays(trial):
    for answer in (trial.given, trial.general):
        if answer and "doesn't replay" in answer.headline and "decided" not in answer.headline:
            yield f"it is {answer}"
        if not answer or not answer.result or not (saved := trial.saved(answer.result)):
            continue
        is_found = answer is trial.general
        if not is_found and "replay" not in trial.case.extras:
            continue
        trial.counts["saved files replayed"] += 1
        keys = {k: v for k, v in saved.items() if trial.case.claim.get(k) != v}
        again = trial.ask(saved)
        if again.word not in (answer.word, "stopped", "unknown"):
            yield f"it is {answer}, but with {keys} it is {again}"
        saved |= {key: trial.case.claim.get(key, {}) for key in ("assume", "conclude")}
        reference, at = _reading_of_saved(trial, saved)
        assumed, concluded = _truths(reference, saved) if is_found else (None, {})
        suits = is_found and _all([reference.in_class(), reference.suits(trial.case.claim)])
        if assumed is False or (is_found and suits is False):
            yield f"it is {answer}, but the reference has {keys} break an assumption or the class"
        if name := saved["witness"].get("conclusion"):
            if reference.holds(saved["conclude"][name], at) is True:
                yield f"it is {answer}, but the reference has {name} true with {keys}"
        elif False in concluded.values():
            yield f"it is {answer}, but the reference has {concluded} with {keys}"


@law
def a_witness_is_accepted_only_if_it_holds(trial):
    case, document = trial.case, trial.case.filled
    if case.witness is None or _is_existential(document) or not trial.given.is_certain:
        return
    text = document["conclude"]["first"]
    tree = parse(text)
    leads = isinstance(tree, Quantifier) and tree.name == "forall" and "feature" not in text
    at = case.witness if leads and "t" in names(tree.ranges[0]) else {}
    witness = {"conclusion": "first", "at": case.values | at}
    answer = trial.ask(document | {"witness": witness})
    assumed, _ = _truths(trial.reference, document)
    truth = trial.reference.holds(text, at)
    trial.counts["witnesses tried"] += 1
    if answer.word == "refuted" and (truth is True or assumed is False):
        yield f"with the witness {witness} it is {answer}, but the reference rejects it"
    if (
        answer.word in ("refused", "proved")
        and truth is False
        and assumed is True
        and not _is_excused(answer, trial)
    ):
        yield f"with the witness {witness} it is {answer}, but the reference accepts it"


@law
def an_example_is_accepted_only_if_it_meets_the_assumptions(trial):
    case = trial.case
    if not trial.general or not trial.general.result or not trial.loads(case.with_example):
        return
    if trial.load(case.with_example).is_one_model or trial.general.word == "vacuous":
        return
    answer = trial.ask(case.with_example)
    assumed, concluded = _truths(trial.reference, case.filled)
    trial.counts["examples tried"] += 1
    if not (suits := trial.reference.suits(case.claim)):
        if suits is False and answer.word == "refuted" and trial.general.word == "proved":
            yield f"it is {trial.general}, but with an example outside the class it is {answer}"
        return
    is_refused = "breaks the assumption" in answer.headline
    if is_refused and assumed is True and not _is_excused(answer, trial):
        yield f"with its model as an example it is {answer}, but the reference accepts it"
    if answer.result and assumed is False and not answer.result.warnings:
        yield f"with its model as an example it is {answer}, but the reference rejects it"
    is_counterexample = assumed is True and False in concluded.values()
    if is_counterexample and answer.word == "proved" and not _is_existential(case.claim):
        yield f"it is {answer}, but the reference has {concluded} in its example"


def _claims_of_all(trial):
    """What a general verdict says that no model does: "fails" the claim, or "meets" it."""
    answer = trial.general
    if answer and _is_existential(trial.case.claim):
        return {"refuted": "meets all", "vacuous": "meets"}.get(answer.word)
    return answer and {"proved": "fails", "vacuous": "meets"}.get(answer.word)


def _fillings(case):
    pairs = {repr(each): each for each in ((case.model, case.values), *case.variants)}
    return [replace(case, model=model, values=values) for model, values in pairs.values()]


def _excuses(reference, claim):
    """The standing assumptions that a model may break, by the headline's word for each."""
    is_built_on = any("c(" in keys.get("cost", "") for keys in groups_of(claim).values())
    if reference.suits(claim) is not True:
        yield ""
    if is_built_on and not reference.space and reference.holds("_cost_bounded") is False:
        yield "bounded"
    for group in reference.groups:
        ending, own = f"_{group}" if group else "", groups_of(claim).get(group, {}).get("cost")
        if not reference.space:
            if reference.holds(f"_cost_bounded{ending}") is not True:
                yield "bounded"
            if reference.holds(f"_cost_in_class{ending}") is not True:
                yield f"{group}.cost" if own else "cost"
            if reference.holds(f"_rate_in_class{ending}") is not True:
                yield ""
            if reference.holds(f"_rate_is_positive{ending}") is not True:
                borrows = reference.tables.get(group, {}).get("positives") == "same"
                yield from ("population", *[f"{group}.rate"] * borrows)
        if reference.holds(f"base_rate{ending} > 0") is not True:
            yield "positives"


@law
def what_is_proved_of_all_models_holds_in_one(trial):
    if trial.general:
        trial.counts[f"with something open: {trial.general.word}"] += 1
    if not (denied := _claims_of_all(trial)):
        return
    wanted = {"fails": False, "meets all": True}.get(denied)
    for case in _fillings(trial.case):
        reference = Reference(case.filled, case.values, case.table)
        assumed, concluded = _truths(reference, case.claim)
        trial.counts["proofs tried in a model by the reference"] += 1
        if assumed and (wanted is None or _all(concluded.values()) is wanted):
            excuses = list(_excuses(reference, case.claim))
            if not any(word in trial.general.headline for word in excuses):
                unsaid = f", and the headline names none of {excuses}" if excuses else ""
                filling = case.model | case.values
                yield f"it is {trial.general}, but `{filling}` gives `{concluded}`{unsaid}"
                return


@law
def a_proved_claim_is_not_refuted_by_a_model_or_a_value(trial):
    if _claims_of_all(trial) != "fails":
        return
    first, *others = _fillings(trial.case)
    options = [{"model": x.model_file, "values": x.values} for x in (first, *others[:2])]
    if first.rival:
        options += [{"model": overlaid(first.model_file, first.rival), "values": first.values}]
    if first.model and first.values:
        options += [{"values": first.values}]
    for each in options:
        trial.counts["proofs tried by --model or --set"] += 1
        if (answer := trial.ask(first.claim, **each)).word == "refuted":
            yield f"it is {trial.general}, but with {each} it is {answer}"
            return


@law
def a_claim_and_its_negation_are_not_both_proved(trial):
    case = trial.case
    if "negation" not in case.extras:
        return
    answer, document, values = trial.general, case.claim, None
    if not answer:
        answer, document, values = trial.given, case.filled, case.values
    if answer.word != "proved" or _is_existential(document):
        return
    denial = {"first": f"not ({document['conclude']['first']})"}
    denied = trial.ask(document | {"conclude": denial}, values=values)
    trial.counts["proved claims negated"] += 1
    if denied.word == "proved":
        yield f"it is {answer}, and its negation is {denied}"


def _is_firm(answer, is_given):
    """A refusal for the span, or for want of positives, depends on which measures are reached."""
    if answer.word in ("refused", "vacuous") and re.search("outside|positives", answer.headline):
        return False
    return answer.is_certain or (is_given and answer.word == "refused")


def _compared(trial, what, one, other):
    """A verdict may at most become less certain."""
    # A mean that is inlined under `forall l` would capture that l, and the manual refuses it.
    if "stopped" in (one.word, other.word) or "is bound by E" in f"{one} {other}":
        return
    trial.counts["pairs of verdicts compared"] += 1
    if one.word == other.word or (one.result and other.result and _domains(one) != _domains(other)):
        return
    if all(_is_firm(each, one is trial.given) for each in (one, other)):
        yield f"{what}: it is {one}, and then {other}"
    elif one.is_certain or other.is_certain:
        trial.counts["pairs in which one verdict is less certain"] += 1
        trial.counts[f"less certain: {what}"] += 1


def _domains(answer):
    """A declared function's domain depends on how the claim is written. The span is left out."""
    domains = getattr(answer.result and answer.result.claim, "domains", {})
    return sorted(each for each in domains.values() if each != "[lo, hi]")


@law
def filling_a_blank_before_or_after_lowering_is_the_same(trial):
    case = trial.case
    if case.model and trial.given.is_certain and trial.loads(case.claim):
        # The two files need not list their groups in one order.
        claim = groups_reordered(case.claim) if case.rewrite else case.claim
        after = trial.ask(claim, model=case.model_file, values=case.values)
        if not (
            after.word == "vacuous" != trial.given.word
            and list(_excuses(trial.reference, case.claim))
        ):
            yield from _compared(trial, "--model", trial.given, after)
    if case.values and "define" in case.extras and "diff(alpha" not in str(case):
        document = {k: v for k, v in case.filled.items() if k != "parameters"}
        constants = [f"{name} = {text}" for name, text in case.values.items()]
        document["define"] = [*constants, *document.get("define", ())]
        before = trial.ask(document)
        if _domains(before) != _domains(trial.given):
            return
        if "refused" not in (trial.given.word, before.word):
            yield from _compared(trial, "defining the parameters", trial.given, before)
        for text in case.terms:
            one = _value(trial, text, case.filled, values=case.values)
            if one and (other := _value(trial, text, document)) and _differ(one, other):
                yield f"`{text}` is {_shown(one)} by --set, and {_shown(other)} by define"


@law
def rewriting_changes_no_verdict(trial):
    case = trial.case
    # A hint's own range may clash with a conclusion's leading variables, which rewriting changes.
    if not case.rewrite or ("hints" in case.claim and trial.given.word == "refused"):
        return
    rewrite = REWRITES[case.rewrite]
    if (other := rewrite(case.filled)) != case.filled:
        yield from _compared(trial, case.rewrite, trial.given, trial.ask(other, values=case.values))
    if trial.general and trial.general.is_certain and (other := rewrite(case.claim)) != case.claim:
        yield from _compared(trial, case.rewrite, trial.general, trial.ask(other))


@law
def rewriting_changes_no_value(trial):
    case = trial.case
    # A declared function's domain depends on how the claim is written.
    if not case.rewrite or not trial.given.is_certain or "(phi" in str(case.terms):
        return
    for text in case.terms:
        asked = overlaid(case.filled, {"conclude": {"term": text}})
        if (document := REWRITES[case.rewrite](asked)) == asked:
            continue
        rewritten = document["conclude"].pop("term")
        one = _value(trial, text, case.filled, values=case.values)
        if one and (other := _value(trial, rewritten, document, values=case.values)):
            trial.counts["pairs of values compared"] += 1
            if _differ(one, other):
                yield f"{case.rewrite}: `{text}` is {_shown(one)}, and then {_shown(other)}"


@law
def tested_has_evidence(trial):
    answer, document = trial.general, trial.case.claim
    if not answer or answer.word != "tested":
        return
    result = answer.result
    if result.coverage.models < EXAMPLES and "features" not in document and "data" not in document:
        yield f"it is {answer}, though {EXAMPLES} were asked for"
    with limited(trial.seconds):
        holding = holding_set(result.claim) if len(result.claim.open_parameters) == 1 else None
    # Each range that is drawn is an interval.
    if holding is not None and len(holding) != 1:
        yield f"it is {answer}, though it is known to hold on {len(holding)} separate intervals"


@law
def an_undecided_assumption_hides_no_failure(trial):
    answer, document = trial.general, trial.case.claim
    if "undecided" in trial.case.extras and answer and answer.word == "refuted":
        assume = document.get("assume", {}) | {"always": "E(sin(1/l)) <= 1"}
        if (other := trial.ask(document | {"assume": assume})).word in ("tested", "proved"):
            yield f"it is {answer}, but assuming E(sin(1/l)) <= 1 it is {other}"


@law
def needed_means_that_the_dropped_assumption_fails(trial):
    answer, document = trial.general, trial.case.claim
    if "why" not in trial.case.extras or not answer or answer.word not in ("proved", "tested"):
        return
    explanation = "assume" in document and trial.explained(document)
    for need in explanation.needs if explanation else ():
        trial.counts[f"why: {need.answer}"] += 1
        if need.answer == "needed" and (text := document["assume"].get(need.assumption)):
            saved = trial.saved(need.without)
            reference, _ = _reading_of_saved(trial, saved)
            saved["assume"] = {"dropped": text}
            if _truths(reference, saved)[0] is True:
                yield f"{need.assumption} is called needed, but it holds in {saved}"
            elif (again := trial.ask(saved)).word in ("refuted", "unknown"):
                yield f"{need.assumption} is called needed, but {saved} is {again}"


@law
def a_repair_holds_beyond_the_witness(trial):
    case = trial.case
    if "why" not in case.extras or not trial.general or trial.general.word != "refuted":
        return
    if not case.values or not (saved := trial.saved(trial.general.result)):
        return
    witness = saved["witness"] | {"at": {x: saved["witness"]["at"][x] for x in case.values}}
    explanation = trial.explained(case.claim | {"witness": witness})
    for repair in explanation.repairs if explanation else ():
        trial.counts["why: repairs"] += 1
        assume = case.claim.get("assume", {}) | dict(zip("xz", repair.conditions, strict=False))
        word = repair.result.verdict.word
        if (
            word == "proved"
            and (again := trial.ask(case.claim | {"assume": assume})).word == "refuted"
        ):
            yield f"with the witness {witness}, {repair.conditions} is proved, but it is {again}"
