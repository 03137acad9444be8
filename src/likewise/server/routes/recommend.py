"""Recommendations."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, create_model

from likewise import LikewiseError
from likewise.api.serve import Served
from likewise.io.read.uploads import Upload
from likewise.keywords import checked, declared, picked
from likewise.options import Ranking
from likewise.ranking.ranker import Steering
from likewise.recommend import recommender
from likewise.recommend.join_report import account_of
from likewise.recommend.rating_matrix import Audience
from likewise.recommend.ratings import Ratings
from likewise.results.tables import Wanted
from likewise.server import messages
from likewise.server.guard import RATINGS_BYTES
from likewise.server.messages import MOST_EXPLAINED, Count, Name, Names, option_field
from likewise.server.results import listed
from likewise.server.service import Service

MOST_RATINGS = 1000
# For a whole export. A row that fits several items gives a liking for each.
MOST_ROWS, MOST_LIKINGS, MOST_LISTED = 20_000, 40_000, 120
_RANKING: dict[str, Any] = {name: option_field(option) for name, option in declared(Ranking).items()}
_RankingOptions: Any = create_model("RankingOptions", __base__=messages.Request, **_RANKING)


class RecommendRequest(_RankingOptions):
    """One person's ratings."""

    ratings: dict[Name, float] = Field(min_length=1, max_length=MOST_RATINGS, description="By title, or else by id.")
    scale: tuple[float, float] = Field(description="The lowest and highest rating.")

    def keywords(self) -> Any:
        """The request as keywords of `Collection.recommend`."""
        if self.why and self.k * len(self.ratings) > MOST_EXPLAINED:
            raise LikewiseError(
                f"With why, k times the number of ratings is past the limit of {MOST_EXPLAINED:,}. Lower k."
            )
        return self.model_dump()


class AlsoLikedRequest(messages.Request):
    """At least one `to`."""

    to: Names = Field([], description="An item, by id or title.")
    k: Count = 10
    where: Name | None = Field(None, description="A condition that the results must meet.")
    show: Names = Field([], description="Columns to add.")


class JoinRequest(messages.Request):
    """How to read the file in the body."""

    format: Literal["csv", "tsv", "txt"] = Field("csv", description="A zip archive is known by its content.")
    on: Name | None = Field(None, description="The columns that join ratings to items: RATINGS_COL=COL.")
    scale: Name | None = Field(None, description="The lowest and highest rating: LOW-HIGH.")


class LikingsRequest(_RankingOptions):
    """One person's ratings, already joined."""

    likings: dict[Name, Annotated[float, Field(ge=-1, le=1)]] = Field(
        min_length=1, max_length=MOST_LIKINGS, description="By ref, from -1 to 1. With 0, the item is only left out."
    )
    k: int = Field(10, ge=1, le=MOST_LISTED)


class Named(BaseModel):
    """An item."""

    ref: str
    title: str
    year: int | None


class Rated(Named):
    """An item that a row has joined."""

    liking: float


class Unjoined(BaseModel):
    """A row that is not used, and the items that it may mean."""

    name: str
    liking: float
    nearest: list[Named]
    ambiguous: bool = Field(description="All of them fit.")
    by: str | None = Field(description="The nearest item's author or director, if only that differs.")


class Account(BaseModel):
    """What became of a file's rows. `rows` is the sum of `joined`, `ambiguous` and `missed`."""

    rows: int
    joined: int
    ambiguous: int
    missed: int
    how: str
    doubtful: bool = Field(description="So few rows joined that `recommend` would refuse the file.")
    scale: tuple[float, float] | None
    rated: list[Rated]
    unjoined: list[Unjoined]


class Recommended(messages.Results):
    """Best first."""

    gone: list[str] = Field(description="The refs that name no item.")


_FILE = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


def screens(service: Service, collection: Served) -> list[str]:
    """People name what they liked by its title."""
    return ["for-you"] if collection.roles.title else []


def router(service: Service) -> APIRouter:
    """The routes."""
    api = APIRouter()

    @api.get("/also-liked", response_model=messages.Results)
    async def also_liked(request: Request, asked: Annotated[AlsoLikedRequest, Query()]) -> Response:
        """Find what the people who liked some items also liked. The index must have learned ratings."""
        return await service.answer(
            request, lambda collection: listed(collection, collection.also_liked(**asked.model_dump()))
        )

    @api.post("/recommend", response_model=messages.Results)
    async def recommend(request: Request, asked: RecommendRequest) -> Response:
        """Recommend items to one person, from content and from any ratings that the index has learned."""
        return await service.answer(
            request, lambda collection: listed(collection, collection.recommend(**asked.keywords())[:, 1:])
        )

    @api.post("/ratings/join", response_model=Account, openapi_extra={"requestBody": _FILE})
    async def join(request: Request, asked: Annotated[JoinRequest, Query()]) -> Response:
        """Find the items in one person's export, which is the body. It is read in memory, and not kept."""
        upload = Upload(await request.body(), f".{asked.format}", RATINGS_BYTES, MOST_ROWS)
        return await service.answer(
            request,
            lambda collection: json.dumps(_joined(collection, upload, asked.on, asked.scale)),
            slow=True,
        )

    @api.post("/ratings/recommend", response_model=Recommended)
    async def recommend_joined(request: Request, asked: LikingsRequest) -> Response:
        """Recommend items for the likings that /ratings/join gave, with any that the person has added."""

        def work(collection: Served) -> str:
            table, gone = _recommended(collection, asked.likings, asked.model_dump(exclude={"likings"}))
            return json.dumps(json.loads(listed(collection, table)) | {"gone": gone})

        return await service.answer(request, work, slow=asked.k * len(asked.likings) > MOST_EXPLAINED)

    return api


def _joined(collection: Served, upload: Upload, on: str | None, scale: str | None) -> dict[str, Any]:
    """The fields of an `Account`, with each item as its ref, title and year."""
    records = collection.records
    account = account_of(upload, records, on, scale)

    def item(position: int) -> dict[str, Any]:
        year = records.finder.years[position]
        ref, title = f"id:{records.spelled_ids[position]}", records.name(position)
        return {"ref": ref, "title": title, "year": None if np.isnan(year) else int(year)}

    return account._asdict() | {
        "rated": [item(each.item) | {"liking": each.liking} for each in account.rated],
        "unjoined": [each._asdict() | {"nearest": list(map(item, each.nearest))} for each in account.unjoined],
    }


def _recommended(
    collection: Served, likings: Mapping[str, float], options: Mapping[str, Any]
) -> tuple[pl.DataFrame, list[str]]:
    """The list for some likings by ref, and the refs that name no item now. `options` are those of `Ranking`."""
    corpus, options = collection.corpus, checked(options, declared(Ranking))
    items = ("id:" + corpus.records.spelled_ids).to_frame("ref").with_row_index("item")
    given = pl.DataFrame({"ref": list(likings), "liking": list(likings.values())})
    found = given.join(items, on="ref", how="left", maintain_order="left")
    gone, found = found.filter(pl.col("item").is_null())["ref"].to_list(), found.drop_nulls()
    ratings = Ratings(
        pl.Series("user", ["you"]), np.zeros(len(found), np.int64), found["item"].to_numpy(), found["liking"].to_numpy()
    )
    audience = Audience(corpus, ratings, collection.taste)
    return recommender.recommend(audience, [0], picked(Steering, options), picked(Wanted, options))[:, 1:], gone
