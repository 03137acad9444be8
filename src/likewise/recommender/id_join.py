"""Find the items that the rows of a ratings file are about, and refuse a join that may be wrong."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.notices import counted, log
from likewise.recommender.title_join import join_titles, list_missed, other_titles
from likewise.records.records import Records
from likewise.schema import headers
from likewise.schema.logs import LogColumns
from likewise.values.caching import cached_on_owner
from likewise.values.columns import column_named, find_column, first_column, name_words
from likewise.values.frames import as_text, without_columns

_AS_GOOD = 0.9  # a column fits as well as the best if it has this share of its keys
_IMDB_ID = re.compile(r'\s*(tt\d{7,}|="tt\d{7,}")\s*')


class ItemJoin(NamedTuple):
    """(row, item, sure) for each rated item. A title that fits several items gives them all, and none is sure."""

    frame: pl.DataFrame
    pairs: pl.DataFrame
    how: str
    key: pl.Series | None
    title: pl.Series | None
    guessed: bool
    target: str | None = None  # the catalogue's column, if one was joined by its values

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


def join_items(frame: pl.DataFrame, records: Records, on: str | None, columns: LogColumns) -> ItemJoin:
    """Join by the columns in `on`; or else by ids, ISBNs and titles under their usual names; or else by values."""
    rest = without_columns(frame, [columns.user] if columns.user else [])
    if on or not columns.item:
        return _by_names(rest, records, on)
    key, named = frame[columns.item], first_column(rest, (*headers.ITEM_IDS, *headers.TITLES))
    # In a log, a column named id may only number the rows.
    is_named = named is not None and not (named.name == "id" != key.name and columns.user)
    is_usual = (is_named and bool(records.roles.id or records.roles.title)) or _holds_isbns(key)
    usual = _by_names(rest, records, None) if is_usual else None
    if usual and not usual.doubtful:
        return usual
    found = _by_values(rest, key, records)
    if found and not (usual and (found.doubtful or found.target == records.roles.title)):
        return found
    return usual or _by_names(rest, records, None)


def _by_values(frame: pl.DataFrame, key: pl.Series, records: Records) -> ItemJoin | None:
    """Join to the column of mostly distinct values that has most of the keys. Refuses if small numbers fit several."""
    keys = plain_ids(key.unique()).drop_nulls().str.to_lowercase()
    shares = {
        own.name: int(keys.is_in(plain_ids(own).str.to_lowercase().implode()).sum()) / max(len(keys), 1)
        for own in records.frame
        if not own.dtype.is_nested() and 2 * own.n_unique() > len(own) and own.name not in records.dropped
    }
    best = max(shares.values(), default=0)
    fitting = [name for name, share in shares.items() if share >= _AS_GOOD * best > 0]
    stem = name_words(key.name)[0].removesuffix("id")
    fitting = [name for name in fitting if stem and name_words(name)[0].startswith(stem)] or fitting
    if len(fitting) > 1 and records.roles.id not in fitting[:1]:
        raise LikewiseError(f"{key.name!r} fits {' and '.join(fitting)}. Choose with `--on {key.name}={fitting[0]}`.")
    if not fitting:
        return None
    if fitting[0] == records.roles.title:
        return _by_names(frame, records, f"{key.name}={fitting[0]}")._replace(guessed=True)
    folded = (
        None
        if key.cast(pl.String).str.contains(r"^\d*$").all()
        else as_text(records.frame[fitting[0]]).str.to_lowercase()
    )
    if folded is not None and folded.is_unique().all():
        pairs = _by_key(as_text(key).str.to_lowercase(), plain_ids(folded))
    else:
        pairs = _by_key(key, _keys(records, fitting[0]))
    return ItemJoin(frame, pairs, f"{key.name} = {fitting[0]}", key, None, True, fitting[0])


def _by_names(frame: pl.DataFrame, records: Records, on: str | None) -> ItemJoin:
    target = None
    key, title = first_column(frame, headers.ITEM_IDS), first_column(frame, headers.TITLES)
    title = next(iter(other_titles(frame)), None) if title is None else title
    if key is not None and _holds_imdb_ids(key) and _imdb_ids(records) is None:
        key = key if (other_key := first_column(frame.drop(key.name), headers.ITEM_IDS)) is None else other_key
    if on:
        own, _, other = on.partition("=")
        key, target = frame[column_named(own.strip(), frame.columns)], records.column(other.strip() or own.strip())
        how = f"{key.name} = {target.name}"
        if target.name == records.roles.title and target.name != records.roles.id:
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
    return ItemJoin(frame, pairs, how, key, title, not on, None if target is None else target.name)


def report(join: ItemJoin, records: Records) -> None:
    """Say what joined and what did not. Raises if it may be the wrong join."""
    frame, pairs, how, key, title, *_ = join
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
    is_numeric = all(map(str.isdecimal, plain_ids(key).drop_nulls().to_list()))
    target = _imdb_ids(records) if is_imdb else None
    if is_imdb and target is not None:  # IMDb ids never match by chance, so titles only fill the gaps
        pairs, how = _by_key(key, _keys(records, target.name, True), imdb=True), f"{key.name} = {target.name}"
        rest = titled.filter(
            plain_ids(target.gather(titled["item"])).is_null() | plain_ids(key).gather(titled["row"]).is_null()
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
    spelled = plain_ids(key)
    rates = {
        c.name: spelled.is_in(plain_ids(c).implode()).sum() for c in records.frame if name_words(c.name)[-1] == "id"
    }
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


def plain_ids(ids: pl.Series) -> pl.Series:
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
    return plain_ids(ids).str.replace(r"^(?:tt)?0*", "") if imdb else plain_ids(ids)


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
    code = pl.lit(plain_ids(column)).str.replace_all("[- ]", "")
    body = "978" + code.str.extract(r"^(\d{6,9})[\dXx]$").str.zfill(9)
    total = pl.sum_horizontal(body.str.slice(at, 1).cast(pl.Int64) * (3 if at % 2 else 1) for at in range(12))
    return pl.select(
        pl.coalesce(code.str.extract(r"^(97[89]\d{10})$"), body + ((1000 - total) % 10).cast(pl.String))
    ).to_series()
