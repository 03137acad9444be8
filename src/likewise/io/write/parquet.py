"""Write Parquet."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.write.source_file import SourceFile


def write(frames: Iterable[pl.DataFrame], stream: IO[bytes], guard: bool) -> None:
    """Write one Parquet file. polars cannot append to one, so the batches go to temporary files first."""
    with tempfile.TemporaryDirectory(prefix="likewise-") as folder:
        parts = []
        for number, frame in enumerate(frames):
            parts.append(Path(folder, str(number)))
            parts[-1].touch(0o600)
            with _parquet_errors(f"A temporary file in {Path(folder).parent}"):
                frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        with _parquet_errors():
            pl.scan_parquet(parts, glob=False).sink_parquet(stream)


def copy(file: SourceFile, kept: Sequence[bool], stream: IO[bytes], utf8: bool) -> None:
    """Write the kept rows with the file's metadata, which has the types and index that Arrow and pandas gave it."""
    with file.opened() as opened:
        content = opened.path or opened.stream.read()
    metadata = pl.read_parquet_metadata(content)
    rows = pl.read_parquet(content, glob=False, hive_partitioning=False)
    if "Duration" in str(rows.schema):  # polars turns seconds into milliseconds, which the old schema would misread
        metadata.pop("ARROW:schema", None)
    with _parquet_errors():
        rows.filter(pl.Series(kept)).lazy().sink_parquet(stream, metadata=metadata)


@contextmanager
def _parquet_errors(name: str = "The Parquet file") -> Iterator[None]:
    """polars reports a full disk as an error of its own, or as an OSError, depending on when it happens."""
    try:
        yield
    except (pl.exceptions.PolarsError, OSError) as error:
        raise LikewiseError(f"{name} cannot be written: {str(error).splitlines()[0]}.") from None
