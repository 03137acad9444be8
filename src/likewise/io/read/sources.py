"""Read any source as batches of rows."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.delimited import Layout, find_layout, read_delimited, sample_of
from likewise.io.read.headers import expected_names
from likewise.io.read.json_files import holds_json_lines, read_json, read_json_lines
from likewise.io.read.objects import frame_from_object
from likewise.io.read.streams import Opened, existing, open_bytes, text_lines
from likewise.notices import counted, log
from likewise.settings import Settings
from likewise.values import limits
from likewise.values.frames import conformed, in_batches, stacked

_DELIMITED = (".csv", ".tsv", ".tab", ".psv")
_PARQUET_ROWS = 100_000
_JSON_LINES = (".jsonl", ".ndjson")
_SURE_TABLES = {*_DELIMITED, *_JSON_LINES, ".parquet", ".xlsx"}
_DOCUMENTS = {".txt", ".md", ".markdown", ".mdx", ".rst", ".html", ".htm"}
# Files that describe a folder, and those that Spark and Excel leave in it.
_NOTE = re.compile(r"(read_?me|licen[cs]e|notes?|changelog|citation)(?![a-z])")
_BY_PRODUCTS = (".", "_", "~$")


def is_path(source: Any) -> bool:
    """Whether a source names a file or folder."""
    return isinstance(source, str | PathLike)


def has_fixed_columns(source: Any) -> bool:
    """Whether a source is a file of a kind that lists all its columns, even the empty ones."""
    return is_path(source) and bool({*_DELIMITED, ".parquet", ".xlsx"} & set(Path(fspath(source).lower()).suffixes))


def name_of(source: Any) -> str:
    """What to call a source in a message."""
    return fspath(source) if is_path(source) else "the table"


def read_batches(source: Any, settings: Settings) -> Iterator[pl.DataFrame]:
    """The rows of a path or a Python object, in one batch or more. Later batches may have other columns."""
    for frame in _read_path(fspath(source), settings) if is_path(source) else [frame_from_object(source)]:
        for column in frame:
            if column.dtype == pl.String and _too_large(column):
                raise limits.item_too_large(f"A value of {column.name!r} in {name_of(source)}")
        yield frame


def _too_large(cells: pl.Series) -> bool:
    long = cells.filter(cells.str.len_bytes() > limits.ITEM_CHARACTERS)  # bytes are known; characters must be counted
    return bool((long.str.len_chars() > limits.ITEM_CHARACTERS).any())


def read_table(source: Any, settings: Settings) -> pl.DataFrame:
    """All the rows at once."""
    return stacked(list(read_batches(source, settings)))


def read_text(path: str | PathLike[str], encoding: str | None) -> str:
    """A whole file as one text."""
    parts, size = [], 0
    with open_bytes(fspath(path)) as opened:
        for line in text_lines(opened, encoding):
            parts.append(line)
            if (size := size + len(line)) > limits.ITEM_CHARACTERS:
                raise limits.item_too_large(opened.name)
    return "".join(parts)


def table_files(source: str) -> list[str]:
    """The files of a many-file source, in order: a pattern's, or those of a folder that is mainly tables.

    Those with no bytes are left out, since Spark and Dask write one for each empty part.
    """
    files = _listed(source)
    return [file for file in files if Path(file).stat().st_size] or files


def _listed(source: str) -> list[str]:
    path = Path(source).expanduser()
    if not os.path.lexists(path):
        return sorted(filter(os.path.isfile, glob.glob(str(path), recursive=True))) if set(source) & set("*?[") else []  # noqa: PTH207
    if not source or not path.is_dir():
        return []
    tables, documents = _tables_and_documents(path)
    documents = [file for file in documents if not _NOTE.match(file.name.lower())]
    # JSON beside documents is a site's settings or data.
    sure = [file for file in tables if _SURE_TABLES & set(_suffixes(file))]
    is_tie = len(sure) == len(documents)
    if len(sure) < len(documents) or (is_tie and _size(sure) < _size(documents)):
        return []
    return sorted(map(str, tables))


def _tables_and_documents(folder: Path) -> tuple[list[Path], list[Path]]:
    tables, documents = [], []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        for file in (Path(parent, name) for name in names if not name.startswith(_BY_PRODUCTS)):
            suffixes = _suffixes(file)
            if _DOCUMENTS & set(suffixes[-2:] if suffixes[-1:] == [".gz"] else suffixes[-1:]):
                documents.append(file)
            elif {*_SURE_TABLES, ".json"} & set(suffixes) and file.stem.lower() not in ("readme", "license"):
                tables.append(file)
    return [file for file in tables if file.is_file()], documents


def _suffixes(file: Path) -> list[str]:
    return [suffix.lower() for suffix in file.suffixes]


def _size(files: list[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.is_file())


def read_files(files: Sequence[str], settings: Settings) -> Iterator[pl.DataFrame]:
    """Several files as one table."""
    columns: list[str] = []
    for file in files:
        for batch in _read_path(file, settings):
            columns = columns or batch.columns
            yield conformed(batch, columns, file)


def _read_path(path: str, settings: Settings) -> Iterator[pl.DataFrame]:
    if files := table_files(path):
        if others := _tables_and_documents(Path(path).expanduser())[1]:
            log.warning("Reading the tables of %s, and not %s.", path, counted(len(others), "text file"))
        yield from read_files(files, settings)
        return
    if path != "-" and existing(path).is_dir():
        from likewise.io.read.documents import read_folder

        yield from read_folder(existing(path), settings.encoding)
        return
    with open_bytes(path) as opened:
        if opened.head[:16] == b"SQLite format 3\0":
            raise LikewiseError(f"{opened.name} is a database. A saved index is read only as a plain file, as SOURCE.")
        if opened.suffix == ".parquet" or opened.head[:4] == b"PAR1":
            yield from _read_parquet(opened)
        elif opened.suffix in (".xlsx", ".xlsm"):
            from likewise.io.read.spreadsheets import read_sheet

            yield from read_sheet(opened, settings)
        elif opened.suffix in (".xls", ".ods", ".numbers", ".pdf", ".docx", ".bz2", ".xz", ".zst", ".7z", ".tar"):
            raise LikewiseError(f"{opened.name} is a {opened.suffix} file. Unpack it, or save it as xlsx, CSV or text.")
        else:
            yield from _read_text_file(opened, settings)


def _read_parquet(opened: Opened) -> Iterator[pl.DataFrame]:
    try:
        rows = pl.scan_parquet(opened.path or opened.stream.read(), glob=False, hive_partitioning=False)
        for start in range(0, max(rows.select(pl.len()).collect().item(), 1), _PARQUET_ROWS):
            yield rows.slice(start, _PARQUET_ROWS).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise LikewiseError(f"{opened.name} is not a sound Parquet file: {str(error).splitlines()[0]}") from None


def _read_text_file(opened: Opened, settings: Settings) -> Iterator[pl.DataFrame]:
    suffix, name = opened.suffix, opened.name
    longest = limits.JSON_CHARACTERS if suffix == ".json" else limits.ITEM_CHARACTERS
    sample, lines = sample_of(text_lines(opened, settings.encoding, longest))
    opening = "".join(line[:200] for line in sample[:20]).lstrip()
    if not opening and len(sample) < 20:
        raise LikewiseError(f"{name} is empty.")
    unnamed = suffix not in (*_DELIMITED, ".txt")
    if suffix in _JSON_LINES or (unnamed and holds_json_lines(sample)):
        return read_json_lines(lines, name)
    if suffix == ".json" or (unnamed and opening.startswith(("[{", "[\n", "[\r", '["', "{"))):
        return read_json(lines, name)
    layout = find_layout(sample, expected_names(settings), settings.delimiter)
    if layout and (suffix in _DELIMITED or settings.delimiter or _is_surely_a_table(layout, suffix)):
        return read_delimited(lines, layout, name)
    return _read_lines(lines, name)


def _is_surely_a_table(layout: Layout, suffix: str) -> bool:
    """A .txt file or a pipe has an item on each line, unless it plainly has a header."""
    names = layout.header[1]
    if len(names) == 1 or not any(names):
        return bool(layout.known_names) and layout.header[0] == 1 and suffix != ".txt"
    tidy = not layout.dialect.spaced and all(len(name.split()) <= 3 for name in names)
    return layout.known_names > (not tidy) or (tidy and layout.agreement == 1 and suffix != ".txt")


def _read_lines(lines: Iterator[str], where: str) -> Iterator[pl.DataFrame]:
    blank = 0
    for batch in in_batches(lines, len):
        texts = pl.Series("text", batch, pl.String).str.strip_chars_end("\r\n")
        texts = texts.filter(texts.str.strip_chars() != "")
        blank += len(batch) - len(texts)
        yield texts.to_frame()
    if blank:
        log.warning("Skipped %s in %s. Ids count the other lines.", counted(blank, "blank line"), where)
