"""Records with their vectors: what every job works on."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.extractor import Extractor
from likewise.corpus.space import Space
from likewise.corpus.vectors import Vectors
from likewise.errors import LikewiseError, unknown
from likewise.fields.features import Features
from likewise.fields.number import NumberLine
from likewise.io.read.sources import has_fixed_columns, is_path, name_of, read_batches, read_table, table_files
from likewise.notices import counted, log, progress
from likewise.parallel import in_order, thread_count
from likewise.records.finder import Finder
from likewise.records.inference import document_defaults, name_words, settle_roles
from likewise.records.merging import merged
from likewise.records.records import Records
from likewise.records.roles import Field, Roles
from likewise.settings import Settings
from likewise.text.counter import load_kernels_meanwhile
from likewise.values.columns import column_named, find_column
from likewise.values.frames import stacked
from likewise.values.numbers import read_numbers

if TYPE_CHECKING:
    from likewise.records.filters import Filters


@dataclass(frozen=True)
class Corpus:
    """It never changes. The vectors are worked out when first needed."""

    records: Records
    features: Features
    settings: Settings
    # For a view with fewer columns: the corpus that its scores come from.
    whole: Corpus | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle no derived state: parsers and models cannot be pickled."""
        return Corpus, (self.records, self.features, self.settings, self.whole)

    @classmethod
    def read(cls, source: Any, settings: Settings, keep: Collection[str] | None = None) -> Corpus:
        """Read and count a source, a batch at a time. With `keep`, other columns are dropped once counted."""
        if is_path(source) and os.path.isfile(source) and thread_count(settings.threads) > 1:  # noqa: PTH113
            load_kernels_meanwhile(Path(source).stat().st_size)
        batches = read_batches(source, settings)
        first = next(batches)
        if not first.width:
            raise LikewiseError(f"There are no items in {name_of(source)}.")
        is_folder = is_path(source) and Path(source).expanduser().is_dir() and not table_files(str(source))
        roles = settle_roles(first, document_defaults(first, settings) if is_folder else settings)
        kept = None if keep is None else columns_to_keep(first.columns, roles, keep)
        return cls.of(chain([first], batches), roles, settings, kept)

    @classmethod
    def of(
        cls,
        batches: Iterable[pl.DataFrame],
        roles: Roles,
        settings: Settings,
        kept: Collection[str] | None = None,
        after: Corpus | None = None,
    ) -> Corpus:
        """Count batches of rows whose roles are known. They may be meant to come `after` other items."""
        if settings.merge_by:
            batches = [merged(stacked(list(batches)), roles)]
        extractor = Extractor(roles.fields, settings) if after is None else after.extractor
        next_id, near = (0, None) if after is None else (after.records.next_id, after.features.near)
        frames, features = [], []

        def count(batch: pl.DataFrame) -> tuple[pl.DataFrame, Features]:
            absent = [name for name in roles.columns if name not in batch.columns]
            batch = batch.with_columns(pl.Series(name, [], pl.String).clear(len(batch)) for name in absent)
            # An emptied column still tells how many rows there are, and which names the source has.
            dropped = [name for name in batch.columns if kept is not None and name not in kept]
            return batch.with_columns(pl.lit(None).alias(name) for name in dropped), extractor.extract(batch)

        # One batch is counted while the next is read. A model stays on this thread, where Ctrl-C reaches it.
        threads = 1 if settings.measure == "semantic" else min(2, thread_count(settings.threads))
        with progress("Reading", None) as report:
            for frame, found in in_order(count, batches, threads, ahead=2):
                frames.append(frame)
                features.append(found)
                report(len(frames))
        records = Records.of(stacked(frames), roles, next_id)
        if kept is not None:
            records = replace(records, dropped=frozenset(records.frame.columns).difference(kept))
        return cls(records, extractor.with_near_words(Features.stacked(features), near), settings)

    def read_more(self, source: Any, renumber: bool = False) -> Corpus:
        """Further items, counted as these were. They get new ids with `renumber`, or if they have none."""
        roles, known = self.records.roles, self.records.frame.columns
        frame = read_table(source, self.settings)
        frame = frame.rename({given: name for name in known if (given := find_column(name, frame.columns))})
        compared = [column for field in roles.fields for column in field.columns]
        if frame.columns == ["text"] and len(compared) == 1:
            frame = frame.rename({"text": compared[0]})
        # JSON and Python rows often leave out what they have no value for. A table that does is the wrong table.
        absent = [name for name in compared if name not in frame.columns]
        if absent and len(frame) and (len(absent) == len(compared) or has_fixed_columns(source)):
            raise LikewiseError(f"In {name_of(source)}: {unknown('column', absent[0], frame.columns)}")
        by_position = renumber or (self.settings.id == "none" and not roles.id)
        own = replace(roles, id=None if by_position else find_column(roles.id or "id", frame.columns))
        if self.settings.merge_by and not own.id:
            raise unknown("column", roles.id, frame.columns)
        return Corpus.of([frame], own, self.settings, after=self)

    def updated(self, more: Corpus) -> Corpus:
        """With further items. One with a known id takes the place of that item; the rest come last."""
        records = self.records.followed_by(more.records)
        last = records.spelled_ids.to_frame("id").with_row_index().group_by("id", maintain_order=True).last()
        both = Corpus(records, Features.stacked([self.features, more.features]), self.settings)
        return both if len(last) == len(both) else both.take(last["index"].to_numpy())

    def take(self, positions: Array) -> Corpus:
        """Just these items."""
        return Corpus(self.records.take(positions), self.features.take(positions), self.settings)

    def narrowed(self, names: Iterable[str]) -> Corpus:
        """A view that gives away no other column. Items score as before, but queries and reasons skip other fields."""
        return Corpus(self.records.narrowed(names), self.features, self.settings, self.whole or self)

    def recounted(self) -> Corpus:
        """With the records counted afresh. Embeddings do not depend on the word rules, and stay."""
        features = replace(self.features, counts=self.extractor.count(self.records.frame))
        return replace(self, features=self.extractor.with_near_words(features, features.near))

    def prepare(self) -> None:
        """Work out all that is otherwise put off until a query needs it."""
        self.vectors.rows.prepare()
        _ = self.finder.named(""), self.finder.years

    def check(self) -> None:
        """Refuse items that could be stored but never compared."""
        for field in self.records.roles.fields:
            if field.kind == "number":
                check_numbers(self.records.frame[field.name], field)

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def _fitted(self) -> tuple[Space, Vectors]:
        if self.whole is not None:
            names = {field.name for field in self.records.roles.fields}
            lexicons = {name: lexicon for name, lexicon in self.whole.space.lexicons.items() if name in names}
            return replace(self.whole.space, lexicons=lexicons), self.whole.vectors.showing(names)
        space, vectors = Space.fit(self.records, self.features, self.settings)
        notice_empty(self.records, np.flatnonzero(~vectors.masses.any(axis=1)))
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
        return Extractor(self.records.roles.fields, self.settings, self.features.made_by)

    def passing(self, where: str | None) -> Array | None:
        """Which items meet a condition, if there is one."""
        return None if where is None else self._filters.passing(where)

    @cached_property
    def _filters(self) -> Filters:
        from likewise.records.filters import Filters

        return Filters(self.records)

    def features_of(self, texts: Sequence[str]) -> Features:
        """The features of free texts."""
        if self.whole is not None and not self.space.lexicons:
            raise LikewiseError("None of the texts or tags that are compared is shown, so words cannot be looked up.")
        return self.extractor.of_queries(texts, self.features)


def notice_empty(records: Records, empty: Array) -> None:
    """Say how many items have nothing to compare."""
    if len(empty):
        names = records.spelled_ids if records.origins is None else records.origins
        ids = ", ".join(names.gather(empty[:3])) + (", ..." if len(empty) > 3 else "")
        log.warning("Nothing to compare in %s (id %s): the score is 0 with all.", counted(len(empty), "item"), ids)


def check_numbers(cells: pl.Series, field: Field) -> None:
    """Raise now what a number field would raise when its vectors are needed."""
    NumberLine.fit(read_numbers(cells, quiet=True).values, field.scale, field.name)


def columns_to_keep(columns: list[str], roles: Roles, asked: Collection[str]) -> set[str]:
    """Those asked for, and those needed to find and score items."""
    numbers = [field.name for field in roles.fields if field.kind == "number"]
    years = [name for name in columns if {"year", "date"} & set(name_words(name))]
    return (
        {name for name in (roles.id, roles.title) if name}
        | {*numbers, *years}
        | {column_named(n, columns) for n in asked}
    )
