"""Recommendations."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, create_model

from likewise import LikewiseError
from likewise.keywords import declared
from likewise.options import Ranking
from likewise.server import messages
from likewise.server.messages import MOST_EXPLAINED, Count, Name, Names, option_field
from likewise.server.results import listed
from likewise.server.service import Service

MOST_RATINGS = 1000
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

    return api
