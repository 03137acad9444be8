"""The threads that work for requests, and the results that requests share."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from likewise.parallel import wanted_until

Result = TypeVar("Result")
# Requests beyond these wait. More threads would only fight over the GIL, and take memory.
QUICK_THREADS, SLOW_THREADS = 4, 2
MOST_KEPT = 8


class Workers:
    """Slow work has threads of its own, so that quick work never waits for it."""

    def __init__(self) -> None:
        self._quick, self._slow = ThreadPoolExecutor(QUICK_THREADS), ThreadPoolExecutor(SLOW_THREADS)

    async def run(self, work: Callable[[], Result], *, slow: bool = False) -> Result:
        """Call `work` on a thread. If this is cancelled, `work` ends at its next `check_wanted`.

        Slow work that is still queued is dropped. Quick work always starts, since it may save an answer.
        """
        end = threading.Event()

        def while_wanted() -> Result:
            with wanted_until(end):
                return work()

        future = asyncio.wrap_future((self._slow if slow else self._quick).submit(while_wanted))
        try:
            return await (future if slow else asyncio.shield(future))
        finally:
            end.set()


class Ahead:
    """Does work in advance, while a person reads a pair. New work replaces any that has not started."""

    def __init__(self) -> None:
        self.waiting = deque[Callable[[], None]](maxlen=1)
        self._running = threading.Lock()

    def run(self) -> None:
        while self.waiting and self._running.acquire(blocking=False):
            try:
                if self.waiting:
                    self.waiting.pop()()
            finally:
                self._running.release()


@dataclass
class _Shared:
    task: asyncio.Task[Any]
    waiting: int = 0


class Kept:
    """A cache of results that requests share. An entry lives as long as its owner. Only the event loop uses it."""

    def __init__(self) -> None:
        self._by_owner = WeakKeyDictionary[object, dict[Hashable, _Shared]]()

    async def get(self, owner: object, key: Hashable, make: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        """The cached result, or that of `make`, which is cancelled if nobody waits. It must not refer to `owner`."""
        kept = self._by_owner.setdefault(owner, {})
        shared = kept.pop(key) if key in kept else _Shared(asyncio.create_task(make()))
        kept[key] = shared  # the last is the newest
        shared.waiting += 1
        try:
            return cast(Result, await asyncio.shield(shared.task))
        finally:
            shared.waiting -= 1
            if not shared.waiting and (shared.task.cancel() or shared.task.cancelled() or shared.task.exception()):
                del kept[key]
            for unused in [each for each, own in kept.items() if not own.waiting][:-MOST_KEPT]:
                del kept[unused]
