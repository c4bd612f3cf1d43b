"""Prove, test or exactly refute claims about strategic classification.

Build a `Model` or a `Claim`, or `load` one. Then `evaluate`, `derive`, `check`, `bound`, ask `why`,
and write a `report`. `verify.strategies` has Hypothesis strategies for costs and laws.
"""

from importlib import import_module

from verify._core.version import __version__

# The command and the pytest plugin import this package, so it imports nothing until it is asked.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from verify.api import (
        Bounds,
        Claim,
        Derivation,
        End,
        Explanation,
        InputError,
        Interval,
        Model,
        Result,
        Step,
        Value,
        bound,
        check,
        curve,
        derive,
        evaluate,
        formula,
        holds,
        load,
        report,
        where,
        why,
    )  # fmt: skip
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'verify' has no attribute {name!r}")
        return getattr(import_module("verify.api"), name)

    def __dir__() -> list[str]:
        return sorted(__all__)


__all__ = [
    "Bounds", "Claim", "Derivation", "End", "Explanation", "InputError", "Interval", "Model",
    "Result", "Step", "Value", "__version__", "bound", "check", "curve", "derive", "evaluate",
    "formula", "holds", "load", "report", "where", "why",
]  # fmt: skip
