"""Find the rows that are copies of others: the same values, or some of them with the other cells left empty."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.linkage.model.evidence import SURE, Pairs

# Each pattern of empty cells takes a pass over the table, so only the commonest are tried.
_PATTERNS = 64


def first_alike(columns: Iterable[Array | pl.Series]) -> Array:
    """For each row, the first row with the same values in these columns."""
    frame = pl.DataFrame({str(at): own for at, own in enumerate(columns)})
    firsts = frame.with_row_index().select(pl.col("index").first().over(frame.columns))
    return np.asarray(firsts.to_series().to_numpy(), np.int64)


def first_in(order: Array, columns: Iterable[Array]) -> Array:
    """As `first_alike`, if the rows are taken in this order."""
    firsts = np.empty(len(order), np.int64)
    firsts[order] = order[first_alike(column[order] for column in columns)]
    return firsts


def partial_copies(codes: Array) -> Pairs:
    """Among distinct rows, the pairs of a row with empty cells (code 0) and a row that has all its values and more.

    The filled columns must tell the table's rows apart. If fuller rows share those values with each other, then some
    pairs are there by chance. No pairs are given unless nine in ten are beyond that.
    """
    filled = codes > 0
    patterns = first_alike(filled)
    sizes = np.bincount(patterns[filled.any(axis=0) & ~filled.all(axis=0)])
    found = [Pairs(patterns[:0], patterns[:0])]
    for pattern in np.argsort(-sizes, kind="stable")[: min(_PATTERNS, np.count_nonzero(sizes))]:
        columns, partial = filled[:, pattern], np.flatnonzero(patterns == pattern)
        fuller = np.flatnonzero(filled[columns].all(axis=0) & (patterns != pattern))
        firsts = first_alike(codes[np.ix_(columns, np.concatenate([fuller, partial]))])
        of_fuller, of_partial = np.split(firsts, [len(fuller)])
        is_copy = of_partial < len(fuller)
        clashes = len(fuller) - len(np.unique(of_fuller))
        by_chance = len(partial) * (2 * clashes + 1) / max(len(fuller), 1)
        if by_chance <= (1 - SURE) * is_copy.sum():
            found.append(Pairs(partial[is_copy], fuller[of_partial[is_copy]]))
    return Pairs.joined(*found)
