"""Which words go with this one."""

import numpy as np
import polars as pl

from likewise.arrays import unit_rows
from likewise.corpus.corpus import Corpus
from likewise.engine.rows import Rows, all_scores, best_positions
from likewise.errors import LikewiseError, did_you_mean
from likewise.fields.lexicon import places_in
from likewise.fields.soft import SoftWords
from likewise.jobs.results.tables import Wanted
from likewise.jobs.weights import figures
from likewise.text.languages import stems


def words(corpus: Corpus, to: str, wanted: Wanted) -> pl.DataFrame:
    """rank, term, score, for the words of the first text field.

    With the `soft` measure the score is the words' entry in S. Otherwise a word is the vector of its weights.
    """
    field = next((field.name for field in corpus.records.roles.fields if field.kind == "text"), None)
    if field is None or corpus.settings.measure == "chars":
        raise LikewiseError("This needs words: a `--text` column, and a measure other than chars.")
    lexicon, asked = corpus.space.lexicons[field], corpus.features_of([to])
    terms = asked.counts[field].terms
    word = terms.filter(terms.str.count_matches(" ") == terms.str.count_matches(" ").max())
    if len(word) > 1:
        raise LikewiseError(f"{to!r} is several words. Give one, or set `--ngrams` to count phrases.")
    found, lacking = places_in(lexicon.keys, stems(word, lexicon.language))
    soft = corpus.space.soft.get(field)
    near = [frame for frame in (asked.near, corpus.features.near) if frame is not None]
    if not len(word) or (len(lacking) and not (isinstance(soft, SoftWords) and near[0]["near"].count())):
        raise LikewiseError(f"The word {to!r} is not in the collection.{did_you_mean(to, lexicon.labels)}")
    if isinstance(soft, SoftWords):
        own = soft.spread(word, near[0])[:, : len(soft.keys)]
        scores = all_scores(Rows.of(own), Rows.of(soft.spread(lexicon.labels, near[1])))[0]
    elif soft:
        scores = soft.matrix[found].toarray()[0].round(9)
    else:
        rows = Rows.of(unit_rows(figures(corpus, field)["weight"].T.tocsr()))
        if not rows.lengths[found[0]]:
            raise LikewiseError(
                f"The vector of {to!r} is all zero: every item holds it, so its idf is 0. Try `--idf none`."
            )
        scores = all_scores(rows.take(found), rows)[0]
    scores[found[found < len(scores)]] = 0
    best = best_positions(scores, wanted.k, wanted.min_score)
    return pl.DataFrame(
        {"rank": np.arange(1, len(best) + 1), "term": lexicon.labels.gather(best), "score": scores[best]}
    )
