"""Claims about given costs and laws, for all values of their parameters, from closed forms."""

from verify._prove.family.proofs import prove_family
from verify._prove.family.values import breaking_values, holding_set

__all__ = ["breaking_values", "holding_set", "prove_family"]
