"""What the class of models asks of a rate that no population of the model carries."""

from collections.abc import Iterable, Iterator

from verify._core.build import ONE, OO, ZERO, L, all_of, compare, div
from verify._core.claim import Named
from verify._core.model import Model
from verify._core.terms import Apply, Forall, Mean, Node, Term
from verify._core.text import with_group
from verify._core.tree import canonical, walk
from verify._language import parts
from verify._language.scope import Setting


def rate_conditions(setting: Setting, model: Model, used: Iterable[Node]) -> Iterator[Named]:
    """With a's law, b has no population of its own whose rate and mass would be checked. Nor has
    an unknown top-level rate that both groups replace. Mass matters only if `used` divides by it.
    """
    if setting.data or not setting.two_groups:
        return
    carried = {L, *(each.rate for each in model.populations.values())}
    top, a, b = (parts.rate(setting, group) for group in ("", "a", "b"))
    if top == Apply("rate", (L,)) and top not in {*carried, b}:
        yield _is_chance("", top)
    if b not in carried:
        yield _is_chance("b", b)
    if setting.groups["b"].same == "positives" and a != b:
        mass = Mean("a", False, L.name, div(a, b))
        means = (each for node in used for each in walk(node) if isinstance(each, Mean))
        if any(canonical(each) == canonical(mass) for each in means):
            yield Named("b.positives", "E_a(rate_a(l)/rate_b(l)) < oo", compare("<", mass, OO))


def _is_chance(group: str, rate: Term) -> Named:
    likelihood, chance = (
        all_of([compare("<", ZERO, each), compare("<=", each, ONE)]) for each in (L, rate)
    )
    text = f"forall 0 < l <= 1: 0 < {with_group('rate', group)}(l) <= 1"
    return Named(
        f"{group}.rate" if group else "top-level rate", text, Forall((L.name,), likelihood, chance)
    )
