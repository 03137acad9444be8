"""Tell which files belong to a source that is a folder or a pattern."""

import glob
import os
import re
from collections.abc import Callable
from fnmatch import fnmatch
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from likewise.io.addresses import is_address
from likewise.io.formats import format_of
from likewise.io.read.streams import HIDDEN

# Files that describe a folder, and those that Spark and Excel leave in it.
_NOTE = re.compile(r"(read_?me|licen[cs]e|notes?|changelog|citation)(?![a-z])")
_LOCK = "~$"  # how the name of the file begins that Word or Excel keeps beside an open one
_BY_PRODUCTS = (".", "_", _LOCK)


def table_files(source: str) -> list[str]:
    """The files of a many-file source, in order: a pattern's, or those of a folder that is mainly tables.

    Those with no bytes are left out, since Spark and Dask write one for each empty part.
    """
    files = _listed(source)
    return [file for file in files if Path(file).stat().st_size] or files


def partitions_of(file: str) -> dict[str, str | None]:
    """The columns that Hive's folders, such as year=2021, give to a file in them."""
    folders = takewhile(lambda name: re.match(r"\w[\w %-]*=", name), reversed(Path(file).parent.parts))
    pairs = [map(unquote, name.split("=", 1)) for name in folders]
    return {name: None if value in ("", "__HIVE_DEFAULT_PARTITION__") else value for name, value in reversed(pairs)}


def _listed(source: str) -> list[str]:
    path = Path(source).expanduser()
    if _is_pattern(source):
        return [] if _are_documents(files := _matches(path)) else files
    if not source or not os.path.isdir(path):  # noqa: PTH112  # Path.is_dir raises for a name that is too long
        return []
    tables, documents = tables_and_documents(path)
    return sorted(map(str, tables)) if _is_mainly_tables(tables, documents, _size) else []


def _matches(pattern: Path) -> list[str]:
    return sorted(filter(os.path.isfile, glob.glob(str(pattern), recursive=True)))  # noqa: PTH207


def _are_documents(matches: list[str]) -> bool:
    """Whether a pattern's files are an item each. Text files alone have an item on each line."""
    documents = [file for file in map(Path, matches) if is_document(file)]
    tables = [file for file in map(Path, matches) if "table" in _roles(file)]
    return any(map(needs_extraction, documents)) and len(documents) > len(tables)


def document_files(source: str) -> tuple[Path, list[Path]] | None:
    """For a source with no `table_files`: the folder that ids start from, and the files. None for a single file."""
    path = Path(source).expanduser()
    if _is_pattern(source) and (matches := _matches(path)):
        folder, files = Path(*takewhile(lambda part: not set(part) & set("*?["), path.parts)), [*map(Path, matches)]
    elif source not in ("", "-") and os.path.isdir(path):  # noqa: PTH112
        folder, files = path, [file for file in path.rglob("*") if file.is_file()]
    else:
        return None
    ignored = (*HIDDEN, _LOCK)
    return folder, [file for file in files if not any(p.startswith(ignored) for p in file.relative_to(folder).parts)]


def is_documents(source: str) -> bool:
    """Whether each file of a source is one item."""
    path = Path(source).expanduser()
    return not table_files(source) and (os.path.isdir(path) or _is_pattern(source) or needs_extraction(path))  # noqa: PTH112


def _is_pattern(source: str) -> bool:
    return bool(set(source) & set("*?[")) and not (os.path.lexists(Path(source).expanduser()) or is_address(source))


def tables_and_documents(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files of each kind in a folder, at any depth."""
    tables, documents = [], []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(HIDDEN)]
        for file in (Path(parent, name) for name in names if not name.startswith(_BY_PRODUCTS)):
            if format_of(Path(file.name.lower().removesuffix(".gz")).suffix).role == "document":
                documents.append(file)
            elif _roles(file) & {"table", "data"} and file.stem.lower() not in ("readme", "license"):
                tables.append(file)
    return [file for file in tables if file.is_file()], documents


def is_document(file: Path) -> bool:
    """Whether a folder of documents reads a file of this name."""
    return format_of(file.suffix).role in ("document", "text")


def needs_extraction(file: Path) -> bool:
    """Whether a file of this name is a PDF or a word processor's."""
    return bool(format_of(file.suffix).extractor)


def _roles(file: Path) -> set[str]:
    return {format_of(suffix).role for suffix in file.suffixes}


def _is_mainly_tables(tables: list[Path], documents: list[Path], tie_break: Callable[[list[Path]], int]) -> bool:
    """Whether tables outnumber documents. Notes such as README are not counted, nor is JSON, which a site uses."""
    tables = [file for file in tables if "table" in _roles(file)]
    documents = [file for file in documents if not _NOTE.match(file.name.lower())]
    if len(tables) == len(documents):
        return tie_break(tables) >= tie_break(documents)
    return len(tables) > len(documents)


def _size(files: list[Path]) -> int:
    """The total size without PDF and Word files, whose size says little about their text."""
    return sum(file.stat().st_size for file in files if file.is_file() and not needs_extraction(file))


def would_be_read(file: Path, source: str) -> bool:
    """Whether a folder or pattern would take in this file, or the file that it links to."""
    path = Path(source).expanduser()
    places = {file.parent.resolve() / file.name, file.resolve()}
    if os.path.isdir(path):  # noqa: PTH112
        return any(_is_in_folder(place, path.resolve()) for place in places)
    return _is_pattern(source) and any(_fits(each, path) for each in places)


def _is_in_folder(file: Path, folder: Path) -> bool:
    if folder not in file.parents or any(part.startswith(".") for part in file.relative_to(folder).parts):
        return False
    if is_document(file) or ("data" in _roles(file) and table_files(str(folder))):
        return True
    # One more table can turn a folder of documents into a folder of tables. Its size is unknown, so it wins a tie.
    tables, documents = tables_and_documents(folder)
    return "table" in _roles(file) and _is_mainly_tables([*{*tables, file}], documents, len)


def _fits(file: Path, pattern: Path) -> bool:
    pattern = pattern / "*" if pattern.name == "**" else pattern
    if not fnmatch(file.name, pattern.name) or file.name.startswith(".") > pattern.name.startswith("."):
        return False
    folders = glob.glob(os.path.join(os.curdir, pattern.parent, ""), recursive=True)  # noqa: PTH118, PTH207
    return any(Path(folder).resolve() == file.parent for folder in folders)
