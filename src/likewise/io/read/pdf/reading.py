"""Open a PDF with PDFium, within the limits, and tell which pages have no text."""

import re
import threading
import zlib
from contextlib import closing
from itertools import chain

import pypdfium2
import pypdfium2.raw as pdfium

from likewise.errors import LikewiseError
from likewise.io.read.pdf.lines import Line, lines_of
from likewise.io.read.pdf.margins import without_margins
from likewise.io.read.pdf.paragraphs import body_size, text_of
from likewise.notices import counted, log
from likewise.values import limits

_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even for different files
_STAMP_CHARACTERS = 100  # a scan may have this much real text, such as the scanner's name
_SCAN_SHARE = 0.3  # of its page, which a scan covers at least
_STREAM = re.compile(rb"stream(?<!endstream)\r?\n")
_CHUNK_BYTES = 16 << 10


def extract(content: bytes, name: str) -> str:
    """The text, with a line for each paragraph. A notice names the pages that have none."""
    is_damaged = _has_broken_stream(content, name)
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as document:
            pages, scans = _read_pages(document, name)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise LikewiseError(f"{name} is an encrypted PDF. Save a copy with no password.") from None
        raise LikewiseError(f"{name} is damaged, or is not a PDF. Get or export it again.") from None
    bodies = without_margins(pages, body_size([*chain(*pages)]))
    unread = [
        number
        for number, (page, body) in enumerate(zip(pages, bodies, strict=True), 1)
        if not page or (number in scans and sum(len(line.text) for line in body) <= _STAMP_CHARACTERS)
    ]
    advice = "If it is scanned, run text recognition (OCR) on it."
    if is_damaged:
        advice = "It is damaged. Get or export it again."
    if len(unread) == len(pages):
        raise LikewiseError(f"{name} is a PDF with no text that can be read. {advice}")
    if unread:
        where = f"{len(unread):,} of its {counted(len(pages), 'page')}"
        log.warning("%s has no text that can be read on %s: %s. %s", name, where, _ranges(unread), advice)
    elif is_damaged:
        log.warning("%s may have lost some of its text. %s", name, advice)
    return text_of([*chain(*bodies)] or [*chain(*pages)])


def _read_pages(document: pypdfium2.PdfDocument, name: str) -> tuple[list[list[Line]], set[int]]:
    """The lines of each page, and the numbers of the pages that pictures cover."""
    if len(document) > limits.PDF_PAGES:
        raise limits.document_too_large(name, f"{limits.PDF_PAGES:,} pages")
    pages, scans, characters = [], set(), 0
    for number in range(1, len(document) + 1):
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as text_page:
            if (characters := characters + text_page.count_chars()) > limits.ITEM_CHARACTERS:
                raise limits.item_too_large(name)
            pages.append(lines_of(text_page.raw, number))
            if text_page.count_chars() < 5 * _STAMP_CHARACTERS and _is_picture(page):
                scans.add(number)
    return pages, scans


def _is_picture(page: pypdfium2.PdfPage) -> bool:
    boxes = [image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > _SCAN_SHARE * page.get_width() * page.get_height())


def _has_broken_stream(content: bytes, name: str) -> bool:
    """Whether a compressed part is corrupt, which PDFium would not report. Raises for a decompression bomb.

    Pictures do not count, since they are never unpacked.
    """
    unpacked, is_broken = 0, False
    for stream in _STREAM.finditer(content):
        keys = content[max(stream.start() - 1000, 0) : stream.start()].split(b"obj")[-1]
        if re.search(rb"/Subtype\s*/Image", keys):
            continue
        inflater, at = zlib.decompressobj(), stream.end()
        try:
            while at < len(content) and not inflater.eof:
                unpacked += len(inflater.decompress(content[at : (at := at + _CHUNK_BYTES)]))
                limits.check_document_unpacked(name, unpacked, len(content))
        except zlib.error:
            is_broken |= bool(re.search(rb"/Filter[\s\[]*/FlateDecode", keys)) and not re.search(rb"/Length 0\b", keys)
    return is_broken and b"/Encrypt" not in content


def _ranges(numbers: list[int]) -> str:
    """'2, 5-7'."""
    known = set(numbers)
    starts, ends = ([number for number in numbers if number + step not in known] for step in (-1, 1))
    return ", ".join(str(start) if start == end else f"{start}-{end}" for start, end in zip(starts, ends, strict=True))
