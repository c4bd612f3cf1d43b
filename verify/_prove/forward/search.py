"""From a pool of moves to a natural deduction: draw inferences forwards, and split where they stop.

Whatever can be inferred is, and then only what the goal rests on is kept. A case split comes
first on the tests that the goal itself branches on. An argument by contradiction is for a goal
that neither of those reaches.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from verify._core.build import FALSE, TRUE, all_of, any_of, conjuncts, implies, negate
from verify._core.terms import And, Compare, Forall, If, Iff, Implies, Not, Num, Or, Statement, Var
from verify._core.tree import free, size, substitute
from verify._prove.forward.algebra import tidied
from verify._prove.forward.inference import Inference, Reasoner, State
from verify._prove.forward.lines import Block, Line, cited, enclosed, every_line, mentioned
from verify._prove.forward.literals import (
    branchings,
    is_finiteness,
    is_order,
    is_trivial,
    literals,
    opposite,
    outside_binders,
    resolved,
    tests,
)
from verify._prove.forward.moves import Move
from verify._prove.forward.oracle import Thorough, fewest

_MOST_QUESTIONS = 2_000
_MOST_SPLITS = 3
_MOST_TESTS = 6
_MOST_TRIED = 6
_MOST_CASES = 6
_NEAR = ("approach", "beside")


class Stuck(Exception):
    """The moves that are left don't lead to the goal, as far as any solver sees."""


