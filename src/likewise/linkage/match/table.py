"""The table that `match` gives."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.two_tables import shown_columns
from likewise.engine.rows import Hits
from likewise.records.records import Records
from likewise.values.columns import find_column
from likewise.values.frames import as_text, distinct_names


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


def joined_table(sides: tuple[Records, Records], matches: pl.DataFrame) -> pl.DataFrame:
    """A result of `match` as the left rows, the right rows, and the probability or else the score.

    The left columns keep their names. Another column whose name is taken gets `other_` or `match_` before it.
    """
    left, right = (
        side.frame.select(
            pl.all().gather(
                pl.lit(
                    as_text(ids).replace_strict(
                        side.spelled_ids, pl.int_range(len(side), eager=True), default=None, return_dtype=pl.Int64
                    )
                )
            )
        )
        for side, ids in zip(sides, (matches["id"], matches["other_id"]), strict=True)
    )
    own = [
        matches[name]
        for name in ("probability" if "probability" in matches.columns else "score", "why")
        if name in matches.columns
    ]
    names = left.columns + [f"other_{name}" if find_column(name, left.columns) else name for name in right.columns]
    names += [f"match_{column.name}" if column.name in names else column.name for column in own]
    names = left.columns + distinct_names(names)[left.width :]
    return pl.DataFrame([column.alias(name) for column, name in zip([*left, *right, *own], names, strict=True)])
