"""Turn positions and scores into the tables that users see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.engine.nominees import PairRule
from likewise.engine.rows import Hits, Rows
from likewise.errors import LikewiseError
from likewise.jobs.explain import explain
from likewise.measures.corpus import Corpus
from likewise.settings import check_cut
from likewise.tables import limits

_SAMPLED_PAIRS = 5_000_000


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


def check_result_size(
    left: Rows,
    right: Rows | None,
    wanted: Wanted,
    rule: PairRule | None,
    threads: int | None,
    each_pair_once: bool = False,
) -> None:
    """Refuse a join whose result would pass the limit, judging by a sample of its left rows."""
    others = left if right is None else right
    most = min(wanted.k or len(others), len(others))
    if len(left) * most <= limits.RESULT_ROWS:
        return
    from likewise.engine.join import nearest

    sample = np.unique(np.random.default_rng(0).integers(len(left), size=max(16, min(256, _SAMPLED_PAIRS // most))))

    def counts(rows: Array, columns: Array) -> Array:
        allowed = np.ones(len(rows), bool) if right is not None else sample[rows] != columns
        return allowed if rule is None else allowed & rule(sample[rows], columns)

    hits = nearest(left.take(sample), others, k=wanted.k, min_score=wanted.min_score, rule=counts, threads=threads)
    estimate = len(hits.rows) * len(left) / len(sample) / (1 + each_pair_once)
    if estimate > limits.RESULT_ROWS:
        cure = "Raise --min-score" + (", or lower -k." if wanted.k else "; for many copies of one row, use --groups.")
        rounded = float(f"{estimate:.2g}")
        raise LikewiseError(f"There would be about {rounded:,.0f} pairs; the limit is {limits.RESULT_ROWS:,}. {cure}")
