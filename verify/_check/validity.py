"""Refuse given costs, laws and values that are outside the class of models."""

from collections.abc import Iterable
from dataclasses import replace

from verify._core.build import HALF, ONE, TRUE, ZERO, all_of, conjuncts, num
from verify._core.claim import Claim, Named
from verify._core.dependencies import needs
from verify._core.errors import InputError, Place
from verify._core.evidence import Fails, Failure, NoValue, Undecided, Value
from verify._core.model import Model
from verify._core.printing import show
from verify._core.terms import Num, Undefined
from verify._core.tree import free, substitute, varied_parameters, walk
from verify._evaluate import decide, value
from verify._language.likely_mistakes import outside_data
from verify._search import search
from verify._search.examine import Examiner, Outside
from verify._search.generators.parameters import equal_shares

_SAMPLES = 8


def validate(claim: Claim) -> str | None:
    """Raise InputError for a flaw. Return why, if one model could not be shown to have none."""
    refuse_values_out_of_range(claim)
    bare = replace(claim, assumptions=(), conclusions=())
    if not claim.is_one_model:
        search(bare, seed=0, examples=_SAMPLES)
        return None
    match Examiner(bare).obstacle(claim.model):
        case Outside(Undecided(reason)):
            return f"the model could not be shown to be in the class of models: {reason}"
    return None


def refuse_values_out_of_range(claim: Claim) -> None:
    values = claim.model.values
    place = Place(claim.source.file, "witness" if claim.witness else "parameters")
    for name, term in values.items():
        match None if isinstance(term, Num) else value(term, with_placeholders(claim)):
            case NoValue() | Value(float(), _) | Value(_, float()):
                cause = f"a parameter's value is a real number, and {name} = {show(term)} is none"
                raise InputError(cause, place)
            case Undecided(reason):
                cause = f"{name} = {show(term)} could not be shown to be a real number: {reason}"
                raise InputError(cause, place)
    for limit in conjuncts(claim.ranges):
        is_set = free(limit) <= values.keys()
        if is_set and isinstance(decide(substitute(limit, values), Model({}, {})), Fails):
            given = ", ".join(f"{name} = {show(values[name])}" for name in sorted(free(limit)))
            raise InputError(f"the range {show(limit)} isn't met by {given}", place)


def refuse_outside_data(claim: Claim, failure: Failure) -> None:
    """Raise InputError if a failure on data comes from a threshold beyond the table's scores."""
    if "data" not in claim.source.document:
        return
    for reading in failure.readings:
        for side, found in (
            (reading.left, reading.left_value),
            (reading.right, reading.right_value),
        ):
            # Lowering guards a mean with `Undefined` wherever its threshold may leave the span.
            if isinstance(found, NoValue) and any(isinstance(n, Undefined) for n in walk(side)):
                cause = outside_data(*map(float, claim.model.span))
                raise InputError(cause, Place(claim.source.file, failure.name))


def false_regardless(claim: Claim, among: Iterable[Named]) -> list[tuple[Named, Fails]]:
    """The statements that are false however the blanks are filled, since they speak of none."""
    model, blanks = with_placeholders(claim), claim.open_parameters
    settled = (each for each in among if not needs(each.statement, claim.model, blanks))
    decisions = ((each, decide(each.statement, model)) for each in settled)
    return [(each, found) for each, found in decisions if isinstance(found, Fails)]


def without_idle_blanks(claim: Claim) -> Claim:
    """The claim with plain values for the parameters that nothing uses, and with plain parts if no
    statement uses an unknown one. It is then checked just as if its file had given them."""
    model = claim.model
    if claim.witness or model.features is not None:
        return claim
    stated = claim.stated
    used = free(stated).union(
        *map(free, model.formulas()), varied_parameters(stated, claim.parameters)
    )
    values = dict(model.values)
    for name in (each for each in claim.open_parameters if each not in used):
        limits = all_of(each for each in conjuncts(claim.ranges) if name in free(each))
        fitting = (x for x in (HALF, ONE, num(2), ZERO) if substitute(limits, {name: x}) == TRUE)
        if (
            plain := equal_shares(claim).get(name)
            if used.isdisjoint(claim.shares) and name in claim.shares
            else next(fitting, None)
        ):
            values[name] = plain
    # An unknown rate matters only to a mean that it weights.
    formulas = (each for each in model.formulas() if each not in model.unknown_rates)
    if not any(needs(each, model) for each in (stated, *formulas)):
        model = with_placeholders(claim)
    return replace(claim, model=replace(model, values=values))


def with_any_rate(model: Model) -> Model:
    """A model in which to evaluate what doesn't depend on an unknown rate."""
    rates = {x.name: replace(model.functions[x.name], body=ONE) for x in model.unknown_rates}
    return model.overlaid(Model({}, {}, rates))


def with_placeholders(claim: Claim) -> Model:
    """A model in which to evaluate what depends on none of the claim's blanks."""
    values = {**dict.fromkeys(claim.parameters, ONE), **claim.model.values}
    return replace(claim.model.plainly_filled(), values=values)
