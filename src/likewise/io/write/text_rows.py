"""Copy some rows of a source as they were written. A table would lose their quotes, spellings and formats."""

import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, pairwise
from pathlib import Path
from typing import IO

from likewise.errors import LikewiseError
from likewise.io.formats import JSON, JSON_LINES, LINES, UNKNOWN, WRITABLE, XLSX, call
from likewise.io.read.delimited import parse_rows
from likewise.io.read.folders import partitions_of
from likewise.io.read.header_row import filled
from likewise.io.read.sources import read_batches, table_files
from likewise.io.write import json_rows
from likewise.io.write.source_file import WIDE_ENCODINGS, SourceFile
from likewise.notices import silenced
from likewise.settings import Settings
from likewise.values.frames import frame_of

# Takes a mark for each item, true if it is kept, and the stream to write to.
Copier = Callable[[Sequence[bool], IO[bytes]], None]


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
        is_wide = any(file.encoding.startswith(WIDE_ENCODINGS) for file in files)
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
            encoding = "utf-8" if utf8 else file.encoding if file.encoding.startswith(WIDE_ENCODINGS) else "latin-1"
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
        with silenced():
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
            cells = [json_rows.as_cells(json_rows.parsed(row)) for row in rows]
            call(WRITABLE[form].writer, [frame_of(cells, self._files[0].name)], stream, False)
        else:
            text = "[\n" + ",\n".join(rows) + "\n]\n" if form == "json" else "\n".join(rows) + "\n"
            stream.write(text.encode(errors="backslashreplace"))

    def _json_items(self, file: SourceFile) -> Iterable[str]:
        lines = file.lines()
        if file.format is JSON_LINES:
            return (line.rstrip("\r\n") for line in lines if line.strip())
        return map(json_rows.dumped, json_rows.items_in("".join(lines), file.name))


def _has_form(file: SourceFile, form: str | None) -> bool:
    """Whether a file's own lines are output of this form."""
    if form == LINES.name:
        return file.format is LINES or file.suffix in LINES.suffixes
    if file.layout:
        is_tabbed = file.layout.dialect.separator == "\t"
        return form is None or file.suffix == f".{form}" or form == ("tsv" if is_tabbed else "csv")
    return file.format is JSON_LINES and form == JSON_LINES.name
