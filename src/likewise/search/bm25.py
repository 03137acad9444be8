"""An inverted index of a corpus's texts and tags, and the BM25 weights of its terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce
from operator import add
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Array, Sparse, reciprocal, scale_rows, with_values
from likewise.corpus.corpus import Corpus
from likewise.corpus.query_scorer import MANY_ENTRIES, OFTEN
from likewise.engine.rows import Rows
from likewise.errors import LikewiseError
from likewise.fields.base import SharedTools
from likewise.fields.terms import TermField
from likewise.fields.tfidf import TextField
from likewise.schema.roles import FieldSpec
from likewise.text.counts import Counts
from likewise.values.caching import cached_on_owner

if TYPE_CHECKING:
    from likewise.engine.inverted_index import InvertedIndex

K1, B = 1.5, 0.75
_TITLE_WEIGHT = 3
# Under the measure `context`, an item's counts gain this share of the mean counts of so many nearest items.
BORROWED_SHARE, LENDERS = 0.5, 10


class Bm25:
    """An item is one bag of terms: the sum of its fields' counts, each times the weight that the user gave the field.

    A term weighs idf · tf / (tf + K1 · (1 − B + B · length / mean length)), as in Lucene.
    """

    def __init__(self, corpus: Corpus) -> None:
        self.fields = {name: own for name, own in corpus.fields_like(TermField).items() if own.spec.weight != 0}
        features, roles = dict(corpus.features), corpus.records.roles
        if roles.title and not corpus.settings.fields and roles.title not in roles.texts:
            # A short title is no ground for similarity, but people look items up by it.
            spec = FieldSpec("text", (roles.title,), _TITLE_WEIGHT)
            title = self.fields[roles.title] = TextField(spec, SharedTools(corpus.settings, 1))
            features[roles.title] = title.extract(title.cells(corpus.records.frame), None)
        if not self.fields:
            raise LikewiseError(
                "There are no words to search. Name a column with `--text` or `--tags`."
                if corpus.whole is None
                else "None of the texts or tags that are compared is shown, so words cannot be looked up."
            )
        texts = [own for own in self.fields.values() if isinstance(own, TextField)]
        self.reader = texts[0] if texts else TextField(FieldSpec("text", ()), SharedTools(corpus.settings, 1))
        self._asked = 0
        self.size = size = len(corpus)
        counts = [self._words(own, features[name][Counts]) for name, own in self.fields.items()]
        self.lexicon, stacked = self.reader.lexicon_of(Counts.stacked(counts))
        # Terms × items, for each field.
        self.postings: dict[str, Sparse] = {
            name: stacked.matrix[at * size : (at + 1) * size].T.tocsr() * (own.spec.weight or 1)
            for at, (name, own) in enumerate(self.fields.items())
        }
        self.counts: Sparse = reduce(add, self.postings.values())
        df = np.diff(self.counts.indptr)
        self._idf = np.log1p((size - df + 0.5) / (df + 0.5)) * (df >= (corpus.settings.min_df or 1))
        self._lent = self._lending(df) if corpus.settings.measure == "context" else None
        lengths = self.counts.sum(axis=0).astype(np.float64)
        lengths = lengths if self._lent is None else lengths + lengths @ self._lent
        self._saturation = K1 * (1 - B + B * lengths * size / (lengths.sum() or 1))

    def _words(self, field: TermField, counts: Counts) -> Counts:
        """A field's counts by word, so that a tag is found by each of its words."""
        if isinstance(field, TextField):
            return counts
        words = self.reader.count(counts.terms)
        return Counts(words.terms, counts.matrix.sign() @ words.matrix)

    def _lending(self, df: Array) -> Sparse:
        """Lenders × borrowers: the share of its counts that an item lends to another. Nearness is TF-IDF's cosine."""
        from likewise.engine.exact.join import nearest

        lexicon = replace(self.lexicon, df=df, size=self.size)
        counts = self.counts.T.tocsr()  # a field's weight may have made them fractions
        vectors = lexicon.weigh(Counts(lexicon.labels, counts.ceil().astype(np.int32)), unit=True)
        hits = nearest(Rows.of(vectors, lexicon.settings.device), k=LENDERS, threads=lexicon.settings.threads)
        shares = BORROWED_SHARE * hits.scores / np.bincount(hits.rows, hits.scores)[hits.rows]
        return sparse.csr_array((shares, (hits.others, hits.rows)), shape=(self.size, self.size))

    def terms_in(self, texts: Sequence[str]) -> Sparse:
        """Texts × terms: how often each text has each of the collection's terms."""
        counts = self.lexicon.align(self.reader.count(pl.Series(texts, dtype=pl.String))).matrix
        return counts[:, : len(self.lexicon)].astype(np.float64)

    def is_often_asked(self, queries: int) -> bool:
        """Count these queries, and say whether `inverted` is worth building. With borrowed counts it is too large."""
        self._asked += queries
        return self._asked > OFTEN and self.counts.nnz >= MANY_ENTRIES and self._lent is None

    @cached_property
    def inverted(self) -> InvertedIndex:
        """The weights of all terms."""
        from likewise.engine.inverted_index import InvertedIndex

        return InvertedIndex(self.weights(np.arange(len(self.lexicon))), np.ones(self.size))

    def weights(self, terms: Array) -> Sparse:
        """Terms × items: the BM25 weight of these terms in each item."""
        tf = self.counts[terms]
        tf = tf if self._lent is None else tf + tf @ self._lent
        return scale_rows(with_values(tf, tf.data / (tf.data + self._saturation[tf.indices])), self._idf[terms])

    def parts(self, terms: Array, items: Array) -> list[tuple[str, bool, Sparse]]:
        """`weights` for some items, split as the counts are: by field, and by whether they are borrowed."""
        counts = [(name, False, own[terms][:, items]) for name, own in self.postings.items()]
        if self._lent is not None:
            lent = self._lent[:, items]
            counts += [(name, True, own[terms] @ lent) for name, own in self.postings.items()]
        tf = reduce(add, (own for _, _, own in counts))
        each = scale_rows(with_values(tf, reciprocal(tf.data + self._saturation[items][tf.indices])), self._idf[terms])
        return [(name, borrowed, own.multiply(each)) for name, borrowed, own in counts]


@cached_on_owner
def bm25_of(corpus: Corpus) -> Bm25:
    """The corpus's index, which is built once."""
    return Bm25(corpus)
