"""Stream word vectors from word2vec, fastText and GloVe files."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.io.read.streams import open_bytes

# A word, and a function that parses its vector: most are never asked for.
Entry = tuple[str, Callable[[], Array]]

_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_LONGEST_LINE = 1 << 20


def read_vectors(path: str) -> Iterator[Entry]:
    """The entries of a text or binary file, in order."""
    with open_bytes(path) as (name, _, stream, head, _):
        head = head[:_LONGEST_LINE]
        if head.startswith(_FASTTEXT_MODEL):
            raise LikewiseError(f"{name} is a fastText model. Give `--vectors` the .vec file that goes with it.")
        first = stream.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
        cells = first.split()
        if len(cells) < 2:
            raise LikewiseError(f"Line 1 of {name} is not a word with its numbers. Is it a file of word vectors?")
        lines = iter(partial(stream.readline, _LONGEST_LINE), b"")
        if len(cells) != 2 or not all(cell.isdigit() for cell in cells):
            yield from _text_entries(chain([first], lines), 1, len(cells) - 1, None, name)
            return
        count, width = map(int, cells)
        if not 0 < 4 * width < _LONGEST_LINE:
            raise LikewiseError(f"Line 1 of {name} gives vectors a length of {width}.")
        values = head[len(first) :].partition(b" ")[2][: 4 * width].partition(b"\n")[0]
        if (
            values
            and all(32 <= byte < 127 or byte in b"\t\r" for byte in values)
            and len(values) >= min(2 * width - 1, 8)
        ):
            yield from _text_entries(lines, 2, width, count, name)
        else:
            yield from _binary_entries(stream, width, count, name)


def _text_entries(lines: Iterator[bytes], first: int, width: int, count: int | None, name: str) -> Iterator[Entry]:
    seen = 0
    for number, line in enumerate(lines, first):
        if line.isspace():
            continue
        where = f"Line {number} of {name}"
        word, _, values = line.rstrip().replace(b"\t", b" ").partition(b" ")
        if values.count(b" ") + 1 != width or not values:
            cells = values.split()
            extra = cells[: max(0, len(cells) - width)]  # GloVe has a few words with spaces in them
            if len(cells) < width or any(cell.lstrip(b"-").replace(b".", b"", 1).isdigit() for cell in extra):
                raise LikewiseError(f"{where} has {len(cells)} numbers, where others have {width}.")
            word, values = b" ".join([word, *extra]), b" ".join(cells[-width:])
        if values.translate(None, b"0123456789.-+eE "):
            raise _not_numbers(where)
        seen += 1
        yield word.decode(errors="replace"), partial(_parsed, values, where)
    if count is not None and seen < count:
        raise LikewiseError(f"{name} ends at line {seen + 1}, but promises {count:,} words. Fetch it again.")


def _binary_entries(stream: io.BufferedReader, width: int, count: int, name: str) -> Iterator[Entry]:
    held, at = b"", 0
    for number in range(1, count + 1):
        if len(held) - at < 4 * width + 1000:
            held, at = held[at:] + stream.read(2 * _LONGEST_LINE), 0
        space = held.find(b" ", at, at + 1000)
        where = f"Word {number} (line {number + 1}) of {name}"
        if space < 0 or space + 1 + 4 * width > len(held):
            raise LikewiseError(f"{where} is damaged or cut short; the file promises {count:,} words. Fetch it again.")
        word, at = held[at:space].lstrip(b"\n"), space + 1 + 4 * width
        yield word.decode(errors="replace"), partial(_finite, np.frombuffer(held, "<f4", width, space + 1), where)


def _parsed(values: bytes, where: str) -> Array:
    try:
        return _finite(np.array(values.split(), np.float64), where)
    except ValueError:
        raise _not_numbers(where) from None


def _finite(vector: Array, where: str) -> Array:
    if not (np.abs(vector) < 1e18).all():
        raise _not_numbers(where)
    return vector.astype(np.float32)


def _not_numbers(where: str) -> LikewiseError:
    return LikewiseError(f"{where} has a value that is not a finite number. The file is damaged.")
