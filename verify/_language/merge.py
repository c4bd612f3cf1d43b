"""Applying a claim to a user's model: one document made of the two."""

from collections.abc import Mapping
from typing import Any

from verify._core.claim import Claim
from verify._core.errors import InputError, Place
from verify._language.document import LAW_KEYS, MODEL_KEYS, Section
from verify._language.parser import parse_definition

_SAME_LAW = {
    "population": "forall lo <= x <= hi: F_all_b(x) == F_all_a(x) and F_b(x) == F_a(x)",
    "positives": "forall lo <= x <= hi: F_b(x) == F_a(x)",
}


def merged(claim: Claim, model: Claim) -> dict[str, Any]:
    """The model fills the claim's blanks. Where both give a cost, or the claim asks for one law in
    both groups, the model's stands and the claim's becomes an assumption about it."""
    ours, theirs = (Section(each.source.file, each.source.document) for each in (claim, model))
    dropped = ("expect", "witness", "repairs")
    document = {key: value for key, value in ours.items.items() if key not in dropped}
    assume = {**ours.table("assume").items}
    for name, text in theirs.table("assume").items.items():
        if text not in assume.values():
            assume[f"model_{name}" if name in assume else name] = text
    for key in ("parameters", "define", "functions"):
        if texts := _declarations(key, ours, theirs):
            document[key] = texts
    top = {
        key: theirs.items[key] for key in MODEL_KEYS if theirs.gives(key) and key not in ("a", "b")
    }
    if claim.two_groups and not model.two_groups:
        theirs = _as_group_a(top, ours, theirs)
    gives_people = any(each.law for each in model.model.populations.values())
    if gives_people and ours.says("rate", "any"):
        del document["rate"]
    _fill(document, top, ours, "", assume)
    for group in ("a", "b"):
        if group in theirs or group in ours:
            table, given = dict(ours.table(group).items), _given(theirs.table(group))
            if model.two_groups and "cost" in table and "cost" not in theirs.table(group):
                given["cost"] = "c(l, t)"
            if gives_people and ours.table(group).says("rate", "any"):
                del table["rate"]
            if "data" in document:
                given |= {key: None for key in (*LAW_KEYS, "share") if key in table}
            _fill(table, given, ours.table(group), group, assume)
            document[group] = table
    return {**document, "assume": assume} if assume else document


def _given(section: Section) -> dict[str, Any]:
    return {key: value for key, value in section.items.items() if section.gives(key)}


def _as_group_a(top: dict[str, Any], ours: Section, theirs: Section) -> Section:
    """A one-group model fits a claim in which b has a's law."""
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
) -> None:
    for key, value in given.items():
        rivals = LAW_KEYS if key in LAW_KEYS else (key,)
        for rival in (each for each in rivals if each in table):
            if ours.gives(rival) and (rival, _plain(table[rival])) != (key, _plain(value)):
                name, text = _as_assumption(ours, rival, group)
                assume[name] = text
            del table[rival]
        if value is not None:
            table[key] = value


def _as_assumption(ours: Section, key: str, group: str) -> tuple[str, str]:
    if key == "cost":
        cost = f"c_{group}" if group else "c"
        text = f"forall lo < l < t <= hi: {cost}(l, t) == ({ours.formula(key).text})"
        return f"cost_of_{group}" if group else "cost_formula", text
    if ours.says(key, "same"):
        return "same_law", _SAME_LAW[key]
    raise ours.error(key, f"the model gives another {key}, so this claim isn't about it")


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
