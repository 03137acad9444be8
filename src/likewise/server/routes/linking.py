"""Duplicates and matches as tables. `reviewing.py` adds these routes to its own."""

from collections.abc import Iterable
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, create_model

from likewise import LikewiseError
from likewise.api.serve import Served
from likewise.keywords import declared
from likewise.options import Duplicates, Match
from likewise.server import messages
from likewise.server.results import check_size
from likewise.server.review_state import ReviewState, check_items
from likewise.server.service import Service
from likewise.values.frames import writable

MOST_ROWS, MOST_EXPLAINED_ROWS = 100_000, messages.MOST_EXPLAINED
MOST_SENT, MOST_COLUMNS = 1000, 100
_ADVICE = "Raise `--min-score`, or use the command."
_SHARED = ("show", "why", "same", "different", "within")


def _options(name: str, declaring: Any, own: Iterable[str]) -> Any:
    options = declared(declaring)
    fields: dict[str, Any] = {each: messages.option_field(options[each]) for each in (*_SHARED, *own)}
    fields["min_score"] = messages.option_field(declared(Match)["min_score"])
    fields["review"] = messages.Count | None, Field(None, description=options["review"].description)
    return create_model(name, __base__=messages.Request, **fields)


DuplicatesRequest = _options("DuplicatesRequest", Duplicates, ("groups", "keep"))
MatchRequest = _options("MatchRequest", Match, ("k", "one_to_one"))
_Row = Annotated[dict[messages.Name, float | int | bool | messages.Text | None], Field(max_length=MOST_COLUMNS)]
_Rows = Annotated[list[messages.Text] | list[_Row], Field(min_length=1, max_length=MOST_SENT)]


class MatchRowsRequest(MatchRequest):  # type: ignore[misc, valid-type]
    """The same, with the other table in the request."""

    right: _Rows | None = Field(None, description="The rows to choose from. Default: the table of --match.")


class Table(BaseModel):
    """The rows that Python gives."""

    results: list[dict[str, Any]]


def router(service: Service, state: ReviewState) -> APIRouter:
    """The routes. Where they decide, they obey the service's answers."""
    api = APIRouter()

    def with_answers(collection: Served, options: dict[str, Any]) -> dict[str, Any]:
        if not state.file or "min_score" in options or "k" in options:
            return options
        review = state.review(collection)
        decisions = state.decisions(review)
        pairs = zip(*(side.tolist() for side in decisions), strict=True)
        rows = [(*review.ids((row, other)), "yes" if same else "no") for row, other, same in pairs]
        return options | {"decisions": rows} if rows else options

    def duplicates_of(collection: Served, options: dict[str, Any]) -> str:
        check_items(collection)
        options = with_answers(collection, options) if state.other is None else options
        return _as_json(collection.duplicates(stream=True, **options), options)

    def matches_of(collection: Served, options: dict[str, Any]) -> str:
        right = options.pop("right", None)
        if right is None and state.other is None:
            raise LikewiseError("POST the rows to choose from as 'right', or start the service with --match OTHER.")
        if right and len({name for row in right if isinstance(row, dict) for name in row}) > MOST_COLUMNS:
            raise LikewiseError(f"The rows together are past the limit of {MOST_COLUMNS} columns.")
        check_items(collection, None if right else state.other)
        if options.get("k", 1) > 1 and options["k"] * len(collection) > MOST_ROWS:
            raise LikewiseError(f"k times the number of items is past the limit of {MOST_ROWS:,}. Lower k.")
        options = options if right else with_answers(collection, options)
        other: Any = right or state.other
        fields = collection.corpus.settings.fields
        if right and isinstance(right[0], str) and len(fields) == len(collection.roles.texts) == 1:
            other = {collection.roles.texts[0]: right}  # the one column that the service was told to compare
        return _as_json([collection.match(other, **options)], options)

    async def answer(request: Request, job: Any, asked: BaseModel) -> Response:
        options = asked.model_dump(exclude_defaults=True)
        return await service.answer(request, lambda collection: job(collection, options), slow=True)

    @api.get("/duplicates", response_model=Table)
    async def duplicates(request: Request, asked: Annotated[DuplicatesRequest, Query()]) -> Response:  # type: ignore[valid-type]
        """List the pairs or groups of items that are duplicates."""
        return await answer(request, duplicates_of, asked)

    @api.post("/duplicates", response_model=Table)
    async def duplicates_by_post(request: Request, asked: DuplicatesRequest) -> Response:  # type: ignore[valid-type]
        """The same, with the request as JSON."""
        return await answer(request, duplicates_of, asked)

    @api.get("/match", response_model=Table)
    async def match(request: Request, asked: Annotated[MatchRequest, Query()]) -> Response:  # type: ignore[valid-type]
        """Find the matching row of the service's other table for each item."""
        return await answer(request, matches_of, asked)

    @api.post("/match", response_model=Table)
    async def match_rows(request: Request, asked: MatchRowsRequest) -> Response:
        """The same, or among the rows of the request."""
        return await answer(request, matches_of, asked)

    return api


def _as_json(batches: Iterable[pl.DataFrame], options: dict[str, Any]) -> str:
    """It stops at the first batch that is past a limit."""
    most, kept, rows, size = MOST_EXPLAINED_ROWS if options.get("why") else MOST_ROWS, [], 0, 0.0
    for batch in batches:
        if (rows := rows + len(batch)) > most:
            raise LikewiseError(f"The answer is past the limit of {most:,} rows. {_ADVICE}")
        check_size(size := size + batch.estimated_size(), "Show fewer columns.")
        kept.append(batch)
    return f'{{"results":{writable(pl.concat(kept)).write_json()}}}'
