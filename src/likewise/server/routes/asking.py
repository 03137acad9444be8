"""Look-ups, similar items, search and comparisons."""

import json
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

import likewise
from likewise.api.serve import Served
from likewise.server import messages
from likewise.server.results import listed
from likewise.server.service import Service


def router(service: Service) -> APIRouter:
    """The routes."""
    api = APIRouter()

    @api.get("/items", response_model=messages.Items)
    async def items(request: Request, asked: Annotated[messages.ItemsRequest, Query()]) -> Response:
        """Look up items by id or title."""
        return await service.answer(
            request, lambda collection: listed(collection, collection.find(asked.q, k=asked.k, show=asked.show))
        )

    @api.get("/similar", response_model=messages.Results)
    async def similar(request: Request, asked: Annotated[messages.SimilarRequest, Query()]) -> Response:
        """Find the items that are most like some items or texts."""
        return await service.answer(
            request, lambda collection: listed(collection, collection.similar(**asked.keywords()))
        )

    @api.post("/similar", response_model=messages.Results)
    async def similar_to_long_texts(request: Request, asked: messages.SimilarRequest) -> Response:
        """The same, for texts too long for an address."""
        return await service.answer(
            request, lambda collection: listed(collection, collection.similar(**asked.keywords()))
        )

    @api.get("/search", response_model=messages.Results)
    async def search(request: Request, asked: Annotated[messages.SearchRequest, Query()]) -> Response:
        """Find the items that answer some words, by BM25."""
        return await service.answer(
            request, lambda collection: listed(collection, collection.search(**asked.model_dump()))
        )

    @api.post("/search", response_model=messages.Results)
    async def search_by_post(request: Request, asked: messages.SearchRequest) -> Response:
        """The same, with the request as JSON."""
        return await search(request, asked)

    @api.get("/compare", response_model=messages.Comparison)
    async def compare(request: Request, asked: Annotated[messages.CompareRequest, Query()]) -> Response:
        """How alike two texts are."""
        return await service.answer(request, lambda collection: _compare(collection, asked))

    @api.post("/compare", response_model=messages.Comparison)
    async def compare_long_texts(request: Request, asked: messages.CompareRequest) -> Response:
        """The same, for texts too long for an address."""
        return await service.answer(request, lambda collection: _compare(collection, asked))

    @api.post("/mark", response_model=messages.Marked)
    async def mark(request: Request, asked: messages.MarkRequest) -> Response:
        """Find the words in some texts that give the terms of some reasons."""
        return await service.answer(
            request, lambda c: json.dumps({"passages": [c.mark(p.text, p.terms) for p in asked.passages]})
        )

    return api


def _compare(collection: Served, asked: messages.CompareRequest) -> str:
    return str(likewise.compare_pairs([(asked.a, asked.b)], background=collection, why=asked.why).write_ndjson())


def screens(service: Service, collection: Served) -> list[str]:
    """These suit any collection."""
    return ["start", "explore"]
