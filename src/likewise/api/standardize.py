from typing import Unpack

from likewise import options as o
from likewise.api.base import Items, Table, with_index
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
    from likewise.linkage.standardize import standardizer as job

    backend, scale = self._backend.holding(None), self._scale_for(options)
    added = job.standardize(
        backend.records,
        backend.settings,
        options.get("min_score"),
        options.get("canonical") or "commonest",
        lambda corpus, restrictions: joiner_of(MemoryBackend(corpus), restrictions, scale),
    )
    frame, renamed = backend.records.frame, job.renamed_columns(backend.records.frame.columns)
    if self._rows is None:
        return with_index(self._table(frame.rename(renamed).hstack(added)), self._pandas_index)  # type: ignore[no-any-return]
    rows = self._rows if self._rows.ndim == 2 else self._rows.to_frame(frame.columns[-1])
    return rows.rename(columns=renamed).assign(**{own.name: own.to_numpy() for own in added})  # type: ignore[no-any-return]
