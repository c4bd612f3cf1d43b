"""Collect claim files as tests.

pytest loads this in every run, so it imports nothing more until it meets a likely claim file. It
stands outside the package `verify`, since a project may have its own module of that name.
"""

import re
from pathlib import Path

import pytest

_LIKELY = re.compile(rb"(?im)^\W*(?:concl|assume\b)")
_CANDIDATES = "verify-candidates"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("verify", "claim files")
    group.addoption("--verify-seed", type=int, metavar="N", help="the seed of each search")
    group.addoption("--verify-examples", type=int, metavar="N", help="how many models to search")
    group.addoption(
        "--verify-timeout", type=float, metavar="SECONDS", help="the hard limit for each claim"
    )
    group.addoption("--verify-require-proof", action="store_true", help='read "holds" as "proved"')


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim: a claim file that verify checks")
    for name, least in (("seed", 0), ("examples", 1), ("timeout", 0.001)):
        given = config.getoption(f"verify_{name}")
        if given is not None and not least <= given < float("inf"):
            raise pytest.UsageError(f"--verify-{name} must be finite and at least {least}")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() != ".toml" or file_path.name == "pyproject.toml":
        return None
    try:
        data = file_path.read_bytes()
    except OSError:
        return None
    if not _LIKELY.search(data):
        return None
    from _verify_pytest.items import Candidates, ClaimFile

    if not parent.config.pluginmanager.has_plugin(_CANDIDATES):
        parent.config.pluginmanager.register(Candidates(), _CANDIDATES)
    return ClaimFile.from_parent(parent, path=file_path)
