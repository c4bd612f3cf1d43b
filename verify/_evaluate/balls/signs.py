"""The one sign that a form has on a cell. Where it has more than one, the cell is split.

Each factor is tried in turn by inverting it, by Rolle's theorem, and by bisection.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import gcd, lcm

from flint import arb, ctx

from verify._evaluate.balls.arbs import sign_of
from verify._evaluate.balls.bisection import Bisection, polynomial_chart
from verify._evaluate.balls.budget import spend
from verify._evaluate.balls.calculus import bind, differentiate, substitute, vanishes
from verify._evaluate.balls.cells import Cell, Chart, Split, sweep
from verify._evaluate.balls.constants import against_root, constant_sign, named, roots_of
from verify._evaluate.balls.enclosure import Box
from verify._evaluate.balls.forms import (
    ONE,
    ZERO,
    Atom,
    Base,
    Exp,
    Form,
    Log,
    Monomial,
    Root,
    Special,
    Symbol,
    assemble,
)
from verify._evaluate.balls.functions import HALF, cleared, exp, factors, log, power, reciprocal
from verify._evaluate.balls.integrals import unfolded
from verify._evaluate.balls.limits import Approach
from verify._semantics.budget import Unsupported

_MOST_DERIVATIVES = 3
_MOST_BOXES = 40
_MOST_DEGREE = 6
_MOST_DENOMINATORS = 8
_DOUBLINGS = (*range(12), *range(12, 40, 4))


def sign(form: Form, cell: Cell, patience: int = _MOST_DERIVATIVES) -> int:
    if form.evident_sign is not None:
        return form.evident_sign
    spend(1 + len(form.terms) // 3)
    if not form.symbols:
        return constant_sign(form)
    cell = cell.home(form.symbols)
    if (slope := form.terms.get(((cell.symbol, 1),))) and len(form.terms) == 1 + (() in form.terms):
        # Most tests compare a symbol with a number, which needs no factors.
        side, zero = 1 if slope > 0 else -1, Form.number(-form.terms.get((), 0) / slope)
        return _locate(form, Chart((zero,), (-side, side)), cell)
    if form not in cell.signs:
        cell.signs[form] = (
            _of_long_sum(form, cell)
            or _as_written(form, cell, patience)
            or _by_factors(form, cell, patience)
        )
    return cell.signs[form]


def _of_long_sum(form: Form, cell: Cell) -> int | None:
    """The sign of a long sum without factoring, which would put each denominator in every term."""
    if not form.is_long:
        return None
    if found := _by_boxes(form, cell):
        return found
    denominators = sum(isinstance(atom, Base) and e < 0 for atom, e in form.least_powers())
    if denominators > _MOST_DENOMINATORS and form.symbols == {cell.symbol} and cell.has_fixed_ends:
        with suppress(Unsupported):
            return _sign_or_split(form, Bisection(form, cell).chart(cell.lower, cell.upper), cell)
    return None


def _as_written(form: Form, cell: Cell, patience: int) -> int | None:
    """The sign of a few powers of sums, whose order would be hidden by multiplying them out."""
    x, powers = cell.symbol, (each for monomial in form.terms for each in monomial)
    if len(form.symbols) < 2 or not any(isinstance(a, Base) and not 0 < e < 1 for a, e in powers):
        return None
    with suppress(Unsupported):
        if found := _by_inverting(form, cell, patience):
            return found
        slope = differentiate(form, x)
        if not form.height and (slope.evident_sign or len(slope.collect(x)) <= 2):
            chart = _by_rolle(form, cell, patience)
            return None if chart.zeros else chart.signs[0]
    return None


def _by_factors(form: Form, cell: Cell, patience: int) -> int:
    if form.height and vanishes(form):
        return 0
    if form.height and (closed := unfolded(form, partial(sign, cell=cell))) != form:
        return sign(closed, cell, patience)
    scale, found = factors(form)
    result = sign(scale, cell)
    for factor, times in found:
        if not result:
            break
        if cell.symbol in factor.symbols and factor.evident_sign is None:
            if factor not in cell.signs:
                cell.signs[factor] = _factor_sign(factor, cell, patience)
            result *= cell.signs[factor] ** times
        else:
            result *= sign(factor, cell) ** times
    return result


def _factor_sign(form: Form, cell: Cell, patience: int) -> int:
    x = cell.symbol
    if (found := _by_inverting(form, cell, patience)) is not None:
        return found
    for root in roots_of(form):
        if x in root.symbols:
            if (found := against_root(form, root, partial(sign, cell=cell))) is not None:
                return found
            break
    if (bare := _bared(form, cell)) not in cell.signs:
        cell.signs[bare] = _by_analysis(bare, cell, patience)
    return cell.signs[bare]


def _bared(form: Form, cell: Cell) -> Form:
    """The form over the positive factors of all its terms with error functions or integrals, which
    clearing denominators leaves there. Its derivatives are then simpler than it."""
    x = cell.symbol
    lasting = {
        monomial: c
        for monomial, c in form.terms.items()
        if any(_lasts(atom, x) for atom, _ in monomial)
    }
    common = Form(lasting).least_powers()
    inverse = [(a, -e) for a, e in common if isinstance(a, Exp) and x in a.symbols]
    divisor = assemble(inverse)
    if lasting and not (cell.lower and cell.upper):
        # On a bounded cell, bisection does better without denominators.
        for factor, times in factors(Form(lasting))[1]:
            chart = polynomial_chart(factor, x) if factor.symbols == {x} else None
            if chart and not chart.zeros:
                divisor *= power(factor.scaled(chart.signs[0]), -times)
    return form if divisor == ONE else form * divisor


def _lasts(atom: Atom, x: Symbol) -> bool:
    """Whether it is a function of x that is missing from its own derivative."""
    is_primitive = isinstance(atom, Special) and atom.record.increasing
    return x in atom.symbols and (is_primitive or isinstance(atom, Log) or atom.height > 0)


def _by_analysis(form: Form, cell: Cell, patience: int) -> int:
    x = cell.symbol
    if form.symbols != {x}:
        return _by_boxes(form, cell) or _sign_or_split(form, _by_rolle(form, cell, patience), cell)
    if chart := polynomial_chart(form, x):
        return _locate(form, chart, cell)
    if cell.has_fixed_ends:
        return _sign_or_split(form, _on_line(form, cell, patience), cell)
    if (projection := _projection(cell)) is None:
        return _by_boxes(form, cell) or _sign_or_split(form, _by_rolle(form, cell, patience), cell)
    charts, key = cell.home(()).results, (form, projection.lower, projection.upper)
    if key not in charts:
        charts[key] = _on_line(form, projection, patience)
    return _locate(form, charts[key], cell)


def _sign_or_split(form: Form, chart: Chart, cell: Cell) -> int:
    if chart.zeros:
        landmarks = cell.home(()).landmarks
        raise Split(cell, form, Chart(tuple(named(z, landmarks) for z in chart.zeros), chart.signs))
    return chart.signs[0]


def _locate(form: Form, chart: Chart, cell: Cell) -> int:
    """The form's sign on a cell, from its chart on a line that holds the cell."""
    zeros, lower, upper = chart.zeros, cell.lower, cell.upper
    first = sum(lower is not None and sign(zero - lower, cell) <= 0 for zero in zeros)
    last = first + sum(upper is None or sign(zero - upper, cell) < 0 for zero in zeros[first:])
    return _sign_or_split(form, Chart(zeros[first:last], chart.signs[first : last + 1]), cell)


