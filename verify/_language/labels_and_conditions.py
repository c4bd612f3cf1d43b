"""A claim's measures and the built-in conditions, lowered on demand for printers and provers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from verify._core.claim import Label
from verify._core.errors import InputError, Place
from verify._core.names import PAIR, with_group
from verify._core.terms import Apply, Cost, Mean, Statement, Term, Var
from verify._core.tree import walk
from verify._language import lower, syntax
from verify._language.parser import parse
from verify._language.scope import Callee, Meaning, NeedsGroupsError, Scope, Setting
from verify._language.traits import of_anyone

_V = TypeVar("_V")


def applied(setting: Setting, name: str, group: str, arguments: Sequence[Meaning]) -> Meaning:
    """A name's meaning as part of some larger formula, which may bind the traits in it."""
    own = name in setting.definitions
    scope = Scope(setting, setting.definitions[name].place if own else Place(), depth=1)
    found = lower.lookup(scope, name, group, own)
    return lower.call(scope, found, arguments) if arguments and isinstance(found, Callee) else found


class Lazy(Sequence[_V]):
    """A sequence that is lowered on first use, because that is slow and seldom needed."""

    def __init__(self, items: Callable[[Setting], Iterable[_V]], setting: Setting) -> None:
        self._items, self._setting = items, setting

    @cached_property
    def _all(self) -> tuple[_V, ...]:
        return tuple(self._items(self._setting))

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]

    def __len__(self) -> int:
        return len(self._all)


def standard_conditions(setting: Setting) -> Iterator[tuple[Statement, ...]]:
    """The built-in conditions on each given cost and law: see `Claim.standard`."""
    model = setting.context.model
    options: list[tuple[str, ...]] = []
    for owner in (owner for owner, cost in model.costs.items() if cost is not None):
        names = "positive_cost", "cost_falls_with_l", "cost_rises_with_t", "likelihood_condition"
        options += [(with_group(name, owner),) for name in names]
        options.append((f"continuous({with_group('c', owner)})",))
    laws = [law for law, population in model.people.items() if population.law is not None]
    options += [(with_group(name, law),) for law in laws for name in ("atomless", "full_support")]
    if {*PAIR} <= {*laws}:
        options.append(
            ("disadvantaged_in_features", "first_order_dominance", "second_order_dominance")
        )
    scope = Scope(setting.scratch(), Place(), in_builtin=True)
    for texts in options if setting.features is None else ():
        yield tuple(lower.statement(scope, parse(text)) for text in texts)


def labels(setting: Setting) -> Iterator[Label]:
    """Each measure, the claim's own first, in each of its forms."""
    scratch = setting.scratch()
    known = {**setting.definitions, **setting.builtins, **setting.definitions}
    for name, definition in known.items():
        if name.startswith("_") or isinstance(definition.body, syntax.Quantifier | syntax.Logic):
            continue
        variables = tuple(f"{each}?" for each in definition.arguments)
        for group in setting.groups:
            if lower.resolve(setting, with_group(name, group), False):
                with suppress(InputError, NeedsGroupsError):
                    body = applied(scratch, name, group, [Var(each) for each in variables])
                    if isinstance(body, Term) and _is_measure(body) and not of_anyone(body):
                        yield Label(with_group(name, group), variables, body)


def _is_measure(term: Term) -> bool:
    return any(isinstance(node, Mean | Cost | Apply) for node in walk(term))
