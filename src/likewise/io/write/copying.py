"""Copy some rows of a source as they were written. A table would lose their quotes, spellings and formats."""

import codecs
import io
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress, pairwise
from pathlib import Path
from typing import IO, TypeVar

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.delimited import Layout, _rows, find_layout, sample_of
from likewise.io.read.headers import expected_names, filled
from likewise.io.read.json_files import holds_json_lines
from likewise.io.read.sources import _DELIMITED, _JSON_LINES, _is_surely_a_table, read_batches, table_files
from likewise.io.read.streams import Opened, encoding_of, open_bytes, text_lines
from likewise.io.write import json_copying
from likewise.io.write.writing import sink_parquet, write_frames
from likewise.notices import log
from likewise.settings import Settings
from likewise.values import limits
from likewise.values.frames import frame_of

_WIDE = ("utf-16", "utf-32")  # the encodings in which ASCII has other bytes

Row = TypeVar("Row")
# Takes a mark for each item, true if it is kept, and the stream to write to.
Copier = Callable[[Sequence[bool], IO[bytes]], None]


@dataclass(frozen=True)
class _File:
    """A file of the source. Its `kind` is xlsx, parquet, json, jsonl, table, lines or unknown."""

    name: str
    kind: str
    suffix: str
    encoding: str = ""
    is_ascii: bool = False
    layout: Layout | None = None


