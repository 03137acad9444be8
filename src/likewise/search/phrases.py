"""Find the items that hold a query's phrases, and none of what it excludes."""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.records.records import Records
from likewise.search.bm25 import Bm25, bm25_of
from likewise.search.syntax import Query
from likewise.search.term_sequences import TermSequences
from likewise.text.languages import stemmed
from likewise.values.caching import cached_on_owner

_FIRST_ITEMS, _MOST_ITEMS = 50, 6000  # that are read at once
_ITEMS_A_QUERY = 1000  # reading a few texts takes as long as so many do when all are read at once


class _Phrase(NamedTuple):
    columns: list[int]  # of its terms that the index has
    stems: list[str]  # none, if it is one term, which the index alone decides
    is_required: bool


class Phrases:
    """The index has no positions. So the texts of the best items that have all of a phrase's terms are read.

    Once that has taken as long as reading all the texts would, all are read, and their term sequences are kept.
    """

    def __init__(self, index: Bm25, records: Records) -> None:
        self._index, self._records, self._lock = index, records, threading.Lock()
        self._spent = 0  # in items
        self._kept: TermSequences | None = None

    def are_kept(self, queries: Sequence[Query]) -> bool:
        """Say whether `passing` can be called for queries that are about to be asked. If not, `best` must be."""
        count = sum(any(own.stems for own in self._phrases(query)) for query in queries if self._kept is None)
        return not count or self._kept_for(_ITEMS_A_QUERY * (count - 1)) is not None

    def _kept_for(self, coming: int) -> TermSequences | None:
        """All items' sequences, if they pay once so many more items would have been read."""
        with self._lock:
            if self._kept is None and self._spent + coming > self._index.size:
                self._kept = TermSequences(self._index, self._records, np.arange(self._index.size))
        return self._kept

    def passing(self, query: Query) -> Array:
        """Which of all the items pass."""
        return self._passing(self._phrases(query), self._kept)

    def best(self, query: Query, ranked: Array) -> Iterator[int]:
        """Those of some items that pass, in the same order. Texts are read only as far as needed."""
        phrases, start = self._phrases(query), 0
        needed = [own._replace(stems=[]) for own in phrases if own.is_required and own.columns]
        ranked = ranked[self._passing(needed, None)[ranked]]
        while len(items := ranked[start : start + min(_FIRST_ITEMS + 7 * start, _MOST_ITEMS)]):
            sequences = self._kept_for(0) or TermSequences(self._index, self._records, items)
            self._spent, start = self._spent + max(len(items), _ITEMS_A_QUERY), start + len(items)
            yield from items[self._passing(phrases, sequences)[items]].tolist()

    def _phrases(self, query: Query) -> list[_Phrase]:
        reader, found = self._index.reader, []
        for at, text in enumerate([*query.required, *query.excluded]):
            if words := reader.counter.words_in_each([text])[0]:
                is_one_term = len(words) == 1 and reader.settings.ngram_range[0] == 1
                columns = self._index.lexicon.align_one(reader.counter.terms_in(text))[0]
                stems = [] if is_one_term else stemmed(words, reader.language)
                found.append(_Phrase(columns, stems, at < len(query.required)))
        return found

    def _passing(self, phrases: list[_Phrase], sequences: TermSequences | None) -> Array:
        """A phrase with `stems` needs `sequences`, and is then judged only for their items."""
        counts, passing = self._index.counts, np.ones(self._index.size, bool)
        for phrase in phrases:
            if phrase.stems and sequences:
                lists = [sequences.holders(phrase.stems)]
            else:
                lists = [counts.indices[slice(*counts.indptr[own : own + 2])] for own in phrase.columns]
            for holders in lists or [counts.indices[:0]]:
                holds = np.zeros(len(passing), bool)
                holds[holders] = True
                passing &= holds == phrase.is_required
        return passing


@cached_on_owner
def phrases_of(corpus: Corpus) -> Phrases:
    """The corpus's, which may come to keep its term sequences."""
    return Phrases(bm25_of(corpus), corpus.records)
