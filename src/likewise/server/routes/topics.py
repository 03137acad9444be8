"""Topics, and their map."""

from importlib.util import find_spec
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from likewise.api.serve import Served
from likewise.api.topics import topics_of
from likewise.errors import LikewiseError, missing_extra
from likewise.server import messages
from likewise.server.results import as_json, listed
from likewise.server.service import Service, respond
from likewise.topics.map_report import map_data
from likewise.topics.tables import Topics, count_asked

MOST_ITEMS = 50_000
_FEWEST_FOR_A_MAP = 20
_EXTRA = ("graspologic_native", "openTSNE")
_ADVICE = "Use the command `likewise topics`."


class MapRequest(messages.Request):
    """How finely to divide the items."""

    topics: messages.Name | None = Field(None, description="How many topics, or coarser or finer.")


class TopicsRequest(MapRequest):
    """How finely to divide the items, and what to list."""

    summary: bool = Field(False, description="Give a row for each topic, with its most typical items.")
    show: messages.Names = Field([], description="Columns to add.")


class Member(messages.Item):
    """An item's topic. Outliers have topic 0."""

    topic: int
    name: str
    fit: float


class Topic(BaseModel):
    """A row of the summary."""

    topic: int
    size: int
    name: str
    items: list[str]


class Division(BaseModel):
    """The items in source order, or the topics by falling size."""

    results: list[Member] | list[Topic]


class Map(BaseModel):
    """Two tables, each as a list for each column. Places go from 0 to 10,000."""

    points: dict[str, list[Any]] = Field(description="id, title, text, topic, fit, x and y.")
    topics: dict[str, list[Any]] = Field(description="topic, name, size, colour, and x, y and radius for its label.")


def router(service: Service) -> APIRouter:
    """The routes. They share the topics of each count."""
    api, run = APIRouter(), service.workers.run

    async def found(collection: Served, count: int | str | None) -> Topics:
        return await service.kept.get(
            collection, ("topics", count), lambda: run(lambda: topics_of(collection, {"topics": count}), slow=True)
        )

    async def divided(asked: TopicsRequest) -> str:
        count, collection = count_asked(asked.topics), await run(lambda: _checked(service.live.current(), asked.show))
        topics = await found(collection, count)
        if asked.summary:
            return await run(lambda: as_json({"results": topics.summary().to_dicts()}, _ADVICE))
        return await run(lambda: listed(collection, topics.listed(asked.show), ("topic", "name", "fit")))

    async def mapped(asked: MapRequest) -> str:
        count, collection = count_asked(asked.topics), await run(lambda: _checked(service.live.current(), []))

        async def laid_out() -> str:
            topics = await found(collection, count)
            return await run(lambda: as_json(map_data(topics.points(), topics.summary()), _ADVICE), slow=True)

        return await service.kept.get(collection, ("map", count), laid_out)

    @api.get("/topics", response_model=Division)
    async def topics(request: Request, asked: Annotated[TopicsRequest, Query()]) -> Response:
        """Divide the items into named topics."""
        return await respond(request, divided(asked))

    @api.get("/map", response_model=Map)
    async def topic_map(request: Request, asked: Annotated[MapRequest, Query()]) -> Response:
        """A place for each item, such that similar items lie close together."""
        return await respond(request, mapped(asked))

    return api


def screens(service: Service, collection: Served) -> list[str]:
    """A map of very few items would say nothing."""
    return ["map"] if _FEWEST_FOR_A_MAP <= len(collection) <= MOST_ITEMS and _has_extra() else []


def _has_extra() -> bool:
    return all(map(find_spec, _EXTRA))


def _checked(collection: Served, show: list[str]) -> Served:
    """Refuse before any slow work."""
    if not _has_extra():
        raise missing_extra("topics", "Finding topics")
    if not len(collection):
        raise LikewiseError("There are no items.")
    if len(collection) > MOST_ITEMS:
        raise LikewiseError(f"The collection is past the service's limit of {MOST_ITEMS:,} items for topics. {_ADVICE}")
    for name in show:
        collection.records.column(name)
    return collection
