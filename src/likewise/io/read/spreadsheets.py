"""Read a sheet of an xlsx, xls or ods workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

import fastexcel
import polars as pl

from likewise.errors import LikewiseError, unknown
from likewise.io.formats import XLSX
from likewise.io.read.header_row import (
    Row,
    expected_names,
    filled,
    find_header,
    frames_under,
    is_sentence,
    single_header,
)
from likewise.io.read.number_formats import spelled
from likewise.io.read.ods_size import check_ods
from likewise.io.read.packages import check_sizes
from likewise.io.read.sheet_cells import shared_bytes, sheet_cells
from likewise.io.read.streams import Content
from likewise.io.read.totals import without_totals
from likewise.notices import log, silenced
from likewise.values import limits
from likewise.values.columns import find_column

_FAULTS = (fastexcel.FastExcelError, ParseError, KeyError, StopIteration, pl.exceptions.PolarsError)
_NOTE_ROWS = 12
_READ_ME = re.compile(r"(?i)\W*(read[ _-]?me|instructions?|about|cover|contents|info|introduction|metadata)\W*")


class Sheet(NamedTuple):
    """A sheet's rows that hold anything, as text, with their numbers in the workbook."""

    name: str
    rows: list[Row]
    names: list[str]  # of all the workbook's sheets


def read(content: Content) -> Iterator[pl.DataFrame]:
    """The table in a workbook. Cells become text."""
    opened, settings = content.opened, content.settings
    name, rows, names = _chosen_sheet(opened.stream.read(), opened.name, settings.sheet)
    if not settings.sheet and len(names) > 1:
        log.warning("Reading the sheet %r of %s. `--sheet` picks from: %s.", name, opened.name, ", ".join(names))
    if content.format.name != XLSX.name:
        log.warning("Cell formats of %s are not read. For times or codes such as 00501, save it as xlsx.", opened.name)
    expected = expected_names(settings)
    header = find_header(rows, expected) or single_header(rows, expected) or rows[0]
    return frames_under(header, without_totals(rows, opened.name), opened.name)


def load_sheet(content: bytes, where: str, asked: str | None) -> Sheet:
    """The sheet that `read` reads, without its rows of units and totals, and with no notices."""
    sheet = _chosen_sheet(content, where, asked)
    with silenced():
        return sheet._replace(rows=[row for row in without_totals(sheet.rows, where) if row[1]])


def _chosen_sheet(content: bytes, where: str, asked: str | None) -> Sheet:
    """The sheet that --sheet names or numbers from 1. Or else the first that is a table, and is not hidden."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        if archive:
            limits.check_unpacked(where, sum(member.file_size for member in archive.infolist()), len(content))
            check_sizes(archive)
            if "content.xml" in archive.namelist():
                check_ods(archive, where, len(content))
        book = fastexcel.read_excel(content)
        passed_over = []
        for name in _candidates(book.sheet_names, asked):
            if archive and "content.xml" not in archive.namelist():
                cells = sheet_cells(archive, name)
                limits.check_repeated(where, shared_bytes(archive, cells["shared"]), len(content))
                rows = _rows(book, name, cells, where)
            else:
                rows = _rows_without_formats(book, name)
            if not rows:
                continue
            is_hidden = book.load_sheet(name, n_rows=0).visible != "visible" if len(book.sheet_names) > 1 else False
            faults = is_hidden, _is_read_me(name, rows), _is_note(rows)
            if not any(faults):
                return Sheet(name, rows, book.sheet_names)
            passed_over.append(((*faults, -len(rows)), Sheet(name, rows, book.sheet_names)))
    except _FAULTS as error:
        kind = "xlsx" if not where.lower().endswith((".xls", ".ods")) else where[-3:].lower()
        raise LikewiseError(f"{where} is not a sound {kind} file: {str(error).partition(chr(10))[0]}") from None
    if passed_over:
        return min(passed_over, key=lambda pair: pair[0])[1]
    raise LikewiseError(f"{where} is empty{f' in the sheet {asked}' if asked else ''}.")


def _is_read_me(name: str, rows: list[Row]) -> bool:
    is_prose = all(filled(cells) == 1 for _, cells in rows)
    return bool(_READ_ME.fullmatch(name) or (is_prose and _READ_ME.fullmatch("".join(rows[0][1]))))


def _is_note(rows: list[Row]) -> bool:
    """Whether a sheet is a few lines of prose. A list of texts has a column's name right above its first item."""
    if len(rows) > _NOTE_ROWS or any(filled(cells) > 1 for _, cells in rows):
        return False
    lines = ["".join(cells).strip() for _, cells in rows]
    has_header = len(rows) > 1 and rows[1][0] == rows[0][0] + 1 and len(lines[0].split()) <= 2
    return len(rows) == 1 or (any(map(is_sentence, lines)) and (is_sentence(lines[0]) or not has_header))


def _rows_without_formats(book: fastexcel.ExcelReader, name: str) -> list[Row]:
    """The rows of an xls or ods sheet, whose number formats are not read."""
    texts = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    return _filled_rows(list(map(_unrounded, texts, numbers)))


def _unrounded(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """Correct fastexcel's text of numbers, which has only nine decimals, and a time in each date."""
    plain = texts.str.replace(r"^(\d{4}-\d\d-\d\d)[ T]00:00:00$", "$1")
    return numbers.cast(pl.String).zip_with((plain.cast(pl.Float64, strict=False) != numbers).fill_null(False), plain)


def _rows(book: fastexcel.ExcelReader, name: str, cells: pl.DataFrame, where: str) -> list[Row]:
    if cells.is_empty():
        return []
    height, width = cells.select(pl.col("row", "column").max() + 1).row(0)
    limits.check_sheet(f"The sheet {name!r} of {where}", height, width, len(cells))
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    numbers = cells.drop_nulls("number").partition_by("column", as_dict=True)
    columns = [
        _with_numbers(texts, numbers.get((info.absolute_index,), cells.clear()))
        for texts, info in zip(sheet.to_polars(), sheet.selected_columns, strict=True)
    ]
    return _filled_rows(columns)


def _filled_rows(columns: list[pl.Series]) -> list[Row]:
    if not columns:
        return []
    table = pl.DataFrame(columns).fill_null("")
    is_filled = table.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series()
    rows = zip(is_filled.arg_true() + 1, map(list, table.filter(is_filled).iter_rows()), strict=True)
    return [row for row in rows if filled(row[1])]


def _with_numbers(texts: pl.Series, cells: pl.DataFrame) -> pl.Series:
    """A column's text, with each number spelled as its format asks."""
    for (code,), alike in cells.filter(pl.col("row") < len(texts)).partition_by("format", as_dict=True).items():
        rows, numbers = alike["row"], alike["number"]
        texts.scatter(rows, spelled(numbers, code or "").fill_null(_unrounded(texts.gather(rows), numbers)))
    return texts


def _candidates(names: list[str], asked: str | None) -> list[str]:
    if asked is None:
        return names
    found = find_column(asked, names) or dict(enumerate(names, 1)).get(int(asked) if asked.isdecimal() else 0)
    if found is None:
        raise unknown("sheet", asked, names)
    return [found]
