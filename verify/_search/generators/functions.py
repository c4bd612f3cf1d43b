"""Unknown functions: piecewise polynomials on all the reals, in the shapes that claims assume."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from verify._core.build import ONE, ZERO, add, all_of, choose, compare, mul, neg, num, power, sub
from verify._core.model import UNIT_SPAN, Span
from verify._core.terms import Apply, Call, If, Max, Min, Num, Statement, Term, Var
from verify._core.tree import substitute
from verify._search.generators.costs import draw_cost
from verify._search.generators.scales import draw_scale
from verify._search.genes import POINT, SIZE, WEIGHT, Draw, Numbers

_TWO = num(2)
# Arguments are often likelihoods, but may be costs or anything else.
_KNOT = Numbers.of(
    lambda _: True,
    (25, "1/2"),
    (14, "0 1"),
    (30, "1/4 3/4"),
    (23, "1/3 2/3 1/8 3/8 5/8 7/8 1/5 2/5 3/5 4/5 1/16 15/16"),
    (8, "2 3/2 4 -1 -1/2"),
)
_Basis = Callable[[Term, Callable[[], Term]], Term]


def _when(test: Statement) -> Term:
    return choose(test, ONE, ZERO)


def _clipped(x: Term) -> Term:
    return Min(Max(x, ZERO), ONE)


def _window(x: Term, knot: Callable[[], Term]) -> Term:
    return _when(all_of([compare("<=", knot(), x), compare("<", x, knot())]))


_BASES: Mapping[str, _Basis] = {
    "linear": lambda x, _: x,
    "one": lambda *_: ONE,
    "square": lambda x, _: power(x, _TWO),
    "positive square": lambda x, _: power(Max(x, ZERO), _TWO),
    "cube": lambda x, _: power(x, num(3)),
    "hinge": lambda x, knot: Max(sub(x, knot()), ZERO),
    "cap": lambda x, knot: Min(x, knot()),
    "arch": lambda x, _: mul(x, sub(_TWO, x)),
    "levelling": lambda x, _: sub(ONE, power(Max(sub(ONE, x), ZERO), _TWO)),
    "valley": lambda x, knot: Call("abs", sub(x, knot())),
    "step": lambda x, knot: _when(compare("<=", knot(), x)),
    "open step": lambda x, knot: _when(compare("<", knot(), x)),
    "step down": lambda x, knot: _when(compare("<", x, knot())),
    "window": _window,
    "point": lambda x, knot: _when(compare("==", x, knot())),
    "clipped": lambda x, _: _clipped(x),
    "clipped square": lambda x, _: power(_clipped(x), _TWO),
    "ramp": lambda x, knot: _clipped(mul(num(4), sub(x, knot()))),
    "zero": lambda *_: ZERO,
}


def _odds(*names: str) -> dict[str, float]:
    return {name: 1 / (2 + rank) for rank, name in enumerate(names)}


_STYLES = {
    "convex": _odds("linear", "hinge", "positive square", "square", "valley", "one"),
    "concave": _odds("linear", "cap", "levelling", "arch", "one"),
    "rising": _odds("linear", "step", "open step", "cap", "hinge", "cube", "ramp", "one"),
    "rising from 0 to 1": _odds("step", "clipped", "open step", "ramp", "clipped square", "one"),
    "between 0 and 1": _odds("one", "step", "step down", "window", "clipped", "zero", "point"),
    "like a rate": _odds("linear", "square", "one", "arch", "step", "cube", "step down"),
    "0 or 1": _odds("step", "open step", "step down", "window", "one", "zero", "point"),
    "constant": _odds("one", "zero"),
    "any shape": dict.fromkeys(_BASES, 1.0),
}
_STYLE_ODDS = dict.fromkeys(_STYLES, 1.0) | {"constant": 0.3}
_AVERAGED = ("rising from 0 to 1", "between 0 and 1", "like a rate")
_TURNS = {"as it is": 7.0, "from 1": 2.0, "negated": 1.0}


def _of_one(
    draw: Draw, name: str, x: Term, styles: Mapping[str, float] = _STYLE_ODDS
) -> tuple[Term, str]:
    style = draw.pick(f"{name}style", styles)
    chances = () if style == "constant" else (0.5, 0.2)
    slots = [0, *(i for i, chance in enumerate(chances, 1) if draw.flag(f"{name}has#{i}", chance))]
    bases = [_basis(draw, name, style, slot, x) for slot in slots]
    if style == "0 or 1":
        body = bases[0]
        for basis in bases[1:]:
            body = If(basis.test, ONE, body) if isinstance(basis, If) else body
    else:
        weights: dict[Term, Fraction] = {}
        for slot, basis in zip(slots, bases, strict=True):
            size = draw.number(f"{name}size#{slot}", WEIGHT if style in _AVERAGED else SIZE)
            negative = style == "any shape" and draw.flag(f"{name}negative#{slot}", 0.4)
            weights[basis] = weights.get(basis, 0) + (-size if negative else size)
        total = sum(weights.values()) if style in _AVERAGED else 1
        body = add(*(_scaled(size / total, basis) for basis, size in weights.items() if size))
    match draw.pick(f"{name}turn", _TURNS):
        case "from 1":
            return sub(ONE, body), f"{style}, turned over"
        case "negated":
            return neg(body), f"{style}, turned over"
    return body, style


def _basis(draw: Draw, name: str, style: str, slot: int, x: Term) -> Term:
    labels = iter((f"{name}knot#{slot}", f"{name}second knot#{slot}"))
    basis = _BASES[draw.pick(f"{name}{style}#{slot}", _STYLES[style])]
    return basis(x, lambda: Num(draw.number(next(labels), _KNOT)))


def _scaled(size: Fraction, basis: Term) -> Term:
    if isinstance(basis, If):
        return If(basis.test, Num(size), ZERO)
    return mul(Num(size), basis)


_FORMS = {
    "of one argument": 2.0,
    "of a difference": 2.0,
    "like a cost": 3.0,
    "separable": 2.0,
    "a product": 2.0,
    "a sum": 1.0,
    "of an average": 1.0,
}


def _of_several(draw: Draw, arguments: Sequence[Term]) -> tuple[Term, str]:
    ordered = arguments[::-1] if draw.flag("reversed", 0.3) else arguments
    x, z = ordered[0], ordered[-1]
    form = draw.pick("form", _FORMS)
    match form:
        case "of one argument":
            body = _of_one(draw, "", x)[0]
        case "of a difference":
            body = _of_one(draw, "", sub(z, x))[0]
        case "like a cost":
            cost = substitute(draw_cost(draw)[0], {"l": x, "t": z})
            body = choose(compare("<", x, z), cost, ZERO)
        case "separable":
            part = _of_one(draw, "", Var("#"))[0]
            body = Max(sub(substitute(part, {"#": z}), substitute(part, {"#": x})), ZERO)
        case "of an average":
            share = draw.number("share", POINT)
            body = _of_one(draw, "", add(mul(Num(share), x), mul(Num(1 - share), z)))[0]
        case _:
            parts = [_of_one(draw, f"{index} ", each)[0] for index, each in enumerate(ordered)]
            body = mul(*parts) if form == "a product" else add(*parts)
    return body, form


def draw_rate(draw: Draw, x: Term, span: Span) -> tuple[Term, str]:
    """An outcome rate on a span other than [0, 1], and its kind. Most lie in (0, 1]."""
    if draw.pick("rate", {"varies": 2.0, "constant": 1.0}) == "constant":
        return Num(draw.number("level", POINT)), "constant"
    scale = draw_scale(draw, span)
    body, kind = _of_one(draw, "", scale.unit(x), dict.fromkeys(_AVERAGED[::-1], 1.0))
    if body == scale.unit(x) and (scale.is_whole or span.is_bounded):
        return body, kind
    floor = draw.number("floor", POINT) / 2
    return add(Num(floor), mul(Num(1 - floor), body)), kind


def draw_function(
    draw: Draw, arguments: Sequence[str], scores: Sequence[str], span: Span = UNIT_SPAN
) -> tuple[Term, str]:
    """A function's body and its kind. Several arguments may be seen through one of `scores`."""
    variables: list[Term] = [Var(name) for name in arguments]
    if span != UNIT_SPAN and draw.pick("takes", {"scores": 1.0, "numbers": 1.0}) == "scores":
        variables = [*map(draw_scale(draw, span).unit, variables)]
    if len(variables) > 1:
        if score := draw.pick("through", dict.fromkeys(["", *scores], 1.0)):
            variables = [Apply(score, (each,)) for each in variables]
        return _of_several(draw, variables)
    return _of_one(draw, "", variables[0] if variables else ONE)
