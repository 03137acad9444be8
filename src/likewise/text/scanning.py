"""Split texts into tokens and number them, so that the slow Unicode rules run once for each distinct token.

A token ends only at an ASCII character where the word rules would break in any case: at a space, or at punctuation
that has only plain letters beside it.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.compiled import kernel
from likewise.text.sequences import Sequences

# Kinds of byte. Punctuation may be part of a token; the last two kinds always are.
_SPACE, _PUNCTUATION, _LETTER, _OTHER = range(4)


def _byte_kinds(at_punctuation: bool) -> Array:
    kinds = np.full(256, _OTHER, np.uint8)
    if at_punctuation:
        kinds[[byte for byte in range(128) if not chr(byte).isdigit() and chr(byte) not in "+#$%<>"]] = _PUNCTUATION
        kinds[ord("a") : ord("z") + 1] = _LETTER
    kinds[list(b" \t\n\r")] = _SPACE
    return kinds


class TokenTable(NamedTuple):
    """The distinct tokens so far. Token n, from 1, has `keys[n]` and is spelled from `places[n]` on, with a line feed.

    A key is a token's first fifteen bytes and its length, so only longer tokens need comparing.
    """

    slots: Array
    keys: Array
    places: Array
    spelled: Array


def tokenize(texts: pl.Series, at_punctuation: bool) -> tuple[pl.Series, Sequences]:
    """The distinct tokens, with ASCII letters in lower case, and each text as a sequence of them."""
    joined = np.frombuffer(pl.concat([texts, pl.Series(["\n" * 16])]).str.join("\n").cast(pl.Binary).item(), np.uint8)
    _lower(joined, data := np.empty_like(joined))
    del joined
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # the eight bytes from each place on
    ends = np.cumsum(texts.str.len_bytes().to_numpy().astype(np.int64) + 1)
    found = Sequences(np.empty(len(data) // 2, np.int32), np.zeros(len(ends) + 1, np.int64))
    edges = np.empty(np.diff(ends, prepend=0).max(initial=0) + 2, np.uint32)
    bits, size = min(18, len(data).bit_length() + 1), -1
    while size < 0:
        room = (1 << bits) // 2 + 2
        table = TokenTable(
            np.zeros(1 << bits, np.uint32),
            np.zeros((room, 2), np.uint64),
            np.zeros(room, np.int64),
            np.empty_like(data),
        )
        size = _tokenize(data, words, ends, _byte_kinds(at_punctuation), edges, bits, table, found)
        bits += 2
    tokens = pl.Series([table.spelled[:size].tobytes().decode()]).str.split("\n").explode()[:-1]
    return tokens, Sequences(found.numbers[: found.starts[-1]], found.starts)


@kernel
def _lower(given: Array, lowered: Array) -> None:
    """As bytes.lower, but vectorized and without the GIL."""
    for at in range(len(given)):
        lowered[at] = given[at] | np.uint8(32) * (np.uint8(given[at] - ord("A")) < 26)


@kernel
def _token_end(data: Array, start: np.uint64, stop: np.uint64, kinds: Array) -> np.uint64:
    """The end of a token that has punctuation at `stop`. The token includes all that could change its words."""
    one = np.uint64(1)
    while kinds[data[stop]] == _PUNCTUATION:
        mark, after = data[stop], stop + one
        while kinds[data[after]] == _PUNCTUATION:
            after += one
        letters = np.uint64(0)
        while letters < 4 and stop - letters > start and kinds[data[stop - letters - one]] == _LETTER:
            letters += one
        alone = after == stop + one
        is_minus = mark == ord("-") and letters < 4 and (letters == 0 or data[stop + one] != ord("-"))
        if kinds[data[after]] == _SPACE:
            return after if is_minus else stop
        if letters and kinds[data[after]] == _LETTER:
            joins = mark == ord("'") or (mark == ord(".") and letters == 1)
            if not (joins if alone else is_minus):
                break
        stop = after
        while kinds[data[stop]] >= _LETTER:
            stop += one
    return stop


@kernel
def _edges(data: Array, begin: np.uint64, end: np.uint64, kinds: Array, edges: Array) -> int:
    """The start and stop, from `begin`, of each run without spaces or punctuation. Branchless, for speed."""
    count = was_part = np.uint64(0)
    for at in range(begin, end):
        is_part = np.uint64(kinds[data[at]] >= _LETTER)
        edges[count] = at - begin
        count += is_part ^ was_part
        was_part = is_part
    return int(count)


@kernel
def _tokenize(
    data: Array, words: Array, ends: Array, kinds: Array, edges: Array, bits: int, table: TokenTable, found: Sequences
) -> int:
    """Each text ends in a line feed. Returns the bytes spelled, or -1 if a table of 2**bits slots is too small."""
    slots, keys, places, spelled = table
    one, seven, eight, odd = np.uint64(1), np.uint64(7), np.uint64(8), np.uint64(0x9E3779B97F4A7C15)
    distinct = count = 0
    begin = stop = np.uint64(0)
    for text in range(len(ends)):
        for edge in range(0, _edges(data, begin, np.uint64(ends[text]), kinds, edges), 2):
            start = begin + edges[np.uint64(edge)]
            if start < stop:
                continue  # it went into the token before
            stop = begin + edges[np.uint64(edge + 1)]
            mark = data[stop]
            # One rare branch: whether punctuation follows a word is hard to predict.
            if (kinds[mark] == _PUNCTUATION) & ((kinds[data[stop + one]] != _SPACE) | (mark == ord("-"))):
                stop = _token_end(data, start, stop, kinds)
            # What stands before a number may be its sign.
            if kinds[data[start]] == _OTHER and start > begin:
                in_brackets = data[start - one] == ord("(") and ord("0") <= data[start] <= ord("9")
                while not in_brackets and start > begin and kinds[data[start - one]] == _PUNCTUATION:
                    start -= one
            length = stop - start
            first = words[start] & ~np.uint64(0) >> eight * (eight - min(length, eight))
            second = words[start + eight] & (one << eight * min(max(length, eight) - eight, seven)) - one
            second |= min(length, np.uint64(16)) << np.uint64(56)
            code = first * odd + second
            for at in range(start + np.uint64(15), stop):
                code = (code ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
            slot = (code ^ code >> np.uint64(32)) * odd >> np.uint64(64 - bits)
            while slots[slot]:
                number = slots[slot]
                same = (keys[number, 0] == first) & (keys[number, 1] == second)
                if same and length > 15:
                    same = places[number + 1] - places[number] == np.int64(length) + 1
                    for offset in range(length):
                        same = same and spelled[np.uint64(places[number]) + offset] == data[start + offset]
                if same:
                    break
                slot = (slot + one) & np.uint64((1 << bits) - 1)
            if not slots[slot]:
                if distinct >= (1 << bits) // 2:
                    return -1
                distinct += 1
                slots[slot], keys[distinct, 0], keys[distinct, 1] = distinct, first, second
                for offset in range(length):
                    spelled[np.uint64(places[distinct]) + offset] = data[start + offset]
                places[distinct + 1] = places[distinct] + np.int64(length) + 1
                spelled[places[distinct + 1] - 1] = ord("\n")
            found.numbers[count] = slots[slot] - 1
            count += 1
        found.starts[text + 1], begin = count, np.uint64(ends[text])
    return int(places[distinct + 1])
