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

_SECONDS_BETWEEN_LOOKS = 1.0
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def _tell_glibc(function: str, *arguments: int) -> None:
    """Left alone, glibc keeps what each thread has freed, and the process grows with every reload."""
    if sys.platform == "linux" and (call := getattr(ctypes.CDLL(None), function, None)):
        call(*arguments)


def _release_memory() -> None:
    gc.collect()
    _tell_glibc("malloc_trim", 0)


class LiveCollection:
    """The request that first sees a change loads it. Others are served the earlier state meanwhile."""

    def __init__(self, load: Callable[[], Collection[pl.DataFrame]]) -> None:
        self._load = load
        _tell_glibc("mallopt", _M_ARENA_MAX, 1)
        _tell_glibc("mallopt", _M_MMAP_THRESHOLD, 4 << 20)
        self._collection = self._warmed()
        self._lock = threading.Lock()
        self._seen: object = None
        self._looked_at = 0.0

    def _warmed(self) -> Served:
        with wanted_until(None):  # all later requests need it, whatever becomes of this one
            collection = Served(self._load())
            collection.prepare()
        return collection

    def current(self) -> Served:
        """One consistent state."""
        path = self._collection.path
        if path and self._lock.acquire(blocking=False):
            try:
                # A file's times are coarse, so the index itself is asked now and then too.
                status = path.stat()
                seen = status.st_ino, status.st_size, status.st_mtime_ns
                if seen != self._seen or time.monotonic() > self._looked_at + _SECONDS_BETWEEN_LOOKS:
                    self._seen, self._looked_at = seen, time.monotonic()
                    if not self._collection.is_current():
                        self._collection = self._warmed()
                        # Later, when the requests that still use the earlier state are done.
                        threading.Timer(_SECONDS_BETWEEN_LOOKS, _release_memory).start()
            except FileNotFoundError:
                pass  # moved away: what was loaded is still whole
            except (LikewiseError, OSError) as error:
                log.error("Serving the earlier state. %s", error)
            finally:
                self._lock.release()
        return self._collection
