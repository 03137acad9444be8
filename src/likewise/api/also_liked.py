from typing import Unpack

from likewise import options as o
from likewise.api.base import Items, Table
from likewise.api.signatures import public
from likewise.errors import LikewiseError
from likewise.keywords import as_tuple, picked
from likewise.results.tables import Wanted


@public
def also_liked(self: Items[Table], to: o.To = (), **options: Unpack[o.AlsoLiked]) -> Table:
    """Find what the people who liked some items also liked.

    Returns: A table, best first: rank, id, score.
    Raises: `LikewiseError` if `learn` has not been called, and `ItemNotFoundError` if a name fits no item.
    """
    from likewise.recommender import also_liked as job

    corpus = self._backend.corpus
    if (taste := self._ratings_cache.taste(self._backend, corpus)) is None:
        raise LikewiseError("This collection has learned no ratings. Use learn, or `likewise index learn`.")
    return self._table(job.also_liked(corpus, taste, as_tuple(to), options.get("where"), picked(Wanted, options)))
