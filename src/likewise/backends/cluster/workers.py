"""The connection to Dask, and the folder that is shared with its workers."""

import math
import operator
import os
import pickle
import shutil
import tempfile
import time
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from likewise.backends.cluster.counting import load, save
from likewise.errors import LikewiseError, needing_extra
from likewise.notices import log, progress

_SECONDS_TO_CONNECT, _SECONDS_TO_POLL = 10, 0.5
# With this many blocks, no task holds more than half. A block of this many entries takes about 200 MB.
_FEWEST_BLOCKS, _BLOCK_ENTRIES = 4, 16_000_000
_GONE = "The scheduler has gone away, or has cancelled the job. Run it again."
_UNPICKLED = "A cluster needs a `--model` and `--vectors` that can be pickled."
_FUTURE = Ellipsis  # marks the arguments that are results of other tasks


def _call(task: Callable[..., Any], arguments: Sequence[Any], *results: Any) -> Any:
    ready = iter(results)
    return task(*(next(ready) if argument is _FUTURE else argument for argument in arguments))


def _itself(value: Any) -> Any:
    return value


class _Stored(NamedTuple):
    path: Path


def _call_with_files(task: Callable[..., Any], out: Path, *arguments: Any) -> Path:
    return save(out, task(*(load(each.path) if isinstance(each, _Stored) else each for each in arguments)))


def _remove(folder: Path) -> None:
    """Rename the folder first, so that a task that is still running can add no file to it."""
    with suppress(OSError):
        folder = folder.rename(folder.with_name(f"{folder.name}-removed"))
    shutil.rmtree(folder, ignore_errors=True)


class DaskWorkers:
    """`cluster` is a Dask client, or a scheduler's address. The folder is removed with this object."""

    is_on_lead = False  # whether this is a copy that the client has sent to a worker, with a whole job

    def __init__(self, cluster: Any, scratch: str | None, threads: int | None) -> None:
        with needing_extra("cluster", "A cluster"):
            from distributed import Client
        try:
            self._client = (
                Client(cluster, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
                if isinstance(cluster, str)
                else cluster
            )
            if isinstance(cluster, str):
                weakref.finalize(self, self._client.close)
            self._client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
        except (OSError, ValueError):
            raise LikewiseError(f"No Dask scheduler with a worker answers at {cluster}. See docs/cluster.md.") from None
        try:
            self.folder = Path(tempfile.mkdtemp(prefix="likewise-", dir=scratch)).resolve()
        except OSError as error:
            raise LikewiseError(f"`--scratch {scratch}` cannot be written: {error.strerror}.") from None
        weakref.finalize(self, _remove, self.folder)
        seeing = self._client.run(os.access, self.folder, os.W_OK)
        if not all(seeing.values()):
            raise LikewiseError(
                f"Some workers cannot write to {self.folder}. Give `--scratch` a folder that all share."
            )
        # Dask runs a task on each of a worker's threads, so by default each task takes one.
        self.count, self.threads = len(seeing), threads or 1
        self._addresses, self._turn = list(seeing), 0

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_client"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy uses its worker's own connection, and leaves the folder for the client to remove."""
        from distributed import get_client

        vars(self).update(state, _client=get_client(), is_on_lead=True)

    def ask_each(self, question: Callable[..., Any], *arguments: Any) -> list[Any]:
        """What a quick function gives on each worker. One that cannot be reached gives an exception."""
        return list(self._client.run(question, *arguments, on_error="return").values())

    def new_path(self) -> Path:
        """A name in the shared folder that no task has used."""
        return self.folder / uuid4().hex

    def blocks_for(self, entries: int) -> int:
        """Into how many blocks to cut a matrix with so many entries."""
        return max(_FEWEST_BLOCKS, math.ceil(2 * math.sqrt(self.count)), math.ceil(entries / _BLOCK_ENTRIES))

    def stored(self, value: Any) -> _Stored:
        """A stand-in for a large argument of `map`, which goes through the shared folder. It may be a closure."""
        from distributed.protocol.pickle import dumps

        path = self.new_path()
        try:
            path.write_bytes(dumps(value))
        except (TypeError, pickle.PicklingError) as error:
            raise LikewiseError(_UNPICKLED) from error
        return _Stored(path)

    def map(self, label: str, task: Callable[..., Any], calls: Iterable[Sequence[Any]]) -> Iterator[Any]:
        """The task's result for each list of arguments, in order. Each is loaded only when it is asked for."""
        futures = [self.submit(_call_with_files, task, self.new_path(), *arguments) for arguments in calls]
        yield from map(load, self.gather(label, futures))

    def map_batches(self, compare: Callable[[Any], Any], batches: Sequence[Any]) -> Iterator[Any]:
        """As the built-in `map`, with a task for each batch of pairs. Each task loads all that `compare` holds."""
        if len(batches) == 1:
            return map(compare, batches)
        stored = self.stored(compare)
        return self.map("Comparing candidates", operator.call, ((stored, self.stored(own)) for own in batches))

    def shared(self, value: Any) -> Any:
        """A stand-in for a value that many tasks need. Unlike scattered data, it outlives a worker."""
        return self.submit(_itself, value)

    def submit(self, task: Callable[..., Any], *arguments: Any, in_turn: bool = False) -> Any:
        """Start a task. One that takes a shared value must go `in_turn`, or Dask gives all such to one worker."""
        from distributed import CancelledError
        from distributed.client import ClosedClientError

        self._turn = (self._turn + in_turn) % len(self._addresses)
        place = {"workers": [self._addresses[self._turn]], "allow_other_workers": True} if in_turn else {}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Dask would take named tuples apart in search of futures, so it sees only the futures.
            known = [_FUTURE if hasattr(argument, "key") else argument for argument in arguments]
            futures = [argument for argument in arguments if hasattr(argument, "key")]
            key = f"{task.__name__}-{uuid4().hex}"
            try:
                return self._client.submit(partial(_call, task, known), *futures, key=key, **place)
            except (CancelledError, ClosedClientError):
                raise LikewiseError(_GONE) from None
            except TypeError as error:  # Dask's way to say that it cannot pickle something
                raise LikewiseError(_UNPICKLED) from error

    def gather(self, label: str, futures: Sequence[Any]) -> list[Any]:
        """Wait for the results. An error on a worker is raised here."""
        from distributed import CancelledError, KilledWorker

        results = []
        try:
            with progress(label, len(futures)) as report:
                for future in futures:
                    for _ in self.waiting_for(future):
                        pass
                    results.append(future.result())
                    report(len(results))
        except KilledWorker:
            raise LikewiseError(
                "One task has killed several workers. Give each more memory, or fewer threads."
            ) from None
        except CancelledError:
            raise LikewiseError(_GONE) from None
        return results

    def waiting_for(self, future: Any) -> Iterator[None]:
        """Yield now and then, and last when a task is done. With no workers it still waits, since new ones may come."""
        said, checked = False, time.monotonic()
        while not future.done():
            yield
            with suppress(TimeoutError, OSError):
                future.exception(timeout=_SECONDS_TO_POLL)
            if not (future.done() or said) and time.monotonic() - checked > _SECONDS_TO_CONNECT:
                said, checked = self._has_no_workers(), time.monotonic()
                if said:
                    log.warning("No worker is left. The job goes on as soon as one joins.")
        yield

    def _has_no_workers(self) -> bool:
        with suppress(OSError):  # if the scheduler is gone, the tasks are about to be cancelled
            return not self._client.nthreads()
        return False
