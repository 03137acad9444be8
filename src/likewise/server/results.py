"""Tables of results as JSON."""

import polars as pl

from likewise import LikewiseError
from likewise.server import messages
from likewise.server.live import Served
from likewise.values.frames import writable


def listed(collection: Served, table: pl.DataFrame) -> str:
    """Tags come as lists, however the source spelled them."""
    if table.estimated_size() > messages.ANSWER_BYTES:
        raise LikewiseError(
            f"The answer is past the limit of {messages.ANSWER_BYTES // 10**6} MB. Lower k, or show fewer columns."
        )
    tagged = {name for field in collection.roles.fields if field.kind == "tags" for name in field.columns}
    for name in tagged.intersection(table.columns) - {"id", "title", "rank", "score", "why"}:
        table = table.with_columns(pl.Series(name, collection.tags(table[name].to_list()), pl.List(pl.String)))
    if "ref" in table.columns:
        table = table.rename({"ref": "shown_ref"})
    refs = pl.Series("ref", [f"id:{each}" for each in table["id"].to_list()], pl.String)
    return f'{{"results":{writable(table).hstack([refs]).write_json()}}}'
