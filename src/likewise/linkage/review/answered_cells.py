"""The cells that a file of answers holds of each pair, and how they compare with a table's."""

import re
from collections.abc import Sequence

import polars as pl

from likewise.records.records import Records
from likewise.schema.headers import ANSWER_COLUMNS
from likewise.schema.table import is_embedding
from likewise.values.columns import column_key, find_column
from likewise.values.frames import as_text

REVIEWER = "answered_by"
OWN_COLUMNS = (*ANSWER_COLUMNS, "probability", REVIEWER)
UNSEEN = "(hidden)"  # stands for a cell that the person was not shown
_PREFIXES = ("", "other_")
_CHARACTERS = 1000  # of a cell, the most that are kept and compared
_DATE = r"^\d{1,4}[/.-]\d{1,2}[/.-]\d{1,4}"
# What a spreadsheet saves in its own format: 3/4/2024, 8:10 AM, 4-Mar, 1.23E+15, 12,5.
_FORMATTED = (
    rf"(?i)({_DATE}|^\d+:\d\d)[\d :.]*([ap]m)?$|^(\d+-)?[a-z]{{3}}-\d+$|^\d+-[a-z]{{3}}$|^-?[\d.,]+e\+\d+$|^-?\d+,\d+$"
)


def comparable(records: Records) -> list[str]:
    """The columns, but for the id, whose cells a file can hold as they are."""
    plain = (own for own in records.frame if not (own.dtype.is_nested() or own.dtype == pl.Binary or is_embedding(own)))
    return [column.name for column in plain if column.name != records.roles.id]


def cell_columns(header: Sequence[str], sides: Sequence[Records], place: int) -> dict[str, str]:
    """For each column of the left (0) or right (1) side that a file has the cells of, its name in the file."""
    records, found = (sides[0], sides[-1])[place], {}
    # With one table, a column with no `other_` twin was added by the reviewer.
    prefixes = _PREFIXES if len(sides) == 1 else [_PREFIXES[place]]
    for name in comparable(records):
        if all(prefix + _name_in_file(name) in header for prefix in prefixes):
            found[name] = _PREFIXES[place] + _name_in_file(name)
    if "score" in header and records.roles.title != "title":  # in a result, that column has the items' titles
        found.pop("title", None)
    return found


def cells_of(header: Sequence[str], sides: Sequence[Records], positions: Sequence[int]) -> dict[str, str]:
    """A pair's cells, under the names that a file has for them, or else under new ones."""
    cells = {}
    for place, (records, at) in enumerate(zip((sides[0], sides[-1]), positions, strict=True)):
        distinct = {column_key(name): name for name in comparable(records)}.values()
        new = {name: _PREFIXES[place] + _name_in_file(name) for name in distinct}
        for name, own in (cell_columns(header, sides, place) or new).items():
            cells[own] = _plain(records.frame[name][at : at + 1])[0]
    return cells


def _name_in_file(name: str) -> str:
    is_taken = find_column(name, OWN_COLUMNS) or re.match(r"(?i)\s*other[\s_]+\S", name)
    return f"shown_{name}" if is_taken else name


def _plain(column: pl.Series) -> pl.Series:
    """Each cell as one line, without a leading quote, which may have been added to stop a formula."""
    cells = as_text(column).fill_null("").str.replace_all(r"[\s\p{Cc}]+", " ")
    return cells.str.strip_chars_start("' ").str.head(_CHARACTERS).str.strip_chars()


def exact_keys(column: pl.Series) -> pl.Series:
    """Keys that stay the same when a spreadsheet or pandas saves the cells: 007 is 7, and n/a is empty."""
    cells = _plain(column).str.replace(r"(?i)^(#?n/?a|nan|null|none|<na>)$", "")
    cells = cells.str.replace(r"^(\d{4}-\d\d-\d\d)T", "$1 ").str.replace(r"(:\d\d:\d\d)(\.0+|(\.\d*[1-9])0*)", "$1$3")
    cells = cells.str.replace(r"(:\d\d:\d\d[.\d]*)([+-]\d\d):(\d\d)$", "$1$2$3").str.strip_suffix(" 00:00:00")
    cells = cells.str.to_lowercase().zip_with(cells.str.contains(r"(?i)^(true|false)$"), cells)
    numbers = cells.cast(pl.Float64, strict=False)
    is_exact = ((numbers.abs() < 1e15) & ~cells.str.contains(r"(?i)e\+")).fill_null(False)
    return numbers.round_sig_figs(15).cast(pl.String).zip_with(is_exact, cells)


def loose_keys(column: pl.Series) -> pl.Series:
    """Keys for cells that a spreadsheet has reformatted: a date's three numbers, sorted. Others get ''."""
    numbers = _plain(column).str.extract(f"({_DATE})").str.extract_all(r"\d+").cast(pl.List(pl.Int64))
    return numbers.list.eval((pl.element() % 100).sort().cast(pl.String)).list.join(" ").fill_null("")


def are_reformatted(cells: pl.Series, column: pl.Series) -> pl.Series:
    """Which cells a spreadsheet has rewritten: they have one of its formats, and no cell of the table's column has."""
    if not (formatted := _plain(cells).str.contains(_FORMATTED)).any():
        return formatted
    own, known = (_plain(each).str.replace_all(r"\d", "0") for each in (cells, column))
    return formatted & ~own.is_in(known.unique().implode())
