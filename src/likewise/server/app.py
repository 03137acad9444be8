"""The routes."""

import json
import mimetypes
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import anyio
import polars as pl
from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

import likewise
from likewise import AmbiguousItemError, ItemNotFoundError, LikewiseError
from likewise.server import messages
from likewise.server.guard import Access, Guard
from likewise.server.live import LiveCollection, Served
from likewise.values.frames import writable

_STATIC = Path(__file__).parent / "static"
_WEB = Path(likewise.__file__).parent / "web"  # shared with the reports
# On Windows, Python takes these from the registry, where other programs change them.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}
# Requests beyond these wait. More threads would only fight over the GIL, and take memory.
_WORKERS = 4
_STATUS = {ItemNotFoundError: 404, AmbiguousItemError: 409}


def create_app(load: Callable[[], Served], name: str, access: Access) -> FastAPI:
    """`load` is called now, and again whenever the collection's saved index has changed."""
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    # FastAPI's own pages for the description load scripts from other hosts.
    app = FastAPI(title="likewise", version=version("likewise"), docs_url=None, redoc_url=None)
    app.include_router(_api(LiveCollection(load), name))
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/web", StaticFiles(directory=_WEB))
    app.add_exception_handler(LikewiseError, _refusal)
    app.add_exception_handler(RequestValidationError, _refusal)
    app.add_middleware(Guard, access=access)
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


def _api(live: LiveCollection, name: str) -> APIRouter:
    problems: dict[Any, Any] = {status: {"model": messages.Problem} for status in (400, 401, 404, 409, 413, 422)}
    api, workers = APIRouter(prefix="/api", responses=problems), anyio.CapacityLimiter(_WORKERS)

    async def answer(work: Callable[..., str], *arguments: Any) -> Response:
        body = await anyio.to_thread.run_sync(lambda: work(live.current(), *arguments), limiter=workers)
        return Response(body, media_type="application/json")

    @api.get("/collection", response_model=messages.Facts)
    async def collection() -> Response:
        """The collection's size, columns and fields."""
        return await answer(_facts, name)

    @api.get("/items", response_model=messages.Items)
    async def items(asked: Annotated[messages.ItemsRequest, Query()]) -> Response:
        """Look up items by id or title."""
        return await answer(
            lambda collection: _listed(collection, collection.find(asked.q, k=asked.k, show=asked.show))
        )

    @api.get("/similar", response_model=messages.Results)
    async def similar(asked: Annotated[messages.SimilarRequest, Query()]) -> Response:
        """Find the items that are most like some items or texts."""
        return await answer(lambda collection: _listed(collection, collection.similar(**asked.keywords())))

    @api.post("/similar", response_model=messages.Results)
    async def similar_to_long_texts(asked: messages.SimilarRequest) -> Response:
        """The same, for texts too long for an address."""
        return await answer(lambda collection: _listed(collection, collection.similar(**asked.keywords())))

    @api.get("/search", response_model=messages.Results)
    async def search(asked: Annotated[messages.SearchRequest, Query()]) -> Response:
        """Find the items that answer some words, by BM25."""
        return await answer(lambda collection: _listed(collection, collection.search(**asked.model_dump())))

    @api.post("/search", response_model=messages.Results)
    async def search_by_post(asked: messages.SearchRequest) -> Response:
        """The same, with the request as JSON."""
        return await search(asked)

    @api.get("/also-liked", response_model=messages.Results)
    async def also_liked(asked: Annotated[messages.AlsoLikedRequest, Query()]) -> Response:
        """Find what the people who liked some items also liked. The index must have learned ratings."""
        return await answer(lambda collection: _listed(collection, collection.also_liked(**asked.model_dump())))

    @api.post("/recommend", response_model=messages.Results)
    async def recommend(asked: messages.RecommendRequest) -> Response:
        """Recommend items to one person, from content and from any ratings that the index has learned."""
        return await answer(lambda collection: _listed(collection, collection.recommend(**asked.keywords())[:, 1:]))

    @api.get("/compare", response_model=messages.Comparison)
    async def compare(asked: Annotated[messages.CompareRequest, Query()]) -> Response:
        """How alike two texts are."""
        return await answer(_compare, asked)

    @api.post("/compare", response_model=messages.Comparison)
    async def compare_long_texts(asked: messages.CompareRequest) -> Response:
        """The same, for texts too long for an address."""
        return await answer(_compare, asked)

    @api.post("/mark", response_model=messages.Marked)
    async def mark(asked: messages.MarkRequest) -> Response:
        """Find the words in some texts that give the terms of some reasons."""
        return await answer(lambda c: json.dumps({"passages": [c.mark(p.text, p.terms) for p in asked.passages]}))

    return api


def _facts(collection: Served, name: str) -> str:
    weights, roles = collection.fields, collection.roles
    fields = [
        messages.FieldFacts(name=field.name, kind=field.kind, columns=list(field.columns), weight=weights[field.name])
        for field in roles.fields
        if field.name in weights
    ]
    facts = messages.Facts(
        name=name, items=len(collection), title=roles.title, columns=collection.columns, fields=fields
    )
    return facts.model_dump_json()


def _listed(collection: Served, table: pl.DataFrame) -> str:
    """Tags come as lists, however the source spelled them."""
    if table.estimated_size() > messages.ANSWER_BYTES:
        raise LikewiseError(
            f"The answer is past the limit of {messages.ANSWER_BYTES // 10**6} MB. Lower k, or show fewer columns."
        )
    tagged = {name for field in collection.roles.fields if field.kind == "tags" for name in field.columns}
    for name in tagged.intersection(table.columns) - {"id", "title", "rank", "score", "why"}:
        table = table.with_columns(pl.Series(name, collection.tags(table[name].to_list()), pl.List(pl.String)))
    if "ref" in table.columns:
        table = table.rename({"ref": "shown_ref"})
    refs = pl.Series("ref", [f"id:{each}" for each in table["id"].to_list()], pl.String)
    return f'{{"results":{writable(table).hstack([refs]).write_json()}}}'


def _compare(collection: Served, asked: messages.CompareRequest) -> str:
    return str(likewise.compare_pairs([(asked.a, asked.b)], background=collection, why=asked.why).write_ndjson())


def _refusal(request: Request, error: Exception) -> Response:
    status, detail = _STATUS.get(type(error), 400), str(error)  # type: ignore[arg-type]
    if isinstance(error, RequestValidationError):
        status, detail = 422, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()[:5])
    return Response(json.dumps({"detail": detail}), status, media_type="application/json")
