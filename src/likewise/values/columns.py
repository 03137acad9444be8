"""Find a column by its name."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from likewise.errors import unknown

# Signs such as % and $ tell columns apart, and options give : + and = a meaning, so those stay.
_IGNORED_MARKS = re.compile(r"[\s_.?*#()\[\]-]")


def column_key(name: str) -> str:
    """One spelling for column names that differ in case, spacing or punctuation: `User ID` and `user_id`."""
    return _IGNORED_MARKS.sub("", name.casefold()) or name


def name_words(name: str) -> list[str]:
    """The words in a column's name: 'Released_Year' and 'releasedYear' are both ['released', 'year']."""
    return re.findall(r"[^\W\d_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()) or [""]


def _columns_like(name: str, columns: Sequence[str]) -> list[str]:
    if name in columns:
        return [name]
    key = column_key(name)
    return [column for column in columns if column_key(column) == key]


def find_column(name: str, columns: Sequence[str]) -> str | None:
    """The column of that name, or else the only one that has its `column_key`."""
    found = _columns_like(name, columns)
    return found[0] if len(found) == 1 else None


def column_named(name: str, columns: Sequence[str]) -> str:
    """Like `find_column`, but raises an error if there is none."""
    found = find_column(name, columns)
    if found is None:
        raise unknown("column", name, columns)
    return found


def first_column(frame: pl.DataFrame, names: Iterable[str]) -> pl.Series | None:
    """The column with the earliest of these names, which are compared as `find_column` compares them."""
    return next((frame[found] for name in names for found in _columns_like(name, frame.columns)), None)
