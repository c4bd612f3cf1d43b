"""Have the kernel prove each line again, from only what the line says that it rests on."""

from collections.abc import Sequence, Set

from verify._core.build import TRUE, all_of, conjuncts, negate
from verify._core.claim import Claim
from verify._core.terms import Statement
from verify._prove.forward.algebra import has_product
from verify._prove.forward.lines import Line
from verify._prove.forward.oracle import Thorough
from verify._prove.kernel.checker import Refutation, check, new_context


def are_sound(claim: Claim, lines: Sequence[Line], known: Set[Statement]) -> bool:
    """Whether each line follows, and cites only what is known or stands above it in its scope."""
    above = set(known)
    for line in lines:
        inside = (are_sound(claim, x.lines, above | {*conjuncts(x.supposed)}) for x in line.blocks)
        if not (above.issuperset(line.cites) and all(inside) and _follows(claim, line)):
            return False
        above.update(conjuncts(line.statement))
    return True


def _follows(claim: Claim, line: Line) -> bool:
    grounds = (*line.cites, *line.facts, *(block.gives for block in line.blocks))
    return all(
        _entails(claim, each, goal) for each, goal in ((grounds, line.asserted), *_remark(line))
    )


def _remark(line: Line) -> list[tuple[tuple[Statement, ...], Statement]]:
    """What is said to hold otherwise must follow without the line that it contradicts."""
    rest = (each for each in line.cites if each != line.against)
    grounds = (*rest, *line.facts, negate(line.statement))
    return [(grounds, line.otherwise)] if line.otherwise else []


def _entails(claim: Claim, grounds: tuple[Statement, ...], goal: Statement) -> bool:
    if goal == TRUE or set(conjuncts(goal)) <= set(conjuncts(all_of(grounds))):
        return True
    context, denied = new_context(claim, goal, *grounds), [*grounds, negate(goal)]
    # The general solver may lose itself in products, so the one that suits them is found first.
    solver = Thorough.refuting(context, denied) if any(map(has_product, denied)) else None
    is_algebraic = bool(solver and solver.is_algebraic)
    lemma = Refutation(goal, grounds, (), grounds, is_algebraic=is_algebraic)
    return lemma.theorem == TRUE or check(claim, lemma.theorem, [lemma]) is not None
