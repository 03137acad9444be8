"""Remove rows from a sheet of an openpyxl workbook, and move all that refers to rows with them.

openpyxl's `delete_rows` goes over the whole grid for each row, and moves nothing but the cells.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from openpyxl.descriptors.serialisable import Serialisable
from openpyxl.formatting.formatting import ConditionalFormattingList
from openpyxl.worksheet.cell_range import MultiCellRange

from likewise.io.write.row_shift import BROKEN, RowShift


def remove_rows(book: Any, shift: RowShift) -> list[str]:
    """Returns the formulas, names and links that referred only to removed rows."""
    broken: list[str] = []

    def move(owner: Any, name: str, host: str | None, origin: tuple[int, int] | None = None) -> None:
        """Move the references in one attribute, which is a formula or a list of them."""
        old = getattr(owner, name)
        texts = [old] if isinstance(old, str) else old if isinstance(old, list) else []
        moved = [shift.formula(text, host, origin) for text in texts]
        broken.extend(text for text, new in zip(texts, moved, strict=True) if new.count(BROKEN) > text.count(BROKEN))
        if moved != texts:
            setattr(owner, name, moved if isinstance(old, list) else moved[0])

    _move_cells(book[shift.sheet], shift)
    _move_layout(book[shift.sheet], shift)
    for name in book.defined_names.values():
        move(name, "value", None)
    for sheet in book.worksheets:
        own = shift if sheet.title == shift.sheet else RowShift(sheet.title, ())
        _move_rules(sheet, own, partial(move, host=sheet.title))
        for name in sheet.defined_names.values():
            move(name, "value", sheet.title)
        for cell in sheet._cells.values():
            if cell.data_type == "f":
                move(cell, "value", sheet.title)
            if cell.hyperlink and not cell.hyperlink.target:
                move(cell.hyperlink, "location", sheet.title)
            elif cell.hyperlink and cell.hyperlink.target.startswith("#"):
                move(cell.hyperlink, "target", sheet.title)
        caches = (pivot.cache.cacheSource.worksheetSource for pivot in sheet._pivots)
        for source in {id(each): each for each in caches if each and each.sheet == shift.sheet}.values():
            move(source, "ref", shift.sheet)
    for chart in (chart for sheet in book._sheets for chart in sheet._charts):
        for part in _parts(chart):
            if isinstance(getattr(part, "f", None), str):
                move(part, "f", None)
    return broken


def _move_cells(sheet: Any, shift: RowShift) -> None:
    """Comments and links belong to their cells. A merged range has its value in its first cell, which must stay."""
    for area in sheet.merged_cells.ranges:
        first = shift.first_kept(area.min_row, area.max_row)
        if first and first != area.min_row and (cell := sheet._cells.pop((area.min_row, area.min_col), None)):
            cell.row, sheet._cells[first, area.min_col] = first, cell
    merged = (shift.area(area.coord) for area in sheet.merged_cells.ranges)
    sheet.merged_cells = MultiCellRange(" ".join(area for area in merged if area and len({*area.split(":")}) > 1))
    cells = [cell for cell in sheet._cells.values() if cell.row not in shift.gone]
    for cell in cells:
        cell.row = shift.start(cell.row)
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
    sheet._cells = {(cell.row, cell.column): cell for cell in cells}


def _move_layout(sheet: Any, shift: RowShift) -> None:
    """Row heights, tables, filters, printing, frozen rows, and the places of pictures and charts."""
    heights = {shift.start(row): each for row, each in sheet.row_dimensions.items() if row not in shift.gone}
    sheet.row_dimensions.clear()
    for row, each in heights.items():
        each.index, sheet.row_dimensions[row] = row, each
    for table in (sheet.auto_filter, *sheet.tables.values(), *(each.autoFilter for each in sheet.tables.values())):
        if table is not None and table.ref:
            table.ref, table.sortState = shift.area(table.ref) or table.ref, None
    for pivot in sheet._pivots:
        pivot.location.ref = shift.area(pivot.location.ref) or pivot.location.ref
    sheet.print_area = [area for each in sheet._print_area.ranges if (area := shift.area(each.coord))]
    if sheet.print_title_rows:
        sheet.print_title_rows = shift.area(sheet.print_title_rows)
    for page_break in sheet.row_breaks.brk:
        page_break.id = shift.end(page_break.id)
    if (pane := sheet.sheet_view.pane) and pane.state != "split" and pane.ySplit:
        pane.ySplit, pane.topLeftCell = shift.end(int(pane.ySplit)), shift.area(pane.topLeftCell or "") or None
    for drawing in (*sheet._images, *sheet._charts):
        corners = [corner for name in ("_from", "to") if (corner := getattr(drawing.anchor, name, None))]
        lift = corners[0].row + 1 - shift.start(corners[0].row + 1) if corners else 0  # anchors count from 0
        for corner in corners:
            corner.row -= lift


def _move_rules(sheet: Any, shift: RowShift, move: Callable[..., None]) -> None:
    """Validation and conditional formats. A rule for removed rows alone goes with them."""
    validations, sheet.data_validations.dataValidation = sheet.data_validations.dataValidation, []
    for rule in validations:
        areas, origin = _covered(rule.sqref, shift)
        if areas:
            rule.sqref = areas
            move(rule, "formula1", origin=origin)
            move(rule, "formula2", origin=origin)
            sheet.add_data_validation(rule)
    formats, sheet.conditional_formatting = sheet.conditional_formatting, ConditionalFormattingList()
    for each in formats:
        areas, origin = _covered(each.sqref, shift)
        for rule in each.rules if areas else ():
            move(rule, "formula", origin=origin)
            for scale in filter(None, (rule.colorScale, rule.dataBar, rule.iconSet)):
                for limit in scale.cfvo:
                    move(limit, "val")
            sheet.conditional_formatting.add(areas, rule)


def _covered(areas: MultiCellRange, shift: RowShift) -> tuple[str, tuple[int, int] | None]:
    """What is left of a rule's ranges, and the `origin` of its formulas."""
    kept = [row for area in areas.ranges if (row := shift.first_kept(area.min_row, area.max_row))]
    rest = " ".join(filter(None, (shift.area(area.coord) for area in areas.ranges)))
    return rest, (min(area.min_row for area in areas.ranges), min(kept)) if kept else None


def _parts(chart: Any) -> list[Any]:
    """Each XML element of a chart, once."""
    found, waiting = {}, [chart]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list | tuple):
            waiting += value
        elif isinstance(value, Serialisable) and id(value) not in found:
            found[id(value)] = value
            waiting += vars(value).values()
    return list(found.values())
