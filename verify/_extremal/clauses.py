"""Statements as the constraints of a program: each a comparison, at all the points of a range.

Where a statement can be met in several ways one is chosen at random, so that different starts try
different ones. A variable that need only exist becomes an unknown of the program.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, permutations, product
from random import Random

from verify._core.build import TRUE, ZERO, add, all_of, div, implies, mul, neg, negate, sub
from verify._core.terms import (
    Add,
    And,
    Call,
    Compare,
    Continuous,
    Derivative,
    Exists,
    Forall,
    Iff,
    Implies,
    Max,
    Min,
    Mul,
    Not,
    Num,
    Or,
    Relation,
    Statement,
    Term,
    Var,
)
from verify._core.tree import canonical, free, fresh, substitute

_MOST_PIECES = 8
_OPPOSITE: Mapping[Relation, Relation] = {"<": "<=", "<=": "<", "==": "!=", "!=": "=="}


@dataclass(frozen=True)
class Clause:
    """`body` holds at all values of the variables within `range`.

    `name` is that of the assumption it comes from. The program maximises the least slack of the
    clauses that are `aimed` at. An equation gives two clauses, and both remember it. A clause
    that `is_lazy` speaks of a curve, which a grid would miss, and is imposed only where it fails.
    """

    name: str
    body: Statement = TRUE
    variables: tuple[str, ...] = ()
    range: Statement = TRUE
    aimed: bool = False
    equation: Compare | None = None
    is_instance: bool = False
    is_lazy: bool = False

    @property
    def statement(self) -> Statement:
        return Forall(self.variables, self.range, self.body) if self.variables else self.body

    def instance(self, at: Mapping[str, Term]) -> "Clause":
        body = implies(substitute(self.range, at), substitute(self.body, at))
        return Clause(self.name, body, aimed=self.aimed, is_instance=True)


class Clausifier:
    """Collects clauses, and the names of the unknowns that they have beyond `taken`."""

    def __init__(self, taken: tuple[str, ...], random: Random) -> None:
        self.clauses: list[Clause] = []
        self.witnesses: list[str] = []
        self.continuous: list[Continuous] = []
        self._taken, self._random = taken, random

    def require(self, name: str, statement: Statement, *, aimed: bool = False) -> None:
        for clause in self._split(statement, Clause(name, aimed=aimed)):
            conditions = [] if aimed else _stationary(clause, self._taken)
            # An optimum may also be at an end or a kink, so some starts do without them.
            if conditions and self._random.random() < 0.7:
                self.clauses += [replace(clause, is_lazy=isinstance(clause.body, Or)), *conditions]
            else:
                self.clauses.append(clause)

    def _split(self, statement: Statement, outer: Clause) -> Iterator[Clause]:
        may_choose = not outer.variables
        match statement := _pushed(statement):
            case Continuous():
                self.continuous.append(statement)
            case Not(Implies(premise, consequence)):
                yield from self._split(premise, replace(outer, aimed=False))
                yield from self._split(negate(consequence), outer)
            case And(parts):
                for part in parts:
                    yield from self._split(part, outer)
            case Or(parts) if may_choose:
                yield from self._split(self._random.choice(parts), outer)
            case Forall(names, limits, body) if (
                free(outer.range).union(outer.variables).isdisjoint(names)
            ):
                within = all_of([outer.range, limits])
                yield from self._split(
                    body, replace(outer, variables=(*outer.variables, *names), range=within)
                )
            case Exists(names, limits, body) if may_choose:
                renamed = {name: Var(self._witness(name)) for name in names}
                yield from self._split(substitute(limits, renamed), replace(outer, aimed=False))
                yield from self._split(substitute(body, renamed), outer)
            case Compare("==", left, right):
                for sides in (left, right), (right, left):
                    yield replace(outer, body=Compare("<=", *sides), equation=statement)
            case Compare("!=", left, right) if may_choose:
                sides = self._random.choice([(left, right), (right, left)])
                yield from self._split(Compare("<", *sides), outer)
            case Compare("<" | "<=" as relation, left, right):
                for sides in product(pieces(left, 1), pieces(right, -1)):
                    yield replace(outer, body=Compare(relation, *sides))
            case _ if statement != TRUE:
                yield replace(outer, body=statement)

    def _witness(self, name: str) -> str:
        self.witnesses.append(fresh(name, (*self._taken, *self.witnesses)))
        return self.witnesses[-1]


def _pushed(statement: Statement) -> Statement:
    """The statement with a leading `not` moved inwards. Both sides of a denied comparison are taken
    to be defined."""
    match statement:
        case Implies(premise, consequence):
            return Or((negate(premise), consequence))
        case Iff(left, right):
            return Or((And((left, right)), And((negate(left), negate(right)))))
        case Not(Iff(left, right)):
            return _pushed(Iff(left, negate(right)))
        case Not(And(parts)):
            return Or(tuple(map(negate, parts)))
        case Not(Or(parts)):
            return And(tuple(map(negate, parts)))
        case Not(Forall(names, limits, body)):
            return Exists(names, limits, negate(body))
        case Not(Exists(names, limits, body)):
            return Forall(names, limits, negate(body))
        case Not(Compare(relation, left, right)):
            return Compare(_OPPOSITE[relation], right, left)
    return statement


def _stationary(clause: Clause, parameters: Sequence[str]) -> list[Clause]:
    """The first-order conditions, if the clause says that some parameters are an optimum, perhaps
    along a curve. No finite set of instances would pin them down exactly."""
    names, curve, body = clause.variables, None, clause.body
    match body:
        case Or((Not(Compare("==", left, right)), consequence)) if len(names) == 2:
            curve, body = sub(left, right), consequence
    if not isinstance(body, Compare) or not 0 < len(names) <= 2:
        return []
    for chosen in permutations([Var(x) for x in parameters if x in free(body)], len(names)):
        at = dict(zip(names, chosen, strict=True))
        if canonical(substitute(body.left, at)) == canonical(substitute(body.right, at)):
            break
    else:
        return []

    def slope(term: Term, name: str) -> Term:
        others = {each: x for each, x in at.items() if each != name}
        return Derivative(name, substitute(term, others), at[name], one_sided=False)

    rises = [slope(sub(body.left, body.right), name) for name in names]
    if curve is not None:  # Lagrange's condition
        rises = [sub(*(div(x, slope(curve, name)) for x, name in zip(rises, names, strict=True)))]
    return [
        Clause(clause.name, Compare("<=", *sides), equation=Compare("==", rise, ZERO))
        for rise in rises
        for sides in ((rise, ZERO), (ZERO, rise))
    ]


def pieces(term: Term, side: int) -> list[Term]:
    """Smoother terms whose greatest (`side` 1) or least (-1) is this one."""
    match term:
        case Call("abs", argument) if side > 0:
            return [argument, neg(argument)]
        case Max(first, second) | Min(first, second) if isinstance(term, Max) == (side > 0):
            return [*pieces(first, side), *pieces(second, side)]
        case Mul((Num(size) as factor, rest)):
            return [mul(factor, each) for each in pieces(rest, side if size > 0 else -side)]
        case Add(terms):
            sums = list(islice(product(*(pieces(x, side) for x in terms)), _MOST_PIECES + 1))
            if 1 < len(sums) <= _MOST_PIECES:
                return [add(*each) for each in sums]
    return [term]
