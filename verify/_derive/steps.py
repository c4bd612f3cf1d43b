"""Derivations, step by step. Every measure goes through the same rules, whatever it is called."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy as sp

from verify._core.claim import Claim, Label
from verify._core.names import with_group
from verify._core.printing import show
from verify._core.terms import Cost, Div, If, Term
from verify._core.tree import walk
from verify._derive import by_parts, leibniz, linearity, roots, splitting
from verify._derive.derivation import Derivation, Equation, Printed
from verify._derive.numeric_check import agreeing
from verify._derive.printing import formula
from verify._derive.symbols import Rewrite, Symbols
from verify._derive.sympy_extensions import Jumps, in_order, is_cost, is_own_cost
from verify._derive.translation import by_name, written_out
from verify._symbolic import closed_form
from verify._symbolic.bridge import Expr, to_sympy

_GATHERING = (splitting.split, linearity.linearity, linearity.recognition)
_BOUNDARY = (by_parts.bounded_end, by_parts.continuity, by_parts.no_atoms)
_FOR_A_VALUE = (linearity.masses, by_parts.integrate, *_BOUNDARY, linearity.additivity)
_FOR_A_DERIVATIVE = (
    leibniz.leibniz,
    by_parts.continuity,
    leibniz.implicit,
    linearity.masses,
    by_parts.integrate_again,
    *_BOUNDARY,
)


@dataclass(frozen=True)
class Subject:
    """A term to derive. `labels` are names to print it with, beside the claim's."""

    title: str
    term: Term
    labels: tuple[Label, ...] = ()


def derivation(subject: Subject, claim: Claim, closed_forms: bool) -> Derivation:
    symbols = Symbols(replace(claim, labels=(*subject.labels, *claim.labels)), subject.term)
    left = formula(by_name(symbols.term, symbols))
    rewrites = list(_rewrites(symbols, closed_forms))
    if len(rewrites) == 1 and rewrites[0].result in symbols.opaque.values():
        remark = "The rules work on means, on arithmetic with them and on its derivatives."
        rewrites = [Rewrite("No rule applies", left.expression, remark)]
    elif symbols.model.is_given:
        rewrites = list(agreeing(left.expression, rewrites, symbols))
    if note := _what_stays(rewrites[-1].result, symbols):
        rewrites[-1] = replace(rewrites[-1], remark=f"{rewrites[-1].remark} {note}".strip())
    rewrites.extend(_closed(rewrites[-1].result, symbols, closed_forms))
    steps = tuple(_steps(left, rewrites))
    return Derivation(subject.title, steps, tuple(_notation(steps, symbols)))


def _rewrites(symbols: Symbols, solves: bool) -> Iterator[Rewrite]:
    """Apply the rules in turn, starting from the definition. One that returns None ends the
    chain."""
    expr = written_out(symbols.term, symbols)
    yield Rewrite("Definition", expr, provisos=tuple(_denominators(symbols)))
    later = _FOR_A_DERIVATIVE if expr.find(leibniz.is_pending) else _FOR_A_VALUE
    for rule in (*_GATHERING, *later, *[roots.solved] * solves):
        if (rewrite := rule(expr, symbols)) is None:
            return
        if rewrite.result != expr:
            expr = rewrite.result
            yield rewrite


def _denominators(symbols: Symbols) -> Iterator[str]:
    """A proviso for each measure that is divided by, since sympy cancels even 0 and infinity."""
    for node in walk(symbols.term):
        if isinstance(node, Div) and any(isinstance(each, Cost | If) for each in walk(node.bottom)):
            yield f"{show(node.bottom, symbols.claim.labels)} is finite and not 0"


def _what_stays(expr: Expr, symbols: Symbols) -> str:
    """Which assumption would remove the boundary terms that are left."""
    near = sp.Tuple(*expr.atoms(sp.Limit), *expr.atoms(Jumps))
    owners = {each.cost_owner for each in near.find(is_cost)}
    unknown = {owner for owner in owners if symbols.model.costs[owner] is None}
    missing = [with_group("c", owner) for owner in sorted(unknown - set(symbols.facts.continuous))]
    wanted = " and ".join(f"continuous({name})" for name in missing)
    return wanted and f"The terms for a fee and for jumps stay, since nothing assumes {wanted}."


def _closed(last: Expr, symbols: Symbols, wanted: bool) -> Iterator[Rewrite]:
    found = closed_form(symbols.term, symbols.claim) if wanted else None
    if found is None and symbols.model.is_given:
        why = "None was found" if wanted else "The search for one ran out of time"
        yield Rewrite("No closed form", last, f"{why}, so the formula stays as it is.")
    elif found and (form := to_sympy(found.term, symbols.parameters)) != last:
        remark = "It comes from the definition and the given model, and needs no proviso."
        if not found.trusted:
            remark += " It agrees with certified values at sample points, but is not proved."
        yield Rewrite("Closed form", form, remark)


def _steps(left: Printed, rewrites: list[Rewrite]) -> Iterator[Equation]:
    """The rewrites as equations. A proviso binds every later step, so it is stated once."""
    said: set[str] = set()
    for rewrite in rewrites:
        provisos = tuple(each for each in dict.fromkeys(rewrite.provisos) if each not in said)
        said.update(provisos)
        assumptions = tuple(dict.fromkeys(rewrite.assumptions))
        yield Equation(
            rewrite.rule, left, formula(rewrite.result), assumptions, rewrite.remark, provisos
        )


def _notation(steps: tuple[Equation, ...], symbols: Symbols) -> Iterator[tuple[Printed, str]]:
    """The symbols that the steps show, and how to read their one-sided values and derivatives."""
    shown = sp.Tuple(steps[0].left.expression, *(step.right.expression for step in steps))
    unused = [each for each in (*symbols.roots, symbols.speed) if not shown.has(each)]
    for symbol, meaning in symbols.notation.items():
        if shown.has(symbol) or not (symbol in symbols.opaque.values() or symbol.has(*unused)):
            yield formula(symbol), meaning
    for limit in in_order(shown.atoms(sp.Limit)):
        cost, person, point, _ = limit.args
        if is_own_cost(cost, person) and cost.args[1] == point:
            yield formula(limit), "the fee for the smallest move, a limit from below"
            break
    for limit in in_order(shown.find(symbols.is_below))[:1]:
        yield formula(limit), "the limit from below, which leaves out an atom there"
    for partial in in_order(shown.atoms(sp.Derivative)):
        if is_own_cost(partial.expr, symbols.person) and partial.derivative_count == 1:
            yield formula(partial), "a partial derivative, named by its subscript"
            break
