"""Applying a claim to a user's model: one document made of the two."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from verify._core.build import ONE
from verify._core.claim import Claim
from verify._core.errors import InputError, Place
from verify._core.names import PAIR
from verify._core.terms import Cost
from verify._core.tree import fresh, walk
from verify._language.claims import setting_of
from verify._language.document import LAW_KEYS, MODEL_KEYS, Section, with_groups
from verify._language.domains import kept_domains
from verify._language.lower import resolve
from verify._language.parser import parse, parse_definition
from verify._language.scope import Setting
from verify._language.standing import prices_lo
from verify._language.syntax import names, spelt

# No file can declare t, so none can capture it.
_SAME_LAW = {
    "population": "forall lo <= t <= hi: F_all_{1}(t) == F_all_{0}(t)",
    "positives": "forall lo <= t <= hi: F_{1}(t) == F_{0}(t)",
}
_SAME_OUTCOMES = " and F_{1}(t) == F_{0}(t) and base_rate_{1} == base_rate_{0}"
_FORMULAS = ("define", "functions", "cost", "rate", "assume", "conclude", "split", "witnesses")
_WORD = re.compile(r"(?<![\w.])\w+")


def merged(claim: Claim, model: Claim) -> dict[str, Any]:
    """The model fills the claim's blanks. Where both give a cost, or the claim asks for one law in
    both groups, the model's stands and the claim's becomes an assumption about it."""
    _refuse_hidden(setting_of(claim).built_ins_named, claim.source.file, model)
    _refuse_hidden(setting_of(model).built_ins_named, model.source.file, claim)
    ours, theirs = _apart(claim, model), _apart(model, claim)
    dropped = ("expect", "witness", "repairs", "example")
    document = {key: value for key, value in ours.items.items() if key not in dropped}
    assume = {**ours.table("assume").items}
    for name, text in theirs.table("assume").items.items():
        if text not in assume.values():
            assume[fresh(f"model_{name}", assume) if name in assume else name] = text
    for key in ("parameters", "define", "functions"):
        if texts := _declarations(key, ours, theirs):
            document[key] = texts
    # On another span the same calls may need other domains.
    own = kept_domains(claim) if claim.model.span == model.model.span else None
    if kept := {**(kept_domains(model) or {}), **(own or {})}:
        document["domains"] = kept
    nested = (*PAIR, "groups", "traits", "scores")
    top = {key: theirs.items[key] for key in MODEL_KEYS if theirs.gives(key) and key not in nested}
    groups = _groups(claim, model)
    _take_scores(document, claim, model)
    _take_traits(document, ours, theirs)
    top |= _common_cost(claim, model, theirs)
    if claim.groups and not model.groups:
        theirs = _as_first_group(top, ours, theirs, groups)
    gives_people = any(each.law for each in model.model.people.values())
    if gives_people and ours.says("rate", "any"):
        del document["rate"]
    ours = _handed_down(ours, theirs, groups)
    has_table = "data" in top or "data" in document
    from_lo = has_table or prices_lo(claim)
    built_ins = _fill(document, top, ours, "", assume, from_lo)
    document = _left_open(model.source.document, "rate") | document
    tables = {}
    for group in groups:
        mine, other = ours.group(group), theirs.group(group)
        table, given = dict(mine.items), _given(other)
        given.pop("traits", None)
        # The model's one law for a trait is this group's too, unless it gives the group another.
        common = theirs.table("traits").items.items()
        theirs_too = {k: law for k, law in common if k in mine.table("traits")}
        _take_traits(
            table,
            mine,
            Section(theirs.file, {"traits": theirs_too | {**other.table("traits").items}}),
        )
        if model.groups and "cost" in table and "cost" not in other:
            given["cost"] = "c(l, t)"
        if gives_people and mine.says("rate", "any"):
            del table["rate"]
        if "rate" in table and "rate" in top and (model.groups or group == groups[0]):
            given.setdefault("rate", top["rate"])
        if has_table:
            given |= {key: None for key in (*LAW_KEYS, "share") if key in table}
        if "data" in top and "groups" in theirs:
            given.setdefault("name", group)
        built_ins |= _fill(table, given, ours, group, assume, from_lo)
        tables[group] = _left_open(other.items, "cost", "rate", "share") | table
    if ours.groups or theirs.groups:
        document = with_groups(document, tables)
    for each in (claim, model):
        _refuse_hidden(built_ins, "the comparison of the claim with the model", each)
    return {**document, "assume": assume} if assume else document


def _groups(claim: Claim, model: Claim) -> Sequence[str]:
    """The groups of both, in an order in which each file's "same" still means its own first."""
    if not claim.groups or not model.groups:
        return claim.groups or model.groups
    file, place = claim.source.file, Place(model.source.file)
    if {*claim.groups} != {*model.groups}:
        cause = f"{file} speaks of the groups {', '.join(claim.groups)}, but this model has"
        raise InputError(f"{cause} {', '.join(model.groups)}: rename them", place)
    lends = [any(x.same for x in setting_of(each).groups.values()) for each in (claim, model)]
    if all(lends) and claim.groups[0] != model.groups[0]:
        cause = f"\"same\" is {claim.groups[0]}'s law in {file}, but {model.groups[0]}'s here"
        raise InputError(f"{cause}: put {claim.groups[0]} first", place)
    return model.groups if lends[1] else claim.groups


