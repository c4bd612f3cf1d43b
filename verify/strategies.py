"""Hypothesis strategies for writing properties of your own.

The search draws its fresh models from the same generators. Each draw is text in the claim language:
a cost is a formula in `l` and `t`, and a population is a law of `l` for everyone in a group.
"""

from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import Literal, TypeVar, get_args

from hypothesis import assume
from hypothesis import strategies as st

from verify._core.build import L
from verify._core.errors import InputError
from verify._core.model import UNIT_SPAN, Span
from verify._core.printing import show, show_law
from verify._language.document import Section
from verify._language.model_setup import span_of
from verify._search.generators.costs import draw_cost, menu
from verify._search.generators.dominated_pairs import draw_pair
from verify._search.generators.mixtures import Component, draw_blend, mixture
from verify._search.generators.populations import outcome_rate
from verify._search.generators.scales import Scale, draw_scale, scales
from verify._search.genes import Draw
from verify._search.hypothesis_driver import strategy
from verify._search.sampler import ChoiceSampler

__all__ = ["costs", "dominated_pairs", "populations"]

_T = TypeVar("_T")
Order = Literal["strict", "weak", "second order", "likelihood ratio"]
Among = Literal["positives", "everyone"]
Scores = tuple[int | float | str, int | float | str]


def costs(
    *,
    outcome_monotonic: bool = True,
    continuous: bool = False,
    likelihood_condition: bool = False,
    scores: Scores = (0, 1),
) -> st.SearchStrategy[str]:
    """Costs such as `"1/2 + 2*(t - l)"`.

    An option that is true is guaranteed, as the built-in name of that meaning. One that is false
    may go either way. `scores` is as in a claim, here and below. The costs are bounded.
    """
    offered = menu(
        monotonic=outcome_monotonic, continuous=continuous, likelihood=likelihood_condition
    )
    span = _span(scores)

    def make(draw: Draw) -> str:
        scale = _scale(draw, span, must_reach_all=outcome_monotonic)
        return show(scale.cost(draw_cost(draw, offered=offered)[0]))

    return _from(make)


def populations(
    *, atomless: bool = False, full_support: bool = False, scores: Scores = (0, 1)
) -> st.SearchStrategy[str]:
    """Populations such as `"3/4*Beta(2, 2) + 1/4*Atom(1/2)"`. True options are guaranteed."""
    span = _span(scores)

    def make(draw: Draw) -> str:
        blend = draw_blend(draw, "law", "densities" if atomless else None)
        if full_support and all(piece.upper - piece.lower < 1 for _, piece in blend):
            blend.append((Fraction(1), Component()))
        return show_law(mixture(blend, _scale(draw, span, must_reach_all=full_support)))

    return _from(make)


def dominated_pairs(
    *, order: Order = "strict", among: Among = "positives", scores: Scores = (0, 1)
) -> st.SearchStrategy[tuple[str, str]]:
    """Populations `(a, b)` in which group b is the disadvantaged one.

    Among the positives, `order` guarantees `disadvantaged_in_features` ("strict"),
    `first_order_dominance` ("weak"), `second_order_dominance`, or `likelihood_ratio_order` and so
    `hazard_rate_order`. Among everyone it guarantees the same of `F_all`.

    On other `scores` there is no default rate, so give them as `positives` or as `population`, to
    match `among`. The second order needs a bounded span.
    """
    span = _span(scores)
    if order == "second order" and not span.is_bounded:
        raise InputError("pairs in the second order need scores with two finite ends")
    for name, given, allowed in ("order", order, Order), ("among", among, Among):
        if given not in get_args(allowed):
            choices = ", ".join(map(repr, get_args(allowed)))
            raise InputError(f"{name} must be one of {choices}, not {given!r}")

    def make(draw: Draw) -> tuple[str, str]:
        rate = outcome_rate(L)
        (low, high), _ = draw_pair(
            draw, order, (rate, rate), among == "positives" and span == UNIT_SPAN
        )
        scale = _scale(draw, span, must_reach_all=order == "strict")
        # An atom at an infinite end has to move inside, which could upset the order.
        assume(not scale.loses_its_top or all(x.lower < 1 for _, x in (*low, *high)))
        return show_law(mixture(high, scale)), show_law(mixture(low, scale))

    return _from(make)


def _span(scores: Scores) -> Span:
    return span_of(Section("", {"scores": scores}))


def _scale(draw: Draw, span: Span, *, must_reach_all: bool) -> Scale:
    return scales(span)[-1] if must_reach_all else draw_scale(draw, span)


def _from(make: Callable[[Draw], _T]) -> st.SearchStrategy[_T]:
    # With no claim to take numbers from, the sampler leaves every choice to Hypothesis.
    return strategy(make, ChoiceSampler(Random(0)))
