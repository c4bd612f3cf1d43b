"""Claim files to the core and back."""

from verify._language.claims import constant
from verify._language.domains import kept_domains
from verify._language.dump import dump, model_keys, model_text, parameter_values
from verify._language.expressions import expression, settable, with_groups_for
from verify._language.loading import (
    applied,
    from_document,
    load,
    loads,
    reread,
    revised,
    with_values,
)
from verify._language.standing import is_boundedness, relied_on_in_reading

__all__ = [
    "applied", "constant", "dump", "expression", "from_document", "is_boundedness", "kept_domains",
    "load", "loads", "model_keys", "model_text", "parameter_values", "relied_on_in_reading",
    "reread", "revised", "settable", "with_groups_for", "with_values",
]  # fmt: skip
