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
from verify._prove.kernel.rules.arithmetic import combination, scaling
from verify._prove.kernel.rules.averages import (
    additivity,
    balance,
    confined,
    empty_integral,
    fubini,
    linearity,
    monotone,
    no_atom,
    pooled_atoms,
    typical,
)
from verify._prove.kernel.rules.costs import (
    closed_form,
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
from verify._prove.kernel.rules.functions import convexity, elementary
from verify._prove.kernel.rules.inequalities import cauchy_schwarz, holder, independent, jensen
from verify._prove.kernel.rules.limits import (
    beside,
    continuity,
    extreme_value,
    intermediate_value,
    limit,
    right_continuity,
)
from verify._prove.kernel.rules.orders import (
    density_ratio,
    dominance,
    likelihood_ratio,
    second_order,
    strict_dominance,
    transport,
)
from verify._prove.kernel.rules.outcomes import base_rate, outcome_rate, positives, selection
from verify._prove.kernel.rules.quantifiers import approach, instance, member, rewriting, witness

__all__ = [
    "additivity", "approach", "area", "balance", "base_rate", "beside", "by_parts",
    "cauchy_schwarz", "closed_form", "combination", "compactness", "confined", "continuity",
    "convexity", "definition", "density_ratio", "differentiate", "dominance", "elementary",
    "empty_integral", "evaluated", "extreme_value", "fubini", "holder", "independent", "instance",
    "intermediate_value", "jensen", "leibniz", "likelihood_ratio", "limit", "linearity",
    "mean_value", "member", "monotone", "never_falls", "never_negative", "no_atom", "outcome_rate",
    "pooled_atoms", "positives", "rewriting", "right_continuity", "scaling", "second_order",
    "selection", "strict_dominance", "tangent", "transport", "typical", "witness",
]  # fmt: skip

Rule: TypeAlias = Callable[..., Statement]
RULES: Mapping[str, Rule] = {name: globals()[name] for name in __all__}
"""All that the checker accepts."""
