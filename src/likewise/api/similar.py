from typing import Unpack

from likewise import options as o
from likewise.api.base import Items, Table
from likewise.api.signatures import public
from likewise.keywords import as_tuple, picked
from likewise.ranking.ranker import Steering
from likewise.results.tables import Wanted
from likewise.similarity import similar as job


@public
def similar(self: Items[Table], to: o.To = (), **options: Unpack[o.Similar]) -> Table:
    """Find the items that are most like some items or texts.

    >>> films.similar(query="a shark attacks swimmers", where="year < 1990", k=1)["title"].to_list()
    ['Jaws']

    Returns: A table, best first: rank, id, score.
    Raises: `ItemNotFoundError` if a name fits no item, and `AmbiguousItemError` if it fits several.
    """
    seeds = as_tuple(to), as_tuple(options.get("query")), as_tuple(options.get("unlike"))
    return self._table(job.similar(self._backend.corpus, *seeds, picked(Steering, options), picked(Wanted, options)))
