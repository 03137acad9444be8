"""What people have filled into a PDF: the values of a form's fields, and text that is typed onto a page."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2.raw as pdfium

from likewise.io.read.pdf.text_lines import Line

_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_TYPED = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_SIZE = 10.0  # for a value on a page with no other text


def entries_of(page: Any, form: Any, number: int) -> Iterator[Line]:
    """Each value as a line, whose `y` is the top of its box. `form` is None if the file has no form."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation, box = pdfium.FPDFPage_GetAnnot(page, index), pdfium.FS_RECTF()
        try:
            if not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN and (text := _value(annotation, form).split()):
                pdfium.FPDFAnnot_GetRect(annotation, box)
                yield Line(" ".join(text), number, box.left, box.right, max(box.top, box.bottom), _SIZE)
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def with_entries(lines: list[Line], entries: list[Line]) -> list[Line]:
    """A page's lines, with each value after the nearest line to its left or above it, which is its label."""
    after: dict[int, list[Line]] = {}
    for entry in sorted(entries, key=lambda each: (-round(each.y), each.start)):
        earlier = [at for at, line in enumerate(lines) if line.y > entry.y - 2 * line.size and line.start < entry.end]
        label = min(earlier, key=lambda at: _distance(lines[at], entry), default=-1)
        size = lines[label].size if earlier else entry.size
        after.setdefault(label, []).append(entry._replace(y=entry.y - size, size=size))
    return after.get(-1, []) + [each for at, line in enumerate(lines) for each in (line, *after.get(at, ()))]


def _distance(line: Line, entry: Line) -> tuple[int, float]:
    """In rows, and then across the page."""
    return round(abs(line.y + line.size - entry.y) / (1.5 * line.size)), max(entry.start - line.end, 0)


def _value(annotation: Any, form: Any) -> str:
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if subtype != pdfium.FPDF_ANNOT_WIDGET or form is None:
        return ""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKED and pdfium.FPDFAnnot_IsChecked(form, annotation):
        return _string(pdfium.FPDFAnnot_GetFormFieldExportValue, form, annotation)
    is_password = pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
    if kind not in _TYPED or is_password:
        return ""
    options = range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))  # a list shows labels, and stores codes
    chosen = [at for at in options if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, at)]
    labels = [_string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, at) for at in chosen]
    return ", ".join(labels) or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "ignore").replace("\0", "")
