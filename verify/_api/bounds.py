"""The least and the greatest value of an expression over a claim's models."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import sympy

from verify._api.inputs import Expression, as_text, as_values, symbols_in
from verify._api.models import Model, lowered, wrapped
from verify._api.sympy_forms import from_term
from verify._api.values import Values
from verify._api.verdicts import as_settings
from verify._check.bounds import bounds, question_of
from verify._check.forward import with_proofs_of_ends
from verify._check.settings import TIMEOUT, Settings
from verify._core import bounds as private
from verify._core.build import TRUE
from verify._core.printing import show
from verify._language import from_document, model_text, with_values
from verify._language.document import parse_toml
from verify._report import bounds as output
from verify._report import terminal


@dataclass(frozen=True)
class End:
    """An infimum or a supremum. No model passes `proved`, and `model`, with its free variables set
    as in `at`, gets to `reached`. `formulas` pairs each proved bound with its condition, if any."""

    exact: sympy.Expr | None
    proved: Fraction | float
    reached: Fraction | float | None
    attained: bool | None
    model: Model | None
    at: dict[str, str]
    formulas: tuple[tuple[sympy.Expr, str | None], ...]


class Bounds:
    """Both ends. It is true if each is sharp to 1e-6, or is shown to be infinite."""

    __slots__ = ("_found", "_symbols")

    def __init__(self, found: private.Bounds, symbols: Mapping[str, Any]) -> None:
        self._found, self._symbols = found, symbols

    @property
    def least(self) -> End | None:
        return self._end("least")

    @property
    def greatest(self) -> End | None:
        return self._end("greatest")

    @property
    def vacuous(self) -> bool:
        """Whether the assumptions contradict each other, so that both ends are None."""
        return not self._found.named_ends

    def to_dict(self) -> dict[str, Any]:
        """What `verify bound --json` prints, proofs included."""
        return output.entry(self._found)

    def _end(self, name: str) -> End | None:
        if (end := self._found.named_ends.get(name)) is None:
            return None
        question, model, at = self._found.question, None, {}
        if end.reached:
            claim, at = question.claim, output.places(question, end.reached.point)
            document = parse_toml(model_text(claim, end.reached.point.model), name)
            document |= {key: each for key, each in claim.source.document.items() if key == "data"}
            filled = with_values(
                from_document(document, file=str(Path(claim.source.folder, name))), at
            )
            model = wrapped(Model, replace(filled, name=f"{claim.name}-{name}"), self._symbols)
            at = {key: each for key, each in at.items() if key not in claim.parameters}
        formulas = tuple(
            (from_term(x.bound, self._symbols), None if x.where == TRUE else show(x.where))
            for x in end.formulas
        )
        exact = end.exact and from_term(end.exact, {})
        return End(exact, end.outer, end.inner, end.attained, model, at, formulas)

    def _written(self) -> private.Bounds:
        self._found = with_proofs_of_ends(self._found, Settings())
        return self._found

    def __bool__(self) -> bool:
        return self._found.is_sharp

    def __repr__(self) -> str:
        return terminal.uncoloured(output.details(self._written()))

    def _repr_html_(self) -> str:
        from verify._report.document import html
        from verify._report.document.bounds import bound_blocks

        return html.fragment(bound_blocks(self._written()))


def bound(
    model: Model,
    expression: Expression,
    /,
    *,
    at: Values | None = None,
    formula: bool = False,
    seed: int = 0,
    examples: int | None = None,
    timeout: float = TIMEOUT,
    jobs: int | None = None,
) -> Bounds:
    """The infimum and the supremum over every model that meets the assumptions, and over the
    parameters and free variables that `at` doesn't set. `formula` asks also for bounds in those."""
    question = question_of(lowered(model), as_text(expression, "expression"), as_values(at))
    found = bounds(question, as_settings(seed, examples, timeout, jobs), formulas=bool(formula))
    return Bounds(found, {**model._symbols, **symbols_in([expression, at])})
