"""The items that pass a filter."""

import json

from fastapi import APIRouter, Request, Response
from pydantic import Field

from likewise.api.serve import Served
from likewise.server import messages
from likewise.server.results import listed
from likewise.server.service import Service


class FilterRequest(messages.Request):
    """A filter. Without one, every item passes."""

    where: messages.Name | None = Field(None, description="A condition that the results must meet.")
    k: messages.Count = 10
    show: messages.Names = Field([], description="Columns to add.")


class Filtered(messages.Items):
    """The first items that pass, in the collection's order."""

    count: int = Field(description="How many pass in all.")
    notices: list[str] = Field(description="The tags and texts in the condition that no item has, with the near ones.")


def router(service: Service) -> APIRouter:
    """The routes."""
    api = APIRouter()

    @api.post("/filter", response_model=Filtered)
    async def filtered(request: Request, asked: FilterRequest) -> Response:
        """List and count the items that meet a condition."""
        return await service.answer(request, lambda collection: _filtered(collection, asked))

    return api


def _filtered(collection: Served, asked: FilterRequest) -> str:
    table, count, notices = collection.passing(asked.where or "", asked.k, asked.show)
    return json.dumps({**json.loads(listed(collection, table)), "count": count, "notices": notices})
