"""Claim files to the core and back."""

from verify._language.claims import constant, expression, settable, with_groups_for
from verify._language.dump import dump, model_keys, parameter_values
from verify._language.loading import applied, from_document, load, loads, revised, with_values

__all__ = [
    "applied", "constant", "dump", "expression", "from_document", "load", "loads", "model_keys",
    "parameter_values", "revised", "settable", "with_groups_for", "with_values",
]  # fmt: skip
