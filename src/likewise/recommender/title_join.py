"""Join the rows of a ratings file to items by title, checked by year and by author or director.

What is cached on the records outlives a request, so nothing of a person's ratings may go into it.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.recommender.title_variants import is_misspelled, is_reworded
from likewise.records.finder import ALIAS, MAIN, WHOLE, names_in, split_year, title_key, years_of
from likewise.records.records import Records
from likewise.schema import headers
from likewise.values.caching import cached_on_owner
from likewise.values.columns import name_words
from likewise.values.frames import as_text

_NO_SUBTITLE = ALIAS + 1
_VOLUME = re.compile(r"#\s*(\d[\d.-]*+)[^()]{0,200}+\)")
# A missing year fits worse than the next year, and better than any other.
_UNKNOWN_GAP = 1.5
_TO_COMMAS = str.maketrans("|;/", ",,,")
_LISTED, LOOKED_UP = 30, 500


class Missed(NamedTuple):
    """A title that did not join, and the item that it may mean, if any. `by` is set if only its people differ.

    A `namesake` has the very title but another year, so it is seldom the same work.
    """

    row: int
    name: str
    nearest: int | None = None
    closeness: float = 0
    by: str | None = None
    namesake: bool = False


class _Work(NamedTuple):
    """What a row says of a film or a book. It is `undated` if the year of the original is left empty."""

    titles: tuple[str | None, ...]
    years: tuple[float | None, ...]
    authors: str | None
    directors: str | None
    undated: bool
    volume: str | None

    @property
    def year(self) -> float | None:
        return next((year for year in self.years if year is not None), None)

    @property
    def people(self) -> str | None:
        return self.directors if self.authors is None else self.authors


def other_titles(frame: pl.DataFrame) -> list[pl.Series]:
    """The columns named as 'Title' and 'Original Title' are."""
    return [column for column in frame if set(name_words(column.name)) - headers.TITLE_QUALIFIER_WORDS == {"title"}]


def join_titles(frame: pl.DataFrame, titles: pl.Series, records: Records) -> pl.DataFrame:
    """The columns row, item and sure. Among items of one title, the author decides, then the year, then the name."""
    (works, work_of), items = _rated(frame, titles), _items(records)
    books = _has_authors(records) and any(work.authors is not None for work in works)
    by_name, meant = _by_name(records, books), []
    for work in works:
        fits = [
            (misfit, item)
            for key, part in _names_of(work, books)
            for item, its_part in by_name.get(key, ())
            if (misfit := _misfit(work, items[item], min(part, its_part), max(part, its_part)))
        ]
        least = min(fits)[0] if fits else None
        meant.append(sorted({item for misfit, item in fits if misfit == least}))
    found = pl.Series(meant, dtype=pl.List(pl.UInt32)).gather(work_of)
    sizes = np.array(list(map(len, meant)), np.int64)[work_of]
    rows = np.repeat(np.arange(len(frame), dtype=np.uint32), sizes)
    return pl.DataFrame({"row": rows, "item": found.explode().drop_nulls(), "sure": sizes[rows] == 1})


def _misfit(ours: _Work, theirs: _Work, fuller: int, shorter: int) -> tuple[bool, float, int] | None:
    """How badly two works with one name fit; None if they differ. The numbers are the name's part in each title."""
    gap = _years_apart(ours, theirs)
    same_author = _share_a_name(ours.authors, theirs.authors)
    same_volume = ours.volume == theirs.volume if ours.volume and theirs.volume else None
    if False in (same_author, same_volume, _share_a_name(ours.directors, theirs.directors)):
        return None
    if gap >= 2 and not same_author:  # the editions of a book differ in year
        return None
    # If only parts of the titles agree, other fields must too: 'The Office (UK)' is not 'The Office (US)'.
    if shorter == _NO_SUBTITLE:
        fits = same_author and gap == 0 and fuller <= MAIN
    elif fuller == WHOLE:
        fits = shorter <= MAIN or gap <= 1
    else:
        fits = fuller == MAIN and (gap == 0 or same_author or same_volume)
    return (not same_author, gap, fuller + shorter) if fits else None


