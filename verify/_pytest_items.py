"""A claim file as a pytest test, which passes if the claim comes out as it expects."""

import re
import tomllib
import warnings
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

import pytest

_CONCLUDE = re.compile(r"^[ \t]*\[[ \t]*conclude[ \t]*\]", re.MULTILINE)
_SETTINGS = ("seed", "examples", "timeout", "require_proof")


def is_claim(data: bytes) -> bool:
    """Whether this TOML has conclusions. A broken claim counts, so that it can't pass unseen."""
    text = data.decode("utf-8-sig", errors="replace")
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError):
        return bool(_CONCLUDE.search(text))
    tables = [key for key, value in document.items() if isinstance(value, dict)]
    if "assume" in tables:
        return bool(get_close_matches("conclude", [key.lower() for key in tables]))
    return "conclude" in tables and all(isinstance(v, str) for v in document["conclude"].values())


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        item = ClaimItem.from_parent(self, name=self.path.stem)
        item.add_marker("claim")
        yield item


class ClaimItem(pytest.Item):
    def runtest(self) -> None:
        if problem := self._problem():
            pytest.fail(problem, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"claim {self.name}"

    def _problem(self) -> str | None:
        from verify._check.batch import check_all
        from verify._check.settings import Settings
        from verify._core.errors import InputError
        from verify._language import load
        from verify._report.terminal import as_text

        options = {name: self.config.getoption(f"verify_{name}") for name in _SETTINGS}
        settings = Settings(**{name: each for name, each in options.items() if each is not None})
        try:
            [result] = check_all([load(self.path)], settings)
        except InputError as error:
            return str(error)
        self.user_properties.append(("verdict", result.verdict.word))
        for each in result.warnings:
            warnings.warn_explicit(each, UserWarning, str(self.path), 1)
        return None if result.outcome == "expected" else as_text(result)
