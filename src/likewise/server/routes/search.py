import json

from pydantic import BaseModel, Field

from likewise import options as o
from likewise.api.search import interpretation_of
from likewise.api.serve import Served
from likewise.server.messages import Item, Name, Result, request_model
from likewise.server.results import as_json, listed
from likewise.server.service import Router, Service

router = Router()


class SearchRequest(request_model(o.Search)):  # type: ignore[misc]
    """One query."""

    query: Name = Field(description=o.QUERY)


class Found(Result):
    """An item or a section, with its best place. Only documents have a heading and a page."""

    heading: str | None = None
    page: int | None = None
    snippet: str | None = None


class SearchResults(BaseModel):
    """Best first."""

    results: list[Found]
    corrections: dict[str, str] = Field(description="For each typing error, the word that was searched in its place.")
    unknown: list[str] = Field(description="The words that no item has.")
    named: list[Item] = Field(description="The items whose title or id is the query, whatever their rank.")
    filtered_out: list[Item] = Field(description="Such items that `where` leaves out.")


@router.answers("GET POST", "/search", SearchResults)
def search(service: Service, collection: Served, asked: SearchRequest) -> str:
    """Find the items that answer some words, by BM25."""
    found = listed(collection, collection.search(**asked.model_dump()), made=("heading", "page", "snippet"))
    read = interpretation_of(collection, asked.query, asked.where, asked.show, asked.k)
    named, filtered_out = (json.loads(listed(collection, own))["results"] for own in (read.named, read.filtered_out))
    more = {"corrections": read.corrections, "unknown": read.unknown, "named": named, "filtered_out": filtered_out}
    return as_json(json.loads(found) | more, "Lower k, or show fewer columns.")
