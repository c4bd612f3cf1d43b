"""The claims in a folder, among models and other programs' TOML files."""

from collections.abc import Iterator
from pathlib import Path

from verify._core.claim import Claim
from verify._core.errors import InputError, Place
from verify._language.document import MODEL_KEYS, parse_toml, read_text
from verify._language.loading import load

_TELLTALE = ("assume", "conclude", "witness", "expect", "define", "parameters", *MODEL_KEYS)


def claims_in(folder: Path) -> list[Claim]:
    """A file with any key of ours is read in full, so that a misspelt `[conclude]` is an error."""
    found = [
        claim for path in _files(folder) if _is_ours(path) and (claim := load(path)).conclusions
    ]
    if not found:
        raise InputError(
            "there is nothing to check: no file here has conclusions", Place(str(folder))
        )
    return found


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
            yield from _files(path)
        elif path.suffix.lower() == ".toml" and path.is_file():
            yield path


def _is_ours(path: Path) -> bool:
    keys = [key.lower() for key in parse_toml(read_text(path), str(path))]
    return any(key in _TELLTALE or key.startswith("conclu") for key in keys)
