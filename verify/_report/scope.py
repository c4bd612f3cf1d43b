"""What a claim ranges over and what it assumes by silence, in a few words each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from math import isinf

from verify._core.build import TRUE, L, all_of, conjuncts
from verify._core.claim import Claim, Named
from verify._core.dependencies import function_blank, needs
from verify._core.laws import is_cut
from verify._core.model import Mixture, Population, Span, Table
from verify._core.names import trait_of, with_group, with_key
from verify._core.printing import show, show_fraction, show_law
from verify._core.terms import Apply, Compare, Cost, Mean, Var
from verify._core.tree import free
from verify._language import parameter_values
from verify._language.claims import setting_of
from verify._language.document import PAYOFFS, Section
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
    "rate": "is a probability",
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
        laws = frozenset(each.law for each in nodes if isinstance(each, Mean)).difference(
            claim.model.traits
        )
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
    if trait := trait_of(with_key(key, group))[0]:
        return f"the trait {trait} has a formula that gives a law"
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
        yield from _traits(claim)
    for name, function in model.functions.items():
        if function.body is None and name in used.functions:
            yield f"any piecewise smooth {name}({', '.join(function.arguments)})"
    for name in claim.domains:
        yield f"the shape and derivatives of {name} are read on {domain(claim, name)}"
    own = [name for name in claim.open_parameters if name not in claim.shares]
    ranges = all_of(each for each in conjuncts(claim.ranges) if free(each).isdisjoint(claim.shares))
    if own:
        yield f"any {', '.join(own)}" + (f" with {show(ranges)}" if ranges != TRUE else "")
    yield from (f"{name} = {value}" for name, value in parameter_values(claim, model).items())
    yield from (f"{key} = {document[key]}" for key in PAYOFFS if key in document)
    if used.costs or used.laws:
        yield ("scores and " * ("scores" in document) + "thresholds from {} to {}").format(
            *map(show_fraction, model.span)
        )


def domain(claim: Claim, name: str) -> str:
    """The interval on which a function is said to rise, to be convex and so on."""
    found = claim.domains.get(name, "[lo, hi]")
    return interval(claim.model.span) if "lo" in found else found


def interval(span: Span, *, open_below: bool = False) -> str:
    lo, hi = map(show_fraction, span)
    return f"{'(' if open_below or lo == '-oo' else '['}{lo}, {hi}{')' if hi == 'oo' else ']'}"


def _costs(claim: Claim, used: Used) -> Iterator[str]:
    for owner, cost in claim.model.costs.items():
        if owner in used.costs:
            c = with_group("c", owner)
            unknown = f"any piecewise smooth cost {c}, which may jump"
            unknown += " and is the same for all traits" * bool(claim.model.traits)
            yield unknown if cost is None else f"{c} = {show(cost)} for l < t"
    for owner, given in claim.model.trait_costs.items():
        yield f"{with_group('c', owner)} = {show(given.formula)} for l < t"


def _traits(claim: Claim) -> Iterator[str]:
    for name, population in claim.model.traits.items():
        trait, group = trait_of(name)
        whose = f"{trait} in group {group}" if group else trait
        law = population.law
        yield (
            f"{whose} from {show_law(law)}"
            if isinstance(law, Mixture)
            else f"any law of {whose} on (0, 1]"
        )


def _laws(claim: Claim) -> Iterator[str]:
    model, file = claim.model, Section.of(claim)
    if unknown := [group for group, each in model.people.items() if each.law is None]:
        whose = f" for {' and for '.join(unknown)}" if claim.groups else ""
        tails = "" if model.span.is_bounded else " and heavy tails"
        yield f"any law{whose}, with or without atoms{tails}"
    yield from dict.fromkeys(x for each in model.people.items() for x in _given(claim, *each))
    for group, key in borrowed_laws(claim).items():
        yield f"{group} has the same {key} as {claim.groups[0]}"
        yield from (
            [f"{group}.rate = {file.group(group).items['rate']}"]
            if "rate" in file.group(group)
            else ()
        )
    shares = {group: file.group(group) for group in claim.groups}
    yield from (
        f"{x}.share = {own.items['share']}" for x, own in shares.items() if own.gives("share")
    )
    left = [group for group, own in shares.items() if not own.gives("share")]
    if left[1:]:
        whose = f" for {', '.join(left)}" if len(left) < len(shares) else ""
        yield (
            "shares from the data"
            if "data" in file
            else f"{'any' if claim.shares else 'equal'} shares{whose}"
        )


def borrowed_laws(claim: Claim) -> dict[str, str]:
    """The groups that have the first one's law, each with the key that says so."""
    return {name: each.same for name, each in setting_of(claim).groups.items() if each.same}


def _given(claim: Claim, group: str, population: Population) -> Iterator[str]:
    if isinstance(law := population.law, Table):
        yield f"{group or 'the population'} from data with {len(law.scores):,} distinct scores"
        return
    if law is not None:
        key, span = "positives" if population.of_positives else "population", claim.model.span
        cut = any(is_cut(shape, span.ends) for _, shape in law.parts)
        where = f", cut to {interval(span, open_below=True)}" if cut else ""
        yield f"{with_key(key, group)} = {show_law(law)}{where}"
    match population.rate:
        case Apply(name) if (
            name not in setting_of(claim).functions and not claim.model.functions[name].body
        ):
            means = (each for each in reached(claim) if isinstance(each, Mean | Apply))
            if any(function_blank(name) in needs(each, claim.model) for each in means):
                yield f"any positive {name}"
        case rate if rate != L:
            yield f"{with_key('rate', group)} = {show(rate)}"


def with_ranges(named: Named, claim: Claim) -> str:
    """A statement as it was written, and below it any range that was read differently."""
    return "\n".join([named.text, *(f"  where {each}" for each in _ranges_read(named, claim))])


def _ranges_read(named: Named, claim: Claim) -> Iterator[str]:
    for each in named.ranges if claim.model.features is None else ():
        links = [x for x in conjuncts(each.bounds) if isinstance(x, Compare)]
        ends = {"lower": {x.right for x in links}, "upper": {x.left for x in links}}
        ends = {
            k: v
            for (k, v), end in zip(ends.items(), claim.model.span, strict=True)
            if not isinf(end)
        }
        unlimited = (
            f"{name} has no {side} limit"
            for name in each.variables
            for side, limited in ends.items()
            if Var(name) not in limited
        )
        bounds = [show(each.bounds, claim.labels)] if links else []
        text = ", and ".join([*bounds, *unlimited])
        if text and f"{text}:" not in named.text:
            yield text
