"""A text as the TF-IDF weights of its stemmed words."""

from typing import Any

import polars as pl

from likewise.arrays import Array, unit_rows
from likewise.engine.rows import Rows, all_scores
from likewise.errors import LikewiseError
from likewise.fields.base import Encoded
from likewise.fields.features import Features
from likewise.fields.lexicon import Lexicon
from likewise.fields.terms import TermField
from likewise.text.counter import TermCounter
from likewise.text.counts import Counts
from likewise.text.languages import language_of


class TextField(TermField):
    """A text field with TF-IDF weights. The other measures of text derive from it."""

    is_text = has_words = True

    @property
    def counter(self) -> TermCounter:
        """What finds the terms."""
        return self.shared.tool(TermCounter)

    @property
    def language(self) -> str:
        """The language of the stems."""
        return language_of(self.settings) if self.has_words else "none"

    def count(self, cells: pl.Series) -> Counts:
        return self.counter.count(cells)

    def lexicon_of(self, counts: Counts) -> tuple[Lexicon, Counts]:
        return Lexicon.fit(counts, self.language, self.settings)

    def encode_queries(self, statistics: Any, texts: pl.Series, known: Features) -> Encoded | None:
        return self.encode(statistics, self.complete(self.extract(texts, known), known))

    def weigh_query(self, statistics: Any, text: str) -> tuple[Array, Array, float] | None:
        is_plain = type(self).encode is TextField.encode
        return statistics.lexicon.weigh_one(self.counter.terms_in(text)) if is_plain else None

    def word_scores(self, statistics: Any, known: Features, word: pl.Series) -> Array | None:
        """The cosine of one word's weights over the items with each word's. None if the word is unknown."""
        if not len(column := statistics.lexicon.columns_of(word)):
            return None
        rows = Rows.of(unit_rows(self.figures(statistics.lexicon, known)["weight"].T.tocsr()))
        if not rows.lengths[column[0]]:
            raise LikewiseError(f"The vector of {word[0]!r} is all zero: every item holds it. Try `--idf none`.")
        return all_scores(rows.take(column), rows)[0]  # type: ignore[no-any-return]