def _take_scores(document: dict[str, Any], claim: Claim, model: Claim) -> None:
    """The model's scale stands if it states one, or gives a law on the default one."""
    theirs = model.source.document
    if "scores" not in theirs and not any(each.law for each in model.model.people.values()):
        return
    has_laws = any(each.law for each in claim.model.people.values())
    if has_laws and claim.model.span != model.model.span and "data" not in theirs:
        cause = (
            f"{claim.source.file} gives a law on other scores, so it doesn't apply to this model"
        )
        raise InputError(cause, Place(model.source.file, "scores"))
    document.pop("scores", None)
    document |= {"scores": theirs["scores"]} if "scores" in theirs else {}


def _take_traits(table: dict[str, Any], ours: Section, theirs: Section) -> None:
    mine, other = ours.table("traits"), theirs.table("traits")
    for key in other.items:
        if (
            mine.gives(key)
            and other.gives(key)
            and _plain(mine.items[key]) != _plain(other.items[key])
        ):
            raise mine.error(
                key, f"the model gives {key} another law, so this claim doesn't apply to it"
            )
    if laws := {**other.items, **mine.items, **_given(other)}:
        table["traits"] = laws


def _common_cost(claim: Claim, model: Claim, theirs: Section) -> dict[str, Any]:
    """The top-level cost for a model in which each group has its own: that of the first group for
    which the claim uses the top-level cost."""
    costs = model.model.costs
    own = [costs.get(group) for group in model.groups]
    if claim.model.costs.get("", ONE) or costs.get("", ONE) or not own or not all(own):
        return {}
    if any(isinstance(node, Cost) for formula in filter(None, own) for node in walk(formula)):
        return {}
    payers = [group for group in model.groups if "cost" not in Section.of(claim).group(group)]
    return {"cost": theirs.group(payers[0]).items["cost"]} if payers else {}


def _refuse_hidden(built_ins: Iterable[str], user: str, other: Claim) -> None:
    """Refuse a name of the other file's that would hide one of these built-in names."""
    file = Section.of(other)
    for written in sorted(built_ins):
        # With benefit = "benefit", the parameter and the built-in are the same number, as
        # are an unknown share and its parameter.
        name = _owner(setting_of(other), written)
        if name and not file.says(name, name) and name not in other.shares:
            cause = f"it declares {name}, which {user} uses as a built-in name"
            raise InputError(f"{cause}: rename it", Place(file.file))


def _owner(setting: Setting, name: str) -> str | None:
    """The declared name that this one is, or is a group's form of."""
    found = resolve(setting, name, False)
    return found[0] if found and found[2] else None


def _apart(claim: Claim, other: Claim) -> Section:
    """The claim's file, with each variable renamed that a name of the other's would capture."""
    ours, theirs = setting_of(claim), setting_of(other)
    taken = set(_WORD.findall(spelt(f"{claim.source.document} {other.source.document}")))
    new_names = {
        name: fresh(name, taken)
        for name in (*theirs.parameters, *theirs.definitions, *theirs.functions, *theirs.traits)
        if name not in (*ours.built_ins_named, *other.shares) and not _owner(ours, name)
    }

    def renamed(value: Any, is_formula: bool) -> Any:
        match value:
            case Mapping():
                return {k: renamed(v, is_formula or k in _FORMULAS) for k, v in value.items()}
            case list() | tuple():
                return [renamed(each, is_formula) for each in value]
            case str() if is_formula:
                return _WORD.sub(lambda word: new_names.get(spelt(word[0]), word[0]), value)
        return value

    return Section(claim.source.file, renamed(claim.source.document, False))