def _years_apart(ours: _Work, theirs: _Work) -> float:
    gaps = [abs(one - other) for one in ours.years if one is not None for other in theirs.years if other is not None]
    # Where the year of the original is left empty, that of a later edition says nothing against an item.
    if ours.undated and ours.year is not None and theirs.years[0] is not None and ours.year > theirs.years[0]:
        gaps.append(_UNKNOWN_GAP)
    return min(gaps, default=_UNKNOWN_GAP)


def nearest_titles(frame: pl.DataFrame, titles: pl.Series, records: Records) -> tuple[list[Missed], int]:
    """The item that each of the first distinct titles may mean, closest first; and the number of distinct titles."""
    rows: dict[tuple[str, float | None, str | None], int] = {}
    works, work_of = _rated(frame, titles)
    for work, row in zip(works, np.unique(work_of, return_index=True)[1].tolist(), strict=True):
        if work.titles[0]:
            rows.setdefault((work.titles[0], work.year, work.people), row)
    missed = []
    for (title, year, by), row in islice(rows.items(), LOOKED_UP):
        name = title + (f" ({year:.0f})" if year and split_year(title)[1] is None else "")
        if near := list(_may_mean(works[work_of[row]], title, records)):
            namesake, score, _, item = min(near, key=lambda hit: (hit[0], -hit[1], *hit[2:]))
            theirs = _items(records)[item].people
            other_people = theirs if score == 100 and by and theirs != by else None
            missed.append(Missed(row, name, item, score, other_people, namesake))
        else:
            missed.append(Missed(row, name))
    return sorted(missed, key=lambda each: (each.nearest is None, each.namesake, -each.closeness)), len(rows)


def _may_mean(work: _Work, title: str, records: Records) -> Iterator[tuple[bool, float, float, int]]:
    """For each item that may be this work: is it a namesake, how close is its title, the gap in years, its position.

    Every title has a nearest one, and most are of other works. So a title that differs needs a cause: it lacks a
    subtitle, is worded otherwise or is misspelled. The looser the cause, the more the year or the people must agree.
    """
    from rapidfuzz import fuzz, process

    key, keys, items = _main_key(title[:200]), _main_keys(records), _items(records)
    shortened = {
        item
        for name, part in _names_of(work, books=True)
        for item, its_part in _by_name(records, True).get(name, ())
        if min(part, its_part) <= MAIN
    }
    alike = process.extract(key, keys, scorer=fuzz.ratio, score_cutoff=60, limit=20)
    for item in shortened.union(hit[2] for hit in alike):
        theirs, other = items[item], keys[item] or ""
        gap = _years_apart(work, theirs)
        same_author = _share_a_name(work.authors, theirs.authors)
        same_director = _share_a_name(work.directors, theirs.directors)
        if key == other:
            fits = True
        elif False in (same_author, same_director) or (gap >= 2 and not same_author):
            fits = False
        elif gap == 0:
            fits = item in shortened or is_reworded(key, other) or is_misspelled(key, other, most=2)
        else:
            fits = is_misspelled(key, other, int(bool(gap == _UNKNOWN_GAP or same_author)), _title_words(records))
        if fits:
            yield gap >= 2 and not same_author, fuzz.ratio(key, other), gap, item


def list_missed(frame: pl.DataFrame, titles: pl.Series, records: Records) -> str:
    """A line for each title that did not join, with the item that it may mean."""
    missed, count = nearest_titles(frame, titles, records)
    lines = (
        f"\n  not found: {each.name}"
        + ("" if each.nearest is None else f"; nearest: {records.finder.label(each.nearest)}")
        + (f", by {each.by}" if each.by else "")
        for each in missed[:_LISTED]
    )
    return "".join(lines) + (f"\n  and {count - _LISTED:,} more" if count > _LISTED else "")


def _rated(frame: pl.DataFrame, titles: pl.Series) -> tuple[list[_Work], Array]:
    # A date in a ratings file says when the item was rated, not when it came out.
    return _described(frame, titles.name, years_of(titles.to_frame(), titles.name))


