"""What likewise says beside its results: notices and progress bars, on standard error."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from likewise.errors import for_command, for_keywords

# Warnings reach standard error unless the program sets up logging. The command shows info too.
log = logging.getLogger("likewise")


def _with_keywords(record: logging.LogRecord) -> bool:
    """Name options as Python does. The command shows the `template` in its own terms."""
    record.template = record.getMessage()
    record.msg, record.args = for_keywords(record.getMessage()), ()
    return True


log.addFilter(_with_keywords)

# Each is told a step's label and its share that is done, if that is known. They stand in for a terminal.
progress_watchers: list[Callable[[str, float | None], None]] = []

_SECONDS_BEFORE_BAR = 0.7
_SECONDS_TO_WARM_UP, _LONG_SECONDS = 5, 60


@contextmanager
def recorded() -> Iterator[list[str]]:
    """Yield a list that gathers this thread's warnings, worded for the command line."""
    messages, thread = list[str](), threading.get_ident()

    def keep(record: logging.LogRecord) -> bool:
        if record.thread == thread and record.levelno >= logging.WARNING:
            messages.append(for_command(vars(record)["template"]))
        return True

    log.addFilter(keep)
    try:
        yield messages
    finally:
        log.removeFilter(keep)


@contextmanager
def silenced() -> Iterator[None]:
    """Drop this thread's notices."""
    thread = threading.get_ident()

    def is_others(record: logging.LogRecord) -> bool:
        return record.thread != thread

    log.addFilter(is_others)
    try:
        yield
    finally:
        log.removeFilter(is_others)


def counted(number: int, noun: str) -> str:
    """'1 item', '2,000 items'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, most: int) -> str:
    """A text of at most so many characters, which ends in … if it was cut."""
    return text if len(text) <= most else text[: most - 1] + "…"


class Forecast:
    """Judges a job's pace once, after a while: its first seconds are its slowest."""

    def __init__(self) -> None:
        self._marks = [(time.monotonic(), 0.0)]

    def long_wait(self, done: float) -> int | None:
        """Takes the share done. Returns the minutes left, on the one call where they are known, if they are many."""
        now, (then, done_then) = time.monotonic(), self._marks[-1]
        if len(self._marks) > 2 or now - then < _SECONDS_TO_WARM_UP or done <= done_then:
            return None
        self._marks.append((now, done))
        left = (1 - done) * (now - then) / (done - done_then)
        return max(1, round(left / 60)) if len(self._marks) > 2 and left >= _LONG_SECONDS else None


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the work done so far. A bar appears if a terminal is kept waiting."""
    started = time.monotonic()
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    draw: Callable[[float], None] | None = None
    with ExitStack() as stack:

        def report(done: float) -> None:
            nonlocal draw
            if draw is None and on_terminal and time.monotonic() - started > _SECONDS_BEFORE_BAR:
                draw = stack.enter_context(_bar(label, total))
            if draw is not None:
                draw(done)
            for watcher in progress_watchers:
                watcher(label, done / total if total else None)

        yield report


@contextmanager
def _bar(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
