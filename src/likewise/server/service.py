"""What every route works with."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import anyio
from fastapi import Request, Response

from likewise.server.guard import Access
from likewise.server.live import LiveCollection, Served

# Requests beyond these wait. More threads would only fight over the GIL, and take memory.
_QUICK_WORKERS, _SLOW_WORKERS = 4, 2


@dataclass(frozen=True)
class Offers:
    """The options of `likewise serve` that decide what is offered."""

    show: tuple[str, ...] = ()
    decisions: Path | None = None
    match: str | None = None
    pictures: str | None = None


class Service:
    """The collection, the options that it is served with, and the threads that work on it."""

    def __init__(self, live: LiveCollection, name: str, access: Access, offers: Offers) -> None:
        self.live, self.name, self.access, self.offers = live, name, access, offers
        self._quick, self._slow = anyio.CapacityLimiter(_QUICK_WORKERS), anyio.CapacityLimiter(_SLOW_WORKERS)

    async def answer(self, request: Request, work: Callable[[Served], str], *, slow: bool = False) -> Response:
        """Answer with the JSON text that `work` returns on a worker thread. Slow work has threads of its own."""
        limiter = self._slow if slow else self._quick
        body = await anyio.to_thread.run_sync(lambda: work(self.live.current()), limiter=limiter)
        return Response(body, media_type="application/json")
