"""Find items by id or title, as people type them."""

import re
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import AmbiguousItemError, ItemNotFoundError
from likewise.records.record_table import RecordTable
from likewise.records.title_words import TitleWords
from likewise.schema import headers
from likewise.schema.name_keys import plain_name
from likewise.text.words import fold
from likewise.values.columns import name_words
from likewise.values.frames import as_text

_YEAR_AT_END = re.compile(r"(.*\S)\s*\((\d{4})\)\s*", re.DOTALL)
_ARTICLE_AT_END = re.compile(r"([^(]*), (the|an?|l[ae]s?|l'|el|los|il|der|die|das)( \(.*\))?")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[-./:](?=\d)")
_BRACKETS_AT_END = re.compile(r"\((?:a\.k\.a\.? )?([^()]*)\)$")
_LISTED = 10
# The parts of a title that can name its item: all of it, what stands before its brackets, and what stands in them.
WHOLE, MAIN, ALIAS = range(3)


def split_year(title: str) -> tuple[str, int | None]:
    """'Heat (1995)' is ('Heat', 1995)."""
    match = _YEAR_AT_END.fullmatch(title) if title.rstrip().endswith(")") else None
    return (match[1], int(match[2])) if match else (title, None)


def title_key(title: str) -> str:
    """A title's `plain_name`, with its article in front. A title keeps `and`, and what looks like a legal form."""
    key = fold(title.strip())
    if ", " in key and (moved := _ARTICLE_AT_END.fullmatch(key)):
        key = f"{moved[2]}{'' if moved[2] == 'l' + chr(39) else ' '}{moved[1]}"
    return plain_name(key.replace("'", "")) or key


def names_in(title: str) -> dict[str, int]:
    """The key of each name in a title, with its part. A series, as in 'Dune (Dune, #1)', is no name."""
    main, aliases = title.strip(), []
    while main.endswith(")") and (found := _BRACKETS_AT_END.search(main)) and found.start():
        main = main[: found.start()].rstrip()
        if "#" not in found[1]:
            aliases.append(found[1])
    names = {title_key(title): WHOLE}
    if main != title.strip():
        for name, part in ((main, MAIN), *((alias, ALIAS) for alias in aliases)):
            names.setdefault(title_key(name), part)
    return names


def years_of(frame: pl.DataFrame, title: str | None) -> Array:
    """Each row's year, or NaN: from a year column, a date column or the end of its title."""
    sources = [
        as_text(column).str.extract(r"\b(\d{4})\b")
        for word in headers.YEAR_WORDS
        for column in frame
        if word in name_words(column.name)
    ]
    if title:
        sources.append(as_text(frame[title]).str.extract(r"\((\d{4})\)\s*$"))
    years = np.full(len(frame), np.nan)
    for source in sources:
        years = np.where(np.isnan(years), source.cast(pl.Float64, strict=False).to_numpy(), years)
    return years


