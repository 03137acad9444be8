"""Turn positions and scores into the tables that users see."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError
from likewise.records.records import Records

_ROWS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Wanted:
    """Which results come back, and with which columns."""

    k: int | None = 10
    min_score: float | None = None
    why: bool = False
    show: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.min_score is not None and self.min_score >= 2:
            raise LikewiseError(f"Scores run from 0 to 1, so none reaches {self.min_score:g}. For 80%, give 0.8.")


def ranked_list(corpus: Corpus, positions: Array, scores: Array, show: Sequence[str]) -> pl.DataFrame:
    """rank, id, score, for one list of items."""
    columns = [*corpus.records.describe(positions, show), pl.Series("score", scores)]
    return _ranks(len(scores)).to_frame().hstack(columns, in_place=True)


@lru_cache(4)
def _ranks(count: int) -> pl.Series:
    return pl.Series("rank", np.arange(1, count + 1))


def pair_tables(
    records: Records, batches: Iterable[Hits], explain: Callable[[Hits], pl.Series], wanted: Wanted, ranked: bool
) -> Iterator[pl.DataFrame]:
    """id, rank, other_id, score, a few rows at a time. The first table is empty, so that there always is one."""
    for batch in chain([Hits.joined([])], batches):
        ranks = batch.ranks()
        for start in range(0, max(len(ranks), 1), _ROWS_AT_ONCE):
            hits = Hits(*(array[start : start + _ROWS_AT_ONCE] for array in batch))
            table = pair_table(records, hits, wanted.show, ranks[start : start + _ROWS_AT_ONCE] if ranked else None)
            yield table.with_columns(explain(hits)) if wanted.why else table


def pair_table(records: Records, hits: Hits, show: Sequence[str], ranks: Array | None = None) -> pl.DataFrame:
    """id, rank if there are ranks, other_id, score."""
    rank = [] if ranks is None else [pl.Series("rank", ranks)]
    sides = records.describe(hits.rows, show), records.describe(hits.others, show, "other_")
    return pl.DataFrame([*sides[0], *rank, *sides[1], pl.Series("score", hits.scores)])
