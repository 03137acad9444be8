"""Copy some rows of a source as they were written. A table would lose their quotes, spellings and formats."""

import codecs
import io
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import compress, pairwise
from pathlib import Path
from typing import IO, TypeVar

from likewise.errors import LikewiseError
from likewise.io.formats import JSON, JSON_LINES, LINES, UNKNOWN, WRITABLE, XLSX, call
from likewise.io.read.delimited import parse_rows
from likewise.io.read.detection import identify
from likewise.io.read.folders import partitions_of
from likewise.io.read.headers import filled
from likewise.io.read.sources import read_batches, table_files
from likewise.io.read.streams import Opened, encoding_of, open_bytes, text_lines
from likewise.io.write import json_rows as json_copying
from likewise.notices import log
from likewise.settings import Settings
from likewise.values import limits
from likewise.values.frames import frame_of

_WIDE = ("utf-16", "utf-32")  # the encodings in which ASCII has other bytes

Row = TypeVar("Row")
# Takes a mark for each item, true if it is kept, and the stream to write to.
Copier = Callable[[Sequence[bool], IO[bytes]], None]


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

        def silence(_: logging.LogRecord) -> bool:
            return False

        if self.name == "-":
            sys.stdin.buffer.seek(self._start)
        log.addFilter(silence)
        try:
            yield
        finally:
            log.removeFilter(silence)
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


class Original:
    """A source that will be read a second time. Make it before the first, so that standard input is not gone."""

    def __init__(self, source: str, settings: Settings) -> None:
        names = table_files(source) or [source] * (source == "-" or Path(source).expanduser().is_file())
        self._files = [SourceFile(name, settings) for name in names]
        self._is_partitioned = names != [source] and any(map(partitions_of, names))

    @property
    def has_workbook(self) -> bool:
        """Whether some cells come from a workbook, which tells text from formulas as CSV cannot."""
        return any(file.format.reader == XLSX.reader for file in self._files)

    def copier(self, form: str | None, utf8: bool) -> Copier | None:
        """The function that writes the kept rows in this format, or None if the usual writer will do.

        With no form, the output is CSV with any separator. With `utf8`, the source's encoding is not kept.
        """
        files = self._files
        if self._is_partitioned and form != LINES.name:  # a copy would lack the columns that the folders give
            return None
        if len(files) == 1 and files[0].format.name == form and files[0].format.copier:
            return lambda kept, stream: call(files[0].format.copier, files[0], kept, stream, utf8)
        is_wide = any(file.encoding.startswith(_WIDE) for file in files)
        encodings = {file.encoding for file in files if is_wide or not file.is_ascii}
        shapes = {(file.format, file.layout and (*file.layout.header[1], *file.layout.dialect)) for file in files}
        if len(shapes) == 1 and all(_has_form(file, form) for file in files):
            return lambda kept, stream: self._copy_lines(kept, stream, utf8 or len(encodings) > 1)
        if form == LINES.name:
            raise LikewiseError("Only a source that is one .txt file can be written as .txt. Use .csv or .jsonl.")
        target = WRITABLE.get(form or "csv", UNKNOWN)
        if files and target.is_text and all(file.format in (JSON, JSON_LINES) for file in files):
            return lambda kept, stream: self._convert_json(kept, stream, target.name)
        return None

    def _copy_lines(self, kept: Sequence[bool], stream: IO[bytes], utf8: bool) -> None:
        """Copy all lines except those of dropped items. Only the first file keeps its header."""
        marks = iter(kept)
        for file in self._files:
            count = len(kept)
            if len(self._files) > 1:
                with file.rewinding():
                    count = sum(map(len, read_batches(file.name, file.settings)))
            spans = self._spans(file, count)
            dropped = {line for span, keep in zip(spans, marks, strict=False) if not keep for line in span}
            first = 1 if file is self._files[0] else spans[0].start if spans else sys.maxsize
            # Latin-1 has a character for each byte, so the bytes pass through it unchanged.
            encoding = "utf-8" if utf8 else file.encoding if file.encoding.startswith(_WIDE) else "latin-1"
            mark, ending = "\ufeff".encode(file.encoding, "ignore").decode(encoding, "ignore"), "\n"
            for number, line in enumerate(file.lines(None if utf8 else encoding), 1):
                if number == 1 and line.startswith(mark):
                    stream.write(mark.encode(encoding) * (file is self._files[0]))
                    line = line.removeprefix(mark)
                text = line.rstrip("\r\n")
                ending = line[len(text) :] or ending
                if number >= first and number not in dropped:
                    stream.write((text + ending).encode(encoding))

    def _spans(self, file: SourceFile, count: int) -> list[range]:
        """The numbers of the lines that each item takes."""
        lines = file.lines()
        if file.layout is None:
            spans = [range(number, number + 1) for number, line in enumerate(lines, 1) if line.strip()]
            return file.last(spans, count, 0)
        (header, names), dialect = file.layout.header, file.layout.dialect
        rows = [
            (line, line >= header and bool(filled(cells) or (len(names) == 1 and cells == [""])))
            for line, cells in parse_rows(lines, dialect, file.name)
        ]
        rows.append((sum(1 for _ in file.lines()) + 1, False))
        spans = [range(line, end) for (line, is_item), (end, _) in pairwise(rows) if is_item]
        return file.last(spans, count, 1)

    def _convert_json(self, kept: Sequence[bool], stream: IO[bytes], form: str) -> None:
        texts = (text for file in self._files for text in self._json_items(file))
        rows = compress(self._files[0].last(list(texts), len(kept), 0), kept)
        if form not in (JSON.name, JSON_LINES.name):
            cells = [json_copying.as_cells(json_copying.parsed(row)) for row in rows]
            call(WRITABLE[form].writer, [frame_of(cells, self._files[0].name)], stream, False)
        else:
            text = "[\n" + ",\n".join(rows) + "\n]\n" if form == "json" else "\n".join(rows) + "\n"
            stream.write(text.encode(errors="backslashreplace"))

    def _json_items(self, file: SourceFile) -> Iterable[str]:
        lines = file.lines()
        if file.format is JSON_LINES:
            return (line.rstrip("\r\n") for line in lines if line.strip())
        return map(json_copying.dumped, json_copying.items_in("".join(lines), file.name))


def _has_form(file: SourceFile, form: str | None) -> bool:
    """Whether a file's own lines are output of this form."""
    if form == LINES.name:
        return file.format is LINES or file.suffix in LINES.suffixes
    if file.layout:
        is_tabbed = file.layout.dialect.separator == "\t"
        return form is None or file.suffix == f".{form}" or form == ("tsv" if is_tabbed else "csv")
    return file.format is JSON_LINES and form == JSON_LINES.name


def _exact(encoding: str, head: bytes) -> str:
    """The codec that reads a byte-order mark as a character, and writes none of its own."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    is_big_endian = head.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return name + ("-be" if is_big_endian else "-le") * (name in _WIDE)
