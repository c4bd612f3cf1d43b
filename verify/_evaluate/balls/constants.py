"""The sign of a constant: by balls if it is not 0, and by algebra if it is."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cmp_to_key
from itertools import pairwise

from flint import arb, ctx

from verify._evaluate.balls.arbs import bounds, sign_of
from verify._evaluate.balls.budget import remembered
from verify._evaluate.balls.calculus import Sign, opened, replaced, substitute, vanishes
from verify._evaluate.balls.enclosure import Box
from verify._evaluate.balls.forms import ONE, ZERO, Form, Integral, Root, assemble, total
from verify._evaluate.balls.functions import cleared, factors, reciprocal
from verify._evaluate.balls.integrals import definite, on_unit_interval
from verify._evaluate.rationals import simplest
from verify._semantics.budget import Unsupported

_SMALL_DENOMINATOR = 10**6


@remembered
def constant_sign(form: Form) -> int:
    if form.evident_sign is not None:
        return form.evident_sign
    for precision in (64, 256) if form.height else (64, 512, 4096):
        with ctx.workprec(precision):
            if found := sign_of(Box().of(form)):
                return found
        if precision == 64 and is_tie(form):
            return 0
    raise Unsupported("two numbers agree to many digits, and could not be shown to be equal")


def is_tie(form: Form) -> bool:
    """Whether a constant is certainly 0."""
    if vanishes(form):
        return True
    for factor, _ in factors(form)[1]:
        with suppress(Unsupported):
            if any(against_root(factor, root, constant_sign) == 0 for root in roots_of(factor)[:1]):
                return True
    with suppress(Unsupported):
        if (simpler := _with_fewer_roots(form)) is not None:
            return is_tie(simpler)
        return any(map(vanishes, _rewritings(cleared(form)[1])))
    return False


def _with_fewer_roots(form: Form) -> Form | None:
    """The form with one root replaced by an equal fraction, or an equal constant that it holds."""
    atoms = list(dict.fromkeys(atom for atom in form.walk() if not atom.symbols))
    roots = sorted((atom for atom in atoms if isinstance(atom, Root)), key=lambda a: -a.height)
    ends = [end for atom in atoms if isinstance(atom, Integral) for end in atom.parts[1:]]
    with ctx.workprec(64):
        for root in roots:
            others = [each for each in [*ends, *map(Form.of, roots)] if root not in each.walk()]
            for guess in guesses(Box().of(Form.of(root)), others):
                if against_root(Form.of(root) - guess, root, constant_sign) == 0:
                    return replaced(form, root, guess)
    return None


def named(zero: Form, landmarks: list[Form]) -> Form:
    """A root under the name that it already has, so that what is built on it cancels."""
    if zero.symbols or zero.rational is not None or zero in landmarks:
        return zero
    if zero.height:
        with ctx.workprec(64):
            for guess in guesses(Box().of(zero), landmarks):
                if is_tie(zero - guess):
                    return guess
    landmarks.append(zero)
    return zero


def guesses(ball: arb, landmarks: list[Form]) -> Iterator[Form]:
    """What a number in a narrow ball may be: a simple fraction, or one met before."""
    if ball.is_finite():
        lower, upper = bounds(ball)
        fraction = simplest(lower, upper) if lower < upper else lower
        if fraction.denominator <= _SMALL_DENOMINATOR:
            yield Form.number(fraction)
        yield from (each for each in landmarks if ball.overlaps(Box().of(each)))


def roots_of(form: Form) -> list[Root]:
    """The roots among its atoms, those that are built on others first."""
    return sorted((a for a in form.atoms if isinstance(a, Root)), key=lambda root: -root.height)


def against_root(form: Form, root: Root, sign: Sign) -> int | None:
    """The sign of a form that is linear in a root, by putting its zero into the root's equation."""
    slope = total(assemble((*each, (root, -1)), c) for each, c in form.ordered if (root, 1) in each)
    rest = form - slope * Form.of(root)
    if root in (*slope.walk(), *rest.walk()):
        return None
    if not (side := sign(slope)):
        return sign(rest)
    zero = -rest * reciprocal(slope, side)
    if sign(zero - root.lower) <= 0:
        return side
    if sign(zero - root.upper) >= 0:
        return -side
    return -side * sign(substitute(root.body, {root.dummy: zero}))


def _rewritings(form: Form) -> Iterator[Form]:
    """The form with its integrals in shapes that don't depend on how they were arrived at."""
    integrals = [atom for atom in form.atoms if isinstance(atom, Integral)]
    if integrals:
        for rewrite in (_cut, _completed, _rescaled):
            images = {atom: rewrite(atom, integrals) for atom in integrals}
            yield total(
                _with_images(Form({monomial: c}), images) for monomial, c in form.terms.items()
            )


def _with_images(term: Form, images: dict[Integral, Form]) -> Form:
    for atom, exponent in next(iter(term.terms)):
        if isinstance(atom, Integral) and isinstance(exponent, int):
            term = term * assemble([(atom, -exponent)]) * images[atom] ** exponent
    return term


def _cut(atom: Integral, others: list[Integral]) -> Form:
    """An integral cut at each end of the others that have its body."""
    ends = [end for each in others if each.body == atom.body for end in (each.lower, each.upper)]
    inner = [
        end
        for end in dict.fromkeys(ends)
        if constant_sign(end - atom.lower) > 0 and constant_sign(atom.upper - end) > 0
    ]
    inner.sort(key=cmp_to_key(lambda a, b: constant_sign(a - b)))
    pairs = pairwise([atom.lower, *inner, atom.upper])
    return total(Form.of(Integral(atom.dummy, atom.body, *pair)) for pair in pairs)


def _completed(atom: Integral, others: list[Integral]) -> Form:
    """An integral as what another leaves of a whole that is in the table, such as Euler's."""
    for first in others:
        if (first.body, first.upper) == (atom.body, atom.lower):
            whole = _rescaled(Integral(atom.dummy, atom.body, first.lower, atom.upper), others)
            if not whole.height:
                return whole - Form.of(first)
    return Form.of(atom)


def _rescaled(atom: Integral, _: list[Integral]) -> Form:
    """An integral over (0, 1), looked up in the table again."""
    s, body = on_unit_interval(*opened(atom), atom.lower, atom.upper)
    found = definite(s, body, ZERO, ONE, constant_sign)
    return found if isinstance(found, Form) else Form.of(atom)
