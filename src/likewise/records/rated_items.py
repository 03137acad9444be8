"""Find the items that the rows of a ratings file are about, and refuse a join that may be wrong."""

import re
from collections.abc import Sequence

import polars as pl

from likewise.errors import LikewiseError
from likewise.notices import counted, log
from likewise.records.finder import Finder, split_year, title_key, years_of
from likewise.records.inference import name_words
from likewise.records.records import Records
from likewise.values.columns import column_named, find_column
from likewise.values.frames import as_text

_ID_NAMES = ("const", "tconst", "imdbid", "item", "itemid", "movieid", "filmid", "productid", "bookid", "id")
_TITLE_NAMES = ("title", "name", "movie", "film")
ITEM_NAMES = (*_ID_NAMES, *_TITLE_NAMES, "movieId", "item_id")
_IMDB_ID = r"^tt\d{7,}$"


def first_column(frame: pl.DataFrame, names: Sequence[str]) -> pl.Series | None:
    """The column with the earliest of these names, whatever its case and spacing."""
    by_name = {re.sub(r"[\W_]", "", column.name.lower()): column for column in frame}
    return next((by_name[name] for name in names if name in by_name), None)


def join_items(frame: pl.DataFrame, records: Records, finder: Finder, on: str | None) -> pl.DataFrame:
    """(row, item, sure) for each rated item. A title that fits several items gives them all, and none is sure."""
    key, title = first_column(frame, _ID_NAMES), first_column(frame, _TITLE_NAMES)
    if on:
        own, _, other = on.partition("=")
        key, target = frame[column_named(own.strip(), frame.columns)], records.column(other.strip() or own.strip())
        by_title = target.name == records.roles.title
        pairs, how = _by_title(frame, key, finder) if by_title else _by_key(key, target), f"{key.name} = {target.name}"
    elif key is None and title is None:
        if (name := find_column(records.roles.id or "", frame.columns)) is None:
            listed = ", ".join(frame.columns)
            raise LikewiseError(f"Which of {listed} names the item? Say it with `--on RATINGS_COLUMN=SOURCE_COLUMN`.")
        key = frame[name]
        pairs, how = _by_key(key, records.ids), f"{key.name} = {records.roles.id}"
    else:
        pairs, how = _guess(frame, key, title, records, finder)
    found = pairs["row"].n_unique()
    rate = f"{found:,} of {counted(len(frame), 'rating')} ({found / len(frame):.0%})"
    if not found or (not on and found < len(frame) / 2):
        raise LikewiseError(
            f"Joining by {how} finds an item for only {rate}, so it may be the wrong join. Name it with "
            f"`--on RATINGS_COLUMN=SOURCE_COLUMN`, even if it is right.{_better_key(key, records, found)}"
        )
    shown = title if title is not None else key
    assert shown is not None
    sure = pairs.filter("sure").unique("item", maintain_order=True)
    examples = "".join(f"\n  {shown[row]} -> {finder.label(item)}" for row, item, _ in sure.head(3).iter_rows())
    missed = as_text(shown).filter(~pl.int_range(len(frame), eager=True).is_in(pairs["row"].cast(pl.Int64).implode()))
    if len(missed := missed.drop_nulls().unique(maintain_order=True)):
        examples += f"\n  not found: {', '.join(missed.head(3))}{', ...' * (len(missed) > 3)}"
    log.warning("Joined %s by %s.%s", rate, how, examples)
    if len(unsure := pairs.filter(~pl.col("sure"))["row"].unique(maintain_order=True)):
        log.warning(
            "Not used: %s such as %r, which fit several items. Add years.",
            counted(len(unsure), "rating"),
            shown[unsure[0]],
        )
    return pairs


