"""Join the rows of a ratings file to items by title, checked by year and by author or director."""

from functools import lru_cache

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.records.finder import ALIAS, MAIN, WHOLE, Finder, names_in, split_year, title_key, years_of
from likewise.records.inference import name_words
from likewise.records.records import Records
from likewise.values.frames import as_text

_AUTHORS, _DIRECTORS = ("author", "authors"), ("director", "directors")
_TITLE_KINDS = {"original", "primary", "english", "alternative", "alternate", "book", "movie", "film"}
_NOT_OF_RELEASE = {"rated", "watched", "read", "added", "birth", "end"}
_NO_SUBTITLE = ALIAS + 1
_VOLUME = r"#\s*(\d[\d.-]*)[^()]*\)"
# A missing year fits worse than the next year, and better than any other.
_UNKNOWN_GAP = 1.5
_TO_COMMAS = str.maketrans("|;/", ",,,")
_LISTED, _LOOKED_UP = 30, 500


def other_titles(frame: pl.DataFrame) -> list[pl.Series]:
    """The columns named as 'Title' and 'Original Title' are."""
    return [column for column in frame if set(name_words(column.name)) - _TITLE_KINDS == {"title"}]


def join_titles(frame: pl.DataFrame, titles: pl.Series, records: Records, finder: Finder) -> pl.DataFrame:
    """(row, item, sure). Of the items that may be meant, the same author wins, then the year, then the fuller name."""
    # A date in a ratings file says when the item was rated, not when it came out.
    rows = _described(frame, titles.name, years_of(titles.to_frame(), titles.name))
    rows = rows.with_row_index("row").group_by(rows.columns, maintain_order=True).agg("row")
    items = _described(records.frame, records.roles.title, finder.years)
    books = rows["authors"].is_not_null().any() and items["authors"].is_not_null().any()
    pairs = _named(rows.with_row_index("entry"), books).join(
        _named(items.with_row_index("item"), books), on="key", suffix="_of_item"
    )
    gaps = (
        (pl.col(ours) - pl.col(theirs + "_of_item" * (theirs in rows.columns))).abs()
        for ours in rows.select("^year.*$").columns
        for theirs in items.select("^year.*$").columns
    )
    # Where the year of the original is left empty, that of a later edition says nothing against an item.
    reprint = pl.col("undated") & (pl.coalesce(rows.select("^year.*$").columns) > pl.col("year0_of_item"))
    pairs = pairs.with_columns(
        gap=pl.min_horizontal(*gaps, pl.when(reprint).then(_UNKNOWN_GAP)).fill_null(_UNKNOWN_GAP),
        author=_share_a_name(pairs["authors"], pairs["authors_of_item"]),
        director=_share_a_name(pairs["directors"], pairs["directors_of_item"]),
        fuller=pl.min_horizontal("part", "part_of_item"),
        shorter=pl.max_horizontal("part", "part_of_item"),
    )
    gap, fuller, shorter = pl.col("gap"), pl.col("fuller"), pl.col("shorter")
    same_author, same_volume = pl.col("author").fill_null(False), pl.col("volume") == pl.col("volume_of_item")
    pairs = pairs.filter(
        pl.col("author").fill_null(True) & pl.col("director").fill_null(True) & same_volume.fill_null(True),
        (gap < 2) | same_author,  # the editions of a book differ in year
        # The less of the two titles agrees, the more else must: 'The Office (UK)' is not 'The Office (US)'.
        pl.when(shorter == _NO_SUBTITLE)
        .then(same_author & (gap == 0) & (fuller <= MAIN))
        .when(fuller == WHOLE)
        .then((shorter <= MAIN) | (gap <= 1))
        .otherwise((fuller == MAIN) & ((gap == 0) | same_author | same_volume)),
    )
    for misfit in (~same_author, gap, fuller + shorter):
        pairs = pairs.filter(misfit == misfit.min().over("entry"))
    pairs = pairs.unique(["entry", "item"]).select("row", "item", sure=pl.len().over("entry") == 1)
    return pairs.explode("row").sort("row", "item")


