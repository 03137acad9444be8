"""What a column can be filtered by: a range of numbers or dates, a choice of values, or a part of its text."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.records.record_table import RecordTable
from likewise.schema.profile import Profile
from likewise.values.caching import cached_on_owner
from likewise.values.frames import as_text
from likewise.values.tags import tag_lists

Kind = Literal["number", "date", "tags", "category", "text"]
MOST_VALUES = 50
# A column with fewer numbers than this share of its filled cells only has some values with a digit, such as PG-13.
_NUMBERS_SHARE = 0.9
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class Choice:
    """A value, and the number of items that have it."""

    value: str
    count: int


@dataclass(frozen=True)
class Facet:
    """Numbers and dates have `low` and `high`. Tags and categories have their commonest `values`, of `distinct`."""

    kind: Kind
    low: float | str | None = None
    high: float | str | None = None
    values: list[Choice] = field(default_factory=list)
    distinct: int = 0


def facet_of(records: RecordTable, names: Sequence[str], passing: Array, containing: str = "") -> Facet:
    """Describe a column among the `passing` items, or several columns of tags as one.

    Only the values that hold the text `containing` are listed.
    """
    columns = [records.column(name).name for name in names]
    kind = _kind(records, columns[0]) if len(columns) == 1 else "tags"
    if kind == "text":
        return Facet(kind)
    if kind in ("number", "date"):
        values = records.numbers(columns[0]).values
        values = values[passing & ~np.isnan(values)]
        if not len(values):
            return Facet(kind)
        spelled = _as_date if kind == "date" else float
        return Facet(kind, spelled(values.min()), spelled(values.max()))
    pairs = pl.concat(_values_by_row(records, name, kind) for name in set(columns))
    pairs = pairs.filter(pl.Series(passing[pairs["row"].to_numpy()]))
    counts = (
        pairs.filter(pl.col("key").str.contains(containing.strip().lower(), literal=True))
        .group_by("key")
        .agg(pl.col("value").min(), count=pl.col("row").n_unique())
        .sort("count", "key", descending=[True, False])
    )
    choices = [Choice(*row) for row in counts["value", "count"].head(MOST_VALUES).rows()]
    return Facet(kind, values=choices, distinct=len(counts))


@cached_on_owner
def _kind(records: RecordTable, name: str) -> Kind:
    """A column that is compared has the kind of its field. Any other is judged by its cells."""
    roles = {own.kind for own in records.roles.fields if name in own.columns}
    profile = Profile(records.frame[name])
    if "tags" in roles:
        return "tags"
    if "text" in roles or name == records.roles.title:
        return "text"
    if "number" in roles or (not profile.is_flag and profile.share(r"\d") >= _NUMBERS_SHARE):
        with suppress(LikewiseError):  # such as codes, or amounts in several units
            return "date" if records.numbers(name).are_dates else "number"
    if profile.is_listed:
        return "tags"
    repeats = profile.distinct_share < 1 and (
        profile.distinct_share <= 1 / 2 or profile.cells.n_unique() <= MOST_VALUES
    )
    return "category" if repeats else "text"


@cached_on_owner
def _values_by_row(records: RecordTable, name: str, kind: Kind) -> pl.DataFrame:
    """row, value and key. Values with one key are one value to a filter."""
    column = records.frame[name]
    values = tag_lists(column).to_frame("value") if kind == "tags" else as_text(column).to_frame("value")
    pairs = values.with_row_index("row")
    pairs = (pairs.explode("value") if kind == "tags" else pairs).with_columns(pl.col("value").str.strip_chars())
    pairs = pairs.filter(pl.col("value").str.len_chars().is_between(1, _LONGEST_VALUE))
    return pairs.with_columns(key=pl.col("value").str.to_lowercase())


def _as_date(days: float) -> str:
    return str(np.datetime64(int(np.floor(days)), "D"))
