"""Derivations, with each step's sides as sympy expressions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from verify._api.inputs import Expression, as_text, as_values, seconds, symbols_in
from verify._api.models import Model, lowered
from verify._api.sympy_forms import in_symbols
from verify._check.derivations import derivations
from verify._check.settings import TIMEOUT
from verify._check.workers import Stopped
from verify._derive import derivation as private
from verify._report.derivation_text import rendered

_WIDTH = 100


@dataclass(frozen=True)
class Step:
    """One equation, the rule that gave it, and the names of the assumptions that the rule used.

    `provisos` are further conditions, in words. They bind the later steps too.
    """

    rule: str
    left: sympy.Expr
    right: sympy.Expr
    assumptions: tuple[str, ...]
    provisos: tuple[str, ...]
    remark: str


class Derivation:
    """A chain of equations. It prints as `verify derive` does, and as mathematics in Jupyter."""

    __slots__ = ("_found", "_symbols")

    def __init__(self, found: private.Derivation, symbols: Mapping[str, Any]) -> None:
        self._found, self._symbols = found, symbols

    @property
    def title(self) -> str:
        return self._found.title

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(
            Step(x.rule, self._of(x.left), self._of(x.right), x.assumptions, x.provisos, x.remark)
            for x in self._found.steps
        )

    @property
    def result(self) -> sympy.Expr:
        """The last step's right side."""
        return self._of(self._found.result)

    @property
    def assumptions(self) -> tuple[str, ...]:
        """The names of those that any step used."""
        return self._found.assumptions

    def _of(self, formula: private.Printed) -> sympy.Expr:
        return in_symbols(formula.expression, self._symbols)

    def __repr__(self) -> str:
        return "\n".join(line.plain for line in rendered([self._found], _WIDTH))

    def _repr_html_(self) -> str:
        from verify._report.document import html
        from verify._report.document.derivations import derivation_blocks

        return html.fragment(derivation_blocks([self._found]))


def derive(
    model: Model,
    expression: Expression,
    /,
    *,
    at: Mapping[Any, Expression] | None = None,
    timeout: float = TIMEOUT,
) -> Derivation:
    """Derive an expression step by step, using the assumptions if `model` is a claim.

    It raises TimeoutError if it has to be stopped.
    """
    claim, text = lowered(model), as_text(expression, "expression")
    found = derivations(claim, text, as_values(at), timeout=seconds(timeout), slope=False)
    if isinstance(found, Stopped):
        raise TimeoutError(f"no derivation: {found.reason}")
    return Derivation(found[0], {**model._symbols, **symbols_in([expression, at])})
