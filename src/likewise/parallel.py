"""A thread pool for short tasks, and a guard against using polars after a fork."""

import os
import re
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from likewise.errors import LikewiseError

Task = TypeVar("Task")
Result = TypeVar("Result")


class _Worker(threading.local):
    ends: tuple[threading.Event, ...] = ()  # of this thread's pool, and of the pools and requests that started it


_worker = _Worker()


def check_wanted() -> None:
    """Raise CancelledError if this thread's work is no longer wanted, as after Ctrl-C or when a client has left."""
    for end in _worker.ends:
        if end.is_set():
            raise CancelledError


@contextmanager
def wanted_until(end: threading.Event | None) -> Iterator[None]:
    """Within this, `check_wanted` raises once `end` is set, also in further pools. With None, it never does."""
    earlier, _worker.ends = _worker.ends, () if end is None else (*_worker.ends, end)
    try:
        yield
    finally:
        _worker.ends = earlier


def thread_count(threads: int | None) -> int:
    """The number of threads asked for, or else the number of cores this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return threads


def _result(future: Future[Result]) -> Result:
    while not future.done():
        wait([future], 0.2)  # once polars is loaded, Ctrl-C does not end a wait that has no timeout
    return future.result()


def in_order(
    work: Callable[[Task], Result], tasks: Iterable[Task], threads: int | None, ahead: int = 4
) -> Iterator[Result]:
    """Yield `work(task)` for each task, in order.

    At most `ahead` tasks a thread are under way, which bounds memory and the wait after Ctrl-C.
    """

    def if_wanted(task: Task) -> Result:
        check_wanted()
        return work(task)

    threads = thread_count(threads)
    if threads == 1 or (isinstance(tasks, Sized) and len(tasks) == 1):
        yield from map(if_wanted, tasks)
        return
    end = threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "ends", (*_worker.ends, end)))
    under_way: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            under_way.append(pool.submit(if_wanted, task))
            if len(under_way) >= ahead * threads:
                yield _result(under_way.popleft())
        while under_way:
            yield _result(under_way.popleft())
    finally:
        end.set()
        pool.shutdown(cancel_futures=True)


class _Forks:
    """polars starts its threads on first use. A child forked after that lacks them, and would wait for ever."""

    started = lost = False

    def before(self) -> None:
        if "polars" not in sys.modules or self.started:
            return
        self.started = sys.platform != "linux"  # only Linux lists the names of threads
        for name in Path("/proc/self/task").glob("*/comm"):
            with suppress(OSError):  # the thread has just ended
                self.started |= bool(re.match(rb"polars-\d|async-executor", name.read_bytes()))

    def in_child(self) -> None:
        self.lost = self.started


_forks = _Forks()


def watch_forks() -> None:
    """Note each later fork, for `check_not_forked`."""
    if sys.platform != "win32":
        os.register_at_fork(before=_forks.before, after_in_child=_forks.in_child)


def check_not_forked() -> None:
    """Raise an error if polars would hang in this process."""
    if _forks.lost:
        raise LikewiseError(
            "This process was forked after its parent had used polars, which would hang here. "
            'Start it with multiprocessing.get_context("spawn"), or use threads.'
        )
