"""Items on a cluster: each file is read and counted by a worker."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import polars as pl

from likewise.backends.base import Backend
from likewise.backends.cluster import counting
from likewise.backends.cluster.joiner import ClusterJoiner
from likewise.backends.cluster.workers import DaskWorkers
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import columns_to_hold, corpus_of
from likewise.corpus.two_tables import TwoTables, half, naming_side, shared_columns, shown_columns
from likewise.errors import LikewiseError
from likewise.fields import fields_of
from likewise.io.read.sources import read_batches, read_files
from likewise.pairs.restrictions import Restrictions
from likewise.records.records import Records
from likewise.schema.inference import settle
from likewise.schema.roles import Roles
from likewise.settings import Settings
from likewise.values.columns import column_key, find_column
from likewise.values.frames import stacked

_ITEMS_PER_SHARD = 50_000


@dataclass
class ClusterBackend(Backend):
    """The features are in the shared folder, and the client holds only the records."""

    workers: DaskWorkers
    shards: list[counting.Shard]
    _records: Records
    _settings: Settings
    files: Sequence[str] = ()  # the source's files, if the client can fetch further columns from them

    @classmethod
    def read(
        cls, workers: DaskWorkers, files: list[str], settings: Settings, columns: Collection[str] | None
    ) -> ClusterBackend:
        """Without `columns`, the client holds all but the texts that are compared, until a job needs those."""
        first = next(read_batches(files[0], settings))
        roles, settings = settle(first, settings)
        fields = fields_of(roles.fields, settings).values()
        texts = {name for field in fields if field.is_text for name in field.spec.columns}
        asked = set(first.columns) - texts if columns is None else columns
        shards, frame = _count(workers, files, first.columns, roles, roles, asked, settings)
        if columns is None:
            return cls(workers, shards, Records.of(frame, roles), settings, files)
        emptied = frame.with_columns(pl.lit(None).alias(name) for name in first.columns if name not in frame.columns)
        return cls(workers, shards, Records.of(emptied, roles).holding(frame.columns), settings)

    @classmethod
    def read_two(
        cls, workers: DaskWorkers, files: list[list[str]], settings: Settings, also: Sequence[str], show: Sequence[str]
    ) -> tuple[TwoTables, ClusterBackend]:
        """Each side's first rows settle the roles and the measure."""
        first, second = (next(read_batches(own[0], settings.for_reading(place))) for place, own in enumerate(files))
        sample = TwoTables.of(first, second, settings, also)
        sides, shards = [], []
        for place, side in enumerate(sample.sides):
            asked = [half(name, place, side.frame) for name in also] + shown_columns(sample.sides, show)[place]
            asked += [names[place] for names in shared_columns(*sample.sides)]
            reading = sample.settings.for_reading(place)
            with naming_side(place):
                own, frame = _count(workers, files[place], side.frame.columns, side.roles, sample.roles, asked, reading)
                sides.append(Records.of(frame, side.roles))
            shards += own
        tables = replace(sample, sides=(sides[0], sides[1]))
        return tables, cls(workers, shards, tables.stacked(with_fields=False), tables.settings)

    @classmethod
    def of(cls, workers: DaskWorkers, corpus: Corpus) -> ClusterBackend:
        """Send items that are counted already."""
        shards = []
        for start in range(0, max(len(corpus), 1), _ITEMS_PER_SHARD):
            run = corpus.take(np.arange(start, min(start + _ITEMS_PER_SHARD, len(corpus))))
            shards.append(counting.save_shard(corpus.fields, run.features, len(run), workers.new_path()))
        return cls(workers, shards, corpus.records, corpus.settings)

    @property
    def corpus(self) -> NoReturn:
        raise LikewiseError(
            "This needs the items in this process. Make the Collection without cluster=, "
            "and give that to neighbors or duplicates."
        )

    def local(self) -> Corpus:
        records = self.holding(None).records
        return corpus_of([records.frame], records.roles, self.settings)

    def editing(self) -> Any:
        return self.corpus

    @property
    def records(self) -> Records:
        return self._records

    @property
    def settings(self) -> Settings:
        return self._settings

    def holding(self, columns: Sequence[str] | None, where: str | None = None) -> Backend:
        held, condition = self.records.frame.columns, column_key(where or "")
        in_condition = any(column_key(name) in condition for name in self.records.roles.columns if name not in held)
        if self.files and (columns is None or in_condition or not all(find_column(name, held) for name in columns)):
            return self._with_all_columns
        return super().holding(columns)

    @cached_property
    def _with_all_columns(self) -> ClusterBackend:
        frame = stacked(list(read_files(self.files, self.settings)))
        if len(frame) != len(self.records):
            raise LikewiseError("The source has changed since it was counted. Run the job again.")
        return replace(self, _records=replace(self.records, frame=frame), files=())

    def joiner(self, restrictions: Restrictions, recall: float | None) -> ClusterJoiner:
        """Have the workers compute the vectors, ready for joins."""
        return ClusterJoiner(self.workers, self.shards, self.records, self.settings, restrictions, recall)


def _count(
    workers: DaskWorkers,
    files: list[str],
    columns: list[str],
    roles: Roles,
    named_as: Roles,
    asked: Collection[str],
    settings: Settings,
) -> tuple[list[counting.Shard], pl.DataFrame]:
    """The shards of some files, whose fields take the names of `named_as`; and the columns that the client holds."""
    own = fields_of(roles.fields, replace(settings, threads=workers.threads)).values()
    fields = dict(zip((spec.name for spec in named_as.fields), own, strict=True))
    held = columns_to_hold(columns, roles, settings, asked)
    futures = [workers.submit(counting.count_file, file, columns, fields, held, workers.new_path()) for file in files]
    found = [each for of_file in workers.gather("Reading", futures) for each in of_file]
    return [shard for shard, _ in found], stacked([frame for _, frame in found])
