"""The one way to declare a numba kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from likewise.notices import log

Function = TypeVar("Function", bound=Callable[..., Any])


class _CompileNotice(event.Listener):
    """Explains the first run's wait. Kernels loaded from the cache raise no event."""

    said = False
    cached = True

    def on_start(self, started: Any) -> None:
        if not self.said and str(started.data["dispatcher"].py_func.__module__).startswith("likewise."):
            self.said = True
            later = "Later runs skip this." if self.cached else "Set NUMBA_CACHE_DIR to a writable folder to keep them."
            log.warning("Compiling kernels for this machine, which takes some seconds. %s", later)

    def on_end(self, ended: Any) -> None:
        """The notice has no counterpart."""


_notice = _CompileNotice()
event.register("numba:compile", _notice)


def kernel(function: Function) -> Function:
    """Compile `function` on first use, to run without the GIL. It checks no bounds: its callers must."""
    try:
        return cast(Function, numba.njit(nogil=True, error_model="numpy", cache=True)(function))
    except RuntimeError:  # numba found no writable folder
        _notice.cached = False
        return cast(Function, numba.njit(nogil=True, error_model="numpy")(function))
