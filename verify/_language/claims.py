"""A claim file's document to a lowered claim, and further expressions in that claim's scope."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar, cast

from verify._core.claim import (
    GROUPS,
    Claim,
    Domain,
    Expectation,
    Hints,
    Label,
    Named,
    Source,
    Witness,
)
from verify._core.errors import InputError, Place
from verify._core.model import Model, Population
from verify._core.spelling import suggestion
from verify._core.terms import Apply, Cost, Mean, Node, Statement, Term, Var
from verify._core.text import with_group
from verify._core.tree import free, leading_variables, thresholds_in, walk
from verify._language import domains, features, lower, syntax
from verify._language.context import Context
from verify._language.data_keys import data_of
from verify._language.document import KEYS, Section, top_level
from verify._language.intervals import ANYWHERE
from verify._language.parser import parse
from verify._language.parts import formula, rate
from verify._language.ranges import refuse_near_miss
from verify._language.scope import (
    Function,
    Group,
    Hole,
    Meaning,
    NeedsGroupsError,
    Point,
    Scope,
    Setting,
)
from verify._language.setup import Setup, set_up
from verify._language.slips import (
    cost_owners,
    refuse_hidden_keys,
    refuse_outside_span,
    refuse_unpaid_cost,
)
from verify._language.standing import required, with_standing

_V = TypeVar("_V")


def lowered(source: Source, name: str, *, groups: tuple[str, ...] = ()) -> Claim:
    """How many groups there are, and each function's domain, show only once a claim is lowered.
    Where that changes what it means, it is lowered again. A source that was lowered before keeps
    the table that it read."""
    file = top_level(source.document, source.file)
    groups = GROUPS if any(each in file for each in GROUPS) else groups
    known: Mapping[str, Domain] | None = None
    earlier = source.setting
    while True:
        sections = {each: file.table(each) for each in groups}
        if isinstance(earlier, Setting) and earlier.named_groups == groups:
            data = earlier.data
        else:
            data = data_of(file, sections, Path(source.folder))
        try:
            setup = set_up(file, sections, data, known or {})
            earlier = setup.setting
            stated = [tuple(_statements(file.table(key), setup)) for key in ("assume", "conclude")]
        except NeedsGroupsError:
            groups = GROUPS
            continue
        setting, before = setup.setting, setup.setting.domains
        if known is None:
            known = domains.needed(setting, _trees(setup, chain(*stated)))
            known = setting.domains = {**known, **before}
        if all(known[each] == before.get(each, domains.SPAN) for each in setting.shapes):
            try:
                return _claim(file, setup, source, name, *stated)
            except NeedsGroupsError:
                groups = GROUPS


def _trees(setup: Setup, stated: Iterable[Named]) -> Iterator[tuple[Node, Context]]:
    """Everything in which a declared function may be called."""
    setting, model, context = setup.setting, setup.model, setup.setting.context
    yield from ((each.statement, context) for each in stated)
    yield from ((each, context.in_cost()) for each in model.costs.values() if each)
    of_people = chain(
        Model({}, model.populations).formulas(), (rate(setting, group) for group in setting.groups)
    )
    yield from ((each, context.with_person("l")) for each in of_people if model.features is None)


def _claim(
    file: Section,
    setup: Setup,
    source: Source,
    name: str,
    assumptions: tuple[Named, ...],
    conclusions: tuple[Named, ...],
) -> Claim:
    setting = setup.setting
    refuse_hidden_keys(setting, file)
    assumptions = (*features.class_conditions(setting), *assumptions)
    stated = (each.statement for each in (*assumptions, *conclusions))
    assumptions = (*required(setting, setup.model, stated), *assumptions)
    used = [each for text, each in setting.used.items() if not text.startswith("_")]
    _check_definitions(setting)
    claim = Claim(
        name,
        setup.model,
        assumptions,
        conclusions,
        domains={each: setting.domains[each] for each in setting.shapes},
        parameters=tuple(setting.parameters),
        ranges=setup.ranges,
        share=setup.share,
        groups=setting.named_groups,
        existential=file.choice("models", ("all", "some")) == "some",
        expect=cast(Expectation, file.choice("expect", ("holds", "proved", "refuted", "vacuous"))),
        labels=_Lazy(_labels, setting),
        standard=_Lazy(_standard, setting),
        names=frozenset([*setting.parameters, *setup.model.functions, *setting.definitions]),
        title=file.text("title"),
        citation=file.text("source"),
        notes=file.text("notes"),
        provenance=setting.data.provenance if setting.data else None,
        source=replace(
            source, definitions=tuple(each.place.text for each in used), setting=setting
        ),
    )
    file.text("repairs")
    refuse_unpaid_cost(claim, file)
    warnings = dict.fromkeys([*setting.warnings, *_own_cost_warnings(claim)])
    claim = with_standing(replace(claim, warnings=tuple(warnings)), setting)
    claim = replace(claim, hints=_hints(file.table("hints"), claim))
    return _witnessed(file.table("witness"), claim) if "witness" in file else claim


def _statements(section: Section, setup: Setup) -> Iterator[Named]:
    setting = setup.setting
    for name in section.items:
        setting.ranges.clear()
        try:
            place = section.formula(name)
            statement = lower.statement(Scope(setting, place), parse(place.text, place))
        except InputError as error:
            if name not in KEYS:
                raise
            advice = f"(If {name} is meant as a top-level key, put it before the first [table].)"
            raise InputError(f"{error.cause} {advice}", error.place) from None
        refuse_outside_span(statement, setting.context, Place(place.file, place.key))
        ranges = tuple(dict.fromkeys(setting.ranges))
        yield Named(name, place.text, features.written_out(statement, setup.model), ranges)


def _check_definitions(setting: Setting) -> None:
    """Lower each definition that nothing uses, so that a slip in it is still an error."""
    groups = {name: setting.groups.get(name, Group()) for name in ("", *GROUPS)}
    trial = replace(setting.scratch(), groups=setting.groups if setting.data else groups)
    if not setting.data and setting.features is None:
        model = setting.context.model
        laws = {**dict.fromkeys(groups, Population()), **model.populations}
        trial.context = replace(setting.context, model=replace(model, populations=laws))
    for name, definition in setting.definitions.items():
        if definition.place.text not in {*setting.used, *trial.used}:
            with suppress(NeedsGroupsError):
                _applied(trial, name, "", [Hole(each) for each in definition.arguments])


def _applied(setting: Setting, name: str, group: str, arguments: Sequence[Meaning]) -> Meaning:
    own = name in setting.definitions
    scope = Scope(setting, setting.definitions[name].place if own else Place())
    found = lower.lookup(scope, name, group, own)
    return (
        lower.call(scope, found, arguments) if arguments and isinstance(found, Function) else found
    )


class _Lazy(Sequence[_V]):
    """For what takes longer to lower than most claims do, and is seldom needed."""

    def __init__(self, items: Callable[[Setting], Iterable[_V]], setting: Setting) -> None:
        self._items, self._setting = items, setting

    @cached_property
    def _all(self) -> tuple[_V, ...]:
        return tuple(self._items(self._setting))

    def __getitem__(self, index: Any) -> Any:
        return self._all[index]

    def __len__(self) -> int:
        return len(self._all)


def _standard(setting: Setting) -> Iterator[tuple[Statement, ...]]:
    model = setting.context.model
    options: list[tuple[str, ...]] = []
    for owner in (owner for owner, cost in model.costs.items() if cost is not None):
        names = "positive_cost", "cost_falls_with_l", "cost_rises_with_t", "likelihood_condition"
        options += [(with_group(name, owner),) for name in names]
        options.append((f"continuous({with_group('c', owner)})",))
    laws = [law for law, population in model.populations.items() if population.law is not None]
    options += [(with_group(name, law),) for law in laws for name in ("atomless", "full_support")]
    if len(laws) == 2:
        options.append(
            ("disadvantaged_in_features", "first_order_dominance", "second_order_dominance")
        )
    scope = Scope(setting.scratch(), Place(), in_builtin=True)
    for texts in options if setting.features is None else ():
        yield tuple(lower.statement(scope, parse(text)) for text in texts)


def _labels(setting: Setting) -> Iterator[Label]:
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
                    body = _applied(scratch, name, group, [Var(each) for each in variables])
                    if isinstance(body, Term) and _is_measure(body):
                        yield Label(with_group(name, group), variables, body)


def _is_measure(term: Term) -> bool:
    return any(isinstance(node, Mean | Cost | Apply) for node in walk(term))


def _own_cost_warnings(claim: Claim) -> Iterator[str]:
    assumed = cost_owners(each.statement for each in claim.assumptions)
    for owner, cost in claim.model.costs.items():
        if owner and cost is None and "" in assumed and owner not in assumed:
            yield (
                f"group {owner} has an unknown cost of its own, but the assumptions speak only of "
                f"the top-level cost: use forms such as outcome_monotonic_{owner}"
            )


def _hints(section: Section, claim: Claim) -> Hints:
    variables = {name for each in claim.conclusions for name in leading_variables(each.statement)}

    def read(key: str, how: Any) -> tuple[Any, ...]:
        # In a feature space a variable may be a point or a number, and a hole is either.
        local = {name: (Hole if claim.model.features else Var)(name) for name in variables}
        places = section.formulas(key)
        return tuple(how(Scope(setting_of(claim), p, local), parse(p.text, p)) for p in places)

    return Hints(read("split", lower.statement), read("witnesses", lower.term))


def _witnessed(section: Section, claim: Claim) -> Claim:
    conclusions = {each.name: each for each in claim.conclusions}
    name = None if claim.existential and "conclusion" not in section else section.text("conclusion")
    if name is not None and name not in conclusions:
        advice = suggestion(name, conclusions)
        raise section.error("conclusion", f"the witness must name one of the conclusions.{advice}")
    variables = leading_variables(conclusions[name].statement) if name is not None else ()
    table = section.table("at")
    at: dict[str, Term] = {}
    for key in table.items:
        if (known := syntax.spelt(key)) not in (*variables, *claim.parameters):
            advice = suggestion(known, [*variables, *claim.parameters])
            cause = f"the witness sets {key}, which is no parameter or leading variable.{advice}"
            raise table.error(key, cause)
        at[known] = constant(claim, table.formula(key), measures=known in variables)
    values = {key: value for key, value in at.items() if key in claim.parameters}
    witness = Witness(name, {key: value for key, value in at.items() if key in variables})
    return replace(claim, witness=witness, model=replace(claim.model, values=values))


def constant(claim: Claim, place: Place, *, measures: bool = False) -> Term:
    """A constant expression, which may be a measure such as tau_star if `measures` is set."""
    setting = setting_of(claim)
    if measures:
        return lower.term(Scope(setting, place), parse(place.text, place))
    if free(term := formula(setting, place)):
        raise InputError("it must be a constant", place)
    return term


def setting_of(claim: Claim) -> Setting:
    """A copy of the claim's setting, in which to lower more."""
    setting = claim.source.setting
    assert isinstance(setting, Setting)
    return setting.scratch()


