"""A claim file's document to a lowered claim, and further expressions in that claim's scope."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

from verify._core.claim import Claim, Expectation, Hints, Label, Named, Source, Witness
from verify._core.errors import InputError, Place
from verify._core.terms import Apply, Cost, Mean, Node, Term, Var
from verify._core.text import with_group
from verify._core.tree import free, leading_variables, walk
from verify._language import features, lower, syntax
from verify._language.document import KEYS, Section, top_level
from verify._language.parser import parse
from verify._language.parts import formula
from verify._language.rates import rate_conditions
from verify._language.scope import (
    Function,
    Group,
    Hole,
    Meaning,
    NeedsGroupsError,
    Scope,
    Setting,
    suggestion,
)
from verify._language.setup import Setup, set_up

_V = TypeVar("_V")


def lowered(source: Source, name: str, *, two_groups: bool = False) -> Claim:
    file = top_level(source.document, source.file)
    two_groups = two_groups or "a" in file or "b" in file
    try:
        return _claim(file, set_up(file, Path(source.folder), two_groups), source, name)
    except NeedsGroupsError:
        return lowered(source, name, two_groups=True)


def _claim(file: Section, setup: Setup, source: Source, name: str) -> Claim:
    setting = setup.setting
    assumptions = (*features.class_conditions(setting), *_statements(file.table("assume"), setup))
    conclusions = tuple(_statements(file.table("conclude"), setup))
    stated = (each.statement for each in (*assumptions, *conclusions))
    assumptions = (*rate_conditions(setting, setup.model, stated), *assumptions)
    used = [each for text, each in setting.used.items() if not text.startswith("_")]
    _check_definitions(setting)
    claim = Claim(
        name,
        setup.model,
        assumptions,
        conclusions,
        parameters=tuple(setting.parameters),
        ranges=setup.ranges,
        share=setup.share,
        two_groups=setting.two_groups,
        existential=file.choice("models", ("all", "some")) == "some",
        expect=cast(Expectation, file.choice("expect", ("holds", "proved", "refuted", "vacuous"))),
        title=file.text("title"),
        citation=file.text("source"),
        notes=file.text("notes"),
        provenance=setting.data.provenance if setting.data else None,
        warnings=tuple(dict.fromkeys([*setting.warnings, *_own_cost_warnings(setup, assumptions)])),
        source=replace(
            source, definitions=tuple(each.place.text for each in used), setting=setting
        ),
    )
    file.text("repairs")
    claim = replace(claim, labels=tuple(_labels(setting)), hints=_hints(file.table("hints"), claim))
    return _witnessed(file.table("witness"), claim) if "witness" in file else claim


def _statements(section: Section, setup: Setup) -> Iterator[Named]:
    for name in section.items:
        try:
            place = section.formula(name)
            statement = lower.statement(Scope(setup.setting, place), parse(place.text, place))
        except InputError as error:
            if name not in KEYS:
                raise
            advice = f"(If {name} is meant as a top-level key, put it before the first [table].)"
            raise InputError(f"{error.cause} {advice}", error.place) from None
        yield Named(name, place.text, features.written_out(statement, setup.model))


def _check_definitions(setting: Setting) -> None:
    """Lower each definition that nothing uses, so that a slip in it is still an error."""
    groups = {name: setting.groups.get(name, Group()) for name in ("", "a", "b")}
    trial = replace(setting, groups=setting.groups if setting.data else groups, warnings=[])
    for name, definition in setting.definitions.items():
        if definition.place.text not in setting.used:
            with suppress(NeedsGroupsError):
                _applied(trial, name, "", [Hole(each) for each in definition.arguments])


def _applied(setting: Setting, name: str, group: str, arguments: Sequence[Meaning]) -> Meaning:
    own = name in setting.definitions
    scope = Scope(setting, setting.definitions[name].place if own else Place())
    found = lower.lookup(scope, name, group, own)
    return (
        lower.call(scope, found, arguments) if arguments and isinstance(found, Function) else found
    )


def _labels(setting: Setting) -> Iterator[Label]:
    """Each measure, the claim's own first, in each of its forms."""
    scratch = replace(setting, used={}, warnings=[], steps=0)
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


def _own_cost_warnings(setup: Setup, assumptions: Sequence[Named]) -> Iterator[str]:
    nodes = (node for each in assumptions for node in walk(each.statement))
    spoken_of = {node.owner for node in nodes if isinstance(node, Cost)}
    for owner, cost in setup.model.costs.items():
        if owner and cost is None and "" in spoken_of and owner not in spoken_of:
            yield (
                f"group {owner} has an unknown cost of its own, but the assumptions speak only of "
                f"the top-level cost: use forms such as outcome_monotonic_{owner}"
            )


def _hints(section: Section, claim: Claim) -> Hints:
    variables = {name for each in claim.conclusions for name in leading_variables(each.statement)}

    def read(key: str, how: Any) -> tuple[Any, ...]:
        local = {name: Var(name) for name in variables}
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
    named = set(setting.built_ins_named)
    return replace(setting, used={}, built_ins_named=named, warnings=[], steps=0)


def expression(claim: Claim, text: str, values: Mapping[str, Term] | None = None) -> Node:
    """Lower an expression or a statement. Unbound names take `values`, or else stay free."""
    setting = setting_of(claim)
    place = Place(key=text if len(text) < 60 else "expression", text=text)
    tree = parse(text, place)
    names = _free_names(setting, tree, frozenset())
    local = {name: (values or {}).get(name, Var(name)) for name in names}
    scope = Scope(setting, place, local, dict.fromkeys(local, setting.span))
    try:
        found = lower.meaning(scope, tree)
    except NeedsGroupsError:
        raise scope.error(f"it needs two groups, and {claim.source.file} has one") from None
    if isinstance(found, Function) and found.arity == 1:
        return expression(claim, f"{text}(t)", values)
    node = found if isinstance(found, Node) else lower.as_term(scope, found, tree)
    return features.written_out(node, claim.model)


def _free_names(setting: Setting, node: syntax.Syntax, bound: frozenset[str]) -> Iterator[str]:
    """Bare names that nothing defines and no binder around them would bind."""
    match node:
        case syntax.Name(_, name) if name not in bound and not lower.resolve(setting, name, False):
            yield name
        case syntax.Bounded(_, _, ranges) | syntax.Quantifier(_, _, ranges):
            inner = (part for each in ranges for part in syntax.parts(each))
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
        if claim.two_groups or not unknown_laws:
            raise
        again = lowered(claim.source, claim.name, two_groups=True)
        return replace(again, model=replace(again.model, values=claim.model.values))
    return claim
