"""Soft cosine, xᵀSy / √(xᵀSx · yᵀSy). Here S = BBᵀ, so it is the plain cosine of xB and yB.

A word's row of B has 1 for its own stem and cosine ** exponent for the stem of each near word, at unit length.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import (
    Array,
    Sparse,
    reciprocal,
    row_of_each_entry,
    scale_rows,
    sparse_rows,
    squared_lengths,
    starts_of,
    unit_rows,
)
from likewise.embeddings.near_words import NearWords
from likewise.engine.rows import Rows, all_scores
from likewise.fields.base import Encoded, Overlap, Parts
from likewise.fields.features import NEAR_WORDS, Features, Thesaurus
from likewise.fields.lexicon import places_in
from likewise.fields.pretrained import MAPPING, SAMPLE, PretrainedField
from likewise.fields.terms import TermStatistics
from likewise.notices import counted, log
from likewise.parallel import in_order
from likewise.text.counts import Counts, numbered
from likewise.text.languages import stems

_ROWS_PER_TASK = 2000


@dataclass(frozen=True)
class SoftStatistics(TermStatistics):
    """`keys` names B's columns: the sorted stems of the collection's words and of their near words."""

    keys: pl.Series


class WordNotes(NamedTuple):
    """An item's vector is its row of `weights` times `left` or `right`, by its side of the product."""

    words: pl.Series
    weights: Sparse
    left: Sparse
    right: Sparse


class SoftField(PretrainedField):
    """Words also match their near words."""

    stores = (Counts, Thesaurus)
    other_source = ", or `--vectors` with fastText's .vec file for that language"

    def source_identity(self) -> str:
        return self.shared.tool(NearWords).identity or MAPPING

    def complete(self, features: Features, known: Features | None) -> Features:
        """Look up the words that are not known yet."""
        words = features[Counts].terms.unique().sort()
        words = words.filter(~words.str.contains(" ", literal=True))
        table, made_by = Thesaurus(NEAR_WORDS.to_frame(), None) if known is None else known[Thesaurus]
        table = table.filter(pl.col("word").is_in(words.implode()))
        if len(missing := words.filter(~words.is_in(table["word"].implode()))):
            made_by = self.checked_identity(known)
            table = pl.concat([table, self.shared.tool(NearWords).of(missing.to_list())])
            if self.settings.vectors is None:
                counts = features[Counts]
                rows = counts.matrix[:: len(counts) // SAMPLE + 1].tolil().rows
                self.warn_if_foreign(self.shared.tool(NearWords).model, [counts.terms[row].to_list() for row in rows])
        if known is None and (lacking := table["near"].null_count()):
            total = counted(len(table), "word")
            log.warning("%s of %s had no vector, and match only themselves.", f"{lacking:,}", total)
        return Features(*features, Thesaurus(table, made_by))

    def gather(self, features: Features) -> tuple[Any, Features]:
        own = features[Thesaurus].table.join(features[Counts].terms.to_frame("word"), on="word", how="semi")
        return (super().gather(features)[0], own["near"].explode().drop_nulls().unique()), features

    def combine(self, summaries: Sequence[Any]) -> TermStatistics:
        words = super().combine([summary for summary, _ in summaries])
        near = pl.concat([near for _, near in summaries]).unique()
        keys = pl.concat([words.lexicon.keys, stems(near, self.language)]).unique().sort()
        return SoftStatistics(words.richness, len(keys), 0, 6 * words.entries, words.lexicon, keys)

    def encode(self, statistics: Any, features: Features) -> Encoded:
        counts = features[Counts]
        weights, links = statistics.lexicon.weigh_unmerged(counts), self._links(statistics, counts.terms, features)

        def product(start: int) -> tuple[Sparse, Sparse]:
            own = weights[start : start + _ROWS_PER_TASK]
            rows = own @ links
            rows.sort_indices()
            factors = reciprocal(np.sqrt(squared_lengths(rows)))
            return scale_rows(own, factors), scale_rows(rows, factors)

        parts = list(in_order(product, range(0, max(len(counts), 1), _ROWS_PER_TASK), self.settings.threads))
        scaled, rows = (sparse.vstack(side, format="csr") for side in zip(*parts, strict=True))
        return Encoded(rows, np.diff(rows.indptr) > 0, WordNotes(counts.terms, scaled, links, links))

    def _links(self, statistics: SoftStatistics, words: pl.Series, features: Features) -> Sparse:
        """The rows of B for some words. Stems that are not among the keys get further columns."""
        lists = words.to_frame("word").join(features[Thesaurus].table, on="word", how="left", maintain_order="left")
        pairs = lists.with_row_index("row").explode("near", "cosine").drop_nulls("near")
        names, numbers = numbered(pl.concat([words, pairs["near"]]))
        keys, key_numbers = numbered(stems(names, self.language))
        columns, new = places_in(statistics.keys, keys)
        values = np.concatenate([np.ones(len(words)), pairs["cosine"].to_numpy() ** self.settings.word_rule[1]])
        rows = np.concatenate([np.arange(len(words)), pairs["row"].to_numpy()])
        width = statistics.width + len(new)
        # Of the near words with one stem, the nearest counts. It comes first, and the word itself before all.
        cells, firsts = np.unique(rows * width + columns[key_numbers[numbers]], return_index=True)
        rows, columns = np.divmod(cells, max(width, 1))
        starts = starts_of(np.bincount(rows, minlength=len(words)))
        return unit_rows(sparse_rows(values[firsts], columns, starts, width))

    def explain(self, own: Any, other: Any, overlap: Overlap) -> Iterator[Parts]:
        """xᵀSy is a sum over pairs of words. With its own columns for each pair of items, one product finds all."""
        weights = own.weights[overlap.rows] * overlap.scales[0], other.weights[overlap.others] * overlap.scales[1]
        links = own.left[weights[0].indices], other.right[weights[1].indices]
        sides = [scale_rows(linked, side.data) for linked, side in zip(links, weights, strict=True)]
        pairs = [row_of_each_entry(side).astype(np.int64) for side in weights]
        keys = [pair[row_of_each_entry(side)] << 32 | side.indices for pair, side in zip(pairs, sides, strict=True)]
        used, columns = np.unique(np.concatenate(keys), return_inverse=True)
        left, right = (
            sparse_rows(side.data, own_columns, side.indptr, len(used))
            for side, own_columns in zip(sides, np.split(columns, [len(keys[0])]), strict=True)
        )
        found = (left @ right.T).tocoo()
        words = own.words.gather(weights[0].indices[found.row]), other.words.gather(weights[1].indices[found.col])
        yield Parts(pairs[0][found.row], *words, found.data)

    def word_scores(self, statistics: Any, known: Features, word: pl.Series) -> Array | None:
        """A word's entries in S. A word with a vector need not be in the collection."""
        asked = self.complete(Features(Counts.of_lists([word.to_list()])), known)
        if not (len(statistics.lexicon.columns_of(word)) or asked[Thesaurus].table["near"].count()):
            return None
        own = self._links(statistics, word, asked)[:, : statistics.width]
        others = self._links(statistics, statistics.lexicon.labels, known)
        return all_scores(Rows.of(own), Rows.of(others))[0]  # type: ignore[no-any-return]
