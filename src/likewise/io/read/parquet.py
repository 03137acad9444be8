"""Read Parquet."""

from collections.abc import Iterator

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.arrow_types import plain_types, with_class_names
from likewise.io.read.streams import Content
from likewise.values import limits

_BATCH_ROWS = 100_000


def read(content: Content) -> Iterator[pl.DataFrame]:
    """The table, in batches."""
    opened = content.opened
    try:
        source = opened.path or opened.stream.read()
        metadata = pl.read_parquet_metadata(source)
        rows = pl.scan_parquet(source, glob=False, hive_partitioning=False)
        packed, size = len(source) if isinstance(source, bytes) else source.stat().st_size, 0
        for start in range(0, max(rows.select(pl.len()).collect().item(), 1), _BATCH_ROWS):
            batch = rows.slice(start, _BATCH_ROWS).collect()
            limits.check_repeated(opened.name, size := size + int(batch.estimated_size()), packed)
            yield with_class_names(plain_types(batch), metadata)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise LikewiseError(f"{opened.name} is not a sound Parquet file: {str(error).splitlines()[0]}") from None
