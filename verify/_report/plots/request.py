"""The chart that a user asked for. A model that is outside the class is refused."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from verify._check.validity import validate
from verify._core.claim import Claim
from verify._core.errors import InputError, Place
from verify._language import constant, settable, with_values
from verify._report.plots import standard
from verify._report.plots.chart import Chart
from verify._report.plots.curves import Variation, models

_MOST_VALUES = 12


def chart(
    claim: Claim, texts: Sequence[str], kind: str, values: Mapping[str, Sequence[str]]
) -> Chart:
    """The expressions, or with none that kind of plot. `values` has constants for each name."""
    place = Place(claim.source.file)
    if claim.model.features is not None:
        raise InputError("a feature space has no plots: try `verify eval`", place)
    values = settable(values, [claim], texts)
    fixed = {x: each[0] for x, each in values.items() if len(each) == 1 and x in claim.parameters}
    claim = with_values(claim, fixed)
    variation = _variation(claim, {x: each for x, each in values.items() if x not in fixed})
    for model in models(claim, variation):
        validate(replace(claim, model=model))
    found = (
        standard.expressions(claim, texts, variation)
        if texts
        else standard.KINDS[kind](claim, variation)
    )
    arcs = (arc for panel in found.panels for series in panel.series for arc in series.arcs)
    if all(math.isnan(y) for arc in arcs for y in arc.ys):
        raise InputError("there is nothing to plot: no value was found at any threshold", place)
    return found


def _variation(claim: Claim, values: Mapping[str, Sequence[str]]) -> Variation | None:
    if len(values) > 1:
        cause = f"only one name can tell the curves apart, not {' and '.join(values)}"
        raise InputError(cause, Place(key="--set"))
    for name, each in values.items():
        key = f"the values of {name}"
        if not 0 < len(each) <= _MOST_VALUES:
            raise InputError(f"give from 1 to {_MOST_VALUES} values", Place(key=key))
        return Variation(name, tuple(constant(claim, Place(key=key, text=text)) for text in each))
    return None