@cached_on_owner
def _items(records: Records) -> list[_Work]:
    works, work_of = _described(records.frame, records.roles.title, records.finder.years)
    return [works[number] for number in work_of.tolist()]


@cached_on_owner
def _has_authors(records: Records) -> bool:
    return any(work.authors is not None for work in _items(records))


@cached_on_owner
def _by_name(records: Records, books: bool) -> dict[str, list[tuple[int, int]]]:
    """The items that have each name, and which part of their title it is."""
    found: dict[str, list[tuple[int, int]]] = {}
    for item, work in enumerate(_items(records)):
        for key, part in _names_of(work, books):
            found.setdefault(key, []).append((item, part))
    return found


@cached_on_owner
def _main_keys(records: Records) -> list[str | None]:
    titled = zip((work.titles[0] for work in _items(records)), records.finder.keys, strict=True)
    return [_main_key(title) if title and "(" in title else key for title, key in titled]


@cached_on_owner
def _title_words(records: Records) -> set[str]:
    return {word for key in _main_keys(records) if key for word in key.split()}


def _main_key(title: str) -> str:
    return [key for key, part in names_in(split_year(title)[0]).items() if part <= MAIN][-1]


def _described(frame: pl.DataFrame, title: str | None, years: Array) -> tuple[list[_Work], Array]:
    """The distinct works in a table, and each row's number among them."""
    nothing = [None] * len(frame)
    titles = [as_text(frame[title]).to_list() if title else nothing]
    titles += [as_text(column).to_list() for column in other_titles(frame) if column.name != title]
    words = {column.name: set(name_words(column.name)) for column in frame}
    dated = [name for name in words if "year" in words[name] and not words[name] & headers.OTHER_YEAR_WORDS]
    dated.sort(key=lambda name: "original" not in words[name])
    every_year = [years, *(years_of(frame[[name]], None) for name in dated)]

    def people(names: set[str]) -> list[Any]:
        found = (name for name in words if len(own := words[name] - {"book", "name"}) == 1 and own <= names)
        return next((as_text(frame[name]).to_list() for name in found), nothing)

    undated = np.isnan(every_year[1]) if dated and "original" in words[dated[0]] else np.zeros(len(frame), bool)
    rows = zip(
        zip(*titles, strict=True),
        zip(*(pl.Series(column, nan_to_null=True).to_list() for column in every_year), strict=True),
        people(headers.AUTHOR_WORDS),
        people(headers.DIRECTOR_WORDS),
        undated.tolist(),
        strict=True,
    )
    numbers: dict[tuple[Any, ...], int] = {}
    work_of = np.array([numbers.setdefault(row, len(numbers)) for row in rows], np.int64)
    volumes = (_VOLUME.search(row[0][0] or "") for row in numbers)
    return [_Work._make((*row, found and found[1])) for row, found in zip(numbers, volumes, strict=True)], work_of


def _names_of(work: _Work, books: bool) -> Iterator[tuple[str, int]]:
    """The key of each name in a work's titles, with its part."""
    for title in filter(None, work.titles):
        parts = names_in(split_year(title)[0])
        if books and ": " in title:
            parts.setdefault(title_key(title.partition(": ")[0]), _NO_SUBTITLE)
        yield from ((key, part) for key, part in parts.items() if key)


def _share_a_name(ours: str | None, theirs: str | None) -> bool | None:
    """Whether two lists of people name one person, however spelled. None if either is empty."""
    from rapidfuzz import fuzz

    def share(one: str, other: str) -> bool:
        surnames, words = _surnames(one), title_key(other).split()
        return any(fuzz.ratio(surname, word) >= 80 for surname in surnames for word in words)

    return share(ours, theirs) or share(theirs, ours) if ours and theirs else None


def _surnames(people: str) -> list[str]:
    names = (title_key(name).removesuffix(" jr").split() for name in people.translate(_TO_COMMAS).split(","))
    return [words[-1] for words in names if words]
