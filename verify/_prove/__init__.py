"""Proofs for all models. `finder` searches, and `kernel` checks what it finds."""

from verify._prove.proofs import contradiction, prove, replay

__all__ = ["contradiction", "prove", "replay"]
