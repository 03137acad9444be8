"""Soft cosine with a term matrix S given whole: gensim's, or the caller's own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Sparse, reciprocal, row_of_each_entry, scale_rows
from likewise.corpus.vectors import Block, Spread
from likewise.engine.matrices import checked_matrix, checked_vector
from likewise.errors import LikewiseError
from likewise.fields.lexicon import Lexicon
from likewise.text.counts import Counts


def soft_cosine(x: Any, y: Any, S: Any) -> float:
    """xᵀSy / √(xᵀSx · yᵀSy) for two vectors and a dense or sparse term matrix.

    The result is not clipped: one beyond ±1 shows that S is not positive semi-definite.
    """
    first, second, terms = checked_vector(x, "x"), checked_vector(y, "y"), checked_matrix(getattr(S, "matrix", S), "S")
    if terms.shape != (len(first), len(second)) or len(first) != len(second):
        raise LikewiseError(f"x has {len(first)} entries, y has {len(second)} and S is {terms.shape}; they must agree.")
    first, second = (vector / (np.abs(vector).max(initial=0) or 1) for vector in (first, second))
    squares = {"x": first @ (terms @ first), "y": second @ (terms @ second)}
    for name, square in squares.items():
        if square <= 0:
            raise LikewiseError(f"{name}ᵀS{name} is {square:g}: {name} is all zero, or S is not positive definite.")
    return round(float(first @ (terms @ second) / np.sqrt(squares["x"]) / np.sqrt(squares["y"])), 9) + 0.0


@dataclass(frozen=True)
class GensimTerms:
    """gensim's `SparseTermSimilarityMatrix` with `tfidf=None`. Scores can pass 1, and are then clipped."""

    lexicon: Lexicon
    matrix: Sparse

    @classmethod
    def fit(cls, lexicon: Lexicon, aligned: Counts, near: pl.DataFrame) -> GensimTerms:
        """Words take turns, in a Dictionary's order, at linking to their nearest words until either is full."""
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
        matrix = sparse.csr_array((values, (rows, columns)), shape=(size, size)) + sparse.eye_array(size, format="csr")
        return cls(lexicon, matrix)

    def block(self, counts: Counts, near: pl.DataFrame) -> Block:
        """x / √(xᵀSx), which on the left of a product is multiplied by S."""
        weights = self.lexicon.weigh(self.lexicon.align(counts))
        left = weights @ self.matrix
        left.sort_indices()
        factors = reciprocal(np.sqrt(left.multiply(weights).sum(axis=1)))
        rows = scale_rows(weights, factors)
        spread = Spread(self.lexicon.labels, rows, self.matrix, sparse.eye_array(len(self.lexicon), format="csr"))
        return Block(rows, factors > 0, left=scale_rows(left, factors), spread=spread)
