"""docs/trust.md lists the rules in the words of their docstrings. To rewrite it, run this file."""

import re
from inspect import getdoc
from pathlib import Path

from verify._prove.kernel.rules import RULES
from verify._prove.printing import WORDS

PAGE = Path(__file__).resolve().parents[2] / "docs" / "trust.md"
HEADER = "| printed as | rule | gives | needs |\n| --- | --- | --- | --- |\n"
TABLE = re.compile(re.escape(HEADER) + r"(\|.*\n)*")


def table():
    rows = []
    for name in sorted(RULES, key=list(WORDS).index):
        gives, needs, *_ = (" ".join(each.split()) for each in getdoc(RULES[name]).split("\n\n"))
        assert needs.startswith("Needs: "), name
        rows.append(
            f"| {WORDS[name][0]} | `{name}` | {gives} | {needs.removeprefix('Needs: ')} |\n"
        )
    return HEADER + "".join(rows)


def test_the_table_of_rules_is_that_of_their_docstrings():
    assert TABLE.search(PAGE.read_text("utf-8"))[0] == table()


if __name__ == "__main__":
    PAGE.write_text(TABLE.sub(lambda _: table(), PAGE.read_text("utf-8")), "utf-8")
