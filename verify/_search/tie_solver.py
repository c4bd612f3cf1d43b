"""Solving for one number of a model, so that a comparison ties or just tips over.

Random draws never give equal base rates. But a mean is a ratio of linear functions of any one
weight or scale, so three values give its root exactly. The roots are only proposals, and are
re-checked.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from random import Random

from verify._core.build import FALSE, TRUE, all_of, sub
from verify._core.evidence import Value
from verify._core.model import Model
from verify._core.terms import Compare, Exists, Forall, Node, Num, Statement, Term
from verify._core.tree import children, free, substitute
from verify._evaluate import value
from verify._evaluate.rationals import simplest
from verify._search.candidates import Candidate, ModelSpace
from verify._search.genes import Numbers

_LARGEST = 10**15


def comparisons(tree: Node, ranges: Statement = TRUE) -> Iterator[tuple[Compare, Statement]]:
    """Each comparison in the tree, at any depth, with the ranges that it stands under."""
    if isinstance(tree, Compare):
        yield tree, ranges
    if isinstance(tree, Forall | Exists):
        ranges = all_of([ranges, tree.range])
    for part in children(tree):
        yield from comparisons(part, ranges)


def has_equation(statement: Statement) -> bool:
    return any(each.relation in ("==", "!=") for each, _ in comparisons(statement))


def pinned(
    comparison: Compare,
    ranges: Statement,
    parameters: Sequence[str],
    points: Sequence[Fraction],
    atoms: Sequence[Fraction],
    random: Random,
) -> Compare | None:
    """The comparison with its variables at some of the points, within their ranges. One that
    has no range is a person's likelihood, and goes to an atom if there is one."""
    names = sorted((free(comparison) | free(ranges)).difference(parameters))
    for _ in range(20):
        at = {
            name: Num(random.choice(points if name in free(ranges) else atoms or points))
            for name in names
        }
        if substitute(ranges, at) != FALSE:
            found = substitute(comparison, at)
            return found if isinstance(found, Compare) else None
    return None


def numbers_in(candidate: Candidate, blanks: Sequence[str]) -> list[tuple[str, str]]:
    return [
        (blank, label)
        for blank in blanks
        for label, gene in candidate[blank].genes.items()
        if isinstance(gene.among, Numbers)
    ]


def tied(
    space: ModelSpace,
    candidate: Candidate,
    comparison: Compare,
    blank: str,
    label: str,
    reach: Fraction | int = 0,
) -> Candidate | None:
    """The candidate with one number moved to where the sides are equal, or past there by about
    `reach` times its size."""
    gene = candidate[blank].genes[label]
    start, among = gene.value, gene.among
    assert isinstance(start, Fraction) and isinstance(among, Numbers)
    difference = sub(comparison.left, comparison.right)

    def gap(x: Fraction) -> Fraction | None:
        return _number(difference, space.model(space.changed(candidate, blank, label, x)))

    step = start / 8 or Fraction(1, 8)
    root = _root(gap, start, step) if among.allows(start - 2 * step) else None
    if root is None or root == start:
        return None
    for x in _beyond(root, start, reach) if reach else [root]:
        if among.allows(x) and abs(x.numerator) * x.denominator < _LARGEST:
            return space.changed(candidate, blank, label, x)
    return None


def _number(term: Term, model: Model) -> Fraction | None:
    found = value(term, model, digits=8)
    return found.lower if isinstance(found, Value) and isinstance(found.lower, Fraction) else None


def _root(
    gap: Callable[[Fraction], Fraction | None], x: Fraction, step: Fraction
) -> Fraction | None:
    """Thiele's continued fraction through three points, for x as a function of the gap."""
    y0, y1 = gap(x), gap(x - step)
    if y0 is None or y1 is None or y0 == y1:
        return None
    y2 = gap(x - 2 * step)
    if y2 is None or y2 in (y0, y1):
        return None
    first, second = (y0 - y1) / step, (y0 - y2) / (2 * step)
    slope = first - y1 * (second - first) / (y2 - y1)
    return x - y0 / slope if slope else None


def _beyond(root: Fraction, start: Fraction, reach: Fraction | int) -> Iterator[Fraction]:
    """Plain numbers on the far side of the root, ever nearer to it."""
    for nearer in (1, 4, 32, 1024):
        factors = 1 + Fraction(reach, 2 * nearer), 1 + Fraction(reach, nearer)
        if root:
            ends = [root * x if (root > start) == (root > 0) else root / x for x in factors]
        else:
            ends = [start * (1 - x) for x in factors]
        yield simplest(min(ends), max(ends))
