"""Split an integral where its integrand changes formula: at thresholds, and where a cost crosses
a level. The order of those points is a proviso."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, islice, pairwise, product

import sympy as sp
from sympy.core.function import AppliedUndef

from verify._derive.printing import text
from verify._derive.sample_values import sample_points
from verify._derive.symbols import LevelCrossing, Rewrite, Symbols
from verify._derive.sympy_extensions import (
    Stieltjes,
    in_order,
    is_cost,
    is_own_cost,
    sources_of_jumps,
    value_at,
)
from verify._derive.translation import paid, price
from verify._symbolic.bridge import Expr

# Sample values only choose an order for the cuts. The order is then stated as a proviso.
_SAMPLE_SCALES = (sp.Rational(97, 101), sp.Rational(23, 103), sp.Rational(409, 107))
_DRAWS = 12
_FAR = 10**100
_SIGNS = {sp.Lt: "<", sp.Le: "≤", sp.Eq: "="}


@dataclass(frozen=True)
class _Subinterval:
    """A point, or the open interval between two, with a sample position inside it."""

    lower: Expr
    upper: Expr
    sample: Expr


def split(expr: Expr, symbols: Symbols) -> Rewrite | None:
    """Split each integral into cases. None if an integrand is infinite or undefined somewhere, so
    that no rule is safe."""
    pieces: dict[Expr, Expr] = {}
    chains: list[list[Expr]] = []
    for integral in in_order(expr.atoms(Stieltjes)):
        body = _in_likelihoods(integral.body, symbols)
        tests = dict(_cuts(body, symbols.person))
        thresholds = {root.cost.args[1] for m, root in symbols.roots.items() if body.has(m)}
        ranks = _ranks({*tests.values(), *thresholds}, symbols)
        if ranks is None or body.has(sp.nan, sp.zoo, sp.oo, -sp.oo):
            return None
        pieces[integral] = sp.Add(*_cells(integral, body, tests, ranks, symbols))
        if not all(x.is_number for x in ranks) and (
            chain := _chain(ranks, pieces[integral], symbols)
        ):
            chains.append(chain)
    assumptions, provisos = [], []
    for point, root in symbols.roots.items():
        crossing = f"{text(root.cost)} passes through {text(root.level)}"
        provisos.append(f"{crossing} at a point {symbols.person} = {text(point)}")
        if name := _why_falling(root.cost, symbols):
            assumptions.append(name)
        else:
            provisos.append(f"{text(root.cost)} falls strictly as {symbols.person} rises")
    costs = {cost.cost_owner for integral in pieces for cost in integral.find(is_cost)}
    remarks = ["Nobody at or above a threshold pays to reach it."] if costs else []
    if any(symbols.model.costs[owner] is not None for owner in costs):
        remarks.append("Below it, the cost is the claim's formula.")
    result, remark = expr.xreplace(pieces), " ".join(remarks)
    provisos += [
        " ".join([text(chain[0].lhs), *(f"{_SIGNS[x.func]} {text(x.rhs)}" for x in chain)])
        for chain in chains
    ]
    order = tuple(each for chain in chains for each in chain)
    rests_on = tuple(assumptions), tuple(provisos), tuple(symbols.roots), order
    return Rewrite("Split into cases", result, remark, *rests_on)


def _in_likelihoods(body: Expr, symbols: Symbols) -> Expr:
    """The body with each cost's cases spelled out, and with c(l, t) <= K read as l >= m."""
    crossings = {}
    for test in in_order(body.atoms(sp.Rel)):
        for cost in test.find(lambda each: is_own_cost(each, symbols.person)):
            match _solved(test, cost, symbols.person):
                case (sign, level) if not level.is_nonpositive:
                    root = _root(LevelCrossing(cost, level), symbols)
                    crossings[test] = test.func(sign * root, sign * symbols.person)
    return body.xreplace(crossings).replace(is_cost, lambda cost: paid(cost, symbols))


def _solved(test: Expr, unknown: Expr, person: Expr) -> tuple[Expr, Expr] | None:
    """(s, K) if the left side minus the right has the sign of s*(unknown - K) for everyone."""
    x = sp.Dummy(real=True)
    excess = (test.lhs - test.rhs).xreplace({unknown: x})
    rate = excess.diff(x)
    if excess.has(person) or not excess.is_polynomial(x) or rate.has(x):
        return None
    if not (rate.is_positive or rate.is_negative):
        return None
    return sp.sign(rate), sp.expand(-excess.xreplace({x: sp.S.Zero}) / rate)


def _root(root: LevelCrossing, symbols: Symbols) -> Expr:
    for point, known in symbols.roots.items():
        if known == root:
            return point
    equation = sp.Tuple(root.cost, root.level, price(root.cost, symbols))
    name, variables = symbols.name("m"), in_order(equation.free_symbols & symbols.variables)
    point = (
        sp.Function(name, real=True, bare=True)(*variables) if variables else symbols.symbol(name)
    )
    symbols.roots[point] = root
    defining = sp.Eq(value_at(root.cost, symbols.person, point), root.level, evaluate=False)
    symbols.notation[defining] = f"the equation that defines {name}"
    return point


