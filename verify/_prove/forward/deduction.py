"""A whole certificate as one natural deduction, with each lemma where it is first needed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from verify._core.build import FALSE, TRUE, all_of, conjuncts
from verify._core.claim import Claim
from verify._core.terms import Apply, Cost, Exists, Forall, Statement
from verify._core.tree import binding, free, walk
from verify._prove import subgoals
from verify._prove.forward.inference import State
from verify._prove.forward.lines import Block, Line, cited, enclosed, every_line, mentioned
from verify._prove.forward.moves import Moves
from verify._prove.forward.pool import Pool
from verify._prove.forward.search import Search, Stuck
from verify._prove.kernel.checker import Certificate, Refutation, facts, new_context, source

_EASY, _FEW_CITES = 22, 7


@dataclass
class Deduction:
    claim: Claim
    certificate: Certificate
    given: frozenset[Statement]
    _serials: Iterator[int] = field(default_factory=count)

    def lines(self) -> list[Line]:
        last = self.certificate[-1]
        return self._lemma(last.theorem, last, (), set(self.given))

    def _lemma(
        self,
        goal: Statement,
        proof: Refutation,
        hypotheses: Sequence[Statement],
        told: set[Statement],
    ) -> list[Line]:
        """Lines for what a refutation proves, under the hypotheses. `told` gains what they say."""
        extra = all_of(each for each in proof.hypotheses if each not in hypotheses)
        if extra == TRUE:
            lines = self._argument(proof, told)
        else:
            block = Block(
                "suppose", extra, tuple(self._argument(proof, {*told, *conjuncts(extra)}))
            )
            lines = [Line(block.gives, blocks=(block,))]
        if lines[-1].statement not in (goal, FALSE):
            lines.append(
                Line(
                    goal,
                    "together",
                    (*conjuncts(all_of(hypotheses)), *conjuncts(lines[-1].statement)),
                )
            )
        told.update(x for line in lines for x in conjuncts(line.statement))
        return lines

    def _source(self, premise: Statement, user: Refutation) -> Refutation | None:
        earlier = {x.theorem: x for x in self.certificate[: self.certificate.index(user)][::-1]}
        found = source(earlier, user.hypotheses, premise)
        return earlier[found] if found else None

    def _argument(self, proof: Refutation, told: set[Statement]) -> list[Line]:
        last = proof.premises[-1] if proof.premises else TRUE
        inner = self._source(last, proof) if proof.method == "logic" else None
        if inner and (proof.uses or len(inner.hypotheses) > len(proof.hypotheses)):
            before = self._premises(proof, conjuncts(all_of(proof.premises[:-1])), told)
            return [*before, *self._opened(proof, inner, told)]
        lines = enclosed(self._ground(proof))
        return [*self._premises(proof, cited(lines), told), *lines]

    def _premises(
        self, proof: Refutation, needed: Sequence[Statement], told: set[Statement]
    ) -> list[Line]:
        lines = []
        for premise in proof.premises:
            wanted = (x for x in conjuncts(premise) if x in needed and x not in proof.hypotheses)
            if not told.issuperset(wanted) and (lemma := self._source(premise, proof)):
                lines += self._lemma(premise, lemma, proof.hypotheses, told)
        return lines

    def _opened(self, proof: Refutation, inner: Refutation, told: set[Statement]) -> list[Line]:
        """The refutation only fixes the goal's variables, supposes its premise or names a point."""
        hypotheses = conjuncts(all_of(proof.hypotheses))
        found = tuple(facts(new_context(self.claim, proof.goal, *proof.hypotheses), proof.uses))
        extra = all_of(each for each in inner.hypotheses if each not in proof.hypotheses)
        points = tuple(name for use in proof.uses for name in use.points)
        lines = self._argument(inner, {*told, *conjuncts(extra)})
        if inner.goal == proof.goal and proof.uses:
            named = proof.uses[0].arguments[0]
            assert isinstance(named, Exists)
            if mentioned(lines).isdisjoint(points) and set(cited(lines)).isdisjoint(
                conjuncts(extra)
            ):
                return lines
            return enclosed(
                [Line(extra, "witness", (named, *hypotheses), found, proof.uses[0], points), *lines]
            )
        block = Block("let" if points else "suppose", extra, tuple(lines), points)
        cites = conjuncts(all_of([*hypotheses, *proof.premises[:-1]]))
        return [Line(proof.goal, cites=cites, facts=found, blocks=(block,))]

    def _ground(self, proof: Refutation) -> list[Line]:
        context = new_context(self.claim, proof.goal, *proof.hypotheses)
        pool = Pool(context, self._serials)
        pool.copy(proof.uses, {})
        ranges = [x for x in self.claim_ranges if free(x) <= {*context.parameters}]
        known = conjuncts(all_of([*ranges, *proof.hypotheses, *proof.premises]))
        found = tuple(pool.facts.values())
        is_logic = all(use.rule in ("instance", "witness") for use in proof.uses)
        if is_logic and set(subgoals.parts(proof.goal)) <= set(proof.premises):
            return [Line(proof.goal, "together", conjuncts(all_of(proof.premises)), found)]
        if worked := self._worked_out(proof, known):
            return worked
        ways = []
        for is_literal in (False, True):
            with suppress(Stuck):
                own = Pool(new_context(self.claim, proof.goal, *proof.hypotheses), self._serials)
                own.copy(proof.uses, {})
                moves = Moves(own, proof.goal, is_literal=is_literal)
                ways.append(Search(moves).show(proof.goal, State(known, tuple(moves.found))))
                if _effort(ways[-1]) <= _EASY:
                    break
        if not ways:
            raise Stuck
        return min(ways, key=_effort)

    def _worked_out(self, proof: Refutation, known: tuple[Statement, ...]) -> list[Line]:
        """What the evaluator decided about a given cost, from its formula, if that is easy."""
        goal = proof.goal
        if [use.rule for use in proof.uses] != ["evaluated"]:
            return []
        pool = Pool(new_context(self.claim, goal, *proof.hypotheses), self._serials)
        if isinstance(goal, Forall):
            pool.add("witness", goal, points=goal.variables)
        body = pool.opened(goal)
        if any(binding(each)[0] for each in walk(body)):
            return []
        for each in (x for x in walk(body) if isinstance(x, Cost | Apply)):
            pool.add("definition", each)
        with suppress(Stuck):
            moves = Moves(pool, goal)
            lines = Search(moves).show(goal, State(known, tuple(moves.found)))
            is_shown = all(x.rule != "algebra" or x.since for x in every_line(lines))
            return lines if is_shown and _effort(lines) <= _EASY else []
        return []

    @property
    def claim_ranges(self) -> list[Statement]:
        return [x for x in conjuncts(self.claim.ranges) if x in self.given]


def _effort(lines: Sequence[Line]) -> int:
    """A measure of what the lines ask of a reader. A line that cites much counts for more."""
    own = (x for x in every_line(lines))
    return sum(
        1 + len(x.blocks) + (len(x.cites) - _FEW_CITES) * (len(x.cites) > _FEW_CITES) for x in own
    )
