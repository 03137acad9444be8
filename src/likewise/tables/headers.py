"""Find the header among a table's first rows, and turn the rows under it into frames."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from likewise.errors import LikewiseError
from likewise.notices import counted, log
from likewise.settings import Settings
from likewise.tables.frames import distinct_names, in_batches

# A row of cells, with the number of the line where it starts.
Row = tuple[int, list[str]]

_USUAL_NAMES = frozenset({"id", "title", "name", "text", "description", "year", "user", "item", "rating"})
_ROWS_ABOVE_HEADER = 12
_LONGEST_NAME = 4  # in words, for the only column


def column_key(name: str) -> str:
    """One spelling for column names that differ in case or spacing."""
    return "_".join(name.casefold().replace("_", " ").split())


def expected_names(settings: Settings) -> frozenset[str]:
    """Names that mark a row as the header: those in the options, and those that most tables use."""
    specs = (*settings.text, *settings.tags, *settings.number)
    parts = [part for spec in specs for part in spec.split(":")[0].split("+")]
    named = [name for name in (settings.id, settings.title, settings.merge_by, *specs, *parts) if name]
    return _USUAL_NAMES | {column_key(name) for name in named}


def filled(cells: Sequence[str]) -> int:
    """How many cells hold something."""
    return sum(bool(cell.strip()) for cell in cells)


def known(cells: Sequence[str], expected: frozenset[str]) -> int:
    """How many cells are expected names."""
    return sum(len(cell) < 200 and column_key(cell) in expected for cell in cells)


def find_header(rows: Sequence[Row], expected: frozenset[str]) -> Row | None:
    """The first row that names two columns, unless a wider one below has a better claim. None for a single column.

    What lies above the header is a title or a note. A better claim is more expected names, or a gap above.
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


def frames_under(header: Row, rows: Iterable[Row], where: str, nulls: Sequence[str] = ("",)) -> Iterator[pl.DataFrame]:
    """The rows below the header, as text. Empty rows, and empty columns with no name, are left out."""
    header_line, given = header
    if (
        len(given) == 1
        and (len(given[0].split()) > _LONGEST_NAME or given[0].endswith((".", "!")))
        and not given[0].rstrip().endswith("?")
    ):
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
    last_named = max(place for place, name in enumerate(names, 1) if name.strip())
    above = 0
    for line, cells in rows:
        if line < header_line:
            above += bool(filled(cells))
        elif line == header_line:
            if above:
                log.warning("Skipped %s above the header of %s, which is line %d.", counted(above, "line"), where, line)
        elif any(map(str.strip, cells)) or (width == 1 and cells == [""]):  # "" is an empty item, not an empty row
            if len(cells) != width:
                if len(cells) < last_named or filled(cells[width:]):
                    raise LikewiseError(
                        f"Line {line} of {where} has {counted(len(cells), 'cell')}, but the header has {width}. "
                        "Put quotes around a cell that holds the separator, or set --delimiter."
                    )
                cells = cells[:width] + [""] * (width - len(cells))
            yield cells
