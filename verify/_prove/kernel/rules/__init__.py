"""The rules. Each returns a statement that is true in every model of the class.

A proof applies some of them, and the solver shows that what they return can't hold together with
the assumptions and the negated conclusion. A side condition is either checked here by `require`,
or is part of the statement, where the solver has to establish it.

Each rule's docstring states its theorem and then what it needs, and docs/trust.md has a table made
from those. There h is a weighted sum of integrands, whose weights and separate means must all be
finite; F is a distribution function; and "no table" means that the laws don't come from data.
"""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from verify._core.terms import Statement
from verify._prove.kernel.rules.averages import (
    additivity,
    balance,
    confined,
    empty_integral,
    linearity,
    monotone,
    no_atom,
    pooled_atoms,
    typical,
)
from verify._prove.kernel.rules.costs import (
    compactness,
    definition,
    evaluated,
    never_falls,
    never_negative,
)
from verify._prove.kernel.rules.derivatives import (
    area,
    by_parts,
    differentiate,
    leibniz,
    mean_value,
    tangent,
)
from verify._prove.kernel.rules.functions import convexity, elementary, scaling
from verify._prove.kernel.rules.limits import beside, continuity, limit
from verify._prove.kernel.rules.orders import dominance, second_order, strict_dominance
from verify._prove.kernel.rules.outcomes import base_rate, outcome_rate, positives, selection
from verify._prove.kernel.rules.quantifiers import approach, instance, member, witness

__all__ = [
    "additivity", "approach", "area", "balance", "base_rate", "beside", "by_parts", "compactness",
    "confined", "continuity", "convexity", "definition", "differentiate", "dominance", "elementary",
    "empty_integral", "evaluated", "instance", "leibniz", "limit", "linearity", "mean_value",
    "member", "monotone", "never_falls", "never_negative", "no_atom", "outcome_rate",
    "pooled_atoms", "positives", "scaling", "second_order", "selection", "strict_dominance",
    "tangent", "typical", "witness",
]  # fmt: skip

Rule: TypeAlias = Callable[..., Statement]
RULES: Mapping[str, Rule] = {name: globals()[name] for name in __all__}
"""All that the checker accepts."""
