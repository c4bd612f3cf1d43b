"""`verify new`."""

import argparse
import shlex
from importlib.resources import files
from pathlib import Path

from verify._core import library
from verify._core.errors import InputError, Place

_FROM_LIBRARY = """\
# A copy of the library's {name}, to change as you like.
# Delete a line under [assume] to see whether it is needed, or add your own under [conclude].
# Whatever is left out is quantified over. To narrow it, add above the first [table], for example:
#   cost = "alpha*(t - l)^2"
#   parameters = ["alpha > 0"]
# `expect` sets only the exit code of `verify check`, never the verdict.

"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path("claim.toml"), metavar="FILE",
        help="the file to make (default: %(default)s)",
    )  # fmt: skip
    parser.add_argument("--from", dest="entry", metavar="NAME", help="start from a library entry")


def run(arguments: argparse.Namespace) -> int:
    path: Path = arguments.file
    entry = arguments.entry or (str(path) if str(path) in library.entries() else None)
    path = path if path.suffix == ".toml" else path.with_name(f"{path.name or 'claim'}.toml")
    source = library.entry(entry) if entry else files(__package__).joinpath("template.txt")
    text = (_FROM_LIBRARY.format(name=entry) if entry else "") + source.read_text(encoding="utf-8")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError("it exists already: choose another name", Place(str(path))) from None
    except OSError as error:
        raise InputError(f"it can't be written: {error.strerror}", Place(str(path))) from None
    print(f"Wrote {path}. Edit it, then run: verify check {shlex.quote(str(path))}")
    return 0
