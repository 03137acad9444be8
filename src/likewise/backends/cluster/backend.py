"""Get a source's items onto a cluster: each file is read and counted by a worker."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from likewise.backends.cluster import tasks
from likewise.backends.cluster.joiner import ClusterJoiner
from likewise.backends.cluster.workers import Workers
from likewise.corpus.corpus import Corpus, columns_to_keep
from likewise.corpus.two_tables import TwoTables, half, naming_side, shared_columns, with_origins
from likewise.errors import LikewiseError
from likewise.io.read.sources import is_path, read_batches, read_files, table_files
from likewise.jobs.pairs.restrictions import Restrictions
from likewise.records.inference import settle_roles
from likewise.records.records import Records
from likewise.records.roles import Field, Roles
from likewise.settings import Settings
from likewise.values.columns import column_key, find_column
from likewise.values.frames import as_text, stacked

_ITEMS_PER_PART = 50_000


def files_of(source: Any) -> list[str] | None:
    """The files of a source that workers can read for themselves."""
    if not is_path(source) or str(source) == "-":
        return None
    files = table_files(str(source)) or ([str(source)] if Path(source).expanduser().is_file() else [])
    return [str(Path(file).expanduser().resolve()) for file in files] or None


@dataclass(frozen=True)
class Spread:
    """A collection whose features are in the shared folder."""

    workers: Workers
    parts: list[tasks.Part]
    records: Records
    settings: Settings
    # The source's files, if the records lack columns only to save memory.
    files: Sequence[str] = ()

    @classmethod
    def read(cls, workers: Workers, files: list[str], settings: Settings, keep: Collection[str] | None) -> "Spread":
        """Without `keep`, the client holds every column but the texts that are compared, until `whole` is asked."""
        first = _first_batch(files, settings)
        roles = settle_roles(first, settings)
        compared = {name for field in roles.fields if field.kind == "text" for name in field.columns}
        kept = columns_to_keep(first.columns, roles, set(first.columns) - compared if keep is None else keep)
        fields = {field.name: field for field in roles.fields}
        parts = _count(workers, files, first.columns, fields, kept, settings)
        records = Records.of(stacked([part.frame for part in parts]), roles)
        if keep is not None:
            absent = frozenset(first.columns) - kept
            frame = records.frame.with_columns(pl.lit(None).alias(name) for name in first.columns if name in absent)
            records = replace(records, frame=frame, dropped=absent)
        return cls(workers, parts, records, settings, files if keep is None else ())

    def whole(self) -> "Spread":
        """With all the source's columns on the client."""
        if not self.files:
            return self
        frame = stacked(list(read_files(self.files, self.settings)))
        if len(frame) != len(self.records):
            raise LikewiseError("The source has changed since it was counted. Run the job again.")
        return replace(self, records=replace(self.records, frame=frame), files=())

    def lacks(self, names: Sequence[str], where: str | None) -> bool:
        """Whether these columns, or a condition, may need more than the client holds."""
        held, condition = self.records.frame.columns, column_key(where or "")
        absent = [name for name in self.records.roles.columns if name not in held]
        return not all(find_column(name, held) for name in names) or any(column_key(n) in condition for n in absent)

    @classmethod
    def of(cls, workers: Workers, corpus: Corpus) -> "Spread":
        """For items that are counted already."""
        _check(corpus.settings, corpus.records.roles.fields)
        roles = corpus.records.roles
        counted = Roles.of_joined({field.name: field for field in roles.fields if field.kind != "number"})
        parts = []
        for start in range(0, max(len(corpus), 1), _ITEMS_PER_PART):
            run = np.arange(start, min(start + _ITEMS_PER_PART, len(corpus)))
            blank = pl.DataFrame(pl.Series(field.name, []).clear(len(run)) for field in counted.fields)
            part = Corpus(Records.of(blank, counted), corpus.features.take(run), corpus.settings)
            parts.append(tasks.keep_part(part, pl.DataFrame(height=len(run)), workers.new_path()))
        return cls(workers, parts, corpus.records, corpus.settings)

    def joiner(self, restrictions: Restrictions) -> ClusterJoiner:
        """Weigh the items, ready for joins."""
        return ClusterJoiner(self.workers, self.parts, self.records, self.settings, restrictions)


def spread_two_tables(
    workers: Workers, files: Sequence[list[str]], settings: Settings, restrictions: Restrictions, show: Sequence[str]
) -> tuple[Records, Records, Spread]:
    """As `TwoTables.of`, which settles the roles and the measure from each side's first rows."""
    firsts = [_first_batch(side, settings) for side in files]
    sample = TwoTables.of(firsts[0], firsts[1], settings, restrictions.columns)
    shared = shared_columns(firsts[0].columns, firsts[1].columns, sample.left.roles)
    sides, parts, frames = [], [], []
    for place, (own, first) in enumerate(zip((sample.left.roles, sample.right.roles), firsts, strict=True)):
        fields = dict(zip((field.name for field in sample.roles.fields), own.fields, strict=True))
        also = {name: half(name, place, first) for name in restrictions.columns}
        also |= {name: field.name for name, field in fields.items() if field.kind == "number"}
        shown = [name for spec in show if (name := find_column(half(spec, place, first), first.columns))]
        kept = columns_to_keep(first.columns, own, [*also.values(), *shown, *(names[place] for names in shared)])
        found = _count(workers, files[place], first.columns, fields, kept, sample.settings)
        with naming_side(place):
            sides.append(Records.of(stacked([part.frame for part in found]), own))
        cells = {name: as_text(sides[-1].column(column)) for name, column in also.items()}
        frames.append(pl.DataFrame(height=len(sides[-1])).with_columns(**cells))
        parts += found
    both = with_origins(Records.of(pl.concat(frames), sample.roles), *sides)
    return sides[0], sides[1], Spread(workers, parts, both, sample.settings)


def _first_batch(files: list[str], settings: Settings) -> pl.DataFrame:
    return next(read_batches(files[0], settings))


def _check(settings: Settings, fields: Sequence[Field]) -> None:
    if settings.measure == "soft" and settings.preset == "gensim":
        raise LikewiseError("gensim's term matrix depends on the order of all rows, so a cluster cannot build it.")
    if all(field.kind == "number" for field in fields):
        raise LikewiseError("A cluster needs a `--text` or `--tags` column to compare.")


def _count(
    workers: Workers,
    files: list[str],
    columns: list[str],
    fields: dict[str, Field],
    kept: Collection[str],
    settings: Settings,
) -> list[tasks.Part]:
    _check(settings, list(fields.values()))
    own, in_order = replace(settings, threads=workers.threads), [name for name in columns if name in kept]
    futures = [
        workers.submit(tasks.count_file, file, columns, fields, in_order, own, workers.new_path()) for file in files
    ]
    return [part for parts in workers.gather("Reading", futures) for part in parts]
