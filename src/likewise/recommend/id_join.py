"""Find the items that the rows of a ratings file are about, and refuse a join that may be wrong."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.notices import counted, log
from likewise.recommend.title_join import join_titles, list_missed, other_titles
from likewise.records.records import Records
from likewise.schema import headers
from likewise.values.caching import cached_on_owner
from likewise.values.columns import column_named, find_column, first_column, name_words
from likewise.values.frames import as_text

_IMDB_ID = re.compile(r'\s*(tt\d{7,}|="tt\d{7,}")\s*')


class ItemJoin(NamedTuple):
    """(row, item, sure) for each rated item. A title that fits several items gives them all, and none is sure."""

    frame: pl.DataFrame
    pairs: pl.DataFrame
    how: str
    key: pl.Series | None
    title: pl.Series | None
    guessed: bool

    @property
    def names(self) -> pl.Series:
        """What to call each row."""
        names = self.title if self.title is not None else self.key
        assert names is not None
        return names

    @property
    def found(self) -> int:
        """The number of rows that have an item."""
        return self.pairs["row"].n_unique()

    @property
    def doubtful(self) -> bool:
        """Whether so few rows joined that it may be the wrong join."""
        return not self.found or (self.guessed and self.found < len(self.frame) / 2)

    @property
    def left(self) -> Array:
        """The rows that have no item."""
        return np.setdiff1d(np.arange(len(self.frame)), self.pairs["row"].to_numpy())


def join_items(frame: pl.DataFrame, records: Records, on: str | None) -> ItemJoin:
    """Join by the columns in `on`, or else by those that fit."""
    key, title = first_column(frame, headers.ITEM_IDS), first_column(frame, headers.TITLES)
    title = next(iter(other_titles(frame)), None) if title is None else title
    if key is not None and _holds_imdb_ids(key) and _imdb_ids(records) is None:
        key = key if (other_key := first_column(frame.drop(key.name), headers.ITEM_IDS)) is None else other_key
    if on:
        own, _, other = on.partition("=")
        key, target = frame[column_named(own.strip(), frame.columns)], records.column(other.strip() or own.strip())
        how = f"{key.name} = {target.name}"
        if target.name == records.roles.title:
            title, pairs = key, join_titles(frame, key, records)
        elif _holds_isbns(key) and _holds_isbns(target):
            pairs = _by_isbn(key.to_frame(), target.to_frame())
        else:
            pairs = _by_key(
                key, _keys(records, target.name, imdb := _holds_imdb_ids(key) or _holds_imdb_ids(target)), imdb
            )
    elif key is None and title is None:
        if not records.roles.id or (name := find_column(records.roles.id, frame.columns)) is None:
            listed = ", ".join(frame.columns)
            raise LikewiseError(f"Which of {listed} names the item? Say it with `--on RATINGS_COLUMN=SOURCE_COLUMN`.")
        key = frame[name]
        pairs, how = _by_key(key, _keys(records, records.roles.id)), f"{key.name} = {records.roles.id}"
    else:
        pairs, how = _guess(frame, key, title, records)
    if not on and any(map(_holds_isbns, frame)) and len(by_isbn := _by_isbn(frame, records.frame)):
        pairs, how = _or_else(by_isbn, pairs), f"ISBN, or else by {how}"
    return ItemJoin(frame, pairs, how, key, title, not on)


def report(join: ItemJoin, records: Records) -> None:
    """Say what joined and what did not. Raises if it may be the wrong join."""
    frame, pairs, how, key, title, _ = join
    shown, found, finder = join.names, join.found, records.finder
    missed = _missed(frame[join.left], shown.name, records, title is not None) if found < len(frame) else ""
    rate = f"{found:,} of {counted(len(frame), 'rating')} ({found / len(frame):.0%})"
    if join.doubtful:
        raise LikewiseError(
            f"Joining by {how} finds an item for only {rate}, so it may be the wrong join. Name it with "
            f"`--on RATINGS_COLUMN=SOURCE_COLUMN`, even if it is right.{_better_key(key, records, found)}{missed}"
        )
    firsts: dict[int, int] = {}
    for row, item, sure in pairs.iter_rows():
        if sure and firsts.setdefault(item, row) == row and len(firsts) == 3:
            break
    examples = "".join(f"\n  {shown[row]} -> {finder.label(item)}" for item, row in firsts.items())
    log.warning("Joined %s by %s.%s%s", rate, how, examples, missed)
    if not pairs["sure"].all():
        unsure = pairs.filter(~pl.col("sure"))["row"].unique(maintain_order=True)
        log.warning(
            "Not used: %s such as %r, which fit several items. Add years or ids.%s",
            counted(len(unsure), "rating"),
            shown[unsure[0]],
            "".join(
                f"\n  {shown[row]}: {' or '.join(map(finder.label, pairs.filter(row=row)['item'].head(3)))}"
                for row in unsure.filter(shown.gather(unsure).is_first_distinct()).head(10)
            ),
        )


def _missed(rows: pl.DataFrame, name: str, records: Records, titled: bool) -> str:
    names = as_text(rows[name]).drop_nulls().unique(maintain_order=True)
    if titled or not names.str.contains(r"^\S*\d\S*$").all():
        return list_missed(rows, rows[name], records)
    return f"\n  not found: {', '.join(names.head(3))}{', ...' * (len(names) > 3)}" if len(names) else ""


def _guess(
    frame: pl.DataFrame, key: pl.Series | None, title: pl.Series | None, records: Records
) -> tuple[pl.DataFrame, str]:
    names = title if title is not None else key
    assert names is not None
    titled = join_titles(frame, names, records)
    by_title = titled, f"{names.name} = {records.roles.title or 'title'}, with the year if known"
    if key is None or (frame.width == 1 and titled["row"].n_unique() == len(frame)):
        return by_title
    is_imdb = _holds_imdb_ids(key)
    is_numeric = all(map(str.isdecimal, _plain(key).drop_nulls().to_list()))
    target = _imdb_ids(records) if is_imdb else None
    if is_imdb and target is not None:  # IMDb ids never match by chance, so titles only fill the gaps
        pairs, how = _by_key(key, _keys(records, target.name, True), imdb=True), f"{key.name} = {target.name}"
        rest = titled.filter(
            _plain(target.gather(titled["item"])).is_null() | _plain(key).gather(titled["row"]).is_null()
        )
        both = _or_else(pairs, rest)
        return both, how + (", or else by title" if len(both) > len(pairs) else "")
    if name := find_column(key.name, records.frame.columns) or records.roles.id:
        target = records.frame[name]
    # Row numbers match any small ids by chance. They count only under the same name, or one such as 'id'.
    numbered = target is None or _holds_row_numbers(records, target.name)
    foreign = target is None or (
        target.name.lower() != key.name.lower() and name_words(key.name)[0] not in ("item", "id")
    )
    if is_numeric and numbered and foreign and title is None:
        raise LikewiseError(
            f"The source's ids are only row numbers, so {key.name!r} would join the wrong items. "
            f"Name the columns that agree with `--on {key.name}=SOURCE_COLUMN`.{_better_key(key, records, 0, target)}"
        )
    if target is None:
        return by_title
    pairs, how = _by_key(key, _keys(records, target.name)), f"{key.name} = {target.name}"
    if (title is not None and records.titles is not None) or (not is_numeric and len(titled) > len(pairs)):
        agree = len(pairs) and len(pairs.join(titled, on=["row", "item"], how="semi"))
        if agree > len(pairs) / 2 and name_words(key.name)[0] == "book":  # each edition has its own id
            return _or_else(pairs, titled), f"{how}, or else by title"
        return (pairs, how) if agree > len(pairs) / 2 else by_title
    if foreign and (better := _better_key(key, records, len(pairs))):
        raise LikewiseError(f"Joining by {how} may be wrong, for another column fits better.{better}")
    return pairs, how


def _better_key(key: pl.Series | None, records: Records, found: int, besides: pl.Series | None = None) -> str:
    if key is None:
        return ""
    spelled = _plain(key)
    rates = {c.name: spelled.is_in(_plain(c).implode()).sum() for c in records.frame if name_words(c.name)[-1] == "id"}
    rates.pop("" if besides is None else besides.name, None)
    best = max(rates, key=lambda name: rates[name], default=None)
    return f" Try `--on {key.name}={best}`, which finds {rates[best]:,}." if best and rates[best] > found else ""


def _or_else(pairs: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([pairs, others.join(pairs, on="row", how="anti")]).sort("row", "item")


def _holds_imdb_ids(column: pl.Series) -> bool:
    """Whether a column holds IMDb ids. MovieLens writes them without 'tt', under the name imdbId."""
    cells = filter(None, as_text(column[:200]).to_list())
    return "".join(name_words(column.name)) == "imdbid" or any(map(_IMDB_ID.fullmatch, cells))


def _holds_isbns(column: pl.Series) -> bool:
    return name_words(column.name) == ["isbn"]


def _plain(ids: pl.Series) -> pl.Series:
    """Ids as text, without what spreadsheets add: 7.0 is 7, and ="007" is 007."""
    spelled = as_text(ids).str.strip_chars()
    # To compile these patterns takes longer than all the rest of a short join.
    if spelled.str.ends_with('"').any() or spelled.str.ends_with(".0").any():
        spelled = spelled.str.replace(r'^="(.*)"$', "$1").str.replace(r"^(\d+)\.0$", "$1")
    return spelled if spelled.str.len_bytes().min() else spelled.replace("", None)


@cached_on_owner
def _imdb_ids(records: Records) -> pl.Series | None:
    return next(filter(_holds_imdb_ids, records.frame), None)


@cached_on_owner
def _holds_row_numbers(records: Records, name: str) -> bool:
    return _keys(records, name).equals(pl.int_range(1, len(records) + 1, eager=True).cast(pl.String))


@cached_on_owner
def _keys(records: Records, name: str, imdb: bool = False) -> pl.Series:
    return _as_keys(records.frame[name], imdb)


def _as_keys(ids: pl.Series, imdb: bool) -> pl.Series:
    return _plain(ids).str.replace(r"^(?:tt)?0*", "") if imdb else _plain(ids)


def _by_key(key: pl.Series, keys: pl.Series, imdb: bool = False) -> pl.DataFrame:
    """`keys` are the items', as `_as_keys` spells them."""
    rows, items = _as_keys(key, imdb).to_frame("key").with_row_index("row"), keys.to_frame("key").with_row_index("item")
    return rows.join(items, on="key", maintain_order="left_right").select("row", "item", sure=True)


def _by_isbn(ratings: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    none = pl.DataFrame(schema={"row": pl.UInt32, "item": pl.UInt32, "sure": pl.Boolean})
    joins = (
        _by_key(_isbn_13(key), _isbn_13(target))
        for key in filter(_holds_isbns, ratings)
        for target in filter(_holds_isbns, items)
    )
    return pl.concat([none, *joins]).unique().sort("row", "item")


def _isbn_13(column: pl.Series) -> pl.Series:
    """Each ISBN in its long form. A short one may have lost its leading zeros as a number."""
    code = pl.lit(_plain(column)).str.replace_all("[- ]", "")
    body = "978" + code.str.extract(r"^(\d{6,9})[\dXx]$").str.zfill(9)
    total = pl.sum_horizontal(body.str.slice(at, 1).cast(pl.Int64) * (3 if at % 2 else 1) for at in range(12))
    return pl.select(
        pl.coalesce(code.str.extract(r"^(97[89]\d{10})$"), body + ((1000 - total) % 10).cast(pl.String))
    ).to_series()
