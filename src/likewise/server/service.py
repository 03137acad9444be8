"""What every route works with."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastapi import Request, Response

from likewise.api.serve import Served
from likewise.server.guard import Access
from likewise.server.live import LiveCollection
from likewise.server.workers import Kept, Workers

_CLIENT_LEFT = 499


@dataclass(frozen=True)
class Offers:
    """The options of `likewise serve` that decide what is offered."""

    show: tuple[str, ...] = ()
    decisions: Path | None = None
    match: str | None = None
    pictures: str | None = None
    options: str = ""  # those of the command line, as the page offers them for a new start


class Service:
    """The collection, the options that it is served with, and the threads that work on it."""

    def __init__(self, live: LiveCollection, name: str, access: Access, offers: Offers) -> None:
        self.live, self.name, self.access, self.offers = live, name, access, offers
        self.workers, self.kept = Workers(), Kept()

    async def answer(self, request: Request, work: Callable[[Served], str], *, slow: bool = False) -> Response:
        """Answer with the JSON text that `work` returns on a worker thread. It stops if the client leaves."""
        return await respond(request, self.workers.run(lambda: work(self.live.current()), slow=slow))


async def respond(request: Request, making: Coroutine[Any, Any, str]) -> Response:
    """Answer with the JSON text that `making` gives, or cancel it if the client leaves first."""
    body, leaving = asyncio.create_task(making), asyncio.create_task(_until_left(request))
    try:
        await asyncio.wait([body, leaving], return_when=asyncio.FIRST_COMPLETED)
        if body.done():
            return Response(body.result(), media_type="application/json")
        leaving.result()
        return Response(status_code=_CLIENT_LEFT)
    finally:
        body.cancel()
        leaving.cancel()


async def _until_left(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
