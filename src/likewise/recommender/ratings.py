"""Read who liked what: one person's export, a plain list of titles, or many people's ratings."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Array, Sparse, sparse_rows
from likewise.errors import LikewiseError, did_you_mean
from likewise.io.read.sources import is_path, name_of, read_table
from likewise.io.read.uploads import Upload
from likewise.notices import log
from likewise.recommender.catalogue import NO_CONTENT
from likewise.recommender.id_join import ItemJoin, join_items, report
from likewise.records.records import Records
from likewise.schema import headers
from likewise.schema.logs import LogColumns, log_columns
from likewise.settings import Settings
from likewise.similarity.similar import DISLIKE_WEIGHT
from likewise.values.columns import column_key, column_named, first_column
from likewise.values.frames import as_text, column_of
from likewise.values.numbers import read_numbers

_ITEM_NAMES = (*headers.ITEM_IDS, *headers.TITLES, "original_title")
_SETTINGS = Settings.of({"text": (*_ITEM_NAMES, *headers.USERS, *headers.RATINGS)})


@dataclass(frozen=True)
class Ratings:
    """One entry for each user and item that they rated, in the order of the file or of its timestamps.

    A liking runs from -1 at the bottom of the scale to 1 at its top. With 0, the item is only known to be seen.
    """

    users: pl.Series
    user_of: Array
    item_of: Array
    liking: Array
    items: int  # how many the catalogue has
    timed: bool = False
    are_counts: bool = False  # if so, a liking rises from a half to 1 with the count's rank among that person's
    key: str | None = None  # the catalogue's column that names the items, if it has no ids of its own

    @property
    def signed(self) -> Array:
        """The likings, with dislikes counting less."""
        return np.where(self.liking < 0, DISLIKE_WEIGHT, 1) * self.liking

    @cached_property
    def likings(self) -> Sparse:
        """The `signed` likings as a matrix."""
        return self.matrix(self.signed)

    def matrix(self, values: Array) -> Sparse:
        """A value for each entry, as a user × item matrix. Its stored zeros are items seen."""
        order, columns, starts = self._layout
        return sparse_rows(np.asarray(values, np.float64)[order], columns.copy(), starts.copy(), self.items)

    @cached_property
    def _layout(self) -> tuple[Array, Array, Array]:
        cells = np.arange(len(self.liking)), (self.user_of, self.item_of)
        places = sparse.csr_array(cells, shape=(len(self.users), self.items)).sorted_indices()
        return places.data, places.indices, places.indptr

    @cached_property
    def later_rows(self) -> Array:
        """For each entry, how many of that person's come after it."""
        later = pl.len() - 1 - pl.int_range(pl.len())
        return pl.DataFrame({"user": self.user_of}).select(later.over("user")).to_series().to_numpy()

    def where(self, chosen: Array) -> Ratings:
        """Some of the entries."""
        return replace(self, user_of=self.user_of[chosen], item_of=self.item_of[chosen], liking=self.liking[chosen])

    def user_named(self, name: Any) -> int:
        """A user's number."""
        spelled = as_text(self.users)
        if (found := spelled.index_of(str(name))) is None:
            hint = did_you_mean(str(name), spelled[:9999])
            raise LikewiseError(f"There is no user {str(name)!r} in the ratings.{hint}")
        return found


@dataclass(frozen=True)
class Rated:
    """The `on`, `scale` and `rating_columns` options."""

    on: str | None = None
    scale: Any = None
    rating_columns: str | None = None


class RatingRows(NamedTuple):
    """The rows of a ratings file. `liking` may hold counts, and is NaN where a row has no value."""

    frame: pl.DataFrame
    user: pl.Series | None
    liking: Array
    scale: tuple[float, float] | None
    columns: LogColumns


def read_ratings(source: Any, records: Records, options: Rated) -> Ratings:
    """Read the ratings, and find their items among the records."""
    rows = read_rows(source, options)
    join = join_items(rows.frame, records, options.on, rows.columns)
    if NO_CONTENT not in records.frame.columns:  # such items came from these very rows
        report(join, records)
    return joined_ratings(rows, join, records)


