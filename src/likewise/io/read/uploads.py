"""Read a table that came over the network. It stays in memory, and has tighter limits than a file."""

import io
import zipfile
from pathlib import PurePosixPath
from typing import NamedTuple

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.formats import CSV, LINES, call
from likewise.io.read import letterboxd
from likewise.io.read.file_format import identify
from likewise.io.read.packages import part_bytes
from likewise.io.read.streams import READ_ERRORS, Opened, wanted_members
from likewise.settings import Settings
from likewise.values.frames import stacked

_NAME = "The upload"
_LINE_BYTES, _COLUMNS = 100_000, 200


class Upload(NamedTuple):
    """Delimited text, a list of lines, or a zip archive of either. `most_bytes` is the limit once it is unpacked."""

    content: bytes
    suffix: str
    most_bytes: int
    most_rows: int

    def table(self, settings: Settings) -> pl.DataFrame:
        """The rows that `read_table` gives for a file with this content."""
        text, suffix = self._unzipped() if self.content.startswith(b"PK\x03\x04") else (self.content, self.suffix)
        if any(len(line) > _LINE_BYTES for line in io.TextIOWrapper(io.BytesIO(text), "latin-1", newline="")):
            raise LikewiseError(f"{_NAME} has a line past the limit of {_LINE_BYTES:,} bytes.")
        content = identify(Opened(_NAME, suffix, io.BufferedReader(io.BytesIO(text)), text, None), settings)
        if content.format not in (CSV, LINES):
            raise LikewiseError(f"{_NAME} is not CSV or plain text. Save it as CSV.")
        if content.layout and len(content.layout.header[1]) > _COLUMNS:
            raise LikewiseError(f"{_NAME} is past the limit of {_COLUMNS} columns.")
        batches: list[pl.DataFrame] = []
        for batch in call(content.format.reader, content):
            batches.append(batch)
            if sum(map(len, batches)) > self.most_rows:
                raise LikewiseError(f"{_NAME} is past the limit of {self.most_rows:,} rows.")
        return stacked(batches)

    def _unzipped(self) -> tuple[bytes, str]:
        try:
            with zipfile.ZipFile(io.BytesIO(self.content)) as archive:
                members = wanted_members(_NAME, archive)
                if sum(member.file_size for member in members) > self.most_bytes:
                    raise LikewiseError(f"{_NAME} unpacks past the limit of {self.most_bytes:,} bytes.")
                if len(members) > 1:
                    return letterboxd.films_seen(_NAME, archive), ".csv"
                return part_bytes(archive, members[0].filename), PurePosixPath(members[0].filename.lower()).suffix
        except LikewiseError:
            raise
        except (*READ_ERRORS, ValueError, NotImplementedError) as error:
            raise LikewiseError(f"{_NAME} cannot be read: {error}.") from None
