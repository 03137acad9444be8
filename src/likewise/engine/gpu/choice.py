"""Decide whether a search runs on the GPU, and what happens if that fails."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec

from likewise.errors import LikewiseError, missing_extra
from likewise.notices import log

# On a card for the desktop, which is several times slower than one for a data centre.
_SECONDS_A_PAIR, _SECONDS_AN_ENTRY = 2e-11, 5e-9
_SECONDS_TO_START = 2.0  # for loading CuPy and its libraries


def is_installed() -> bool:
    """Whether the extra is there."""
    return find_spec("cupy") is not None


def gpu_seconds(pairs: float, entries: int) -> float:
    """About how long the GPU takes for so many pairs of rows, which have so many values in all."""
    is_started = card.cache_info().currsize > 0
    return _SECONDS_TO_START / (20 if is_started else 1) + pairs * _SECONDS_A_PAIR + entries * _SECONDS_AN_ENTRY


@cache
def card() -> str:
    """The name of the GPU. Raises CuPy's error if there is none, or no driver."""
    import cupy

    return str(cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode())


def check_device(device: str | None) -> None:
    """Refuse `--device cuda` before any work is done, if no GPU can be used."""
    if device == "cuda":
        if not is_installed():
            raise missing_extra("gpu", "`--device cuda`")
        with or_on_cpu(device):
            card()


@cache
def say_once(message: str) -> None:
    """A job may run many searches."""
    log.warning("%s", message)


@contextmanager
def or_on_cpu(device: str | None) -> Iterator[None]:
    """If the work within fails, the caller goes on after it, on the CPU. With the device cuda, that is an error."""
    try:
        yield
    except (LikewiseError, CancelledError):
        raise
    except Exception as error:  # CuPy's errors for the driver, the libraries and the compiler have no common base
        reason = "it has too little free memory" if isinstance(error, MemoryError) else _first_line(error)
        if device == "cuda":
            raise LikewiseError(f"The GPU cannot be used: {reason}. Give `--device cpu`.") from error
        say_once(f"The GPU cannot be used: {reason}. Searching on the CPU.")


def _first_line(error: Exception) -> str:
    lines = (line.strip(" =.") for line in str(error).splitlines())
    return next(filter(None, lines), type(error).__name__)
