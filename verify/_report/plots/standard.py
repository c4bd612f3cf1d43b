"""The charts that a user can ask for: the named kinds, and any expressions."""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from verify._check.validity import validate
from verify._core.claim import Claim
from verify._core.errors import InputError, Place
from verify._core.latex_notation import symbol
from verify._core.names import PAIR, with_group
from verify._core.tree import substitute
from verify._inspect.curves import Arc
from verify._language import constant, settable, with_values
from verify._language.document import Section
from verify._report.plots.chart import Chart, Mark, Panel, Series
from verify._report.plots.curves import (
    Variation,
    function,
    has_scores,
    models,
    number,
    series,
    written,
)
from verify._report.typeset.inline import Line, Math, joined, spans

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
    found = expressions(claim, texts, variation) if texts else KINDS[kind](claim, variation)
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


THRESHOLD: Line = ("Threshold ", Math("t"))
_ACCURACY: Line = ("Accuracy ", Math("U(t)"))
_BURDEN: Line = ("Social burden ", Math("B(t)"))


def accuracy_and_burden(claim: Claim, variation: Variation | None = None) -> Chart:
    """Both against the threshold, with the thresholds that are the same in every model marked."""
    accuracy, burden = series(claim, "U(t)", variation, ()), _by_group(claim, "B", "t", variation)
    places = _thresholds(claim, variation)
    marks = tuple(Mark(Math(symbol(name)), x) for name, x in places.items())
    return Chart(
        (Panel(THRESHOLD, _ACCURACY, accuracy, marks), Panel(THRESHOLD, _BURDEN, burden, marks))
    )


def trade_off(claim: Claim, variation: Variation | None = None) -> Chart:
    """Accuracy against burden, as the threshold runs over its range."""
    pairs = zip(
        series(claim, "B(t)", variation, ()), series(claim, "U(t)", variation, ()), strict=True
    )
    curves = tuple(Series(up.label, _against(across.arcs, up.arcs)) for across, up in pairs)
    marks = []
    for name in _thresholds(claim, None) if variation is None else ():
        at = {"t": function(claim, name)[0]}
        burden, accuracy = (substitute(function(claim, text)[0], at) for text in ("B(t)", "U(t)"))
        x, y = number(burden, claim.model), number(accuracy, claim.model)
        if x is not None and y is not None:
            marks.append(Mark(Math(f"t = {symbol(name)}"), x, y))
    return Chart((Panel(_BURDEN, _ACCURACY, curves, tuple(marks)),))


def distributions(claim: Claim, variation: Variation | None = None) -> Chart:
    """The distribution function of each group's positives."""
    across = ("Score " if has_scores(claim.model) else "Likelihood ", Math("x"))
    up = ("Share of positives up to ", Math("x"))
    return Chart((Panel(across, up, _by_group(claim, "F", "x", variation)),))


def gap(claim: Claim, variation: Variation | None = None) -> Chart:
    if not {*PAIR} <= {*claim.groups}:
        raise InputError("the gap needs two groups, [a] and [b]", Place(claim.source.file))
    return Chart(
        tuple(
            Panel(THRESHOLD, (name, written(text)), series(claim, text, variation, ()))
            for name, text in (("Social gap ", "G(t)"), ("Its derivative ", "G'(t)"))
        )
    )


def expressions(claim: Claim, texts: Sequence[str], variation: Variation | None = None) -> Chart:
    """Expressions in one variable, on the same axes."""
    alone = len(texts) == 1
    curves = [
        each for text in texts for each in series(claim, text, variation, () if alone else None)
    ]
    variables = list(dict.fromkeys(function(claim, text, variation)[1] for text in texts))
    across = THRESHOLD if variables == ["t"] else Math(", ".join(map(symbol, variables)))
    return Chart((Panel(across, written(texts[0]) if alone else "Value", tuple(curves)),))


KINDS: Mapping[str, Callable[[Claim, Variation | None], Chart]] = {
    "accuracy-and-burden": accuracy_and_burden,
    "trade-off": trade_off,
    "distributions": distributions,
    "gap": gap,
}


def _by_group(
    claim: Claim, measure: str, variable: str, variation: Variation | None
) -> tuple[Series, ...]:
    if not claim.groups:
        return series(claim, f"{measure}({variable})", variation, ())
    found: list[Series] = []
    for group in claim.groups:
        name = with_group(measure, group)
        given = Section.of(claim).group(group).label("name") or ""
        label = joined(filter(spans, [Math(symbol(name)), str(given)]), ": ")
        found += series(claim, f"{name}({variable})", variation, label)
    return tuple(found)


def _thresholds(claim: Claim, variation: Variation | None) -> dict[str, float]:
    """The thresholds to mark: those that are the same in every model. A group with its own cost has
    its own best threshold."""
    own = [with_group("tau_star", group) for group in claim.groups]
    strategic = ["tau_N", "tau_star"] if set(claim.model.costs) == {""} else own
    found = {}
    for name in ("tau_0", *([] if claim.model.trait_costs else strategic)):
        term = function(claim, name)[0]
        place, *others = {number(term, model) for model in models(claim, variation)}
        if place is not None and not others:
            found[name] = place
    return found


def _against(across: Sequence[Arc], up: Sequence[Arc]) -> tuple[Arc, ...]:
    """The curve (x(t), y(t)), with an arc for each stretch of t on which both are continuous."""
    found = []
    first = 0
    for x in across:
        while first < len(up) and up[first].xs[-1] < x.xs[0]:
            first += 1
        for y in up[first : bisect_left(up, True, first, key=lambda arc: arc.xs[0] > x.xs[-1])]:
            start, end = max(x.xs[0], y.xs[0]), min(x.xs[-1], y.xs[-1])
            left = all(arc.closed_left or arc.xs[0] < start for arc in (x, y))
            right = all(arc.closed_right or arc.xs[-1] > end for arc in (x, y))
            if start < end or (left and right):
                ts = sorted({t for t in (*x.xs, *y.xs) if start <= t <= end})
                xs, ys = (tuple(np.interp(ts, arc.xs, arc.ys).tolist()) for arc in (x, y))
                found.append(Arc(xs, ys, left, right))
    return tuple(found)
