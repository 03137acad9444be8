"""Results that are slow to work out and never change, kept between runs."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from platformdirs import user_cache_path

_AT_ONCE = 500


def fingerprint(*paths: Path) -> str:
    """A hash of the files' contents."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:32]


def _connect() -> sqlite3.Connection:
    folder = Path(os.environ.get("LIKEWISE_CACHE") or user_cache_path("likewise"))
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    connection = sqlite3.connect(folder / "embeddings.sqlite", timeout=10)
    connection.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
    return connection


def cached(
    topic: str, texts: Sequence[str], work: Callable[[list[str]], Iterable[Iterable[tuple[str, bytes]]]]
) -> list[bytes]:
    """Each text's result. `work` yields the missing ones in batches, each saved at once, so Ctrl-C loses little.

    Only a hash of a text is kept. A cache that cannot be read or written costs time and nothing else.
    """
    keys = {text: hashlib.sha256(f"{topic}\0{text}".encode()).digest()[:16] for text in texts}
    wanted = sorted(keys.values())
    found: dict[bytes, bytes] = {}
    with suppress(OSError, sqlite3.Error), closing(_connect()) as connection:
        for start in range(0, len(wanted), _AT_ONCE):
            some = wanted[start : start + _AT_ONCE]
            found.update(connection.execute(f"SELECT * FROM results WHERE key IN ({','.join('?' * len(some))})", some))
    missing = [text for text, key in keys.items() if key not in found]
    for batch in work(missing) if missing else ():
        fresh = {keys[text]: value for text, value in batch}
        found |= fresh
        with suppress(OSError, sqlite3.Error), closing(_connect()) as connection, connection:
            connection.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", fresh.items())
    return [found[keys[text]] for text in texts]
