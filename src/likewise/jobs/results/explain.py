"""Split scores into named parts that add up to them."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from likewise.arrays import Array, row_of_each_entry
from likewise.corpus.vectors import HIDDEN, Vectors
from likewise.engine.rows import Hits
from likewise.fields.base import Overlap

PART = {"field": pl.String, "term": pl.String, "other_term": pl.String, "share": pl.Float64}
NO_REASONS = pl.Series("why", [], pl.List(pl.Struct(PART)))
REST = "(other words)"
# Past this many parts in one field, the small ones are added up as one.
_NAMED_PARTS = 25
_PAIRS_AT_ONCE = 1000


def explain(left: Vectors, right: Vectors, hits: Hits, right_mass: Array | None = None) -> pl.Series:
    """For each pair, its list of parts, largest first."""
    starts = range(0, max(len(hits.rows), 1), _PAIRS_AT_ONCE)
    batches = (hits.where(np.arange(start, min(start + _PAIRS_AT_ONCE, len(hits.rows)))) for start in starts)
    return pl.concat([as_lists(parts_of(left, right, batch, right_mass), len(batch.rows)) for batch in batches])


def parts_of(left: Vectors, right: Vectors, hits: Hits, right_mass: Array | None = None) -> pl.DataFrame:
    """A row for each part: the number of its `pair`, and the columns of PART."""
    parts = pl.concat(_products(left, right, hits))
    mass = np.maximum(left.rows.mass[hits.rows], (right.rows.mass if right_mass is None else right_mass)[hits.others])
    if right.rows.left_sparse is not None:  # a score that was clipped to 1 has its parts scaled down with it
        mass = np.maximum(mass, np.bincount(parts["pair"].to_numpy(), parts["share"].to_numpy(), len(mass)))
    parts = parts.with_columns(share=pl.col("share") / mass[parts["pair"].to_numpy()])
    named = pl.col("share").abs().rank("ordinal", descending=True).over("pair", "field") <= _NAMED_PARTS
    rest = parts.filter(~named).group_by("pair", "field", maintain_order=True).agg(pl.col("share").sum())
    rest = rest.with_columns(term=pl.lit(REST), other_term=pl.lit(REST))
    return pl.concat([parts.filter(named), rest.select(parts.columns)])


def as_lists(parts: pl.DataFrame, size: int) -> pl.Series:
    """Gather parts into one list for each of `size` pairs."""
    parts = parts.with_columns(pl.col("share").round(12)).filter(pl.col("share") != 0)
    parts = parts.sort("pair", pl.col("term").str.starts_with("(other "), -pl.col("share").abs(), maintain_order=True)
    lists = parts.group_by("pair", maintain_order=True).agg(why=pl.struct(pl.exclude("pair")))
    pairs = pl.DataFrame({"pair": np.arange(size)})
    return pairs.join(lists, on="pair", how="left", maintain_order="left")["why"].fill_null([])


def part_frame(
    pairs: Array, field: str, terms: pl.Series | str, others: pl.Series | str, shares: Array
) -> pl.DataFrame:
    """Parts of one field. A string stands for the same term in every part."""
    frame = pl.DataFrame({"pair": pairs.astype(np.int64), "share": shares})
    named = frame.with_columns(field=pl.lit(field), term=pl.lit(terms, pl.String), other_term=pl.lit(others, pl.String))
    return named.select("pair", *PART)


def _products(left: Vectors, right: Vectors, hits: Hits) -> Iterator[pl.DataFrame]:
    yield pl.DataFrame(schema={"pair": pl.Int64} | PART)
    shared = left.rows.on_left.sparse[hits.rows].multiply(right.rows.sparse[hits.others]).tocsr()
    pairs, spans = row_of_each_entry(shared), right.span_of(shared.indices)
    positions, hidden = (left.positions[hits.rows], right.positions[hits.others]), np.zeros(len(hits.rows))
    for number, (own, other) in enumerate(zip(left.spans, right.spans, strict=True)):
        if own.notes is None:  # a query that says nothing about this field
            continue
        here = spans == number
        sides = left.rows.dense[hits.rows, own.dense_columns], right.rows.dense[hits.others, other.dense_columns]
        dense = np.einsum("ij,ij->i", *sides, dtype=np.float64)
        if other.name == HIDDEN:
            hidden += dense + np.bincount(pairs[here], shared.data[here], len(hidden))
        else:
            columns = shared.indices[here] - other.columns.start
            overlap = Overlap(*positions, pairs[here], columns, shared.data[here], dense, (own.scale, other.scale))
            for parts in other.field.explain(own.notes, other.notes, overlap):
                yield part_frame(parts.pairs, other.name, *parts[1:])
    if hidden.any():
        yield part_frame(np.arange(len(hidden)), HIDDEN, HIDDEN, HIDDEN, hidden)
