"""Cut texts into chunks and number them, so that the slow Unicode rules run once for each distinct chunk.

A chunk ends only at an ASCII character where the word rules would break in any case.
"""

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.compiled import kernel
from likewise.text.sequences import Sequences

# What a byte is to a chunk: an end; a part; a part only between two parts; a part only after another.
_END, _PART, _INNER, _TRAILING = range(4)


def _byte_kinds(at_punctuation: bool) -> Array:
    kinds = np.full(256, _PART, np.uint8)
    kinds[[byte for byte in range(128) if not chr(byte).isalnum()] if at_punctuation else list(b" \t\n\r")] = _END
    if at_punctuation:
        kinds[list(b"'.,")] = _INNER
        kinds[list(b"+#")] = _TRAILING
    return kinds


def cut(texts: pl.Series, at_punctuation: bool) -> tuple[pl.Series, Sequences]:
    """The distinct chunks, with ASCII letters in lower case, and each text as a sequence of them."""
    joined = pl.concat([texts, pl.Series([""])]).str.join("\n").cast(pl.Binary).item()
    data = np.frombuffer(joined.lower() + b"\n" * 8, np.uint8)
    ends = np.cumsum(texts.str.len_bytes().to_numpy().astype(np.int64) + 1)
    found = Sequences(np.empty(len(data) // 2, np.int32), np.zeros(len(ends) + 1, np.int64))
    spelled = np.empty(len(data), np.uint8)
    bits, size = min(18, len(data).bit_length() + 1), -1
    while size < 0:
        size = _cut(data, ends, _byte_kinds(at_punctuation), bits, found, spelled)
        bits += 2
    chunks = pl.Series([spelled[:size].tobytes().decode()]).str.split("\n").explode()[:-1]
    return chunks, Sequences(found.numbers[: found.starts[-1]], found.starts)


@kernel
def _joins(data: Array, start: np.uint64, at: np.uint64, kinds: Array) -> bool:
    """Whether a mark may lie within a word. A point or comma with two letters before it and one after does not."""
    if kinds[data[at + np.uint64(1)]] != _PART:
        return False
    if data[at] == ord("'") or at - start < 2:
        return True
    before, last, after = data[at - np.uint64(2)], data[at - np.uint64(1)], data[at + np.uint64(1)]
    return bool(min(before, last, after) < ord("a") or max(before, last, after) > ord("z"))


@kernel
def _cut(data: Array, ends: Array, kinds: Array, bits: int, found: Sequences, spelled: Array) -> int:
    """Each text ends in a line feed. Returns the bytes spelled, or -1 if a table of 2**bits slots is too small.

    A slot holds a chunk's hash and its number from 1. The hash of up to eight bytes is those bytes, so only
    longer chunks need comparing. The two kinds never meet, for a long chunk's number is stored negated.
    """
    one, eight = np.uint64(1), np.uint64(8)
    hashes, slots = np.zeros(1 << bits, np.uint64), np.zeros(1 << bits, np.int32)
    places = np.zeros((1 << bits) // 2 + 2, np.int64)
    distinct = count = 0
    at = np.uint64(0)
    for text in range(len(ends)):
        end = np.uint64(ends[text])
        while at < end:
            if kinds[data[at]] != _PART:
                at += one
                continue
            start, code = at, np.uint64(0)
            while True:
                kind = kinds[data[at]]
                if kind == _END or (kind == _INNER and not _joins(data, start, at, kinds)):
                    break
                code = (code << eight | code >> np.uint64(56)) ^ np.uint64(data[at])
                at += one
            length = np.int64(at - start)
            short = length <= 8 and data[start] != 0
            if not short:
                for byte in data[start:at]:
                    code = (code ^ np.uint64(byte)) * np.uint64(0x100000001B3)
            slot = (code * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - bits)
            while slots[slot]:
                if hashes[slot] == code and short == (slots[slot] > 0):
                    if short:
                        break
                    place = places[-slots[slot] - 1]
                    same = places[-slots[slot]] - place == length + 1
                    for offset in range(length):
                        same = same and spelled[place + offset] == data[np.int64(start) + offset]
                    if same:
                        break
                slot = (slot + one) & np.uint64((1 << bits) - 1)
            if not slots[slot]:
                if distinct >= (1 << bits) // 2:
                    return -1
                for offset in range(length):
                    spelled[places[distinct] + offset] = data[np.int64(start) + offset]
                spelled[places[distinct] + length] = 10
                places[distinct + 1] = places[distinct] + length + 1
                distinct += 1
                hashes[slot], slots[slot] = code, distinct if short else -distinct
            found.numbers[count] = abs(slots[slot]) - 1
            count += 1
        found.starts[text + 1] = count
    return int(places[distinct])
