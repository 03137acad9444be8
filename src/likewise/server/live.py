"""The collection being served, kept up to date with its saved index."""

import ctypes
import gc
import sys
import threading
import time
from collections.abc import Callable

import polars as pl

from likewise import Collection, LikewiseError
from likewise.api.serve import Served
from likewise.notices import log
from likewise.parallel import wanted_until

_SECONDS_BETWEEN_CHECKS = 1.0
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def _tell_glibc(function: str, *arguments: int) -> None:
    """Left alone, glibc keeps what each thread has freed, and the process grows with every reload."""
    if sys.platform == "linux" and (call := getattr(ctypes.CDLL(None), function, None)):
        call(*arguments)


def _release_memory() -> None:
    gc.collect()
    _tell_glibc("malloc_trim", 0)


class LiveCollection:
    """The first request that sees a change of the index reloads it. Meanwhile, others get the earlier state."""

    def __init__(self, load: Callable[[], Collection[pl.DataFrame]]) -> None:
        self._load = load
        _tell_glibc("mallopt", _M_ARENA_MAX, 1)
        _tell_glibc("mallopt", _M_MMAP_THRESHOLD, 4 << 20)
        self._collection = self._warmed()
        self._lock = threading.Lock()
        self._seen: object = None
        self._checked_at = 0.0

    def _warmed(self) -> Served:
        with wanted_until(None):  # later requests need it, so it goes on if this one is cancelled
            collection = Served(self._load())
            collection.prepare()
        return collection

    def current(self) -> Served:
        """The latest state of the collection. It does not change while a request uses it."""
        path = self._collection.path
        if path and self._lock.acquire(blocking=False):
            try:
                # A file's times are coarse, so the index's revision is also read once a second.
                status = path.stat()
                seen = status.st_ino, status.st_size, status.st_mtime_ns
                if seen != self._seen or time.monotonic() > self._checked_at + _SECONDS_BETWEEN_CHECKS:
                    self._seen, self._checked_at = seen, time.monotonic()
                    if not self._collection.is_current():
                        self._collection = self._warmed()
                        # Later, when the requests that still use the earlier state are done.
                        threading.Timer(_SECONDS_BETWEEN_CHECKS, _release_memory).start()
            except FileNotFoundError:
                pass  # the file was moved away, and the loaded state is still complete
            except (LikewiseError, OSError) as error:
                log.error("Serving the earlier state. %s", error)
            finally:
                self._lock.release()
        return self._collection
