"""The k nearest of every item."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from likewise.pairs.joiner import Joiner
from likewise.results.tables import Wanted, pair_tables


def neighbors(joiner: Joiner, where: str | None, wanted: Wanted) -> Iterator[pl.DataFrame]:
    """id, rank, other_id, score, in batches. Every item gets a list, drawn from those that pass `where`."""
    passing = joiner.records.passing(where)
    found = joiner.nearest(None, None if passing is None else np.flatnonzero(passing), wanted.k, wanted.min_score)
    return pair_tables(joiner.records, found, joiner.explain, wanted, ranked=True)
