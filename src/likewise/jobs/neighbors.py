"""The k nearest of every item."""

from typing import Any

import numpy as np
import polars as pl

from likewise.engine.join import nearest
from likewise.jobs.results import Wanted, pair_table
from likewise.measures.corpus import Corpus


def neighbors(corpus: Corpus, where: str | None, wanted: Wanted) -> pl.DataFrame:
    """id, rank, other_id, score. Every item gets a list, drawn from those that pass `where`."""
    rows, passing = corpus.vectors.rows, corpus.passing(where)
    options: dict[str, Any] = {"k": wanted.k, "min_score": wanted.min_score, "threads": corpus.settings.threads}
    if passing is None:
        hits = nearest(rows, **options)
    else:
        candidates = np.flatnonzero(passing)
        hits = nearest(rows, rows.take(candidates), rule=lambda own, other: own != candidates[other], **options)
        hits = hits._replace(others=candidates[hits.others])
    return pair_table(corpus, hits, wanted, ranked=True)
