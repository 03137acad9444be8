"""Read CSV and other delimited text.

The csv module parses, because it tells each row's line and pads no short row. Sniffers guess from counts of
characters, which a title line or a column of sentences upsets. So each separator is tried, and judged by
the header that it yields.
"""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.header_row import Row, as_header, filled, first_row, frames_under, known, single_header
from likewise.io.read.streams import Content
from likewise.io.read.totals import without_totals
from likewise.notices import log
from likewise.values import limits

_SEPARATORS = ",\t;|"
_NONE = "\x1f"  # the separator of a file with one column: it never occurs
_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "none": _NONE}
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 500, 1 << 20


class Dialect(NamedTuple):
    """The separator and the quoting. IMDb's dumps have no quoting, and write an empty cell as \\N."""

    separator: str
    quoted: bool = True
    spaced: bool = False


class TableLayout(NamedTuple):
    """One way to read a file, with the evidence for it."""

    known_names: int
    agreement: float
    header: Row
    dialect: Dialect


def sample_of(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """The first lines, and all the lines again."""
    sample: list[str] = []
    size = 0
    for line in lines:
        sample.append(line)
        size += len(line)
        if len(sample) >= _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and len(sample) >= 4):
            break
    return sample, chain(sample, lines)


def find_layout(sample: list[str], expected: frozenset[str], delimiter: str | None) -> TableLayout | None:
    """The best reading of a file that begins with these lines, or None if they are blank."""
    layout = _best_layout(sample, expected, delimiter)
    return layout and layout._replace(header=as_header(layout.header, _sample_rows(sample, layout.dialect), expected))


def _best_layout(sample: list[str], expected: frozenset[str], delimiter: str | None) -> TableLayout | None:
    hint = re.fullmatch(r'"?sep=(.)"?[,;\s]*', sample[0]) if sample else None
    if hint:
        sample = ["\n", *sample[1:]]
    separator = _NAMED.get(delimiter.lower(), delimiter) if delimiter else hint[1] if hint else None
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise LikewiseError(f"`--delimiter` takes one character, 'tab' or 'none'; not {delimiter!r}.")
    tables = [table for each in separator or _SEPARATORS if (table := _as_table(sample, each, expected))]
    best = max(tables, key=lambda t: (t.known_names, t.agreement, -t.header[0], len(t.header[1])), default=None)
    padded = separator or _NONE
    first = single_header(_sample_rows(sample, Dialect(padded)), expected)
    if first is None:
        return None
    single = TableLayout(known(first[1], expected), 1.0, first, Dialect(padded))
    if best is None:
        return single
    if separator or best.known_names or best.header[0] <= first[0]:
        return best
    # Either a title above a table, or one column of sentences, which have a space after each comma.
    return single if single.known_names or best.agreement < 0.8 or best.dialect.spaced else best


def _as_table(sample: list[str], separator: str, expected: frozenset[str]) -> TableLayout | None:
    dump = separator == "\t" and any(re.search(r"\t\\N\s|^(tconst|nconst|titleId)\t", line) for line in sample)
    dialect = Dialect(separator, quoted=not dump)
    header = first_row(_sample_rows(sample, dialect), expected)
    if header is None:
        return None
    dialect = dialect._replace(spaced=any(cell.startswith(" ") for cell in header[1][1:]))
    rows = _sample_rows(sample, dialect)
    header = next((row for row in rows if row[0] == header[0]), header)
    widths = [len(cells) for line, cells in rows if line > header[0] and filled(cells)]
    agreement = widths.count(len(header[1])) / len(widths) if widths else 1.0
    return TableLayout(known(header[1], expected), agreement, header, dialect)


def _sample_rows(sample: list[str], dialect: Dialect) -> list[Row]:
    rows = []
    try:
        for row in _split(sample, dialect, "the sample"):
            rows.append(row)
    except LikewiseError:
        pass  # the wrong separator, or the sample ends inside quotes
    return rows


def read(content: Content) -> Iterator[pl.DataFrame]:
    """The table, in batches."""
    layout, where = content.layout, content.opened.name
    nulls = ("",) if layout.dialect.quoted else ("", "\\N")
    rows = _unescaped(parse_rows(content.lines, layout.dialect, where), layout, where)
    return frames_under(layout.header, rows, where, nulls)


def _unescaped(rows: Iterable[Row], layout: TableLayout, where: str) -> Iterator[Row]:
    """Undo backslash escapes, but only where that makes a long row fit: a backslash may end a Windows path."""
    width, is_first = len(layout.header[1]), True
    for line, cells in rows:
        if len(cells) > width and filled(cells[width:]):
            joined = _NONE.join(cells).replace("\\" + _NONE, layout.dialect.separator).split(_NONE)
            if len(joined) == width:
                if is_first:
                    log.warning("Line %d of %s has a backslash before a separator, which is read as text.", line, where)
                cells, is_first = joined, False
        yield line, cells


def parse_rows(lines: Iterable[str], dialect: Dialect, where: str) -> Iterator[Row]:
    """The rows of a file, where those of units and totals have no cells."""
    return without_totals(_split(lines, dialect, where), where)


def _split(lines: Iterable[str], dialect: Dialect, where: str) -> Iterator[Row]:
    """Each row's cells, with the number of its first line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.ITEM_CHARACTERS))
    source = iter(lines)
    taken: list[str] = []
    put_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while (line := put_back.popleft() if put_back else next(source, None)) is not None:
            taken.append(line)
            yield line

    number = 1
    quote = '"' if dialect.quoted else None
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=dialect.separator, quotechar=quote, skipinitialspace=dialect.spaced, strict=True
            ):
                is_tabbed = dialect.separator == "\t" and len(taken) > 1 and len(cells) > 1
                if is_tabbed and {line.count("\t") for line in taken} == {len(cells) - 1}:
                    raise csv.Error  # each line is a whole row, so the quotes only happen to pair up
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            if sum(map(len, taken)) > limits.ITEM_CHARACTERS:
                raise limits.item_too_large(f"A cell from line {number} of {where}") from None
            if dialect.separator not in ("\t", _NONE):
                raise LikewiseError(
                    f"Line {number} of {where} has a quote that is not closed at the end of its cell. "
                    'Put the whole cell in quotes, and double those inside ("").'
                ) from None
            # Tab-separated and one-column files are often written with no quoting: the quote is just text.
            yield number, taken[0].rstrip("\r\n").split(dialect.separator)
            number += 1
            put_back.extendleft(reversed(taken[1:]))
            taken.clear()