class Finder:
    """Looks up names among one set of records."""

    def __init__(self, records: RecordTable) -> None:
        self._records = records

    @cached_property
    def keys(self) -> pl.Series:
        """Each item's `title_key`, without a year; null for an item with no title."""
        if self._records.titles is None:
            return pl.Series([], dtype=pl.String).clear(len(self._records))
        titles = self._records.titles.to_list()
        return pl.Series([title_key(split_year(title)[0]) if title else None for title in titles], dtype=pl.String)

    @cached_property
    def years(self) -> Array:
        """Each item's year, or NaN."""
        return years_of(self._records.frame, self._records.roles.title)

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self._records.spelled_ids.to_list())}

    @cached_property
    def _by_title(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, key in enumerate(() if self._records.titles is None else self.keys.to_list()):
            positions.setdefault(key, []).append(position)
        # '3 10 to Yuma' finds '3:10 to Yuma', unless another title is written so.
        spaced: dict[str, list[int]] = {}
        for key in filter(_BETWEEN_DIGITS.search, filter(None, positions)):
            spaced.setdefault(_BETWEEN_DIGITS.sub(" ", key), []).extend(positions[key])
        return spaced | positions

    @cached_property
    def _by_alias(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        if (titles := self._records.titles) is not None:
            for position in titles.str.contains("(", literal=True).arg_true():
                for key in names_in(split_year(titles[position])[0]):
                    positions.setdefault(key, []).append(position)
        return positions

    @cached_property
    def _words(self) -> TitleWords:
        return TitleWords(self.keys)

    def named(self, name: Any) -> list[int]:
        """The items with exactly this id or title. What is not a string can only be an id."""
        if not isinstance(name, str):
            if self._records.ids.dtype.is_temporal() or self._records.ids.dtype.is_float():
                with suppress(TypeError, ValueError, pl.exceptions.PolarsError):
                    return (self._records.ids == pl.Series([name]).cast(self._records.ids.dtype)).arg_true().to_list()
            return self.with_id(str(name).removesuffix(".0") if isinstance(name, float) else str(name))
        for prefix, look_up in (("id:", self.with_id), ("title:", self.with_title)):
            if name.startswith(prefix) and (found := look_up(name.removeprefix(prefix))):
                return list(found)
        return sorted({*self.with_id(name), *self.with_title(name)}) or self._with_id_in_any_case(name)

    def one(self, name: Any) -> int:
        """The position of the one item with this name."""
        found = self.named(name)
        if len(found) == 1:
            return found[0]
        if found:
            listed = "".join(f"\n  {self.label(position)}" for position in found[:_LISTED])
            more = f"\n  and {len(found) - _LISTED} more" if len(found) > _LISTED else ""
            first = f"id:{self._records.spelled_ids[found[0]]}"
            raise AmbiguousItemError(
                f"{name!r} could be any of these:{listed}{more}\nChoose one as {first}, title:TITLE or 'TITLE (YEAR)'."
            )
        near = " or ".join(map(self.label, self.near(str(name).removeprefix("id:").removeprefix("title:"), 3)))
        hint = f"Did you mean {near}?" if near else "To search by words, use `--query`."
        raise ItemNotFoundError(f"No item has the id or title {name!r}. {hint}")

    def best(self, name: Any, limit: int) -> list[int]:
        """The items with this name, and then those near it."""
        found = self.named(name)
        near = self.near(str(name), limit, by_id=not found) if len(found) < limit else []
        return list(dict.fromkeys(found + near))[:limit]

    def near(self, name: str, limit: int, by_id: bool = True) -> list[int]:
        """Items whose title holds the name, prefixes first, or its words. If there are none, those spelled like it."""
        from rapidfuzz import fuzz, process

        key = title_key(split_year(name)[0])
        holding = self.keys.str.contains(key, literal=True).arg_true()
        keys = self.keys.gather(holding)
        bare = keys.str.strip_prefix("the ")
        begins = keys.str.starts_with(key) | bare.str.starts_with(key)
        order = np.lexsort((bare.str.len_chars().to_numpy(), ~begins.to_numpy().astype(bool)))
        found = holding.gather(order[:limit]).to_list()
        if len(found) < limit:
            found += self._words.holding(key, slips=False) or ([] if found else self._words.holding(key, slips=True))
        if found:
            return list(dict.fromkeys(found))[:limit]
        for names, typed in [(self.keys, key), *([(self._records.spelled_ids, name)] if by_id else [])]:
            spellings = names.drop_nulls().unique(maintain_order=True).to_list()
            if close := process.extract(typed[:200], spellings, scorer=fuzz.ratio, limit=limit, score_cutoff=70):
                return [position for spelling, _, _ in close for position in (names == spelling).arg_true()][:limit]
        return []

    def label(self, position: int) -> str:
        """'Heat (1995) [id:42]'."""
        identity = f"id:{self._records.spelled_ids[position]}"
        title = None if self._records.titles is None else self._records.titles[position]
        if not title:
            return identity
        title = " ".join(title.split())
        has_year = np.isfinite(self.years[position]) and split_year(title)[1] is None
        return f"{title} ({self.years[position]:.0f}) [{identity}]" if has_year else f"{title} [{identity}]"

    def with_id(self, name: str) -> list[int]:
        """The item with this id, if there is one."""
        position = self._by_id.get(name)
        return [] if position is None else [position]

    def _with_id_in_any_case(self, name: str) -> list[int]:
        return (self._records.spelled_ids.str.to_lowercase() == name.strip().lower()).arg_true().to_list()

    def with_title(self, name: str) -> list[int]:
        """The items with this title, which may end in a year."""
        title, year = split_year(name)
        key = title_key(title)
        if found := self._of_year(self._by_title.get(key, []), year):
            return found
        if found := self._of_year(self._by_alias.get(key, []), year):
            return found
        # An item whose own brackets say something else is not meant: 'The Office (UK)' is not 'The Office (US)'.
        parts = (key for key, part in names_in(title).items() if part == MAIN or (part == ALIAS and year))
        return self._of_year([at for key in parts for at in self._by_title.get(key, [])], year)

    def _of_year(self, found: list[int], year: int | None) -> list[int]:
        if year is None:
            return found
        return [at for at in found if self.years[at] == year] or [at for at in found if np.isnan(self.years[at])]