def expression(claim: Claim, text: str, values: Mapping[str, Term] | None = None) -> Node:
    """Lower an expression or a statement. Unbound names take `values`, or else stay free, and those
    of them that are thresholds lie in the span."""
    found = _expression(claim, text, values, {"l", "t"})
    more = set(thresholds_in(found, claim.parameters)) - {"l", "t"}
    return _expression(claim, text, values, {"l", "t", *more}) if more else found


def _expression(
    claim: Claim, text: str, values: Mapping[str, Term] | None, thresholds: set[str]
) -> Node:
    setting = setting_of(claim)
    place = Place(key=text if len(text) < 60 else "expression", text=text)
    tree = parse(text, place)
    scope = Scope(setting, place)
    for name in _free_names(setting, tree, frozenset()):
        refuse_near_miss(scope, name, "give it another name")
        extent = scope.context.span if name.name in thresholds else ANYWHERE
        inner = replace(scope, narrowed=scope.context.binding(name.name, extent))
        scope = inner.let({name.name: (values or {}).get(name.name, Var(name.name))})
    try:
        found = lower.meaning(scope, tree)
    except NeedsGroupsError:
        raise scope.error(f"it needs two groups, and {claim.source.file} has one") from None
    if isinstance(found, Function) and found.arity == 1:
        return expression(claim, f"{text}(t)", values)
    found = found.label if isinstance(found, Point) else found
    node = found if isinstance(found, Node) else lower.as_term(scope, found, tree)
    refuse_outside_span(node, scope.context, Place(key=place.key))
    return features.written_out(node, claim.model)


