"""Features: the data of an item that does not depend on other items. A saved index stores only these."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.values.frames import stacked

Data = TypeVar("Data")


class Features:
    """One field's data for some items, by type: `Counts`, or a type below. Each type has `stacked` and `take`."""

    def __init__(self, *data: Any) -> None:
        self._data = {type(each): each for each in data}

    def __getitem__(self, kind: type[Data]) -> Data:
        return self._data[kind]  # type: ignore[no-any-return]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._data.values())

    def get(self, kind: type[Data]) -> Data | None:
        """The data of this type, if there is any."""
        return self._data.get(kind)

    @classmethod
    def stacked(cls, parts: Sequence[Features]) -> Features:
        """The items of all the parts."""
        return (
            parts[0] if len(parts) == 1 else cls(*(kind.stacked([p[kind] for p in parts]) for kind in parts[0]._data))
        )

    def take(self, positions: Array) -> Features:
        """The items at these positions."""
        return Features(*(each.take(positions) for each in self))


class RawValues(NamedTuple):
    """Cells that can be parsed only as a whole column. A saved index takes them from its records."""

    values: pl.Series

    @classmethod
    def stacked(cls, parts: Sequence[RawValues]) -> RawValues:
        return cls(stacked([part.values.to_frame("cell") for part in parts])["cell"].alias(parts[0].values.name))

    def take(self, positions: Array) -> RawValues:
        return RawValues(self.values.gather(positions))


class Embeddings(NamedTuple):
    """A float32 row for each item. `made_by` identifies the model, since rows from two models must never meet."""

    rows: Array
    made_by: str | None

    @classmethod
    def stacked(cls, parts: Sequence[Embeddings]) -> Embeddings:
        return cls(np.concatenate([part.rows for part in parts]), parts[0].made_by)

    def take(self, positions: Array) -> Embeddings:
        return self._replace(rows=self.rows[positions])


class Thesaurus(NamedTuple):
    """A row of NEAR_WORDS for each word of the items, and the identity of the word vectors."""

    table: pl.DataFrame
    made_by: str | None

    @classmethod
    def stacked(cls, parts: Sequence[Thesaurus]) -> Thesaurus:
        table = pl.concat([part.table for part in parts]).unique("word", keep="first", maintain_order=True)
        return cls(table, next((part.made_by for part in parts if part.made_by), None))

    def take(self, positions: Array) -> Thesaurus:
        return self


# `near` is ordered by falling cosine, and is null for a word with no vector.
NEAR_WORDS = pl.Schema({"word": pl.String(), "near": pl.List(pl.String), "cosine": pl.List(pl.Float64)})
