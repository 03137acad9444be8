"""Turn positions and scores into the tables that users see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.engine.rows import Hits
from likewise.jobs.explain import explain
from likewise.measures.corpus import Corpus
from likewise.settings import check_cut


@dataclass(frozen=True)
class Wanted:
    """Which results come back, and with which columns."""

    k: int | None = 10
    min_score: float | None = None
    why: bool = False
    show: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_cut(self.k, self.min_score)


def ranked_list(corpus: Corpus, positions: Array, scores: Array, show: Sequence[str]) -> pl.DataFrame:
    """rank, id, score, for one list of items."""
    rank = pl.Series("rank", np.arange(1, len(positions) + 1))
    return pl.DataFrame([rank, *corpus.records.describe(positions, show), pl.Series("score", scores)])


def pair_table(corpus: Corpus, hits: Hits, wanted: Wanted, ranked: bool) -> pl.DataFrame:
    """id, rank, other_id, score, for pairs of one corpus's items."""
    describe = corpus.records.describe
    rank = [pl.Series("rank", hits.ranks())] if ranked else []
    why = [explain(corpus.vectors, corpus.vectors, hits)] if wanted.why else []
    sides = [*describe(hits.rows, wanted.show), *rank, *describe(hits.others, wanted.show, "other_")]
    return pl.DataFrame([*sides, pl.Series("score", hits.scores), *why])
