"""Where rows, and the references to them in formulas, end up when some rows of a sheet are removed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

BROKEN = "#REF!"
_LAST_ROW = 1_048_576
_QUOTED_SHEET, _CELL = r"'(?:[^']|'')+'", r"\$?[A-Z]{1,3}\$?\d+"
# A reference to cells or whole rows. Strings, brackets and quoted names are matched only to be passed over.
_REFERENCE = re.compile(
    rf"(?<![\w.$!\]])(?P<prefix>(?P<sheet>{_QUOTED_SHEET}|[\w.]+)!)?"
    rf"(?P<area>{_CELL}(?::{_CELL})?|\$?\d+:\$?\d+)(?![\w(.!\[])"
    rf'|"[^"]*"|\[[^\]]*\]|{_QUOTED_SHEET}'
)
_ROW = re.compile(r"(\$?)(\d+)")


class RowShift:
    """The removal of the rows `dropped`, which are sorted and count from 1, from the sheet of this name."""

    def __init__(self, sheet: str, dropped: Sequence[int]) -> None:
        self.sheet, self._dropped, self.gone = sheet, dropped, set(dropped)

    def start(self, row: int) -> int:
        """The new number of a row, or of the next one that stays."""
        return row - bisect_left(self._dropped, row)

    def end(self, row: int) -> int:
        """The new number of a row, or of the last one before it that stays. The end of the sheet does not move."""
        return row if row == _LAST_ROW else row - bisect_right(self._dropped, row)

    def first_kept(self, top: int, bottom: int) -> int | None:
        """The old number of the first row of a range that stays."""
        return next((row for row in range(top, bottom + 1) if row not in self.gone), None)

    def area(self, area: str) -> str | None:
        """What is left of a range such as $A$2:$C$9, if anything."""
        rows = [int(number) for _, number in _ROW.findall(area)]
        if not rows:
            return area
        top, bottom = self.start(min(rows)), self.end(max(rows))
        return _with_rows(area, [top, bottom]) if top <= bottom else None

    def formula(self, text: str, host: str | None, origin: tuple[int, int] | None = None) -> str:
        """A formula of the sheet `host` with its references moved. One to a removed row becomes #REF!, as in Excel.

        The formula of a rule is written for its first row, and rows with no $ are relative to that. `origin` has that
        row, and the rule's first row that stays.
        """

        def moved(found: re.Match[str]) -> str:
            if not (area := found["area"]):
                return found[0]
            rows = [(int(number), bool(origin) and not dollar) for dollar, number in _ROW.findall(area)]
            if origin:
                area = _with_rows(area, [row + (origin[1] - origin[0]) * is_relative for row, is_relative in rows])
            sheet = re.sub(r"^'|'$|'(')", r"\1", found["sheet"]) if found["sheet"] else host
            if sheet and sheet.casefold() == self.sheet.casefold():
                rest = self.area(area)
                if not rest and origin and rows[0][1]:  # such as "the row above": the next one takes its place
                    row = rows[0][0] + origin[1] - origin[0]
                    rest = _with_rows(area, [max(self.end(row), 1) if row < origin[1] else self.start(row)] * 2)
                area = rest or BROKEN
            return (found["prefix"] or "") + area

        return _REFERENCE.sub(moved, text)


def _with_rows(area: str, rows: list[int]) -> str:
    numbers = iter(rows)
    return _ROW.sub(lambda found: f"{found[1]}{next(numbers)}", area)
