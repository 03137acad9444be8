"""Decide between pairs with equal scores, such as namesakes, by the other columns that both tables have."""

from dataclasses import replace

import numpy as np
import polars as pl

from likewise.arrays import Array, sparse_rows, starts_of
from likewise.corpus.two_tables import shared_columns
from likewise.engine.rescoring import score_pairs
from likewise.engine.rows import Hits, Rows
from likewise.records.records import Records
from likewise.values.frames import as_text

_PER_COLUMN = 64
_CHARACTERS = 300  # of each cell, for its words


class Agreement:
    """Rows are numbered through both tables, the left first."""

    def __init__(self, left: Records, right: Records) -> None:
        columns = [
            pl.concat([as_text(left.frame[own]), as_text(right.frame[other])]).str.to_lowercase()
            for own, other in shared_columns(left, right)
        ]
        self._codes = [column.rank("dense").to_numpy() for column in columns]
        self._words = _word_sets(columns) if columns else None

    def __call__(self, hits: Hits) -> Array:
        """A whole number for each pair. An equal cell counts for more than all the words that the cells share."""
        points = np.zeros(len(hits.rows), np.int64)
        for codes in self._codes:
            points += _PER_COLUMN * (codes[hits.rows] == codes[hits.others])
        if self._words is not None:
            overlap = score_pairs(self._words, self._words, hits.rows, hits.others)
            points += (overlap * (_PER_COLUMN - 1)).astype(np.int64)
        return points


def _word_sets(columns: list[pl.Series]) -> Rows:
    """Two of these rows score the number of words that they share, over the larger number of words."""
    text = pl.concat_str([pl.lit(column.str.head(_CHARACTERS).fill_null("")) for column in columns], separator=" ")
    words = pl.select(text.str.extract_all(r"\w+").list.unique().list.sort()).to_series()
    counts = words.list.len().to_numpy().astype(np.int64)
    codes = words.explode().drop_nulls().rank("dense").to_numpy().astype(np.int64)
    matrix = sparse_rows(np.ones(len(codes)), codes, starts_of(counts), int(codes.max(initial=0)) + 1)
    return replace(Rows.of(matrix), mass=np.maximum(counts, 1.0))
