"""Applying a claim to a user's model: one document made of the two."""

import re
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from verify._core.claim import GROUPS, Claim
from verify._core.errors import InputError, Place
from verify._core.terms import Cost
from verify._core.tree import fresh, walk
from verify._language.claims import setting_of
from verify._language.document import LAW_KEYS, MODEL_KEYS, Section
from verify._language.domains import kept_domains
from verify._language.lower import resolve
from verify._language.parser import parse, parse_definition
from verify._language.scope import Setting
from verify._language.standing import prices_lo
from verify._language.syntax import names, spelt

# No file can declare t, so none can capture it.
_SAME_LAW = {
    "population": "forall lo <= t <= hi: F_all_b(t) == F_all_a(t)",
    "positives": "forall lo <= t <= hi: F_b(t) == F_a(t)",
}
_SAME_OUTCOMES = " and F_b(t) == F_a(t) and base_rate_b == base_rate_a"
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
    top = {key: theirs.items[key] for key in MODEL_KEYS if theirs.gives(key) and key not in GROUPS}
    top |= _common_cost(claim, model, theirs)
    if claim.groups and not model.groups:
        theirs = _as_group_a(top, ours, theirs)
    gives_people = any(each.law for each in model.model.populations.values())
    if gives_people and ours.says("rate", "any"):
        del document["rate"]
    ours = _handed_down(ours, theirs)
    has_table = "data" in top or "data" in document
    from_lo = has_table or prices_lo(claim)
    built_ins = _fill(document, top, ours, "", assume, from_lo)
    document = _left_open(model.source.document, "rate") | document
    for group in GROUPS:
        if group in theirs or group in ours:
            table, given = dict(ours.table(group).items), _given(theirs.table(group))
            if model.groups and "cost" in table and "cost" not in theirs.table(group):
                given["cost"] = "c(l, t)"
            if gives_people and ours.table(group).says("rate", "any"):
                del table["rate"]
            if "rate" in table and "rate" in top and (model.groups or group == "a"):
                given.setdefault("rate", top["rate"])
            if has_table:
                given |= {key: None for key in (*LAW_KEYS, "share") if key in table}
            built_ins |= _fill(table, given, ours, group, assume, from_lo)
            document[group] = _left_open(theirs.table(group).items, "cost", "rate", "share") | table
    for each in (claim, model):
        _refuse_hidden(built_ins, "the comparison of the claim with the model", each)
    return {**document, "assume": assume} if assume else document


def _common_cost(claim: Claim, model: Claim, theirs: Section) -> dict[str, Any]:
    """The top-level cost for a model in which each group has its own: that of the first group for
    which the claim uses the top-level cost."""
    costs = model.model.costs
    own = [costs.get(group) for group in GROUPS]
    if claim.model.costs[""] or costs[""] or not all(own):
        return {}
    if any(isinstance(node, Cost) for formula in filter(None, own) for node in walk(formula)):
        return {}
    payers = [group for group in GROUPS if group not in claim.model.costs]
    return {"cost": theirs.table(payers[0]).items["cost"]} if payers else {}


def _refuse_hidden(built_ins: Iterable[str], user: str, other: Claim) -> None:
    """Refuse a name of the other file's that would hide one of these built-in names."""
    file = Section.of(other)
    for written in sorted(built_ins):
        # With benefit = "benefit", the parameter and the built-in are the same number.
        if (name := _owner(setting_of(other), written)) and not file.says(name, name):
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
        for name in (*theirs.parameters, *theirs.definitions, *theirs.functions)
        if name not in ours.built_ins_named and not _owner(ours, name)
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


def _handed_down(ours: Section, theirs: Section) -> Section:
    """The claim's file, with its top-level cost and rate copied into each group to which the model
    gives its own."""
    items = dict(ours.items)
    for group, key in product(GROUPS, ("cost", "rate")):
        if ours.gives(key) and key in theirs.table(group):
            items[group] = {key: ours.items[key], **items.get(group, {})}
    return Section(ours.file, items)


def _left_open(table: Mapping[str, Any], *keys: str) -> dict[str, str]:
    """The keys that say "any". They must be kept, since leaving one out gives it a default."""
    return {key: "any" for key in keys if Section("", table).says(key, "any")}


def _given(section: Section) -> dict[str, Any]:
    return {key: value for key, value in section.items.items() if section.gives(key)}


def _as_group_a(top: dict[str, Any], ours: Section, theirs: Section) -> Section:
    """A one-group model's law as that of group a, for a claim in which b has a's law."""
    laws = {key: top.pop(key) for key in LAW_KEYS if key in top}
    shared = any(ours.table("b").says(key, "same") for key in LAW_KEYS)
    if "data" in top or (laws and not shared):
        cause = f"{ours.file} speaks of two groups, but this model has one: add [a] and [b]"
        raise InputError(cause, Place(theirs.file))
    return Section(theirs.file, {"a": laws})


def _fill(
    table: dict[str, Any],
    given: Mapping[str, Any],
    ours: Section,
    group: str,
    assume: dict[str, Any],
    from_lo: bool,
) -> set[str]:
    """Put the given keys in the table. Returns the built-in names that new assumptions rely on."""
    section = ours.table(group) if group else ours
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
    section = ours.table(group) if group else ours
    if key == "cost":
        cost = f"c_{group}" if group else "c"
        pairs = f"lo {'<=' if from_lo else '<'} l < t <= hi"
        text = f"forall {pairs}: {cost}(l, t) == ({section.formula(key).text})"
        return f"cost_of_{group}" if group else "cost_formula", text
    if section.says(key, "same"):
        one_rate = not any("rate" in ours.table(each) for each in GROUPS)
        return "same_law", _SAME_LAW[key] + _SAME_OUTCOMES * (one_rate and key == "population")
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
