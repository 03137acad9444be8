"""Read one Word or PDF file as one text."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.formats import call, format_of
from likewise.io.read.fingerprints import ParsedDocuments
from likewise.io.read.streams import Content, Opened
from likewise.values import limits
from likewise.values.markup import protected


def read(content: Content) -> Iterator[pl.DataFrame]:
    """One item, with the columns that it has in its folder."""
    yield pl.DataFrame({"id": [Path(content.opened.name).name], "folder": [""], "text": [extracted(content.opened)]})


def extracted(opened: Opened, parsed: ParsedDocuments | None = None) -> str:
    """The plain text, escaped where it would be taken for HTML. Raises if the file gives none."""
    size = opened.path.stat().st_size if opened.path else 0
    if size > limits.DOCUMENT_BYTES or len(content := _bytes(opened)) > limits.DOCUMENT_BYTES:
        raise limits.document_too_large(opened.name, f"{limits.DOCUMENT_BYTES // 10**6} MB")
    if not content:
        raise LikewiseError(f"{opened.name} is empty.")
    if parsed is None:
        return _text(content, opened)
    return parsed.parts(opened.suffix, content, lambda: ("", _text(content, opened), ""))[1]


def _text(content: bytes, opened: Opened) -> str:
    text: str = call(format_of(opened.suffix, opened.head).extractor, content, opened.name)
    if len(text) > limits.ITEM_CHARACTERS:
        raise limits.item_too_large(opened.name)
    return str(protected(pl.Series([text])).item()) if "<" in text or "&" in text else text


def _bytes(opened: Opened) -> bytes:
    """The content, up to just past the limit."""
    content = bytearray()
    while len(content) <= limits.DOCUMENT_BYTES and (chunk := opened.stream.read1()):
        content += chunk
    return bytes(content)


def refuse(content: bytes, name: str) -> str:
    """The extractor of other word processors' files."""
    raise LikewiseError(f"{name} is in a word processor format that is not read. Save it as .docx or PDF.")