def _projection(cell: Cell) -> Cell | None:
    """All the values that the symbol takes in the cell, if each end is a constant or a symbol."""
    ends: list[Form | None] = []
    for side in ("lower", "upper"):
        end: Form | None = getattr(cell, side)
        while end is not None and end.symbols:
            outer = cell.home(end.symbols)
            if end != Form.of(outer.symbol):
                return None
            end = getattr(outer, side)
        ends.append(end)
    return Cell(cell.home(()), cell.symbol, ends[0], ends[1])


def _by_inverting(form: Form, cell: Cell, patience: int) -> int | None:
    """The sign of a*m + b*n, where only the monomials m and n depend on the symbol."""
    terms = sorted(form.collect(cell.symbol).items(), key=lambda term: not term[0])
    if len(terms) > 2:
        return None
    (m, a), (n, b) = [*terms, ((), ZERO)][:2]
    if not (side := sign(a, cell)):
        return sign(b * assemble(n), cell, patience)
    if m == ((cell.symbol, 1),) and not n:
        return _locate(form, Chart((-b * reciprocal(a, side),), (-side, side)), cell)
    inner: Form | None = None
    match m, n:
        case ((Log(argument), 1),), ():
            inner = argument - exp(-b * reciprocal(a, side))
        case ((Special() as f, 1),), () if not b.terms and f.record.root is not None:
            inner = f.argument - Form.number(f.record.root)
        case _ if all(atom.positive for atom, _ in (*m, *n)):
            if sign(b, cell) != -side:
                return side
            if any(each.symbols and len(each.terms) > 2 for each in (a, b)):
                # The zero would be harder to compare with the cell's ends than the form is there.
                return None
            ratio = assemble((*m, *((atom, -exponent) for atom, exponent in n)))
            if len(ratio.terms) == 1 and ratio.ordered[0][1] == 1:
                inner = _unwrapped(ratio.ordered[0][0], -b * reciprocal(a, side))
    return None if inner is None else side * sign(inner, cell, patience)


def _unwrapped(monomial: Monomial, level: Form) -> Form | None:
    """A simpler form with the sign of monomial - level, where both are positive."""
    if all(isinstance(atom, Symbol | Base | Root) for atom, _ in monomial):
        exponents = [Fraction(exponent) for _, exponent in monomial]
        unit = Fraction(
            gcd(*(each.numerator for each in exponents)),
            lcm(*(each.denominator for each in exponents)),
        )
        if unit != 1 and max(map(abs, exponents)) <= _MOST_DEGREE * unit:
            return assemble((atom, e / unit) for atom, e in monomial) - power(level, 1 / unit)
    if any(isinstance(atom, Exp) for atom, _ in monomial) and not assemble(monomial).height:
        return log(assemble(monomial)) - log(level)
    return None


