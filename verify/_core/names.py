"""How names are put together: a group's ending, a key's path, and Greek spellings."""

import re
from collections.abc import Collection

PAIR = ("a", "b")
"""The groups of a claim that has some, and doesn't name them."""
_LETTERS = {"π": "pi", "τ": "tau", "ℓ": "l", "Φ": "Phi"}
_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


def with_group(name: str, group: str) -> str:
    return f"{name}_{group}" if group else name


def split_group(name: str, groups: Collection[str] = ()) -> tuple[str, str]:
    """The name without the ending of one of the groups, or of a or b, and that group or ""."""
    for group in sorted({*groups, *PAIR}, key=len, reverse=True):
        if name.endswith(f"_{group}"):
            return name[: -len(group) - 1], group
    return name, ""


def with_key(key: str, group: str) -> str:
    """A key of a claim file, under its group if it has one."""
    return f"{group}.{key}" if group else key


def trait_law(trait: str, group: str = "") -> str:
    """The key in `Model.populations` of a trait's law, or of a group's own law for it."""
    return with_key(f"traits.{trait}", group)


def trait_of(law: str) -> tuple[str, str]:
    """The trait and the group that `trait_law` was given, or two empty names for a law of `l`."""
    group, found, trait = f".{law}".rpartition(".traits.")
    return (trait, group[1:]) if found else ("", "")


def in_ascii(name: str) -> str:
    """The built-in name that this one may stand for, as `τ₀` does for `tau_0`."""
    head, *tail = re.sub("_?([₀-₉]+)", r"_\1", name).translate(_DIGITS).split("_")
    return "log" if name == "ln" else "_".join([_LETTERS.get(head, head), *tail])
