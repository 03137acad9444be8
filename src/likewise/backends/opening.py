"""Choose the backend for a source or for two tables, and the joiner for a job."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from likewise.backends.base import Backend
from likewise.backends.memory import MemoryBackend
from likewise.backends.saved import SavedBackend
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import read_corpus
from likewise.corpus.two_tables import TwoTables
from likewise.engine.matrices import recall_goal
from likewise.errors import LikewiseError
from likewise.io.read.sources import is_path, read_table, table_files
from likewise.pairs.restrictions import Restrictions
from likewise.settings import Settings
from likewise.store.container import is_index
from likewise.store.index import Index

if TYPE_CHECKING:
    from likewise.backends.cluster.workers import DaskWorkers
    from likewise.pairs.joiner import Joiner


@dataclass(frozen=True)
class Scale:
    """Where a job runs, and whether it is exact."""

    cluster: Any = None
    scratch: str | None = None
    approximate: bool = False
    recall: float | None = None


def is_saved(source: Any) -> bool:
    """Whether a source is a saved index."""
    return is_path(source) and is_index(Path(source).expanduser())


def open_source(source: Any, settings: Settings, scale: Scale, columns: Sequence[str] | None = None) -> Backend:
    """The items of a source. If `columns` are given, only those are held."""
    if is_saved(source):
        return SavedBackend(Index(Path(source).expanduser(), settings), columns)
    if (files := _files_for_workers(source, settings, scale)) and (workers := workers_of(scale, settings.threads)):
        from likewise.backends.cluster.backend import ClusterBackend

        return ClusterBackend.read(workers, files, settings, columns)
    return MemoryBackend(read_corpus(source, settings, columns), (source,) if is_path(source) else ())


def open_two(
    left: Any, right: Any, settings: Settings, scale: Scale, also: Sequence[str], show: Sequence[str] | None
) -> tuple[TwoTables, Backend]:
    """Two sources or corpora, and their stacked rows. With a cluster, only the columns to `show` are held, or all."""
    files = [_files_for_workers(side, settings, scale) for side in (left, right)]
    if all(files) and show is not None and (workers := workers_of(scale, settings.threads)):
        from likewise.backends.cluster.backend import ClusterBackend

        return ClusterBackend.read_two(workers, files, settings, also, show)
    sides = [
        side.records if isinstance(side, Corpus) else read_table(side, settings.for_reading(place))
        for place, side in enumerate((left, right))
    ]
    tables = TwoTables.of(sides[0], sides[1], settings, also)
    return tables, MemoryBackend(tables.counted())


def _files_for_workers(source: Any, settings: Settings, scale: Scale) -> list[str]:
    if scale.cluster is None or settings.merge_by or not is_path(source) or str(source) == "-":
        return []
    files = table_files(str(source)) or ([str(source)] if Path(source).expanduser().is_file() else [])
    return [str(Path(file).expanduser().resolve()) for file in files]


def joiner_of(backend: Backend, restrictions: Restrictions, scale: Scale) -> "Joiner":
    """What compares the items with each other: the engine in this process, or the workers of a cluster."""
    recall = recall_goal(scale.approximate, scale.recall)
    if isinstance(backend, MemoryBackend | SavedBackend):
        if (workers := workers_of(scale, backend.settings.threads)) is None:
            from likewise.pairs.local_joiner import LocalJoiner

            return LocalJoiner(backend.corpus, restrictions, recall)
        from likewise.backends.cluster.backend import ClusterBackend

        backend = ClusterBackend.of(workers, backend.corpus)
    return cast("ClusterBackend", backend).joiner(restrictions, recall)


def workers_of(scale: Scale, threads: int | None) -> "DaskWorkers | None":
    """The workers of the cluster, if one is asked for."""
    if scale.cluster is None:
        if scale.scratch:
            raise LikewiseError("`--scratch` has no effect without `--cluster`.")
        return None
    from likewise.backends.cluster.workers import DaskWorkers

    if isinstance(scale.cluster, DaskWorkers):
        return scale.cluster
    return DaskWorkers(scale.cluster, scale.scratch, threads)
