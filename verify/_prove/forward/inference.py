"""Drawing inferences from a pool of moves, and the line that states each one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from verify._core.build import FALSE, TRUE, ZERO, all_of, any_of, choose, conjuncts, negate
from verify._core.terms import Compare, Cost, Max, Min, Node, Or, Statement, Term
from verify._core.tree import N, binding, children, free, rebuild
from verify._prove.forward import identities
from verify._prove.forward.algebra import difference, has_product, signed_factors, solved, tidied
from verify._prove.forward.lines import Line
from verify._prove.forward.literals import (
    is_finiteness,
    is_order,
    is_trivial,
    opposite,
    resolved,
    tests,
)
from verify._prove.forward.moves import Move, Moves
from verify._prove.forward.oracle import Oracle, Thorough, fewest
from verify._prove.kernel.notation import eq, le, lt

_MOST_TESTS, _MOST_TRIES = 3, 2


@dataclass(frozen=True)
class Inference:
    """Its line is only worked out if the goal turns out to rest on it. What it `replaces` is no
    longer known, so that later lines cite the plainer form."""

    statement: Statement
    points: tuple[str, ...]
    line: Callable[[], Line]
    replaces: Statement = TRUE


@dataclass(frozen=True)
class State:
    known: tuple[Statement, ...]
    moves: tuple[Move, ...]
    scope: frozenset[str] = frozenset()
    splits: int = 0

    def assuming(self, statement: Statement, points: Sequence[str] = ()) -> State:
        known = tuple(dict.fromkeys([*self.known, *conjuncts(statement)]))
        return replace(self, known=known, scope=self.scope.union(points))

    def without(self, statement: Statement) -> State:
        return replace(self, known=tuple(each for each in self.known if each != statement))

    def after(self, inference: Inference) -> State:
        return self.without(inference.replaces).assuming(inference.statement, inference.points)

    @property
    def ready(self) -> list[Move]:
        possible = (each for each in self.moves if each.needs <= self.scope)
        return [x for x in possible if self.scope.isdisjoint(x.hides.union(x.chooses))]


class Reasoner:
    """The given formulas and the ambient facts are known in every state."""

    def __init__(self, moves: Moves) -> None:
        self.pool, self.oracle = moves.pool, Oracle(moves.pool.context)
        self._formulas = moves.formulas
        self._defining = all_of(fact for fact, _ in moves.formulas.values())
        self.ambient, self._tried = all_of(moves.ambient), Counter[Statement]()

    def grounds(self, state: State) -> list[Statement]:
        return [self.ambient, self._defining, *state.known]

    def holds(self, state: State, goal: Statement, *facts: Statement) -> bool:
        return goal in state.known or self.oracle.implies([*self.grounds(state), *facts], goal)

    def follows(self, state: State, goal: Statement, *facts: Statement) -> bool:
        """Like `holds`, with a second try at products."""
        if self.holds(state, goal, *facts):
            return True
        denied = [*self.grounds(state), *facts, negate(goal)]
        self._tried[goal] += 1
        is_hard = self._tried[goal] <= _MOST_TRIES and any(
            map(has_product, (goal, self._defining, *facts))
        )
        if is_hard and Thorough.refuting(self.pool.context, denied, 2):
            self._tried[goal] = 0
            return True
        return False

    def denial(self, statement: Statement, state: State) -> Statement:
        plain = opposite(statement)
        return plain if self.holds(state, any_of([statement, plain])) else negate(statement)

    def written_out(self, node: N, state: State) -> N:
        """With the formulas in place of the given costs and functions."""

        def visit(each: Node) -> Node:
            if each in self._formulas:
                assert isinstance(each, Term)
                formula = self._formulas[each][1]
                if isinstance(each, Cost) and not self.holds(state, eq(each, formula)):
                    formula = choose(lt(each.l, each.t), formula, ZERO)
                return visit(formula)
            is_leaf = binding(each)[0] or not children(each)
            return each if is_leaf else rebuild(each, [visit(x) for x in children(each)])

        found: N = visit(node)  # type: ignore[assignment]
        return found

    def open_tests(self, goal: Statement, state: State) -> list[Statement]:
        return tests(resolved(self.written_out(goal, state), partial(self.holds, state)))

    # Inferences.

    def offers(self, move: Move, state: State) -> list[Statement]:
        chosen = self.pool.chooser.keys()
        return [x for x in move.offers if free(x) & chosen <= state.scope and x not in state.known]

    def plain(self, move: Move, state: State, rank: int = 1) -> Iterator[Inference]:
        if move.chooses or move.rank > rank:
            return
        # An identity that holds only in some cases must wait for those to be told apart.
        granted = identities.comparisons_in(move.use) if move.rule == "combination" else ()
        if sum(not self.holds(state, each) for each in granted) > 1:
            return
        if self.holds(state, FALSE, move.fact):
            yield self._clashing(move, state)
            return
        for offer in self.offers(move, state):
            is_formula = move.rule == "differentiate" and not move.rank
            if (self.follows if is_formula else self.holds)(state, offer, move.fact):
                yield Inference(offer, (), partial(self._inferred, offer, move, state))

    def _clashing(self, move: Move, state: State) -> Inference:
        """What the move concludes from all but one of the things that it clashes with."""
        core = fewest(self.oracle, state.known, [self.ambient, self._defining, move.fact])
        for offer in self.offers(move, state) if move.rule != "combination" else ():
            if offer in move.results and self.holds(state, FALSE, offer):
                for other in core[::-1]:
                    rest = replace(state, known=tuple(each for each in core if each != other))
                    if self.holds(rest, offer, move.fact) and not self.holds(rest, offer):
                        return Inference(offer, (), partial(self._inferred, offer, move, rest))
        return Inference(FALSE, (), partial(self._inferred, FALSE, move, state))

    def alternatives(self, state: State) -> Iterator[Inference]:
        """The one that is left of several."""
        for either in (x for x in state.known if isinstance(x, Or)):
            left = (x for x in either.parts if self.holds(state, x))
            if (only := next(left, None)) and not set(conjuncts(only)) <= set(state.known):
                yield Inference(only, (), partial(self._without, only, either, state), either)

    def _without(self, only: Statement, either: Statement, state: State) -> Line:
        line = self.line(only, state, given=[either])
        return replace(line, cites=(either, *line.cites))

    def decoded(self, state: State, *, is_new: bool) -> Iterator[Inference]:
        """What a comparison of branching terms says, once its branches are known. If it is about a
        new point, what it says in each case that it allows."""
        for each in (x for x in state.known if isinstance(x, Compare) and not is_finiteness(x)):
            rest, said = state.without(each), None
            if is_new and 0 < len(tests(each)) <= _MOST_TESTS:
                cells = self.cells(each, rest, TRUE)
                possible = (x for x in cells if not self.holds(state.assuming(x), FALSE))
                said = any_of(all_of([x, self._reading(each, rest.assuming(x))]) for x in possible)
            elif each.relation == "==" and all(
                isinstance(x, Max | Min) for x in (each.left, each.right)
            ):
                plain = resolved(each, partial(self.holds, rest))
                said = None if any(isinstance(x, Max | Min) for x in children(plain)) else plain
            if said and not self.holds(state, FALSE):
                yield Inference(said, (), partial(self._without, said, each, state), each)

    def _reading(self, comparison: Compare, state: State) -> Statement:
        found = resolved(comparison, partial(self.holds, state))
        return TRUE if self.holds(state, found) else solved(found)

    def cells(self, goal: Statement, state: State, cell: Statement) -> Iterator[Statement]:
        """The ways in which the goal's tests can go."""
        inside = state.assuming(cell)
        if not (left := self.open_tests(goal, inside)):
            yield cell
        for way in (left[0], self.denial(left[0], state)) if left else ():
            yield from self.cells(goal, state, all_of([cell, way]))

    def choice(self, offer: Statement, move: Move, state: State) -> Inference:
        def line() -> Line:
            since = tuple(each for each in move.occasions if self.holds(state, each))
            found = self.line(all_of([offer, *since]), state, move.rule, move)
            return replace(found, statement=offer, points=move.chooses, since=since)

        return Inference(offer, move.chooses, line)

    # Lines.

    def line(
        self,
        goal: Statement,
        state: State,
        rule: str = "",
        move: Move | None = None,
        given: Sequence[Statement] = (),
        solver: Thorough | None = None,
    ) -> Line:
        """It cites as little as it can. What is `given` needs no citing."""
        facts = (self.ambient, move.fact) if move else (self.ambient,)
        fixed = [*facts, *given, negate(goal)]
        if not (solver or self.oracle.core(whole := [*fixed, self._defining, *state.known])):
            solver = Thorough.refuting(self.pool.context, whole)
        # A reader would sooner be given a variable's range than a lemma that implies it.
        ranges = [] if solver else [*filter(is_order, state.known)]
        rest = [self._defining, *(x for x in state.known if x not in ranges)]
        needed = fewest(solver or self.oracle, rest, [*fixed, *ranges])
        needed += fewest(self.oracle, ranges, [*fixed, *needed]) if ranges else ()
        by_formula = self._defining != TRUE and self._defining in needed
        cites = tuple(each for each in state.known if each in needed)
        return Line(
            goal, rule, cites, (*facts, *[self._defining] * by_formula), move.use if move else None,
            by_formula=by_formula,
        )  # fmt: skip

    def _is_worth_remarking(self, move: Move, state: State) -> bool:
        """Whether its remark holds, and by more than the ranges of the variables."""
        remark, ranges = move.remark, [*filter(is_order, state.known)]
        is_plain = remark == TRUE or (is_order(remark) and self.oracle.implies(ranges, remark))
        return not is_plain and self.holds(state, remark)

    def _inferred(self, offer: Statement, move: Move, state: State) -> Line:
        if offer in move.results[:1] and self._is_worth_remarking(move, state):
            line = self.line(all_of([offer, move.remark]), state, move.rule, move)
            return replace(line, statement=offer, since=(move.remark,))
        line = self.line(offer, state, move.rule, move)
        if offer in move.results or offer == FALSE:
            return line
        # The rule is used backwards, so say what it would have given, and what that contradicts.
        for other in line.cites[::-1]:
            rest = state.without(other).assuming(negate(offer))
            for result in move.results if not self.holds(rest, FALSE, move.fact) else ():
                is_given = self.holds(rest, result, move.fact) and not self.holds(rest, result)
                if is_given and self.holds(rest.assuming(other), negate(result)):
                    why = self.line(result, rest, move=move).cites
                    cites = (*line.cites, *(x for x in why if x in state.known))
                    return replace(line, cites=cites, otherwise=result, against=other)
        return line

    def closing(self, goal: Statement, state: State, solver: Thorough | None = None) -> Line:
        """The goal, with how it reads once its branches are taken, and a gap's factors."""
        if self.holds(state, FALSE):
            return self.line(FALSE, state)
        rule = "algebra" if solver else ""
        plain = self.line(goal, state, rule, solver=solver)
        if not isinstance(goal, Compare):
            return plain
        full = self.written_out(goal, state) if plain.by_formula else goal
        reads = resolved(full, partial(self.holds, state), with_costs=True)
        since = tuple(filter(None, [difference(reads, plain.cites)]))
        reads = TRUE if reads == goal else reads
        for line in (Line(goal, reads=reads, since=x) for x in dict.fromkeys([since, ()])):
            if (solver or self.oracle).core([*self.grounds(state), negate(line.asserted)]):
                found = self.line(line.asserted, state, rule, solver=solver)
                return replace(found, statement=goal, reads=reads, since=line.since)
        return plain

    def explained(self, line: Line, state: State) -> Line | None:
        """A line that only a solver could check, with a reason that a reader can."""
        goal = line.read
        if identities.is_identity(goal, line.cites):
            return replace(line, rule="" if is_trivial(tidied(goal)) else "identity", since=())
        order = lt if isinstance(goal, Compare) and goal.relation == "<" else le
        for product in (x.right for x in line.since if isinstance(x, Compare)):
            signs = [(order(ZERO, x), order(x, ZERO)) for x in signed_factors(product, order is lt)]
            known = [next((x for x in each if self.holds(state, x)), FALSE) for each in signs]
            if FALSE not in known:
                why = self.line(all_of(known), state).cites
                return replace(line, rule="", cites=tuple(dict.fromkeys([*line.cites, *why])))
        return None

    def by_identity(
        self, line: Line, supposed: Sequence[Statement]
    ) -> tuple[Line | None, list[Compare]]:
        """The same from one `combination`, or else what its first case takes for granted."""
        cites = tuple(dict.fromkeys([*line.cites, *supposed]))
        denied = [*cites, *line.facts, negate(line.read)]
        uses = identities.refuting(self.pool.context, denied)
        granted = identities.comparisons_in(uses[0]) if uses else []
        left = [each for each in granted if not self.oracle.implies(denied, each)]
        if len(uses) != 1 or left or not (use := self.pool.add("combination", *uses[0].arguments)):
            return None, left
        facts = (*line.facts, self.pool.facts[use])
        return replace(line, rule=use.rule, cites=cites, facts=facts, use=use, since=()), []
