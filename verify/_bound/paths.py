"""Paths of models that tend to an end which no model attains."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import lcm

from flint import fmpq, fmpq_poly, fmpz_mat

from verify._bound import numbers
from verify._bound.forms import simplified
from verify._bound.orders import written
from verify._core.bounds import EPS, Path, Question
from verify._core.build import ONE, OO, ZERO, L, add, all_of, choose, div, mul, num, sub, up_to
from verify._core.laws import Atom, Density, Shape, WithDensity
from verify._core.model import Mixture, Model, Population
from verify._core.terms import Add, If, Mean, Mul, Num, Term, Var
from verify._core.tree import free, substitute
from verify._inspect.flaws import flaw

SMALL = 10**20
"""A model at 1 over this stands for the limit of its path."""
_HIGHEST_DEGREE = 9
_LARGE, _CLOSE = 100, fmpq(1, 200)


def fitted(sample: Callable[[fmpq], Path | None]) -> Path | None:
    """The path through the samples, if each of their numbers is a rational function of `EPS`."""
    points: list[tuple[fmpq, list[Term]]] = []
    first = None
    for degree in range(_HIGHEST_DEGREE + 1):
        for eps in (fmpq(1, SMALL + 2 * degree + k) for k in range(2)):
            if (found := sample(eps)) is None:
                return None
            first = first or found
            points.append((eps, found.terms))
        if len({len(seen) for _, seen in points}) > 1:
            return None
        places = [eps for eps, _ in points]
        columns = zip(*(seen for _, seen in points), strict=True)
        formulas = [_through(places, each, degree) for each in columns]
        if first and all(formulas):
            return first.with_terms(filter(None, formulas))
    return None


def _through(places: Sequence[fmpq], terms: Sequence[Term], degree: int) -> Term | None:
    if len(set(terms)) == 1:
        return terms[0]
    values = [numbers.rational(each.value) for each in terms if isinstance(each, Num)]
    if len(values) < len(terms):
        return None
    table = []
    for x, y in zip(places, values, strict=True):
        line = [factor * x**n for factor in (fmpq(1), -y) for n in range(degree + 1)]
        scale = lcm(*(int(each.q) for each in line))
        table.append([int((each * scale).p) for each in line])
    basis, dimension = fmpz_mat(table).nullspace()
    if not dimension:
        return None
    weights = [basis[row, 0] for row in range(2 * degree + 2)]
    top, bottom = fmpq_poly(weights[: degree + 1]), fmpq_poly(weights[degree + 1 :])
    common = top.gcd(bottom)
    top, bottom = top // common, bottom // common
    lowest = next(each for each in bottom.coeffs() if each)
    whole = lcm(*(int((each / lowest).denom()) for each in (top, bottom)))
    return div(*(written(each * whole / lowest, EPS) for each in (top, bottom)))


def member_and_limit(question: Question, path: Path) -> tuple[Term, Term | None]:
    """The plainest `EPS` that comes near enough to the path's limit, and that limit if it seems to
    be a plain fraction or an infinity."""

    def height(digits: int) -> fmpq | None:
        point = path.fixed(num(1, 10**digits))
        if flaw(point.model):
            return None
        return numbers.number(substitute(question.objective, point.at), point.model, 40)

    far, farther = height(40), height(80)
    if far is None or farther is None:
        return num(1, 10**7), None
    if farther - far > fmpq(1, 100):
        return num(1, 10**6), question.signed(OO)
    gaps = ((digits, height(digits)) for digits in (7, 8, 9, 10, 12, 14, 16, 20, 30))
    digits = next((n for n, x in gaps if x is not None and farther - x < fmpq(1, 2 * 10**6)), 7)
    limit = numbers.recognised(farther, 22)
    return num(1, 10**digits), None if limit is None else question.signed(numbers.term(limit))


def straightened(point: Path, given: Model) -> Iterator[Path]:
    """A model that a search in floats left near a plain one: that plain model, and the straight
    line to it. A linear assumption that holds at both ends holds all along. A large number tends to
    infinity. Only the blanks of the `given` model move."""
    own = {*given.formulas(), *given.values.values()}

    def towards(x: Term, eps: Term) -> Term:
        match x:
            case Num(value) if abs(value) >= _LARGE:
                return x if eps == ZERO else div(num(value / 1000), eps)
            case Num(value):
                plain = numbers.near(numbers.rational(value), _CLOSE)
                offset = value - numbers.fraction(plain) if plain.q <= 20 else Fraction(0)
                return add(num(value - offset), mul(num(1000 * offset), eps))
            case Add(parts):
                return add(*(towards(each, eps) for each in parts))
            case Mul((Num() as weight, *rest)):
                return mul(towards(weight, eps), *rest)
            case If(test, then, otherwise):
                return choose(test, towards(then, eps), otherwise)
        return x

    for eps in (ZERO, EPS):
        yield point.with_terms(x if x in own and free(x) else towards(x, eps) for x in point.terms)


def blended(path: Path, example: Model, given: Model) -> Path | None:
    """The path with a share `EPS` of an example mixed into each blank. That makes strict the linear
    assumptions which the path meets only weakly."""

    def mixed(own: Term | None, other: Term | None) -> Term | None:
        return own and other and add(mul(sub(ONE, EPS), own), mul(EPS, other))

    model, populations = path.model, dict(path.model.populations)
    for name in (name for name, each in given.populations.items() if each.law is None):
        own = populations[name]
        other = _as_law_of(example, name, own.of_positives)
        if other is None or not isinstance(own.law, Mixture):
            return None
        parts = [(simplified(mul(sub(ONE, EPS), w)), shape) for w, shape in own.law.parts]
        parts += ((mul(w, EPS), shape) for w, shape in other)
        populations[name] = replace(own, law=Mixture(tuple(parts)))
    costs = {x: given.costs[x] or mixed(own, example.costs[x]) for x, own in model.costs.items()}
    functions = {
        name: own
        if given.functions[name].body
        else replace(
            own, body=mixed(own.body, example.functions[name].at([*map(Var, own.arguments)]))
        )
        for name, own in model.functions.items()
    }
    return Path(replace(model, costs=costs, populations=populations, functions=functions), path.at)


def _as_law_of(model: Model, name: str, of_positives: bool) -> list[tuple[Term, Shape]] | None:
    """The parts of a group's law, for its positives or for everyone."""
    population = model.substituted().populations[name]
    if not isinstance(population.law, Mixture):
        return None
    if population.of_positives == of_positives:
        return [*population.law.parts]
    factor = population.rate if of_positives else div(ONE, population.rate)
    parts: list[tuple[Term, Shape]] = []
    for weight, shape in population.law.parts:
        alone = replace(model, populations={name: Population(Mixture.of(shape))})
        mass = numbers.number(mul(weight, Mean(name, False, L.name, factor)), alone)
        if mass is None or not isinstance(shape, Atom | WithDensity):
            return None
        if not mass:
            continue
        if isinstance(shape, WithDensity):
            ends = model.span.ends
            (start, end), density = shape.support(ends), mul(shape.density(ends), factor)
            inside = choose(all_of([up_to(start, L), up_to(L, end)]), density, ZERO)
            shape = Density(density if (start, end) == ends else inside)
        parts.append((numbers.term(mass), shape))
    total = add(*(weight for weight, _ in parts))
    return [(div(weight, total), shape) for weight, shape in parts]
