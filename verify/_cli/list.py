"""`verify list`. It reads the files' titles and imports no engine."""

import argparse
import json
import tomllib

from verify._cli import options
from verify._core import library
from verify._core.version import JSON_FORMAT


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "word", nargs="?", default="", help="only entries whose name or title has it"
    )
    options.add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    rows = []
    for name, path in library.entries().items():
        document = tomllib.loads(path.read_text(encoding="utf-8"))
        title, expect = document.get("title", ""), document.get("expect", "holds")
        if arguments.word.lower() in f"{name} {title}".lower():
            rows.append(
                {"name": name, "folder": path.parent.name, "expect": expect, "title": title}
            )
    if arguments.json:
        print(json.dumps({"format": JSON_FORMAT, "entries": rows}, indent=2))
        return 0
    for folder in dict.fromkeys(row["folder"] for row in rows):
        group = [row for row in rows if row["folder"] == folder]
        width = max(len(row["name"]) for row in group)
        print(folder.capitalize())
        for row in group:
            print(f"  {row['name']:{width}}  {row['expect']:7}  {row['title']}")
        print()
    print("`verify show NAME` prints an entry." if rows else "No entry matches.")
    return 0
