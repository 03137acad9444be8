"""Vectors that are given beside a source, and not in it. They become its column `embedding`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.fingerprints import ParsedDocuments
from likewise.io.read.sources import name_of, read_batches, read_table
from likewise.settings import Settings
from likewise.values.columns import find_column

COLUMN = "embedding"


def batches_with_vectors(
    source: Any, settings: Settings, parsed: ParsedDocuments | None = None
) -> tuple[Iterator[pl.DataFrame], Settings]:
    """A source's batches, with the .npy file that `--embedding` may name; and the settings with its column instead."""
    batches, fields = read_batches(source, settings, parsed), list(settings.fields)
    for place, (role, spec) in enumerate(fields):
        if role == "embedding" and (named := re.fullmatch(r"(?i)(.*\.npy)(:.*)?", spec)):
            batches, fields[place] = beside(batches, named[1]), (role, COLUMN + (named[2] or ""))
    return batches, replace(settings, fields=tuple(fields))


def beside(batches: Iterator[pl.DataFrame], vectors: Any) -> Iterator[pl.DataFrame]:
    """The batches with a matrix, or a file of one, that has a row for each of their items."""
    column, count = read_table(vectors, Settings()).to_series().alias(COLUMN), 0
    for batch in batches:
        if find_column(COLUMN, batch.columns):
            raise LikewiseError(f"The items have vectors already, in the column {COLUMN}. Rename it, or use that.")
        start, count = count, count + len(batch)
        if count <= len(column):
            yield batch.with_columns(column[start:count])
    if len(column) != count:
        raise LikewiseError(f"There are {count:,} items, but {len(column):,} vectors in {name_of(vectors)}.")
