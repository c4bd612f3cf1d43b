"""Names that are safe as anchors and as file names in every format."""

import re
from collections import Counter
from collections.abc import Iterable


def slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:60] or "claim"


def anchors(names: Iterable[str]) -> list[str]:
    """A different anchor for each name, even where names are the same."""
    seen = Counter[str]()
    found = []
    for name in map(slug, names):
        seen[name] += 1
        found.append(f"claim-{name}" if seen[name] == 1 else f"claim{seen[name]}-{name}")
    return found