def _guess(
    frame: pl.DataFrame, key: pl.Series | None, title: pl.Series | None, records: Records, finder: Finder
) -> tuple[pl.DataFrame, str]:
    names = title if title is not None else key
    assert names is not None
    titled = _by_title(frame, names, finder)
    by_title = titled, f"{names.name} = {records.roles.title or 'title'}, with the year if known"
    if key is None or (frame.width == 1 and titled["row"].n_unique() == len(frame)):
        return by_title
    is_imdb = bool(as_text(key).str.contains(_IMDB_ID).any())
    is_numeric = bool(as_text(key).str.contains(r"^\d+$").all())
    target = (
        next((c for c in records.frame if as_text(c[:200]).str.contains(_IMDB_ID).any()), None) if is_imdb else None
    )
    if target is None and (name := find_column(key.name, records.frame.columns) or records.roles.id):
        target = records.frame[name]
    # Row numbers coincide with any other small ids. They count only if the name is the same, or generic, as 'id' is.
    numbered = target is None or as_text(target).equals(pl.int_range(1, len(records) + 1, eager=True).cast(pl.String))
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
    pairs, how = _by_key(key, target), f"{key.name} = {target.name}"
    if is_imdb and len(pairs):  # such ids never coincide, and titles can find what they miss
        rest = titled.join(pairs, on="row", how="anti")
        rest = rest.filter(target.gather(rest["item"]).is_null())
        return pl.concat([pairs, rest]).sort("row"), how + (", or else by title" if len(rest) else "")
    if (title is not None and records.titles is not None) or (not is_numeric and len(titled) > len(pairs)):
        agree = len(pairs.join(titled, on=["row", "item"], how="semi"))
        return (pairs, how) if agree > len(pairs) / 2 else by_title
    if foreign and (better := _better_key(key, records, len(pairs))):
        raise LikewiseError(f"Joining by {how} may be wrong, for another column fits better.{better}")
    return pairs, how


def _better_key(key: pl.Series | None, records: Records, found: int, besides: pl.Series | None = None) -> str:
    if key is None:
        return ""
    spelled = as_text(key)
    rates = {c.name: spelled.is_in(as_text(c).implode()).sum() for c in records.frame if name_words(c.name)[-1] == "id"}
    rates.pop("" if besides is None else besides.name, None)
    best = max(rates, key=lambda name: rates[name], default=None)
    return f" Try `--on {key.name}={best}`, which finds {rates[best]:,}." if best and rates[best] > found else ""


def _by_key(key: pl.Series, target: pl.Series) -> pl.DataFrame:
    rows, items = (
        as_text(column).str.strip_chars().str.replace(r"^(\d+)\.0$", "$1").to_frame("key").with_row_index(name)
        for column, name in ((key, "row"), (target, "item"))
    )
    return rows.join(items, on="key", maintain_order="left_right").select("row", "item", sure=True)


def _by_title(frame: pl.DataFrame, titles: pl.Series, finder: Finder) -> pl.DataFrame:
    """Where both sides have a year, they must be within one. The nearest year wins."""
    spelled = as_text(titles)
    distinct = spelled.drop_nulls().unique()
    keys = pl.Series([title_key(split_year(title)[0]) for title in distinct], dtype=pl.String)
    # A date in a ratings file says when the item was rated, not when it came out.
    dated = frame.select(c for c in frame if "year" in name_words(c.name) or c.name == titles.name)
    rows = pl.DataFrame(
        {"key": spelled.replace_strict(distinct, keys, default=None), "year": years_of(dated, titles.name)}
    )
    items = pl.DataFrame({"key": finder.keys, "its_year": finder.years})
    pairs = rows.with_row_index("row").join(items.with_row_index("item"), on="key", maintain_order="left_right")
    pairs = pairs.with_columns(gap=(pl.col("year") - pl.col("its_year")).abs().fill_nan(1.5)).filter(pl.col("gap") < 2)
    pairs = pairs.filter(pl.col("gap") == pl.col("gap").min().over("row"))
    return pairs.select("row", "item", sure=pl.len().over("row") == 1)
