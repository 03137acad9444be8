"""Split scores into named parts that add up to them."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from likewise.arrays import Array, row_of_each_entry, scale_rows, sparse_rows
from likewise.corpus.vectors import HIDDEN, Spread, Vectors, field_of
from likewise.engine.rows import Hits

PART = {"field": pl.String, "term": pl.String, "other_term": pl.String, "share": pl.Float64}
NO_REASONS = pl.Series("why", [], pl.List(pl.Struct(PART)))
REST, MEANING = "(other words)", "(meaning)"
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
    pairs, fields = row_of_each_entry(shared), field_of(right.parts, shared.indices)
    hidden = np.zeros(len(hits.rows))
    for number, (own, other) in enumerate(zip(left.parts, right.parts, strict=True)):
        here = fields == number
        sides = left.rows.dense[hits.rows, own.dense_columns], right.rows.dense[hits.others, other.dense_columns]
        sums = np.einsum("ij,ij->i", *sides, dtype=np.float64)
        if other.name == HIDDEN:
            hidden += sums + np.bincount(pairs[here], shared.data[here], len(hidden))
        elif sides[1].shape[1]:
            yield part_frame(np.arange(len(sums)), other.name, MEANING, MEANING, sums)
        if own.spread and other.spread:
            yield _word_pairs(other.name, own.spread, other.spread, hits)
        elif other.labels is not None:
            terms = other.labels.gather(shared.indices[here] - other.columns.start)
            yield part_frame(pairs[here], other.name, terms, terms, shared.data[here])
        elif own.cells is not None and other.cells is not None:
            sums = np.bincount(pairs[here], shared.data[here], len(hits.rows)).astype(np.float64)
            cells = own.cells.gather(hits.rows), other.cells.gather(hits.others)
            yield part_frame(np.arange(len(sums)), other.name, *cells, sums)
    if hidden.any():
        yield part_frame(np.arange(len(hidden)), HIDDEN, HIDDEN, HIDDEN, hidden)


def _word_pairs(field: str, own: Spread, other: Spread, hits: Hits) -> pl.DataFrame:
    """xᵀSy is a sum over pairs of words. Giving each pair of items its own columns finds them all in one product."""
    weights = own.weights[hits.rows], other.weights[hits.others]
    spreads = [
        scale_rows(matrix[side.indices], side.data)
        for side, matrix in zip(weights, (own.left, other.right), strict=True)
    ]
    pairs = [row_of_each_entry(side).astype(np.int64) for side in weights]
    keys = [pair[row_of_each_entry(spread)] << 32 | spread.indices for pair, spread in zip(pairs, spreads, strict=True)]
    used, columns = np.unique(np.concatenate(keys), return_inverse=True)
    left, right = (
        sparse_rows(spread.data, own_columns, spread.indptr, len(used))
        for spread, own_columns in zip(spreads, np.split(columns, [len(keys[0])]), strict=True)
    )
    found = (left @ right.T).tocoo()
    words = own.words.gather(weights[0].indices[found.row]), other.words.gather(weights[1].indices[found.col])
    return part_frame(pairs[0][found.row], field, *words, found.data)
