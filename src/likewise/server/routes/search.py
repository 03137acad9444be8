from pydantic import BaseModel, Field

from likewise import options as o
from likewise.api.serve import Served
from likewise.server.messages import Name, Result, request_model
from likewise.server.results import listed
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


@router.answers("GET POST", "/search", SearchResults)
def search(service: Service, collection: Served, asked: SearchRequest) -> str:
    """Find the items that answer some words, by BM25."""
    return listed(collection, collection.search(**asked.model_dump()), made=("heading", "page", "snippet"))
