"""The application: its routes, files and guards."""

import json
import mimetypes
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

import likewise
from likewise import AmbiguousItemError, Collection, ItemNotFoundError, LikewiseError
from likewise.api.serve import Served
from likewise.server import messages
from likewise.server.guard import Access, Guard
from likewise.server.live import LiveCollection
from likewise.server.offers import Offers
from likewise.server.pictures import checked_pictures
from likewise.server.routes import (
    also_liked,
    compare,
    duplicates,
    items,
    match,
    passages,
    recommend,
    review,
    search,
    similar,
    topics,
)
from likewise.server.service import Service, respond

_STATIC = Path(__file__).parent / "static"
_WEB = Path(likewise.__file__).parent / "web"  # shared with the reports
# On Windows, Python takes these from the registry, where other programs change them.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}
_ROUTES = (items, similar, search, compare, also_liked, recommend, duplicates, match, review, topics, passages)
_STATUS = {ItemNotFoundError: 404, AmbiguousItemError: 409}


def create_app(load: Callable[[], Collection[Any]], name: str, access: Access, offers: Offers | None = None) -> FastAPI:
    """Make the application. `load` is called at once, and again whenever the collection's saved index has changed."""
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    # FastAPI's documentation pages are off, because they load scripts from other hosts.
    app = FastAPI(title="likewise", version=version("likewise"), docs_url=None, redoc_url=None)
    live, offers = LiveCollection(load), offers or Offers()
    if offers.pictures is not None:
        offers = replace(offers, pictures=checked_pictures(live.current(), offers.pictures, bool(offers.show)))
    app.state.service = Service(live, name, access, offers)
    app.include_router(_api(app.state.service))
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/web", StaticFiles(directory=_WEB))
    app.add_exception_handler(LikewiseError, _refusal)
    app.add_exception_handler(RequestValidationError, _refusal)
    app.add_middleware(Guard, access=access, pictures=offers.pictures is not None)
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=("GET", "POST"),
            allow_headers=("authorization",),
        )

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the collection is loaded. It needs no token."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    return app


def _api(service: Service) -> APIRouter:
    problems: dict[Any, Any] = {status: {"model": messages.Problem} for status in (400, 401, 404, 409, 413, 422)}
    api = APIRouter(prefix="/api", responses=problems)

    @api.get("/collection", response_model=messages.Facts)
    async def collection(request: Request) -> Response:
        """The collection's size, columns and fields, and the screens that suit it."""
        return await respond(request, service.run(lambda collection: _facts(service, collection)))

    for routes in _ROUTES:
        api.include_router(routes.router)
    return api


def _facts(service: Service, collection: Served) -> str:
    weights, roles = collection.fields, collection.roles
    fields = [
        messages.FieldFacts(name=field.name, kind=field.kind, columns=list(field.columns), weight=weights[field.name])
        for field in roles.fields
        if field.name in weights
    ]
    screens = [name for each in _ROUTES if hasattr(each, "screens") for name in each.screens(service, collection)]
    facts = messages.Facts(
        name=service.name,
        items=len(collection),
        title=roles.title,
        columns=collection.columns,
        fields=fields,
        screens=["start", "explore", *screens],
        show=list(service.offers.show),
        pictures=service.offers.pictures,
    )
    return facts.model_dump_json()


def _refusal(request: Request, error: Exception) -> Response:
    status, detail = _STATUS.get(type(error), 400), str(error)  # type: ignore[arg-type]
    if isinstance(error, RequestValidationError):
        status, detail = 422, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()[:5])
    return Response(json.dumps({"detail": detail}), status, media_type="application/json")
