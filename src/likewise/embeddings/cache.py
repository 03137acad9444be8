"""A disk cache of embeddings and near words."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from platformdirs import user_cache_path

MOST_BYTES = 2_000_000_000
_AT_ONCE = 500
# These errors say nothing about the state of the file.
_TRANSIENT = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
}


def fingerprint(*paths: Path) -> str:
    """A hash of the files' contents."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:32]


def cached(
    topic: str, texts: Sequence[str], work: Callable[[list[str]], Iterable[Iterable[tuple[str, bytes]]]]
) -> list[bytes]:
    """Each text's result. `work` yields the missing ones in batches, each saved at once, so Ctrl-C loses little.

    Only a hash of a text is kept. A cache that is damaged, or cannot be read or written, costs time and nothing else.
    """
    keys = {text: hashlib.sha256(f"{topic}\0{text}".encode()).digest()[:16] for text in texts}
    found: dict[bytes, bytes] = {}
    _use_cache(partial(_read, sorted(keys.values()), found))
    missing = [text for text, key in keys.items() if key not in found]
    for batch in work(missing) if missing else ():
        fresh = {keys[text]: value for text, value in batch}
        found |= fresh
        _use_cache(partial(_write, fresh))
    return [found[keys[text]] for text in texts]


def _use_cache(action: Callable[[sqlite3.Connection], None]) -> None:
    """Run an action on the cache. A damaged file is deleted, so that the next use starts a new one."""
    path = Path(os.environ.get("LIKEWISE_CACHE") or user_cache_path("likewise")) / "embeddings.sqlite"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            with closing(sqlite3.connect(path, timeout=10)) as connection:
                connection.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
                action(connection)
        except (sqlite3.Error, UnicodeDecodeError) as error:  # the message may quote damaged bytes
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _TRANSIENT and os.access(path, os.W_OK):
                path.unlink()


def _checksum(key: bytes, value: bytes) -> bytes:
    return zlib.crc32(key + value).to_bytes(4)


def _read(keys: list[bytes], found: dict[bytes, bytes], connection: sqlite3.Connection) -> None:
    for start in range(0, len(keys), _AT_ONCE):
        some = keys[start : start + _AT_ONCE]
        query = f"SELECT key, value FROM results WHERE key IN ({','.join('?' * len(some))})"
        for key, stored in connection.execute(query, some):
            if isinstance(key, bytes) and isinstance(stored, bytes) and stored[-4:] == _checksum(key, stored[:-4]):
                found[key] = stored[:-4]


def _write(fresh: dict[bytes, bytes], connection: sqlite3.Connection) -> None:
    """Store results. To make room, the oldest tenth is dropped, and SQLite reuses its pages."""

    def size(pages: str) -> int:
        query = f"SELECT {pages} * page_size FROM pragma_{pages}, pragma_page_size"
        return int(connection.execute(query).fetchone()[0])

    rows = [(key, value + _checksum(key, value)) for key, value in fresh.items()]
    room = MOST_BYTES - sum(2 * len(value) + 100 for _, value in rows)  # pages may be half empty
    oldest = "SELECT rowid FROM results ORDER BY rowid LIMIT (SELECT count(*) / 10 + 1 FROM results)"
    with connection:
        while size("page_count") - size("freelist_count") > room:
            if not connection.execute(f"DELETE FROM results WHERE rowid IN ({oldest})").rowcount:
                return
        connection.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)
    if size("page_count") > MOST_BYTES:
        connection.execute("VACUUM")
