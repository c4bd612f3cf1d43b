"""The plot of a failure: the functions in the statement, marked where it evaluates them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from verify._core import terms
from verify._core.build import ONE, ZERO, choose, num
from verify._core.claim import Claim, Label, Named
from verify._core.definition_folding import fold
from verify._core.errors import InputError
from verify._core.evidence import Failure
from verify._core.latex_notation import symbol, width
from verify._core.model import Model
from verify._core.names import split_group
from verify._core.printing import show
from verify._core.terms import Node, Statement, Term
from verify._core.tree import children, free, fresh, rewrite, substitute, walk
from verify._inspect.curves import viewport
from verify._language import expression, syntax
from verify._language.parser import parse
from verify._report.plots.chart import Chart, Mark, Panel, Series
from verify._report.plots.curves import drawable, number, traced
from verify._report.plots.standard import distributions
from verify._report.typeset import lowered
from verify._report.typeset.inline import Line, Math

_MOST_PANELS = 2
_MOST_CURVES = 4
_LONGEST_LABEL = 36


@dataclass(frozen=True)
class _Probe:
    """A folded term in the plot's variable, and where the statement reads it, if at one place."""

    term: Term
    at: Term | None


@dataclass(frozen=True)
class _Scene:
    claim: Claim
    at: Mapping[str, Term]
    axis: terms.Var

    def is_fixed(self, term: Term, *besides: str) -> bool:
        return free(term) <= {*self.at, *self.claim.model.values, *besides}

    def unfolded(self, term: Term) -> Term:
        labels = {label.name: label for label in self.claim.labels}

        def expand(node: Node) -> Node:
            if not isinstance(node, terms.Apply) or node.name not in labels:
                return node
            label = labels[node.name]
            return substitute(label.body, dict(zip(label.arguments, node.arguments, strict=True)))

        return substitute(rewrite(term, expand), self.at)

    @cached_property
    def window(self) -> tuple[Fraction, Fraction]:
        places = (self.place(each) for each in self.at.values())
        return viewport(self.claim.model, *(Fraction(x) for x in places if x is not None))

    def place(self, term: Term) -> float | None:
        """Where a constant lies on the axis, if it does."""
        x = number(self.unfolded(term), self.claim.model) if self.is_fixed(term) else None
        lowest, highest = self.claim.model.span
        return x if x is not None and float(lowest) <= x <= float(highest) else None


def failure_chart(claim: Claim, model: Model, failure: Failure) -> Chart:
    """Up to two panels. Where there is room, one shows the model's distribution functions."""
    stated = (*claim.conclusions, *claim.assumptions, *claim.inherited)
    named = next(each for each in stated if each.name == failure.name)
    statement, tests = fold(named.statement, claim.labels), _predicates(claim, named)
    claim = replace(claim, model=model, labels=(*claim.labels, *tests))
    scene = _Scene(claim, failure.at, terms.Var(fresh("x", {*failure.at, *claim.parameters})))
    families: dict[str, list[_Probe]] = {}
    for probe in _probes(scene, tests, statement):
        families.setdefault(_family(probe.term), []).append(probe)
    panels = [_panel(scene, each, statement) for each in list(families.values())[:_MOST_PANELS]]
    if len(panels) < _MOST_PANELS and "F" not in families:
        panels += distributions(claim).panels
    return Chart(tuple(panels))


def _predicates(claim: Claim, named: Named) -> list[Label]:
    """Each test of one number that the statement calls, such as `nash`, as 1 where it holds."""
    written = syntax.walk(parse(named.text))
    calls = (node for node in written if isinstance(node, syntax.Call) and len(node.arguments) == 1)
    found, x = [], fresh("x_", claim.names)
    for name in dict.fromkeys(call.name for call in calls):
        with suppress(InputError):
            test = expression(claim, f"{name}({x})")
            if isinstance(test, Statement):
                found.append(Label(name, (x,), choose(test, ONE, ZERO)))
    return found


