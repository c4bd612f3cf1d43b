"""Claim files to the core and back."""

from verify._core.claim import Claim
from verify._language.claims import constant, expression, with_groups_for
from verify._language.dump import dump, model_keys, parameter_values
from verify._language.loading import applied, from_document, load, loads, revised, with_values

__all__ = [
    "applied", "constant", "definitions_used", "dump", "expression", "from_document", "load",
    "loads", "model_keys", "parameter_values", "revised", "with_groups_for", "with_values",
]  # fmt: skip


def definitions_used(claim: Claim) -> tuple[str, ...]:
    """The text of each definition that the claim's statements use, built-in or its own."""
    return claim.source.definitions
