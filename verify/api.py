"""The Python interface. Every name here is also an attribute of `verify` itself."""

from verify._api.bounds import Bounds, End, bound
from verify._api.derivations import Derivation, Step, derive
from verify._api.models import Claim, Model, load
from verify._api.values import Interval, Value, curve, evaluate, formula, holds, where
from verify._api.verdicts import Explanation, Result, check, report, why
from verify._core.errors import InputError

__all__ = [
    "Bounds", "Claim", "Derivation", "End", "Explanation", "InputError", "Interval", "Model",
    "Result", "Step", "Value", "bound", "check", "curve", "derive", "evaluate", "formula", "holds",
    "load", "report", "where", "why",
]  # fmt: skip
