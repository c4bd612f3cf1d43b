"""The keys of a claim file that describe a table of scores."""

from pathlib import Path
from typing import TYPE_CHECKING

from verify._language.document import DATA_KEYS, LAW_KEYS, Section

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
    names = [each.label("name") for each in groups.values()]
    for section, name in zip(groups.values(), names, strict=True):
        if name is None:
            raise section.error("name", 'with data, [a] and [b] each pick their rows: name = "..."')
    columns = file.table("columns")
    from verify._language.tables import read  # pandas is slow to import

    return read(
        folder / file.text("data"),
        groups=[name for name in names if name is not None],
        columns={key: columns.text(key) for key in columns.items},
        positive=file.label("positive"),
        decimal=file.choice("decimal", (".", ",")) if "decimal" in file else None,
    )