def _probes(scene: _Scene, tests: list[Label], statement: Statement) -> list[_Probe]:
    """What to plot: the statement's named functions if it has any, else its comparisons' sides."""
    predicates = [_Probe(terms.Apply(label.name, (scene.axis,)), None) for label in tests]
    functions = [
        probe
        for term in _outermost(
            statement, (terms.Apply, terms.Cost, terms.Derivative, terms.Mean, terms.Integral)
        )
        if not isinstance(term, terms.Mean | terms.Integral) and (probe := _probe(scene, term))
    ]
    if predicates:
        return predicates + [probe for probe in functions if isinstance(probe.term, terms.Apply)]
    if functions:
        return functions
    sides = (
        side
        for node in walk(statement)
        if isinstance(node, terms.Compare)
        for side in (node.left, node.right)
        if not isinstance(side, terms.Var)
    )
    return [probe for side in sides if (probe := _probe(scene, side))]


def _outermost(node: Node, kinds: tuple[type[Term], ...]) -> Iterator[Term]:
    if isinstance(node, kinds):
        yield node
    else:
        for child in children(node):
            yield from _outermost(child, kinds)


def _probe(scene: _Scene, term: Term) -> _Probe | None:
    x = scene.axis
    match term:
        case terms.Apply(name, (argument,)):
            return _Probe(terms.Apply(name, (x,)), argument)
        case terms.Derivative(variable, body, at, True) if scene.is_fixed(body, variable):
            return _Probe(replace(term, at=x), at)
        case terms.Cost(owner, l, t):
            middle = num(sum(scene.window, Fraction(0)), 2)
            return _Probe(terms.Cost(owner, l if scene.is_fixed(l) else middle, x), t)
    variables = [name for name in scene.at if name in free(term)]
    if not variables or not scene.is_fixed(term):
        return None
    return _Probe(substitute(term, {variables[-1]: x}), terms.Var(variables[-1]))


def _family(term: Term) -> str:
    """The key of a curve's panel. Curves share one when they differ only by group."""
    match term:
        case terms.Apply(name):
            return split_group(name)[0]
        case terms.Derivative(_, body):
            return f"{_family(body)}'"
        case terms.Cost():
            return "c"
    return ""


def _panel(scene: _Scene, probes: list[_Probe], statement: Statement) -> Panel:
    model = scene.claim.model
    plotted = sorted({probe.term for probe in probes}, key=show)[:_MOST_CURVES]
    alone = len(plotted) == 1
    curves = tuple(
        Series(
            () if alone else _name(term),
            traced(scene.unfolded(term), scene.axis.name, model, scene.window),
        )
        for term in plotted
    )
    points = [
        mark
        for probe in dict.fromkeys(probes)
        if probe.term in plotted and (mark := _point(scene, probe))
    ]
    labels = {label.name: label.body for label in scene.claim.labels}
    thresholds = [
        node
        for node in walk(statement)
        if isinstance(node, terms.Apply)
        and isinstance(labels.get(node.name), terms.Sup | terms.Inf)
    ]
    read = [probe.at for probe in probes if isinstance(probe.at, terms.Var | terms.Apply)]
    verticals = [
        Mark(Math(lowered.latex(term)), x)
        for term in dict.fromkeys([*(read or map(terms.Var, scene.at)), *thresholds])
        if (x := scene.place(term)) is not None
    ]
    up = _name(plotted[0]) if alone else "Value"
    return Panel(Math(symbol(scene.axis.name)), up, curves, (*verticals, *_with_values(points)))


def _point(scene: _Scene, probe: _Probe) -> Mark | None:
    if probe.at is None or (x := scene.place(probe.at)) is None:
        return None
    reading = substitute(probe.term, {scene.axis.name: probe.at})
    y = number(scene.unfolded(reading), scene.claim.model)
    return None if y is None else Mark(_name(reading), x, y)


def _with_values(points: list[Mark]) -> list[Mark]:
    """From left to right, each labelled with digits enough to tell it from the others."""
    ys = {mark.y for mark in points}
    digits = next((n for n in range(4, 8) if len({f"{y:.{n}g}" for y in ys}) == len(ys)), 4)
    return [
        replace(mark, label=(mark.label, f" ≈ {mark.y:.{digits}g}".replace(" -", " −")))
        for mark in sorted(points, key=lambda mark: mark.x)
    ]


def _name(term: Term) -> Line:
    latex = lowered.latex(term)
    if width(latex) > _LONGEST_LABEL:
        return f"{show(term)[:_LONGEST_LABEL]}…"
    return drawable(latex, show(term))
