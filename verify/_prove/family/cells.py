"""The parameters' ranges, cut into cells in each of which a claim is true, false or undecided."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from verify._core import build
from verify._core.claim import Claim, Named
from verify._core.evidence import Name
from verify._core.terms import Continuous, Exists, Forall, Statement
from verify._core.tree import free, walk
from verify._prove.family.argument import Argument
from verify._prove.family.notes import Notebook
from verify._semantics.budget import Unsupported, outcome, settled
from verify._symbolic.bridge import Expr
from verify._symbolic.domain import Domain
from verify._symbolic.interpreter import scope_on
from verify._symbolic.intervals import Piece, along
from verify._symbolic.region import Effort, Region

STEPS = 12_000


@dataclass(frozen=True)
class Cell:
    """A nonempty piece for each open parameter in turn, whose ends depend on the earlier ones."""

    pieces: tuple[Piece[object], ...]
    holds: bool | Unsupported


def cells(claim: Claim, goal: Statement, effort: Effort, notebook: Notebook) -> list[Cell]:
    """In order. They cover the ranges, and one that is not decided may reach beyond them."""
    return cells_by(claim, lambda scope: follows(scope, claim, goal), effort, notebook)


def cells_by(
    claim: Claim, test: Callable[[Argument], bool], effort: Effort, notebook: Notebook
) -> list[Cell]:
    origin = scope_on(Domain.of([], effort), claim)

    def below(scope: Argument, names: Sequence[str], limits: Sequence[Statement]) -> list[Cell]:
        now = [limit for limit in limits if free(limit).isdisjoint(names)]
        if not scope.plain.truth(build.all_of(now)):
            return []
        if not names:
            return [Cell((), outcome(partial(test, scope)))]

        def inner(region: Region, x: Expr) -> list[Cell]:
            later = [limit for limit in limits if limit not in now]
            try:
                return below(scope.within(region, names[0], x), names[1:], later)
            except Unsupported as stuck:
                return [Cell((), stuck)]

        pieces = along(scope.region, names[0], inner)
        return [Cell((p, *cell.pieces), cell.holds) for p in pieces for cell in p.result]

    return below(
        Argument.on(origin, notebook), claim.open_parameters, build.conjuncts(claim.ranges)
    )


def follows(scope: Argument, claim: Claim, goal: Statement) -> bool:
    """Whether the goal holds or an assumption fails. Assumptions without quantifiers come first,
    since they are cheap and may spare the goal."""

    def fails(assumption: Named) -> bool:
        if Argument.on(scope, Notebook()).truth(assumption.statement):
            return False
        scope.notebook.assumptions.add(assumption.name)
        scope.note("assumption", Name(assumption.name), " fails, so there is nothing to show")
        return True

    def holds() -> bool:
        own = replace(scope.notebook, notes=[])
        if found := Argument.on(scope, own).truth(goal):
            scope.notebook.notes += own.notes
        return found

    def tests() -> Iterator[partial[bool]]:
        yield from (partial(fails, each) for each in claim.assumptions if _is_plain(each))
        yield partial(holds)
        yield from (partial(fails, each) for each in claim.assumptions if not _is_plain(each))

    return settled(map(outcome, tests()), decisive=True)


def _is_plain(assumption: Named) -> bool:
    nodes = walk(assumption.statement)
    return not any(isinstance(node, Forall | Exists | Continuous) for node in nodes)
