"""Find a column by the name that a user typed."""

import re
from collections.abc import Sequence

import polars as pl

from likewise.errors import unknown


def column_key(name: str) -> str:
    """One spelling for column names that differ in case or spacing."""
    return "_".join(name.casefold().replace("_", " ").split())


def find_column(name: str, columns: Sequence[str]) -> str | None:
    """The column of that name, or else the only one that differs from it just in case or spacing."""
    if name in columns:
        return name
    alike = [column for column in columns if column_key(column) == column_key(name)]
    return alike[0] if len(alike) == 1 else None


def column_named(name: str, columns: Sequence[str]) -> str:
    """Like `find_column`, but raises an error if there is none."""
    found = find_column(name, columns)
    if found is None:
        raise unknown("column", name, columns)
    return found


def first_column(frame: pl.DataFrame, names: Sequence[str]) -> pl.Series | None:
    """The column with the earliest of these names, whatever its case and spacing."""
    by_name = {re.sub(r"[\W_]", "", column.name.lower()): column for column in frame}
    return next((by_name[name] for name in names if name in by_name), None)
