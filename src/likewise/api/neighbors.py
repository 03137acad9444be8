from collections.abc import Iterator
from typing import Any, Literal, Unpack, overload

from likewise import options as o
from likewise.api.base import Items, Table, columns_read
from likewise.api.signatures import public
from likewise.backends.opening import joiner_of
from likewise.keywords import picked
from likewise.pairs.restrictions import Restrictions
from likewise.results.tables import Wanted


@overload
def neighbors(self: Items[Table], k: o.K = 10, *, stream: Literal[False] = ..., **_: Unpack[o.Neighbors]) -> Table: ...
@overload
def neighbors(
    self: Items[Table], k: o.K = 10, *, stream: Literal[True], **_: Unpack[o.Neighbors]
) -> Iterator[Table]: ...
@public
def neighbors(self: Items[Table], k: o.K = 10, *, stream: o.Stream = False, **options: Unpack[o.Neighbors]) -> Any:
    """Find the k nearest items of every item.

    >>> Collection(["storm at sea", "desert road", "calm sea"]).neighbors(k=1)["id", "other_id"].rows()
    [(0, 2), (2, 0)]

    Returns: A table in source order: id, rank, other_id, score. With `stream`, an iterator of its parts.
    Raises: `LikewiseError` if an option names an unknown column, or if the result would be too large.
    """
    from likewise.similarity import neighbors as job

    wanted, where = picked(Wanted, options, k=k), options.get("where")
    backend = self._backend.holding(columns_read(options), where)
    joiner = joiner_of(backend, picked(Restrictions, options), self._scale_for(options))
    return self._tables(job.neighbors(joiner, where, wanted), stream)
