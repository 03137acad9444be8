from likewise import options as o
from likewise.api.serve import Served
from likewise.server.messages import Table, request_model
from likewise.server.results import as_table
from likewise.server.review_state import check_items
from likewise.server.service import Router, Service

router = Router()


class DuplicatesRequest(
    request_model(o.Duplicates, without=("histogram", "unique", "replace"), min_score=o.MinScore)  # type: ignore[misc]
):
    """The options of the command."""


@router.answers("GET POST", "/duplicates", Table, slow=True)
def duplicates(service: Service, collection: Served, asked: DuplicatesRequest) -> str:
    """List the pairs or groups of items that are duplicates. The model obeys the answers of the review."""
    check_items(collection)
    options = asked.model_dump(exclude_defaults=True)
    if service.reviews.other is None:
        options = service.reviews.with_answers(collection, options)
    return as_table(collection.duplicates(stream=True, **options), asked.why)
