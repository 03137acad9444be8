"""Which words go with this one."""

import numpy as np
import polars as pl

from likewise.arrays import unit_rows
from likewise.engine.rows import Rows, all_scores, best_positions
from likewise.errors import LikewiseError, did_you_mean
from likewise.jobs.results import Wanted
from likewise.jobs.weights import figures
from likewise.measures.corpus import Corpus
from likewise.text.languages import stems


def words(corpus: Corpus, to: str, wanted: Wanted) -> pl.DataFrame:
    """rank, term, score: each word of the first text field is the vector of its weights in the items."""
    field = next((field.name for field in corpus.records.roles.fields if field.kind == "text"), None)
    if field is None:
        raise LikewiseError("Only text has words. Name a column with --text.")
    lexicon = corpus.space.lexicons[field]
    terms = corpus.extractor.of_queries([to]).counts[field].terms.to_list()
    whole = [term for term in terms if term.count(" ") == max(other.count(" ") for other in terms)]
    if len(whole) > 1:
        raise LikewiseError(f"{to!r} is several words. Give one, or set --ngrams to count phrases.")
    found = lexicon.columns_of(stems(pl.Series(whole, dtype=pl.String), lexicon.language))
    if not len(found) or found[0] < 0:
        raise LikewiseError(f"The word {to!r} is not in the collection.{did_you_mean(to, lexicon.labels)}")
    rows = Rows.of(unit_rows(figures(corpus, field)["weight"].T.tocsr()))
    if not rows.lengths[found[0]]:
        raise LikewiseError(
            f"The vector of {to!r} is all zero: every item holds it, so its idf is 0. Try --idf positive or --idf none."
        )
    scores = all_scores(rows.take(found), rows)[0]
    scores[found] = 0
    best = best_positions(scores, wanted.k, wanted.min_score)
    return pl.DataFrame(
        {"rank": np.arange(1, len(best) + 1), "term": lexicon.labels.gather(best), "score": scores[best]}
    )
