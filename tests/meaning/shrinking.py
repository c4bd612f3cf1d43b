"""A case made smaller for as long as it breaks the same law."""

from dataclasses import replace

from tests.meaning.writing import parse, with_parts, written
from verify._language.syntax import parts

_PLAIN = {"cost": "t - l", "population": "Uniform(0, 1)", "positives": "Uniform(0, 1)"}
_KEPT = {*_PLAIN, "conclude", "first", "features", "data", "name", "a", "b", "functions"}
_KEPT |= {"columns", "positive", "decimal", "parameters", "sheet", "groups", "scores"}


def _simpler_trees(node):
    yield from parts(node)
    for part in parts(node):
        for simpler in _simpler_trees(part):
            yield with_parts(node, lambda x, part=part, new=simpler: new if x is part else x)


def _simpler_texts(text):
    return sorted(
        {written(each) for each in _simpler_trees(parse(text))}, key=lambda x: (len(x), x)
    )


def _simpler_keys(keys, inside=""):
    for key, value in keys.items():
        rest = {k: v for k, v in keys.items() if k != key}
        if (key not in _KEPT and value != "any") or (inside == "group" and key == "cost"):
            yield rest
        if key in _PLAIN and value not in ("any", _PLAIN[key]):
            yield keys | {key: _PLAIN[key]}
        if key == "define" and value[1:]:
            yield from (keys | {key: [x for x in value if x != each]} for each in value)
        if key == "conclude" and "second" in value:
            yield keys | {key: {"first": value["second"]}}
        if key in ("a", "b", "groups", "traits", "assume", "conclude") or inside == "groups":
            kind = "group" if key in ("a", "b") or inside == "groups" else key
            yield from (keys | {key: each} for each in _simpler_keys(value, kind))
        if inside in ("assume", "conclude"):
            yield from (keys | {key: each} for each in _simpler_texts(value))


def _simpler(case):
    for key, empty in (
        ("rewrite", None),
        ("witness", None),
        ("rival", {}),
        ("terms", ()),
        ("variants", ()),
    ):
        if getattr(case, key) != empty:
            yield replace(case, **{key: empty})
    for model, values in case.variants:
        yield replace(case, model=model, values=values, variants=())
    if case.model:
        yield replace(case, claim=case.filled, model={})
    if case.claim["conclude"] != {"first": "0 < 1"} and not case.slip:
        yield replace(case, claim=case.claim | {"conclude": {"first": "0 < 1"}})
    if case.values:
        rest = {k: v for k, v in case.claim.items() if k != "parameters"}
        yield replace(case, claim=rest, values={})
    if "functions" in case.claim and "functions" not in case.model:
        yield replace(case, claim={k: v for k, v in case.claim.items() if k != "functions"})
    if not case.slip:
        yield from (replace(case, claim=each) for each in _simpler_keys(case.claim))
    yield from (replace(case, model=each) for each in _simpler_keys(case.model))
    for text in case.terms:
        yield from (replace(case, terms=(each,)) for each in _simpler_texts(text))


def shrunk(case, still_breaks, attempts):
    """`still_breaks` is asked of at most `attempts` simpler cases."""
    failed = 0
    while attempts > 0:
        options = list(_simpler(case))
        # What failed before this step would most likely fail again, so it goes last.
        for position in (*range(failed, len(options)), *range(min(failed, len(options)))):
            if (attempts := attempts - 1) >= 0 and still_breaks(options[position]):
                case, failed = options[position], position
                break
        else:
            break
    return case
