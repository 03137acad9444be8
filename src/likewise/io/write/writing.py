"""Write results to a stream, or to a file that appears whole or not at all."""

import json
import os
import re
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.write.permissions import permitted_mode
from likewise.values.frames import holds_bytes, writable

FORMAT_OF_SUFFIX = {
    ".csv": "csv", ".tsv": "tsv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet",
}  # fmt: skip
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_NUMBER = r"^[+-]?(\d[\d.,]*|\.\d+)([eE][+-]?\d+)?$"
_ID_COLUMNS = ("id", "other_id", "user")


@contextmanager
def replacing(path: Path, sources: Iterable[str | Path] = ()) -> Iterator[Path]:
    """Yield an empty file to write to, which takes the place of `path` if all goes well.

    From the start, it is open to nobody who is shut out of one of `sources`, or of the file that it replaces.
    """
    if path.exists() and not path.is_file() and not path.is_dir():  # a device or a pipe
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}.{target.name[-100:]}")
    try:
        mode = permitted_mode(target, sources)
        draft.touch(mode | 0o600, exist_ok=False)
        yield draft
        with draft.open("r+b") as written:  # Windows cannot flush a file that is open only for reading
            os.fsync(written.fileno())
        if target.exists():
            draft.chmod(mode)
        draft.replace(target)
    except OSError as error:
        raise LikewiseError(f"{path} cannot be written: {error.strerror or error}.") from None
    finally:
        if draft.exists():
            draft.unlink()


def write_frames(frames: Iterable[pl.DataFrame], stream: IO[bytes], form: str, guard: bool = True) -> None:
    """Write batches that share their columns. With `guard`, no CSV cell is left to become a formula."""
    if form == "parquet":
        _write_parquet(frames, stream)
        return
    written, header = 0, ""  # the header waits for the first rows, so that a refusal leaves no output
    for place, batch in enumerate(frames):
        batch = writable(_without_bytes(batch), flat=form in ("csv", "tsv"))
        if form in ("csv", "tsv"):
            batch = _spreadsheet_safe(batch) if guard else batch
            separator = "," if form == "csv" else "\t"
            header = header if place else batch.clear().write_csv(separator=separator)
        for frame in batch.iter_slices(max(1, 2_000_000 // max(batch.width, 1))):
            if form in ("csv", "tsv"):
                text = frame.write_csv(include_header=False, separator=separator)
            elif form == "json":
                text = (",\n" if written else "[\n") + frame.write_ndjson().rstrip("\n").replace("\n", ",\n")
            else:
                text = frame.write_ndjson()
            stream.write((text if written else header + text).encode())
            written += len(frame)
    if not written:
        stream.write(header.encode())
    if form == "json":
        stream.write(b"\n]\n" if written else b"[]\n")


def _write_parquet(frames: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    """polars cannot append to Parquet, so the batches wait on disk."""
    with tempfile.TemporaryDirectory(prefix="likewise-") as folder:
        parts = []
        for number, frame in enumerate(frames):
            parts.append(Path(folder, str(number)))
            parts[-1].touch(0o600)
            with _parquet_errors(f"A temporary file in {Path(folder).parent}"):
                frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        sink_parquet(pl.scan_parquet(parts, glob=False), stream)


def sink_parquet(rows: pl.LazyFrame, stream: IO[bytes], metadata: dict[str, str] | None = None) -> None:
    """Write a Parquet file."""
    with _parquet_errors("The Parquet file"):
        rows.sink_parquet(stream, metadata=metadata)


@contextmanager
def _parquet_errors(name: str) -> Iterator[None]:
    """polars reports a full disk as an error of its own, or as an OSError, depending on when it happens."""
    try:
        yield
    except (pl.exceptions.PolarsError, OSError) as error:
        raise LikewiseError(f"{name} cannot be written: {str(error).splitlines()[0]}.") from None


def write_keyed(frame: pl.DataFrame, keys: Iterable[Any], stream: IO[bytes]) -> None:
    """One JSON object, from each value of the first column to its rows. Pairs are told from the other item's side."""
    lists: dict[str, list[Any]] = {str(key): [] for key in keys}
    others = {name.removeprefix("other_"): name for name in frame.columns if name.startswith("other_")}
    rest = frame[:, 1:].drop(others, strict=False).rename({name: bare for bare, name in others.items()})
    for key, row in zip(frame.to_series(), json.loads(writable(_without_bytes(rest)).write_json()), strict=True):
        lists.setdefault(str(key), []).append(row)
    stream.write(json.dumps(lists, ensure_ascii=False, indent=1).encode() + b"\n")


def _without_bytes(frame: pl.DataFrame) -> pl.DataFrame:
    """Binary columns that are UTF-8 become text. Any other would lose its bytes in a text format."""
    for column in (column for column in frame if holds_bytes(column.dtype)):
        if column.dtype == pl.Binary:
            with suppress(pl.exceptions.PolarsError):
                frame = frame.with_columns(column.cast(pl.String))
                continue
        raise LikewiseError(f"The column {column.name!r} holds bytes, which only Parquet can keep: -o FILE.parquet.")
    return frame


def _formulas(cells: pl.Series) -> pl.Series:
    return (cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)).fill_null(False)


def check_ids(ids: pl.Series) -> None:
    """An id is never altered, so one that a spreadsheet would run cannot go into CSV."""
    if len(unsafe := ids.filter(_formulas(ids))):
        raise LikewiseError(
            f"A spreadsheet would take the id {unsafe[0]!r} in a CSV file for a formula. Write JSON Lines or "
            "Parquet, which keep every value as it is: --format jsonl, or -o FILE.jsonl or FILE.parquet."
        )


def _spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    for column in frame:
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            cells = column.cast(pl.String)
            if column.name in _ID_COLUMNS:
                check_ids(cells)
            elif (risky := _formulas(cells)).any():
                frame = frame.with_columns(("'" + cells).zip_with(risky, cells).alias(column.name))
    risky_names = [name for name in frame.columns if re.match(_FORMULA, name) and not re.match(_NUMBER, name)]
    return frame.rename({name: "'" + name for name in risky_names})
