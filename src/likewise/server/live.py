"""The collection being served, kept up to date with its saved index."""

import ctypes
import gc
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from likewise import Collection, LikewiseError
from likewise.notices import log

_SECONDS_BETWEEN_LOOKS = 1.0


def _release_memory() -> None:
    """glibc keeps what the earlier state freed, which would double the process, unless it is told to give it back."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class LiveCollection:
    """The request that first sees a change loads it. Others are served the earlier state meanwhile."""

    def __init__(self, load: Callable[[], Collection]) -> None:
        self._load = load
        # Always one thread: memory that a thread has freed is reused only by that thread.
        self._loader = ThreadPoolExecutor(1)
        self._collection = self._loader.submit(self._warmed).result()
        self._lock = threading.Lock()
        self._seen: object = None
        self._looked_at = 0.0

    def _warmed(self) -> Collection:
        collection = self._load()
        collection.prepare()
        return collection

    def current(self) -> Collection:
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
                        self._collection = self._loader.submit(self._warmed).result()
                        # Later, when the requests that still use the earlier state are done.
                        threading.Timer(_SECONDS_BETWEEN_LOOKS, _release_memory).start()
            except FileNotFoundError:
                pass  # moved away: what was loaded is still whole
            except (LikewiseError, OSError) as error:
                log.error("Serving the earlier state. %s", error)
            finally:
                self._lock.release()
        return self._collection
