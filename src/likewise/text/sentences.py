"""Cut texts into sentences, and keep their places.

Lengths are in UTF-8 bytes, which makes a sentence say about as much in Chinese as in English.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array, starts_of
from likewise.compiled import kernel

# A shorter sentence joins the next. Past the second length a line feed ends one too, and past the third a space.
_SHORTEST, _LONG, _LONGEST = 24, 240, 400
_STOPS, _WIDE_STOPS, _CLOSERS = ".!?", "。！？｡।॥؟۔։።…", "\"')]”’»」』）"
_LETTER, _SPACE, _STOP, _WIDE_STOP, _CLOSER = range(5)


class Sentences(NamedTuple):
    """The sentences of all texts, in order. They cover each text, and each ends with the space that follows it."""

    texts: pl.Series
    owners: Array  # the text that each is from
    starts: Array  # in that text, in characters
    ends: Array
    sizes: Array  # in bytes
    firsts: Array  # each text's first sentence, and then their number


def split_sentences(texts: pl.Series) -> Sentences:
    """The sentences of texts in any script."""
    texts = texts.fill_null("")
    kinds = np.zeros(0x10000, np.uint8)
    for kind, marks in (
        (_SPACE, " \t\r\n\f\xa0\u3000"),
        (_STOP, _STOPS),
        (_WIDE_STOP, _WIDE_STOPS),
        (_CLOSER, _CLOSERS),
    ):
        kinds[list(map(ord, marks))] = kind
    data = np.frombuffer(texts.str.join("").cast(pl.Binary).item(), np.uint8)
    bounds = starts_of(texts.str.len_bytes().to_numpy())
    cuts, firsts = np.empty((3, len(data) // _SHORTEST + len(texts) + 1), np.int64), np.zeros(len(texts) + 1, np.int64)
    _cut(data, bounds, kinds, cuts, firsts)
    starts, ends, stops = cuts[:, : firsts[-1]].copy()
    # No UTF-8 text holds the byte 255, which decodes to a lone surrogate.
    pieces = np.insert(data, stops, 255).tobytes().decode(errors="surrogateescape").split("\udcff")[:-1]
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(firsts))
    return Sentences(pl.Series(pieces, dtype=pl.String), owners, starts, ends, np.diff(stops, prepend=0), firsts)


@kernel
def _cut(data: Array, bounds: Array, kinds: Array, cuts: Array, firsts: Array) -> None:
    """Write each sentence's first character, last character + 1 and last byte + 1 into the rows of `cuts`."""
    count = 0
    for text in range(len(bounds) - 1):
        at = begin = bounds[text]
        place = start = feeds = 0
        previous = mark = _LETTER  # the kinds of the last character, and of the last that is no space or closer
        while at < bounds[text + 1]:
            code, width = np.int64(data[at]), 1
            if code >= 0xF0:
                code, width = np.int64(0), 4
            elif code >= 0xE0:
                code, width = (code & 15) << 12 | (data[at + 1] & 63) << 6 | data[at + 2] & 63, 3
            elif code >= 0xC0:
                code, width = (code & 31) << 6 | data[at + 1] & 63, 2
            kind, size = kinds[code], at - begin
            if kind == _SPACE:
                feeds += code == 10
            else:
                if size >= _SHORTEST:
                    if previous == _SPACE:
                        ends = mark != _LETTER or feeds > 1 or (feeds > 0 and size > _LONG) or size > _LONGEST
                    elif kind == _LETTER:
                        ends = mark == _WIDE_STOP or (mark == _STOP and code == 60) or size > _LONGEST + 60  # 60 is <
                    else:
                        ends = False
                    if ends:
                        cuts[0, count], cuts[1, count], cuts[2, count] = start, place, at
                        count, start, begin = count + 1, place, at
                mark, feeds = mark if kind == _CLOSER else kind, 0
            previous, at, place = kind, at + width, place + 1
        if at > begin:
            cuts[0, count], cuts[1, count], cuts[2, count] = start, place, at
            count += 1
        firsts[text + 1] = count
