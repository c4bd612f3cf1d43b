import os
import subprocess
import sys
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().parents[2] / "shared" / "acceptance"


@pytest.mark.skipif(not CASES.is_dir(), reason="../shared/acceptance is not there")
@pytest.mark.parametrize("suite", ["values", "traps", "formulas", "claims", "refusals", "data"])
def test_acceptance(suite):
    environment = {**os.environ, "VERIFY": f"'{sys.executable}' -m verify"}
    command = [sys.executable, CASES / "run", suite, "--proofs"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
