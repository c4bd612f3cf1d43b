"""Lowering the document of a claim file to a `Claim`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, cast

from verify._core.build import HALF
from verify._core.claim import Claim, Domain, Expectation, Hints, Named, Source, Witness
from verify._core.errors import InputError, Place, suggestion
from verify._core.model import Model, Population
from verify._core.names import PAIR
from verify._core.terms import And, Node, Term, Var
from verify._core.tree import free, leading_variables
from verify._language import domains, features, lower, syntax
from verify._language.data_keys import data_of
from verify._language.document import KEYS, Section, spelt_out, top_level
from verify._language.example import example
from verify._language.labels_and_conditions import Lazy, applied, labels, standard_conditions
from verify._language.likely_mistakes import (
    cost_owners,
    refuse_hidden_keys,
    refuse_outside_span,
    refuse_unpaid_cost,
)
from verify._language.model_formulas import formula, rate
from verify._language.model_setup import Setup, set_up
from verify._language.parser import parse
from verify._language.range_analysis import RangeContext
from verify._language.scope import Group, Hole, NeedsGroupsError, Scope, Setting
from verify._language.standing import required, with_standing


def lowered(source: Source, name: str, *, groups: tuple[str, ...] = ()) -> Claim:
    """The claim that a source describes.

    The number of groups and each function's domain are known only after lowering, so the claim is
    lowered again if they turn out otherwise. A source that was lowered before keeps its table.
    """
    source = replace(source, document=spelt_out(source.document))
    file = top_level(source.document, source.file)
    groups = file.groups or (groups if groups == PAIR else ())
    known: Mapping[str, Domain] | None = None
    earlier = source.setting
    while True:
        sections = {each: file.group(each) for each in groups}
        if isinstance(earlier, Setting) and earlier.named_groups == groups:
            data = earlier.data
        else:
            data = data_of(file, sections, Path(source.folder))
        try:
            setup = set_up(file, sections, data, known or {})
            earlier = setup.setting
            stated = [tuple(_statements(file.table(key), setup)) for key in ("assume", "conclude")]
        except NeedsGroupsError:
            groups = PAIR
            continue
        setting, before = setup.setting, setup.setting.domains
        if known is None:
            known = domains.needed(
                setting, _trees(setup, chain(*stated)), And(tuple(x.statement for x in stated[1]))
            )
            known = setting.domains = {**known, **before}
        if all(known[each] == before.get(each, domains.SPAN) for each in setting.shapes):
            try:
                return _claim(file, setup, source, name, *stated)
            except NeedsGroupsError:
                groups = PAIR


def _trees(setup: Setup, stated: Iterable[Named]) -> Iterator[tuple[Node, RangeContext]]:
    """Every tree in which a declared function may be called, with its context."""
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
        shares=setup.shares,
        groups=setting.named_groups,
        existential=file.choice("models", ("all", "some")) == "some",
        expect=cast(Expectation, file.choice("expect", ("holds", "proved", "refuted", "vacuous"))),
        labels=Lazy(labels, setting),
        standard=Lazy(standard_conditions, setting),
        names=frozenset(
            [*setting.parameters, *setup.model.functions, *setting.definitions, *setting.traits]
        ),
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
    if "example" in file:
        if "witness" in file:
            raise file.error("example", "a file with a witness needs none: remove one of the two")
        claim = replace(claim, example=example(file.table("example"), claim, setting_of(claim)))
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
        yield Named(name, place.text, features.written_out(statement, setting), ranges)


def _check_definitions(setting: Setting) -> None:
    """Lower each definition that nothing uses, so that a mistake in it is still an error."""
    groups = {
        name: setting.groups.get(name, Group()) for name in ("", *(setting.named_groups or PAIR))
    }
    trial = replace(setting.scratch(), groups=setting.groups if setting.data else groups)
    if not setting.data and setting.features is None:
        model = setting.context.model
        laws = {**dict.fromkeys(groups, Population()), **model.populations}
        trial.shares = setting.shares or dict.fromkeys(PAIR, HALF)
        trial.context = replace(setting.context, model=replace(model, populations=laws))
    for name, definition in setting.definitions.items():
        if definition.place.text not in {*setting.used, *trial.used}:
            with suppress(NeedsGroupsError):
                applied(trial, name, "", [Hole(each) for each in definition.arguments])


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

    # In a feature space a variable may be a point or a number, and a hole is either.
    local = {name: (Hole if claim.model.features else Var)(name) for name in variables}

    def read(key: str, how: Callable[..., Any]) -> tuple[Any, ...]:
        return tuple(one(place, how) for place in section.formulas(key))

    def one(place: Place, how: Callable[..., Any]) -> Any:
        node = parse(place.text, place)
        try:
            return how(Scope(setting_of(claim), place, local), node)
        except InputError as error:
            with suppress(InputError):  # It may bind the conclusion's variables for itself.
                return how(Scope(setting_of(claim), place, {}), node)
            raise error

    splits, steps = (read(key, lower.statement) for key in ("split", "steps"))
    return Hints(splits, read("witnesses", lower.term), steps)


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
            cause = (
                f"the witness sets {key}, which isn't a parameter or a leading variable.{advice}"
            )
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
