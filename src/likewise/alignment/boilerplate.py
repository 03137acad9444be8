"""Find boilerplate: text such as a question, a licence or a template, which is no evidence of copying."""

from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array

# Text that more documents have is left out, whatever their share. Its pairs would grow with the square of their number.
MOST_HOLDERS = 100
_FEWEST_HOLDERS = 4
_RUN = 4  # words, not counting function words
# With two collections, many of the first may have copied one source, so only nearly all counts as common.
_NEARLY_ALL = 0.9
_ODD = np.uint64(0x9E3779B97F4A7C15)


class DocumentCounts(NamedTuple):
    """Documents are numbered: the source's, the other collection's if there is one, and then the templates."""

    size: int
    other_size: int | None

    @property
    def searched(self) -> int:
        """The number of documents, without templates."""
        return self.size + (self.other_size or 0)


def distinct_holdings(codes: Array, holders: Array) -> tuple[Array, Array]:
    """Each distinct pair of a hashed code and its holder, sorted. The codes lose as many low bits as a holder has."""
    bits = _bits(holders)
    keys = np.sort(codes >> bits << bits | holders.astype(np.uint64))
    keys = keys[np.diff(keys, prepend=~keys[:1]) != 0]
    return keys >> bits, (keys & (np.uint64(1) << bits) - np.uint64(1)).astype(np.int32)


def _bits(holders: Array) -> np.uint64:
    return np.uint64(int(holders.max(initial=0)).bit_length())


def hashed(parts: list[Array]) -> Array:
    """One well-mixed 64-bit code for each row of numbers."""
    codes = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        codes ^= part.astype(np.uint64) + np.uint64(1)
        codes *= _ODD
        codes ^= codes >> np.uint64(29)
    return np.asarray(codes * _ODD)


def common_words(words: Array, owners: Array, sides: DocumentCounts, share: float) -> Array:
    """Which words lie in a run that a template has, or more than `share` of the documents."""
    count = max(len(words) - _RUN + 1, 0)
    whole = np.flatnonzero(owners[:count] == owners[_RUN - 1 :])
    runs, holders = hashed([words[at : at + count] for at in range(_RUN)])[whole], owners[whole]
    codes, held_by = distinct_holdings(runs, holders)
    firsts = np.flatnonzero(np.diff(codes, prepend=~codes[:1]))
    if not len(firsts):
        return np.zeros(len(words), bool)
    own, searched, everyone = (
        np.add.reduceat(held_by < end, firsts, dtype=np.int32) for end in (sides.size, sides.searched, 1 << 30)
    )

    def are_many(counts: Array, least: float) -> Array:
        return np.asarray((counts > least) & (counts >= _FEWEST_HOLDERS))

    if sides.other_size is None:
        is_common = are_many(own, min(share * sides.size, MOST_HOLDERS))
    else:
        is_common = are_many(searched - own, min(share * sides.other_size, MOST_HOLDERS))
        is_common |= are_many(own, min(max(share, _NEARLY_ALL) * sides.size, MOST_HOLDERS))

    def covered(chosen: Array) -> Array:
        starts = whole[pl.Series(runs >> _bits(holders)).is_in(pl.Series(codes[firsts[chosen]]).implode()).to_numpy()]
        marked = np.zeros(len(words), bool)
        for at in range(_RUN):
            marked[starts + at] = True
        return marked

    in_template, common = covered(everyone > searched), covered(is_common)
    # A document that is nearly all common text is a copy, as when a class hands in one essay. It is kept.
    lengths, left_out = (
        np.bincount(owners[chosen], minlength=owners[-1] + 1) for chosen in (~in_template, common & ~in_template)
    )
    is_copy = (left_out >= 0.95 * lengths) & (lengths > 0)
    return np.asarray(in_template | (common & ~is_copy[owners] if is_copy.sum() <= MOST_HOLDERS else common))
