"""Soft cosine, xᵀSy / √(xᵀSx · yᵀSy), valid by construction: S = BBᵀ, so it is the cosine of xB and yB.

A word's row of B has 1 for its own stem and cosine ** exponent for the stem of each near word, at unit length.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Sparse, reciprocal, scale_rows, sparse_rows, squared_lengths, starts_of, unit_rows
from likewise.corpus.vectors import Block, Spread
from likewise.fields.lexicon import Lexicon, places_in
from likewise.parallel import in_order
from likewise.text.counts import Counts, numbered
from likewise.text.languages import stems

_ROWS_PER_TASK = 2000


@dataclass(frozen=True)
class SoftWords:
    """`keys` names B's columns: the sorted stems of the collection's words and of their near words."""

    lexicon: Lexicon
    keys: pl.Series

    @classmethod
    def fit(cls, lexicon: Lexicon, anchors: pl.Series) -> SoftWords:
        """`anchors` are the near words of the collection's words."""
        return cls(lexicon, pl.concat([lexicon.keys, stems(anchors, lexicon.language)]).unique().sort())

    def spread(self, words: pl.Series, near: pl.DataFrame) -> Sparse:
        """The rows of B. Stems that are not among the keys get further columns."""
        lists = words.to_frame("word").join(near, on="word", how="left", maintain_order="left").with_row_index("row")
        pairs = lists.explode("near", "cosine").drop_nulls("near")
        names, numbers = numbered(pl.concat([words, pairs["near"]]))
        keys, key_numbers = numbered(stems(names, self.lexicon.language))
        columns, new = places_in(self.keys, keys)
        values = np.concatenate([np.ones(len(words)), pairs["cosine"].to_numpy() ** self.lexicon.settings.word_rule[1]])
        rows = np.concatenate([np.arange(len(words)), pairs["row"].to_numpy()])
        width = len(self.keys) + len(new)
        # Of the near words with one stem, the nearest counts. It comes first, and the word itself before all.
        cells, firsts = np.unique(rows * width + columns[key_numbers[numbers]], return_index=True)
        rows, columns = np.divmod(cells, max(width, 1))
        return unit_rows(
            sparse_rows(values[firsts], columns, starts_of(np.bincount(rows, minlength=len(words))), width)
        )

    def block(self, counts: Counts, near: pl.DataFrame) -> Block:
        """The rows of xB at unit length."""
        weights, spread = self.lexicon.weigh_unmerged(counts), self.spread(counts.terms, near)

        def product(start: int) -> tuple[Sparse, Sparse]:
            own = weights[start : start + _ROWS_PER_TASK]
            rows = own @ spread
            rows.sort_indices()
            factors = reciprocal(np.sqrt(squared_lengths(rows)))
            return scale_rows(own, factors), scale_rows(rows, factors)

        starts = range(0, max(len(counts), 1), _ROWS_PER_TASK)
        parts = list(in_order(product, starts, self.lexicon.settings.threads))
        scaled, rows = (sparse.vstack(side, format="csr") for side in zip(*parts, strict=True))
        return Block(rows, np.diff(rows.indptr) > 0, spread=Spread(counts.terms, scaled, spread, spread))