class Search(Reasoner):
    def show(self, goal: Statement, state: State) -> list[Line]:
        """Lines that end in the goal, or in a contradiction. Raises Stuck."""
        match goal:
            case Forall() if (use := self.pool.witness(goal)) and not self.holds(state, goal):
                at = dict(zip(goal.variables, map(Var, use.points), strict=True))
                limits, body = substitute(goal.range, at), substitute(goal.body, at)
                rest = replace(state, moves=tuple(x for x in state.moves if x.use != use))
                lines = self.show(body, rest.assuming(limits, use.points))
                block = Block("let", limits, tuple(lines), use.points)
                return [Line(goal, facts=(self.pool.facts[use],), blocks=(block,))]
            case Implies(premise, consequence):
                lines = self.show(consequence, state.assuming(premise))
                return [Line(goal, blocks=(Block("suppose", premise, tuple(lines)),))]
            case Iff(left, right):
                return self._each([implies(left, right), implies(right, left)], goal, state)
        state, inferences = self._propagate(goal, state)
        return _with_needed(inferences, self._finish(goal, state))

    def _each(self, parts: Sequence[Statement], goal: Statement, state: State) -> list[Line]:
        lines: list[Line] = []
        for part in parts:
            if not self.holds(state, part) or self.open_tests(part, state):
                own = self.show(part, state)
                if own[-1].statement == FALSE:
                    return [*lines, *own]
                lines += enclosed(own)
                state = state.assuming(all_of(each.statement for each in enclosed(own)))
        return [*lines, self.line(goal, state, "together")]

    def _propagate(self, goal: Statement, state: State) -> tuple[State, list[Inference]]:
        made: list[Inference] = []

        def draw(inferences: Iterable[Inference]) -> None:
            nonlocal state
            for each in (x for x in inferences if self._is_news(x, state)):
                made.append(each)
                state = state.after(each)
                draw(self.decoded(state, is_new=bool(each.points)))
                draw(islice(self.alternatives(state), 1))

        while not self.holds(state, goal) and self.oracle.asked < _MOST_QUESTIONS:
            before = len(made)
            for stage in (self.plain, partial(self._lemmas, rank=0), self._choices, self._lemmas):
                for move in state.ready:
                    draw(stage(move, state))
                    if len(made) > before and self.holds(state, goal):
                        return state, made
                if len(made) > before:
                    break
            else:
                break
        return state, made

    def _is_news(self, inference: Inference, state: State) -> bool:
        if inference.replaces != TRUE:
            return inference.replaces in state.known and not self.holds(state, FALSE)
        return bool(inference.points) or not self.holds(state, inference.statement)

    def _choices(self, move: Move, state: State) -> Iterator[Inference]:
        if move.chooses and move.rule not in _NEAR and self.holds(state, move.offers[0], move.fact):
            yield self.choice(move.offers[0], move, state)

    def _lemmas(self, move: Move, state: State, rank: int = 2) -> Iterator[Inference]:
        if not move.lemmas or (move.rank > rank and move.rule not in _NEAR):
            return
        support = self._support(move, state)
        rest = replace(state, moves=tuple(support))
        facts = [each.fact for each in support]
        for lemma in move.lemmas:
            if self.holds(state, lemma) or not self.follows(state, lemma, *facts):
                continue
            if self.holds(state, lemma, *(x.fact for x in support if x != move)):
                continue
            if move.rule not in _NEAR:
                yield Inference(lemma, (), partial(self._last_line, lemma, rest))
            elif self.holds(state, move.offers[0], move.fact) and not self.holds(
                state, FALSE, *facts
            ):
                yield Inference(lemma, (), partial(self._in_the_limit, lemma, move, rest))

    def _last_line(self, lemma: Statement, state: State) -> Line:
        return self.show(lemma, state)[-1]

    def _support(self, move: Move, state: State) -> list[Move]:
        """The moves that an argument about the points of this one could use."""
        own, reached = set(move.chooses), {*state.scope, *move.chooses}
        for each in state.moves:
            is_near = each.rule in _NEAR and move.rule not in _NEAR
            if each.chooses and each.needs <= reached and (each.needs & own or is_near):
                reached.update(each.chooses)
                own.update(() if is_near and not each.needs & own else each.chooses)
        return [x for x in state.moves if x.needs <= reached and reached.issuperset(x.chooses)]

    def _in_the_limit(self, lemma: Statement, move: Move, state: State) -> Line:
        choice = self.choice(move.offers[0], move, state)
        rest = self.show(lemma, state.assuming(choice.statement, choice.points))
        return Line(lemma, blocks=(Block("plain", TRUE, tuple(_with_needed([choice], rest))),))

    # Where inferences stop.

    def _finish(self, goal: Statement, state: State) -> list[Line]:
        is_shown, open_tests = self.holds(state, goal), self.open_tests(goal, state)
        if isinstance(goal, And) and (not is_shown or open_tests):
            return self._each(goal.parts, goal, state)
        may_branch = 0 < len(open_tests) <= _MOST_TESTS and not self.holds(state, FALSE)
        is_hidden = bool(open_tests[1:]) or not tests(goal)
        if may_branch and (not is_shown or (is_hidden and not self._is_evident(goal, state))):
            return [self._by_tests(goal, state)]
        if is_shown:
            return self._spelt_out(self.closing(goal, state), state)
        denied = state.assuming(self.denial(goal, state))
        if goal != FALSE and self._is_reached(FALSE, denied):
            return self._by_contradiction(goal, state)
        if parts := self._parts_of(goal, state):
            *lines, last = self._each(parts, goal, state)
            said = state.assuming(all_of(each.statement for each in lines))
            return [*lines, last if last.statement == FALSE else self.closing(goal, said)]
        occasions = [x for each in state.ready for x in each.occasions]
        if state.splits <= _MOST_SPLITS and (
            lemma := self._shared_by_cases(goal, state, occasions)
        ):
            return _with_needed([lemma], self.show(goal, state.after(lemma)))
        few = replace(state, moves=tuple(self._needed(goal, state)))
        if state.splits > _MOST_SPLITS or self.oracle.asked > _MOST_QUESTIONS:
            return self._outright(goal, few)
        ranked = self._splits(goal, state, few)
        if ranked and ranked[0][0] == 2:
            return [self._by_cases(goal, state, ranked[0][1])]
        is_negative = isinstance(goal, Not) or any(
            not self.holds(state, x.offers[0], x.fact) and self.holds(denied, x.offers[0], x.fact)
            for x in few.ready
            if x.chooses
        )
        if goal != FALSE and is_negative:
            return self._by_contradiction(goal, state)
        is_in_reach = self.holds(state, goal, *(each.fact for each in few.moves))
        ranked = [each for each in ranked if each[0] or is_in_reach]
        if late := next(self._late(few), None):
            is_near = late.points and self.pool.chooser[late.points[0]].rule in _NEAR
            if is_near or not ranked:
                later = replace(state.after(late), splits=state.splits + (not late.points))
                return _with_needed([late], self.show(goal, later))
        if ranked and is_in_reach:
            return [self._by_cases(goal, state, ranked[0][1])]
        return self._outright(goal, few)

    def _spelt_out(self, line: Line, state: State) -> list[Line]:
        """A contradiction that a given formula hides, after the denial of what it contradicts."""
        is_hidden = line.statement == FALSE and line.by_formula and state.splits <= _MOST_SPLITS
        # The longest is the one whose algebra needs showing.
        for each in sorted(line.cites, key=size)[::-1] if is_hidden else ():
            # No split is left to it, so that it can't come back here.
            rest = replace(state.without(each), moves=(), splits=_MOST_SPLITS + 1)
            if isinstance(each, Compare) and self.holds(rest, denial := opposite(each)):
                with suppress(Stuck):
                    lines = self._finish(denial, rest)
                    if any(x.since or x.reads != TRUE for x in every_line(lines)):
                        return [*lines, Line(FALSE, cites=(each, denial))]
        return [line]

    def _parts_of(self, goal: Statement, state: State) -> list[Statement]:
        """Two or more comparisons of means that give the goal, and can each be shown."""
        means = (opposite(x) for each in state.ready for x in each.occasions)
        facts = [each.fact for each in state.moves]
        parts = [x for x in means if not self.holds(state, x)]
        if goal == FALSE or not parts[1:] or not self.holds(state, goal, *parts):
            return []
        parts = fewest(self.oracle, parts, [*self.grounds(state), negate(goal)])
        return parts if parts[1:] and self.holds(state, all_of(parts), *facts) else []

    def _shared_by_cases(
        self, goal: Statement, state: State, atoms: Sequence[Statement]
    ) -> Inference | None:
        """An order between variables that follows whichever way one of the atoms goes."""
        for atom in atoms[:_MOST_TRIED]:
            ways = atom, self.denial(atom, state)
            if not any(self.holds(state, each) for each in ways):
                one, other = (self._propagate(goal, state.assuming(x))[0].known for x in ways)
                for each in (x for x in one if x in other and is_order(x) and x != goal):
                    if self._is_in_scope(each, state) and not self.holds(state, each):
                        return Inference(each, (), partial(self._by_cases, each, state, atom))
        return None

    def _is_in_scope(self, statement: Statement, state: State) -> bool:
        return free(statement) & self.pool.chooser.keys() <= state.scope

    def _is_evident(self, goal: Statement, state: State) -> bool:
        """Whether its only cases are indicators, and it needs no given formula."""
        branches = (x for x in outside_binders(goal) if isinstance(x, If) and tests(x))
        is_plain = all(isinstance(y, Num) for x in branches for y in (x.then, x.otherwise))
        return is_plain and not self.line(goal, state).by_formula

    def _is_reached(self, goal: Statement, state: State) -> bool:
        return self.holds(self._propagate(goal, state)[0], goal)

    def _needed(self, goal: Statement, state: State) -> list[Move]:
        """The moves that the goal can't do without, and those that choose their points."""
        ranked = [each.fact for each in sorted(state.moves, key=lambda move: move.rank)]
        fixed = [*self.grounds(state), negate(goal)]
        whole = [*fixed, *ranked]
        solver = (
            self.oracle if self.oracle.core(whole) else Thorough.refuting(self.pool.context, whole)
        )
        facts = fewest(solver, ranked, fixed, in_order=True) if solver else ranked
        kept = {each for each in state.moves if each.fact in facts}
        for each in state.moves[::-1]:
            if each.chooses and any(x.needs.intersection(each.chooses) for x in kept):
                kept.add(each)
        return [each for each in state.moves if each in kept]

    def _thorough(self, *statements: Sequence[Statement]) -> Thorough:
        if found := Thorough.refuting(self.pool.context, [x for each in statements for x in each]):
            return found
        raise Stuck

    def _late(self, state: State) -> Iterator[Inference]:
        """Inferences that a person makes only for want of better ones."""
        for move in sorted(state.ready, key=lambda move: move.rule not in _NEAR):
            offers = (x for x in move.offers if move.chooses and self.holds(state, x, move.fact))
            if offer := next(offers, None):
                gist = self._gist(offer, state, apart=False) if offer == move.fact else offer
                yield self.choice(gist, move, state)
            yield from (x for x in self.plain(move, state, 2) if self._is_news(x, state))

    def _by_contradiction(self, goal: Statement, state: State) -> list[Line]:
        denial = self.denial(goal, state)
        *before, last = self.show(FALSE, state.assuming(denial))
        if before and last.cites == (FALSE,):
            *before, last = before
        supposed = conjuncts(denial)
        if last.blocks or not set(supposed).isdisjoint(cited(before)):
            block = Block("contrary", denial, (*before, last))
            return [self._from_blocks(goal, state, [block])]
        # Only the last line needs the denial, so it may as well give the goal.
        sides = self.line(goal, state, given=[implies(denial, FALSE)]).cites
        cites = tuple(dict.fromkeys([*(x for x in last.cites if x not in supposed), *sides]))
        return [*before, replace(last, statement=goal, cites=cites)]

    def _from_blocks(self, goal: Statement, state: State, blocks: Sequence[Block]) -> Line:
        line = self.line(goal, state, given=[each.gives for each in blocks])
        return replace(line, blocks=tuple(blocks))

    def _splits(self, goal: Statement, state: State, few: State) -> list[tuple[int, Statement]]:
        """Undecided conditions of a few moves, the best first, each with how many of its two cases
        it settles."""
        atoms = [x for each in state.known if isinstance(each, Or) for x in literals(each)]
        atoms += (x for each in few.ready for x in each.occasions)
        atoms += (x for each in state.known for x in self.open_tests(each, state))
        for move in few.ready:
            guards = (x for x in literals(move.fact) if x not in move.results)
            atoms += (opposite(x) for x in guards if not is_finiteness(x))
        atoms += (
            x for each in state.known if not isinstance(each, Compare) for x in literals(each)
        )
        found = list[tuple[int, Statement]]()
        for atom in dict.fromkeys(x for x in atoms if isinstance(x, Compare)):
            ways = atom, self.denial(atom, state)
            if self._is_in_scope(atom, state) and not any(self.holds(state, x) for x in ways):
                found.append((sum(self._is_reached(goal, state.assuming(x)) for x in ways), atom))
                if found[-1][0] == 2 or len(found) == _MOST_TRIED:
                    break
        return sorted(found, key=lambda each: -each[0])

    def _by_cases(self, goal: Statement, state: State, test: Statement) -> Line:
        deeper = replace(state, splits=state.splits + 1)
        ways = test, self.denial(test, state)
        blocks = [Block("case", x, tuple(self.show(goal, deeper.assuming(x)))) for x in ways]
        return self._from_blocks(goal, state, blocks)

    def _by_tests(self, goal: Statement, state: State) -> Line:
        """A case for each way that the goal's tests can go. Those with nothing to show are one."""
        blocks, idle = [], []
        for cell in self.cells(goal, state, TRUE):
            inside = state.assuming(cell)
            reads = resolved(self.written_out(goal, inside), partial(self.holds, inside))
            if is_trivial(tidied(reads)):
                idle.append(cell)
            else:
                blocks.append(Block("case", cell, tuple(self.show(goal, inside))))
        if not blocks:
            return self.line(goal, state, "cases")
        if idle:
            rest = any_of(idle)
            blocks.append(Block("other case", rest, (self.line(goal, state.assuming(rest)),)))
        return self._from_blocks(goal, state, blocks)

    def _outright(self, goal: Statement, state: State) -> list[Line]:
        """The last resort: choose the points, list the facts, and leave the rest to the reader."""
        waiting = [x for x in state.moves if state.scope.isdisjoint(x.chooses) and not x.hides]
        waiting.sort(key=lambda each: not each.chooses)
        gists = ((each, self._gist(each.fact, state, not each.chooses)) for each in waiting)
        parts: dict[Statement, Move] = {}
        for each, gist in gists:
            parts |= {x: each for x in conjuncts(gist) if x not in parts}
        fixed = [*self.grounds(state), negate(goal)]
        solver = None if self.oracle.core([*fixed, *parts]) else self._thorough(fixed, [*parts])
        needed = fewest(solver or self.oracle, [*parts], fixed)
        lines = []
        for move in waiting:
            gist = all_of(each for each in needed if parts[each] is move)
            if not self._is_in_scope(gist, state.assuming(TRUE, move.chooses)):
                raise Stuck
            if gist != TRUE or move.chooses:
                lines.append(replace(self.line(gist, state, move.rule, move), points=move.chooses))
                state = state.assuming(gist, move.chooses)
        if not solver:
            return [*lines, self.closing(goal, state)]
        return [*lines, self._by_algebra(goal, state, solver)]

    def _by_algebra(
        self, goal: Statement, state: State, solver: Thorough, case: tuple[Statement, ...] = ()
    ) -> Line:
        """One identity if there is one, or one in each of a few cases. Failing that, the solver's
        word."""
        if self.holds(state, goal):
            return self.closing(goal, state)
        line = self.closing(goal, state, solver)
        found, granted = (
            (x, []) if (x := self.explained(line, state)) else self.by_identity(line, case)
        )
        if found or len(case) > _MOST_SPLITS:
            return found or line
        said = (self.written_out(goal, state), *line.cites)
        atoms = (*filter(is_order, granted), *(x for each in said for x in branchings(each)))
        splits = ((x, self.denial(x, state)) for x in atoms if isinstance(x, Compare))
        blocks = []
        for way in next((x for x in splits if not any(self.holds(state, y) for y in x)), ()):
            inner = self._by_algebra(goal, state.assuming(way), solver, (*case, way))
            blocks.append(Block("case", way, (inner,)))
            leaves = sum(not x.blocks for each in blocks for x in every_line(each.lines))
            if inner.rule == "algebra" or leaves > _MOST_CASES:
                return line
        return self._from_blocks(goal, state, blocks) if blocks else line

    def _gist(self, fact: Statement, state: State, apart: bool) -> Statement:
        """The fact without those of its conditions and parts that are known."""
        if self.holds(state, fact):
            return TRUE
        match fact:
            case And(parts):
                return all_of(self._gist(each, state, apart) for each in parts)
            case Implies(premise, consequence):
                left = (x for x in conjuncts(premise) if not self.follows(state, x))
                needs = all_of(self._gist(each, state, apart=False) for each in left)
                rest = self._gist(consequence, state, apart)
                parts = conjuncts(rest) if apart or rest == TRUE else (rest,)
                return all_of(implies(needs, each) for each in parts)
        return fact


def _with_needed(inferences: Sequence[Inference], lines: list[Line]) -> list[Line]:
    """The lines, after those of the inferences that they rest on."""
    for each in inferences[::-1]:
        is_cited = not set(cited(lines)).isdisjoint(conjuncts(each.statement))
        if is_cited or mentioned(lines).intersection(each.points):
            lines = [each.line(), *lines]
    return lines
