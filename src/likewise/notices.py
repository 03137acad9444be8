"""What likewise says beside its results: notices and progress bars, on standard error."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

# Warnings reach standard error unless the program sets up logging. The command shows info too.
log = logging.getLogger("likewise")

_SECONDS_BEFORE_BAR = 0.7


def counted(number: int, noun: str) -> str:
    """'1 item', '2,000 items'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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

        yield report


@contextmanager
def _bar(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)
