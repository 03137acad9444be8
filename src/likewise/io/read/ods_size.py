"""Measure an ods workbook before it is loaded. One tag in it can repeat a row, a cell or a space millions of times."""

import zipfile
from xml.parsers import expat

from likewise.errors import LikewiseError
from likewise.io.read.packages import part_bytes
from likewise.values import limits

_CELLS = ("table:table-cell", "table:covered-table-cell")


def check_ods(archive: zipfile.ZipFile, name: str, packed: int) -> None:
    """Refuse a workbook whose repeats expand past the limits."""
    try:
        _Measure(name, packed).parser.Parse(part_bytes(archive, "content.xml"), True)
    except LikewiseError:
        raise
    except (expat.ExpatError, ValueError) as error:
        raise zipfile.BadZipFile(error) from None


class _Measure:
    """Follows the place in each sheet, and adds up the XML of its filled cells as if each repeat were written out."""

    def __init__(self, name: str, packed: int) -> None:
        self._name, self._packed = name, packed
        self._row = self._column = self._width = self._filled = self._size = 0
        self._rows = self._columns = self._start = self._spaces = 0  # of the row and the cell that are open
        self._has_value = False
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._open, self._close

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _CELLS:
            self._columns, self._spaces = abs(int(attributes.get("table:number-columns-repeated", 1))), 0
            self._start = self.parser.CurrentByteIndex
            self._has_value = any(key.endswith(("value", "value-type", "formula")) for key in attributes)
            self._column += self._columns
        elif tag == "table:table-row":
            self._rows, self._column = abs(int(attributes.get("table:number-rows-repeated", 1))), 0
            self._row += self._rows
        elif tag == "text:s":
            self._spaces += abs(int(attributes.get("text:c", 1)))
        elif tag == "table:table":
            self._row = self._width = self._filled = 0

    def _close(self, tag: str) -> None:
        if tag in _CELLS and self._has_value:
            count = self._rows * self._columns
            self._size += count * (self.parser.CurrentByteIndex - self._start + self._spaces)
            self._filled, self._width = self._filled + count, max(self._width, self._column)
            limits.check_repeated(self._name, self._size, self._packed)
            limits.check_sheet(f"A sheet of {self._name}", self._row, self._width, self._filled)
