"""Split scores into named parts that add up to them."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from likewise.arrays import Array, row_of_each_entry
from likewise.corpus.vectors import HIDDEN, Vectors
from likewise.engine.rows import Hits
from likewise.fields.base import Overlap
from likewise.parallel import in_order

PART = {"field": pl.String, "term": pl.String, "other_term": pl.String, "share": pl.Float64}
NO_REASONS = pl.Series("why", [], pl.List(pl.Struct(PART)))
REST = "(other words)"
# Past this many parts in one field, the small ones are added up as one.
_NAMED_PARTS = 25
_PAIRS_AT_ONCE, _ENTRIES_AT_ONCE = 20_000, 1_000_000


def explain(left: Vectors, right: Vectors, hits: Hits, threads: int | None = 1) -> pl.Series:
    """For each pair, its list of parts, largest first."""
    rows = right.rows
    entries = (rows.sparse.nnz + rows.dense.size) // max(len(rows), 1) + 1
    step = min(_PAIRS_AT_ONCE, _ENTRIES_AT_ONCE // entries + 1)
    batches = [Hits(*(own[at : at + step] for own in hits)) for at in range(0, max(len(hits.rows), 1), step)]
    return pl.concat(in_order(lambda some: as_lists(parts_of(left, right, some), len(some.rows)), batches, threads))


def parts_of(left: Vectors, right: Vectors, hits: Hits, right_mass: Array | None = None) -> pl.DataFrame:
    """A row for each part: the number of its `pair`, and the columns of PART."""
    fields = [pl.concat(own) for own in _products(left, right, hits)]
    mass = np.maximum(left.rows.mass[hits.rows], (right.rows.mass if right_mass is None else right_mass)[hits.others])
    if right.rows.left_sparse is not None:  # a score that was clipped to 1 has its parts scaled down with it
        parts = pl.concat(fields)
        mass = np.maximum(mass, np.bincount(parts["pair"].to_numpy(), parts["share"].to_numpy(), len(mass)))
    named, rests = [], []
    for parts in fields:
        pairs = parts["pair"].to_numpy()
        shares = parts["share"].to_numpy() / mass[pairs]
        parts = parts.with_columns(share=shares)
        if len(crowded := np.flatnonzero(np.bincount(pairs)[pairs] > _NAMED_PARTS)):
            order = crowded[_largest_first(pairs[crowded], shares[crowded])]
            is_small = np.zeros(len(pairs), bool)
            is_small[order] = Hits(pairs[order], order, order).ranks() > _NAMED_PARTS
            owners, sums = np.unique(pairs[crowded]), np.bincount(pairs[is_small], shares[is_small])
            rests.append(part_frame(owners, parts["field"][0], REST, REST, sums[owners]))
            parts = parts.filter(~is_small)
        named.append(parts)
    return pl.concat(named + rests)


def summed_by_term(parts: pl.DataFrame) -> pl.DataFrame:
    """One part for each pair, field and `other_term`. Its `term` is that of the largest part in the sum."""
    groups = parts.group_by("pair", "field", "other_term", maintain_order=True)
    share = pl.col("share")
    return groups.agg(pl.col("term").get(share.abs().arg_max()), share.sum()).select("pair", *PART)


def _largest_first(groups: Array, shares: Array) -> Array:
    """The order by group, and then by falling size. It is stable."""
    return np.argsort(groups - 1j * np.abs(shares), kind="stable")  # complex numbers sort by both their parts


def as_lists(parts: pl.DataFrame, size: int) -> pl.Series:
    """Gather parts into one list for each of `size` pairs."""
    parts = parts.with_columns(pl.col("share").round(12)).filter(pl.col("share") != 0)
    is_rest = parts["term"].str.starts_with("(other ").fill_null(False).to_numpy()
    parts = parts[_largest_first(2 * parts["pair"].to_numpy() + is_rest, parts["share"].to_numpy())].set_sorted("pair")
    lists = parts.group_by("pair", maintain_order=True).agg(why=pl.struct(pl.exclude("pair")))
    if len(lists) == size:
        return lists["why"]
    pairs = pl.DataFrame({"pair": np.arange(size)})
    return pairs.join(lists, on="pair", how="left", maintain_order="left")["why"].fill_null([])


def part_frame(
    pairs: Array, field: str, terms: pl.Series | str, others: pl.Series | str, shares: Array
) -> pl.DataFrame:
    """Parts of one field. A string stands for the same term in every part."""
    frame = pl.DataFrame({"pair": pairs.astype(np.int64), "share": shares})
    named = frame.with_columns(field=pl.lit(field), term=pl.lit(terms, pl.String), other_term=pl.lit(others, pl.String))
    return named.select("pair", *PART)


def _products(left: Vectors, right: Vectors, hits: Hits) -> Iterator[list[pl.DataFrame]]:
    """The parts of the pairs' products, for each field."""
    none = pl.DataFrame(schema={"pair": pl.Int64} | PART)
    yield [none]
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
            found = other.field.explain(own.notes, other.notes, overlap)
            yield [none, *(part_frame(parts.pairs, other.name, *parts[1:]) for parts in found)]
    if hidden.any():
        yield [part_frame(np.arange(len(hidden)), HIDDEN, HIDDEN, HIDDEN, hidden)]
