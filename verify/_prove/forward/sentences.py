"""A statement in words, so that only its comparisons stay formulas."""

from collections.abc import Iterable, Iterator, Sequence

from verify._core.build import ONE, OO, TRUE, ZERO, all_of, any_of, conjuncts, neg, negate
from verify._core.evidence import Prose
from verify._core.printing import as_call, chains
from verify._core.terms import (
    And,
    Apply,
    Call,
    Compare,
    Continuous,
    Defined,
    Exists,
    Forall,
    If,
    Iff,
    Implies,
    Not,
    Num,
    Or,
    Statement,
    Truth,
    Var,
)
from verify._core.tree import free
from verify._prove.forward.literals import is_finiteness, is_trivial, opposite


def listed(items: Iterable[Prose], last: str = " and ") -> Prose:
    *rest, final = [*items] or [()]
    head = [x for each in rest for x in (*each, ", ")][:-1]
    return (*head, last, *final) if rest else final


def capitalised(prose: Prose) -> Prose:
    first = prose[0] if prose else None
    return (first[:1].upper() + first[1:], *prose[1:]) if isinstance(first, str) else prose


def variables(names: Iterable[str]) -> Prose:
    return listed((Var(each),) for each in names)


def in_words(statement: Statement) -> Prose:
    match statement:
        case Truth(value):
            return ("there is nothing to show" if value else "there is a contradiction",)
        case Compare(_, Call("abs", term), _) if is_finiteness(statement):
            return (term, " is finite")
        case Defined(term):
            return (term, " exists")
        case Compare("==", If(test, then, otherwise), value) if (then, otherwise, value) == (
            ONE,
            ZERO,
            ZERO,
        ):
            return in_words(negate(test))
        case Continuous(names, body):
            if called := as_call(statement):
                return (*called[1], " is continuous")
            return (body, " is continuous in ", *variables(names))
        case And(parts):
            kept = [
                each for each in parts if not (is_finiteness(each) or is_trivial(each))
            ] or parts
            runs = list(_runs(_in_order(_as_equations(kept))))
            return listed((x,) if isinstance(x, And) else _part(x, len(runs)) for x in runs)
        case Or(parts) if (name := _continuous(parts[-1])) and _continuous(parts[0]):
            return (Var(name), " is continuous there")
        case Forall() if name := _continuous(statement):
            return (Var(name), " is continuous on its domain")
        case Or(parts):
            return listed((_part(each) for each in parts), " or ")
        case Not(inner):
            return _denial(inner)
        case Implies(first, Implies(second, consequence)):
            return in_words(Implies(all_of([first, second]), consequence))
        case Implies(premise, consequence):
            return ("if ", *in_words(premise), ", then ", *in_words(consequence))
        case Iff(left, right):
            return (*_part(left), " exactly when ", *_part(right))
        case Forall(names, limits, body):
            return (*for_all(names, limits), ", ", *in_words(body))
        case Exists(names, limits, body):
            lead = "there are " if names[1:] else "there is "
            return (lead, *variables(names), " such that ", *in_words(all_of([limits, body])))
    return (statement,)


def _continuous(statement: Statement) -> str | None:
    """The declared function that is said to be continuous, on the span or on each stretch of it."""
    match conjuncts(statement)[:1]:
        case (Continuous(_, Apply(name)) | Forall(_, _, Continuous(_, Apply(name))),):
            return name
    return None


def _as_equations(parts: Sequence[Statement]) -> list[Statement]:
    """With an equation for each pair of opposite bounds, and with no infinite bound."""
    found: list[Statement] = []
    for each in parts:
        match each:
            case Compare("<=", left, right) if (other := Compare("<=", right, left)) in found:
                sides = (right, left) if isinstance(left, Num) else (left, right)
                found[found.index(other)] = Compare("==", *sides)
            case Compare("<", left, right) if OO in (neg(left), right) and parts[1:]:
                pass
            case _:
                found.append(each)
    return found or list(parts)


def _runs(parts: Sequence[Statement]) -> Iterator[Statement]:
    """Chains of comparisons, none of which passes through a number."""
    for first, links in chains(parts):
        run = [first]
        for link in links:
            if isinstance(link.left, Num):
                yield all_of(run)
                run = []
            run.append(link)
        yield all_of(run)


def _denial(statement: Statement) -> Prose:
    match statement:
        case And(parts):
            return in_words(any_of(map(opposite, parts)))
        case Or(parts):
            return in_words(all_of(map(opposite, parts)))
        case Implies(premise, consequence):
            return in_words(all_of([premise, opposite(consequence)]))
        case Exists(names, limits, body):
            return (
                "there is no ",
                *variables(names),
                " such that ",
                *in_words(all_of([limits, body])),
            )
        case Compare() if not is_finiteness(statement):
            return (opposite(statement),)
    return ("it is false that ", *_part(statement))


def for_all(names: Sequence[str], limits: Statement, lead: str = "for all ") -> Prose:
    slopes = any(isinstance(each, Defined) for each in conjuncts(limits))
    bounds = all_of(each for each in conjuncts(limits) if not isinstance(each, Defined))
    where = (" at which the derivatives exist",) * slopes
    if bounds == TRUE:
        return (lead, *variables(names), *where)
    is_plain = free(bounds) == set(names) and len(said := in_words(bounds)) == 1
    if is_plain and lead == "for all ":
        return (lead, *said, *where)
    joint = " for which " if any(isinstance(x, Exists) for x in conjuncts(bounds)) else " with "
    return (lead, *variables(names), joint, *in_words(bounds), *where)


def _part(statement: Statement, among: int = 2) -> Prose:
    words = in_words(statement)
    is_compound = isinstance(statement, And | Or | Not | Implies | Iff | Forall | Exists)
    return ("(", *words, ")") if is_compound and len(words) > 1 and among > 1 else words


def _in_order(parts: Sequence[Statement]) -> list[Statement]:
    """With no bound that follows from two others, and each comparison after one that it
    continues."""
    orders = [x for x in parts if isinstance(x, Compare) and x.relation in ("<", "<=")]

    def is_idle(x: Statement) -> bool:
        return (
            x in orders
            and isinstance(x, Compare)
            and any(
                (a.left, a.right, b.right) == (x.left, b.left, x.right)
                and "<" in (a.relation, b.relation)
                and isinstance(a.right, Var)
                for a in orders
                for b in orders
            )
        )

    left, found = [each for each in parts if not is_idle(each)], list[Statement]()
    while left:
        ends = [x.right for x in orders if x in left]
        last = found[-1].right if found and isinstance(found[-1], Compare) else None
        following = (x for x in orders if x in left and x.left == last)
        starting = (
            x for x in left if not (x in orders and isinstance(x, Compare) and x.left in ends)
        )
        found.append(next(following, None) or next(starting, left[0]))
        left.remove(found[-1])
    return found
