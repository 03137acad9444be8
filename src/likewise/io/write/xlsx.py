"""Write a result as an xlsx workbook."""

import math
import tempfile
from collections.abc import Iterable, Mapping
from functools import cache
from typing import IO, Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from likewise.errors import LikewiseError
from likewise.io.formats import XLSX
from likewise.io.write.amounts import amounts
from likewise.io.write.writing import ID_COLUMNS, textual
from likewise.values.frames import as_text, stacked

_COLUMNS, _CELL_CHARACTERS = 16_384, 32_767
_EXACT_BELOW = 10**15  # Excel keeps 15 digits of a number
_WIDTHS = 8, 60


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes], guard: bool) -> None:
    """Write one sheet."""
    write_sheets({"Sheet1": frames}, stream)


def write_sheets(sheets: Mapping[str, Iterable[pl.DataFrame]], stream: IO[bytes]) -> None:
    """Write a sheet for each name. The whole result is checked against Excel's limits first."""
    tables = {name: _checked(frames) for name, frames in sheets.items()}
    with tempfile.TemporaryDirectory(prefix="likewise-", ignore_cleanup_errors=True) as folder:
        book = Workbook(stream, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, book.add_format({"bold": True}))
            for place, column in enumerate(table):
                longest = max(map(len, [column.name, *as_text(column.head(1000)).drop_nulls()]))
                sheet.set_column(place, place, min(max(longest + 2, _WIDTHS[0]), _WIDTHS[1]))
                _write_cell(sheet, 0, place, column.name)
            _write_rows(book, sheet, table)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk


def _checked(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    batches, count = [], 0
    for frame in frames:
        XLSX.check_rows(count := count + len(frame))
        if frame.width > _COLUMNS:
            raise LikewiseError(f"An xlsx file holds at most {_COLUMNS:,} columns. Write .csv or .parquet.")
        _check_lengths(pl.Series("header", frame.columns, pl.String))
        batches.append(pl.DataFrame([_cells(column) for column in textual(frame, flat=True)]))
    return stacked(batches) if batches else pl.DataFrame()


def _write_rows(book: Any, sheet: Any, table: pl.DataFrame) -> None:
    """Amounts become numbers, except in a review, whose cells must match the source's when it is read back."""
    is_review = {"other_id", "label"} <= set(table.columns)
    texts = [place for place, own in enumerate(table) if own.dtype == pl.String and own.name not in ID_COLUMNS]
    style = cache(lambda code: code and book.add_format({"num_format": code}))
    found = {} if is_review else {place: amounts(table.to_series(place)) for place in texts}
    numbers = {place: own.iter_rows() for place, own in found.items() if own is not None}
    for row, values in enumerate(table.iter_rows(), 1):
        for place, value in enumerate(values):
            number, code = next(numbers[place]) if place in numbers else (None, None)
            if number is None:
                _write_cell(sheet, row, place, value)
            else:
                sheet.write_number(row, place, number, style(code))


def _cells(column: pl.Series) -> pl.Series:
    """Numbers and booleans keep their type. Ids and all other values become text."""
    if column.name not in ID_COLUMNS and (column.dtype.is_numeric() or column.dtype == pl.Boolean):
        return column.cast(pl.String).cast(pl.Float64) if column.dtype == pl.Float32 else column
    _check_lengths(texts := column.cast(pl.String))
    return texts


def _check_lengths(texts: pl.Series) -> None:
    """Refuse a text that is too long for a cell. Excel counts UTF-16 code units, so an emoji counts twice."""
    long = texts.filter(texts.str.len_bytes() > _CELL_CHARACTERS)
    if any(len(text.encode("utf-16-le")) > 2 * _CELL_CHARACTERS for text in long):
        raise LikewiseError(
            f"An xlsx cell holds at most {_CELL_CHARACTERS:,} characters, and a value of {texts.name!r} has more. "
            "Write .csv or .parquet."
        )


def _write_cell(sheet: Any, row: int, place: int, value: Any) -> None:
    if isinstance(value, str):
        if value.startswith("<r>") and value.endswith("</r>"):  # write_string would copy this into the file as XML
            sheet.write_rich_string(row, place, value[0], value[1], value[2:])
        elif value:
            sheet.write_string(row, place, value)
    elif isinstance(value, bool):
        sheet.write_boolean(row, place, value)
    elif value is not None and not math.isnan(value):
        if abs(value) < (math.inf if isinstance(value, float) else _EXACT_BELOW):
            sheet.write_number(row, place, value)
        else:
            sheet.write_string(row, place, str(value))
