"""Symbolic work: `steps` gives derivations to read, and `closed` formulas for given models."""
