"""The points of a feature space, which may be compared and passed on, but are not numbers."""

from collections.abc import Sequence

from verify._core.terms import Apply, Num, Term, Var
from verify._core.tree import fresh
from verify._language import syntax
from verify._language.scope import Hole, Meaning, Point, Scope, Setting

NO_NUMBER = (
    "a point of a feature space isn't a number: use likelihood(x), or compare it with == or !="
)


def numbering(setting: Setting) -> str:
    """The name of the model's function from a label to the number of its point."""
    return fresh("point_number", setting.functions)


def label(scope: Scope, found: Meaning, node: syntax.Syntax | None = None) -> Term:
    """The term for a point. A given space's points may be named by their numbers."""
    count = _count(scope)
    match found:
        case Point(term):
            return term
        case Hole(name):
            return Var(name)
        case Num(value) if value in range(1, count + 1):
            return found
    named = f", or give its number from 1 to {count}" if count else ""
    raise scope.error(f"a point is needed here: bind one with feature(x){named}", node)


def comparable(scope: Scope, chain: syntax.Chain, sides: Sequence[Meaning]) -> Sequence[Meaning]:
    """The sides of a chain, as numbers that are equal exactly if they are the same point."""
    if not any(isinstance(side, Point) for side in sides) or {*chain.operators} - {"==", "!="}:
        return sides
    labels = [label(scope, *each) for each in zip(sides, chain.operands, strict=True)]
    # Many labels of an unknown space may stand for one point.
    return labels if _count(scope) else [Apply(numbering(scope.setting), (x,)) for x in labels]


def as_argument(scope: Scope, function: str, found: Meaning) -> Meaning:
    """A declared function may take a point. Its formula, if any, sees the point's number."""
    if not isinstance(found, Point):
        return found
    if not _count(scope) and scope.setting.functions[function].body is not None:
        cause = f"{function} has a formula, but the points of an unknown space have no numbers"
        raise scope.error(f"{cause}: give it likelihood(x), or write it under define")
    return found.label


def _count(scope: Scope) -> int:
    space = scope.setting.features
    return len(space.likelihoods) if space else 0
