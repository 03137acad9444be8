from typing import Annotated, Any

from pydantic import Field

from likewise import options as o
from likewise.api.serve import Served
from likewise.errors import LikewiseError
from likewise.keywords import declared
from likewise.server.messages import Name, Table, Text, request_model
from likewise.server.results import MOST_ROWS, as_table
from likewise.server.review_state import check_items
from likewise.server.service import Router, Service

MOST_SENT, MOST_COLUMNS = 1000, 100
_Row = Annotated[dict[Name, float | int | bool | Text | None], Field(max_length=MOST_COLUMNS)]
_Rows = Annotated[list[Text] | list[_Row], Field(min_length=1, max_length=MOST_SENT)]
router = Router()


class MatchRequest(request_model(o.Match, without=("histogram", *declared(o.Approximate)))):  # type: ignore[misc]
    """The options of the command."""


class MatchRowsRequest(MatchRequest):
    """The options of the command, and the other table."""

    right: _Rows | None = Field(None, description="The rows to choose from. Default: the table of --match.")


@router.answers("GET", "/match", Table, slow=True)
def match(service: Service, collection: Served, asked: MatchRequest) -> str:
    """Find the matching row of the service's other table for each item. The model obeys the answers of the review."""
    if (other := service.reviews.other) is None:
        raise LikewiseError("POST the rows to choose from as 'right', or start the service with --match OTHER.")
    check_items(collection, other)
    return _matched(
        collection, other, service.reviews.with_answers(collection, asked.model_dump(exclude_defaults=True))
    )


@router.answers("POST", "/match", Table, slow=True)
def match_rows(service: Service, collection: Served, asked: MatchRowsRequest) -> str:
    """The same, or among the rows of the request."""
    if not (rows := asked.right):
        return match(service, collection, asked)
    if len({name for row in rows if isinstance(row, dict) for name in row}) > MOST_COLUMNS:
        raise LikewiseError(f"The rows together are past the limit of {MOST_COLUMNS} columns.")
    check_items(collection)
    # Plain texts are values of the one column that the service was told to compare.
    is_column = isinstance(rows[0], str) and len(collection.corpus.settings.fields) == len(collection.roles.texts) == 1
    other = {collection.roles.texts[0]: rows} if is_column else rows
    return _matched(collection, other, asked.model_dump(exclude={"right"}, exclude_defaults=True))


def _matched(collection: Served, other: Any, options: dict[str, Any]) -> str:
    if options.get("k", 1) > 1 and options["k"] * len(collection) > MOST_ROWS:
        raise LikewiseError(f"k times the number of items is past the limit of {MOST_ROWS:,}. Lower k.")
    return as_table([collection.match(other, **options)], options.get("why", False))
