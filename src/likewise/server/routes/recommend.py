import json
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl
from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from likewise.api.serve import Served
from likewise.io.read.uploads import Upload
from likewise.keywords import checked, declared, picked
from likewise.options import Ranking
from likewise.ranking.ranker import Steering
from likewise.recommender import lists
from likewise.recommender.join_report import account_of
from likewise.recommender.rating_matrix import RatingMatrix
from likewise.recommender.ratings import Ratings
from likewise.results.tables import Wanted
from likewise.server import messages
from likewise.server.guard import FILE_BYTES
from likewise.server.messages import MOST_EXPLAINED, Name, check_explained, request_model
from likewise.server.results import listed
from likewise.server.service import Router, Service, respond, service_of

MOST_RATINGS = 1000
# For a whole export. A row that fits several items gives a liking for each.
MOST_ROWS, MOST_LIKINGS, MOST_LISTED = 20_000, 40_000, 120
_RankingOptions: Any = request_model(Ranking)
router = Router()


class RecommendRequest(_RankingOptions):
    """One person's ratings."""

    ratings: dict[Name, float] = Field(min_length=1, max_length=MOST_RATINGS, description="By title, or else by id.")
    scale: tuple[float, float] = Field(description="The lowest and highest rating.")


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
    by_term: bool = Field(False, description="With `why`, split what the other rated items add by field and term.")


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
    namesake: Named | None = Field(description="An item with this title but of another year, if none is nearer.")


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
    """The page offers recommendations if the items have titles, by which people name them."""
    return ["for-you"] if collection.roles.title else []


@router.answers("POST", "/recommend", messages.Results)
def recommend(service: Service, collection: Served, asked: RecommendRequest) -> str:
    """Recommend items to one person, from content and from any ratings that the index has learned."""
    check_explained(asked, len(asked.ratings), "ratings")
    return listed(collection, collection.recommend(**asked.model_dump())[:, 1:])


@router.post("/ratings/join", response_model=Account, openapi_extra={"requestBody": _FILE})
async def join(request: Request, asked: Annotated[JoinRequest, Query()]) -> Response:
    """Find the items in one person's export, which is the body. It is read in memory, and not kept."""
    upload = Upload(await request.body(), f".{asked.format}", FILE_BYTES, MOST_ROWS)

    def work(collection: Served) -> str:
        records = collection.records
        account = account_of(upload, records, asked.on, asked.scale)

        def item(position: int) -> dict[str, Any]:
            year = records.finder.years[position]
            ref, title = f"id:{records.spelled_ids[position]}", records.name(position)
            return {"ref": ref, "title": title, "year": None if np.isnan(year) else int(year)}

        rated = [item(each.item) | {"liking": each.liking} for each in account.rated]
        unjoined = [
            each._asdict()
            | {
                "nearest": list(map(item, each.nearest)),
                "namesake": None if each.namesake is None else item(each.namesake),
            }
            for each in account.unjoined
        ]
        return json.dumps(account._asdict() | {"rated": rated, "unjoined": unjoined})

    return await respond(request, service_of(request).run(work, slow=True))


@router.answers("POST", "/ratings/recommend", Recommended)
async def recommend_joined(service: Service, asked: LikingsRequest) -> str:
    """Recommend items for the likings that /ratings/join gave, with any that the person has added."""

    def work(collection: Served) -> str:
        items = ("id:" + collection.records.spelled_ids).to_frame("ref").with_row_index("item")
        given = pl.DataFrame({"ref": list(asked.likings), "liking": list(asked.likings.values())})
        found = given.join(items, on="ref", how="left", maintain_order="left")
        gone, found = found.filter(pl.col("item").is_null())["ref"].to_list(), found.drop_nulls()
        users = np.zeros(len(found), np.int64)
        ratings = Ratings(
            pl.Series("user", ["you"]), users, found["item"].to_numpy(), found["liking"].to_numpy(), len(items)
        )
        audience = RatingMatrix(collection.corpus, ratings, collection.taste)
        options = checked(asked.model_dump(exclude={"likings", "by_term"}), declared(Ranking))
        table = lists.recommend(audience, [0], picked(Steering, options), picked(Wanted, options), asked.by_term)
        return json.dumps(json.loads(listed(collection, table[:, 1:])) | {"gone": gone})

    return await service.run(work, slow=asked.k * len(asked.likings) > MOST_EXPLAINED)
