"""Change a few cells of a table file that a person may also have worked in, and keep the rest."""

import csv
import io
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.file_format import identify
from likewise.io.read.streams import encoding_of, open_bytes
from likewise.io.write.writing import check_ids
from likewise.settings import Settings
from likewise.values.columns import find_column


class Editable(ABC):
    """A table in memory. It is made from a path, or None for a new file, and the columns that mark its header."""

    @abstractmethod
    def rows(self, names: Sequence[str]) -> list[list[str]]:
        """Each row's cells in some columns, as text. A column that the table lacks is empty."""

    @abstractmethod
    def put(self, row: int, cells: Mapping[str, str]) -> None:
        """Set cells as text. The row after the last is added, and so is a column that the table lacks."""

    @abstractmethod
    def save(self, path: Path) -> None:
        """Write the whole file."""


def editable(path: Path, is_new: bool, columns: Sequence[str]) -> Editable:
    """The table of a file with these `columns`, by its suffix, which is one of `SUFFIXES`."""
    return _KINDS[path.suffix.lower()](path, is_new, columns)


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


class _Grid(Editable):
    """Rows of cells, which may have title lines above their header."""

    def __init__(self, grid: list[list[Any]], path: Path, columns: Sequence[str]) -> None:
        self._grid = grid
        if (top := _header_of(grid, columns)) is None:
            raise LikewiseError(f"{path.name} has no header with {', '.join(columns)} that can be edited.")
        self._top = top

    def _place(self, name: str) -> int | None:
        header = list(map(_text, self._grid[self._top]))
        return header.index(found) if (found := find_column(name, header)) else None

    def rows(self, names: Sequence[str]) -> list[list[str]]:
        places = list(map(self._place, names))
        return [["" if at is None else "".join(map(_text, row[at : at + 1])) for at in places] for row in self._body]

    @property
    def _body(self) -> list[list[Any]]:
        return self._grid[self._top + 1 :]

    def put(self, row: int, cells: Mapping[str, str]) -> None:
        self._grid += [[]] * (row == len(self._body))
        for name, text in cells.items():
            if (place := self._place(name)) is None:
                self._set(self._top, place := max(map(len, self._grid)), name)
            self._set(self._top + 1 + row, place, text)

    def _set(self, row: int, place: int, text: str) -> None:
        cells = self._grid[row]
        cells += [""] * (place + 1 - len(cells))
        cells[place] = text


def _header_of(grid: list[list[Any]], columns: Sequence[str]) -> int | None:
    fits = (all(find_column(name, list(map(_text, row))) for name in columns) for row in grid)
    return next((at for at, is_header in enumerate(fits) if is_header), None)


class _Delimited(_Grid):
    """A CSV or TSV file, which keeps its separator, encoding and line ends."""

    def __init__(self, path: Path, is_new: bool, columns: Sequence[str]) -> None:
        self._encoding, self._end, self._separator = "utf-8", "\n", "\t" if path.suffix.lower() == ".tsv" else ","
        grid = [list(columns)]
        if not is_new:
            with open_bytes(path) as opened:
                if opened.path is None:
                    raise LikewiseError(f"{path.name} is compressed, and so cannot be edited. Unpack it.")
                self._encoding, dialect = encoding_of(opened.head), identify(opened, Settings()).layout.dialect
            text = path.read_bytes().decode(self._encoding)
            self._separator, self._end = dialect.separator, "\r\n" if "\r\n" in text else "\n"
            lines = io.StringIO(text, newline="")
            try:
                grid = list(csv.reader(lines, delimiter=self._separator, skipinitialspace=dialect.spaced, strict=True))
            except csv.Error:
                raise LikewiseError(f"{path.name} has a quote that is not closed. Correct that cell.") from None
        super().__init__(grid, path, columns)

    def put(self, row: int, cells: Mapping[str, str]) -> None:
        for text in cells.values():
            try:
                check_ids(pl.Series([text]))
                text.encode(self._encoding)
            except (LikewiseError, UnicodeError):
                raise LikewiseError(
                    f"This file cannot hold {text!r} as plain text. Use an .xlsx or .jsonl file, which can."
                ) from None
        super().put(row, cells)

    def save(self, path: Path) -> None:
        width = len(self._grid[self._top])
        body = [row + [""] * (width - len(row)) if row else row for row in self._body]
        with path.open("w", encoding=self._encoding, newline="") as stream:
            for row in self._grid[: self._top + 1] + body:
                # The csv module quotes a cell with a line break only if the line's end has that character.
                csv.writer(line := io.StringIO(), delimiter=self._separator, lineterminator="\r\n").writerow(row)
                stream.write(line.getvalue().removesuffix("\r\n") + self._end)


class _Workbook(_Grid):
    """An xlsx file, which keeps its formats, formulas and other sheets."""

    def __init__(self, path: Path, is_new: bool, columns: Sequence[str]) -> None:
        import openpyxl

        self._book = openpyxl.Workbook() if is_new else openpyxl.load_workbook(path, rich_text=True)
        if is_new:
            self._book.worksheets[0].append(list(columns))
        for sheet in self._book.worksheets:
            self._sheet, grid = sheet, [list(row) for row in sheet.values]
            if _header_of(grid, columns) is not None:
                break
        super().__init__(grid, path, columns)

    def _set(self, row: int, place: int, text: str) -> None:
        from openpyxl.utils.exceptions import IllegalCharacterError

        super()._set(row, place, text)
        cell = self._sheet.cell(row + 1, place + 1)
        try:
            cell.value = text or None
        except IllegalCharacterError:
            raise LikewiseError(f"A workbook cannot hold {text!r}. Use a .jsonl file, which can.") from None
        if text:
            cell.data_type = "s"  # or else it would be a formula if it starts with =

    def save(self, path: Path) -> None:
        self._book.save(path)


class _JsonLines(Editable):
    """A JSON Lines file, in which unchanged lines stay as they are."""

    def __init__(self, path: Path, is_new: bool, columns: Sequence[str]) -> None:
        self._lines = [] if is_new else [line for line in path.read_bytes().splitlines() if line.strip()]
        try:
            self._objects = [{**json.loads(line)} for line in self._lines]
        except (ValueError, TypeError):
            raise LikewiseError(f"{path.name} must have one JSON object on each line, in UTF-8.") from None

    def rows(self, names: Sequence[str]) -> list[list[str]]:
        return [[_text(own.get(find_column(name, list(own)))) for name in names] for own in self._objects]

    def put(self, row: int, cells: Mapping[str, str]) -> None:
        if row == len(self._objects):
            self._objects.append({})
        known = list(self._objects[0])
        self._objects[row] |= {find_column(name, known) or name: text for name, text in cells.items()}
        self._lines[row : row + 1] = [json.dumps(self._objects[row], ensure_ascii=False).encode()]

    def save(self, path: Path) -> None:
        path.write_bytes(b"".join(line + b"\n" for line in self._lines))


_KINDS: dict[str, type[_Delimited | _Workbook | _JsonLines]] = {
    ".csv": _Delimited,
    ".tsv": _Delimited,
    ".xlsx": _Workbook,
    ".jsonl": _JsonLines,
}
SUFFIXES = tuple(_KINDS)
