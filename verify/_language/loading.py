"""From a path, a library name, text or a document to a claim."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from verify._core import library
from verify._core.claim import Claim, Source
from verify._core.errors import InputError, Place, suggestion
from verify._core.names import with_key
from verify._core.printing import show
from verify._core.tree import free, varied_parameters
from verify._language.claims import constant, lowered
from verify._language.document import MODEL_KEYS, Section, parse_toml, read_text
from verify._language.merge import merged


def load(path: Path | str, *, model: Path | str | None = None) -> Claim:
    claim = _load(path, ())
    return claim if model is None else applied(claim, _load(model, ()))


def loads(text: str, *, file: str = "claim.toml") -> Claim:
    return from_document(parse_toml(text, file), file=file)


def from_document(document: Mapping[str, Any], *, file: str = "claim.toml") -> Claim:
    return _with_lemmas(
        lowered(Source(file, document, str(Path(file).parent)), Path(file).stem), ()
    )


def revised(claim: Claim, **keys: Any) -> Claim:
    """The claim with some top-level keys replaced, or removed by None.

    It keeps the conclusions that it has now, which are not its file's if it was narrowed or denied.
    """
    document = dict(claim.source.document)
    conclude = {each.name: each.text for each in claim.conclusions}
    if conclude != document.get("conclude", {}):
        models = "some" if claim.existential else None
        document |= {"conclude": conclude, "models": models, "hints": None, "witness": None}
    document = {k: v for k, v in {**document, **keys}.items() if v is not None}
    source = replace(claim.source, document=document)
    if not keys.keys().isdisjoint(MODEL_KEYS):
        source = replace(source, setting=None)
    again = lowered(source, claim.name, groups=claim.groups)
    values = {**claim.model.values, **again.model.values}
    hints = replace(again.hints, lemmas=claim.hints.lemmas)
    example = claim.example and again.example
    return replace(again, model=replace(again.model, values=values), hints=hints, example=example)


def applied(claim: Claim, model: Claim) -> Claim:
    """The claim about the given model."""
    folder = (model if "data" in model.source.document else claim).source.folder
    file = f"{claim.source.file} with {model.source.file}"
    source = Source(file, merged(claim, model), folder, general=claim)
    both = lowered(source, claim.name, groups=claim.groups or model.groups)
    _refuse_lost_parameter(claim, both, model.source.file)
    hints = replace(both.hints, lemmas=claim.hints.lemmas)
    return replace(both, model=replace(both.model, values=model.model.values), hints=hints)


def _refuse_lost_parameter(claim: Claim, both: Claim, file: str) -> None:
    """Refuse a model that replaces a cost in whose parameter the claim takes a derivative."""
    stated = claim.stated
    for owner, cost in claim.model.costs.items():
        for name in varied_parameters(stated, claim.parameters) if cost else ():
            if cost and name in free(cost) and both.model.costs.get(owner) != cost:
                raise InputError(
                    f"{claim.source.file} takes a derivative in {name}, a parameter of its cost "
                    f"{show(cost)}: leave that cost out of the model, and give {name} with --set",
                    Place(file, with_key("cost", owner)),
                )


def reread(claim: Claim, text: str) -> Claim:
    """A counterexample to the claim, from the text that would be saved and the claim's table."""
    document = parse_toml(text, claim.source.file)
    return lowered(replace(claim.source, document=document, general=None), claim.name)


def with_values(claim: Claim, values: Mapping[str, str]) -> Claim:
    """The claim with those of its parameters that are named set to constant expressions."""
    fixed = {
        name: constant(claim, Place(key=f"the value of {name}", text=text))
        for name, text in values.items()
        if name in claim.parameters
    }
    model = replace(claim.model, values={**claim.model.values, **fixed})
    return replace(claim, model=model, example=None if fixed else claim.example)


def _load(target: Path | str, users: tuple[Path, ...]) -> Claim:
    path, name = library.locate(target)
    file = str(target) if path == Path(target) else name
    document = parse_toml(read_text(path), file)
    claim = lowered(Source(file, document, str(path.parent)), name)
    return _with_lemmas(claim, (*users, path.resolve()))


def _with_lemmas(claim: Claim, users: tuple[Path, ...]) -> Claim:
    lemmas, hints = [], Section.of(claim).table("hints")
    for place in hints.formulas("weaker"):
        if place.text not in library.entries():
            advice = suggestion(place.text, library.entries())
            raise InputError(f"{place.text} isn't a library entry.{advice}", place)
    for place in hints.formulas("lemmas"):
        beside = Path(claim.source.folder, place.text)
        if not beside.is_file() and place.text not in library.entries():
            advice = suggestion(place.text, library.entries())
            raise InputError(f"{place.text} isn't a file or a library entry.{advice}", place)
        target = beside if beside.is_file() else library.entries()[place.text]
        if target.resolve() in users:
            raise InputError("a lemma refers to itself", place)
        lemmas.append(_load(target, users))
    return replace(claim, hints=replace(claim.hints, lemmas=tuple(lemmas)))
