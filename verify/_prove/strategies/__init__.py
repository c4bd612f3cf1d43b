"""Lemmas that are conjectured from the shape of a goal. None is trusted: each gets its own proof.

The strategies are tried in turn, and each sees the lemmas that the earlier ones gave.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from verify._prove.strategies import closed_forms, convexity, existence, gaps, inequalities, orders
from verify._prove.strategies.sequents import Conjecture, Situation

Strategy: TypeAlias = Callable[[Situation], Iterator[Conjecture]]
STRATEGIES: tuple[Strategy, ...] = (
    closed_forms.of_given_averages,
    orders.of_given_laws,
    orders.distances,
    existence.stationary_points,
    existence.optima,
    existence.zeros,
    existence.bounds,
    existence.witnesses,
    existence.fixed_points,
    gaps.identities,
    inequalities.cauchy_schwarz,
    convexity.holder,
    convexity.jensen,
    convexity.chords,
    inequalities.same_people,
    inequalities.pointwise,
    inequalities.two_people,
)
"""Those that come before the moments."""
FOR_LEMMAS: tuple[Strategy, ...] = (
    existence.new_bounds,
    closed_forms.of_traits,
    inequalities.same_people,
    inequalities.pointwise,
)
LAST_RESORTS: tuple[Strategy, ...] = (
    closed_forms.ranges_of_numbers,
    closed_forms.in_unknown_numbers,
)
