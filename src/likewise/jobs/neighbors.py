"""The k nearest of every item."""

import polars as pl

from likewise.engine.join import nearest
from likewise.jobs.results import Wanted, pair_table
from likewise.measures.corpus import Corpus


def neighbors(corpus: Corpus, wanted: Wanted) -> pl.DataFrame:
    """id, rank, other_id, score."""
    hits = nearest(corpus.vectors.rows, k=wanted.k, min_score=wanted.min_score, threads=corpus.settings.threads)
    return pair_table(corpus, hits, wanted, ranked=True)
