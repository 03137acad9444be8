"""Tell whether a file, once written, would be part of a source of many files."""

import glob
import os
from fnmatch import fnmatch
from pathlib import Path

from likewise.io.read.documents import _SUFFIXES
from likewise.io.read.sources import _NOTE, _SURE_TABLES, _suffixes, _tables_and_documents, table_files


def would_be_read(file: Path, source: str) -> bool:
    """Whether a folder or pattern would take in this file, or the file that it links to."""
    path = Path(source).expanduser()
    places = {file.parent.resolve() / file.name, file.resolve()}
    if os.path.isdir(path):  # noqa: PTH112  # Path.is_dir raises for a name that is too long
        return any(_is_in_folder(place, path.resolve()) for place in places)
    return not os.path.lexists(path) and bool(set(source) & set("*?[")) and any(_fits(each, path) for each in places)


def _is_in_folder(file: Path, folder: Path) -> bool:
    if folder not in file.parents or any(part.startswith(".") for part in file.relative_to(folder).parts):
        return False
    suffixes = set(_suffixes(file))
    if file.suffix.lower() in _SUFFIXES:
        return True
    if table_files(str(folder)):
        return bool(suffixes & {*_SURE_TABLES, ".json"})
    # One more table can make a folder of a few documents count as a folder of tables.
    tables, documents = _tables_and_documents(folder)
    sure = {table for table in (*tables, file) if _SURE_TABLES & set(_suffixes(table))}
    return file in sure and len(sure) >= sum(not _NOTE.match(each.name.lower()) for each in documents)


def _fits(file: Path, pattern: Path) -> bool:
    pattern = pattern / "*" if pattern.name == "**" else pattern
    if not fnmatch(file.name, pattern.name) or file.name.startswith(".") > pattern.name.startswith("."):
        return False
    folders = glob.glob(os.path.join(os.curdir, pattern.parent, ""), recursive=True)  # noqa: PTH118, PTH207
    return any(Path(folder).resolve() == file.parent for folder in folders)
