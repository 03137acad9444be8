"""Read a sheet of an xlsx workbook."""

import io
import zipfile
from collections.abc import Iterator

import fastexcel
import polars as pl

from likewise.errors import LikewiseError, unknown
from likewise.notices import log
from likewise.settings import Settings
from likewise.tables import limits
from likewise.tables.headers import Row, expected_names, filled, find_header, frames_under, single_header
from likewise.tables.roles import find_column
from likewise.tables.streams import Opened

_KINDS: tuple[fastexcel.DType, ...] = ("string", "float")


def read_sheet(opened: Opened, settings: Settings) -> Iterator[pl.DataFrame]:
    """The sheet that --sheet names or numbers from 1, or else the first that holds anything. Cells become text."""
    content = opened.stream.read()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_unpacked(opened.name, sum(member.file_size for member in archive.infolist()), len(content))
    try:
        book = fastexcel.read_excel(content)
        for name in _candidates(book.sheet_names, settings.sheet):
            rows: list[Row] = [(line, list(row)) for line, row in enumerate(_cells(book, name).iter_rows(), 1)]
            if rows := [row for row in rows if filled(row[1])]:
                break
        else:
            raise LikewiseError(f"{opened.name} is empty{f' in the sheet {settings.sheet}' if settings.sheet else ''}.")
    except fastexcel.FastExcelError as error:
        raise LikewiseError(f"{opened.name} is not a sound xlsx file: {str(error).splitlines()[0]}") from None
    if not settings.sheet and len(book.sheet_names) > 1:
        log.warning(
            "Reading the sheet %r of %s. --sheet picks from: %s.", name, opened.name, ", ".join(book.sheet_names)
        )
    expected = expected_names(settings)
    header = find_header(rows, expected) or single_header(rows, expected) or rows[0]
    return frames_under(header, rows, opened.name)


def _cells(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """fastexcel rounds a number to nine decimals when it makes text of it, so such cells are read as numbers too."""
    texts, numbers = (book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars() for kind in _KINDS)
    columns = []
    for text, number in zip(texts, numbers, strict=True):
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        columns.append(number.cast(pl.String).zip_with(rounded, text).fill_null(""))
    # A date has no time of day, and a time of day no date.
    return pl.DataFrame(columns).select(pl.all().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$|^1899-12-31 ", "$1"))


def _candidates(names: list[str], asked: str | None) -> list[str]:
    if asked is None:
        return names
    found = find_column(asked, names) or dict(enumerate(names, 1)).get(int(asked) if asked.isdecimal() else 0)
    if found is None:
        raise unknown("sheet", asked, names)
    return [found]
