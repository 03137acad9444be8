"""Turn the client's paths into paths that a worker can open, whatever its machine and its current folder."""

import os
import shutil
import stat
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from likewise.backends.cluster.workers import DaskWorkers
from likewise.errors import LikewiseError
from likewise.io.read.streams import existing
from likewise.io.write.writing import replacing


def _identity(path: Path) -> tuple[int, int] | None:
    """The size and time of a file or folder. None if there is none, or if it is a pipe."""
    try:
        found = path.stat()
    except OSError:
        return None
    return (found.st_size, int(found.st_mtime)) if stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode) else None


class SharedPaths:
    """The paths of one job. A stand-in in the shared folder keeps the file's name, which results may show."""

    def __init__(self, workers: DaskWorkers) -> None:
        self._workers = workers
        self._given: dict[str, str] = {}  # for each path that the lead gets: what the user called it
        self._outputs: dict[Path, Path] = {}

    def to_read(self, given: Any) -> str:
        """The absolute path. Standard input, a pipe, and what some worker does not see are copied."""
        name = os.fspath(given)
        path = Path(name).expanduser().absolute()
        if name == "-":
            with (path := self._stand_in(path)).open("wb") as copy:
                shutil.copyfileobj(sys.stdin.buffer, copy)
        elif name and (os.path.exists(path) or not set(name) & set("*?[")):  # noqa: PTH110  # else it is a pattern
            existing(name)
            path = path if self._is_shared(path) else self._copied(path)
        self._given[str(path)] = "standard input" if name == "-" else name
        return str(path) if name else name

    def _is_shared(self, path: Path) -> bool:
        own = _identity(path)
        return own is not None and all(seen == own for seen in self._workers.ask_each(_identity, path))

    def _copied(self, path: Path) -> Path:
        copy = self._stand_in(path)
        try:
            if path.is_dir():
                shutil.copytree(path, copy, copy_function=shutil.copyfile, ignore_dangling_symlinks=True)
            else:
                with path.open("rb") as source, copy.open("wb") as target:
                    shutil.copyfileobj(source, target)
        except OSError as error:
            raise LikewiseError(f"{path} cannot be copied for the workers: {error.strerror or error}.") from None
        return copy

    def to_write(self, given: Any) -> Path:
        """Where the lead writes a file, until `fetch` brings it to the client."""
        target = Path(given).expanduser()
        stand_in = self._stand_in(target)
        self._outputs[stand_in], self._given[str(stand_in)] = target, str(target)
        return stand_in

    def _stand_in(self, path: Path) -> Path:
        (folder := self._workers.new_path()).mkdir()
        return folder / path.name

    def fetch(self, inputs: Sequence[Any]) -> None:
        """Copy the written files to their places, with permissions no wider than those of `inputs`."""
        for stand_in, target in self._outputs.items():
            with replacing(target, inputs) as draft, draft.open("wb") as copy, stand_in.open("rb") as written:
                shutil.copyfileobj(written, copy)

    def reworded(self, message: str) -> str:
        """A message of the lead, with the paths as the user gave them."""
        for path in sorted(self._given, key=len, reverse=True):
            message = message.replace(path, self._given[path])
        return message
