"""Finding the claim files in a folder, and telling them from models and other programs' TOML."""

import re
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from verify._core.errors import InputError, Place
from verify._language.document import KEYS, PROSE_KEYS
from verify._language.parser import parse
from verify._language.scope import builtin_definitions

_LINE = re.compile(r"""\s*(?:\[+\s*(?P<table>[\w-]+)|(?P<key>[\w-]+)\s*=\s*(?P<value>.*))""")


def toml_files(folder: Path) -> Iterator[Path]:
    """The TOML files in a folder and its subfolders, except hidden ones and virtual
    environments."""
    try:
        for path in sorted(folder.iterdir()):
            if path.name.startswith("."):
                continue
            if path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
                yield from toml_files(path)
            elif path.suffix.lower() == ".toml" and path.is_file():
                yield path
    except OSError as error:
        raise InputError(f"it can't be read: {error.strerror}", Place(error.filename)) from None


def is_claim(path: Path) -> bool:
    """Whether the file is meant as a claim. It goes by the formulas as well as by the keys, so that
    a broken claim can't pass unseen, and another program's `[conclude]` is left alone."""
    try:
        data = path.read_bytes()
    except OSError:
        return True  # Reading it says what is wrong.
    wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    texts = _outline(data.decode("utf-16" if wide else "utf-8-sig", errors="replace"))
    concluding = [key for key in texts if key.startswith("conclu") or _is_near(key, "conclude")]
    if any(_vocabulary().search(text) for key in concluding for text in texts[key]):
        return True
    ours = [key for key in texts if key in concluding or _is_near(key, *KEYS)]
    others = [key for key in texts if key not in ours]
    if not any(_is_formula(text) for key in ours if key not in PROSE_KEYS for text in texts[key]):
        return False
    if concluding:
        return len(others) < len(ours)
    # A model with one unknown table of formulas is a claim whose `[conclude]` has another name.
    return len(others) == 1 and any(map(_is_formula, texts[others[0]]))


def _outline(text: str) -> dict[str, list[str]]:
    """Each top-level key with the strings right under it. Broken TOML is read line by line."""
    found: dict[str, list[str]] = {}
    try:
        for key, value in tomllib.loads(text).items():
            inside = list(value.values()) if isinstance(value, dict) else value
            values = inside if isinstance(inside, list) else [inside]
            found[key.lower()] = [each for each in values if isinstance(each, str)]
    except (ValueError, RecursionError):
        table = None
        for line in filter(None, map(_LINE.match, text.splitlines())):
            table = line["table"] or table
            values = found.setdefault((table or line["key"]).lower(), [])
            values += [line["value"].strip("\"'“” ")] if line["key"] else []
    return found


def _is_near(key: str, *known: str) -> bool:
    return bool(get_close_matches(key, known, cutoff=0.82))


def _is_formula(text: str) -> bool:
    """Whether it has a word of the claim language, or is a comparison or a call in it."""
    if _vocabulary().search(text):
        return True
    try:
        parse(text)
    except InputError:
        return False
    return bool(re.search(r"[<>=≤≥≠(]", text))


@cache
def _vocabulary() -> re.Pattern[str]:
    """A quantifier, a call of a built-in function, or a built-in name that is no English word."""
    names = [*builtin_definitions("general"), "E", "E_pos", "E_neg", "P", "c", "continuous"]
    calls, words = "|".join(names), "|".join(x for x in names if "_" in x or x == "atomless")
    quantifier = r"(?:forall|exists) [^:]{0,200}[<≤][^:]{0,200}:"
    return re.compile(rf"\b(?:{quantifier}|(?:{calls})(?:_[ab])?'*\(|(?:{words})(?:_[ab])?\b)")
