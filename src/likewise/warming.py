"""On a first run, compile the engine's kernels in a second process while this one compiles those that read text.

numba compiles on one thread. Only the command does this: a library should start no process of its own.
"""

import atexit
import subprocess
import sys
from contextlib import suppress

_SMALL_SEARCH = """
import numpy as np, scipy.sparse, likewise
likewise.top_k(scipy.sparse.csr_array(np.random.default_rng(0).random((300, 40))), threads=1)
"""
_PATIENCE = 60  # seconds

# The packages, such as "engine", that have imported a kernel. Small jobs do without kernels to save the time that
# numba takes to load. Once it is spent, kernels pay for smaller jobs too. No result depends on this.
loaded_kernels: set[str] = set()


class Warming:
    """The kernels reach this process through numba's cache. If anything fails, it compiles them itself."""

    is_wanted = False
    _process: "subprocess.Popen[bytes] | None" = None

    def start(self) -> None:
        """Start, if a search is to come."""
        if self.is_wanted:
            self.is_wanted, quiet = False, subprocess.DEVNULL
            with suppress(OSError):
                # With -P, no module is imported from the current folder.
                command = [sys.executable, "-P", "-c", _SMALL_SEARCH]
                self._process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
                atexit.register(self._process.kill)

    def wait(self) -> None:
        """Wait for the kernels, if they are under way."""
        self.is_wanted = False
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_PATIENCE)
            self._process = None


warming = Warming()
