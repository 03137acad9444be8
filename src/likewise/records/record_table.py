"""A table with ids, and its columns by name. Finding and filtering need no more than this."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from likewise.errors import LikewiseError
from likewise.schema.roles import Roles
from likewise.values.caching import cached_on_owner
from likewise.values.columns import column_named
from likewise.values.frames import as_text
from likewise.values.numbers import Numbers, read_numbers


@dataclass(frozen=True)
class RecordTable:
    """The source's columns, and each row's id in the source's own type."""

    frame: pl.DataFrame
    ids: pl.Series
    roles: Roles
    # No generated id is ever issued twice, even after its item is removed.
    next_id: int = 0
    # The columns that were emptied to save memory.
    dropped: frozenset[str] = frozenset()
    # Where the rows of two tables are stacked: each row's id in its own table, and which table that is.
    origins: pl.Series | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def spelled_ids(self) -> pl.Series:
        """The ids as a user would type them."""
        return as_text(self.ids)

    @cached_property
    def titles(self) -> pl.Series | None:
        """The items' titles, if a column has that role."""
        return as_text(self.frame[self.roles.title]) if self.roles.title else None

    def column(self, name: str) -> pl.Series:
        """A column by the name that a user gave."""
        found = column_named(name, self.frame.columns)
        if found in self.dropped:
            raise LikewiseError(f"The column {found!r} was not kept. Add it to keep= when you make the Collection.")
        return self.frame[found]

    def numbers(self, name: str) -> Numbers:
        """A column as numbers or dates."""
        return self._numbers(self.column(name).name)

    @cached_on_owner
    def _numbers(self, name: str) -> Numbers:
        return read_numbers(self.frame[name])
