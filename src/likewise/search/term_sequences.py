"""The terms of some items in the order in which they are written, with the places of each term."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from likewise.arrays import Array, sparse_rows
from likewise.records.records import Records
from likewise.search.bm25 import Bm25
from likewise.text.counts import numbered
from likewise.text.languages import stems
from likewise.values.frames import as_text
from likewise.values.tags import tag_lists


class TermSequences:
    """A positional index. It takes eight bytes for each word."""

    def __init__(self, index: Bm25, records: Records, items: Array) -> None:
        reader, (owners, cells) = index.reader, _cells(index, records, items)
        terms, numbers, self._starts = reader.counter.in_sequence(cells)
        keys, of_terms = numbered(stems(terms, reader.language))
        self._numbers, self._owners = of_terms[numbers], owners.to_numpy()
        self._key_numbers = dict(zip(keys.to_list(), range(len(keys)), strict=True))
        count = len(self._numbers)
        by_term = sparse_rows(np.ones(count, bool), self._numbers, np.arange(count + 1), len(keys)).tocsc()
        self._term_starts, self._places = by_term.indptr, by_term.indices

    def holders(self, phrase: Sequence[str]) -> Array:
        """The items that have these stems side by side in one cell. An item may be listed more than once."""
        if not all(key in self._key_numbers for key in phrase):
            return self._owners[:0]
        numbers = [self._key_numbers[key] for key in phrase]
        rarest, *others = np.argsort([self._term_starts[own + 1] - self._term_starts[own] for own in numbers])
        places = self._places[slice(*self._term_starts[numbers[rarest] : numbers[rarest] + 2])] - int(rarest)
        places = places[
            slice(*np.searchsorted(places, np.array([0, len(self._numbers) - len(phrase) + 1], places.dtype)))
        ]
        for step in others:
            places = places[self._numbers[step:].take(places) == numbers[step]]
        cells = np.searchsorted(self._starts, places, "right") - 1
        return np.asarray(self._owners[cells[places + len(phrase) <= self._starts[cells + 1]]])


def _cells(index: Bm25, records: Records, items: Array) -> pl.DataFrame:
    """item, cell: a row for each cell and each tag, since no phrase spans two."""
    found = []
    for field in index.fields.values():
        for name in field.spec.columns:
            cells = records.column(name).gather(items)
            if not field.is_text:
                cells = tag_lists(cells)
            elif cells.dtype != pl.List(pl.String):
                cells = as_text(cells)
            pieces = pl.DataFrame({"item": items, "cell": cells})
            found.append(pieces if cells.dtype == pl.String else pieces.explode("cell"))
    return pl.concat(found).drop_nulls()
