"""A manifest and blobs in SQLite. Each is checked against its SHA-256 when read, and a change is one transaction."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from likewise.errors import LikewiseError

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"LKWS")
_SCHEMA = (
    "CREATE TABLE manifest (digest TEXT NOT NULL, data BLOB NOT NULL)",
    "CREATE TABLE blobs (digest TEXT PRIMARY KEY, data BLOB NOT NULL)",
)
SECONDS_TO_WAIT = 30.0


def is_index(path: Path) -> bool:
    """Whether a path is meant as a saved index, sound or not."""
    try:
        if path.suffix == ".likewise" or not path.is_file() or path.stat().st_size < 100:
            return path.suffix == ".likewise" and path.is_file()
        # SQLite must read the first bytes: closing the file by other means would drop this process's locks on it.
        # With `immutable` it asks for no lock, so another process's lock makes no difference.
        with closing(sqlite3.connect(_address(path, "mode=ro&immutable=1"), uri=True)) as connection:
            (application,) = connection.execute("PRAGMA application_id").fetchone()
    except (OSError, ValueError):
        return False
    except sqlite3.Error as error:
        if error.sqlite_errorname != "SQLITE_CORRUPT":
            return False
        with path.open("rb") as file:
            application = int.from_bytes(file.read(72)[68:])  # its place in the header
    return bool(application == _APPLICATION_ID)


def _address(path: Path, options: str) -> str:
    """Slashes are escaped too. `Path.as_uri` makes a host of a Windows share's server, and SQLite refuses hosts."""
    return f"file:{quote(os.fsencode(path.resolve()), safe='')}?{options}"


def damaged(path: Path, fault: object) -> LikewiseError:
    """The error for a file that cannot be trusted."""
    return LikewiseError(f"The index {path} is damaged: {fault}. Restore a copy, or create it again from its source.")


class Container:
    """One consistent state of the file."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self._connection = path, connection
        self.has_new_manifest = False

    def manifest(self) -> tuple[str, Any]:
        """The manifest's digest, which names this state, and its content."""
        rows = self._connection.execute("SELECT digest, data FROM manifest").fetchall()
        if len(rows) != 1:
            raise damaged(self.path, "it has no manifest")
        return rows[0][0], json.loads(self._checked(*rows[0]))

    def get(self, digest: str) -> bytes:
        """A blob."""
        row = self._connection.execute("SELECT data FROM blobs WHERE digest = ?", (digest,)).fetchone()
        return self._checked(digest, row and row[0])

    def put(self, data: bytes) -> str:
        """Store a blob, and return its digest."""
        digest = hashlib.sha256(data).hexdigest()
        self._connection.execute("INSERT OR REPLACE INTO blobs VALUES (?, ?)", (digest, data))
        return digest

    def set_manifest(self, manifest: Any, used: Iterable[str]) -> None:
        """Store the manifest, and erase the blobs that it does not use."""
        data, run = json.dumps(manifest, sort_keys=True).encode(), self._connection.execute
        run("DELETE FROM manifest")
        run("INSERT INTO manifest VALUES (?, ?)", (hashlib.sha256(data).hexdigest(), data))
        unused = {digest for (digest,) in run("SELECT digest FROM blobs")}.difference(used)
        self._connection.executemany("DELETE FROM blobs WHERE digest = ?", [(digest,) for digest in unused])
        self.has_new_manifest = True

    def check_pages(self) -> None:
        """SQLite's own check of the whole file."""
        (verdict,) = self._connection.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise damaged(self.path, " ".join(verdict.split()))

    def _checked(self, digest: str, data: Any) -> bytes:
        if not isinstance(data, bytes) or hashlib.sha256(data).hexdigest() != digest:
            raise damaged(self.path, "a part is missing or does not match its checksum")
        return data


@contextmanager
def transaction(path: Path, mode: str, name: Path | None = None) -> Iterator[Container]:
    """Open the file to 'read', 'write' or 'create'. Errors use `name`.

    Writes are committed if the block sets a manifest and ends well.
    The journal is SQLite's default, not WAL: so the index is one file, and can be read in a read-only folder.
    """
    # Even a reader asks to write, so that it can undo a killed writer's work. SQLite falls back to reading.
    address = _address(path, "mode=rwc" if mode == "create" else "mode=rw")
    try:
        with closing(sqlite3.connect(address, SECONDS_TO_WAIT, isolation_level=None, uri=True)) as connection:
            for pragma in ("trusted_schema = OFF", "cell_size_check = ON", "secure_delete = ON", "synchronous = EXTRA"):
                connection.execute(f"PRAGMA {pragma}")
            if mode == "create":
                connection.execute("PRAGMA auto_vacuum = FULL")
            connection.execute("BEGIN" if mode == "read" else "BEGIN IMMEDIATE")
            if mode == "create":
                marks = f"PRAGMA application_id = {_APPLICATION_ID}", f"PRAGMA user_version = {FORMAT_VERSION}"
                for statement in (*marks, *_SCHEMA):
                    connection.execute(statement)
            _check_kind(path, connection)
            yield (container := Container(path, connection))
            connection.execute("COMMIT" if container.has_new_manifest else "ROLLBACK")
    except (sqlite3.Error, UnicodeDecodeError) as error:  # the second, from SQLite's message about a damaged schema
        raise _explained(name or path, error) from None


def _check_kind(path: Path, connection: sqlite3.Connection) -> None:
    (application,), (version,) = (
        connection.execute(f"PRAGMA {n}").fetchone() for n in ("application_id", "user_version")
    )
    if application != _APPLICATION_ID:
        raise LikewiseError(f"{path} is not a likewise index, or is damaged. Make one with `likewise index create`.")
    if version > FORMAT_VERSION:
        raise LikewiseError(
            f"{path} has format version {version}, from a newer likewise; this one reads up to {FORMAT_VERSION}. "
            "Upgrade likewise."
        )
    # No view or trigger may be there to run.
    schema = {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL")}
    if version < 1 or schema != set(_SCHEMA):
        raise damaged(path, "its tables are not those of an index")


def _explained(path: Path, error: Exception) -> LikewiseError:
    kind = (getattr(error, "sqlite_errorname", None) or "SQLITE_").split("_")[1]
    if kind in ("BUSY", "LOCKED"):
        return LikewiseError(
            f"Another process has kept {path} locked for {SECONDS_TO_WAIT:g} seconds. Try again later."
        )
    if kind in ("FULL", "IOERR"):
        return LikewiseError(f"{path} is as it was, for the disk is full or failed: {error}. Make room and try again.")
    if kind in ("READONLY", "CANTOPEN", "PERM"):
        return LikewiseError(f"{path} cannot be opened for this: {error}. Check that it and its folder can be written.")
    return damaged(path, error)
