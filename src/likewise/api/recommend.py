from typing import Unpack

from likewise import options as o
from likewise.api.base import Items, Table
from likewise.api.signatures import public
from likewise.keywords import as_tuple, picked
from likewise.ranking.ranker import Steering
from likewise.results.tables import Wanted


@public
def recommend(self: Items[Table], ratings: o.Ratings, **options: Unpack[o.Recommend]) -> Table:
    """Recommend items to each person in the ratings.

    One person's ratings are blended with the model that `learn` has kept, if there is one.

    >>> films.recommend({"Alien": 5, "Toy Story": 1}, scale=(1, 5), k=1)["title"].to_list()
    ['Aliens']

    Returns: A table: user, rank, id, score.
    Raises: `LikewiseError` if too few of the ratings fit an item, or if a `user` is not among them.
    """
    from likewise.recommend import recommender as job

    audience = self._ratings_cache.audience(self._backend, ratings, options.get("on"), options.get("scale"))
    read = audience.ratings
    users = list(dict.fromkeys(map(read.user_named, as_tuple(options.get("user"))))) or range(len(read.users))
    return self._table(job.recommend(audience, users, picked(Steering, options), picked(Wanted, options)))
