"""Models and claims."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

from verify import _language
from verify._api.inputs import Expression, as_document, as_values, is_frame, symbols_in
from verify._core import claim as core
from verify._core.errors import InputError, Place, suggestion
from verify._language.document import KEYS, TABLE_SUFFIXES
from verify._language.dump import toml_text
from verify._language.syntax import spelt

_M = TypeVar("_M", bound="Model")


class Model:
    """Costs and laws, given or left unknown. The keywords are the keys of a claim file.

    A formula is text in the claim language, a number or a sympy expression. `a` and `b` are dicts
    of a group's keys. A model never changes: its methods return new ones.
    """

    __slots__ = ("_claim", "_symbols")
    _claim: core.Claim
    _symbols: Mapping[str, Any]

    def __init__(
        self,
        *,
        cost: Expression | None = None,
        population: Expression | None = None,
        positives: Expression | None = None,
        a: Mapping[str, Expression] | None = None,
        b: Mapping[str, Expression] | None = None,
        parameters: Sequence[Expression] | None = None,
        define: Sequence[str] | None = None,
        name: str | None = None,
        **keys: Any,
    ) -> None:
        keys |= {"cost": cost, "population": population, "positives": positives, "a": a, "b": b}
        keys |= {"parameters": parameters, "define": define}
        if not isinstance(name, str | None):
            raise InputError("it must be text", Place(key="name"))
        kind = type(self).__name__.lower()
        lowered = _language.from_document(as_document(keys), file=kind)
        self._claim = replace(lowered, name=name or kind)
        self._symbols = symbols_in(keys)
        _warn(lowered, stacklevel=4 if isinstance(self, Claim) else 3)

    @property
    def name(self) -> str:
        """What results and reports call it."""
        return self._claim.name

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the command would warn of. Each is also a `UserWarning` when the model is made."""
        return self._claim.warnings

    @property
    def data(self) -> dict[str, Any] | None:
        """What was read from its table: the rows, those left out, and each role's column."""
        from verify._report.as_json import data_entry

        return data_entry(self._claim).get("data")

    def replace(self, *, name: str | None = None, **keys: Any) -> Self:
        """A copy with some keys replaced. A key that is set to None is removed."""
        changes = {**dict.fromkeys(keys), **as_document(keys)}
        if unknown := [key for key in keys if key not in KEYS]:
            raise InputError(f"unknown key {unknown[0]}.{suggestion(unknown[0], KEYS)}")
        revised = _language.revised(self._claim, **changes)
        values = {k: v for k, v in revised.model.values.items() if k in revised.parameters}
        revised = replace(revised, model=replace(revised.model, values=values))
        _warn(revised, known=self.warnings)
        symbols = {**self._symbols, **symbols_in(keys)}
        return wrapped(type(self), replace(revised, name=name or self.name), symbols)

    def at(self, values: Mapping[Any, Expression], /) -> Self:
        """A copy with some parameters set, as `--set` does: `model.at({"alpha": 2})`."""
        from verify._check.validity import refuse_values_out_of_range
        from verify._check.values import prepared

        fixed, _ = prepared(self._claim, [], as_values(values))
        refuse_values_out_of_range(fixed)
        if witness := fixed.source.document.get("witness"):
            now, at = _language.parameter_values(fixed, fixed.model), witness.get("at", {})
            at = {name: now.get(spelt(name), text) for name, text in at.items()}
            fixed = _language.revised(fixed, witness={**witness, "at": at})
        return wrapped(type(self), fixed, self._symbols)

    def to_toml(self) -> str:
        """The text of its claim file. A parameter that is set gets a range of one value."""
        claim = self._claim
        document = dict(claim.source.document)
        values = _language.parameter_values(claim, claim.model)
        witnessed = document.get("witness", {}).get("at", {})
        if fixed := [
            f"{x} <= {name} <= {x}" for name, x in values.items() if name not in witnessed
        ]:
            ranges = document["parameters"]
            document["parameters"] = [*([ranges] if isinstance(ranges, str) else ranges), *fixed]
        return toml_text(document)

    def __repr__(self) -> str:
        from verify._report.wording import provenance

        read = "".join(f"# read {each}\n" for each in provenance(self._claim))
        return f"<{type(self).__name__} {self.name!r}>\n{read}{self.to_toml()}".rstrip()

    def _repr_html_(self) -> str:
        from verify._report.document import claims, html

        return html.fragment(
            [*claims.definition_blocks(self._claim), claims.theorem(self._claim, "claim", "")]
        )


