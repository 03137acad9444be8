"""More like this."""

from typing import Any

import numpy as np
import polars as pl

from likewise.engine.rows import Hits, all_scores, best_positions
from likewise.errors import LikewiseError
from likewise.jobs.explain import explain
from likewise.jobs.results import Wanted, ranked_list
from likewise.measures.corpus import Corpus
from likewise.notices import log


def similar(corpus: Corpus, to: Any, query: str | None, wanted: Wanted) -> pl.DataFrame:
    """rank, id, score: the items most like one item, or like a text."""
    if (to is None) == (query is None):
        raise LikewiseError("Say what to look for: an item with --to, or words with --query.")
    if query is None:
        position = corpus.finder.one(to)
        log.info("Like %s", corpus.finder.label(position))
        seed = corpus.vectors.take(np.array([position]))
    else:
        seed = corpus.space.encode(corpus.features_of([query]), 1)
    scores = all_scores(seed.rows, corpus.vectors.rows)[0]
    if query is None:
        scores[position] = 0
    best = best_positions(scores, wanted.k, wanted.min_score)
    table = ranked_list(corpus, best, scores[best], wanted.show)
    if wanted.why:
        return table.with_columns(explain(seed, corpus.vectors, Hits(np.zeros_like(best), best, scores[best])))
    return table
