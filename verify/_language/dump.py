"""A claim with its blanks filled in, as the text of a claim file that replays without search."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from verify._core.claim import Claim
from verify._core.evidence import Failure
from verify._core.model import FeatureSpace, Mixture, Model
from verify._core.names import PAIR, trait_law, with_key
from verify._core.printing import show, show_law
from verify._core.terms import Apply, Node
from verify._core.tree import rewrite
from verify._language.document import KEYS, LAW_KEYS, Section
from verify._language.domains import kept_domains
from verify._language.syntax import spelt

_BINDER = r"(forall|for +all|exists|∀|∃|\b(sup|inf|maximum|minimum|argmax|argmin)\s*\()"


def dump(claim: Claim, model: Model, failure: Failure | None, folder: Path | None = None) -> str:
    """A counterexample, or with no failure the model that an existence claim asks for.

    The path of a data table is made relative to `folder`, where the text will be saved.
    """
    document = _filled(claim, model, folder)
    at = {
        **parameter_values(claim, model),
        **{k: show(v) for k, v in (failure.at if failure else {}).items()},
    }
    document["expect"] = "refuted" if failure else "proved"
    document["witness"] = {"conclusion": failure.name, "at": at} if failure else {"at": at}
    return toml_text(document)


def model_text(claim: Claim, model: Model, folder: Path | None = None) -> str:
    """A model file with the claim's assumptions. It leaves the parameters to be set."""
    verdict = ("conclude", "expect", "models", "witness")
    return toml_text(_filled(claim, model, folder) | dict.fromkeys(verdict))


def _filled(claim: Claim, model: Model, folder: Path | None) -> dict[str, Any]:
    document = {**claim.source.document, **model_keys(claim, model), "domains": kept_domains(claim)}
    for name in claim.shares if claim.groups == PAIR else ():
        if re.search(rf"{_BINDER}[^:]*\b{name}\b", str(claim.source.document)):
            # In a range, this name would else be a new variable once the share is known.
            defined = (place.text for place in Section("", document).formulas("define"))
            document["define"] = [*defined, f"{name} = {show(model.values[name])}"]
    for key in ("hints", "repairs", "example"):
        document.pop(key, None)
    if folder is not None and "data" in document:
        table = Path(claim.source.folder, document["data"]).resolve()
        document["data"] = Path(os.path.relpath(table, folder.resolve())).as_posix()
    return document


def toml_text(document: Mapping[str, Any]) -> str:
    ordered = {key: document[key] for key in KEYS if document.get(key) is not None}
    return tomli_w.dumps(ordered, multiline_strings=True)


def parameter_values(claim: Claim, model: Model) -> dict[str, str]:
    names = (name for name in claim.parameters if name in model.values and name not in claim.shares)
    return {name: show(model.values[name]) for name in names}


def model_keys(claim: Claim, model: Model) -> dict[str, Any]:
    """The keys that describe a model of the claim. Given ones stay word for word."""
    file = Section.of(claim)
    keys: dict[str, Any] = {}
    if "functions" in file:
        texts = (place.text for place in file.formulas("functions"))
        keys["functions"] = [
            _function(text, name, claim, model)
            for text, name in zip(texts, model.functions, strict=False)
        ]
    if model.features is not None:
        given = claim.model.features is not None and claim.model.features.likelihoods
        return {**keys, "features": file.items["features"] if given else space_keys(model.features)}
    keys |= _group(claim, model, "", file)
    shares = {group: show(model.values[name]) for name, group in claim.shares.items()}
    tables = {}
    for group in claim.groups:
        section = file.group(group)
        own = {**section.items, **_group(claim, model, group, section)}
        own |= {} if section.gives("share") else {"share": shares.get(group)}
        tables[group] = {key: value for key, value in own.items() if value is not None}
    return keys | ({"groups": tables} if "groups" in file else tables)


def _group(claim: Claim, model: Model, group: str, section: Section) -> dict[str, Any]:
    keys = {
        key: section.items[key] if section.gives(key) else None
        for key in ("cost", *LAW_KEYS)
        if key in section
    }
    cost, population = model.costs.get(group), model.populations.get(group)
    if cost is not None and claim.model.costs[group] is None:
        keys["cost"] = show(cost)
    if (
        population
        and isinstance(population.law, Mixture)
        and claim.model.populations[group].law is None
    ):
        keys[LAW_KEYS[population.of_positives]] = show_law(population.law)
    if section.says("rate", "any") and (rate := model.functions[with_key("rate", group)].body):
        keys["rate"] = show(rate)
    if (table := section.table("traits")).items:
        laws = {key: model.populations[trait_law(spelt(key), group)].law for key in table.items}
        keys["traits"] = {
            key: show_law(law)
            if isinstance(law, Mixture) and not table.gives(key)
            else table.items[key]
            for key, law in laws.items()
        }
    return keys


def _function(text: str, name: str, claim: Claim, model: Model) -> str:
    found = model.functions[name]
    if claim.model.functions[name].body is not None or found.body is None:
        return text

    # The search may build one function on another, which a file may not.
    def written_out(node: Node) -> Node:
        if isinstance(node, Apply) and (inner := model.functions[node.name]).body is not None:
            return inner.at(node.arguments)
        return node

    return f"{name}({', '.join(found.arguments)}) = {show(rewrite(found.body, written_out))}"


def space_keys(space: FeatureSpace) -> dict[str, Any]:
    return {
        "likelihoods": [str(each) for each in space.likelihoods],
        "masses": [str(each) for each in space.masses],
        "costs": [[str(each) for each in row] for row in space.costs],
        "accepts": list(space.accepts),
    }