class Original:
    """A source that will be read a second time. Make it before the first, so that standard input is not gone."""

    def __init__(self, source: str, settings: Settings) -> None:
        self._settings, self._start = settings, 0
        if source == "-":
            if not sys.stdin.buffer.seekable():
                sys.stdin = io.TextIOWrapper(io.BufferedReader(io.BytesIO(sys.stdin.buffer.read())))
            self._start = sys.stdin.buffer.tell()
        names = table_files(source) or [source] * (source == "-" or Path(source).expanduser().is_file())
        self._files = [self._described(name) for name in names]
        self._kinds = {file.kind for file in self._files}

    @property
    def has_workbook(self) -> bool:
        """Whether some cells come from a workbook, which tells text from formulas as CSV cannot."""
        return "xlsx" in self._kinds

    def copier(self, form: str | None, utf8: bool) -> Copier | None:
        """What writes the kept rows in this form, or None if a table does as well.

        With no form, the output is CSV with any separator. With `utf8`, the source's encoding is not kept.
        """
        files, kinds = self._files, self._kinds
        if len(files) == 1 and kinds == {form}:
            if form == "xlsx":
                return self._copy_workbook
            if form == "parquet":
                return self._copy_parquet
            if form == "json":
                return lambda kept, stream: self._copy_document(kept, stream, utf8)
        is_wide = any(file.encoding.startswith(_WIDE) for file in files)
        encodings = {file.encoding for file in files if is_wide or not file.is_ascii}
        shapes = {(file.kind, file.layout and (*file.layout.header[1], *file.layout.dialect)) for file in files}
        if len(shapes) == 1 and all(_has_form(file, form) for file in files):
            return lambda kept, stream: self._copy_lines(kept, stream, utf8 or len(encodings) > 1)
        if form in ("txt", "xlsx"):
            raise LikewiseError(
                f"Only a source that is one .{form} file can be written as .{form}. Use .csv, .jsonl or .parquet."
            )
        if files and kinds <= {"json", "jsonl"} and form in (None, "csv", "tsv", "json", "jsonl"):
            return lambda kept, stream: self._convert_json(kept, stream, form or "csv")
        return None

    @contextmanager
    def _rewinding(self, name: str) -> Iterator[None]:
        """Around another reading of a file. Its notices are given once, when the items are read."""

        def silence(_: logging.LogRecord) -> bool:
            return False

        if name == "-":
            sys.stdin.buffer.seek(self._start)
        log.addFilter(silence)
        try:
            yield
        finally:
            log.removeFilter(silence)
            if name == "-":
                sys.stdin.buffer.seek(self._start)

    @contextmanager
    def _opened(self, name: str) -> Iterator[Opened]:
        with self._rewinding(name), open_bytes(name) as opened:
            yield opened

    def _lines(self, name: str, raw_encoding: str | None = None) -> Iterator[str]:
        with self._opened(name) as opened:
            if raw_encoding:
                yield from io.TextIOWrapper(opened.stream, raw_encoding, newline="")
            else:
                yield from text_lines(opened, self._settings.encoding, limits.JSON_CHARACTERS)

    def _described(self, name: str) -> _File:
        settings = self._settings
        with self._opened(name) as opened:
            suffix, head = opened.suffix, opened.head
            if head.startswith(b"SQLite format 3\0"):
                return _File(name, "unknown", suffix)
            if suffix == ".parquet" or head[:4] == b"PAR1":
                return _File(name, "parquet", suffix)
            if suffix in (".xlsx", ".xlsm"):
                return _File(name, "xlsx", suffix)
            longest = limits.JSON_CHARACTERS if suffix == ".json" else limits.ITEM_CHARACTERS
            try:
                sample, _ = sample_of(text_lines(opened, settings.encoding, longest))
            except LikewiseError:
                return _File(name, "unknown", suffix)  # the reader of the items will name the fault
        layout, unnamed = None, suffix not in (*_DELIMITED, ".txt")
        opening = "".join(line[:200] for line in sample[:20]).lstrip()
        if suffix in _JSON_LINES or (unnamed and holds_json_lines(sample)):
            kind = "jsonl"
        elif suffix == ".json" or (unnamed and opening.startswith(("[{", "[\n", "[\r", '["', "{"))):
            kind = "json"
        else:
            found = find_layout(sample, expected_names(settings), settings.delimiter)
            is_table = found and (suffix in _DELIMITED or settings.delimiter or _is_surely_a_table(found, suffix))
            kind, layout = ("table", found) if is_table else ("lines", None)
        encoding = _exact(settings.encoding or encoding_of(head), head)
        return _File(name, kind, suffix, encoding, encoding == "utf-8" and head.isascii(), layout)

    def _copy_lines(self, kept: Sequence[bool], stream: IO[bytes], utf8: bool) -> None:
        """Every line but those of the dropped items, and but those above the items in each file after the first."""
        marks = iter(kept)
        for file in self._files:
            count = len(kept)
            if len(self._files) > 1:
                with self._rewinding(file.name):
                    count = sum(map(len, read_batches(file.name, self._settings)))
            spans = self._spans(file, count)
            dropped = {line for span, keep in zip(spans, marks, strict=False) if not keep for line in span}
            first = 1 if file is self._files[0] else spans[0].start if spans else sys.maxsize
            # Latin-1 has a character for each byte, so the bytes pass through it unchanged.
            encoding = "utf-8" if utf8 else file.encoding if file.encoding.startswith(_WIDE) else "latin-1"
            mark, ending = "\ufeff".encode(file.encoding, "ignore").decode(encoding, "ignore"), "\n"
            for number, line in enumerate(self._lines(file.name, None if utf8 else encoding), 1):
                if number == 1 and line.startswith(mark):
                    stream.write(mark.encode(encoding) * (file is self._files[0]))
                    line = line.removeprefix(mark)
                text = line.rstrip("\r\n")
                ending = line[len(text) :] or ending
                if number >= first and number not in dropped:
                    stream.write((text + ending).encode(encoding))

    def _spans(self, file: _File, count: int) -> list[range]:
        """The numbers of the lines that each item takes."""
        lines = self._lines(file.name)
        if file.layout is None:
            spans = [range(number, number + 1) for number, line in enumerate(lines, 1) if line.strip()]
            return _last(spans, count, 0, file.name)
        (header, names), dialect = file.layout.header, file.layout.dialect
        rows = [
            (line, line >= header and bool(filled(cells) or (len(names) == 1 and cells == [""])))
            for line, cells in _rows(lines, dialect, file.name)
        ]
        rows.append((sum(1 for _ in self._lines(file.name)) + 1, False))
        spans = [range(line, end) for (line, is_item), (end, _) in pairwise(rows) if is_item]
        return _last(spans, count, 1, file.name)

    def _copy_document(self, kept: Sequence[bool], stream: IO[bytes], utf8: bool) -> None:
        (file,) = self._files
        text = "".join(self._lines(file.name, None if utf8 else file.encoding))
        body = text.removeprefix("\ufeff")
        text = text[: len(text) - len(body)] + json_copying.with_only(body, kept, file.name)
        stream.write(text.encode("utf-8" if utf8 else file.encoding))

    def _convert_json(self, kept: Sequence[bool], stream: IO[bytes], form: str) -> None:
        texts = (text for file in self._files for text in self._json_items(file))
        rows = compress(_last(list(texts), len(kept), 0, self._files[0].name), kept)
        if form in ("csv", "tsv"):
            cells = [json_copying.as_cells(json_copying.parsed(row)) for row in rows]
            write_frames([frame_of(cells, self._files[0].name)], stream, form, guard=False)
        else:
            text = "[\n" + ",\n".join(rows) + "\n]\n" if form == "json" else "\n".join(rows) + "\n"
            stream.write(text.encode(errors="backslashreplace"))

    def _json_items(self, file: _File) -> Iterable[str]:
        lines = self._lines(file.name)
        if file.kind == "jsonl":
            return (line.rstrip("\r\n") for line in lines if line.strip())
        return map(json_copying.dumped, json_copying.items_in("".join(lines), file.name))

    def _copy_parquet(self, kept: Sequence[bool], stream: IO[bytes]) -> None:
        with self._opened(self._files[0].name) as opened:
            content = opened.path or opened.stream.read()
        metadata = pl.read_parquet_metadata(content)  # with the types and index that Arrow and pandas gave it
        rows = pl.read_parquet(content, glob=False, hive_partitioning=False)
        if "Duration" in str(rows.schema):  # polars turns seconds into milliseconds, which the old schema would misread
            metadata.pop("ARROW:schema", None)
        sink_parquet(rows.filter(pl.Series(kept)).lazy(), stream, metadata)

    def _copy_workbook(self, kept: Sequence[bool], stream: IO[bytes]) -> None:
        from likewise.io.read.spreadsheets import load_sheet
        from likewise.io.write.workbook_copying import workbook_without

        with self._opened(name := self._files[0].name) as opened:
            content = opened.stream.read()
        sheet = load_sheet(content, name, self._settings.sheet)
        lines = _last([line for line, _ in sheet.rows], len(kept), len(sheet.rows), name)
        workbook_without(content, name, sheet.name, list(compress(lines, (not keep for keep in kept))), stream)


def _has_form(file: _File, form: str | None) -> bool:
    """Whether a file's own lines are output of this form."""
    if file.layout and form != "txt":
        is_tabbed = file.layout.dialect.separator == "\t"
        return form is None or file.suffix == f".{form}" or form == ("tsv" if is_tabbed else "csv")
    return (form == "txt" and (file.kind == "lines" or file.suffix == ".txt")) or file.kind == form == "jsonl"


def _exact(encoding: str, head: bytes) -> str:
    """The codec that reads a byte-order mark as a character, and writes none of its own."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    is_big_endian = head.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return name + ("-be" if is_big_endian else "-le") * (name in _WIDE)


def _last(rows: list[Row], count: int, spare: int, name: str) -> list[Row]:
    """The items are the last rows that hold something. Up to `spare` others, such as a header, come before them."""
    if not 0 <= len(rows) - count <= spare:
        raise LikewiseError(f"{name} has changed since it was read. Try again.")
    return rows[len(rows) - count :]
