"""Find the header among a table's first rows, and turn the rows under it into frames."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import polars as pl

from likewise.errors import LikewiseError
from likewise.notices import counted, log
from likewise.settings import Settings
from likewise.values.columns import column_key
from likewise.values.frames import distinct_names, in_batches

# A row of cells, with the number of the line where it starts.
Row = tuple[int, list[str]]

USUAL_NAMES = frozenset({"id", "title", "name", "text", "description", "year", "user", "item", "rating"})
_ROWS_ABOVE_HEADER = 12
_LONGEST_NAME = 4  # in words, for the only column
_ROWS_COMPARED = 200
_NUMBER = r"[-+(]?\d(?:[\d.,]*\d)?\)?"
_YEAR = r"(?:1[89]|20)\d\d"


def expected_names(settings: Settings) -> frozenset[str]:
    """Names that mark a row as the header: those in the options, and those that most tables use."""
    specs = [spec for _, spec in settings.fields]
    parts = [part for spec in specs for part in spec.split(":")[0].split("+")]
    named = [name for name in (settings.id, settings.title, settings.merge_by, *specs, *parts) if name]
    return USUAL_NAMES | {column_key(name) for name in named}


def filled(cells: Sequence[str]) -> int:
    """How many cells hold something."""
    return sum(bool(cell.strip()) for cell in cells)


def known(cells: Sequence[str], expected: frozenset[str]) -> int:
    """How many cells are expected names."""
    return sum(len(cell) < 200 and column_key(cell) in expected for cell in cells)


def find_header(rows: Sequence[Row], expected: frozenset[str]) -> Row | None:
    """The header of a table with two columns or more. None for a single column."""
    first = first_row(rows, expected)
    return first and as_header(first, rows, expected)


def as_header(first: Row, rows: Sequence[Row], expected: frozenset[str]) -> Row:
    """The header: the first row, or a row of empty names above it if the first row looks like data."""
    line, cells = first
    below = [other for at, other in rows[:_ROWS_COMPARED] if at > line and filled(other) and other != cells]
    if known(cells, expected) or _numbers_its_columns(cells):
        return first
    for place, cell in enumerate(map(str.strip, cells)):
        column = [value for other in below if place < len(other) and (value := other[place].strip())]
        if cell and _is_one_of(cell, column):
            return line - 1, [""] * len(cells)
    return first


def _numbers_its_columns(cells: Sequence[str]) -> bool:
    """Whether a row counts its columns, as in 0,1,2, or has years at equal steps, as in country,2019,2020."""
    numbers = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,4}", cell.strip())]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if numbers and all(re.fullmatch(_YEAR, str(number)) for number in numbers):
        return steps in ({1}, {-1}) or (len(numbers) > 2 and len(steps) == 1 and steps != {0})
    counted_on = list(cells[len(cells) - len(numbers) :]) == list(map(str, numbers)) and steps <= {1}
    return counted_on and bool(numbers) and (len(numbers) > 2 or (numbers[0] == 0 and filled(cells) == len(numbers)))


def _is_one_of(cell: str, column: list[str]) -> bool:
    """Whether a cell is a number, code or address of the same form as most of a column, or a value that it repeats."""
    form = _form(cell)
    if form != cell:
        return sum(_form(value) == form for value in column) > len(column) / 2
    return column.count(cell) > len(column) / 5


def _form(cell: str) -> str:
    if re.fullmatch(r"https?://\S+|[^\s@]+@[\w.-]+", cell):
        return "<address>"
    return "<year>" if re.fullmatch(_YEAR, cell) else re.sub(_NUMBER, "<number>", cell)


def first_row(rows: Sequence[Row], expected: frozenset[str]) -> Row | None:
    """The first row that names two columns, or a wider one below it. None for a single column.

    The wider row wins if it has more expected names, or a gap above. Rows above the header are titles or notes.
    """
    header: Row | None = None
    previous = below = 0
    candidates = [row for row in rows if filled(row[1])][:_ROWS_ABOVE_HEADER]
    for line, cells in candidates:
        if header is None:
            # pandas gives its index no name, so that a header may be just ",text".
            after_index = len(cells) == 2 and not cells[0] and line == 1
            header = (line, cells) if filled(cells) >= 2 or after_index else None
        else:
            below += 1
            after_gap = line > previous + 1 and not any("\n" in cell for cell in header[1])
            # Some exports begin with a table of one row about the export itself.
            second_table = after_gap and below == 2 and known(cells, expected) >= 2 and cells != header[1]
            is_wider = filled(cells) > filled(header[1])
            if (is_wider or second_table) and known(cells, expected) + after_gap > known(header[1], expected):
                header = line, cells
        previous = line
    if header and not known(header[1], expected):  # perhaps one named column, with notes beside it
        named = (row for row in candidates if row[0] < header[0] and len(row[1]) > 1 and known(row[1], expected))
        return next(named, header)
    return header


def single_header(rows: Sequence[Row], expected: frozenset[str]) -> Row | None:
    """The header of a table with one column: the first row that is an expected name, or else the first of all."""
    candidates = [row for row in rows[:_ROWS_ABOVE_HEADER] if filled(row[1])]
    named = (row for row in candidates[:4] if known(row[1], expected))
    return next(named, candidates[0] if candidates else None)


def is_sentence(cell: str) -> bool:
    """Whether a cell is prose, and not a column's name. A question is a name, as in a survey."""
    return (len(cell.split()) > _LONGEST_NAME or cell.endswith((".", "!", "。"))) and not cell.rstrip().endswith("?")


