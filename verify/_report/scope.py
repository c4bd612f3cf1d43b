"""What a claim ranges over and what it assumes by silence, in a few words each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from verify._core.build import TRUE, L, all_of, conjuncts
from verify._core.claim import Claim, Named
from verify._core.model import Population, Table
from verify._core.printing import show, show_fraction, show_law, with_group, with_key
from verify._core.terms import Apply, Compare, Cost, Mean, Var
from verify._core.tree import free
from verify._language import parameter_values
from verify._language.claims import setting_of
from verify._language.document import PAYOFFS
from verify._language.standing import reached

_STANDING = {
    "one cost": "a group with no cost of its own pays c",
    "one rate": "groups with no rate of their own share one",
    "default rate": "a rate that is not given is l",
    "benefit": "acceptance is worth 1",
    "false_positive_penalty": "a false positive costs 1",
    "false_negative_penalty": "a false negative costs 1",
}
_IN_CLASS = {
    "cost": "is never negative and never falls in t",
    "rate": "lies in (0, 1]",
    "positives": "have a formula that gives a law",
}


@dataclass(frozen=True)
class Used:
    """The parts of a model that a claim's statements depend on."""

    costs: frozenset[str]
    laws: frozenset[str]
    functions: frozenset[str]

    @staticmethod
    def by(claim: Claim) -> "Used":
        nodes = reached(claim)
        laws = frozenset(each.law for each in nodes if isinstance(each, Mean))
        costs = frozenset(each.owner for each in nodes if isinstance(each, Cost))
        called = frozenset(each.name for each in nodes if isinstance(each, Apply))
        return Used(costs, laws, called.intersection(setting_of(claim).functions))


def standing(claim: Claim) -> Iterator[tuple[Named, str]]:
    """Each assumption besides the claim's own, with its words."""
    for each in chain(claim.standing, claim.inherited):
        yield each, each.gloss or _STANDING.get(each.name, each.text)
    for each in claim.in_class:
        yield each, _in_class(*each.name.rpartition(".")[::2])


def _in_class(group: str, key: str) -> str:
    whose = f"group {group}'s" if group else "the"
    return f"{whose} {key} {_IN_CLASS.get(key, 'has a formula that gives a law')}"


def ranged_over(claim: Claim) -> Iterator[str]:
    """A phrase for each part that the claim uses, with every default spelt out."""
    model, document, used = claim.model, claim.source.document, Used.by(claim)
    if model.features is not None:
        count = len(model.features.likelihoods)
        yield f"{count} given points" if count else "any feature space and classifier"
    else:
        yield from _costs(claim, used)
        yield from _laws(claim) if used.laws else ()
    for name, function in model.functions.items():
        if function.body is None and name in used.functions:
            yield f"any piecewise smooth {name}({', '.join(function.arguments)})"
    for name in claim.domains:
        yield f"the shape and derivatives of {name} are read on {domain(claim, name)}"
    own = [name for name in claim.open_parameters if name != claim.share]
    ranges = all_of(each for each in conjuncts(claim.ranges) if free(each) != {claim.share})
    if own:
        yield f"any {', '.join(own)}" + (f" with {show(ranges)}" if ranges != TRUE else "")
    yield from (f"{name} = {value}" for name, value in parameter_values(claim, model).items())
    yield from (f"{key} = {document[key]}" for key in PAYOFFS if key in document)
    if used.costs or used.laws:
        yield "thresholds from {} to {}".format(*map(show_fraction, model.span))


def domain(claim: Claim, name: str) -> str:
    """The interval on which a function is said to rise, to be convex and so on."""
    found = claim.domains.get(name, "[lo, hi]")
    return "[{}, {}]".format(*map(show_fraction, claim.model.span)) if "lo" in found else found


def _costs(claim: Claim, used: Used) -> Iterator[str]:
    for owner, cost in claim.model.costs.items():
        if owner in used.costs:
            c = with_group("c", owner)
            unknown = f"any piecewise smooth cost {c}, which may jump"
            yield unknown if cost is None else f"{c} = {show(cost)} for l < t"


def _laws(claim: Claim) -> Iterator[str]:
    populations, document = claim.model.populations, claim.source.document
    if unknown := [group for group, each in populations.items() if each.law is None]:
        whose = f" for {' and for '.join(unknown)}" if claim.groups else ""
        yield f"any law{whose}, with or without atoms"
    for group, population in populations.items():
        yield from _given(group, population)
    if not claim.groups:
        return
    if "b" not in populations:
        key = "positives" if "positives" in document["b"] else "population"
        yield f"b has the same {key} as a"
        yield from [f"b.rate = {document['b']['rate']}"] if "rate" in document["b"] else ()
    shares = [
        f"{g}.share = {document[g]['share']}"
        for g in claim.groups
        if "share" in document.get(g, {})
    ]
    default = "shares from the data" if "data" in document else "equal shares"
    yield from ["any shares"] if claim.share else shares or [default]


def _given(group: str, population: Population) -> Iterator[str]:
    if isinstance(law := population.law, Table):
        yield f"{group or 'the population'} from data with {len(law.scores):,} distinct scores"
        return
    if law is not None:
        key = "positives" if population.of_positives else "population"
        yield f"{with_key(key, group)} = {show_law(law)}"
    if population.rate != L:
        yield f"{with_key('rate', group)} = {show(population.rate)}"


def with_ranges(named: Named, claim: Claim) -> str:
    """A statement as it was written, and below it any range that was read differently."""
    return "\n".join([named.text, *(f"  where {each}" for each in _ranges_read(named, claim))])


def _ranges_read(named: Named, claim: Claim) -> Iterator[str]:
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