class Claim(Model):
    """A model with named assumptions and conclusions. What it leaves out is quantified over.

    It takes every keyword of `Model` too.
    """

    __slots__ = ()

    def __init__(
        self,
        *,
        conclude: Mapping[str, Expression],
        assume: Mapping[str, Expression] | None = None,
        **keys: Any,
    ) -> None:
        super().__init__(assume=assume, conclude=conclude, **keys)

    @property
    def assumptions(self) -> dict[str, str]:
        """Each assumption's text, by its name."""
        return dict(self._claim.source.document.get("assume", {}))

    @property
    def conclusions(self) -> dict[str, str]:
        """Each conclusion's text, by its name."""
        return {each.name: each.text for each in self._claim.conclusions}

    def assuming(self, /, **statements: Expression) -> Self:
        """A copy with more assumptions: `claim.assuming(no_jumps="continuous(c)")`."""
        if taken := [name for name in statements if name in self.assumptions]:
            raise InputError(f"there is already an assumption {taken[0]}: drop it with without()")
        return self._with_assumptions({**self.assumptions, **statements})

    def without(self, *names: str) -> Self:
        """A copy that lacks the named assumptions."""
        known = self.assumptions
        for name in names:
            if name not in known:
                advice = suggestion(str(name), known) or f" It has: {', '.join(known) or 'none'}."
                raise InputError(f"{self.name} has no assumption {name}.{advice}")
        return self._with_assumptions({k: text for k, text in known.items() if k not in names})

    def on(self, model: Model, /) -> Self:
        """The claim about this model, as `--model` makes it."""
        applied = _language.applied(self._claim, lowered(model))
        values = {**self._claim.model.values, **applied.model.values}
        applied = replace(applied, model=replace(applied.model, values=values))
        _warn(applied, known=(*self.warnings, *model.warnings))
        return wrapped(type(self), applied, {**self._symbols, **model._symbols})

    def _with_assumptions(self, assume: Mapping[str, Expression]) -> Self:
        """A copy with these assumptions, and without the old claim's `expect` and witness."""
        return self.replace(assume=assume or None, expect=None, witness=None, repairs=None)


def load(source: str | os.PathLike[str], /) -> Claim:
    """Read a claim or model file, or an entry of the library such as "theorem-4-1"."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a path or a library name, not {type(source).__name__}")
    claim = _language.load(source if isinstance(source, str) else Path(source))
    _warn(claim)
    return wrapped(Claim, claim, {})


def _warn(claim: core.Claim, known: Sequence[str] = (), stacklevel: int = 3) -> None:
    for each in claim.warnings:
        if each not in known:
            warnings.warn(each, UserWarning, stacklevel=stacklevel)


def wrapped(kind: type[_M], claim: core.Claim, symbols: Mapping[str, Any]) -> _M:
    model = kind.__new__(kind)
    model._claim, model._symbols = claim, symbols
    return model


def lowered(model: object) -> core.Claim:
    if not isinstance(model, Model):
        advice = ": read a file or a library entry with verify.load" * isinstance(model, str | Path)
        if is_frame(model) or (advice and Path(str(model)).suffix.lower() in TABLE_SUFFIXES):
            advice = ': make a model of a table with verify.Model(data=table, cost="t - l")'
        raise InputError(f"expected a Model or a Claim, not {type(model).__name__}{advice}")
    return model._claim
