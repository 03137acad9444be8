"""Write an xlsx workbook again, without some rows of one sheet."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, Any

from openpyxl.reader.excel import ExcelReader

from likewise.errors import LikewiseError
from likewise.io.read.spreadsheets import load_sheet
from likewise.io.write.row_removal import remove_rows
from likewise.io.write.row_shift import RowShift
from likewise.io.write.source_file import SourceFile
from likewise.notices import counted, log

_FORMULA = re.compile(rb"<(?:x:)?f[ >/]")
_FORMULA_WITHOUT_RESULT = re.compile(rb"(?:</f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</c>")
# What openpyxl leaves out of a sheet or a drawing, by its XML tag. Later versions of Excel added those with a prefix.
_UNSUPPORTED = {
    "validation rules in Excel's extended form, such as lists from another sheet": rb"<x14:dataValidation\b",
    "conditional formats in Excel's extended form": rb"<x14:cfRule\b",
    "sparklines": rb"<x14:sparkline\b",
    "protected ranges": rb"<(?:x14:)?protectedRange\b",
    "shapes and text boxes": rb"<xdr:(?:sp|cxnSp|grpSp)\b",
}
# Parts that Excel makes again, that hold only other parts, or that go with the removed rows.
_UNMISSED = {
    "calcChain",
    "comments",
    "drawing",
    "hyperlink",
    "person",
    "printerSettings",
    "sharedStrings",
    "thumbnail",
    "vmlDrawing",
}


class _Reader(ExcelReader):
    """Leaves dates and durations as the numbers that they are. As Python's types, they would be rounded."""

    def read_worksheets(self) -> None:
        book: Any = self.wb
        book._date_formats = book._timedelta_formats = set()
        super().read_worksheets()


def copy(file: SourceFile, kept: Sequence[bool], stream: IO[bytes], utf8: bool) -> None:
    """Write the workbook with only the kept rows. A notice names what could not be kept.

    Formulas become their results. openpyxl saves no result with a formula, so most programs would read it as empty.
    """
    with file.opened() as opened:
        content = opened.stream.read()
    sheet = load_sheet(content, file.name, file.settings.sheet)
    lines = file.last([line for line, _ in sheet.rows], len(kept), len(sheet.rows))
    book, formulas, lost = _load(content, file.name, results=True), 0, set[str]()
    has_all_results = True
    for xml in _parts(content, r"(worksheets|drawings)/[^/]*\.xml"):
        formulas += len(_FORMULA.findall(xml))
        has_all_results = has_all_results and not _FORMULA_WITHOUT_RESULT.search(xml)
        lost.update(name for name, tag in _UNSUPPORTED.items() if re.search(tag, xml))
    if not has_all_results:
        formulas -= _restore_formulas(book, _load(content, file.name, results=False))
    broken = remove_rows(book, RowShift(sheet.name, [line for line, keep in zip(lines, kept, strict=True) if not keep]))
    for cell in (cell for each in book.worksheets for cell in each._cells.values()):
        if cell.data_type == "n" and cell.value is not None:
            cell._value = repr(cell.value)  # openpyxl would write 16 digits, and a float has up to 17
    book.save(whole := io.BytesIO())
    stream.write(whole.getbuffer())
    if formulas:
        log.warning("Replaced %s with the saved result.", counted(formulas, "formula"))
    if broken:
        count = counted(len(broken), "reference")
        log.warning("Replaced %s to dropped rows with #REF!, such as in %s.", count, broken[0])
    if lost := lost | (_kinds_of_parts(content) - _kinds_of_parts(whole.getvalue())):
        log.warning("The copy lacks these parts of %s: %s.", file.name, "; ".join(sorted(lost)))


def _load(content: bytes, name: str, results: bool) -> Any:
    with warnings.catch_warnings(action="ignore"):  # about the features that `copy` names itself
        try:
            reader = _Reader(io.BytesIO(content), data_only=results, keep_links=False)
            reader.read()
        except (ValueError, TypeError, KeyError, IndexError) as error:
            raise LikewiseError(f"{name} cannot be copied as a workbook: {error}. Write .csv.") from None
    return reader.wb


def _restore_formulas(book: Any, with_formulas: Any) -> int:
    """Put back the formulas that have no saved result, as in a workbook that a program wrote. Returns their count."""
    count = 0
    for sheet in with_formulas.worksheets:
        for place, cell in sheet._cells.items():
            own = book[sheet.title]._cells.get(place)
            if cell.data_type == "f" and isinstance(cell.value, str) and own and own.value is None:
                own.value, count = cell.value, count + 1
    return count


def _parts(content: bytes, pattern: str) -> Iterator[bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        yield from (archive.read(name) for name in archive.namelist() if re.search(f"{pattern}$", name))


def _kinds_of_parts(content: bytes) -> set[str]:
    """What a workbook holds, such as 'image' or 'threaded comment', from the types of its relationships."""
    kinds = {kind.decode() for xml in _parts(content, r"\.rels") for kind in re.findall(rb'Type="[^"]*/(\w+)"', xml)}
    return {re.sub(r"(?=[A-Z])", " ", kind).lower().strip() for kind in kinds - _UNMISSED}
