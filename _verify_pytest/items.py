"""A claim file as a pytest test, which passes if the claim comes out as it expects."""

import json
import subprocess
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pytest

_SETTINGS = ("seed", "examples", "timeout", "require_proof")
_HOME = Path(__file__).resolve().parents[1]
_PROGRAM = """
import json, sys
home, name = sys.argv[1:]
sys.path.insert(0, home)
from verify import _pytest_plugin
json.dump(getattr(_pytest_plugin, name)(*json.load(sys.stdin)), sys.stdout)
"""


def ask(name: str, *arguments: object) -> Any:
    """Call a function of `verify._pytest_plugin`: in another process, if the project has a module
    of its own that is called `verify`."""
    if _is_importable():
        return getattr(import_module("verify._pytest_plugin"), name)(*arguments)
    command = [sys.executable, "-P", "-c", _PROGRAM, str(_HOME), name]
    question = json.dumps(arguments).encode()
    done = subprocess.run(command, input=question, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def _is_importable() -> bool:
    try:
        spec = find_spec("verify")
    except ValueError:  # A test has put a mock in its place.
        return False
    return bool(spec and spec.origin and Path(spec.origin).resolve().parent == _HOME / "verify")


class Candidates:
    """Drops the TOML files that are no claims. It waits until every test module is imported, since
    importing our `verify` earlier would hide a project's own."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        paths = [str(each.path) for each in items if isinstance(each, ClaimItem)]
        claims = set(ask("claims_among", paths))
        items[:] = [x for x in items if not isinstance(x, ClaimItem) or str(x.path) in claims]


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        item = ClaimItem.from_parent(self, name=self.path.stem)
        item.add_marker("claim")
        yield item


class ClaimItem(pytest.Item):
    def runtest(self) -> None:
        options = {name: self.config.getoption(f"verify_{name}") for name in _SETTINGS}
        given = {name: each for name, each in options.items() if each is not None}
        answer = ask("checked", str(self.path), given)
        if answer["verdict"]:
            self.user_properties.append(("verdict", answer["verdict"]))
        for each in answer["warnings"]:
            warnings.warn_explicit(each, UserWarning, str(self.path), 1)
        if answer["problem"]:
            pytest.fail(answer["problem"], pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"claim {self.name}"
