"""The routes that look items up, filter them, and mark the words of their texts."""

import json

from pydantic import BaseModel, Field

from likewise import options as o
from likewise.api.serve import Served
from likewise.server.messages import Item, Name, Request, Text, request_model
from likewise.server.results import listed
from likewise.server.service import Router, Service

router = Router()


class ItemsRequest(request_model(k=o.K, show=o.Show)):  # type: ignore[misc]
    """A look-up."""

    q: Name | None = Field(None, description="An id, or all or part of a title. Without it, the first items.")


class FilterRequest(request_model(where=o.Where, k=o.K, show=o.Show)):  # type: ignore[misc]
    """A filter. Without one, every item passes."""


class Passage(Request):
    """A text, and the terms to mark in it."""

    text: Text
    terms: list[Name] = Field(max_length=500)


class MarkRequest(Request):
    """Texts to mark."""

    passages: list[Passage] = Field(max_length=200)


class Items(BaseModel):
    """Exact matches come first."""

    results: list[Item]


class Filtered(Items):
    """The first items that pass, in the collection's order."""

    count: int = Field(description="How many pass in all.")
    notices: list[str] = Field(description="The tags and texts in the condition that no item has, with the near ones.")


class Marked(BaseModel):
    """Each text in pieces. Every second piece, from the second, is a matching word."""

    passages: list[list[str]]


@router.answers("GET", "/items", Items)
def items(service: Service, collection: Served, asked: ItemsRequest) -> str:
    """Look up items by id or title."""
    return listed(collection, collection.find(asked.q, k=asked.k, show=asked.show))


@router.answers("POST", "/filter", Filtered)
def filtered(service: Service, collection: Served, asked: FilterRequest) -> str:
    """List and count the items that meet a condition."""
    table, count, notices = collection.passing(asked.where or "", asked.k, asked.show)
    return json.dumps(json.loads(listed(collection, table)) | {"count": count, "notices": notices})


@router.answers("POST", "/mark", Marked)
def mark(service: Service, collection: Served, asked: MarkRequest) -> str:
    """Find the words in some texts that give the terms which `why` has listed."""
    return json.dumps({"passages": [collection.mark(each.text, each.terms) for each in asked.passages]})
