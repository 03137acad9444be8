"""Records with their vectors: what every job works on."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.measures.extractor import Extractor
from likewise.measures.features import Features
from likewise.measures.space import Space
from likewise.measures.vectors import Vectors
from likewise.notices import counted, log, progress
from likewise.settings import Settings
from likewise.tables.finder import Finder
from likewise.tables.frames import stacked
from likewise.tables.inference import document_defaults, name_words, settle_roles
from likewise.tables.merging import merged
from likewise.tables.records import Records
from likewise.tables.roles import Roles, column_named
from likewise.tables.sources import is_path, name_of, read_batches

if TYPE_CHECKING:
    from likewise.tables.filters import Filters


@dataclass(frozen=True)
class Corpus:
    """It never changes. The vectors are worked out when first needed."""

    records: Records
    features: Features
    settings: Settings

    @classmethod
    def read(cls, source: Any, settings: Settings, keep: Collection[str] | None = None) -> Corpus:
        """Read and count a source, a batch at a time. With `keep`, other columns are dropped once counted."""
        batches = read_batches(source, settings)
        first = next(batches)
        if not first.width:
            raise LikewiseError(f"There are no items in {name_of(source)}.")
        is_folder = is_path(source) and Path(source).expanduser().is_dir()
        roles = settle_roles(first, document_defaults(first, settings) if is_folder else settings)
        kept = None if keep is None else _columns_to_keep(first.columns, roles, keep)
        return cls.of(chain([first], batches), roles, settings, kept)

    @classmethod
    def of(
        cls,
        batches: Iterable[pl.DataFrame],
        roles: Roles,
        settings: Settings,
        kept: Collection[str] | None = None,
        first_id: int = 0,
    ) -> Corpus:
        """Count batches of rows whose roles are known."""
        if settings.merge_by:
            batches = [merged(stacked(list(batches)), roles)]
        extractor = Extractor(roles.fields, settings)
        frames, features = [], []
        with progress("Reading", None) as report:
            for batch in batches:
                absent = [name for name in roles.columns if name not in batch.columns]
                batch = batch.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
                features.append(extractor.extract(batch))
                # An emptied column still tells how many rows there are, and which names the source has.
                dropped = [name for name in batch.columns if kept is not None and name not in kept]
                frames.append(batch.with_columns(pl.lit(None).alias(name) for name in dropped))
                report(len(frames))
        records = Records.of(stacked(frames), roles, first_id)
        return cls(records, extractor.with_near_words(Features.stacked(features)), settings)

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def _fitted(self) -> tuple[Space, Vectors]:
        space, vectors = Space.fit(self.records, self.features, self.settings)
        if len(empty := np.flatnonzero(~vectors.masses.any(axis=1))):
            ids = ", ".join(self.records.spelled_ids.gather(empty[:3])) + (", ..." if len(empty) > 3 else "")
            log.warning("Nothing to compare in %s (id %s): the score is 0 with all.", counted(len(empty), "item"), ids)
        return space, vectors

    @property
    def space(self) -> Space:
        """The fitted measure."""
        return self._fitted[0]

    @property
    def vectors(self) -> Vectors:
        """The items' vectors."""
        return self._fitted[1]

    @cached_property
    def finder(self) -> Finder:
        """Looks items up by name."""
        return Finder(self.records)

    @cached_property
    def extractor(self) -> Extractor:
        """Turns outside rows, such as queries, into features."""
        return Extractor(self.records.roles.fields, self.settings)

    def passing(self, where: str | None) -> Array | None:
        """Which items meet a condition, if there is one."""
        return self._filters.passing(where) if where and where.strip() else None

    @cached_property
    def _filters(self) -> Filters:
        from likewise.tables.filters import Filters

        return Filters(self.records)

    def features_of(self, texts: Sequence[str]) -> Features:
        """The features of free texts."""
        return self.extractor.of_queries(texts, self.features)


def _columns_to_keep(columns: list[str], roles: Roles, asked: Collection[str]) -> set[str]:
    numbers = [field.name for field in roles.fields if field.kind == "number"]
    years = [name for name in columns if {"year", "date"} & set(name_words(name))]
    return (
        {name for name in (roles.id, roles.title) if name}
        | {*numbers, *years}
        | {column_named(n, columns) for n in asked}
    )
