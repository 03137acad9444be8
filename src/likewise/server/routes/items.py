"""The routes that look items up, filter them, and mark the words of their texts."""

import json
from dataclasses import asdict

from pydantic import BaseModel, Field

from likewise import options as o
from likewise.api.serve import Served
from likewise.records.facets import Facet, facet_of
from likewise.server.messages import Item, Name, Names, Request, Text, request_model
from likewise.server.results import listed
from likewise.server.service import Router, Service

router = Router()


class ItemsRequest(request_model(k=o.K, show=o.Show)):  # type: ignore[misc]
    """A look-up."""

    q: Name | None = Field(None, description="An id, or all or part of a title. Without it, the first items.")


class FilterRequest(request_model(where=o.Where, k=o.K, show=o.Show)):  # type: ignore[misc]
    """A filter. Without one, every item passes."""

    facet: Names = Field([], description="A column to describe, or several columns of tags to describe as one.")
    facet_contains: Name = Field("", description="List only the values that hold this text.")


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
    facet: Facet | None = Field(None, description="What the items that pass hold in the columns of `facet`.")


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
    answer = json.loads(listed(collection, table)) | {"count": count, "notices": notices}
    if asked.facet:
        passing = collection.records.filters.passing(asked.where or "")
        answer["facet"] = asdict(facet_of(collection.records, asked.facet, passing, asked.facet_contains))
    return json.dumps(answer)


@router.answers("POST", "/mark", Marked)
def mark(service: Service, collection: Served, asked: MarkRequest) -> str:
    """Find the words in some texts that give the terms which `why` has listed."""
    return json.dumps({"passages": [collection.mark(each.text, each.terms) for each in asked.passages]})
