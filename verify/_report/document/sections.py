"""The parts of a report that a user can choose among."""

from collections.abc import Iterable

from verify._core.errors import InputError, suggestion

USUAL = ("verdicts", "notation", "statement", "evidence", "why", "derivations", "reproducing")
EVERY = (*USUAL, "certificates", "other-derivations")
_IN_A_FRAGMENT = ("notation", "statement", "evidence")


def chosen(names: Iterable[str] | None, *, why: bool, fragment: bool) -> tuple[str, ...]:
    """In the order of `EVERY`. `all` stands for each of them."""
    asked = set(_IN_A_FRAGMENT if fragment else USUAL) if names is None else set(names)
    for name in sorted(asked.difference(EVERY, ["all"])) if asked else [""]:
        advice = suggestion(name, EVERY) or f" Choose among {', '.join(EVERY)} and all."
        raise InputError(f"a report has no section called {name!r}.{advice}")
    return tuple(x for x in EVERY if (x in asked or "all" in asked) and (why or x != "why"))
