"""Get the text of a PDF, and name what it leaves out."""

import re
import zlib

from likewise.errors import LikewiseError
from likewise.io.read.outlines import Outlined
from likewise.io.read.pdf.worker import read_apart
from likewise.notices import counted, log
from likewise.values import limits

_STREAM = re.compile(rb"stream(?<!endstream)\r?\n")
_CHUNK_BYTES = 16 << 10


def extract(content: bytes, name: str) -> Outlined:
    """The text, with a line for each paragraph. A notice names the pages that have none."""
    is_damaged = _has_broken_stream(content, name)
    found = read_apart(content, name)
    advice = "If it is scanned, run text recognition (OCR) on it."
    if is_damaged:
        advice = "It is damaged. Get or export it again."
    if not found.body.text:
        raise LikewiseError(f"{name} is a PDF with no text that can be read. {advice}")
    if found.unread:
        where = f"{len(found.unread):,} of its {counted(found.pages, 'page')}"
        log.warning("%s has no text that can be read on %s: %s. %s", name, where, _ranges(found.unread), advice)
    elif is_damaged:
        log.warning("%s may have lost some of its text. %s", name, advice)
    if found.garbled:
        where = f"{counted(len(found.garbled), 'page')}: {_ranges(found.garbled)}"
        log.warning("%s has words in a font that cannot be read on %s. Run text recognition (OCR) on it.", name, where)
    if found.attachments:
        log.warning("%s has %s, whose text is not read.", name, counted(found.attachments, "attached file"))
    return found.body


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
