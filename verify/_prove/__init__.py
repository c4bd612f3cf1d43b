"""Proofs. For all models, `finder` searches and `kernel` checks; `family` uses closed forms."""

from verify._prove.abduction import missing_steps
from verify._prove.proofs import contradiction, prove

__all__ = ["contradiction", "missing_steps", "prove"]
