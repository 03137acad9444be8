"""Declare numba kernels, with a checksummed cache."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from likewise.notices import log
from likewise.warming import loaded_kernels, warming

Function = TypeVar("Function", bound=Callable[..., Any])


class _CompileNotice(event.Listener):
    """Explains the first run's wait. Kernels loaded from the cache raise no event."""

    said = False
    cached = True

    def on_start(self, started: Any) -> None:
        if not self.said and str(started.data["dispatcher"].py_func.__module__).startswith("likewise."):
            self.said = True
            if self.cached:
                warming.start()
            later = "Later runs skip this." if self.cached else "Set NUMBA_CACHE_DIR to a writable folder to keep them."
            log.warning("Compiling kernels for this machine, which takes some seconds. %s", later)

    def on_end(self, ended: Any) -> None:
        """numba requires this method."""


_notice = _CompileNotice()
event.register("numba:compile", _notice)


class _CheckedFiles:
    """Adds a checksum to a kernel's cache files. A damaged file counts as missing, so the kernel is compiled again."""

    def __init__(self, files: Any) -> None:
        self._files, self.flush = files, files.flush

    def load(self, key: Any) -> Any:
        try:
            if (entry := self._files.load(key)) is None:
                return None
            checksum, content = entry
            if checksum == zlib.crc32(content):
                label, code = pickle.loads(content)
                # numba writes its index first, so after a failed write that can point to older code.
                return code if label == (self._files._source_stamp, key) else None
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
        return None

    def save(self, key: Any, code: Any) -> None:
        content = dumps(((self._files._source_stamp, key), code))
        self._files.save(key, (zlib.crc32(content), content))


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _CheckedFiles(self._cache_file)

    def load_overload(self, signature: Any, context: Any) -> Any:
        if self._py_func.__module__.startswith("likewise.engine."):
            warming.wait()
        return super().load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile `function` on first use, to run without the GIL. It checks no bounds: its callers must."""
    loaded_kernels.update(function.__module__.split(".")[1:2])
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    try:
        dispatcher._cache = _Cache(function)
    except RuntimeError:  # numba found no writable folder
        _notice.cached = False
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """As `kernel`, for a function that only kernels call. It compiles faster, and is cached in them."""
    return cast(Function, numba.njit(error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True)(function))
