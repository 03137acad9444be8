from pydantic import BaseModel

import likewise
from likewise.api.serve import Served
from likewise.server.messages import Part, Request, Text
from likewise.server.service import Router, Service

router = Router()


class CompareRequest(Request):
    """Two texts. Their words are weighted by the collection's frequencies."""

    a: Text
    b: Text
    why: bool = False


class Comparison(BaseModel):
    """The score of two texts."""

    score: float
    why: list[Part] | None = None


@router.answers("GET POST", "/compare", Comparison)
def compare(service: Service, collection: Served, asked: CompareRequest) -> str:
    """Score two texts. POST takes texts that are too long for an address."""
    return str(likewise.compare_pairs([(asked.a, asked.b)], background=collection, why=asked.why).write_ndjson())
