"""Filling in a claim's unknown populations: one, a pair, or one beside a given group."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial

from verify._core.build import L
from verify._core.dependencies import is_self_contained
from verify._core.evidence import Value
from verify._core.model import Mixture, Model, Population
from verify._core.terms import Mean, Term
from verify._core.tree import free
from verify._evaluate import value
from verify._search.generators import mixtures
from verify._search.generators.dominated_pairs import ORDERS, draw_pair
from verify._search.generators.mixtures import Blend, Component
from verify._search.genes import POINT, Draw

_PARTNERS = {"drawn apart": 6.0, "equal": 0.5, "partly shared": 3.0}


def draw_populations(
    draw: Draw, given: Mapping[str, Population]
) -> tuple[dict[str, Population], set[str]]:
    unknown = sorted(name for name, each in given.items() if each.law is None)
    if len(unknown) == 2:
        return _two(draw, given, unknown)
    [name] = unknown
    other = next((each for key, each in given.items() if key != name), None)
    if other and isinstance(other.law, Mixture) and other.of_positives == given[name].of_positives:
        partner = draw.pick("partner", _PARTNERS)
        if partner == "equal":
            return {name: replace(given[name], law=other.law)}, {"pair: equal"}
        if partner == "partly shared" and not other.of_positives:
            blend = mixtures.draw_blend(draw, "law")
            law = mixtures.beside(other.law, blend, draw.number("unshared", POINT))
            return {name: replace(given[name], law=law)}, {"pair: partly shared"}
    blend = mixtures.draw_blend(draw, "law")
    return {name: filled(given[name], blend)}, mixtures.kinds_of(blend)


def _two(
    draw: Draw, given: Mapping[str, Population], names: list[str]
) -> tuple[dict[str, Population], set[str]]:
    order = draw.pick("order", ORDERS)
    symmetric = order in ("equal", "unrelated")
    swapped = not symmetric and draw.pick("lower group", {"b": 2.0, "a": 1.0}) == "a"
    higher, lower = names[::-1] if swapped else names
    by_rate = not symmetric and order != "likelihood ratio" and draw.flag("of positives", 0.6)
    rates = outcome_rate(given[lower].rate), outcome_rate(given[higher].rate)
    (low, high), kind = draw_pair(draw, order, rates, by_rate)
    found = {lower: filled(given[lower], low), higher: filled(given[higher], high)}
    return found, {kind} | mixtures.kinds_of(low) | mixtures.kinds_of(high)


def filled(population: Population, blend: Blend) -> Population:
    if population.of_positives:
        masses = [outcome_rate(population.rate)(piece) for _, piece in blend]
        return replace(population, law=mixtures.positives(blend, population.rate, masses))
    return Population(mixtures.mixture(blend), False, population.rate)


def outcome_rate(rate: Term) -> Callable[[Component], Fraction]:
    """The share of positives in a piece: a guide only, unless the rate has a rational mean."""
    if rate != L and free(rate) <= {"l"} and is_self_contained(rate):
        return partial(_mean_rate, rate)
    return lambda piece: piece.mean


@lru_cache(maxsize=1024)
def _mean_rate(rate: Term, piece: Component) -> Fraction:
    found = value(Mean("", False, "l", rate), Model({}, {"": Population(Mixture.of(piece.shape))}))
    if isinstance(found, Value) and isinstance(found.lower, Fraction) and found.lower > 0:
        rounded = found.lower.limit_denominator(1000)
        return found.lower if found.lower == found.upper else rounded or piece.mean
    return piece.mean
