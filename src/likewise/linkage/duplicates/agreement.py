"""What two rows must agree in before one of them is dropped."""

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.records.records import Records
from likewise.settings import Settings
from likewise.values.frames import as_read, as_text


def must_agree(records: Records, settings: Settings, min_score: float, is_new: Array | None) -> list[str]:
    """The columns whose differences the score may not show. There are none if the user chose what to compare.

    A near number is not the same number. And a joined field scores 1 even if its columns have swapped values.
    """
    if settings.fields:
        return []
    scored = {
        column
        for field in records.roles.fields
        if field.kind != "number" and (min_score < 1 or len(field.columns) == 1)
        for column in field.columns
    }
    columns = [column for column in records.frame if column.name not in (*scored, records.roles.id)]
    if is_new is not None:  # a column that only one of the two files has says nothing
        columns = [column for column in columns if column.filter(is_new).count() and column.filter(~is_new).count()]
    return [column.name for column in columns if not _only_locates(column, records)]


def _only_locates(column: pl.Series, records: Records) -> bool:
    """Whether a column says only where a row is: its number in the first column, or the folder in its id."""
    if records.roles.id or column.name != records.frame.columns[0]:
        return is_folder_of_ids(column, records)
    counts = (pl.Series(np.arange(len(column)) + start).cast(pl.String) for start in (0, 1))
    return any(map(as_text(column).equals, counts))


def is_folder_of_ids(column: pl.Series, records: Records) -> bool:
    """Whether a column only repeats a part of the id, as the folder of a document does."""
    return column.name == "folder" and bool(records.spelled_ids.str.starts_with(pl.lit(as_text(column))).all())


def differences(records: Records, row: int, other: int) -> list[str]:
    """For each column but the id in which two rows differ: its name and both values, from where they part."""
    lines = []
    for column in records.frame[[int(row), int(other)]]:
        if column.name != records.roles.id and as_read(column).n_unique() > 1:
            first, second = (" ".join(cell.split()) for cell in as_text(column).fill_null(""))
            same = next((at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), len(second))
            start = 0 if max(len(first), len(second)) <= 50 else first.rfind(" ", 0, max(same - 10, 0)) + 1
            lines.append(f"{column.name}: {_excerpt(first, start)} / {_excerpt(second, start)}")
    return lines


def _excerpt(text: str, start: int) -> str:
    return "…" * bool(start) + text[start : start + 50] + "…" * (len(text) > start + 50) if text else "(empty)"
