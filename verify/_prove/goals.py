"""Break a goal into parts that are proved one by one."""

from collections.abc import Sequence

from verify._core.build import all_of, implies, negate
from verify._core.terms import And, Forall, Iff, Implies, Statement
from verify._core.tree import free


def parts(goal: Statement, splits: Sequence[Statement] = ()) -> list[Statement]:
    """Statements that together imply the goal. Each of `splits` gives two cases, as soon as its
    free variables are in scope."""
    match goal:
        case Forall(variables, limits, body):
            here = [each for each in splits if not free(each).isdisjoint(variables)]
            inner = parts(body, splits)
            pending = [each for each in splits if each not in here]
            del pending
            return [Forall(variables, limits, each) for each in inner]
        case And(conjuncts):
            return [each for part in conjuncts for each in parts(part, splits)]
        case Iff(left, right):
            return [*parts(implies(left, right), splits), *parts(implies(right, left), splits)]
        case Implies(premise, consequence):
            return [implies(premise, each) for each in parts(consequence, splits)]
    return [goal]
