"""The Python interface. Every name here is also an attribute of `verify` itself."""

from verify._api.derivations import Derivation, Step, derive
from verify._api.models import Claim, Model, load
from verify._api.values import Interval, Value, curve, evaluate, formula, holds, where
from verify._api.verdicts import Explanation, Result, check, report, why
from verify._core.errors import InputError

__all__ = [
    "Claim", "Derivation", "Explanation", "InputError", "Interval", "Model", "Result", "Step",
    "Value", "check", "curve", "derive", "evaluate", "formula", "holds", "load",
    "report", "where", "why",
]  # fmt: skip
