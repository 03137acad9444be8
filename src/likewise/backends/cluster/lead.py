"""Run a whole job as one task. Its worker, the lead, hands out the job's other tasks in place of the client."""

import logging
import pickle
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from likewise.backends.cluster.counting import load, save
from likewise.backends.cluster.workers import DaskWorkers
from likewise.errors import LikewiseError
from likewise.io.write.writing import replacing
from likewise.notices import log, progress

_BATCH_BYTES = 4_000_000


def run_on_lead(
    workers: DaskWorkers, job: Callable[[], Iterable[pl.DataFrame]], reworded: Callable[[str], str]
) -> Iterator[pl.DataFrame]:
    """Wait for a job, and repeat its notices here as they come. Its result is read a batch at a time."""
    notices, result, told = workers.new_path(), workers.new_path(), Counter[tuple[int, str]]()
    future = workers.submit(_lead, workers.stored(job).path, notices, result)
    with progress("Running on the cluster", None) as report:
        for _ in workers.waiting_for(future):
            report(0)
            # If the lead dies, the next one gives most of its notices again.
            for level, template in (Counter(load(notices) if notices.exists() else ()) - told).elements():
                log.log(level, "%s", reworded(template))
                told[level, template] += 1
    if error := workers.gather("Running on the cluster", [future])[0]:
        raise type(error)(reworded(error.template))
    return _read_result(result, workers)


def _read_result(path: Path, workers: DaskWorkers) -> Iterator[pl.DataFrame]:
    """It holds `workers`, so that their folder lasts until the last batch is read."""
    with path.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)


def _lead(job: Path, notices: Path, result: Path) -> LikewiseError | None:
    """A user's mistake is returned. Dask would log a raised one, and its traceback would keep the folder."""
    from distributed import worker_client

    # This frees the worker's thread, so that the job's tasks can run even if there is no other worker.
    with worker_client(), _saving_notices(notices):
        try:
            _write_result(result, load(job)())
        except LikewiseError as error:
            return type(error)(error.template)
    return None


def _write_result(path: Path, tables: Iterable[pl.DataFrame]) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        for table in tables:
            rows = max(1, int(len(table) * _BATCH_BYTES / (table.estimated_size() + 1)))
            for start in range(0, max(len(table), 1), rows):
                pickle.dump(table.slice(start, rows), file, pickle.HIGHEST_PROTOCOL)


class _NoticeFile(logging.Handler):
    """Keeps a file up to date with the notices of the thread that made it."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self._thread, self._notices = path, threading.get_ident(), list[tuple[int, Any]]()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._notices.append((record.levelno, vars(record)["template"]))
            save(self._path, self._notices)


@contextmanager
def _saving_notices(path: Path) -> Iterator[None]:
    log.setLevel(logging.INFO)  # the client decides which to show
    log.addHandler(handler := _NoticeFile(path))
    try:
        yield
    finally:
        log.removeHandler(handler)
