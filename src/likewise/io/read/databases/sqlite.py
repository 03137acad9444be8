"""Read SQLite."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.databases.cursors import batches_of
from likewise.io.read.databases.files import is_saved_index, plain_path
from likewise.io.read.databases.queries import ONLY_SELECT, failed, query_for
from likewise.io.read.streams import Content

_TABLES = """
    SELECT 'main', name, type = 'view', 1 FROM sqlite_master
    WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
"""
_WRITE_VERSION = slice(18, 19)  # in the file's header: 2 means WAL


def read(content: Content) -> Iterator[pl.DataFrame]:
    """The table or the query's result, in batches."""
    name, head, path = content.opened.name, content.opened.head, plain_path(content.opened)
    if is_saved_index(head):
        raise LikewiseError(f"{name} is a saved index, which is read only as SOURCE.")
    # Even a reader would leave two files beside a WAL database that nobody has open. `immutable` makes none.
    is_idle = head[_WRITE_VERSION] == b"\2" and not Path(f"{path}-wal").exists()
    address = f"file:{quote(os.fsencode(path), safe='')}?mode=ro&immutable={is_idle:d}"
    changed = path.stat().st_mtime_ns
    try:
        with closing(sqlite3.connect(address, isolation_level=None, check_same_thread=False, uri=True)) as connection:
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO would make files
            connection.execute("PRAGMA query_only = ON")
            cursor = connection.execute(query_for(name, connection.execute(_TABLES).fetchall(), content.settings))
            if cursor.description is None:
                raise LikewiseError(ONLY_SELECT)
            yield from batches_of(cursor)
    except (sqlite3.Error, UnicodeError) as error:
        raise failed(name, error, content.settings) from None
    if is_idle and path.stat().st_mtime_ns != changed:
        raise LikewiseError(f"{name} changed while it was read. Try again.")
