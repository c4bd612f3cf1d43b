"""The keys of a claim file that describe a table of scores."""

from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from verify._language.document import DATA_KEYS, LAW_KEYS, FrameText, Section

if TYPE_CHECKING:
    from verify._language.tables import Data


def data_of(file: Section, groups: dict[str, Section], folder: Path) -> "Data | None":
    if "data" not in file:
        for section, key in [
            *((file, key) for key in DATA_KEYS),
            *((g, "name") for g in groups.values()),
        ]:
            if key in section:
                raise section.error(key, f'{key} describes a table: add data = "scores.csv"')
        return None
    for section in (file, *groups.values()):
        for key in (*LAW_KEYS, "rate", "share"):
            if key in section:
                raise section.error(key, f"{key} comes from the data: leave it out")
    if "scores" in file:
        raise file.error("scores", "the scores come from the data: leave it out")
    names: dict[str, str] = {}
    for key, section in groups.items():
        if (name := section.label("name")) is None and "groups" not in file:
            raise section.error("name", 'with data, [a] and [b] each pick their rows: name = "..."')
        names[key] = key if name is None else name
    source = file.text("data")
    if source == FrameText.NAME and not isinstance(source, FrameText):
        raise file.error("data", "it was a DataFrame: save that with to_csv, and name the file")
    from verify._language.tables import read  # pandas is slow to import

    return read(
        source if isinstance(source, FrameText) else folder / source,
        groups=names,
        columns=_columns(file.table("columns")),
        positive=file.label("positive"),
        decimal=file.choice("decimal", (".", ",")) if "decimal" in file else None,
        sheet=file.label("sheet"),
        negated=file.choice("better", ("higher", "lower")) == "lower",
        step=_step(file) if "score_step" in file else None,
    )


def _columns(columns: Section) -> dict[str, str | None]:
    if columns.items.get("weight") is True:
        raise columns.error("weight", "it must be the column's header in quotes, or false")
    return {
        role: None if role == "weight" and name is False else columns.text(role)
        for role, name in columns.items.items()
    }


def _step(file: Section) -> Fraction:
    from verify._language.tables.rationals import number

    step = number(file.formula("score_step").text, ".")
    if step is None or step <= 0:
        raise file.error("score_step", "it must be a positive number, such as 0.05 or 10")
    return step