def _free_names(
    setting: Setting, node: syntax.Syntax, bound: frozenset[str]
) -> Iterator[syntax.Name]:
    """Bare names that nothing defines and no binder around them would bind."""
    match node:
        case syntax.Name(_, name) if name not in bound and not lower.resolve(setting, name, False):
            yield node
        case syntax.Bounded(_, _, ranges) | syntax.Quantifier(_, _, ranges):
            inner = (part for each in ranges for part in (each, *syntax.parts(each)))
            bound |= {part.name for part in inner if isinstance(part, syntax.Name)}
        case syntax.Call(_, "integral", (body, syntax.Name(_, variable), *ends)):
            yield from _free_names(setting, body, bound | {variable})
            yield from (name for end in ends for name in _free_names(setting, end, bound))
            return
        case syntax.Call(_, name) if name.split("_")[0] in ("E", "P") and not setting.own(name):
            bound |= {"l", "y", "person"}
    for part in syntax.parts(node):
        yield from _free_names(setting, part, bound)


def settable(
    values: Mapping[str, _V], claims: Sequence[Claim], texts: Sequence[str] = ()
) -> dict[str, _V]:
    """The values, each of which must be for a parameter or a free variable of an expression."""
    known = {name for claim in claims for name in claim.parameters}
    known.update(*(free(expression(claim, text)) for claim in claims for text in texts))
    found: dict[str, _V] = {}
    for written, value in values.items():
        if (name := syntax.spelt(written)) in found:
            raise InputError(f"{name} is set twice")
        if name not in known:
            what = "parameter or free variable" if texts else "parameter"
            raise InputError(f"there is no {what} {name} to set.{suggestion(name, sorted(known))}")
        found[name] = value
    return found


def with_groups_for(claim: Claim, texts: Sequence[str]) -> Claim:
    """The claim, read as one of two groups if any of these expressions speaks of them."""
    try:
        for text in texts:
            expression(claim, text)
    except InputError:
        unknown_laws = all(each.law is None for each in claim.model.populations.values())
        if claim.groups or not unknown_laws:
            raise
        again = lowered(claim.source, claim.name, groups=GROUPS)
        return replace(again, model=replace(again.model, values=claim.model.values))
    return claim
