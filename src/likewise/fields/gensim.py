"""Soft cosine with gensim's `SparseTermSimilarityMatrix`, as it is with `tfidf=None`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Array, Sparse, reciprocal, row_of_each_entry, scale_rows
from likewise.fields.base import Encoded
from likewise.fields.features import Features, Thesaurus
from likewise.fields.lexicon import Lexicon
from likewise.fields.soft import SoftField, WordNotes
from likewise.fields.terms import TermField, TermStatistics
from likewise.text.counts import Counts


@dataclass(frozen=True)
class GensimStatistics(TermStatistics):
    """With the term matrix S."""

    matrix: Sparse


class GensimField(SoftField):
    """S need not be positive semi-definite, so scores can pass 1. They are clipped."""

    splits = False  # S depends on the order of all rows

    def gather(self, features: Features) -> tuple[Any, Features]:
        summary, features = TermField.gather(self, features)
        return (summary, features), features

    def combine(self, summaries: Sequence[Any]) -> TermStatistics:
        summary, features = summaries[0]
        words = TermField.combine(self, [summary])
        matrix = _term_matrix(words.lexicon, self.aligned(words.lexicon, features), features[Thesaurus].table)
        return GensimStatistics(**vars(words), matrix=matrix)

    def encode(self, statistics: Any, features: Features) -> Encoded:
        """x / √(xᵀSx), which on the left of a product is multiplied by S."""
        lexicon, matrix = statistics.lexicon, statistics.matrix
        weights = lexicon.weigh(self.aligned(lexicon, features))
        left = weights @ matrix
        left.sort_indices()
        factors = reciprocal(np.sqrt(left.multiply(weights).sum(axis=1)))
        rows = scale_rows(weights, factors)
        notes = WordNotes(lexicon.labels, rows, matrix, sparse.eye_array(len(lexicon), format="csr"))
        return Encoded(rows, factors > 0, notes, left=scale_rows(left, factors))

    def word_scores(self, statistics: Any, known: Features, word: pl.Series) -> Array | None:
        column = statistics.lexicon.columns_of(word)
        return statistics.matrix[column].toarray()[0].round(9) if len(column) else None


def _term_matrix(lexicon: Lexicon, aligned: Counts, near: pl.DataFrame) -> Sparse:
    """In the order of a gensim Dictionary, each word is linked to its nearest words until either has enough."""
    _, exponent, limit = lexicon.settings.word_rule
    size = len(lexicon)
    first_use = np.full(size, len(aligned))
    np.minimum.at(first_use, aligned.matrix.indices, row_of_each_entry(aligned.matrix))
    order = np.argsort(first_use, kind="stable")
    turn = np.argsort(order).tolist()
    column_of = {word: column for column, word in enumerate(lexicon.labels.to_list())}
    lists = lexicon.labels.to_frame("word").join(near, on="word", how="left", maintain_order="left")
    near_of, cosines_of = lists["near"].fill_null([]).to_list(), lists["cosine"].fill_null([]).to_list()
    links: list[dict[int, float]] = [{} for _ in range(size)]
    for word in order.tolist():
        offered = zip(near_of[word][: limit - len(links[word])], cosines_of[word], strict=False)
        known = [(column_of[other], cosine) for other, cosine in offered if other in column_of]
        for other, cosine in sorted(known, key=lambda pair: turn[pair[0]]):
            if other not in links[word] and len(links[other]) < limit:
                links[word][other] = links[other][word] = cosine**exponent
    rows = np.repeat(np.arange(size), [len(linked) for linked in links])
    columns = np.array([other for linked in links for other in linked], np.int64)
    values = np.array([value for linked in links for value in linked.values()], np.float64)
    return sparse.csr_array((values, (rows, columns)), shape=(size, size)) + sparse.eye_array(size, format="csr")
