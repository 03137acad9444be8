from typing import Unpack

from likewise import options as o
from likewise.api.base import Items, Table
from likewise.api.signatures import public
from likewise.keywords import as_tuple
from likewise.similarity import weights as job


@public
def weights(self: Items[Table], wide: o.Wide = None, **options: Unpack[o.Weights]) -> Table:
    """List each term's weight in each item.

    >>> Collection(["sea storm storm"]).weights(k=1)["term"].to_list()
    ['storm']

    Returns: A table: id, term, count, tf, idf, weight, unit. With `wide`: a row for each term, a column for each item.
    Raises: `LikewiseError` if no field has terms, or if the grid of `wide` would be too large.
    """
    return self._table(job.weights(self._backend.corpus, wide, as_tuple(options.get("show")), options.get("k")))
