import json
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from verify._core import library

ROOT = Path(__file__).resolve().parents[1]


def test_the_wheel_finds_its_library_outside_the_checkout(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")

    def run(*words):
        command = [sys.executable, *words]
        return subprocess.run(
            command, cwd=tmp_path / "site", capture_output=True, text=True, check=True
        ).stdout

    assert run("-c", "import verify; print(verify.__file__)").startswith(str(tmp_path.resolve()))
    listed = json.loads(run("-m", "verify", "list", "--json"))["entries"]
    assert [each["name"] for each in listed] == list(library.entries())
    assert "refuted" in run("-m", "verify", "check", "counterexamples/theorem-4-1-printed")
    assert "Wrote" in run("-m", "verify", "new")
