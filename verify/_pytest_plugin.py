"""What the pytest plugin, `_verify_pytest`, asks of this package. Each answer is JSON data."""

from pathlib import Path
from typing import Any

from verify._core.errors import InputError
from verify._language import discovery, load


def claims_among(paths: list[str]) -> list[str]:
    return [path for path in paths if discovery.is_claim(Path(path))]


def checked(path: str, options: dict[str, Any]) -> dict[str, Any]:
    """The claim's verdict and warnings, and the `problem` if it doesn't come out as it expects."""
    from verify._check.batch import check_all
    from verify._check.settings import Settings
    from verify._report.terminal import as_text

    try:
        [result] = check_all([load(Path(path))], Settings(**options))
    except InputError as error:
        return {"verdict": None, "warnings": [], "problem": str(error)}
    problem = None if result.outcome == "expected" else as_text(result)
    return {"verdict": result.verdict.word, "warnings": list(result.warnings), "problem": problem}
