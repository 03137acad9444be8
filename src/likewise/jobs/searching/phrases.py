"""Find the items that hold a query's phrases, and none of what it excludes."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.jobs.searching.bm25 import Bm25
from likewise.jobs.searching.syntax import Query
from likewise.records.records import Records
from likewise.text.counter import cleaned
from likewise.text.languages import stems
from likewise.values.frames import as_text
from likewise.values.tags import tag_lists

_FIRST_ITEMS, _MOST_ITEMS = 50, 1000  # that are read at once


class Phrases:
    """The index has no positions. It tells which items have all of a phrase's terms, and their texts are then read."""

    def __init__(self, index: Bm25, records: Records, query: Query) -> None:
        self._index, self._records = index, records
        self.possible = np.ones(index.size, bool)
        self._unsure = np.zeros(index.size, bool)
        self._wanted: list[tuple[str, bool]] = []
        self._tokens: dict[bytes, str] = {}  # the stems of each token so far
        texts = [*query.required, *query.excluded]
        terms = index.terms_in(texts)
        for at, spelled in enumerate(self._spelled(pl.Series(texts))):
            if not spelled.strip():
                continue
            own, is_required = terms[[at]].indices, at < len(query.required)
            holds = np.bincount(index.counts[own].indices, minlength=index.size) == len(own)
            is_one_term = len(spelled.split()) == 1 and index.reader.settings.ngram_range[0] == 1
            holds &= len(own) > 0 or not is_one_term
            if is_required or is_one_term:
                self.possible &= holds == is_required
            if not is_one_term:
                self._unsure |= holds
                self._wanted.append((spelled, is_required))

    def passing(self, items: Array) -> Iterator[int]:
        """Those of some `possible` items that pass, in the same order. Texts are read only as far as needed."""
        start = 0
        while start < len(items):
            some = items[start : (start := start + min(_FIRST_ITEMS + 3 * start, _MOST_ITEMS))]
            texts = self._texts(some[self._unsure[some]])
            for item in some.tolist():
                if item not in texts or all((phrase in texts[item]) == wanted for phrase, wanted in self._wanted):
                    yield item

    def _texts(self, items: Array) -> dict[int, str]:
        """Each item's terms, with a line break after each cell and each tag, so that no phrase spans two."""
        texts = dict.fromkeys(items.tolist(), "")
        for field in self._index.fields.values() if texts else ():
            for name in field.spec.columns:
                cells = self._records.column(name).gather(items)
                if not field.is_text:
                    cells = tag_lists(cells)
                elif cells.dtype != pl.List(pl.String):
                    cells = as_text(cells)
                pieces = pl.DataFrame({"item": items, "cell": cells})
                pieces = pieces if cells.dtype == pl.String else pieces.explode("cell")
                for item, spelled in zip(pieces["item"], self._spelled(pieces["cell"]), strict=True):
                    texts[item] += spelled + "\n"
        return texts

    def _spelled(self, texts: pl.Series) -> Sequence[str]:
        """Each text's stems in order, with a space before and after each."""
        reader = self._index.reader
        tokens = [text.encode().split() for text in cleaned(texts, reader.settings).to_list()]
        new = {
            token: reader.counter.terms_of(token.decode()) for token in set().union(*tokens).difference(self._tokens)
        }
        words = pl.Series(list(set().union(*new.values())), dtype=pl.String)
        stem_of = dict(zip(words.to_list(), (stems(words, reader.language) + " ").to_list(), strict=True))
        self._tokens |= {token: "".join(map(stem_of.__getitem__, terms)) for token, terms in new.items()}
        return [" " + "".join(map(self._tokens.__getitem__, own)) for own in tokens]
