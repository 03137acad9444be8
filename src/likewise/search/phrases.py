"""Find the items that hold a query's phrases, and none of what it excludes."""

from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.parallel import in_order
from likewise.records.records import Records
from likewise.search.bm25 import Bm25
from likewise.search.syntax import Query
from likewise.text.languages import stems
from likewise.values.frames import as_text
from likewise.values.tags import tag_lists

_FIRST_ITEMS, _MOST_ITEMS = 50, 6000  # that are read at once


class Phrases:
    """Checks phrases. The index has no positions, so it finds the items with all terms, and their texts are read."""

    def __init__(self, index: Bm25, records: Records, query: Query) -> None:
        self._index, self._records, reader = index, records, index.reader
        self.possible = np.ones(index.size, bool)
        self._unsure = np.zeros(index.size, bool)
        self._wanted: list[tuple[list[str], bool]] = []
        texts = [*query.required, *query.excluded]
        terms, (words, numbers, starts) = index.terms_in(texts), reader.counter.in_sequence(pl.Series(texts))
        for at, phrase in enumerate(np.split(numbers, starts[1:-1])):
            if not len(phrase):
                continue
            own, is_required = terms[[at]].indices, at < len(query.required)
            holds = np.bincount(index.counts[own].indices, minlength=index.size) == len(own)
            is_one_term = len(phrase) == 1 and reader.settings.ngram_range[0] == 1
            holds &= len(own) > 0 or not is_one_term
            if is_required or is_one_term:
                self.possible &= holds == is_required
            if not is_one_term:
                self._unsure |= holds
                self._wanted.append((stems(words.gather(phrase), reader.language).to_list(), is_required))

    def passing(self, items: Array) -> Iterator[int]:
        """Those of some `possible` items that pass, in the same order. Texts are read only as far as needed."""
        bounds = [0]
        while bounds[-1] < len(items):
            bounds.append(bounds[-1] + min(_FIRST_ITEMS + 7 * bounds[-1], _MOST_ITEMS))
        runs = [items[start:stop] for start, stop in pairwise(bounds)]
        # The first runs usually suffice, so no thread reads ahead of them.
        for some in chain(
            map(self._sifted, runs[:3]), in_order(self._sifted, runs[3:], self._index.reader.settings.threads, 1)
        ):
            yield from some.tolist()

    def _sifted(self, items: Array) -> Array:
        unsure = items[self._unsure[items]]
        if not len(unsure):
            return items
        reader, (owners, cells) = self._index.reader, self._cells(unsure)
        terms, numbers, starts = reader.counter.in_sequence(cells)
        keys, fails = stems(terms, reader.language), np.zeros(self._index.size, bool)
        for phrase, is_required in self._wanted:
            places = np.flatnonzero((keys == phrase[0]).to_numpy()[numbers[: max(len(numbers) - len(phrase) + 1, 0)]])
            for step, key in enumerate(phrase[1:], 1):
                places = places[(keys == key).to_numpy()[numbers[places + step]]]
            cell = np.searchsorted(starts, places, "right") - 1
            holders = owners.to_numpy()[cell[places + len(phrase) <= starts[cell + 1]]]
            fails[unsure] |= np.isin(unsure, holders) != is_required
        return np.asarray(items[~fails[items]])

    def _cells(self, items: Array) -> pl.DataFrame:
        """item, cell: a row for each cell and each tag, since no phrase spans two."""
        found = []
        for field in self._index.fields.values():
            for name in field.spec.columns:
                cells = self._records.column(name).gather(items)
                if not field.is_text:
                    cells = tag_lists(cells)
                elif cells.dtype != pl.List(pl.String):
                    cells = as_text(cells)
                pieces = pl.DataFrame({"item": items, "cell": cells})
                found.append(pieces if cells.dtype == pl.String else pieces.explode("cell"))
        return pl.concat(found).drop_nulls()
