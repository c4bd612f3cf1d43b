"""Claims about given costs and laws, for all values of their parameters, from closed forms."""

from verify._prove.family.proofs import concrete, prove_family
from verify._prove.family.values import (
    breaking_values,
    count_of_values,
    fails_somewhere,
    holding_set,
)

__all__ = [
    "breaking_values", "concrete", "count_of_values", "fails_somewhere", "holding_set",
    "prove_family",
]  # fmt: skip