def read_rows(source: Any, options: Rated) -> RatingRows:
    """Read who gave each rating, and how high it is."""
    on, scale = options.on, options.scale
    if isinstance(source, Mapping) and all(np.isscalar(value) for value in source.values()):
        source = {"item": list(source), "rating": list(source.values())}
    frame = source.table(_SETTINGS) if isinstance(source, Upload) else read_table(source, _SETTINGS)
    if frame.width == 1 and not on and first_column(frame, _ITEM_NAMES) is None:
        # A plain list. Read as a table, its first entry became the header.
        first = (
            [frame.columns[0]] if (is_path(source) or isinstance(source, Upload)) and frame.columns != ["text"] else []
        )
        frame = column_of("item", first + frame.to_series().to_list()).to_frame()
    if frame.is_empty():
        raise LikewiseError(f"There are no ratings in {name_of(source)}.")
    columns = log_columns(
        frame, options.rating_columns, on and column_named(on.partition("=")[0].strip(), frame.columns)
    )
    columns = columns._replace(is_count=columns.is_count and scale is None)
    user, rating = (frame[name] if name else None for name in (columns.user, columns.value))
    if user is not None and user.null_count():
        raise LikewiseError(f"Row {user.is_null().arg_max() + 1} of the ratings has no {user.name}.")  # type: ignore[operator]
    if (
        columns.user
        and columns.item
        and not options.rating_columns
        and frame.columns[:3] != ["user", "item", "rating"][: frame.width]
    ):
        named = ",".join(filter(None, (columns.user, columns.item, columns.value)))
        log.warning(
            "Reading `--rating-columns %s`%s.", shlex.quote(named), ", whose values are counts" * columns.is_count
        )
    elif rating is None and user is None and frame.width > 1:
        log.warning("No column is named 'rating', so every row of %s counts as a like.", name_of(source))
    if rating is None:
        liking, ends = np.ones(len(frame)), None
    elif columns.is_count:
        liking, ends = np.nan_to_num(read_numbers(rating).values, nan=1), None  # a row with no count is still one
    else:
        liking, ends = _likings(rating, frame.columns, scale)
    if rating is None and (shelf := first_column(frame, ("exclusive_shelf",))) is not None:
        liking[(as_text(shelf) == "to-read").fill_null(False).to_numpy()] = np.nan
    return RatingRows(frame, user, liking, ends, columns)


def joined_ratings(rows: RatingRows, join: ItemJoin, records: Records) -> Ratings:
    """One entry for each user and item. The last rating counts, and counts are added up."""
    row, item, sure = (column.to_numpy() for column in join.pairs)
    liking = np.where(sure, rows.liking[row], np.nan)
    if rows.user is None:
        users, user_of = pl.Series("user", ["you"]), np.zeros(len(row), np.int64)
        rated = ~np.isnan(liking)
        if (repeats := rated.sum() - len(np.unique(item[rated]))) and not rows.columns.is_count:
            log.warning(
                "No column is named 'user', so these are one person's ratings: %s replaced earlier ones.",
                f"{repeats:,}",
            )
    else:
        distinct = rows.user.unique(maintain_order=True)
        tidied = _tidied(distinct)
        users = tidied.unique(maintain_order=True).alias("user")
        user_of = rows.user.replace_strict(distinct, tidied.replace_strict(users, np.arange(len(users)))).to_numpy()[
            row
        ]
    time = _times(rows.frame, rows.columns.time)
    entries = pl.DataFrame({"user": user_of, "item": item, "liking": pl.Series(liking, nan_to_null=True)})
    entries = entries if time is None else entries[np.argsort(time[row], kind="stable")]
    entries = entries.with_row_index("place")
    # In a log with no values, each further row for an item is one more purchase or play.
    are_counts = rows.columns.is_count or (rows.user is not None and not rows.columns.value)
    # A row with no rating, such as a rewatch, replaces none.
    value = pl.col("liking").sum() if are_counts else pl.col("liking").drop_nulls().last()
    entries = entries.group_by("user", "item").agg(value.fill_null(0), pl.col("place").max()).sort("place")
    if are_counts:
        rank = pl.col("liking").rank("max").over("user") / pl.len().over("user")
        entries = entries.with_columns(liking=pl.when(pl.col("liking") > 0).then((1 + rank) / 2).otherwise(0.0))
    arrays = [entries[name].to_numpy() for name in ("user", "item", "liking")]
    key = join.target if join.target and not records.roles.id and records.frame[join.target].is_unique().all() else None
    return Ratings(users, arrays[0], arrays[1], arrays[2], len(records), time is not None, are_counts, key)


