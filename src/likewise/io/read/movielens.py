"""Read the older MovieLens files, which have no header. The columns are named as in its CSV files."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.header_row import Row, frames_under
from likewise.io.read.streams import Content

_RATINGS = ["userId", "movieId", "rating", "timestamp"]
# A pattern for the file's name, one for its first line, the separator, and the columns.
_LAYOUTS = (
    (r".*", r"\d+::\d+::[\d.]+::\d+", "::", _RATINGS),
    (r".*", r"\d+::.*\(\d{4}\) *::[^:]*", "::", ["movieId", "title", "genres"]),
    (r"u\w?\.(data|base|test)(\.gz|\.zip)?", r"\d+\t\d+\t\d\t\d+", "\t", _RATINGS),
)


def layout_of(name: str, first_line: str) -> tuple[str, list[str]] | None:
    """The separator and the columns, if this is a MovieLens file."""
    for file, line, separator, columns in _LAYOUTS:
        if re.fullmatch(file, Path(name).name) and re.fullmatch(line, first_line[:1000].strip()):
            return separator, columns
    return None


def read(content: Content) -> Iterator[pl.DataFrame]:
    """The table, in batches."""
    (separator, columns), where = content.layout, content.opened.name

    def rows() -> Iterator[Row]:
        for number, line in enumerate(content.lines, 1):
            cells = line.rstrip("\r\n").split(separator)
            if line.strip() and len(cells) != len(columns):
                raise LikewiseError(f"Line {number} of {where} must have the cells {', '.join(columns)}.")
            yield number, cells

    return frames_under((0, columns), rows(), where)
