"""The complexity of a model, and the simpler models near it that the shrinker tries."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor, log2

from verify._core.build import HALF, ONE, ZERO, L, T, add, mul, num, power, sub
from verify._core.laws import Atom, Beta, Density, Shape, Uniform
from verify._core.model import UNIT_SPAN, Mixture, Model, Span
from verify._core.terms import Add, If, Max, Min, Node, Num, Pow, Term, Var
from verify._core.tree import rewrite, size, substitute, walk
from verify._search.generators.scales import scales

_DENOMINATORS = 1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 50, 100, 1000
_TWO, _D = num(2), sub(T, L)
_FLAT, _RISING = Uniform(ZERO, ONE), Beta(_TWO, ONE)
_SHAPES: tuple[Shape, ...] = _FLAT, Atom(ONE), Atom(HALF), _RISING, Beta(ONE, _TWO), Atom(num(1, 4))
_PAIRS: tuple[tuple[Shape, Shape], ...] = (_RISING, _FLAT), (_FLAT, _RISING), (_FLAT, _FLAT)
_SQUARE = power(_D, _TWO)
_COSTS = _D, mul(_TWO, _D), mul(num(4), _D), add(ONE, _D), _SQUARE, sub(mul(_TWO, _D), _SQUARE)


def term_complexity(term: Term) -> float:
    """The size of a formula plus the digits of its numbers."""
    return size(term) + sum(_digits(node.value) for node in walk(term) if isinstance(node, Num))


def _digits(x: Fraction) -> float:
    return log2(abs(x.numerator) or 1) / 2 + log2(x.denominator) + 8 * (x.denominator > 16)


def complexity(model: Model) -> float:
    laws = [each.law for each in model.populations.values() if isinstance(each.law, Mixture)]
    pieces = sum(6 * len(law.parts) + 12 * (len(law.parts) > 3) for law in laws)
    return pieces + sum(map(term_complexity, (*model.formulas(), *model.values.values())))


def neighbours(model: Model, given: Model) -> Iterator[Model]:
    """Models that differ from this one only where `given` has a blank, the boldest change first."""
    costs = [owner for owner, cost in given.costs.items() if cost is None]
    laws = [name for name, each in given.populations.items() if each.law is None]
    functions = [name for name, each in given.functions.items() if each.body is None]
    values = [name for name in model.values if name not in given.values]

    def with_laws(**changed: Mixture) -> Model:
        new = {name: replace(model.populations[name], law=law) for name, law in changed.items()}
        return replace(model, populations={**model.populations, **new})

    # The positives of a population with finite mass can't have just any shape.
    everyone = [name for name in laws if not model.populations[name].of_positives]
    if len(everyone) == 2 and not model.traits:
        for pair in _PAIRS:
            yield with_laws(**dict(zip(everyone, map(Mixture.of, pair), strict=True)))
    for owner in costs:
        cost = model.costs[owner] or ZERO
        for other in (
            *(_COSTS if model.span.ends == UNIT_SPAN.ends else ()),
            *_simpler_cost(cost, model.span),
        ):
            yield replace(model, costs={**model.costs, owner: other})
    for name in laws:
        if isinstance(law := model.populations[name].law, Mixture):
            yield from (with_laws(**{name: each}) for each in _simpler_law(law, name in everyone))
    for name in functions:
        function = model.functions[name]
        # An unknown function is defined everywhere, which a root may not be once it is changed.
        rooted = any(isinstance(x, Pow) and x.exponent == HALF for x in walk(function.body or ZERO))
        for body in () if rooted else _simpler(function.body or ZERO):
            yield replace(model, functions={**model.functions, name: replace(function, body=body)})
    for name in values:
        for other in _simpler(model.values[name]):
            yield replace(model, values={**model.values, name: other})


def tidied(model: Model, given: Model) -> Model:
    """The same model, with Beta(2, 1) written as the density that it is."""
    tidy = {
        name: replace(each, law=Mixture.of(Density(mul(_TWO, L))))
        for name, each in model.people.items()
        if given.populations[name].law is None
        and (each.law, model.span) == (Mixture.of(_RISING), UNIT_SPAN)
    }
    return replace(model, populations={**model.populations, **tidy})


def _simpler_cost(cost: Term, span: Span) -> Iterator[Term]:
    """On an unbounded span, the parts that keep the cost bounded stay as they are."""
    kept = [] if span.is_bounded else [each.unit(x) for each in scales(span) for x in (L, T)]
    names = {f"#{index}": each for index, each in enumerate(kept)}
    for name, each in names.items():
        cost = rewrite(cost, _replacing(each, Var(name)))
    return (substitute(each, names) for each in _simpler(cost))


def _simpler(term: Term) -> Iterator[Term]:
    for node in walk(term):
        for other in _replacements(node):
            yield rewrite(term, _replacing(node, other))


def _replacing(old: Node, new: Term) -> Callable[[Node], Node]:
    return lambda node: new if node == old else node


def _replacements(node: Node) -> Iterator[Term]:
    match node:
        case Add(terms) if node != _D:
            yield from (add(*terms[:i], *terms[i + 1 :]) for i in range(len(terms)))
        case If(_, first, second) | Min(first, second) | Max(first, second):
            yield from (first, second)
        case Num(x):
            yield from map(Num, _rounded(x))


def _rounded(x: Fraction) -> list[Fraction]:
    near = (Fraction(way(x * d), d) for d in _DENOMINATORS for way in (round, floor, ceil))
    powers = (Fraction(base) ** n for base, n in ((2, 1), (2, 2), (10, 1), (10, 2)) if x > base**n)
    return [y for y in dict.fromkeys([*powers, *near]) if _digits(y) < _digits(x)][:10]


def _simpler_law(law: Mixture, any_shape: bool) -> Iterator[Mixture]:
    shapes = [shape for _, shape in law.parts]
    weights = [weight.value for weight, _ in law.parts if isinstance(weight, Num)]
    if any_shape:
        yield from map(Mixture.of, _SHAPES)
    if len(weights) < len(shapes):
        return
    for index in range(len(shapes) if len(shapes) > 1 else 0):
        yield _mixed([w * (i != index) for i, w in enumerate(weights)], shapes)
    for d in _DENOMINATORS[1:] if len(shapes) > 1 else ():
        for way in (round, floor, ceil):
            counts = [Fraction(max(1, way(w * d))) for w in weights[1:]]
            if sum(counts) < d:
                yield _mixed([Fraction(d) - sum(counts), *counts], shapes)
    for index, shape in enumerate(shapes if any_shape else ()):
        for other in (*_SHAPES, *_simpler_shape(shape)):
            yield _mixed(weights, [*shapes[:index], other, *shapes[index + 1 :]])


def _simpler_shape(shape: Shape) -> Iterator[Shape]:
    match shape:
        case Atom(Num(x)):
            yield from (Atom(Num(y)) for y in _rounded(x) if y)
        case Uniform(Num(a), Num(b)):
            yield Atom(Num((a + b) / 2))
            yield from (Uniform(Num(y), Num(b)) for y in _rounded(a) if y < b)
            yield from (Uniform(Num(a), Num(y)) for y in _rounded(b) if y > a)
        case Beta(Num(p), Num(q)):
            yield from (Beta(num(n), Num(q)) for n in range(1, min(ceil(p), 8)))
            yield from (Beta(Num(p), num(n)) for n in range(1, min(ceil(q), 8)))


def _mixed(weights: list[Fraction], shapes: list[Shape]) -> Mixture:
    merged: dict[Shape, Fraction] = {}
    for weight, shape in zip(weights, shapes, strict=True):
        same = _FLAT if shape == Beta(ONE, ONE) else shape
        merged[same] = merged.get(same, 0) + weight
    return Mixture(tuple((Num(w / sum(weights)), shape) for shape, w in merged.items() if w))
