"""Claims about given costs and laws, for all values of their parameters, from closed forms."""

from verify._prove.family.proofs import FamilyCertificate, prove_family, replay_family
from verify._prove.family.values import breaking_values, holding_set

__all__ = ["FamilyCertificate", "breaking_values", "holding_set", "prove_family", "replay_family"]
