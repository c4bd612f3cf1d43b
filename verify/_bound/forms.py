"""Terms as linear forms in the moments of the unknown laws, or as ratios of two such forms.

A mean over the positives is E(rate·f)/E(rate), so a claim that also has means over everyone is
linear only once one of the two totals is fixed. A group's `unit` says which is.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from flint import fmpq_mpoly

from verify._bound import numbers
from verify._core.build import ONE, TRUE, ZERO, add, all_of, compare, div, mul, neg, num, power
from verify._core.dependencies import VALUES, is_self_contained, needs
from verify._core.model import Model
from verify._core.printing import is_negative
from verify._core.terms import Compare, If, Mean, Node, Num, Statement, Term, Undefined, Var
from verify._core.tree import N, free, rewrite, substitute
from verify._prove.kernel.algebra import Field, Quotient
from verify._prove.kernel.context import MisuseError
from verify._prove.kernel.notation import Curve, Law, integrand_of

Form: TypeAlias = Mapping[Mean | str | None, Term]
"""The coefficient of each moment, with the constant under None. A name is an auxiliary unknown."""


@dataclass(frozen=True)
class Group:
    """An unknown law. Its moments are means under `law`, divided by the mean of `unit`."""

    law: Law
    unit: Curve

    @property
    def total(self) -> Mean:
        return self.law.mean(self.unit)

    @property
    def is_scaled(self) -> bool:
        return self.unit.body != ONE

    def moment(self, mean: Mean) -> Term:
        plain = ONE if mean.body == ONE else mean
        return ONE if mean == self.total else div(plain, self.total) if self.is_scaled else plain


@dataclass(frozen=True)
class Ratio:
    """A term's value as `top/bottom`. It takes the `pins`, which are equations that give a mean's
    value, and the rule for the positives in the `reweighted` means. If it `is_plain`, the term is
    the top with only its brackets moved."""

    top: Form
    bottom: Form | None = None
    pins: tuple[Compare, ...] = ()
    reweighted: tuple[Mean, ...] = ()
    is_plain: bool = False


@dataclass(frozen=True, eq=False)
class Reader:
    """`variable` is the likelihood in every moment, and `pinned` has the means whose values the
    assumptions give, each with its equation."""

    model: Model
    variable: str
    groups: Mapping[str, Group]
    pinned: Mapping[Mean, tuple[Term, Compare]] = field(default_factory=dict)

    def term(self, form: Form) -> Term:
        """What a form stands for."""
        parts = (
            mul(weight, self.groups[key.law].moment(key) if isinstance(key, Mean) else ONE)
            for key, weight in form.items()
        )
        return add(*parts)

    def rate(self, law: str) -> Curve:
        return Curve(self.variable, substitute(self.model.populations[law].rate, {"l": self.x}))

    @cached_property
    def x(self) -> Var:
        return Var(self.variable)

    def ratio(self, whole: Term, *, pinned: bool = False) -> Ratio | None:
        """None unless the term is such a ratio, with the `pinned` means at their values if
        asked."""
        pins: dict[Compare, None] = {}
        reweighted: dict[Mean, None] = {}

        def known(node: Node) -> Node:
            if not pinned or not isinstance(node, Mean) or self.variable in free(node):
                return node
            if (mean := self.named(node)) in self.pinned:
                value, equation = self.pinned[mean]
                pins[equation] = None
                return value
            return node

        def as_moments(node: Node) -> Node:
            match node:
                case If(_, then, Undefined()) if self.variable not in free(node):
                    return then
                case Mean(law, positives) if law in self.groups and self.variable not in free(node):
                    group, mean = self.groups[law], self.named(node)
                    if positives <= group.law.positives:
                        return self._of_everyone(mean) if positives == group.law.positives else node
                    reweighted[mean] = None
                    rate = self.rate(law)
                    top = group.law.mean(Curve(self.variable, mul(rate.body, mean.body)))
                    total = group.law.mean(rate)
                    bottom = known(total)
                    assert isinstance(bottom, Term)
                    return div(self._of_everyone(top), self._of_everyone(bottom))
            return node

        changed = rewrite(rewrite(whole, known), as_moments)
        if not (forms := self._forms(changed)):
            return None
        is_plain = changed == whole and forms[1] is None
        return Ratio(*forms, tuple(pins), tuple(reweighted), is_plain)

    def named(self, mean: Mean) -> Mean:
        return Mean(mean.law, mean.positives, self.variable, integrand_of(mean)(self.x))

    def _of_everyone(self, mean: Term) -> Term:
        """In a scaled group, a mean is its moment over the moment of 1."""
        if not isinstance(mean, Mean) or not (group := self.groups[mean.law]).is_scaled:
            return mean
        return div(ONE if mean == group.total else mean, group.law.mean(Curve(self.variable, ONE)))

    def _forms(self, whole: Term) -> tuple[Form, Form | None] | None:
        rational = Field([whole])
        means = [each for each in rational.atoms if needs(each, self.model)]
        if not all(map(self._is_moment, means)):
            return None
        try:
            quotient = rational.of(whole)
        except MisuseError:
            return None
        top, bottom = (_by_moment(rational, means, x) for x in (quotient.top, quotient.bottom))
        if top is None or bottom is None:
            return None
        divisor = bottom[None] if bottom.keys() == {None} else rational.one

        def form(parts: Mapping[Mean | None, fmpq_mpoly]) -> Form:
            return {k: _term(rational, Quotient.reduced(x, divisor)) for k, x in parts.items()}

        return form(top), None if bottom.keys() == {None} else form(bottom)

    def _is_moment(self, atom: Term) -> bool:
        if not isinstance(atom, Mean) or atom.law not in self.groups:
            return False
        is_own = atom.positives == self.groups[atom.law].law.positives
        return is_own and not needs(atom.body, self.model)


def _by_moment(
    rational: Field, means: list[Term], polynomial: fmpq_mpoly
) -> dict[Mean | None, fmpq_mpoly] | None:
    """The coefficients, unless the polynomial multiplies moments."""
    places = [rational.atoms.index(each) for each in means]
    if any(sum(powers[i] for i in places) > 1 for powers in polynomial.monoms()):
        return None
    found: dict[Mean | None, fmpq_mpoly] = {}
    for index, mean in zip(places, means, strict=True):
        if isinstance(mean, Mean) and not (slope := polynomial.derivative(index)).is_zero():
            found[mean], polynomial = slope, polynomial - slope * rational.ring.gen(index)
    return found if polynomial.is_zero() else found | {None: polynomial}


def _term(rational: Field, quotient: Quotient) -> Term:
    def written(polynomial: fmpq_mpoly) -> Term:
        parts = [
            mul(
                numbers.term(weight),
                *(power(x, num(int(n))) for x, n in zip(rational.atoms, powers, strict=False) if n),
            )
            for powers, weight in polynomial.to_dict().items()
        ]
        return add(*sorted(parts, key=is_negative))

    return div(written(quotient.top), written(quotient.bottom))


def simplified(whole: Term) -> Term:
    """The term in lowest terms, as a rational function of its other parts."""
    if isinstance(whole, Num):
        return whole
    rational = Field([whole])
    try:
        return _term(rational, rational.of(whole))
    except MisuseError:
        return whole


def labelled(model: Model, law: Law, x: Term) -> Statement:
    """What the label says of someone at x: no positive is where the rate is 0."""
    population = model.populations[law.name]
    is_cut = law.positives and population.may_vanish
    return compare("<", ZERO, substitute(population.rate, {"l": x})) if is_cut else TRUE


def support(model: Model, law: Law, x: Term) -> Statement:
    """That an unknown law may have mass at x."""
    return all_of([model.has_mass_at(law.name, x), labelled(model, law, x)])


def is_linear_ratio(whole: Term, names: Sequence[str]) -> bool:
    """Whether the term has some of these variables, and is a ratio of two linear forms in them."""
    rational = Field([whole])
    places = [i for i, atom in enumerate(rational.atoms) if not free(atom).isdisjoint(names)]
    if not places or not all(isinstance(rational.atoms[i], Var) for i in places):
        return False
    try:
        quotient = rational.of(whole)
    except MisuseError:
        return False
    monomials = (*quotient.top.monoms(), *quotient.bottom.monoms())
    return all(sum(powers[i] for i in places) <= 1 for powers in monomials)


def combined(parts: Iterable[tuple[Term, Form]]) -> Form:
    """A weighted sum of forms."""
    sums: dict[Mean | str | None, list[Term]] = {}
    for weight, form in parts:
        for key, coefficient in form.items():
            sums.setdefault(key, []).append(mul(weight, coefficient))
    totals = {key: simplified(add(*each)) for key, each in sums.items()}
    return {key: each for key, each in totals.items() if each != ZERO}


def moments(forms: Iterable[Form]) -> list[Mean]:
    return [*dict.fromkeys(key for form in forms for key in form if isinstance(key, Mean))]


def negated(form: Form) -> Form:
    return {key: neg(each) for key, each in form.items()}


def replaced(tree: N, parts: Mapping[Node, Node]) -> N:
    return rewrite(tree, lambda node: parts.get(node, node))


def separated(gap: Term, model: Model, names: Sequence[str]) -> tuple[Term, Term, Term] | None:
    """A level, a unit and a size with gap = level*unit - size, of which only the level depends on
    the named parameters, and on nothing else."""
    rational = Field([gap])
    own = [i for i, x in enumerate(rational.atoms) if VALUES in needs(x, model, names)]
    atoms = [rational.atoms[index] for index in own]
    if not all(is_self_contained(x) and free(x) <= {*names} for x in atoms) or not own:
        return None
    if any(needs(each, model, names) or free(each) for each in rational.divisors):
        return None
    quotient = rational.of(gap)
    terms = quotient.top.to_dict().items()
    moving = rational.ring.from_dict({k: x for k, x in terms if any(k[i] for i in own)})
    weight, factors = moving.factor()
    level, unit = rational.one, rational.one * weight
    for factor, n in factors:
        used = {index for index, degree in enumerate(factor.degrees()) if degree > 0}
        if used & {*own} and not used <= {*own}:
            return None
        level, unit = (level * factor**n, unit) if used <= {*own} else (level, unit * factor**n)
    parts = Quotient(level, rational.one), Quotient(unit, quotient.bottom)
    size = Quotient(moving - quotient.top, quotient.bottom)
    return _term(rational, parts[0]), _term(rational, parts[1]), _term(rational, size)
