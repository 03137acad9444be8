"""Run PDFium in a process of its own, which ends if one file takes too much memory or time.

A small PDF can expand without bound in many ways: nested filters, encrypted streams, or forms that draw each other.
PDFium has no limits for those, and a call to it cannot be interrupted. One process serves all the files, in turn.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from likewise.errors import LikewiseError
from likewise.io.read.outlines import Outlined
from likewise.values import limits

_PAST_MEMORY, _PAST_TIME = 71, 72  # exit statuses
_SECONDS_BETWEEN_CHECKS = 0.01
_START = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
from likewise.io.read.pdf import document, worker
worker.serve(document.read)
"""
_LOCK = threading.Lock()
_workers: dict[int, "subprocess.Popen[bytes]"] = {}  # by the id of their parent, since a fork needs its own


class PdfText(NamedTuple):
    """A PDF's text, and what it leaves out. Pages count from 1."""

    body: Outlined
    pages: int
    unread: list[int]  # pages with no text
    garbled: list[int]  # pages with words whose font does not say which letters it draws
    attachments: int


def read_apart(content: bytes, name: str) -> PdfText:
    """Call `document.read` in the worker. Raises LikewiseError if the file cannot be read within the limits."""
    memory, seconds = limits.pdf_allowance(len(content))
    with _LOCK:
        worker = _running()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump((memory, seconds, content, name, limits.PDF_PAGES), worker.stdin)
            worker.stdin.flush()
            answer: PdfText | Exception = pickle.load(worker.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = worker.wait()
            limit = {_PAST_MEMORY: f"{memory // 10**6:,} MB of memory", _PAST_TIME: f"{seconds:.0f} seconds"}
            if status in limit:
                raise limits.pdf_expands(name, limit[status]) from None
            raise LikewiseError(f"{name} crashed the PDF reader (status {status}). Get or export it again.") from None
        except BaseException:  # after Ctrl-C, its answer would be taken for the next file's
            _stop()
            raise
    if isinstance(answer, Exception):
        raise answer
    return answer


def _running() -> "subprocess.Popen[bytes]":
    if os.getpid() not in _workers or _workers[os.getpid()].poll() is not None:
        _stop()
        command = [sys.executable, "-c", _START, *map(str, sys.path)]
        _workers[os.getpid()] = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    return _workers[os.getpid()]


@atexit.register
def _stop() -> None:
    if worker := _workers.pop(os.getpid(), None):
        with suppress(OSError), worker:
            worker.kill()


def serve(read: Callable[..., PdfText]) -> None:
    """The worker's loop. It ends when its standard input does."""
    with suppress(EOFError, BrokenPipeError):
        while True:
            memory, seconds, *arguments = pickle.load(sys.stdin.buffer)
            done = threading.Event()
            _watch(done, memory, seconds)
            answer: PdfText | Exception
            try:
                answer = read(*arguments)
            except Exception as error:
                answer = error
            done.set()
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()


def _watch(done: threading.Event, memory: int, seconds: float) -> None:
    """Start a thread that ends this process if it takes that much more memory, or processor time, until `done`."""
    import psutil

    process = psutil.Process()
    most_memory, most_time = process.memory_info().rss + memory, time.process_time() + seconds

    def check() -> None:
        while not done.wait(_SECONDS_BETWEEN_CHECKS):
            if process.memory_info().rss > most_memory:
                os._exit(_PAST_MEMORY)
            if time.process_time() > most_time:
                os._exit(_PAST_TIME)

    threading.Thread(target=check, daemon=True).start()
