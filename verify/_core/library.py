"""Where the bundled theorems and counterexamples are, and what they are called."""

import os
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from glob import escape, glob
from pathlib import Path

from verify._core.errors import InputError, Place

_PACKAGE = Path(__file__).resolve().parents[1]


@cache
def entries() -> dict[str, Path]:
    """Theorems go by their file's name, and counterexamples by `counterexamples/` and theirs."""
    # A wheel carries the two folders inside the package; a checkout has them beside it.
    root = _PACKAGE / "_library" if (_PACKAGE / "_library").is_dir() else _PACKAGE.parent
    theorems = sorted((root / "theorems").rglob("*.toml"), key=lambda p: (len(p.parts), p.stem))
    counterexamples = sorted((root / "counterexamples").glob("*.toml"), key=lambda p: p.stem)
    return {
        **{path.stem: path for path in theorems},
        **{f"counterexamples/{path.stem}": path for path in counterexamples},
    }


def entry(name: str, others: Sequence[str] = ()) -> Path:
    """A library entry's file. A misspelt name is offered the nearest entry, or one of `others`."""
    if name in entries():
        return entries()[name]
    nearest = get_close_matches(name, [*others, *entries()], n=1)
    advice = f"Did you mean {nearest[0]}?" if nearest else "`verify list` shows the library."
    raise InputError(f"there is no such file or library entry. {advice}", Place(name))


def locate(target: Path | str) -> tuple[Path, str]:
    """The file that a path or a library name stands for, and the claim's name."""
    path, name = Path(target), str(target)
    if os.path.isdir(path) and name not in entries():
        raise InputError("it is a folder, and a file is needed", Place(name))
    if os.path.exists(path) and not os.path.isdir(path):
        return path, path.stem
    return entry(name, glob(os.path.join(escape(str(path.parent)), "*.toml"))), name
