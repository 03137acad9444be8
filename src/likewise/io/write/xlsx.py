"""Write a result as an xlsx workbook."""

import io
import re
import zipfile
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import IO

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell

from likewise.errors import LikewiseError
from likewise.io.formats import XLSX
from likewise.io.write.amounts import amounts
from likewise.io.write.sheet_rows import rows_xml
from likewise.io.write.writing import ID_COLUMNS, textual
from likewise.values.frames import as_text, stacked

_COLUMNS, _CELL_CHARACTERS = 16_384, 32_767
_SHEET = "xl/worksheets/sheet{}.xml"
_MARKUP_BYTES = 120  # of a cell, at most
_WIDTHS = 8, 60


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes], guard: bool) -> None:
    """Write one sheet."""
    write_sheets({"Sheet1": frames}, stream)


def write_sheets(sheets: Mapping[str, Iterable[pl.DataFrame]], stream: IO[bytes]) -> None:
    """Write a sheet for each name. The whole result is checked against Excel's limits first."""
    tables = {name: _checked(frames) for name, frames in sheets.items()}
    found = [_amounts_in(table) for table in tables.values()]
    codes = sorted({code for own in found for each in own.values() for code in each["format"].drop_nulls().unique()})
    with zipfile.ZipFile(_without_rows(tables, codes)) as empty:
        bold, *styles = map(int, re.findall(rb'<c r="\w+" s="(\d+)"', empty.read(_SHEET.format(1))))
        sheets_by_part = {_SHEET.format(at): own for at, own in enumerate(zip(tables.values(), found, strict=True), 1)}
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
            for name in empty.namelist():
                if name not in sheets_by_part:
                    book.writestr(name, empty.read(name))
                    continue
                table, own = sheets_by_part[name]
                style = (
                    pl.col("format").cast(pl.String).replace_strict(codes, styles, default=None, return_dtype=pl.Int64)
                )
                header = pl.DataFrame([table.columns], dict.fromkeys(table.columns, pl.String), orient="row")
                body = rows_xml(table, 2, {place: each.with_columns(style) for place, each in own.items()})
                _write_sheet(book, name, empty.read(name), table, chain(rows_xml(header, 1, {}, bold), body))


def _without_rows(tables: Mapping[str, pl.DataFrame], codes: list[str]) -> IO[bytes]:
    """The workbook with no values. Each sheet has an empty cell in bold, and then one in each number format."""
    book = Workbook(stream := io.BytesIO(), {"in_memory": True})
    formats = [book.add_format(own) for own in ({"bold": True}, *({"num_format": code} for code in codes))]
    for name, table in tables.items():
        sheet = book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        for place, column in enumerate(table):
            longest = max(map(len, [column.name, *as_text(column.head(1000)).drop_nulls()]))
            sheet.set_column(place, place, min(max(longest + 2, _WIDTHS[0]), _WIDTHS[1]))
        for row, own in enumerate(formats):
            sheet.write_blank(row, 0, None, own)
    book.close()
    return stream


def _write_sheet(book: zipfile.ZipFile, name: str, empty: bytes, table: pl.DataFrame, rows: Iterable[bytes]) -> None:
    before, _, after = re.split(rb"</?sheetData>", empty)
    extent = f'<dimension ref="A1:{xl_rowcol_to_cell(len(table), max(table.width - 1, 0))}"/>'.encode()
    # Some programs cannot open a part in the form for large ones. An escape is at most seven times its character.
    is_large = 7 * table.estimated_size() + _MARKUP_BYTES * len(table) * table.width > zipfile.ZIP64_LIMIT
    with book.open(name, "w", force_zip64=is_large) as part:
        part.write(re.sub(rb"<dimension [^>]*>", extent, before) + b"<sheetData>")
        part.writelines(rows)
        part.write(b"</sheetData>" + after)


def _checked(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    batches, count = [], 0
    for frame in frames:
        XLSX.check_rows(count := count + len(frame))
        if frame.width > _COLUMNS:
            raise LikewiseError(f"An xlsx file holds at most {_COLUMNS:,} columns. Write .csv or .parquet.")
        _check_lengths(pl.Series("header", frame.columns, pl.String))
        batches.append(pl.DataFrame([_cells(column) for column in textual(frame, flat=True)]))
    return stacked(batches) if batches else pl.DataFrame()


def _amounts_in(table: pl.DataFrame) -> dict[int, pl.DataFrame]:
    """Amounts become numbers, except in a review, whose cells must match the source's when it is read back."""
    if {"other_id", "label"} <= set(table.columns):
        return {}
    texts = [place for place, own in enumerate(table) if own.dtype == pl.String and own.name not in ID_COLUMNS]
    return {place: own for place in texts if (own := amounts(table.to_series(place))) is not None}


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
