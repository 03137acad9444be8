"""The table that `match` gives."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.two_tables import shown_columns
from likewise.engine.rows import Hits
from likewise.records.records import Records


def match_table(
    sides: tuple[Records, Records],
    hits: Hits,
    margins: Array,
    mutual: Array,
    show: Sequence[str],
    more: list[pl.Series],
) -> pl.DataFrame:
    """id, rank, other_id, score, margin, mutual and `more`. A left row with no match has a row with just its id."""
    (left, right), shown = sides, shown_columns(sides, show)
    columns = [pl.Series("rank", hits.ranks()), *right.describe(hits.others, shown[1], "other_")]
    columns += [pl.Series("score", hits.scores), pl.Series("margin", margins.round(9)), pl.Series("mutual", mutual)]
    found = pl.DataFrame(columns + more)
    rows = np.concatenate([hits.rows, np.delete(np.arange(len(left)), hits.rows)])
    order = np.argsort(rows, kind="stable")
    padded = pl.concat([found, found.clear(len(rows) - len(found))])
    return pl.DataFrame(left.describe(rows[order], shown[0])).hstack(padded[order])
