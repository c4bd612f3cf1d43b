"""A claim's expressions as curves and marks. The floats are for drawing and decide nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from verify._check.validity import with_any_rate
from verify._core.build import num
from verify._core.claim import Claim
from verify._core.dependencies import needs
from verify._core.errors import InputError, Place, suggestion
from verify._core.evidence import Value
from verify._core.latex_notation import symbol
from verify._core.model import UNIT_SPAN, Model
from verify._core.terms import Term
from verify._core.tree import free, substitute
from verify._evaluate import value
from verify._inspect.curves import Arc, curve, viewport
from verify._language import expression
from verify._report.plots.chart import Series
from verify._report.typeset import lowered, surface
from verify._report.typeset.inline import Code, Line, Math, joined, spans

_NOT_GIVEN = (
    "a plot needs a model whose {} given: fill that in, or name a file that does with --model"
)


@dataclass(frozen=True)
class Variation:
    """A parameter or variable that takes several constant values, with a curve for each."""

    name: str
    values: tuple[Term, ...]


def models(claim: Claim, variation: Variation | None) -> list[Model]:
    """The model for each value of the sweep."""
    place = Place(claim.source.file)
    if not (model := with_any_rate(claim.model)).is_given:
        raise InputError(_NOT_GIVEN.format("costs and laws are all"), place)
    if unset := [name for name in claim.open_parameters if not variation or name != variation.name]:
        raise InputError(f"a plot needs a value for {unset[0]}: try --set {unset[0]}=VALUE", place)
    if variation is None or variation.name not in claim.parameters:
        return [model] * (len(variation.values) if variation else 1)
    return [replace(model, values={**model.values, variation.name: x}) for x in variation.values]


def function(claim: Claim, text: str, variation: Variation | None = None) -> tuple[Term, str]:
    """An expression and its one variable, which is `t` if it has none."""
    term, place = expression(claim, text), Place(claim.source.file, text)
    if not isinstance(term, Term):
        raise InputError(f"this is a statement: to plot it, write 1 if {text} else 0", place)
    variables = sorted(free(term) - {*claim.parameters, *([variation.name] if variation else [])})
    if len(variables) > 1:
        cause = f"a plot has one variable, not {' and '.join(variables)}: fix the rest with --set"
        raise InputError(cause, place)
    if variables and len(variables[0]) > 1:
        advice = suggestion(variables[0], [*claim.parameters, *(x.name for x in claim.labels)])
        raise InputError(
            f"unknown name {variables[0]}: a plot's variable is one letter.{advice}", place
        )
    return term, variables[0] if variables else "t"


def series(
    claim: Claim, text: str, variation: Variation | None = None, label: Line | None = None
) -> tuple[Series, ...]:
    """The expression's curve in each model. With no label given, it is labelled with itself."""
    chosen = models(claim, variation)
    term, variable = function(claim, text, variation)
    if needs(term, claim.model):
        raise InputError(_NOT_GIVEN.format("rate is"), Place(claim.source.file, text))
    label = written(text) if label is None else label
    lows, highs = zip(*map(viewport, chosen), strict=True)
    window = min(lows), max(highs)
    if variation is None:
        return (Series(label, traced(term, variable, chosen[0], window)),)
    found = []
    for each, model in zip(variation.values, chosen, strict=True):
        # A parameter stays a name, since the expression may differentiate by it.
        fixed = (
            term if variation.name in claim.parameters else substitute(term, {variation.name: each})
        )
        which = Math(f"{symbol(variation.name)} = {lowered.latex(each)}")
        found.append(
            Series(joined(filter(spans, [label, which])), traced(fixed, variable, model, window))
        )
    if spans(label) and found[1:] and len({each.arcs for each in found}) == 1:
        return (Series(label, found[0].arcs),)
    return tuple(found)


def traced(
    term: Term, variable: str, model: Model, window: tuple[Fraction, Fraction]
) -> tuple[Arc, ...]:
    """The term's arcs over the whole window. Where it isn't finite they are infinite, or NaN."""
    arcs = curve(term, variable, model, window=window)
    lowest, highest = map(float, window)
    ends = [lowest, *(x for arc in arcs for x in (arc.xs[0], arc.xs[-1])), highest]
    gaps = []
    for left, right in zip(ends[::2], ends[1::2], strict=True):
        # A narrower gap is only the last step before a pole.
        if right - left > (highest - lowest) / 100:
            places = (Fraction(left + (right - left) * k / 4) for k in (1, 2, 3))
            height = _infinity([substitute(term, {variable: num(x)}) for x in places], model)
            gaps.append(Arc((left, right), (height, height), False, False))
    return tuple(sorted([*arcs, *gaps], key=lambda arc: (arc.xs[0], arc.xs[-1])))


def _infinity(terms: Sequence[Term], model: Model) -> float:
    """The infinity that these constants all are, or else NaN."""
    found = (value(term, model, digits=3) for term in terms)
    ends = {(x.lower, x.upper) if isinstance(x, Value) else None for x in found}
    return next((y for y in (math.inf, -math.inf) if ends == {(y, y)}), math.nan)


def written(text: str) -> Line:
    return drawable(surface.latex(text), text)


def drawable(latex: str, text: str) -> Line:
    """The formula, or its text if it has cases, which matplotlib can't set."""
    return Code(text) if r"\begin" in latex else Math(latex)


def number(term: Term, model: Model) -> float | None:
    """A constant's place on a plot, if it has one."""
    found = value(term, model, digits=8)
    if not isinstance(found, Value) or found.upper == math.inf:
        return None
    return float(found.lower) if -1e300 < found.lower < 1e300 else None


def has_scores(model: Model) -> bool:
    return model.span != UNIT_SPAN
