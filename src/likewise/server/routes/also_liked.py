from likewise import options as o
from likewise.api.serve import Served
from likewise.server.messages import Results, request_model
from likewise.server.results import listed
from likewise.server.service import Router, Service

router = Router()


class AlsoLikedRequest(request_model(o.AlsoLiked, to=o.To)):  # type: ignore[misc]
    """At least one `to`."""


@router.answers("GET", "/also-liked", Results)
def also_liked(service: Service, collection: Served, asked: AlsoLikedRequest) -> str:
    """Find what the people who liked some items also liked. The index must have learned ratings."""
    return listed(collection, collection.also_liked(**asked.model_dump()))
