"""Texts as sequences of numbers: from tokens to words to counts."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Array, Sparse, sparse_rows, starts_of
from likewise.compiled import kernel
from likewise.text.counts import Counts, numbered


class Sequences(NamedTuple):
    """For each text a run of numbers: text i has numbers[starts[i]:starts[i + 1]]."""

    numbers: Array
    starts: Array


def of_tokens(plain: pl.DataFrame, is_plain: Array, split: list[list[str]]) -> tuple[pl.Series, Sequences]:
    """The distinct terms, and each token as a sequence of them.

    `plain` has the columns token and term for the plain tokens, and `split` has the terms of the others.
    """
    rest = pl.Series([term for found in split for term in found], dtype=pl.String)
    owners = np.repeat(np.flatnonzero(~is_plain), np.fromiter(map(len, split), np.int64))
    owners = np.concatenate([plain["token"].to_numpy(), owners])
    terms, numbers = numbered(pl.concat([plain["term"], rest]))
    pieces = numbers[np.argsort(owners, kind="stable")]
    return terms, Sequences(pieces, starts_of(np.bincount(owners, minlength=len(is_plain))))


def substitute(texts: Sequences, pieces: Sequences) -> Sequences:
    """Replace each number n in `texts` by the n-th run of `pieces`."""
    size = _total_length(texts.numbers, np.diff(pieces.starts).astype(np.int32))
    pieces = pieces._replace(starts=pieces.starts.astype(np.uint32))  # half the size, and no check for a negative index
    replaced = Sequences(np.empty(size, np.int32), np.zeros_like(texts.starts))
    _substitute(texts, pieces, replaced)
    return replaced


@kernel
def _total_length(numbers: Array, lengths: Array) -> int:
    total = 0
    for number in numbers:
        total += lengths[np.uint32(number)]
    return total


@kernel
def _substitute(texts: Sequences, pieces: Sequences, replaced: Sequences) -> None:
    """`replaced` must have room for `_total_length` numbers."""
    count, one = np.uint64(0), np.uint64(1)
    for text in range(len(texts.starts) - 1):
        for number in texts.numbers[texts.starts[text] : texts.starts[text + 1]]:
            at, stop = np.uint64(pieces.starts[np.uint32(number)]), pieces.starts[np.uint32(number) + one]
            while at < stop:
                replaced.numbers[count] = pieces.numbers[at]
                count, at = count + one, at + one
        replaced.starts[text + 1] = count


def _tallied(texts: Sequences, width: int) -> Sparse:
    """How often each text holds each number. A row's columns are in order of first use."""
    columns, counts = np.empty((2, len(texts.numbers)), np.int32)
    lengths = np.empty(len(texts.starts) - 1, np.int64)
    _tally(texts, np.full(width, -1), columns, counts, lengths)
    size = lengths.sum()
    return sparse_rows(counts[:size].copy(), columns[:size].copy(), starts_of(lengths), width)


@kernel
def _tally(texts: Sequences, last_place: Array, columns: Array, counts: Array, lengths: Array) -> None:
    """`last_place[n]` is n's latest entry. If that lies before this text's entries, n is new to the text."""
    size = 0
    for text in range(len(lengths)):
        first = size
        for number in texts.numbers[texts.starts[text] : texts.starts[text + 1]]:
            # Without a branch, because whether a word is new to the text is unpredictable.
            place = last_place[np.uint32(number)]
            new = place < first
            place = size if new else place
            counts[size] = 0
            last_place[np.uint32(number)], columns[np.uint64(place)] = place, number
            counts[np.uint64(place)] += 1
            size += new
        lengths[text] = size - first


def count_ngrams(terms: pl.Series, texts: Sequences, lengths: range) -> Counts:
    """How often each text holds each run of terms."""
    runs = [_ngrams(terms, texts, length) for length in lengths]
    matrices = [_tallied(numbers, len(names)) for names, numbers in runs]
    if len(runs) == 1:
        return Counts(runs[0][0], matrices[0])
    return Counts(pl.concat([names for names, _ in runs]), sparse.hstack(matrices, format="csr"))


def _ngrams(terms: pl.Series, texts: Sequences, length: int) -> tuple[pl.Series, Sequences]:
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
    return names, Sequences(numbers.astype(np.int32), starts_of(np.maximum(sizes - length + 1, 0)))
