from likewise import options as o
from likewise.api.serve import Served
from likewise.errors import LikewiseError
from likewise.server.messages import MOST_CHARACTERS, Names, Results, check_explained, request_model
from likewise.server.results import listed
from likewise.server.service import Router, Service

router = Router()


class SimilarRequest(request_model(o.Similar, to=o.To)):  # type: ignore[misc]
    """At least one `to` or `query`. `weight` is another name for `weights`."""

    weight: Names = []  # noqa: RUF012


@router.answers("GET POST", "/similar", Results)
def similar(service: Service, collection: Served, asked: SimilarRequest) -> str:
    """Find the items that are most like some items or texts. POST takes texts that are too long for an address."""
    if sum(map(len, asked.query)) > MOST_CHARACTERS:
        raise LikewiseError(f"The queries together are past the limit of {MOST_CHARACTERS:,} characters.")
    check_explained(asked, len(asked.to) + len(asked.query) + len(asked.unlike), "items and queries")
    options = asked.model_dump(exclude={"weight"}) | {"weights": asked.weights + asked.weight}
    return listed(collection, collection.similar(**options))
