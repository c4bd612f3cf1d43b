"""`verify show`."""

import argparse

from verify._core import library


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a name from `verify list`")


def run(arguments: argparse.Namespace) -> int:
    print(library.entry(arguments.name).read_text(encoding="utf-8"), end="")
    return 0
