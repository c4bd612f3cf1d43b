"""Offering the word that a mistyped one was meant to be."""

from collections.abc import Iterable
from difflib import get_close_matches


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing."""
    by_case = {each.lower(): each for each in known if not each.startswith("_")}
    alike = [each for each in by_case if len(word) > 5 and each[:6] == word[:6].lower()]
    nearest = get_close_matches(word.lower(), alike or by_case, n=1, cutoff=0 if alike else 0.6)
    return f" Did you mean {by_case[nearest[0]]}?" if nearest else ""
