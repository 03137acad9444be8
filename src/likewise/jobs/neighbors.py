"""The k nearest of every item."""

import numpy as np
import polars as pl

from likewise.engine.join import nearest
from likewise.engine.rows import Hits
from likewise.jobs.restrictions import Allowed, Restrictions
from likewise.jobs.results import Wanted, check_result_size, pair_table
from likewise.measures.corpus import Corpus


def neighbors(corpus: Corpus, where: str | None, restrictions: Restrictions, wanted: Wanted) -> pl.DataFrame:
    """id, rank, other_id, score."""
    return pair_table(corpus, nearest_items(corpus, where, restrictions, wanted), wanted, ranked=True)


def nearest_items(corpus: Corpus, where: str | None, restrictions: Restrictions, wanted: Wanted) -> Hits:
    """Every item gets a list, drawn from those that pass `where`."""
    allowed, passing, threads = Allowed(restrictions, corpus.records), corpus.passing(where), corpus.settings.threads
    rows = allowed.apart(corpus.vectors.rows)
    candidates = None if passing is None else np.flatnonzero(passing)
    right, rule = None if candidates is None else rows.take(candidates), allowed.rule(None, candidates)
    check_result_size(rows, right, wanted, rule, threads)
    hits = nearest(rows, right, k=wanted.k, min_score=wanted.min_score, rule=rule, threads=threads)
    return hits if candidates is None else hits._replace(others=candidates[hits.others])
