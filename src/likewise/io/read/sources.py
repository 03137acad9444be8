"""Read any source as batches of rows."""

from collections.abc import Iterator, Sequence
from os import PathLike, fspath
from os.path import expanduser, isfile
from pathlib import Path
from typing import Any

import polars as pl

from likewise.errors import LikewiseError, flag
from likewise.io.addresses import Address, hidden, is_address
from likewise.io.formats import DATABASES, HTML, MARKDOWN, call, format_of
from likewise.io.read.extraction import extracted
from likewise.io.read.file_format import identify
from likewise.io.read.fingerprints import ParsedDocuments
from likewise.io.read.folders import document_files, needs_extraction, partitions_of, tables_and_documents
from likewise.io.read.folders import table_files as table_files
from likewise.io.read.objects import frame_from_object
from likewise.io.read.streams import Opened, open_bytes, text_lines
from likewise.notices import counted, log
from likewise.settings import Settings
from likewise.values import limits
from likewise.values.frames import conformed, stacked


class WholePage(str):
    """The path of a Markdown or HTML file that is to be one item. Alone, such a file has an item on each line."""

    __slots__ = ()

    @property
    def files(self) -> tuple[Path, list[Path]]:
        """As `document_files`."""
        path = Path(self).expanduser()
        return path.parent, [path]


def is_page(source: Any) -> bool:
    """Whether a source is one Markdown or HTML file."""
    return is_path(source) and format_of(Path(source).suffix) in (MARKDOWN, HTML) and isfile(expanduser(source))  # noqa: PTH111, PTH113


def is_path(source: Any) -> bool:
    """Whether a source names a file, a folder or a database server."""
    return isinstance(source, str | PathLike)


def has_fixed_columns(source: Any) -> bool:
    """Whether a source is a table file that lists all its columns, even the empty ones."""
    formats = map(format_of, Path(source).suffixes if is_path(source) else ())
    return is_address(source) or any(each.role == "table" and each.lists_columns for each in formats)


def name_of(source: Any) -> str:
    """What to call a source in a message. A URL loses its password."""
    return str(hidden(fspath(source))) if is_path(source) else "the table"


def read_batches(source: Any, settings: Settings, parsed: ParsedDocuments | None = None) -> Iterator[pl.DataFrame]:
    """The rows of a path or a Python object, in one batch or more. Later batches may have other columns."""
    name = name_of(source)
    if not is_path(source):
        yield _checked(frame_from_object(source), name)
    elif is_address(fspath(source)):
        from likewise.io.read.databases import postgres

        yield from (_checked(batch, name) for batch in postgres.read(Address(fspath(source)), settings))
    elif files := table_files(name):
        if others := tables_and_documents(Path(name).expanduser())[1]:
            kind = "document" if any(map(needs_extraction, others)) else "text file"
            log.warning("Reading the tables of %s, and not %s.", name, counted(len(others), kind))
        yield from read_files(files, settings)
    elif found := document_files(name) or (source.files if isinstance(source, WholePage) else None):
        from likewise.io.read.documents import read_documents

        _note_unused(name, settings)
        yield from (_checked(batch, name) for batch in read_documents(*found, settings.encoding, parsed))
    else:
        yield from (batch for batch, _ in _read_file(name, settings, parsed))


def read_files(files: Sequence[str], settings: Settings, columns: Sequence[str] = ()) -> Iterator[pl.DataFrame]:
    """Several files as one table. Each must have `columns`, which by default are those of the first."""
    for file in files:
        for batch, lists_columns in _read_file(file, settings):
            for name, value in partitions_of(file).items():
                if name not in batch.columns:
                    batch = batch.with_columns(pl.repeat(value, len(batch), dtype=pl.String, eager=True).alias(name))
            columns = columns or batch.columns
            yield conformed(batch, columns, file, lists_columns)


def _read_file(
    file: str, settings: Settings, parsed: ParsedDocuments | None = None
) -> Iterator[tuple[pl.DataFrame, bool]]:
    with open_bytes(file) as opened:
        content = identify(opened, settings)
        if content.format not in DATABASES:
            _note_unused(opened.name, settings)
        for batch in call(content.format.reader, content, *([parsed] if content.format.extractor else [])):
            yield _checked(batch, file), content.format.lists_columns


def _note_unused(name: str, settings: Settings) -> None:
    """This is no error, since a job's other source may be a database."""
    for option in settings.given().keys() & {"table", "sql"}:
        log.warning("`%s` has no effect on %s, which is not a database.", flag(option), name)


def _checked(frame: pl.DataFrame, where: str) -> pl.DataFrame:
    for cells in (column for column in frame if column.dtype == pl.String):
        long = cells.filter(cells.str.len_bytes() > limits.ITEM_CHARACTERS)  # counting characters is slower
        if (long.str.len_chars() > limits.ITEM_CHARACTERS).any():
            raise limits.item_too_large(f"A value of {cells.name!r} in {where}")
    return frame


def read_table(source: Any, settings: Settings) -> pl.DataFrame:
    """All the rows at once."""
    return stacked(list(read_batches(source, settings)))


def read_text(path: str | PathLike[str], encoding: str | None) -> str:
    """A whole file as one text. That of a Word, PDF, Markdown or HTML file is the text that it has in a folder."""
    with open_bytes(fspath(path)) as opened:
        kind = format_of(opened.suffix, opened.head)
        text = extracted(opened) if kind.extractor else _decoded(opened, encoding)
    if kind not in (MARKDOWN, HTML):
        return text
    from likewise.io.read.documents import page_text

    return page_text(text, Path(opened.name), kind is MARKDOWN)


def read_plain_text(path: str | PathLike[str], encoding: str | None) -> str:
    """A whole text file as it is written."""
    with open_bytes(fspath(path)) as opened:
        return _decoded(opened, encoding)


def _decoded(opened: Opened, encoding: str | None) -> str:
    if (kind := format_of(opened.suffix, opened.head)).reader and not kind.is_text:
        raise LikewiseError(f"{opened.name} is not plain text: its format is {kind.name}. Save its text as .txt.")
    parts, size = [], 0
    for line in text_lines(opened, encoding):
        parts.append(line)
        if (size := size + len(line)) > limits.ITEM_CHARACTERS:
            raise limits.item_too_large(opened.name)
    return "".join(parts)
