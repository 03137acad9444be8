"""What is kept of each item before anything is known of the others: its counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from likewise.arrays import Array
from likewise.settings import Settings
from likewise.tables.frames import as_text, column_of
from likewise.tables.roles import Field
from likewise.tables.sources import read_text
from likewise.tables.tags import tag_lists
from likewise.text.counter import TermCounter
from likewise.text.counts import Counts, numbered
from likewise.text.words import fold


@dataclass(frozen=True)
class Features:
    """By field name. Number fields have none: they are read from the records."""

    counts: dict[str, Counts]

    @classmethod
    def stacked(cls, parts: Sequence[Features]) -> Features:
        """The items of all the parts."""
        return cls({name: Counts.stacked([part.counts[name] for part in parts]) for name in parts[0].counts})

    def take(self, positions: Array) -> Features:
        """The given items."""
        return Features({name: counts.take(positions) for name, counts in self.counts.items()})


def with_stop_words_read(settings: Settings) -> Settings:
    """Put the words of a stop-word file in place of its name, so that the settings stand alone."""
    name = settings.stop_words
    if not isinstance(name, str) or not (Path(name).suffix or Path(name).is_file() or len(Path(name).parts) > 1):
        return settings
    lines = [line for line in read_text(name, None).splitlines() if not line.startswith("#")]
    words = {word for line in lines for word in line.replace(",", " ").replace(";", " ").split()}
    return replace(settings, stop_words=tuple(sorted(words)))


def text_of(frame: pl.DataFrame, field: Field) -> pl.Series:
    """A text field's cells, with its columns joined."""
    columns = [
        column.list.join("\n") if column.dtype == pl.List(pl.String) else as_text(column)
        for column in frame.select(pl.selectors.by_name(field.columns))
    ]
    if len(columns) == 1:
        return columns[0]
    return pl.select(pl.concat_str(map(pl.lit, columns), separator="\n", ignore_nulls=True)).to_series()


def tag_key(tag: str) -> str:
    """One spelling for tags that differ in case or spacing."""
    return " ".join(fold(tag).split())


class Extractor:
    """Turns rows into features."""

    def __init__(self, fields: Sequence[Field], settings: Settings) -> None:
        self._fields = fields
        self._counter = TermCounter(settings)

    def extract(self, frame: pl.DataFrame) -> Features:
        """The features of each row."""
        counts = {}
        for field in self._fields:
            if field.kind == "text":
                counts[field.name] = self._counter.count(text_of(frame, field))
            elif field.kind == "tags":
                counts[field.name] = _count_tags([tag_lists(frame[name]) for name in field.columns])
        return Features(counts)

    def of_queries(self, texts: Sequence[str]) -> Features:
        """The features of free texts, each of which stands in every text field."""
        counts = self._counter.count(column_of("text", texts).cast(pl.String))
        return Features({field.name: counts for field in self._fields if field.kind == "text"})


def _count_tags(columns: list[pl.Series]) -> Counts:
    lists = pl.select(pl.concat_list(map(pl.lit, columns))).to_series() if len(columns) > 1 else columns[0]
    found = lists.explode().drop_nulls()
    tags, numbers = numbered(found)
    keys = pl.Series([tag_key(tag) for tag in tags.to_list()], dtype=pl.String)
    return Counts.of_terms(keys.gather(numbers), lists.list.len().to_numpy())
