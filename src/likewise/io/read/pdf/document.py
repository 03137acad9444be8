"""Read a PDF's pages with PDFium. This runs in the process that `worker` starts."""

from contextlib import closing
from itertools import chain

import pypdfium2
import pypdfium2.raw as pdfium

from likewise.errors import LikewiseError
from likewise.io.read.pdf.forms import entries_of, with_entries
from likewise.io.read.pdf.margins import without_margins
from likewise.io.read.pdf.paragraphs import body_size, text_of
from likewise.io.read.pdf.text_lines import Line, lines_of
from likewise.io.read.pdf.worker import PdfText
from likewise.values import limits

_STAMP_CHARACTERS = 100  # a scan may have this much real text, such as the scanner's name
_SCAN_SHARE = 0.3  # of its page, which a scan covers at least


def read(content: bytes, name: str, most_pages: int) -> PdfText:
    """The text, with a line for each paragraph, and what could not be read."""
    # pypdfium2 would blame a file with no pages on the last error, which may be that of another file.
    if not (raw := pdfium.FPDF_LoadMemDocument64(content, len(content), None)):
        if pdfium.FPDF_GetLastError() in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise LikewiseError(f"{name} is an encrypted PDF. Save a copy with no password.")
        raise LikewiseError(f"{name} is damaged, or is not a PDF. Get or export it again.")
    with closing(pypdfium2.PdfDocument(raw)) as document:
        if not len(document):
            raise LikewiseError(f"{name} is a PDF with no pages. Get or export it again.")
        if len(document) > most_pages:
            raise limits.document_too_large(name, f"{most_pages:,} pages")
        if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            raise LikewiseError(f"{name} is an XFA form, which is not read. Print it to PDF from Adobe Reader.")
        try:
            return _read_pages(document, name)
        except pypdfium2.PdfiumError:
            raise LikewiseError(f"{name} is damaged: a page cannot be opened. Get or export it again.") from None


def _read_pages(document: pypdfium2.PdfDocument, name: str) -> PdfText:
    if document.get_formtype() != pdfium.FORMTYPE_NONE:
        document.init_forms()
    pages: list[list[Line]] = []
    entries: list[list[Line]] = []
    scans, garbled, characters = set(), [], 0
    for number in range(1, len(document) + 1):
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as text_page:
            if (characters := characters + text_page.count_chars()) > limits.ITEM_CHARACTERS:
                raise limits.item_too_large(name)
            lines, has_lost_words = lines_of(text_page.raw, number, page.get_bbox())
            pages.append(lines)
            entries.append(list(entries_of(page.raw, document.formenv and document.formenv.raw, number)))
            garbled += [number] * has_lost_words
            if text_page.count_chars() < 5 * _STAMP_CHARACTERS and _is_picture(page):
                scans.add(number)
    bodies = without_margins(pages, body_size([*chain(*pages)]))
    unread = [
        number
        for number, (page, body, own) in enumerate(zip(pages, bodies, entries, strict=True), 1)
        if not (page or own) or (number in scans and sum(len(line.text) for line in body) <= _STAMP_CHARACTERS)
    ]
    lines = [*chain(*map(with_entries, bodies if any(bodies) else pages, entries))]
    is_blank = len(unread) == len(pages) and not any(entries)
    return PdfText(text_of([] if is_blank else lines), len(pages), unread, garbled, document.count_attachments())


def _is_picture(page: pypdfium2.PdfPage) -> bool:
    boxes = [image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > _SCAN_SHARE * page.get_width() * page.get_height())
