"""A field's cells, with its columns joined into one."""

import polars as pl

from likewise.records.roles import Field
from likewise.values.frames import as_text
from likewise.values.tags import tag_lists


def cells_of(frame: pl.DataFrame, field: Field) -> pl.Series:
    """Lists for a tags field, and text for any other."""
    columns = [frame[name] for name in field.columns]
    if field.kind == "tags":
        return pl.select(pl.concat_list([pl.lit(tag_lists(column)) for column in columns])).to_series()
    texts = [column.list.join("\n") if column.dtype == pl.List(pl.String) else as_text(column) for column in columns]
    if len(texts) == 1:
        return texts[0]
    return pl.select(pl.concat_str(map(pl.lit, texts), separator="\n", ignore_nulls=True)).to_series()