def list_missed(frame: pl.DataFrame, titles: pl.Series, records: Records, finder: Finder) -> str:
    """A line for each title that did not join, with the nearest title. Those that are likeliest to be there lead."""
    from rapidfuzz import fuzz, process

    rows = _described(frame, titles.name, years_of(titles.to_frame(), titles.name))
    people = pl.coalesce("authors", "directors")
    missed = rows.select("title0", year=pl.coalesce("^year.*$"), people=people).drop_nulls("title0")
    missed = missed.unique(maintain_order=True)
    items = _described(records.frame, records.roles.title, finder.years).select("title0", people=people)
    known = [
        _main_key(title) if title and "(" in title else key
        for title, key in zip(items["title0"], finder.keys, strict=True)
    ]
    lines = []
    for title, year, by in missed.head(_LOOKED_UP).iter_rows():
        line = f"\n  not found: {title}" + (f" ({year:.0f})" if year and split_year(title)[1] is None else "")
        near = process.extract(_main_key(title[:200]), known, scorer=fuzz.ratio, score_cutoff=60, limit=5)
        if near:
            _, score, item = min(near, key=lambda hit: (-hit[1], abs(finder.years[hit[2]] - (year or 0))))
            line += f"; nearest: {finder.label(item)}"
            if score == 100 and by and (theirs := items["people"][item]) and theirs != by:
                line += f", by {theirs}"
        lines.append((near[0][1] if near else 0, line))
    lines.sort(key=lambda line: -line[0])
    more = f"\n  and {len(missed) - _LISTED:,} more" if len(missed) > _LISTED else ""
    return "".join(line for _, line in lines[:_LISTED]) + more


def _main_key(title: str) -> str:
    return [key for key, part in names_in(split_year(title)[0]).items() if part <= MAIN][-1]


def _described(frame: pl.DataFrame, title: str | None, years: Array) -> pl.DataFrame:
    """Each row's titles, years, authors, directors and number in its series, and whether its original year is empty."""
    nothing = pl.Series([], dtype=pl.String).clear(len(frame))
    titles = [as_text(frame[title]) if title else nothing]
    titles += [as_text(column) for column in other_titles(frame) if column.name != title]
    words = {column.name: set(name_words(column.name)) for column in frame}
    dated = [name for name in words if "year" in words[name] and not words[name] & _NOT_OF_RELEASE]
    dated.sort(key=lambda name: "original" not in words[name])
    every_year = [years, *(years_of(frame[[name]], None) for name in dated)]

    def people(names: tuple[str, ...]) -> pl.Series:
        found = (name for name in words if len(own := words[name] - {"book", "name"}) == 1 and own <= set(names))
        return next((as_text(frame[name]) for name in found), nothing)

    return pl.DataFrame(
        {f"title{n}": column for n, column in enumerate(titles)}
        | {f"year{n}": pl.Series(column, nan_to_null=True) for n, column in enumerate(every_year)}
        | {"authors": people(_AUTHORS), "directors": people(_DIRECTORS), "volume": titles[0].str.extract(_VOLUME)}
        | {
            "undated": np.isnan(every_year[1])
            if dated and "original" in words[dated[0]]
            else np.zeros(len(frame), bool)
        }
    )


def _named(table: pl.DataFrame, books: bool) -> pl.DataFrame:
    """Each row once for each of its names, as `key` and `part`."""
    columns = table.select("^title.*$").columns
    table = pl.concat(table.with_columns(title=name).drop(columns) for name in columns)
    names = [name for title in table["title"].drop_nulls().unique() for name in _names_of(title, books)]
    schema = {"title": pl.String, "key": pl.String, "part": pl.Int64}
    return table.join(pl.DataFrame(names, schema=schema, orient="row"), on="title")


@lru_cache(100_000)  # a service joins each newcomer's ratings to the same catalogue
def _names_of(title: str, books: bool) -> tuple[tuple[str, str, int], ...]:
    parts = names_in(split_year(title)[0])
    if books and ": " in title:
        parts.setdefault(title_key(title.partition(": ")[0]), _NO_SUBTITLE)
    return tuple((title, key, part) for key, part in parts.items() if key)


def _share_a_name(ours: pl.Series, theirs: pl.Series) -> pl.Series:
    """Whether two lists of people name one person, however spelled. Null where either is empty."""
    from rapidfuzz import fuzz

    def share(one: str, other: str) -> bool:
        surnames, words = _surnames(one), title_key(other).split()
        return any(fuzz.ratio(surname, word) >= 80 for surname in surnames for word in words)

    return pl.Series(
        [share(a, b) or share(b, a) if a and b else None for a, b in zip(ours, theirs, strict=True)], dtype=pl.Boolean
    )


def _surnames(people: str) -> list[str]:
    names = (title_key(name).removesuffix(" jr").split() for name in people.translate(_TO_COMMAS).split(","))
    return [words[-1] for words in names if words]
