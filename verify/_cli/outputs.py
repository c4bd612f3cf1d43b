"""The files that a check can leave: counterexamples, solver queries, JUnit and a step summary."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from verify._core.errors import InputError, Place
from verify._core.verdict import Exhibited, Refuted, Result
from verify._language import dump
from verify._report import saving


def require_folder(folder: Path | None) -> None:
    if folder is not None and folder.exists() and not folder.is_dir():
        raise InputError("it is a file, and a folder is needed", Place(str(folder)))


def _file_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name.removeprefix("counterexamples/"))[:120]


def save_model(result: Result, folder: Path) -> Path | None:
    """Write the counterexample, or the model that was asked for, over no other file."""
    match result.verdict:
        case Refuted(found):
            text = dump(result.claim, found.model, found.failure, folder)
        case Exhibited(model):
            text = dump(result.claim, model, None, folder)
        case _:
            return None
    stem, data = _file_name(result.claim.name), text.encode()
    paths = (folder / (f"{stem}-{n}.toml" if n > 1 else f"{stem}.toml") for n in count(1))
    path = next(
        p for p in paths if not os.path.lexists(p) or (p.is_file() and p.read_bytes() == data)
    )
    saving.write(path, data)
    return path


def save_queries(results: Sequence[Result], folder: Path) -> int:
    files = dict(_queries(results, folder))
    saving.save(files)
    return len(files)


def _queries(results: Sequence[Result], folder: Path) -> Iterator[tuple[Path, bytes]]:
    counters: dict[str, Iterator[int]] = {}
    for result in results:
        for proof in result.proofs:
            stem = _file_name(f"{result.claim.name}-{proof.conclusion or 'contradiction'}")
            for query in proof.queries:
                number = next(counters.setdefault(stem, count(1)))
                text = f"; {saving.SIGNATURE}. The answer must be unsat.\n{query}"
                yield folder / f"{stem}-{number}.smt2", text.encode()


def require_junit_place(path: Path | None) -> None:
    if path and not (path.is_file() and b"<testsuite" in path.read_bytes()[:1024]):
        saving.require_replaceable(path)


def save_for_ci(results: Sequence[Result], junit_path: Path | None) -> None:
    if junit_path:
        from verify._report import junit

        saving.write(junit_path, junit.render(results).encode())
    if step_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        from verify._report import summary

        try:
            with open(step_summary, "a", encoding="utf-8") as file:
                file.write(summary.render(results))
        except OSError as error:
            raise InputError(f"can't be written: {error.strerror}", Place(step_summary)) from None
