"""Find how a collection spells a word: without a typing error, or in two parts."""

from functools import cached_property, lru_cache

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.records.records import Records
from likewise.search.bm25 import Bm25
from likewise.search.phrases import Phrases
from likewise.search.syntax import Query
from likewise.text.languages import function_words, stemmed
from likewise.text.words import unaccented

# The fewest letters of a word that may have one typing error, and two. A shorter word is near too many others.
_ONE_ERROR_FROM, _TWO_ERRORS_FROM = 4, 8
_LONGEST_WORD = 30
_FIRST_IDEOGRAPH = "\u2e80"  # from here on, another character is another word
# A known word also stands for its two parts, if these are side by side in this share of as many items as have the word.
_SPLIT_SHARE = 0.1
_ITEMS_READ = 50
REMEMBERED_WORDS = 1 << 16


class Spelling:
    """Knows only the words of the searched fields. It takes and gives folded words."""

    def __init__(self, index: Bm25, records: Records, phrases: Phrases) -> None:
        self._index, self._records, self._language = index, records, index.lexicon.language
        self._phrases = phrases
        self.function_words = frozenset(function_words(self._language))
        self.column = lru_cache(REMEMBERED_WORDS)(self._column)
        self.nearest = lru_cache(REMEMBERED_WORDS)(self._nearest)
        self.parts = lru_cache(REMEMBERED_WORDS)(self._parts)
        self.shares = lru_cache(REMEMBERED_WORDS)(self._shares)

    def _column(self, word: str) -> int | None:
        """The word's column in the index, if the collection has its stem."""
        return self._index.lexicon.columns.get(stemmed([word], self._language)[0])

    def _shares(self, word: str) -> list[tuple[int, float]]:
        """The columns that a word stands for, each with its share of the word's weight."""
        own = [(word, 1.0), *((part, 0.5) for part in self.parts(word))]
        return [(column, share) for each, share in own if (column := self.column(each)) is not None]

    @cached_property
    def _words(self) -> list[str]:
        """The commonest first."""
        spellings = self._index.lexicon.spellings.filter(pl.col("term").str.contains(r"^\p{L}+$"))
        return spellings.sort("uses", "term", descending=[True, False])["term"].to_list()

    def _nearest(self, word: str) -> str | None:
        """The word that an unknown one is a typing error for. A word in the dictionary is no error."""
        if not _is_spelled(word) or len(word) < _ONE_ERROR_FROM or word in self.function_words:
            return None
        from rapidfuzz import distance, process

        from likewise.text.dictionaries import is_real_word

        errors = 1 if len(word) < _TWO_ERRORS_FROM else 2
        found = process.extractOne(word, self._words, scorer=distance.OSA.distance, score_cutoff=errors)
        if found is None:
            return None
        bare = unaccented(word)
        return found[0] if unaccented(found[0]) == bare or not is_real_word(bare, self._language) else None

    def _parts(self, word: str) -> tuple[str, ...]:
        """The two words that the collection writes side by side for this one, as wi and fi for wifi; or none."""
        if not _is_spelled(word) or len(word) < _ONE_ERROR_FROM:
            return ()
        is_known, columns = self.column(word) is not None, self._index.lexicon.columns
        cuts = [(word[:at], word[at:]) for at in range(1, len(word) - 1)]
        keys = stemmed([part for cut in cuts for part in cut], self._language)
        for cut, first, second in zip(cuts, keys[::2], keys[1::2], strict=True):
            if first not in columns or second not in columns or (is_known and self.function_words.intersection(cut)):
                continue
            needed = int(_SPLIT_SHARE * len(self._holders(self.column(word)))) + 1
            both = np.intersect1d(self._holders(columns[first]), self._holders(columns[second]), assume_unique=True)
            if len(both) >= needed and self._are_side_by_side(cut, both, needed):
                return cut
        return ()

    def _holders(self, column: int | None) -> Array:
        counts = self._index.counts
        return np.asarray(
            counts.indices[:0] if column is None else counts.indices[slice(*counts.indptr[column : column + 2])]
        )

    def _are_side_by_side(self, parts: tuple[str, str], items: Array, needed: int) -> bool:
        """Whether so many of the items have the parts as a phrase, judged by a sample."""
        if any(self._records.dropped.intersection(field.spec.columns) for field in self._index.fields.values()):
            return False
        sample, phrase = items[:: len(items) // _ITEMS_READ + 1], " ".join(parts)
        return len(list(self._phrases.best(Query(phrase, [phrase], []), sample))) * len(items) >= needed * len(sample)


def _is_spelled(word: str) -> bool:
    return word.isalpha() and len(word) <= _LONGEST_WORD and max(word) < _FIRST_IDEOGRAPH
