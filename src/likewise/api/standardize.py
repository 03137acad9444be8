from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import polars as pl

from likewise import options as o
from likewise.api.base import Items, Table, with_index
from likewise.api.running import run_job
from likewise.api.signatures import public
from likewise.backends.memory import MemoryBackend
from likewise.backends.opening import joiner_of


@public
def standardize(self: Items[Table], **options: Unpack[o.Standardize]) -> Table:
    """Give each name one spelling.

    >>> Collection(["ACME Limited", "Acme Ltd", "Bolt", "Acme Ltd"]).standardize()["canonical"].to_list()
    ['Acme Ltd', 'Acme Ltd', 'Bolt', 'Acme Ltd']

    Returns: Every row of the source, with two more columns: group and canonical.
    Raises: `LikewiseError` if the collection was made with `merge_by`, or with `keep`.
    """
    from likewise.linkage.standardize.standardizer import renamed_columns

    added = pl.concat(run_job(_added_columns, [self], options))
    frame = self._backend.holding(None).records.frame
    renamed = renamed_columns(frame.columns)
    if self._rows is None:
        return with_index(self._table(frame.rename(renamed).hstack(added)), self._pandas_index)  # type: ignore[no-any-return]
    rows = self._rows if self._rows.ndim == 2 else self._rows.to_frame(frame.columns[-1])
    return rows.rename(columns=renamed).assign(**{own.name: own.to_numpy() for own in added})  # type: ignore[no-any-return]


def _added_columns(collections: Sequence[Items[Any]], options: Mapping[str, Any]) -> list[pl.DataFrame]:
    from likewise.linkage.standardize import standardizer

    backend, scale = collections[0]._backend.holding(None), collections[0]._scale_for(options)
    added = standardizer.standardize(
        backend.records,
        backend.settings,
        options.get("min_score"),
        options.get("canonical") or "commonest",
        lambda corpus, restrictions: joiner_of(MemoryBackend(corpus), restrictions, scale),
    )
    return [added]
