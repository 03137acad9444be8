"""What the databases that are one file share."""

import os
import re
from pathlib import Path

from likewise.errors import LikewiseError
from likewise.io.formats import DATABASES
from likewise.io.read.streams import Opened

_HEADER_BYTES = 100


def check_not_database(target: Path) -> None:
    """Refuse to write over a database, or over the journal beside one. A saved index may be replaced."""
    if target.suffix == ".likewise":
        return
    for path in {target, target.parent / re.sub(r"(-wal|-shm|-journal|\.wal)$", "", target.name)}:
        if path.is_file() and os.access(path, os.R_OK):
            with path.open("rb") as file:
                head = file.read(_HEADER_BYTES)
            if any(each.fits(head) for each in DATABASES) and not is_saved_index(head):
                raise LikewiseError(f"Writing {target} would overwrite the database {path}. Choose another name.")


def is_saved_index(head: bytes) -> bool:
    """Whether the header of a SQLite file has likewise's application id."""
    return head[68:72] == b"LKWS"


def plain_path(opened: Opened) -> Path:
    """Where a database is. Its library cannot read a pipe or a compressed file."""
    if opened.path is None:
        raise LikewiseError(f"{opened.name} is a database or a saved index, which is read only as a plain file.")
    return opened.path.resolve()
