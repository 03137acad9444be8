"""Count the terms of texts."""

import threading
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from likewise.arrays import Array, concatenated, starts_of
from likewise.parallel import Result, in_order
from likewise.settings import Settings
from likewise.text.counts import Counts, numbered
from likewise.text.ignoring import without_matches
from likewise.text.languages import language_of, stop_list
from likewise.text.names import NAME_MARK, with_names_marked
from likewise.text.words import PRESET_WORDS, bare_runs, character_grams, words
from likewise.values.markup import without_html
from likewise.warming import loaded_kernels

if TYPE_CHECKING:
    from likewise.text.sequences import Sequences

# Raise this whenever any text or tag would get other terms: saved indexes are then counted again.
RULES_VERSION = 3
_BYTES_PER_TASK = 6 << 20
# Plain Python counts this many bytes in the time that the kernels take to load; three times as many if numba must too.
_PLAIN_UP_TO = 500_000
_SINGLE = range(1, 2)


def _is_small(texts: pl.Series) -> bool:
    return int(texts.str.len_bytes().cast(pl.Int64).sum()) <= _PLAIN_UP_TO * (1 if loaded_kernels else 3)


def cleaned(texts: pl.Series, settings: Settings) -> pl.Series:
    """The texts without what is to be ignored. Presets keep HTML, as their libraries do."""
    texts = without_matches(texts.fill_null(""), settings.ignore)
    return without_html(texts) if settings.rules.own else texts


def load_kernels_meanwhile(size: int) -> None:
    """For a file of this size, load numba on another thread while the first rows are being read."""
    if size > 16 * _PLAIN_UP_TO:
        threading.Thread(target=TermCounter(Settings())._count_by_tokens, args=[pl.Series(["a"])]).start()


