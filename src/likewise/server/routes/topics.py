from functools import partial
from importlib.util import find_spec
from typing import Any

from pydantic import BaseModel, Field

from likewise.api.serve import Served
from likewise.api.topics import topics_of
from likewise.combinations import check_combination
from likewise.errors import LikewiseError, missing_extra
from likewise.server import messages
from likewise.server.results import as_json, listed
from likewise.server.service import Router, Service
from likewise.topics.map_report import map_data
from likewise.topics.tables import TopicModel, count_asked

MOST_ITEMS = 50_000
_FEWEST_FOR_A_MAP = 20
_EXTRA = ("graspologic_native", "openTSNE")
_ADVICE = "Use the command `likewise topics`."
router = Router()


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


@router.answers("GET", "/topics", Division)
async def topics(service: Service, asked: TopicsRequest) -> str:
    """Divide the items into named topics."""
    check_combination("topics", asked.model_dump(), dict.fromkeys(TopicsRequest.model_fields))
    run, count = service.workers.run, count_asked(asked.topics)
    collection = await run(lambda: _checked(service.live.current(), asked.show))
    found = await _cached_topics(service, collection, count)
    if asked.summary:
        return await run(lambda: as_json({"results": found.summary().to_dicts()}, _ADVICE))
    return await run(lambda: listed(collection, found.listed(asked.show), ("topic", "name", "fit")))


@router.answers("GET", "/map", Map)
async def topic_map(service: Service, asked: MapRequest) -> str:
    """A place for each item, such that similar items lie close together."""
    run, count = service.workers.run, count_asked(asked.topics)
    collection = await run(lambda: _checked(service.live.current(), []))

    async def laid_out() -> str:
        found = await _cached_topics(service, collection, count)
        return await run(lambda: as_json(map_data(found.points(), found.summary()), _ADVICE), slow=True)

    return await service.kept.get(collection, ("map", count), laid_out)


async def _cached_topics(service: Service, collection: Served, count: int | str | None) -> TopicModel:
    find = partial(topics_of, collection, {"topics": count})
    return await service.kept.get(collection, ("topics", count), lambda: service.workers.run(find, slow=True))


def screens(service: Service, collection: Served) -> list[str]:
    """The page offers the map if there are enough items for one."""
    return ["map"] if _FEWEST_FOR_A_MAP <= len(collection) <= MOST_ITEMS and _has_extra() else []


def _has_extra() -> bool:
    return all(map(find_spec, _EXTRA))


def _checked(collection: Served, show: list[str]) -> Served:
    """The collection, if the request is within the limits. This is checked before any slow work."""
    if not _has_extra():
        raise missing_extra("topics", "Finding topics")
    if not len(collection):
        raise LikewiseError("There are no items.")
    if len(collection) > MOST_ITEMS:
        raise LikewiseError(f"The collection is past the service's limit of {MOST_ITEMS:,} items for topics. {_ADVICE}")
    for name in show:
        collection.records.column(name)
    return collection
