"""What a search made of its query, so that the person who typed it can be told."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.records.records import Records
from likewise.search.places import searched_in
from likewise.search.reading import reader_of
from likewise.search.syntax import parse


class Interpretation(NamedTuple):
    """The items whose title or id is the query are `named` if they meet the condition, and else `filtered_out`."""

    corrections: dict[str, str]
    unknown: list[str]
    named: pl.DataFrame
    filtered_out: pl.DataFrame


def interpret(corpus: Corpus, text: str, where: str | None, show: Sequence[str], k: int) -> Interpretation:
    """Read a query as a search does. At most `k` items are listed in each table, with the columns `show`."""
    records, reader = corpus.records, reader_of(searched_in(corpus))
    (reading,) = reader.read([text])
    typed = _named(records, text)
    named = np.array(typed or _named(records, reading.text), np.int64)
    passing = records.passing(where) if len(named) else None
    passes = np.ones(len(named), bool) if passing is None else passing[named]
    tables = (pl.DataFrame(records.describe(named[own][:k], show)) for own in (passes, ~passes))
    return Interpretation(reading.replacements, [] if typed else reader.unknown_words(reading), *tables)


def _named(records: Records, text: str) -> list[int]:
    """Any title and any id counts, searched or not. Titles that are spelled just so come first."""
    query = parse(text)
    found = records.finder.named(query.words) if not query.excluded else []
    return sorted(found, key=lambda at: records.name(at).lower() != query.words.lower())
