"""Where a file keeps its groups and their traits, whichever way it spells them."""


def groups_of(document):
    """Each group's keys, by its name and in order."""
    return document.get("groups") or {x: document[x] for x in "ab" if x in document}


def with_groups(document, groups, like=None):
    """The document with these groups, spelt as in `like`, or as its own are."""
    if "groups" in (like or document):
        return document | {"groups": groups}
    return document | groups


def everywhere(document, change):
    """The document with `change` applied to its top-level keys, and to each group's."""
    return with_groups(change(document), {x: change(y) for x, y in groups_of(document).items()})


def overlaid(document, keys):
    """The document with these keys in place of its own, table by table."""
    tables = (x for x in keys if isinstance(keys[x], dict) and isinstance(document.get(x), dict))
    return document | keys | {x: overlaid(document[x], keys[x]) for x in tables}


def trait_law(document, group, name):
    own = groups_of(document).get(group, {})
    return own.get("traits", {}).get(name) or own.get(name) or document["traits"][name]
