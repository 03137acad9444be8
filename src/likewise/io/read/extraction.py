"""Read one Word or PDF file as one text."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.formats import call, format_of
from likewise.io.read.fingerprints import ParsedDocuments, Parts
from likewise.io.read.outlines import Outline, Outlined
from likewise.io.read.streams import Content, Opened
from likewise.values import limits


def read(content: Content, parsed: ParsedDocuments | None = None) -> Iterator[pl.DataFrame]:
    """One item, with the columns that it has in its folder."""
    text = extracted(content.opened, parsed)
    yield pl.DataFrame({"id": [Path(content.opened.name).name], "folder": [""], "text": [text]})


def extracted(opened: Opened, parsed: ParsedDocuments | None = None) -> str:
    """The plain text, escaped where it would be taken for HTML. Raises if the file gives none."""
    size = opened.path.stat().st_size if opened.path else 0
    if size > limits.DOCUMENT_BYTES or len(content := _bytes(opened)) > limits.DOCUMENT_BYTES:
        raise limits.document_too_large(opened.name, f"{limits.DOCUMENT_BYTES // 10**6} MB")
    if not content:
        raise LikewiseError(f"{opened.name} is empty.")
    return (parsed or ParsedDocuments()).parts(opened.suffix, content, lambda: _parts(content, opened))[1]


def _parts(content: bytes, opened: Opened) -> tuple[Parts, Outline]:
    found: Outlined = call(format_of(opened.suffix, opened.head).extractor, content, opened.name)
    if len(found.text) > limits.ITEM_CHARACTERS:
        raise limits.item_too_large(opened.name)
    text, outline = found.protected()
    return ("", text, ""), outline


def _bytes(opened: Opened) -> bytes:
    """The content, up to just past the limit."""
    content = bytearray()
    while len(content) <= limits.DOCUMENT_BYTES and (chunk := opened.stream.read1()):
        content += chunk
    return bytes(content)


def refuse(content: bytes, name: str) -> Outlined:
    """The extractor of other word processors' files."""
    raise LikewiseError(f"{name} is in a word processor format that is not read. Save it as .docx or PDF.")
