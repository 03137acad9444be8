"""Turn the rows of a database cursor into frames."""

import datetime
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import polars as pl

from likewise.values.frames import column_of, distinct_names

BATCH_ROWS = 100_000
_MOST_DIGITS = 38  # of a decimal in polars


def batches_of(cursor: Any, types: Sequence[Any] = ()) -> Iterator[pl.DataFrame]:
    """One batch or more. `types` has each column's polars type, or None where the values must tell."""
    names = distinct_names(column[0] for column in cursor.description)
    while True:
        rows = cursor.fetchmany(BATCH_ROWS)
        columns = []
        for place, name in enumerate(names):
            values = [row[place] for row in rows]
            columns.append(pl.Series(name, values, types[place]) if types and types[place] else _column(name, values))
        yield pl.DataFrame(columns)
        if len(rows) < BATCH_ROWS:
            return


def _column(name: str, values: list[Any]) -> pl.Series:
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds in ({bytes}, {datetime.time}):
        return pl.Series(name, values)
    if kinds == {Decimal} and all(value.is_finite() for value in present):
        scale = max(0, *(-value.as_tuple().exponent for value in present))
        if max(0, *(value.adjusted() + 1 for value in present)) + scale <= _MOST_DIGITS:
            return pl.Series(name, values, pl.Decimal(_MOST_DIGITS, scale))
    if kinds == {list} and {type(part) for value in present for part in value} in ({int}, {float}):
        return pl.Series(name, values)
    return column_of(name, values)
