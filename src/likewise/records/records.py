"""The items of a collection, as rows with ids."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError, RepeatedIdError
from likewise.notices import shortened
from likewise.records.record_table import RecordTable
from likewise.schema import headers
from likewise.schema.inference import name_parts
from likewise.schema.roles import Roles
from likewise.values.frames import as_text, stacked, without_columns

if TYPE_CHECKING:
    from likewise.records.filters import Filters
    from likewise.records.finder import Finder


@dataclass(frozen=True)
class Records(RecordTable):
    """A table of items, which can be changed, searched by name, filtered and described."""

    @classmethod
    def of(cls, frame: pl.DataFrame, roles: Roles, next_id: int = 0) -> Records:
        """Check the ids, or number the rows from `next_id` if there are none."""
        if roles.id is None:
            return cls(frame, pl.int_range(next_id, next_id + len(frame), eager=True), roles, next_id + len(frame))
        ids = frame[roles.id]
        spelled = as_text(ids)
        if len(empty := (spelled.fill_null("").str.strip_chars() == "").arg_true()):
            raise LikewiseError(f"Row {empty[0] + 1} has no id in the column {roles.id!r}. Fill it, or set `--id`.")
        if len(repeated := spelled.is_duplicated().arg_true()):
            first, second = (spelled == spelled[repeated[0]]).arg_true()[:2]
            raise RepeatedIdError(
                f"The id {spelled[first]!r} is repeated in the column {roles.id!r}, in rows {first + 1} and "
                f"{second + 1}. Set `--id` to a column of distinct values, or to none for positions; "
                f"or join such rows with `--merge-by {roles.id}`."
            )
        numbers = spelled.filter(spelled.str.len_bytes() < 19).cast(pl.Int64, strict=False).drop_nulls().to_numpy()
        return cls(frame, ids, roles, max(next_id, int(numbers.max(initial=-1)) + 1))

    def followed_by(self, more: Records) -> Records:
        """These rows and then those. Ids take the earlier type if that changes none of them, and else become text."""
        ids = more.ids
        if as_text(ids.cast(self.ids.dtype, strict=False)).equals(more.spelled_ids):
            ids = ids.cast(self.ids.dtype)
        ids = stacked([self.ids.to_frame("id"), ids.to_frame("id")])["id"]
        frame = stacked([self.frame, more.frame])
        frame = frame.with_columns(ids.alias(self.roles.id)) if self.roles.id else frame
        return Records(frame, ids, self.roles, max(self.next_id, more.next_id), self.dropped)

    def __reduce__(self) -> tuple[Any, ...]:
        return Records, tuple(getattr(self, field.name) for field in fields(self))  # without the derived state

    def holding(self, held: Collection[str] | None) -> Records:
        """Note that all but these columns were emptied. None stands for all."""
        return self if held is None else replace(self, dropped=frozenset(self.frame.columns).difference(held))

    @cached_property
    def finder(self) -> Finder:
        """What looks items up by id or title."""
        from likewise.records.finder import Finder

        return Finder(self)

    def passing(self, where: str | None) -> Array | None:
        """Which items meet a condition, if there is one."""
        return None if where is None else self.filters.passing(where)

    @cached_property
    def filters(self) -> Filters:
        """Evaluates conditions on these records."""
        from likewise.records.filters import Filters

        return Filters(self)

    def narrowed(self, names: Iterable[str]) -> Records:
        """With only the ids and these columns, and the roles that need no others."""
        kept = {self.roles.id, *(self.column(name).name for name in names)}
        fields = tuple(field for field in self.roles.fields if kept.issuperset(field.columns))
        roles = Roles(self.roles.id, self.roles.title if self.roles.title in kept else None, fields)
        frame = without_columns(self.frame, [name for name in self.frame.columns if name not in kept])
        return replace(self, frame=frame, roles=roles)

    def take(self, positions: Array) -> Records:
        """The rows at the given positions."""
        return replace(self, frame=self.frame[positions], ids=self.ids.gather(positions))

    def percentiles(self, name: str) -> Array:
        """For each item, the share of items whose number is no larger; 0 if it has none."""
        values = pl.Series(self.numbers(name).values, nan_to_null=True)
        return (values.rank("max") / max(values.count(), 1)).fill_null(0).to_numpy()

    def name(self, position: int) -> str:
        """An item's title, or else its id."""
        return str((self.titles is not None and self.titles[position]) or self.spelled_ids[position])

    @property
    def frame_with_ids(self) -> pl.DataFrame:
        """The rows as a source that would give the same ids."""
        return self.frame if self.roles.id else self.frame.with_columns(self.ids.alias("id"))

    def preview(self, position: int, compared: bool = False) -> str:
        """An item's id, and the start of its title or first field; or if `compared`, of each column that is."""
        at, columns = int(position), [name for field in self.roles.fields for name in field.columns]
        names = columns if compared or not self.roles.title else [self.roles.title, *columns]
        cells = [" ".join(cell[:300].split()) for name in names if (cell := as_text(self.frame[name][at : at + 1])[0])]
        most = max(24, 70 // max(len(cells), 1)) if compared else 70
        texts = [shortened(text, most) for text in cells[: None if compared else 1]]
        return f"[{self.spelled_ids[at]}] {' · '.join(texts)}"

    def describe(
        self, positions: Array, show: Iterable[str] = (), prefix: str = "", taken: Iterable[str] = ()
    ) -> list[pl.Series]:
        """The id, the title and the shown columns of some items. A result has further columns, named `taken`."""
        columns = {"id": self.ids} if self.titles is None else {"id": self.ids, "title": self.titles}
        if self.titles is not None and (parts := name_parts(self.frame.columns, self.roles)):
            words = pl.concat_str(
                [pl.lit(as_text(self.frame[name])) for name in parts], separator=" ", ignore_nulls=True
            )
            columns["title"] = pl.select(words).to_series()
        for column in map(self.column, show):
            if column.name.lower() not in columns or column.name not in (self.roles.id, self.roles.title):
                others = [f"other_{name}" for name in ("id", "title", *self.frame.columns)]
                is_taken = column.name in (*columns, *others, *taken, *headers.RESULT_COLUMNS)
                columns[f"shown_{column.name}" if is_taken else column.name] = column
        chosen = pl.Series(np.asarray(positions, np.uint32))
        return [column[chosen].alias(prefix + name) for name, column in columns.items()]