def frames_under(header: Row, rows: Iterable[Row], where: str, nulls: Sequence[str] = ("",)) -> Iterator[pl.DataFrame]:
    """The rows below the header, as text. Empty rows, and empty columns with no name, are left out."""
    header_line, given = header
    if not filled(given):
        log.warning("%s has no header: line %d is read as data.", where, header_line + 1)
        given = ["text"] if len(given) == 1 else given
    elif len(given) == 1 and is_sentence(given[0]):
        log.warning("Line %d of %s is a sentence, so it is taken for an item and not for a header.", header_line, where)
        header_line, given = header_line - 1, ["text"]
    names = distinct_names(given)
    unnamed = [name for name, cell in zip(names, given, strict=True) if not cell.strip()]
    for name, cell in zip(names, given, strict=True):
        if cell.strip() not in ("", name):
            log.warning("%s has two columns named %r. The later one is now %r.", where, cell.strip(), name)
    for batch in in_batches(_body(header_line, given, rows, where), lambda cells: sum(map(len, cells))):
        columns = zip(*batch, strict=True) if batch else [()] * len(names)
        frame = pl.DataFrame([pl.Series(name, cells, pl.String) for name, cells in zip(names, columns, strict=True)])
        frame = frame.with_columns(column.set(column.is_in(nulls), None) for column in frame)
        yield frame.select(column for column in frame if column.name not in unnamed or column.count())


def _body(header_line: int, names: list[str], rows: Iterable[Row], where: str) -> Iterator[list[str]]:
    width = len(names)
    last_named = max((place for place, name in enumerate(names, 1) if name.strip()), default=width)
    above = short = first_short = 0
    previous: list[str] = []
    # A run of short rows may be one row with bare line breaks: its first row, and its width if it were joined.
    start: Row = (0, [])
    joined = 0
    for line, cells in rows:
        if line < header_line:
            above += bool(filled(cells))
        elif line == header_line:
            if above:
                log.warning("Skipped %s above the header of %s, which is line %d.", counted(above, "line"), where, line)
        elif any(map(str.strip, cells)) or (width == 1 and cells == [""]):  # "" is an empty item, not an empty row
            if len(cells) < last_named:
                continues = joined and not _start_alike(previous, cells)
                start, joined = (start, joined + len(cells) - 1) if continues else ((line, cells), len(cells))
                if len(cells) == 1 or joined == width or (_is_numbered(previous) and not _has_digit(cells[0])):
                    raise _uneven(f"Line {start[0]} of {where}", len(start[1]), names)
                short, first_short = short + 1, first_short or line
            elif len(cells) > width and filled(cells[width:]):
                raise _uneven(f"Line {line} of {where}", len(cells), names)
            else:
                joined = 0
            previous = cells
            yield cells if len(cells) == width else cells[:width] + [""] * (width - len(cells))
    if short:
        count = counted(short, "row")
        log.warning(
            "%s has %s with too few cells, from line %d. The last cells are left empty.", where, count, first_short
        )


def _is_numbered(cells: list[str]) -> bool:
    return bool(cells) and cells[0].isdecimal()


def _has_digit(cell: str) -> bool:
    return any(map(str.isdecimal, cell))


def _start_alike(one: list[str], other: list[str]) -> bool:
    """Whether two rows start with a number or code of one form, so that the second is no part of the first."""
    return _form(one[0]) == _form(other[0]) != other[0]


def _uneven(where: str, count: int, names: list[str]) -> LikewiseError:
    first = "header" if filled(names) else "first row"
    advice = (
        "Put quotes around a cell that holds the separator, or set `--delimiter`."
        if count > len(names)
        else "Put quotes around a cell that holds a line break, or end the row with a separator for each empty cell."
    )
    return LikewiseError(f"{where} has {counted(count, 'cell')}, but the {first} has {len(names)}. {advice}")