def _times(frame: pl.DataFrame, name: str | None) -> Array | None:
    """None unless the rows have dates that can be read, and that differ."""
    if name is None or frame[name].n_unique() < 2:
        return None
    try:
        return read_numbers(frame[name], quiet=True).values
    except LikewiseError as error:
        log.warning("The rows are taken in the order of the file. %s", error.template)
        return None


def _tidied(users: pl.Series) -> pl.Series:
    if users.dtype != pl.String:
        return users
    users = users.str.normalize("NFC").str.strip_chars()
    distinct = users.unique(maintain_order=True)
    folded = distinct.str.normalize("NFKC").str.to_lowercase().str.replace(r"\W+$", "")
    if len(alike := distinct.filter(folded.is_duplicated() & (folded != ""))):
        log.warning(
            "Users such as %r differ from another only in letter case, letter width or a mark at the end. "
            "They count as two people.",
            alike[0],
        )
    return users


def _likings(column: pl.Series, names: list[str], scale: Any) -> tuple[Array, tuple[float, float] | None]:
    """NaN where a row has no rating. The ends of the scale come too, if there is one."""
    values = read_numbers(column).values
    given = None if scale is None else _given_scale(scale)
    exported = _exported_scale(column.name, values)
    if exported and (given or exported)[0] > 0:
        values = np.where(values == 0, np.nan, values)
    elif not given and 2 * (values == 0).sum() > len(values) > (values <= 1).sum():
        log.warning("Most ratings are 0, so that is taken for no rating. If it is the lowest, set `--scale`.")
        values = np.where(values == 0, np.nan, values)
    known = values[np.isfinite(values)]
    if given:
        low, high = given
    elif found := exported or (_usual_scale(known, names) if len(known) else None):
        low, high = found
        log.warning(
            "Taking the ratings to run from %g to %g, so those under %g are dislikes.", low, high, (low + high) / 2
        )
    else:
        log.warning("The ratings do not differ, so each counts as a like. If they are not, set `--scale`.")
        return np.where(np.isnan(values) & bool(len(known)), np.nan, 1), None
    if len(outside := known[(known < low) | (known > high)]):
        raise LikewiseError(
            f"The rating {outside[0]:g} is outside the scale {low:g} to {high:g}. Set `--scale LOW-HIGH`."
        )
    return np.asarray((2 * values - low - high) / (high - low)), (low, high)


def _exported_scale(name: str, values: Array) -> tuple[float, float] | None:
    """The scale of an export that writes 0 for no rating: Goodreads' or MyAnimeList's."""
    top = 10 if name == "my_score" else 5 if column_key(name) == "myrating" else None
    known = values[np.isfinite(values)]
    if top is None or not len(known) or known.min() < 0 or known.max() > top:
        return None
    return (0.5 if (known % 1).any() else 1), top


def _usual_scale(values: Array, names: list[str]) -> tuple[float, float] | None:
    low, high = values.min(), values.max()
    keys = set(map(column_key, names))
    if "yourrating" in keys and ("const" in keys or "Your Rating" in names):
        return 1, 10
    if "letterboxduri" in keys or ({"name", "year", "rating"} <= keys and high <= 5):
        return 0.5, 5
    if low == high:
        return None
    if low < 0:
        return -max(-low, high), max(-low, high)
    if high > 10 and np.median(values) <= 10:
        raise LikewiseError(
            f"Most ratings are 10 or less, but one is {high:g}. Correct that row, or set `--scale LOW-HIGH`."
        )
    top = next((top for top in (1, 5, 10) if high <= top), 100)
    if low < 0.5 or top in (1, 100):
        return 0, top
    return 0.5 if (values % 1).any() and (top == 5 or low < 1) else 1, top


def _given_scale(scale: Any) -> tuple[float, float]:
    number = r"(-?[0-9]+(?:\.[0-9]+)?)"
    spelled = ":".join(map(str, scale)) if isinstance(scale, tuple | list) else str(scale)
    match = re.fullmatch(rf"\s*(?:{number}\s*(?:[-:,]|\.\.|to)\s*)?{number}\s*", spelled)
    if not match or float(match[1] or 0) >= float(match[2]):
        raise LikewiseError(f"`--scale` takes the lowest and the highest rating, such as 1-10; not {scale!r}.")
    return float(match[1] or 0), float(match[2])
