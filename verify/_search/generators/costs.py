"""Costs, as sums of simple terms with positive weights.

Every term is non-negative and never falls in t, so every sum is in the class. The cost conditions
are closed under such sums too, which lets a search learn term by term which ones a claim allows.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache

from verify._core.build import HALF, ONE, ZERO, L, T, add, all_of, compare, mul, num, power, sub
from verify._core.model import Span
from verify._core.terms import If, Max, Min, Num, Relation, Statement, Term, Var
from verify._core.tree import free, substitute
from verify._search.generators.scales import draw_scale
from verify._search.genes import POINT, SCALE, SIZE, THRESHOLD, Draw

_D, _X, _TWO = sub(T, L), Var("x"), num(2)


@dataclass(frozen=True)
class CostTerm:
    """A formula in l, t and perhaps a break point x.

    A `strict` term is outcome monotonic. A `monotonic` one never rises in l, and so keeps a sum
    outcome monotonic. `likelihood` says that it meets the likelihood condition.
    """

    formula: Term
    kind: str
    odds: float
    strict: bool = False
    monotonic: bool = True
    likelihood: bool = True

    @property
    def continuous(self) -> bool:
        return self.kind not in (_FEE, _JUMP)

    @property
    def breaks(self) -> bool:
        return "x" in free(self.formula)

    @property
    def breaks_in_t(self) -> bool:
        return isinstance(self.formula, If) and free(self.formula.test) == {"x", "t"}

    @property
    def family(self) -> str:
        if not self.monotonic:
            return "rising in l"
        if self.continuous:
            return "kink" if self.breaks else "smooth"
        return "jump" if self.breaks else "fee"


_CONVEX, _CONCAVE = "shift-invariant, convex", "shift-invariant, concave"
_SEPARABLE, _GENERAL = "separable", "general two-variable"
_FEE, _JUMP = "with a fee", "with a jump"


def _when(test: Statement, then: Term = ONE) -> Term:
    return If(test, then, ZERO)


def _between(first: Relation, second: Relation) -> Term:
    return _when(all_of([compare(first, L, _X), compare(second, _X, T)]))


def _separable(part: Callable[[Term], Term]) -> Term:
    return sub(part(T), part(L))


def _smooth(formula: Term, kind: str, odds: float, *, likelihood: bool = True) -> CostTerm:
    return CostTerm(formula, kind, odds, strict=True, likelihood=likelihood)


TERMS: Mapping[str, CostTerm] = {
    "linear": _smooth(_D, "linear", 24),
    "square": _smooth(power(_D, _TWO), _CONVEX, 4),
    "squares": _smooth(_separable(lambda x: power(x, _TWO)), _SEPARABLE, 3),
    "concave": _smooth(sub(mul(_TWO, _D), power(_D, _TWO)), _CONCAVE, 3, likelihood=False),
    "dear when high": _smooth(mul(T, _D), _GENERAL, 2),
    "dear from below": _smooth(mul(sub(ONE, L), _D), _GENERAL, 2),
    "cheap when high": _smooth(mul(sub(_TWO, T), _D), _GENERAL, 2, likelihood=False),
    "cheap from below": _smooth(mul(add(ONE, L), _D), _GENERAL, 1, likelihood=False),
    "falling squares": _smooth(mul(sub(sub(_TWO, T), L), _D), _SEPARABLE, 2),
    "cube": _smooth(power(_D, num(3)), _CONVEX, 1),
    "cubes": _smooth(_separable(lambda x: power(x, num(3))), _SEPARABLE, 1),
    "saturating": _smooth(sub(ONE, power(sub(ONE, _D), num(3))), _CONCAVE, 2, likelihood=False),
    "fee": CostTerm(ONE, _FEE, 5),
    "fee in t": CostTerm(T, _FEE, 1.5),
    "fee in l": CostTerm(sub(ONE, L), _FEE, 1.5),
    "capped": CostTerm(Min(_D, _X), _CONCAVE, 4, likelihood=False),
    "free at first": CostTerm(Max(sub(_D, _X), ZERO), _CONVEX, 2),
    "steep above": CostTerm(_separable(lambda x: Max(x, _X)), _SEPARABLE, 2),
    "steep below": CostTerm(_separable(lambda x: Min(x, _X)), _SEPARABLE, 2),
    "extra above": CostTerm(mul(Max(sub(T, _X), ZERO), _D), _GENERAL, 1),
    "extra from below": CostTerm(mul(Max(sub(_X, L), ZERO), _D), _GENERAL, 1),
    "step at t": CostTerm(_when(compare("<=", _X, T)), _JUMP, 3),
    "step after t": CostTerm(_when(compare("<", _X, T)), _JUMP, 1),
    "step below l": CostTerm(_when(compare("<", L, _X)), _JUMP, 1),
    "step at l": CostTerm(_when(compare("<=", L, _X)), _JUMP, 1),
    "slope at t": CostTerm(_when(compare("<=", _X, T), _D), _JUMP, 3),
    "slope after t": CostTerm(_when(compare("<", _X, T), _D), _JUMP, 1),
    "slope below l": CostTerm(_when(compare("<", L, _X), _D), _JUMP, 1),
    "toll at": CostTerm(_between("<", "<="), _JUMP, 1),
    "toll after": CostTerm(_between("<=", "<"), _JUMP, 0.5),
    "long move": CostTerm(_when(compare("<=", _X, _D)), _JUMP, 1),
    "longer move": CostTerm(_when(compare("<", _X, _D)), _JUMP, 0.5),
    "dear from above": CostTerm(mul(L, _D), _GENERAL, 2, monotonic=False, likelihood=False),
    "dearest from above": CostTerm(
        mul(power(L, num(3)), _D), _GENERAL, 1, monotonic=False, likelihood=False
    ),
    "fee from above": CostTerm(L, _FEE, 1.5, monotonic=False),
    "slope above l": CostTerm(_when(compare("<", _X, L), _D), _JUMP, 3, monotonic=False),
    "step above l": CostTerm(_when(compare("<=", _X, L)), _JUMP, 1.5, monotonic=False),
    # More than the benefit at its plainest weight, so that the order of dropping out is upset.
    "barrier above l": CostTerm(_when(compare("<=", _X, L), _TWO), _JUMP, 3, monotonic=False),
    "steep above l": CostTerm(
        _when(compare("<", _X, L), mul(num(4), _D)), _JUMP, 3, monotonic=False
    ),
    "extra from above": CostTerm(
        mul(Max(sub(L, _X), ZERO), _D), _GENERAL, 1.5, monotonic=False, likelihood=False
    ),
    "one likelihood": CostTerm(_when(compare("==", L, _X)), _JUMP, 0.3, monotonic=False),
    "root": _smooth(power(_D, HALF), "with an unbounded slope", 0.2, likelihood=False),
}


# The awkward families are favoured. A search soon learns to leave out those that a claim forbids.
_FAMILIES = {"smooth": 2.0, "fee": 2.0, "kink": 3.5, "jump": 5.5, "rising in l": 3.5}


@dataclass(frozen=True, eq=False)
class Menu:
    """The odds of a sum's first term, of each later one's family, and of the terms in a family."""

    first: Mapping[str, float]
    later: tuple[Mapping[str, float], ...]
    families: Mapping[str, Mapping[str, float]]


@cache
def menu(*, monotonic: bool = False, continuous: bool = False, likelihood: bool = False) -> Menu:
    """The terms whose sums certainly meet the conditions that are asked for."""
    first: dict[str, float] = {}
    families: dict[str, dict[str, float]] = {}
    for name, term in TERMS.items():
        wanted = zip(
            (monotonic, continuous, likelihood),
            (term.monotonic, term.continuous, term.likelihood),
            strict=True,
        )
        if all(has for asked, has in wanted if asked):
            families.setdefault(term.family, {})[name] = term.odds
            first |= {name: term.odds} if term.strict else {}
    if not monotonic:
        rising = ("dear from above", "dearest from above") * (not likelihood)
        first |= {**dict.fromkeys(rising, 3.0), "none": 7.0}
    odds = {name: each for name, each in _FAMILIES.items() if name in families}
    later = tuple({"none": sum(odds.values()) * absent, **odds} for absent in (0.3, 3, 15))
    return Menu(first, later, families)


_ANY = menu()


def draw_cost(draw: Draw, owner: str = "", offered: Menu = _ANY) -> tuple[Term, set[str]]:
    """A cost on the unit square, and the kinds that it belongs to."""
    scale = draw.number(f"{owner}scale", SCALE)
    names = [draw.pick(f"{owner}first term", offered.first)]
    for slot, odds in enumerate(offered.later, 1):
        family = draw.pick(f"{owner}family#{slot}", odds)
        terms = offered.families.get(family)
        names.append(draw.pick(f"{owner}{family}#{slot}", terms) if terms else "none")
    weights: dict[tuple[str, Fraction | None], Fraction] = {}
    for slot, name in enumerate(names):
        if term := TERMS.get(name):
            breaks = THRESHOLD if term.breaks_in_t else POINT
            key = name, draw.number(f"{owner}break#{slot}", breaks) if term.breaks else None
            weights[key] = weights.get(key, 0) + scale * draw.number(f"{owner}size#{slot}", SIZE)
    formula = add(*(_weighted(*key, weight) for key, weight in weights.items()))
    return formula, _kinds([TERMS[name] for name, _ in weights])


@lru_cache(maxsize=1024)
def _weighted(name: str, point: Fraction | None, weight: Fraction) -> Term:
    formula = substitute(TERMS[name].formula, {"x": Num(point)} if point else {})
    if isinstance(formula, If):
        return If(formula.test, mul(Num(weight), formula.then), ZERO)
    return mul(Num(weight), formula)


def _kinds(terms: list[CostTerm]) -> set[str]:
    kinds = {term.kind for term in terms}
    shapes = kinds & {_CONVEX, _CONCAVE, _SEPARABLE, _GENERAL}
    if len(shapes) > 1:
        kinds = kinds - shapes | {_GENERAL}
    if shapes:
        kinds.discard("linear")
    if any(term.continuous and term.breaks for term in terms):
        kinds.add("with a kink")
    if not all(term.monotonic for term in terms):
        kinds.add("with a term that rises in l")
    return {f"cost: {kind}" for kind in kinds or {"zero"}}


_RELATIONS = {"unrelated": 4.0, "same": 0.5, "multiple": 2.0, "dearer": 2.0, "cheaper": 2.0}


def draw_costs(draw: Draw, owners: Sequence[str], span: Span) -> tuple[dict[str, Term], set[str]]:
    """Each unknown cost. Claims compare costs, so one may be made from the cost before it."""
    costs: dict[str, Term] = {}
    kinds: set[str] = set()
    former: str | None = None
    scale = draw_scale(draw, span)
    for owner in owners:
        relation = "unrelated" if former is None else draw.pick(f"{owner} relation", _RELATIONS)
        if former is not None and relation in ("same", "multiple"):
            factor = draw.number(f"{owner} factor", SIZE) if relation == "multiple" else 1
            costs[owner] = mul(num(factor), costs[former])
        else:
            own, seen = draw_cost(draw, owner and f"{owner} ")
            costs[owner] = scale.cost(own)
            kinds |= seen
            if former is not None and relation != "unrelated":
                costs[owner if relation == "dearer" else former] = add(costs[former], costs[owner])
        former = owner
    return costs, kinds
