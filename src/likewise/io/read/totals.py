"""Find the rows of a table that are not items: units under the header, and totals at the foot."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from likewise.io.read.header_row import USUAL_NAMES, Row, filled, first_row
from likewise.notices import log

# Rows pass in blocks, and only the first and the last two are looked at.
_BLOCK_ROWS = 500
_AMOUNT = re.compile(r"[-−(]?(?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3} )? ?-?\d[\d.,'’\s]*(?:[%$€£¥₹]|[^\W\d]{1,3})?\)?")
_TOTAL = re.compile(
    r"(?i)\W*(?:(?:grand |sub-?)?totals?|total g[eé]n[eé]ral|totale|totaal|totalt|sum|summe|summa|suma|somme|soma"
    r"|gesamt(?:summe|ergebnis)?|insgesamt|razem|celkem|toplam"
    r"|yhteensä|i alt|итого|всего|合計|合计|総計|总计|總計|합계)\W*"
)
_UNIT = re.compile(
    r"(?i)[(\[][^\d()\[\]]{1,20}[)\]]|(?:in )?(?:[-–—%‰#$€£¥₹]|usd|eur|gbp|chf|jpy|cny|inr|cad|aud|°[cf]?"
    r"|[kcm]?m[23²³]?|[km]?g|t|lbs?|oz|m?l|ft|in|mi|m?s|sec|mins?|h|hrs?|[kmgt]b|k?wh?|v|km/h|m/s|mph|pcs"
    r"|(?:second|minute|hour|day|week|month|year|unit|piece|page|star|point|dollar|euro)s?|yyyy|count|percent)\.?"
)
_UNITS_LABEL = re.compile(r"(?i)\W*(?:units?|einheit(?:en)?|unités?|unidad(?:es)?|単位|单位)\W*")


def without_totals(rows: Iterable[Row], where: str) -> Iterator[Row]:
    """The rows, with no cells in a row of units or of totals. A notice names such a row, and the file `where`."""
    return chain.from_iterable(_blocks(iter(rows), where))


def _blocks(rows: Iterator[Row], where: str) -> Iterator[list[Row]]:
    held = list(islice(rows, _BLOCK_ROWS))
    header = first_row(held, USUAL_NAMES)
    if header is None:
        yield held
        yield from iter(lambda: list(islice(rows, _BLOCK_ROWS)), [])
        return
    body = _filled_under(header, held)
    if body and _is_units(body[0][1], [cells for _, cells in body[1:]]):
        log.warning("Line %d of %s is a row of units, so it is left out.", body[0][0], where)
        held[held.index(body[0])] = body[0][0], []
    is_whole, last_size = True, len(held)
    while block := list(islice(rows, _BLOCK_ROWS)):
        # Sheets that are saved as CSV often end in many empty rows, which must not push the foot out.
        if any(filled(cells) for _, cells in block):
            yield held[:-last_size]
            is_whole, held, last_size = is_whole and len(held) == last_size, held[-last_size:], len(block)
            held += block
        else:
            held += [(line, []) for line, _ in block[:1]]  # one is enough to end the row above
            last_size += 1
    if body := _filled_under(header, held):
        line, cells = body[-1]
        above = [other for _, other in body[:-1]]
        if _is_totals(cells, above, is_whole):
            log.warning("Line %d of %s is a row of totals, so it is left out.", line, where)
            held[held.index(body[-1])] = line, []
        elif _is_labelled(cells) and filled(cells) < len(header[1]):
            log.warning(
                "Line %d of %s looks like a row of totals, but has no column's sum. It is read as an item.", line, where
            )
    yield held


def _filled_under(header: Row, rows: list[Row]) -> list[Row]:
    return [row for row in rows if row[0] > header[0] and any(map(str.strip, row[1]))]


def _values(cells: Sequence[str]) -> dict[int, str]:
    return {place: cell.strip() for place, cell in enumerate(cells) if cell.strip()}


def _column(rows: list[list[str]], place: int) -> list[str]:
    return [value for cells in rows if place < len(cells) and (value := cells[place].strip())]


def _is_amount(cell: str) -> bool:
    return len(cell) < 40 and bool(_AMOUNT.fullmatch(cell))


def _is_units(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row holds only units, each above a column of numbers. A dash may stand above any column."""
    units = _values(cells)
    if _UNITS_LABEL.fullmatch(cells[0]):
        del units[0]
    if not all(map(_UNIT.fullmatch, units.values())):
        return False
    columns = {place: _column(below, place) for place in units}
    numeric = {place for place, column in columns.items() if sum(map(_is_amount, column)) > len(column) / 2}
    return bool(numeric) and all(place in numeric or unit in "-–—" for place, unit in units.items())


def _is_labelled(cells: list[str]) -> bool:
    """Whether a row starts with a word such as Total, and has only numbers after it."""
    label, *rest = _values(cells).values()
    return len(label) < 40 and bool(_TOTAL.fullmatch(label)) and all(_is_amount(cell) or cell == "-" for cell in rest)


def _is_totals(cells: list[str], above: list[list[str]], is_whole: bool) -> bool:
    """Whether a row sums those above it, which are only the table's last unless `is_whole`."""
    values = _values(cells)
    if _is_labelled(cells):
        sums = [_is_sum(values[place], _column(above, place), is_whole, 2) for place in list(values)[1:]]
        # Beside a sum, other numbers may be means. A row with every cell filled needs more evidence.
        return any(sums) and (all(sums) or len(values) < len(cells))
    lacks_name = 0 not in values and len(_column(above, 0)) == len(above)
    return is_whole and lacks_name and all(_is_sum(cell, _column(above, at), True, 3) for at, cell in values.items())


def _is_sum(cell: str, column: list[str], is_whole: bool, fewest: int) -> bool:
    """Whether a cell is the sum of `fewest` numbers or more, with either decimal mark.

    If only the last rows were sampled, accept any total above their sum.
    """
    if not _is_amount(cell):
        return False
    for mark in ".,":
        total, parts = _number(cell, mark), [_number(value, mark) for value in column if _is_amount(value)]
        if len(parts) - parts.count(0) >= fewest:
            # Each number that is shown with decimals may have been rounded.
            decimals = re.search(rf"[{mark}](\d+)\D*$", cell)
            slack = 10.0 ** -len(decimals[1]) * math.sqrt(len(parts)) / 2 if decimals else 0
            if math.isclose(total, sum(parts), abs_tol=slack) or (not is_whole and total > sum(map(abs, parts))):
                return True
    return False


def _number(amount: str, mark: str) -> float:
    """NaN if `mark` cannot be the decimal mark."""
    whole, _, decimals = re.sub(r"[^\d.,]", "", amount).partition(mark)
    if not re.fullmatch(r"\d+(?:[.,]\d\d)*(?:[.,]\d{3})+|\d+", whole) or not (decimals or "0").isdecimal():
        return math.nan
    return float(re.sub("[.,]", "", whole) + "." + decimals) * (-1 if re.search("[-−(]", amount) else 1)
