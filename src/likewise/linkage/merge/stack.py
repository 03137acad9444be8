"""The rows of several sources under one header."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.linkage.model.attributes import joined_cells, paired_columns
from likewise.linkage.review.answered_rows import may_renumber
from likewise.notices import log
from likewise.records.records import Records
from likewise.schema.inference import id_column, settle_roles
from likewise.schema.roles import Roles
from likewise.settings import Settings
from likewise.values.columns import column_key, find_column
from likewise.values.frames import as_text, distinct_names, stacked, without_columns

# The columns that a merge adds. A source's column with such a name becomes `source_NAME`.
OWN_COLUMNS = ("entity", "id", "source", "rows", "probability", "change", "answers")


@dataclass(frozen=True)
class Stack:
    """`frame` has all the rows, without their ids. Paired columns have the name that they have in the first source."""

    frame: pl.DataFrame
    ids: pl.Series  # each row's id in its own source
    names: Sequence[str]  # of the sources
    sizes: Sequence[int]
    renumber: Sequence[bool]  # for each source, whether its ids may be row numbers
    parts: dict[str, list[str]]  # the columns that another one holds joined, as a full name does its parts

    @classmethod
    def of(
        cls, frames: Sequence[pl.DataFrame], names: Sequence[str], ids: Sequence[str | None], settings: Settings
    ) -> "Stack":
        """`ids` has the value of `--id` for each source."""
        sides = [_with_ids(*own) for own in zip(frames, names, ids, strict=True)]
        tables = [_without_ids(side) for side in sides]
        frame, parts = tables[0], dict[str, list[str]]()
        for table, name in zip(tables[1:], names[1:], strict=True):
            frame = _appended(frame, table, parts, name, settings)
        every = stacked([side.ids.to_frame("id") for side in sides])["id"]
        return cls(frame, every, names, list(map(len, sides)), list(map(may_renumber, sides)), parts)

    @cached_property
    def source_of(self) -> Array:
        """The number of each row's source."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def sources(self) -> pl.Series:
        """The name of each row's source."""
        return pl.Series("source", self.names, pl.String).gather(self.source_of)

    @cached_property
    def keys(self) -> pl.Series:
        """A name for each row that no other has: its id, after its source if there are several."""
        return as_text(self.ids) if len(self.names) == 1 else self.sources + ":" + as_text(self.ids)

    def records(self, settings: Settings) -> Records:
        """What the model compares. If any ids may shift, the rows are numbered, so that answers go by their cells."""
        frame = _compared(self.frame, self.parts)
        if len(self.names) == 1 or not any(self.renumber):
            frame = frame.with_columns((self.ids if len(self.names) == 1 else self.keys).alias("id"))
        return _records(frame, replace(settings, id="id" if "id" in frame.columns else "none"))


def _with_ids(frame: pl.DataFrame, name: str, given: str | None) -> Records:
    """An id column whose values repeat, as they may among duplicates, is an ordinary column."""
    if not frame.width:
        raise LikewiseError(f"There are no rows in {name}.")
    column = find_column(given, frame.columns) if given else id_column(frame, Roles(None, None, ()))
    if given not in (None, "none") and not column:
        raise LikewiseError(f"{name} has no column {given!r}. For another `--id` in each source, write FIRST=SECOND.")
    try:
        return Records.of(frame, Roles(column if frame.width > 1 else None, None, ()))
    except LikewiseError:
        if given:
            raise
        return Records.of(frame, Roles(None, None, ()))


def _without_ids(side: Records) -> pl.DataFrame:
    frame = without_columns(side.frame, [side.roles.id] if side.roles.id else [])
    names = distinct_names(f"source_{name}" if column_key(name) in OWN_COLUMNS else name for name in frame.columns)
    return frame.rename(dict(zip(frame.columns, names, strict=True)))


def _compared(frame: pl.DataFrame, parts: dict[str, list[str]]) -> pl.DataFrame:
    return without_columns(frame, [name for own in parts.values() for name in own])


def _records(frame: pl.DataFrame, settings: Settings) -> Records:
    return Records.of(frame, settle_roles(frame, settings))


def _appended(
    frame: pl.DataFrame, more: pl.DataFrame, parts: dict[str, list[str]], name: str, settings: Settings
) -> pl.DataFrame:
    """The rows of both. This adds to `parts`."""
    plain = Settings(id="none", kind=settings.kind, ignore=settings.ignore)
    sides = _compared(frame, parts), more
    groups = paired_columns([_records(own, plain) for own in sides], plain) if len(frame) and len(more) else []
    renamed: dict[str, str] = {}
    for own, other in groups:
        if len(own) == len(other):
            renamed |= dict(zip(other, own, strict=True))
        elif len(own) == 1:
            more = more.with_columns(joined_cells(more, other).alias(whole := f"{own[0]} (whole)"))
            known = parts.setdefault(own[0], [])
            renamed |= {whole: own[0]} | (dict(zip(other, known, strict=True)) if len(known) == len(other) else {})
            known += [part for part in other if part not in renamed and part not in frame.columns]
        elif len(other) == 1 and other[0] not in frame.columns:
            frame = frame.insert_column(frame.columns.index(own[0]), joined_cells(frame, own).alias(other[0]))
            parts[other[0]] = [*own, *(part for each in own for part in parts.pop(each, ()))]
    for column in more.columns:  # such as the empty ones
        if column not in renamed and (found := find_column(column, frame.columns)) and found not in renamed.values():
            renamed[column] = found
    if differing := [f"{'+'.join(other)} as {'+'.join(own)}" for own, other in groups if own != other]:
        log.warning("Reading the columns of %s: %s.", name, ", ".join(differing))
    rest = [column for column in more.columns if column not in renamed]
    renamed |= dict(zip(rest, distinct_names([*frame.columns, *rest])[frame.width :], strict=True))
    return stacked([frame, more.rename(renamed)])
