"""The state that all routes share, and how a function becomes a route."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Request, Response

from likewise.api.serve import Served
from likewise.server.guard import Access
from likewise.server.live import LiveCollection
from likewise.server.offers import Offers
from likewise.server.review_state import ReviewState
from likewise.server.workers import Kept, Workers

Handler = TypeVar("Handler", bound=Callable[..., Any])
_CLIENT_LEFT = 499


class Service:
    """The collection, the options that it is served with, and the threads that work on it."""

    def __init__(self, live: LiveCollection, name: str, access: Access, offers: Offers) -> None:
        self.live, self.name, self.access, self.offers = live, name, access, offers
        self.workers, self.kept, self.reviews = Workers(), Kept(), ReviewState(live.current(), offers)

    async def run(self, work: Callable[[Served], str], *, slow: bool = False) -> str:
        """Call `work` with the current collection, on a worker thread."""
        return await self.workers.run(lambda: work(self.live.current()), slow=slow)


class Router(APIRouter):
    """The routes of one command."""

    def answers(self, methods: str, path: str, model: type, slow: bool = False) -> Callable[[Handler], Handler]:
        """Make a route of a function that returns JSON text in the form of `model`.

        The type of its parameter `asked` is read from the address for GET, and from the body for POST.
        A plain function `(service, collection, asked)` runs on a worker thread. An async one takes `(service, asked)`.
        """

        def register(handler: Handler) -> Handler:
            kind = handler.__annotations__["asked"]
            for method in methods.split():

                async def route(request: Request, asked: Any) -> Response:
                    service = service_of(request)
                    if inspect.iscoroutinefunction(handler):
                        return await respond(request, handler(service, asked))
                    return await respond(request, service.run(lambda own: handler(service, own, asked), slow=slow))

                route.__annotations__["asked"] = Annotated[kind, Query()] if method == "GET" else kind
                route.__name__, route.__doc__ = handler.__name__, handler.__doc__
                self.add_api_route(path, route, methods=[method], response_model=model)
            return handler

        return register


def service_of(request: Request) -> Service:
    """The service that got a request."""
    return request.app.state.service  # type: ignore[no-any-return]


async def respond(request: Request, making: Coroutine[Any, Any, str | Response]) -> Response:
    """Answer with the JSON text or the response that `making` gives, or cancel it if the client leaves first."""
    body, leaving = asyncio.create_task(making), asyncio.create_task(_until_left(request))
    try:
        await asyncio.wait([body, leaving], return_when=asyncio.FIRST_COMPLETED)
        if body.done():
            made = body.result()
            return made if isinstance(made, Response) else Response(made, media_type="application/json")
        leaving.result()
        return Response(status_code=_CLIENT_LEFT)
    finally:
        body.cancel()
        leaving.cancel()


async def _until_left(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
