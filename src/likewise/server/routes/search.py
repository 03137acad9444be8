from pydantic import Field

from likewise import options as o
from likewise.api.serve import Served
from likewise.server.messages import Name, Results, request_model
from likewise.server.results import listed
from likewise.server.service import Router, Service

router = Router()


class SearchRequest(request_model(o.Search)):  # type: ignore[misc]
    """One query."""

    query: Name = Field(description=o.QUERY)


@router.answers("GET POST", "/search", Results)
def search(service: Service, collection: Served, asked: SearchRequest) -> str:
    """Find the items that answer some words, by BM25."""
    return listed(collection, collection.search(**asked.model_dump()))
