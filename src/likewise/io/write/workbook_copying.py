"""Write an xlsx workbook again, without some rows of one sheet."""

import io
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import IO, Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.worksheet.cell_range import CellRange, MultiCellRange

from likewise.errors import LikewiseError
from likewise.io.read.spreadsheets import load_sheet
from likewise.io.write.copying import SourceFile


class _Reader(ExcelReader):
    """Leaves dates and durations as the numbers that they are. As Python's types, they would be rounded."""

    def read_worksheets(self) -> None:
        book: Any = self.wb
        book._date_formats = book._timedelta_formats = set()
        super().read_worksheets()


def copy(file: SourceFile, kept: Sequence[bool], stream: IO[bytes], utf8: bool) -> None:
    """Write the workbook with only the kept rows. Formulas become their results, since the rows they name may move."""
    with file.opened() as opened:
        content = opened.stream.read()
    sheet = load_sheet(content, file.name, file.settings.sheet)
    lines = file.last([line for line, _ in sheet.rows], len(kept), len(sheet.rows))
    with warnings.catch_warnings(action="ignore"):  # about each feature that openpyxl does not know
        try:
            reader = _Reader(io.BytesIO(content), data_only=True, keep_links=False)
            reader.read()
        except (ValueError, TypeError, KeyError, IndexError) as error:
            raise LikewiseError(f"{file.name} cannot be copied as a workbook: {error}. Write .csv.") from None
    book: Any = reader.wb
    _remove_rows(book[sheet.name], [line for line, keep in zip(lines, kept, strict=True) if not keep])
    for cell in (cell for each in book.worksheets for cell in each._cells.values()):
        if cell.data_type == "n" and cell.value is not None:
            cell._value = repr(cell.value)  # openpyxl would write 16 digits, and a float has up to 17
    book.save(whole := io.BytesIO())
    stream.write(whole.getbuffer())


def _remove_rows(sheet: Any, dropped: Sequence[int]) -> None:
    """openpyxl's `delete_rows` goes over the whole grid for each row, and moves nothing but the cells."""
    gone = set(dropped)

    def moved(row: int) -> int:
        return row - bisect_left(dropped, row)

    def shrunk(area: Any) -> list[str]:
        """What is left of a range, if anything."""
        left, top, right, bottom = CellRange(str(area)).bounds
        top, bottom = moved(top), bottom - bisect_right(dropped, bottom)
        return [CellRange(None, left, top, right, bottom).coord] if top <= bottom else []

    cells = [cell for cell in sheet._cells.values() if cell.row not in gone]
    for cell in cells:
        cell.row = moved(cell.row)
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
    sheet._cells = {(cell.row, cell.column): cell for cell in cells}
    heights = {moved(row): each for row, each in sheet.row_dimensions.items() if row not in gone}
    sheet.row_dimensions.clear()
    for row, each in heights.items():
        each.index, sheet.row_dimensions[row] = row, each
    merged = [rest for area in sheet.merged_cells.ranges for rest in shrunk(area)]
    sheet.merged_cells = MultiCellRange(" ".join(area for area in merged if ":" in area))
    for table in (sheet.auto_filter, *sheet.tables.values(), *(each.autoFilter for each in sheet.tables.values())):
        if table is not None and table.ref:
            table.ref, table.sortState = (shrunk(table.ref) or [table.ref])[0], None
