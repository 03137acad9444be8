"""Results as JSON."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from likewise import LikewiseError
from likewise.api.serve import Served
from likewise.server import messages
from likewise.values.frames import writable

MOST_ROWS = 100_000


def listed(collection: Served, table: pl.DataFrame, own: Sequence[str] = (), made: Sequence[str] = ()) -> str:
    """A table of items as JSON, with a `ref` for each, and tags as lists. `own` are columns that the job has made.

    So are `made`, for a job whose size `k` limits.
    """
    check_size(table.estimated_size(), "Show fewer columns." if own else "Lower k, or show fewer columns.")
    tagged = {name for field in collection.roles.fields if field.kind == "tags" for name in field.columns}
    for name in tagged.intersection(table.columns) - {"id", "title", "rank", "score", "why", *own, *made}:
        table = table.with_columns(pl.Series(name, collection.tags(table[name].to_list()), pl.List(pl.String)))
    if "ref" in table.columns:
        table = table.rename({"ref": "shown_ref"})
    refs = pl.Series("ref", [f"id:{each}" for each in table["id"].to_list()], pl.String)
    return f'{{"results":{writable(table).hstack([refs]).write_json()}}}'


def as_table(batches: Iterable[pl.DataFrame], is_explained: bool) -> str:
    """A table as JSON. It raises an error at the first batch that is past a limit."""
    most, kept, rows, size = messages.MOST_EXPLAINED if is_explained else MOST_ROWS, [], 0, 0.0
    for batch in batches:
        if (rows := rows + len(batch)) > most:
            raise LikewiseError(
                f"The answer is past the limit of {most:,} rows. Raise `--min-score`, or use the command."
            )
        check_size(size := size + batch.estimated_size(), "Show fewer columns.")
        kept.append(batch)
    return f'{{"results":{writable(pl.concat(kept)).write_json()}}}'


def as_json(answer: Any, advice: str) -> str:
    """JSON text, within the limit on answers."""
    text = json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
    check_size(len(text.encode()), advice)
    return text


def check_size(size: float, advice: str) -> None:
    """Refuse an answer of too many bytes."""
    if size > messages.ANSWER_BYTES:
        raise LikewiseError(f"The answer is past the limit of {messages.ANSWER_BYTES // 10**6} MB. {advice}")
