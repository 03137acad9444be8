"""A file of the source that is read a second time, to copy its rows."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from likewise.errors import LikewiseError
from likewise.io.formats import UNKNOWN
from likewise.io.read.file_format import identify
from likewise.io.read.streams import Opened, encoding_of, open_bytes, text_lines
from likewise.notices import silenced
from likewise.settings import Settings
from likewise.values import limits

WIDE_ENCODINGS = ("utf-16", "utf-32")  # the encodings in which ASCII has other bytes

Row = TypeVar("Row")


class SourceFile:
    """A file of the source, or standard input, that can be read several times."""

    def __init__(self, name: str, settings: Settings) -> None:
        if name == "-" and not sys.stdin.buffer.seekable():
            sys.stdin = io.TextIOWrapper(io.BufferedReader(io.BytesIO(sys.stdin.buffer.read())))
        self.name, self.settings, self._start = name, settings, sys.stdin.buffer.tell() if name == "-" else 0
        self.format, self.layout, self.encoding = UNKNOWN, None, ""
        with self.opened() as opened, suppress(LikewiseError):  # the reader of the items will report the error
            self.suffix = opened.suffix
            content = identify(opened, settings)
            self.format = content.format
            self.layout = content.layout if self.format.is_text else None
            if self.format.is_text:
                self.encoding = _exact(settings.encoding or encoding_of(opened.head), opened.head)
        self.is_ascii = self.encoding == "utf-8" and opened.head.isascii()

    @contextmanager
    def rewinding(self) -> Iterator[None]:
        """Rewind standard input before and after a reading, and mute notices, which would be repeated."""
        if self.name == "-":
            sys.stdin.buffer.seek(self._start)
        try:
            with silenced():
                yield
        finally:
            if self.name == "-":
                sys.stdin.buffer.seek(self._start)

    @contextmanager
    def opened(self) -> Iterator[Opened]:
        with self.rewinding(), open_bytes(self.name) as opened:
            yield opened

    def lines(self, raw_encoding: str | None = None) -> Iterator[str]:
        with self.opened() as opened:
            if raw_encoding:
                yield from io.TextIOWrapper(opened.stream, raw_encoding, newline="")
            else:
                yield from text_lines(opened, self.settings.encoding, limits.JSON_CHARACTERS)

    def last(self, rows: list[Row], count: int, spare: int) -> list[Row]:
        """The `count` rows that are items. Up to `spare` others, such as a header, come before them."""
        if not 0 <= len(rows) - count <= spare:
            raise LikewiseError(f"{self.name} has changed since it was read. Try again.")
        return rows[len(rows) - count :]


def _exact(encoding: str, head: bytes) -> str:
    """The codec that reads a byte-order mark as a character, and writes none of its own."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    is_big_endian = head.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return name + ("-be" if is_big_endian else "-le") * (name in WIDE_ENCODINGS)
