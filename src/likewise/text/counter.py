"""Count the words of many texts, quickly."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import starts_of
from likewise.parallel import in_order
from likewise.settings import Settings
from likewise.text import chunks
from likewise.text.counts import Counts, numbered
from likewise.text.languages import stop_list
from likewise.text.markup import without_html, without_matches
from likewise.text.words import PRESET_WORDS, words

_BYTES_PER_TASK = 8 << 20


def cleaned(texts: pl.Series, settings: Settings) -> pl.Series:
    """The texts without what is to be ignored. Presets keep HTML, as their libraries do."""
    texts = without_matches(texts.fill_null(""), settings.ignore)
    return texts if settings.preset else without_html(texts)


class WordCounter:
    """Gives the counts that `words`, or a preset's rule, would give text by text."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._split = lru_cache(1 << 18)(PRESET_WORDS[settings.preset] if settings.preset else words)
        # Most chunks are one word as they stand, and need no call to Python.
        self._plain = "^[a-z]{2,15}$" if settings.preset else "^[a-z0-9]+$"
        stop_words = settings.stop_words or ()
        listed = stop_list(stop_words) if isinstance(stop_words, str) else stop_words
        self._stop_words = [word for entry in listed for word in self._split(entry)]

    def count(self, texts: pl.Series) -> Counts:
        """The counts of words and word n-grams in each text."""
        tasks = np.cumsum(texts.str.len_bytes().fill_null(0).to_numpy(), dtype=np.int64) // _BYTES_PER_TASK
        bounds = [0, *(np.flatnonzero(np.diff(tasks)) + 1).tolist(), len(texts)]
        parts = [texts[start:stop] for start, stop in pairwise(bounds)]
        return Counts.stacked(list(in_order(self._count, parts, self._settings.threads if len(parts) > 1 else 1)))

    def _count(self, texts: pl.Series) -> Counts:
        distinct, sequences = chunks.cut(cleaned(texts, self._settings), at_punctuation=not self._settings.preset)
        terms, pieces = self._words_of(distinct)
        sequences = chunks.substitute(sequences, pieces)
        least, most = self._settings.ngrams or (1, 1)
        runs = [_ngrams(terms, sequences, length) for length in range(least, most + 1)]
        matrices = [chunks.tally(numbers, len(names)) for names, numbers in runs]
        matrix = matrices[0] if len(runs) == 1 else sparse.hstack(matrices, format="csr")
        return Counts(pl.concat([names for names, _ in runs]), matrix)

    def _words_of(self, distinct: pl.Series) -> tuple[pl.Series, chunks.Sequences]:
        """The distinct words, and each chunk as a sequence of them."""
        is_plain = distinct.str.contains(self._plain).to_numpy()
        split = [self._split(chunk) for chunk in distinct.filter(~is_plain).to_list()]
        rest = pl.Series([word for found in split for word in found], dtype=pl.String)
        owners = np.repeat(np.flatnonzero(~is_plain), [len(found) for found in split])
        owners = np.concatenate([np.flatnonzero(is_plain), owners])
        found = pl.concat([distinct.filter(is_plain), rest])
        kept = np.flatnonzero(~found.is_in(self._stop_words).to_numpy())
        kept = kept[np.argsort(owners[kept], kind="stable")]
        terms, numbers = numbered(found.gather(kept))
        return terms, chunks.Sequences(numbers, starts_of(np.bincount(owners[kept], minlength=len(distinct))))


def _ngrams(terms: pl.Series, texts: chunks.Sequences, length: int) -> tuple[pl.Series, chunks.Sequences]:
    """The distinct runs of `length` words, and each text as a sequence of them."""
    if length == 1:
        return terms, texts
    sizes = np.diff(texts.starts)
    firsts = np.flatnonzero(np.arange(len(texts.numbers)) + length <= np.repeat(texts.starts[1:], sizes))
    numbers = texts.numbers[firsts].astype(np.int64)
    for offset in range(1, length):
        codes = numbers * len(terms) + texts.numbers[firsts + offset]
        _, examples, numbers = np.unique(codes, return_index=True, return_inverse=True)
    columns = [terms.gather(texts.numbers[firsts[examples] + offset]) for offset in range(length)]
    names = pl.select(pl.concat_str([pl.lit(column) for column in columns], separator=" ")).to_series()
    return names, chunks.Sequences(numbers.astype(np.int32), starts_of(np.maximum(sizes - length + 1, 0)))
