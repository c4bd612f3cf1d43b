"""Where a term that is not continuous breaks. Floats propose places, and the evaluator confirms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from math import inf, isnan

from verify import _evaluate
from verify._core.build import all_of, compare, num
from verify._core.evidence import Fails
from verify._core.model import Model
from verify._core.terms import Continuous, Forall, Max, Min, Term, Var
from verify._core.tree import free, fresh, substitute
from verify._evaluate.curve import Sketch, sketch_of

_STEP = Fraction(1, 10**6)
_MOST_TRIED = 4


def across_a_jump(node: Continuous, model: Model) -> tuple[Term, Term] | None:
    """The body at the two ends of a very short stretch on which it is certainly not continuous."""
    for name, body in _broken_lines(node, model):
        if (sketch := sketch_of(body, name, model)) is None:
            continue
        is_open = len(node.variables) == 2 and name == node.variables[0]
        steps = (each for each in _steps(sketch) if not (is_open and each[1] == num(model.span.lo)))
        for _, start, stop in sorted(steps, key=lambda step: -step[0])[:_MOST_TRIED]:
            there = substitute(body, {name: Max(start, Min(Var(name), stop))})
            if isinstance(_evaluate.decide(Continuous((name,), there), model), Fails):
                return substitute(body, {name: start}), substitute(body, {name: stop})
    return None


def _broken_lines(node: Continuous, model: Model) -> Iterator[tuple[str, Term]]:
    """The body as a function of one variable, with any other fixed where that is not continuous."""
    if len(node.variables) == 1:
        yield node.variables[0], node.body
        return
    (l, t), (lo, hi) = node.variables, model.span.ends
    k = fresh("k", {l, t, *free(node.body), *model.values})
    person = [compare("<", lo, Var(k)), compare("<=", Var(k), hi)]
    threshold = [compare("<=", lo, Var(t)), compare("<=", Var(t), hi)]
    along_t = Continuous((t,), substitute(node.body, {l: Var(k)}))
    if at := _witness(Forall((k,), all_of(person), along_t), model).get(k):
        yield t, substitute(node.body, {l: at})
    # A likelihood never reaches `lo`, so a line of them stops at some k above it.
    along_l = Continuous((l,), substitute(node.body, {l: Max(Var(l), Var(k))}))
    if at := _witness(Forall((t, k), all_of(threshold + person), along_l), model).get(t):
        yield l, substitute(node.body, {t: at})


def _witness(statement: Forall, model: Model) -> Mapping[str, Term]:
    decision = _evaluate.decide(statement, model, quick=True)
    return decision.at if isinstance(decision, Fails) else {}


def _steps(sketch: Sketch) -> Iterator[tuple[float, Term, Term]]:
    """Short stretches at the break points, each with how much the term changes on it."""
    breaks = sketch.breaks
    for index, cut in enumerate(breaks):
        lower, upper = Fraction(cut.lower), Fraction(cut.upper)
        before, after = (round(lower / _STEP) - 1) * _STEP, (round(upper / _STEP) + 1) * _STEP
        points: list[tuple[Term, float]] = []
        if breaks[0].upper < before:
            points.append((num(before), sketch.height(before)))
        if cut.exact is not None:
            points.append((cut.exact, sketch.at_break(index)))
        if after < breaks[-1].lower:
            points.append((num(after), sketch.height(after)))
        for (start, first), (stop, second) in pairwise(points):
            if isnan(first) or isnan(second):
                yield (0 if isnan(first) and isnan(second) else inf), start, stop
            else:
                yield abs(second - first), start, stop
