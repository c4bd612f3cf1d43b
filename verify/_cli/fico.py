"""`verify fico`: write the case study of section 5, with its table of scores and its model."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from verify._cli import options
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
    options.add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    borrowers = transrisk.read_tables(arguments.data or _downloaded())
    out: Path = arguments.out
    plain = {_SCORES: transrisk.scores_csv(borrowers).encode(), _MODEL: transrisk.MODEL.encode()}
    report = out / f"study.{arguments.format}"
    saving.require_replaceable(report, force=arguments.force)
    for name, data in plain.items():
        # People edit the model and the table, so only an identical copy may be replaced.
        saving.require_replaceable(out / name, force=arguments.force, ours=data.__eq__)
    # The study is of the very files that the user gets, and nothing is kept if it fails.
    with TemporaryDirectory() as draft:
        for name, data in plain.items():
            saving.write(Path(draft, name), data)
        files = formats.files(study(load(Path(draft, _MODEL)), borrowers), report)
    saving.save(files, force=arguments.force)
    for name, data in plain.items():
        saving.write(out / name, data)
    print(f"Wrote the study {report}, the model {out / _MODEL} and its table {out / _SCORES}")
    return 0


def _downloaded() -> Path:
    from verify._report.fico import download  # pooch is slow to import

    return download.fetch(download.PINNED)
