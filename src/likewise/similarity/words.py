"""Find the words that go with a word."""

import numpy as np
import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.engine.rows import best_positions
from likewise.errors import LikewiseError, did_you_mean
from likewise.fields.tfidf import TextField
from likewise.results.tables import Wanted


def words(corpus: Corpus, to: str, wanted: Wanted) -> pl.DataFrame:
    """rank, term, score, for the words of the first text field."""
    name, field = next(iter(corpus.fields_like(TextField).items()), ("", None))
    if field is None or not field.has_words:
        raise LikewiseError("This needs words: a `--text` column, and a measure other than chars.")
    statistics, terms = corpus.space.statistics[name], field.count(pl.Series([str(to)])).terms
    word, labels = (
        terms.filter(terms.str.count_matches(" ") == terms.str.count_matches(" ").max()),
        statistics.lexicon.labels,
    )
    if len(word) > 1:
        raise LikewiseError(f"{to!r} is several words. Give one, or set `--ngrams` to count phrases.")
    if not len(word) or (scores := field.word_scores(statistics, corpus.features[name], word)) is None:
        raise LikewiseError(f"The word {to!r} is not in the collection.{did_you_mean(str(to), labels)}")
    scores[statistics.lexicon.columns_of(word)] = 0
    best = best_positions(scores, wanted.k, wanted.min_score)
    return pl.DataFrame({"rank": np.arange(1, len(best) + 1), "term": labels.gather(best), "score": scores[best]})
