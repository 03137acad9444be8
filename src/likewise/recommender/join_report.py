"""Account for each row of one person's ratings, as data: what it joined, or what it might have meant."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.errors import LikewiseError
from likewise.recommender.id_join import join_items
from likewise.recommender.ratings import Rated, joined_ratings, read_rows
from likewise.recommender.title_join import LOOKED_UP, nearest_titles
from likewise.records.records import Records
from likewise.values.frames import as_text

_CHOICES = 5


class Liked(NamedTuple):
    """An item's position, and its liking from -1 to 1."""

    item: int
    liking: float


class Unjoined(NamedTuple):
    """A row that is not used, and the items that it may mean. It is `ambiguous` if they all fit.

    A `namesake` is an item with its title, but of another year.
    """

    name: str
    liking: float
    nearest: list[int]
    ambiguous: bool = False
    by: str | None = None
    namesake: int | None = None


class Account(NamedTuple):
    """`rows` is the sum of `joined`, `ambiguous` and `missed`. `unjoined` lists only the first of the last two."""

    rows: int
    joined: int
    ambiguous: int
    missed: int
    how: str
    doubtful: bool
    scale: tuple[float, float] | None
    rated: list[Liked]
    unjoined: list[Unjoined]


def account_of(source: Any, records: Records, on: str | None, scale: Any) -> Account:
    """Read and join as `read_ratings` does. A doubtful join is marked, not refused, and no title goes to the log."""
    rows = read_rows(source, Rated(on, scale))
    if rows.user is not None and (people := rows.user.n_unique()) > 1:
        raise LikewiseError(f"The column {rows.user.name!r} names {people:,} people. Give one person's ratings.")
    join = join_items(rows.frame, records, on, rows.columns)
    ratings, liking, names = joined_ratings(rows, join, records), np.nan_to_num(rows.liking), as_text(join.names)
    unsure = join.pairs.filter(~pl.col("sure")).group_by("row", maintain_order=True).agg("item")
    unjoined = [
        Unjoined(names[row] or "", liking[row], items[:_CHOICES], True) for row, items in unsure[:LOOKED_UP].iter_rows()
    ]
    left = join.left
    left = left[np.argsort(-np.abs(liking[left]), kind="stable")]  # the strongest opinions are looked up first
    for each in nearest_titles(rows.frame[left], names.gather(left), records)[0]:
        row = Unjoined(each.name, liking[left[each.row]], [])
        if each.namesake:
            row = row._replace(namesake=each.nearest)
        elif each.nearest is not None:
            row = row._replace(nearest=[each.nearest], by=each.by)
        unjoined.append(row)
    rated = list(map(Liked, ratings.item_of.tolist(), ratings.liking.tolist()))
    counts = len(rows.frame), join.found - len(unsure), len(unsure), len(left)
    return Account(*counts, join.how, join.doubtful, rows.scale, rated, unjoined)
