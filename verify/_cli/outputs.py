"""The files that a check can leave: counterexamples, solver queries, JUnit and a step summary."""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from verify._core.bounds import Bounds
from verify._core.errors import InputError, Place
from verify._core.verdict import Exhibited, Refuted, Result
from verify._language import dump, model_text
from verify._report import saving
from verify._report.bounds import places
from verify._report.check_run import CheckRun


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
    return _save_beside(folder, result.claim.name, text)


def save_extremes(found: Bounds, folder: Path) -> list[Path]:
    claim, saved = found.question.claim, []
    for name, end in found.named_ends.items():
        if end.reached:
            at = places(found.question, end.reached.point).items()
            note = f"# Use it with {shlex.join(f'--set={k}={x}' for k, x in at)}\n" * bool(at)
            text = (
                " ".join(note.split())
                + "\n" * bool(note)
                + model_text(claim, end.reached.point.model, folder)
            )
            saved.append(_save_beside(folder, f"{claim.name}-{name}", text))
    return saved


def _save_beside(folder: Path, name: str, text: str) -> Path:
    stem, data = _file_name(name), text.encode()
    paths = (folder / (f"{stem}-{n}.toml" if n > 1 else f"{stem}.toml") for n in count(1))
    path = next(
        p for p in paths if not os.path.lexists(p) or (p.is_file() and p.read_bytes() == data)
    )
    saving.write(path, data)
    return path


def save_queries(results: Sequence[Result], folder: Path, force: bool) -> None:
    files = dict(_queries(results, folder))
    saving.save(files, force=force)
    print(f"solver steps written to {folder}: {len(files)}", file=sys.stderr)


def _queries(results: Sequence[Result], folder: Path) -> Iterator[tuple[Path, bytes]]:
    counters: dict[str, Iterator[int]] = {}
    for result in results:
        for proof in result.proofs:
            stem = _file_name(f"{result.claim.name}-{proof.conclusion or 'contradiction'}")
            for query in proof.queries:
                number = next(counters.setdefault(stem, count(1)))
                text = f"; {saving.SIGNATURE}. The answer must be unsat.\n{query}"
                yield folder / f"{stem}-{number}.smt2", text.encode()


def save_junit(run: CheckRun, path: Path | None, force: bool) -> None:
    if path:
        from verify._report import junit

        saving.require_replaceable(path, force=force, ours=junit.is_ours)
        saving.write(path, junit.render(run).encode())


def save_step_summary(run: CheckRun) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        from verify._report import summary

        try:
            with open(path, "a", encoding="utf-8", errors="replace") as file:
                file.write(summary.render(run))
        except OSError as error:
            raise InputError(f"can't be written: {error.strerror}", Place(path)) from None
