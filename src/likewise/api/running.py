"""Run a job in this process, or with `cluster` on one of the workers. The job's code is the same in both."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from likewise.api.base import Items
from likewise.backends.memory import MemoryBackend
from likewise.backends.opening import Scale, workers_of
from likewise.backends.saved import SavedBackend
from likewise.corpus.corpus import Corpus
from likewise.io.addresses import is_address
from likewise.io.read.objects import frame_from_object
from likewise.io.read.sources import is_path
from likewise.keywords import picked

if TYPE_CHECKING:
    from likewise.backends.cluster.paths import SharedPaths

# Takes the sources and the checked options, and gives the result in batches. It must be a function of a module.
Job = Callable[[Sequence[Any], Mapping[str, Any]], Iterable[pl.DataFrame]]

_SOURCES = ("decisions", "previous", "pairs", "new", "template")  # options that take a source, or a list of paths
_OUTPUTS = ("workbook", "report", "map")


def run_job(job: Job, sources: Sequence[Any], options: Mapping[str, Any]) -> Iterator[pl.DataFrame]:
    """The job's result in batches. On a cluster, this process only sends the inputs and reads the result."""
    first = sources[0] if isinstance(sources[0], Items) else None
    scale = picked(Scale, options) if first is None else first._scale_for(options)
    workers = workers_of(scale, options.get("threads", None if first is None else first._backend.settings.threads))
    if workers is None:
        return iter(job(sources, options))
    options = {**options, "cluster": workers}
    inputs = [*sources, *(each for name in _SOURCES for each in _listed(options.get(name)))]
    if workers.is_on_lead or any(map(is_address, inputs)):  # a database's password never leaves this process
        return iter(job(sources, options))
    from likewise.backends.cluster.lead import run_on_lead
    from likewise.backends.cluster.paths import SharedPaths

    paths = SharedPaths(workers)
    sent = [_source_for_lead(source, paths) for source in sources]
    sent_options = {name: _option_for_lead(name, value, paths) for name, value in options.items()}
    tables = run_on_lead(workers, partial(job, sent, sent_options), paths.reworded)
    paths.fetch([*filter(is_path, inputs), *(() if first is None else first._backend.sources)])
    return tables


def _is_list_of_paths(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(map(is_path, value))


def _listed(value: Any) -> Sequence[Any]:
    return value if _is_list_of_paths(value) else [value]


def _source_for_lead(source: Any, paths: "SharedPaths") -> Any:
    if is_path(source):
        return paths.to_read(source)
    if not isinstance(source, Items):
        return source if isinstance(source, Corpus) else frame_from_object(source)
    # Only the items are sent. The client turns the result into the caller's type of table.
    items, backend = Items[pl.DataFrame](), source._backend
    items._opened = MemoryBackend(backend.corpus, backend.sources) if isinstance(backend, SavedBackend) else backend
    items._scale, items._pandas, items._originals, items._rows = Scale(), False, {}, None
    return items


def _option_for_lead(name: str, value: Any, paths: "SharedPaths") -> Any:
    if name in _OUTPUTS:
        return paths.to_write(value)
    if name in ("decisions", "template") and _is_list_of_paths(value):
        return [paths.to_read(path) for path in value]
    if name in _SOURCES:
        return _source_for_lead(value, paths)
    if name == "embedding":
        return tuple(_embedding_for_lead(spec, paths) for spec in value)
    # These may also name a language, or a repository.
    exists = {"stop_words": os.path.isfile, "vectors": os.path.exists, "model": os.path.isdir}.get(name)
    return paths.to_read(value) if exists and is_path(value) and exists(os.path.expanduser(value)) else value  # noqa: PTH111


def _embedding_for_lead(spec: Any, paths: "SharedPaths") -> Any:
    file = re.fullmatch(r"(?i)(.*\.npy)(:.*)?", os.fspath(spec)) if is_path(spec) else None
    return paths.to_read(file[1]) + (file[2] or "") if file else spec