def _on_line(form: Form, cell: Cell, patience: int) -> Chart:
    """The chart of a form in one symbol between fixed ends."""
    x = cell.symbol
    slope = cleared(differentiate(form, x))[1]
    methods = [
        lambda: Bisection(form, cell).chart(cell.lower, cell.upper),
        lambda: _by_rolle(form, cell, patience),
    ]
    if slope.evident_sign is not None or _intricacy(slope, x) < _intricacy(form, x):
        methods.reverse()
    with suppress(Unsupported):
        return methods[0]()
    return methods[1]()


def _intricacy(form: Form, x: Symbol) -> tuple[int, int]:
    """How many integrals and the like it holds, and whether it has too many terms to invert."""
    hard = {a for a in form.walk() if _lasts(a, x)}
    return len(hard), len(form.collect(x)) > 2


def _by_rolle(form: Form, cell: Cell, patience: int) -> Chart:
    """Rolle's theorem: between the zeros of its slope a form is monotone, so its signs at those
    points give its chart."""
    if not patience:
        raise Unsupported("the sign of a formula could not be certified")
    x, slope = cell.symbol, differentiate(form, cell.symbol)
    whole = cell.narrowed(cell.lower, cell.upper)
    zeros, signs = list[Form](), list[int]()
    was_nearing_zero = False
    for part, direction in sweep([whole], lambda part: sign(slope, part, patience - 1)):
        chart = _monotone_chart(form, part, direction)
        may_touch = was_nearing_zero and chart.signs[0] == direction
        if not signs:
            signs += chart.signs
        elif may_touch and part.lower and not sign(substitute(form, {x: part.lower}), cell):
            zeros, signs = [*zeros, part.lower], [*signs, *chart.signs]
        else:
            signs += chart.signs[1:]
        zeros += chart.zeros
        was_nearing_zero = signs[-1] * direction < 0
    return Chart(tuple(zeros), tuple(signs))


def _monotone_chart(form: Form, cell: Cell, direction: int) -> Chart:
    x, lower, upper = cell.symbol, cell.lower, cell.upper
    if not direction:
        return Chart((), (sign(substitute(form, {x: cell.point(HALF)}), cell),))
    failure: Unsupported | None = None
    ends = [(lower, 1), (upper, -1)]
    for end, side in sorted(ends, key=lambda each: len(list((each[0] or ZERO).walk()))):
        try:
            limit = Approach(x, end, side, partial(sign, cell=cell)).limit(form)
            at_end = sign(limit, cell) if isinstance(limit, Form) else 1 if limit > 0 else -1
        except Unsupported as unsettled:
            failure = unsettled
        else:
            if at_end * direction * side >= 0:
                return Chart((), (direction * side,))
    if failure:
        raise failure
    lower, upper = (
        lower or _beyond(form, cell, -1, direction),
        upper or _beyond(form, cell, 1, direction),
    )
    return Chart((bind(Root, x, form.scaled(direction), lower, upper),), (-direction, direction))


def _beyond(form: Form, cell: Cell, outwards: int, direction: int) -> Form:
    """A point past the one zero of a monotone form, on the side where the cell has no end."""
    start = (cell.lower if outwards > 0 else cell.upper) or ZERO
    if form.symbols == {cell.symbol} and not start.symbols:
        for doublings in _DOUBLINGS:
            point = start + Form.number(outwards * 2**doublings)
            if sign(substitute(form, {cell.symbol: point}), cell) == outwards * direction:
                return point
    raise Unsupported("a zero could not be bracketed")


def _by_boxes(form: Form, cell: Cell) -> int | None:
    """A sign that shows on a few boxes that cover a bounded cell, edges included."""
    chain: list[tuple[Symbol, Form, Form]] = []
    while cell.parent is not None:
        if cell.lower is None or cell.upper is None or form.height:
            return None
        chain.insert(0, (cell.symbol, cell.lower, cell.upper))
        cell = cell.parent
    waiting, found = [[arb(0).union(arb(1))] * len(chain)], None
    with ctx.workprec(64):
        for _ in range(_MOST_BOXES):
            shares, box = waiting.pop(), Box()
            for (symbol, lower, upper), share in zip(chain, shares, strict=True):
                box = box.at(symbol, box.of(lower) + box.of(upper - lower) * share)
            if here := sign_of(box.of(form)):
                if found not in (None, here):
                    return None
                found = here
                if not waiting:
                    return found
            else:
                index = max(range(len(chain)), key=lambda i: float(shares[i].rad()))
                for end in (shares[index].lower(), shares[index].upper()):
                    half = shares[index].mid().union(end)
                    waiting.append([*shares[:index], half, *shares[index + 1 :]])
    return None
