"""`verify fico`: write the case study of section 5, with its table of scores and its model."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from verify._core.errors import InputError, Place
from verify._language import load
from verify._report import saving
from verify._report.document import formats
from verify._report.fico import transrisk
from verify._report.fico.study import study

_MODEL, _SCORES = "fico.toml", "scores.csv"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        type=Path,
        metavar="FOLDER",
        help="the folder with the three TransRisk tables (default: download and check them)",
    )
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", required=True, help="the folder to write to"
    )
    parser.add_argument(
        "--format", choices=("md", "html", "tex"), default="md", help="the study's (default: md)"
    )


def run(arguments: argparse.Namespace) -> int:
    borrowers = transrisk.read_tables(arguments.data or _downloaded())
    out: Path = arguments.out
    plain = {_SCORES: transrisk.scores_csv(borrowers).encode(), _MODEL: transrisk.MODEL.encode()}
    report = out / f"study.{arguments.format}"
    saving.require_replaceable(report)
    for name, data in plain.items():
        _require_free(out / name, data)
    # The study is of the very files that the user gets, and nothing is kept if it fails.
    with TemporaryDirectory() as draft:
        for name, data in plain.items():
            saving.write(Path(draft, name), data)
        files = formats.files(study(load(Path(draft, _MODEL)), borrowers), report)
    saving.save(files)
    for name, data in plain.items():
        saving.write(out / name, data)
    print(f"Wrote the study {report}, the model {out / _MODEL} and its table {out / _SCORES}")
    return 0


def _downloaded() -> Path:
    from verify._report.fico import download  # pooch is slow to import

    return download.fetch(download.PINNED)


def _require_free(path: Path, data: bytes) -> None:
    """People edit the model and the table, so only an identical copy may be replaced."""
    try:
        if not path.exists() or path.read_bytes() == data:
            return
        cause = "this file isn't the one that verify fico writes, so it is left alone"
    except OSError as error:
        cause = f"it can't be read: {error.strerror}"
    raise InputError(f"{cause}; move it or choose another --out", Place(str(path)))