def _why_falling(cost: Expr, symbols: Symbols) -> str | None:
    factor, rest = price(cost, symbols).as_independent(symbols.person, as_Add=False)
    owners = [cost.cost_owner]
    if factor.is_positive and is_own_cost(rest, symbols.person):
        owners.append(rest.cost_owner)
    return next((symbols.facts.falling[x] for x in owners if x in symbols.facts.falling), None)


def _cuts(body: Expr, person: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Each test that is linear in the likelihood, with the point at which it turns."""
    for test in in_order(body.atoms(sp.Rel)):
        if solved := _solved(test, person, person):
            yield test, solved[1]


def _ranks(cuts: Collection[Expr], symbols: Symbols) -> dict[Expr, Expr] | None:
    """A number for each cut and each end of the span, inside the span if that is easily had."""
    lo, hi = map(sp.Rational, symbols.model.span.window)
    width = hi - lo
    nearby = {
        point: root.cost.args[1] - width * (abs(root.level) / (1 + abs(root.level)) + i / 997) / 50
        for i, (point, root) in enumerate(symbols.roots.items())
    }
    formulas = {cut: cut.xreplace(nearby) for cut in [*in_order(cuts), symbols.lo, symbols.hi]}
    formulas |= {end: sp.sign(end) * _FAR for end in (symbols.lo, symbols.hi) if end.is_infinite}
    together = sp.Tuple(*formulas.values())
    unknowns = in_order(together.free_symbols) + in_order(together.atoms(AppliedUndef))
    found = []
    # An order that the parameters' ranges rule out would make every later step empty.
    parameters = {name: symbols.symbol(name) for name in symbols.claim.open_parameters}
    ranged = together.has(*parameters.values()) and list(islice(sample_points(symbols), _DRAWS))
    for at, scale in product(ranged or [{}], _SAMPLE_SCALES):
        step = scale * width / (len(unknowns) + 1)
        sample = {x: lo + step * (index + 1) for index, x in enumerate(unknowns)}
        sample |= {x: sp.Rational(at[name]) for name, x in parameters.items() if name in at}
        values = {cut: formula.xreplace(sample) for cut, formula in formulas.items()}
        if all(value.is_real and value.is_number for value in values.values()):
            found.append({cut: sp.Rational(Fraction(str(x.n(30)))) for cut, x in values.items()})
    return min(found, key=lambda ranks: len(ranks) - len(_inside(ranks, symbols)), default=None)


def _inside(ranks: Mapping[Expr, Expr], symbols: Symbols) -> dict[Expr, Expr]:
    """One point for each rank in the span, in rising order."""
    low, high = ranks[symbols.lo], ranks[symbols.hi]
    points = {rank: cut for cut, rank in ranks.items() if low < rank < high}
    return dict(sorted({**points, low: symbols.lo, high: symbols.hi}.items()))


def _cells(
    integral: Expr,
    body: Expr,
    tests: Mapping[Expr, Expr],
    ranks: Mapping[Expr, Expr],
    symbols: Symbols,
) -> Iterator[Expr]:
    """An integral for each run of places over which the body has one formula."""
    person, cdf = symbols.person, integral.cdf
    places = (
        [_Subinterval(symbols.lo, symbols.lo, ranks[symbols.lo])] if integral.lower_closed else []
    )
    for (low, lower), (high, upper) in pairwise(_inside(ranks, symbols).items()):
        places.append(_Subinterval(lower, upper, (low + high) / 2))
        places += [] if upper.is_infinite else [_Subinterval(upper, upper, high)]

    def formula_in(place: _Subinterval) -> Expr:
        truths = {
            test: test.func(sp.sign((test.lhs - test.rhs).diff(person)) * (place.sample - rank), 0)
            for test, rank in ((test, ranks[cut]) for test, cut in tests.items())
        }
        return body.xreplace(truths)

    for formula, run in groupby(places, formula_in):
        first, *rest = run
        last = rest[-1] if rest else first
        lower, upper = first.lower, last.upper
        if lower == upper:
            mass = symbols.up_to(cdf, upper) - symbols.below(cdf, upper)
            yield value_at(formula, person, upper) * mass
        else:
            closed = first.upper == lower, last.lower == upper
            yield Stieltjes(formula, person, lower, upper, cdf(person), *closed).of(formula)


def _chain(ranks: Mapping[Expr, Expr], cells: Expr, symbols: Symbols) -> list[Expr]:
    """The order of the cuts: each compared with the next."""
    # The last cell may shrink to nothing if its body is a plain formula.
    last = [each.body for each in cells.atoms(Stieltjes) if each.upper == symbols.hi]
    plain = not any(sources_of_jumps(body, symbols.person) for body in last)
    chain = []
    for lower, upper in pairwise(
        sorted((x for x in ranks if not x.is_infinite), key=ranks.__getitem__)
    ):
        relation = sp.Le if upper == symbols.hi and plain else sp.Lt
        relation = sp.Eq if ranks[lower] == ranks[upper] else relation
        chain.append(relation(lower, upper, evaluate=False))
    return chain
