"""Filling in a claim's unknown laws: of one group, of several, beside a given one, and of
traits."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial

from verify._core.build import L
from verify._core.dependencies import is_self_contained
from verify._core.evidence import Value
from verify._core.model import Mixture, Model, Population
from verify._core.names import trait_of
from verify._core.terms import Mean, Term
from verify._core.tree import free, substitute
from verify._evaluate import value
from verify._search.generators import mixtures
from verify._search.generators.dominated_pairs import ORDERS, draw_pair
from verify._search.generators.mixtures import Blend, Component
from verify._search.generators.scales import Scale, draw_scale
from verify._search.genes import POINT, Draw

_PARTNERS = {"drawn apart": 6.0, "equal": 0.5, "partly shared": 3.0}
_MIDDLES = {"between": 1.0, "drawn apart": 1.0}
_UNIT = Scale()


def draw_populations(
    draw: Draw, given: Model, only_atoms: Collection[str] = ()
) -> tuple[dict[str, Population], set[str]]:
    """Each unknown law, and their kinds. The traits in `only_atoms` get no density."""
    found: dict[str, Population] = {}
    kinds: set[str] = set()
    if unknown := [name for name, each in given.people.items() if each.law is None]:
        scale = draw_scale(draw, given.span, any_reach=True)
        found, kinds = (_several if unknown[1:] else _one)(draw, given.people, unknown, scale)
        kinds |= {"law: heavy tails"} if scale.is_whole else set()
    for name, trait in given.traits.items():
        if trait.law is None:
            blend = mixtures.draw_blend(draw, name, "atoms" if name in only_atoms else None)
            found[name] = filled(trait, blend)
            has_density = not all(piece.is_atom for _, piece in blend)
            kinds.add(f"trait {trait_of(name)[0]}: {'a density' if has_density else 'only atoms'}")
    return found, kinds


def _one(
    draw: Draw, given: Mapping[str, Population], names: list[str], scale: Scale
) -> tuple[dict[str, Population], set[str]]:
    [name] = names
    other = next((each for key, each in given.items() if key != name), None)
    if other and isinstance(other.law, Mixture) and not other.of_positives:
        partner = draw.pick("partner", _PARTNERS)
        if partner == "equal":
            return {name: replace(given[name], law=other.law)}, {"pair: equal"}
        if partner == "partly shared":
            own = mixtures.mixture(mixtures.draw_blend(draw, "law"), scale)
            law = mixtures.beside(other.law, own, draw.number("unshared", POINT))
            return {name: replace(given[name], law=law)}, {"pair: partly shared"}
    blend = mixtures.draw_blend(draw, "law")
    return {name: filled(given[name], blend, scale)}, mixtures.kinds_of(blend)


def _several(
    draw: Draw, given: Mapping[str, Population], names: list[str], scale: Scale
) -> tuple[dict[str, Population], set[str]]:
    """The first and the last group are drawn as a pair. Each other may lie between them."""
    order = draw.pick("order", ORDERS)
    symmetric = order in ("equal", "unrelated")
    swapped = not symmetric and draw.pick("lower group", {"b": 2.0, "a": 1.0}) == "a"
    higher, *middle, lower = names[::-1] if swapped else names
    by_rate = not symmetric and order != "likelihood ratio" and draw.flag("of positives", 0.6)
    rates = outcome_rate(given[lower].rate, scale), outcome_rate(given[higher].rate, scale)
    (low, high), kind = draw_pair(draw, order, rates, by_rate)
    blends = {lower: low, higher: high}
    for rank, name in enumerate(middle, 1):
        if draw.pick(f"{name} lies", _MIDDLES) == "between":
            sides = (low, Fraction(rank)), (high, Fraction(len(middle) + 1 - rank))
            blends[name] = [(w * x, piece) for b, w in sides for x, piece in mixtures.merged(b)]
        else:
            blends[name] = mixtures.draw_blend(draw, name)
    found = {name: filled(given[name], blend, scale) for name, blend in blends.items()}
    return found, {kind}.union(*map(mixtures.kinds_of, blends.values()))


def filled(population: Population, blend: Blend, scale: Scale = _UNIT) -> Population:
    return replace(population, law=mixtures.mixture(blend, scale))


def outcome_rate(rate: Term, scale: Scale = _UNIT) -> Callable[[Component], Fraction]:
    """The share of positives in a piece: a guide only, unless the rate has a rational mean."""
    if rate != L and free(rate) <= {"l"} and is_self_contained(rate):
        return partial(_mean_rate, substitute(rate, {L.name: scale.score(L)}))
    return lambda piece: piece.mean


@lru_cache(maxsize=1024)
def _mean_rate(rate: Term, piece: Component) -> Fraction:
    law = Mixture.of(piece.shape())
    found = value(Mean("", False, "l", rate), Model({}, {"": Population(law)}))
    if isinstance(found, Value) and isinstance(found.lower, Fraction) and found.lower > 0:
        rounded = found.lower.limit_denominator(1000)
        return found.lower if found.lower == found.upper else rounded or piece.mean
    return piece.mean