def _handed_down(ours: Section, theirs: Section, groups: Sequence[str]) -> Section:
    """The claim's file, with its top-level cost and rate copied into each group to which the model
    gives its own."""
    tables = {group: dict(ours.group(group).items) for group in groups}
    for group, key in product(groups, ("cost", "rate")):
        if ours.gives(key) and key in theirs.group(group):
            tables[group].setdefault(key, ours.items[key])
    return Section(ours.file, with_groups(ours.items, tables)) if any(tables.values()) else ours


def _left_open(table: Mapping[str, Any], *keys: str) -> dict[str, str]:
    """The keys that say "any". They must be kept, since leaving one out gives it a default."""
    return {key: "any" for key in keys if Section("", table).says(key, "any")}


def _given(section: Section) -> dict[str, Any]:
    return {key: value for key, value in section.items.items() if section.gives(key)}


def _as_first_group(
    top: dict[str, Any], ours: Section, theirs: Section, groups: Sequence[str]
) -> Section:
    """A one-group model's law as that of the first group, for a claim in which all have its law."""
    laws = {key: top.pop(key) for key in LAW_KEYS if key in top}
    shared = all(any(ours.group(x).says(key, "same") for key in LAW_KEYS) for x in groups[1:])
    if "data" in top or (laws and not shared):
        count = "two" if len(groups) == 2 else len(groups)
        tables = " and ".join(f"[{ours.group(each).prefix[:-1]}]" for each in groups)
        cause = f"{ours.file} speaks of {count} groups, but this model has one: add {tables}"
        raise InputError(cause, Place(theirs.file))
    return Section(theirs.file, with_groups({}, {groups[0]: laws}))


def _fill(
    table: dict[str, Any],
    given: Mapping[str, Any],
    ours: Section,
    group: str,
    assume: dict[str, Any],
    from_lo: bool,
) -> set[str]:
    """Put the given keys in the table. Returns the built-in names that new assumptions rely on."""
    section = ours.group(group)
    built_ins: set[str] = set()
    for key, value in given.items():
        rivals = LAW_KEYS if key in LAW_KEYS else (key,)
        for rival in (each for each in rivals if each in table):
            if section.gives(rival) and (rival, _plain(table[rival])) != (key, _plain(value)):
                name, text = _as_assumption(ours, rival, group, from_lo)
                assume[fresh(name, assume)] = text
                built_ins.update(("lo", "hi") if rival == "cost" else names(parse(text)))
            del table[rival]
        if value is not None:
            table[key] = value
    return built_ins


def _as_assumption(ours: Section, key: str, group: str, from_lo: bool) -> tuple[str, str]:
    section = ours.group(group)
    if key == "cost":
        cost = f"c_{group}" if group else "c"
        pairs = f"lo {'<=' if from_lo else '<'} l < t <= hi"
        text = f"forall {pairs}: {cost}(l, t) == ({section.formula(key).text})"
        return f"cost_of_{group}" if group else "cost_formula", text
    if section.says(key, "same"):
        pair = ours.groups[0], group
        one_rate = not any("rate" in ours.group(each) for each in pair)
        text = _SAME_LAW[key] + _SAME_OUTCOMES * (one_rate and key == "population")
        return "same_law", text.format(*pair)
    raise section.error(key, f"the model gives another {key}, so this claim doesn't apply to it")


def _plain(value: object) -> str:
    return "".join(str(value).split())


def _declarations(key: str, ours: Section, theirs: Section) -> list[str]:
    places = [*ours.formulas(key), *theirs.formulas(key)]
    if key == "parameters":
        return list({_plain(place.text): place.text for place in places}.values())
    found: dict[str, Place] = {}
    for place in places:
        name = parse_definition(place.text, place).name
        earlier = found.get(name, place).text
        if "=" in earlier and _plain(earlier) != _plain(place.text):
            raise InputError(f"{ours.file} defines {name} differently: rename one", place)
        found[name] = place
    return [place.text for place in found.values()]
