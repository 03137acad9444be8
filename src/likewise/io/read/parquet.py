"""Read Parquet."""

from collections.abc import Iterator

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.streams import Content

_BATCH_ROWS = 100_000


def read(content: Content) -> Iterator[pl.DataFrame]:
    """The table, in batches."""
    opened = content.opened
    try:
        rows = pl.scan_parquet(opened.path or opened.stream.read(), glob=False, hive_partitioning=False)
        for start in range(0, max(rows.select(pl.len()).collect().item(), 1), _BATCH_ROWS):
            yield rows.slice(start, _BATCH_ROWS).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise LikewiseError(f"{opened.name} is not a sound Parquet file: {str(error).splitlines()[0]}") from None