def _runs_of(texts: pl.Series) -> list[pl.Series]:
    ends = np.cumsum(texts.str.len_bytes().fill_null(0).to_numpy(), dtype=np.int64)
    bounds = [0, *(np.flatnonzero(np.diff(ends // _BYTES_PER_TASK)) + 1).tolist(), len(texts)]
    return [texts[start:stop] for start, stop in pairwise(bounds)]


def plain_grams(runs: pl.DataFrame, lengths: tuple[int, int]) -> pl.DataFrame:
    """`character_grams` for all of a column `term` at once. Its runs are of ASCII letters."""
    padded, (least, most) = runs.with_columns(term="_" + pl.col("term") + "_"), lengths
    term, size = pl.col("term"), pl.col("term").str.len_bytes().cast(pl.Int32)
    starts = (padded.filter(size >= n).with_columns(at=pl.int_ranges(size - n + 1)) for n in range(least, most + 1))
    grams = [own.explode("at").select("token", term.str.slice("at", n)) for n, own in enumerate(starts, least)]
    return pl.concat([*grams, padded.filter(size < least)])


class TermCounter:
    """Counts words and their n-grams, or with `by_characters`, character n-grams."""

    def __init__(self, settings: Settings, by_characters: bool = False) -> None:
        self._settings = settings
        self._language = language = language_of(settings) if settings.rules.own else "none"
        rule = PRESET_WORDS[settings.preset] if settings.preset else partial(words, language=language)
        stop_words = settings.stop_words or ()
        listed = stop_list(stop_words) if isinstance(stop_words, str) else stop_words
        self.stop_words = frozenset(word for entry in listed for word in rule(entry))
        self._spares_names = isinstance(stop_words, str) and settings.rules.own
        self._chars = by_characters
        least, most = settings.ngram_range
        self._lengths = _SINGLE if self._chars else range(least, most + 1)

        @lru_cache(1 << 18)
        def terms_of(token: str) -> list[str]:
            dropped = () if NAME_MARK in token else self.stop_words
            if self._chars:
                runs = (run for run in bare_runs(token, language) if run not in dropped)
                return [gram for run in runs for gram in character_grams(run, range(least, most + 1))]
            return [word for word in rule(token) if word not in dropped]

        self.terms_of = terms_of

    def count(self, texts: pl.Series) -> Counts:
        """The counts in each text."""
        if _is_small(texts):
            return Counts.of_lists([self._runs(self._terms(text)) for text in self._prepared(texts).to_list()])
        return self._count_by_tokens(texts)

    def _prepared(self, texts: pl.Series) -> pl.Series:
        """Apply the rules that need capitals or context, since a token has neither."""
        texts = cleaned(texts, self._settings)
        if self._spares_names:
            texts = with_names_marked(texts, self.stop_words)
        if self._language == "turkish":
            texts = texts.str.replace_many(["I\u0307", "I"], ["i", "ı"], leftmost=True)
        return texts

    def words_in_each(self, texts: list[str]) -> list[list[str]]:
        """The words of some short texts, in order. For `by_characters`, their character n-grams."""
        joined = "".join(texts)
        needs_care = self._settings.ignore or self._spares_names or self._language == "turkish"
        if needs_care or "<" in joined or "&" in joined:
            texts = self._prepared(pl.Series(texts, dtype=pl.String)).to_list()
        return list(map(self._terms, texts))

    def terms_in(self, text: str) -> list[str]:
        """The terms that `count` would count in one text, but much faster."""
        return self._runs(*self.words_in_each([text]))

    def in_sequence(self, texts: pl.Series) -> tuple[pl.Series, Array, Array]:
        """The distinct terms, their numbers in the order of all the texts, and where each text starts."""
        if not _is_small(texts):
            runs = self._by_tokens(texts, lambda terms, found: (terms, *found))
            starts = starts_of(np.concatenate([np.diff(own) for _, _, own in runs]))
            return runs[0][0], concatenated([own for _, own, _ in runs], self._settings.threads), starts
        found = list(map(self._terms, self._prepared(texts).to_list()))
        terms, numbers = numbered(pl.Series([term for own in found for term in own], dtype=pl.String))
        return terms, numbers, starts_of(np.fromiter(map(len, found), np.int64))

    def _terms(self, prepared: str) -> list[str]:
        return list(chain.from_iterable(map(self.terms_of, map(bytes.decode, prepared.encode().split()))))

    def _runs(self, found: list[str]) -> list[str]:
        if self._lengths == _SINGLE:
            return found
        return [" ".join(found[at : at + n]) for n in self._lengths for at in range(len(found) - n + 1)]

    def _count_by_tokens(self, texts: pl.Series) -> Counts:
        from likewise.text.sequences import count_ngrams

        parts = self._by_tokens(texts, partial(count_ngrams, lengths=self._lengths))
        return Counts.stacked(parts, self._settings.threads)

    def _by_tokens(self, texts: pl.Series, take: Callable[[pl.Series, "Sequences"], Result]) -> list[Result]:
        """`take(terms, sequences)` for each run of the texts. All runs number the same terms.

        Threads split the runs into tokens. The word rules, which hold the GIL, then see each distinct token once.
        """
        from likewise.text import scanning, sequences

        own_words, threads = self._settings.rules.own and not self._chars, self._settings.threads
        runs = list(in_order(lambda run: scanning.tokenize(self._prepared(run), own_words), _runs_of(texts), threads))
        distinct, numbers = numbered(pl.concat([tokens for tokens, _ in runs]))
        # Most tokens are one word as they stand, and need no call to Python.
        one_word = r"^([a-z][a-z0-9]*|[0-9]+(\.[0-9]+|s|st|nd|rd|th)?|[a-z]+'[a-z]+)$" if own_words else "^[a-z]{2,15}$"
        plain = distinct.str.contains("^[a-z]+$" if self._chars else one_word) & ~distinct.is_in(list(self.stop_words))
        split = [self.terms_of(token) for token in distinct.filter(~plain).to_list()]
        whole = pl.DataFrame({"token": plain.arg_true(), "term": distinct.filter(plain)})
        whole = plain_grams(whole, self._settings.ngram_range) if self._chars else whole
        terms, pieces = sequences.of_tokens(whole, plain.to_numpy(), split)
        of_runs = np.split(numbers, np.cumsum([len(tokens) for tokens, _ in runs]))

        def finish(at: int) -> Result:
            own = sequences.Sequences(of_runs[at], np.arange(len(of_runs[at]) + 1))
            return take(terms, sequences.substitute(runs[at][1], sequences.substitute(own, pieces)))

        return list(in_order(finish, range(len(runs)), threads))
