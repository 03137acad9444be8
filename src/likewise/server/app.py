"""The application that serves a collection: its routes, and the facts that the page starts from."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response

from likewise import Collection
from likewise.api.reviewing import Reviewed
from likewise.api.serve import Served
from likewise.server import messages
from likewise.server.base_app import PROBLEMS, add_page, guarded_app
from likewise.server.guard import Access
from likewise.server.live import LiveCollection
from likewise.server.offers import Offers
from likewise.server.pictures import checked_pictures
from likewise.server.review_state import check_items
from likewise.server.reviewing import Reviewing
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
from likewise.server.workers import Workers

_ROUTES = (items, similar, search, compare, also_liked, recommend, duplicates, match, review, topics, passages)


def create_app(load: Callable[[], Collection[Any]], name: str, access: Access, offers: Offers | None = None) -> FastAPI:
    """Make the application. `load` is called at once, and again whenever the collection's saved index has changed."""
    live, offers = LiveCollection(load), offers or Offers()
    if offers.pictures is not None:
        offers = replace(offers, pictures=checked_pictures(live.current(), offers.pictures, bool(offers.show)))
    app = guarded_app(access, pictures=offers.pictures is not None)
    service = app.state.service = Service(live, name, access, offers)
    state = service.reviews
    app.state.reviewing = Reviewing(
        lambda: state.reviewed(live.current()), access, service.workers, state.file, offers.command
    )
    app.include_router(_api(service))
    add_page(app, "", "index.html")
    return app


def create_review_app(reviewed: Reviewed, access: Access) -> FastAPI:
    """An application with only the routes of a review."""
    check_items(*reviewed.review.sides)
    app = guarded_app(access)
    app.state.reviewing = Reviewing(lambda: reviewed, access, Workers())
    app.include_router(review.router, prefix="/api")
    return app


def _api(service: Service) -> APIRouter:
    api = APIRouter(prefix="/api", responses=PROBLEMS)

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
