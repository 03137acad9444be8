from collections.abc import Mapping
from typing import Unpack

from likewise import options as o
from likewise.api.base import Items, Table
from likewise.api.signatures import public
from likewise.keywords import as_tuple, picked
from likewise.notices import silenced
from likewise.ranking.ranker import Steering
from likewise.results.tables import Wanted
from likewise.values.frames import as_text


@public
def recommend(self: Items[Table], ratings: o.Ratings, **options: Unpack[o.Recommend]) -> Table:
    """Recommend items to each person in the ratings.

    One person's ratings are blended with the model that `learn` has kept, if there is one.

    >>> films.recommend({"Alien": 5, "Toy Story": 1}, scale=(1, 5), k=1)["title"].to_list()
    ['Aliens']

    Returns: A table: user, rank, id, score.
    Raises: `LikewiseError` if too few of the ratings fit an item, or if a `user` is not among them.
    """
    from likewise.recommender import lists as job
    from likewise.recommender.ratings import Rated, read_rows

    if (frame := self._backend.records.frame).width == 1 and self._saved is None and not isinstance(ratings, Mapping):
        with silenced():
            ratings = rows = read_rows(ratings, picked(Rated, options)).frame
        if any((as_text(own) == frame.columns[0]).any() for own in rows):  # a plain list, whose first line is an item
            with silenced():
                items = type(self)({"item": [*frame.columns, *frame.to_series()]})  # type: ignore[call-arg]
            items._pandas, self = self._pandas, items
    audience = self._ratings_cache.audience(self._backend, ratings, options)
    read = audience.ratings
    users = list(dict.fromkeys(map(read.user_named, as_tuple(options.get("user"))))) or range(len(read.users))
    return self._table(job.recommend(audience, users, picked(Steering, options), picked(Wanted, options)))
