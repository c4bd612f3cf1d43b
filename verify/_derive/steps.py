"""Derivations, step by step. Every measure goes through the same rules, whatever it is called."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy as sp

from verify._core.claim import Claim, Label
from verify._core.terms import Cost, Div, If, Term
from verify._core.text import show, with_group
from verify._core.tree import walk
from verify._derive import boundary, cells, leibniz, linearity, parts
from verify._derive.agreement import agreeing
from verify._derive.calculus import Jumps, in_order, is_cost, is_own_cost
from verify._derive.definition import by_name, written_out
from verify._derive.derivation import Derivation, Formula, Step
from verify._derive.printing import formula
from verify._derive.scope import Move, Scope
from verify._symbolic import closed_form
from verify._symbolic.bridge import Expr, to_sympy

_GATHERING = (cells.split, linearity.linearity, linearity.recognition)
_BOUNDARY = (boundary.bounded_end, boundary.continuity, boundary.no_atoms)
_FOR_A_VALUE = (linearity.masses, parts.by_parts, *_BOUNDARY, linearity.additivity)
_FOR_A_DERIVATIVE = (
    leibniz.leibniz,
    boundary.continuity,
    leibniz.implicit,
    linearity.masses,
    parts.by_parts_again,
    *_BOUNDARY,
)


@dataclass(frozen=True)
class Subject:
    """`labels` are the names that it is printed with, beside the claim's."""

    title: str
    term: Term
    labels: tuple[Label, ...] = ()


def derivation(subject: Subject, claim: Claim, closed_forms: bool) -> Derivation:
    scope = Scope(replace(claim, labels=(*subject.labels, *claim.labels)), subject.term)
    left = formula(by_name(scope.term, scope))
    moves = list(_moves(scope))
    if len(moves) == 1 and moves[0].result in scope.opaque.values():
        remark = "The rules work on means, on arithmetic with them and on its derivatives."
        moves = [Move("No rule applies", left.expression, remark)]
    elif scope.model.is_given:
        moves = list(agreeing(left.expression, moves, scope))
    if note := _what_stays(moves[-1].result, scope):
        moves[-1] = replace(moves[-1], remark=f"{moves[-1].remark} {note}".strip())
    moves.extend(_closed(moves[-1].result, scope, closed_forms))
    steps = tuple(_steps(left, moves))
    return Derivation(subject.title, steps, tuple(_notation(steps, scope)))


def _moves(scope: Scope) -> Iterator[Move]:
    """From the definition on. A rule that answers None ends the chain: no later one is safe."""
    expr = written_out(scope.term, scope)
    yield Move("Definition", expr, provisos=tuple(_denominators(scope)))
    later = _FOR_A_DERIVATIVE if expr.find(leibniz.is_pending) else _FOR_A_VALUE
    for rule in (*_GATHERING, *later):
        if (move := rule(expr, scope)) is None:
            return
        if move.result != expr:
            expr = move.result
            yield move


def _denominators(scope: Scope) -> Iterator[str]:
    """sympy cancels a measure against itself, even where it is 0 or infinite."""
    for node in walk(scope.term):
        if isinstance(node, Div) and any(isinstance(each, Cost | If) for each in walk(node.bottom)):
            yield f"{show(node.bottom, scope.claim.labels)} is finite and not 0"


def _what_stays(expr: Expr, scope: Scope) -> str:
    """Which assumption would remove the boundary terms that are left."""
    near = sp.Tuple(*expr.atoms(sp.Limit), *expr.atoms(Jumps))
    owners = {each.cost_owner for each in near.find(is_cost)}
    unknown = {owner for owner in owners if scope.model.costs[owner] is None}
    missing = [with_group("c", owner) for owner in sorted(unknown - set(scope.facts.continuous))]
    wanted = " and ".join(f"continuous({name})" for name in missing)
    return wanted and f"The terms for a fee and for jumps stay, since nothing assumes {wanted}."


def _closed(last: Expr, scope: Scope, wanted: bool) -> Iterator[Move]:
    found = closed_form(scope.term, scope.claim) if wanted else None
    if found is None and scope.model.is_given:
        why = "None was found" if wanted else "The search for one ran out of time"
        yield Move("No closed form", last, f"{why}, so the formula stays as it is.")
    elif found and (form := to_sympy(found.term, scope.parameters)) != last:
        remark = "It comes from the definition and the given model, and needs no proviso."
        if not found.trusted:
            remark += " It agrees with certified values at sample points, but is not proved."
        yield Move("Closed form", form, remark)


def _steps(left: Formula, moves: list[Move]) -> Iterator[Step]:
    """A proviso binds every later step, so it is said once."""
    said: set[str] = set()
    for move in moves:
        provisos = tuple(each for each in dict.fromkeys(move.provisos) if each not in said)
        said.update(provisos)
        assumptions = tuple(dict.fromkeys(move.assumptions))
        yield Step(move.rule, left, formula(move.result), assumptions, move.remark, provisos)


def _notation(steps: tuple[Step, ...], scope: Scope) -> Iterator[tuple[Formula, str]]:
    """The symbols that the steps show, and how to read their one-sided values and derivatives."""
    shown = sp.Tuple(steps[0].left.expression, *(step.right.expression for step in steps))
    unused = [each for each in (*scope.roots, scope.speed) if not shown.has(each)]
    for symbol, meaning in scope.notation.items():
        if shown.has(symbol) or not (symbol in scope.opaque.values() or symbol.has(*unused)):
            yield formula(symbol), meaning
    for limit in in_order(shown.atoms(sp.Limit)):
        cost, person, point, _ = limit.args
        if is_own_cost(cost, person) and cost.args[1] == point:
            yield formula(limit), "the fee for the smallest move, a limit from below"
            break
    for limit in in_order(shown.find(scope.is_below))[:1]:
        yield formula(limit), "the limit from below, which leaves out an atom there"
    for partial in in_order(shown.atoms(sp.Derivative)):
        if is_own_cost(partial.expr, scope.person) and partial.derivative_count == 1:
            yield formula(partial), "a partial derivative, named by its subscript"
            break
