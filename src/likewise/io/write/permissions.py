"""Keep a result as private as the files that it was made from."""

import glob
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path


def permitted_mode(target: Path, sources: Iterable[str | Path]) -> int:
    """The mode of `target`, or 0o666 for a new file, less what any source denies to its group or to others.

    A source is a file, a folder, a pattern or '-'.
    """
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o666
    folder = target.parent.stat()
    group = os.getegid() if sys.platform == "linux" and not folder.st_mode & stat.S_ISGID else folder.st_gid
    for status in (status for source in sources for status in _statuses(os.fspath(source))):
        others = status.st_mode & 0o007
        mode &= 0o700 | (status.st_mode & 0o070 if status.st_gid == group else others << 3) | others
    return mode


def _statuses(source: str) -> Iterator[os.stat_result]:
    """Of the files and folders that a source is read from. The mode of a pipe says nothing about its data."""
    path = Path(source).expanduser()
    if source == "-":
        names: list[str | Path] = [source]
    elif os.path.lexists(path):
        names = [path, *(file for file in path.rglob("*") if "/." not in f"/{file.relative_to(path).as_posix()}")]
    else:
        names = [*glob.glob(str(path), recursive=True)]  # noqa: PTH207
    for name in names:
        with suppress(OSError, ValueError):  # a broken link, or no standard input
            status = os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).stat()
            if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
                yield status
