"""Run short tasks on a pool of threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from numbers import Integral
from typing import TypeVar

from likewise.errors import LikewiseError

Task = TypeVar("Task")
Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """The number of threads asked for, or else the number of cores this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not isinstance(threads, Integral) or threads < 1:
        raise LikewiseError(f"threads must be a whole number from 1 up, not {threads!r}.")
    return int(threads)


def in_order(
    work: Callable[[Task], Result], tasks: Iterable[Task], threads: int | None, ahead: int = 4
) -> Iterator[Result]:
    """Yield `work(task)` for each task, in order.

    At most `ahead` tasks a thread are under way, which bounds memory and the wait after Ctrl-C.
    """
    threads = thread_count(threads)
    if threads == 1 or (isinstance(tasks, Sized) and len(tasks) == 1):
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    under_way: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            under_way.append(pool.submit(work, task))
            if len(under_way) >= ahead * threads:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
