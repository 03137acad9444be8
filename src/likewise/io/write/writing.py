"""Write results to a stream, or to a file that appears whole or not at all."""

import io
import json
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.databases.files import check_not_database
from likewise.io.write.permissions import permitted_mode
from likewise.parallel import in_order
from likewise.values.frames import holds_bytes, writable

_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_NUMBER = r"^[+-]?(\d[\d.,]*|\.\d+)([eE][+-]?\d+)?$"
ID_COLUMNS = ("id", "other_id", "user")


@contextmanager
def replacing(path: Path, sources: Iterable[str | Path] = ()) -> Iterator[Path]:
    """Yield an empty file to write to, which takes the place of `path` if all goes well.

    From the start, its permissions are no wider than those of `sources` and of the file that it replaces.
    """
    if path.exists() and not path.is_file() and not path.is_dir():  # a device or a pipe
        yield path
        return
    target = path.resolve()
    check_not_database(target)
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


def write_csv(frames: Iterable[pl.DataFrame], stream: IO[bytes], guard: bool, separator: str = ",") -> None:
    """Write batches that share their columns. With `guard`, no cell is left to become a formula."""
    header = None  # it waits for the first rows, so that a refusal leaves no output
    for batch in frames:
        # Reasons are many times the size of the rest, so they become text a few rows at a time.
        reasons = [column for column in batch if _holds_reasons(column)]
        batch = textual(batch.with_columns(pl.lit(None).alias(column.name) for column in reasons), flat=True)
        batch = _spreadsheet_safe(batch) if guard else batch
        header = batch.clear().write_csv(separator=separator) if header is None else header
        for lines in in_order(partial(_csv_lines, separator), _slices(batch.with_columns(reasons)), None, ahead=2):
            stream.write(header.encode())
            stream.write(lines)
            header = ""
    stream.write((header or "").encode())


def _holds_reasons(column: pl.Series) -> bool:
    part = getattr(column.dtype, "inner", None)
    kinds = {field.dtype for field in part.fields} if isinstance(part, pl.Struct) else None
    return column.name == "why" and kinds == {pl.String(), pl.Float64()}


def _csv_lines(separator: str, frame: pl.DataFrame) -> bytes:
    if "why" in frame.columns and _holds_reasons(frame["why"]):
        cells = pl.struct("why").struct.json_encode().str.strip_prefix('{"why":').str.strip_suffix("}")
        frame = frame.with_columns(why=pl.when(pl.col("why").is_not_null()).then(cells))
    frame.write_csv(lines := io.BytesIO(), include_header=False, separator=separator)
    return lines.getvalue()


write_tsv = partial(write_csv, separator="\t")


def write_json(frames: Iterable[pl.DataFrame], stream: IO[bytes], guard: bool) -> None:
    """Write a list with an object on each line."""
    is_open = False
    for text in _json_lines(frames):
        stream.write(((",\n" if is_open else "[\n") + text.rstrip("\n").replace("\n", ",\n")).encode())
        is_open = True
    stream.write(b"\n]\n" if is_open else b"[]\n")


def write_json_lines(frames: Iterable[pl.DataFrame], stream: IO[bytes], guard: bool) -> None:
    """Write an object on each line."""
    for text in _json_lines(frames):
        stream.write(text.encode())


def _json_lines(frames: Iterable[pl.DataFrame]) -> Iterator[str]:
    return (frame.write_ndjson() for batch in frames for frame in _slices(textual(batch)))


def _slices(batch: pl.DataFrame) -> Iterator[pl.DataFrame]:
    return batch.iter_slices(2000 if "why" in batch.columns else max(1, 2_000_000 // max(batch.width, 1)))


def write_keyed(frame: pl.DataFrame, keys: Iterable[Any], stream: IO[bytes]) -> None:
    """One JSON object, from each value of the first column to its rows. The other item's columns lose their prefix."""
    lists: dict[str, list[Any]] = {str(key): [] for key in keys}
    others = {name.removeprefix("other_"): name for name in frame.columns if name.startswith("other_")}
    rest = frame[:, 1:].drop(others, strict=False).rename({name: bare for bare, name in others.items()})
    for key, row in zip(frame.to_series(), json.loads(textual(rest).write_json()), strict=True):
        lists.setdefault(str(key), []).append(row)
    stream.write(json.dumps(lists, ensure_ascii=False, indent=1).encode() + b"\n")


def textual(frame: pl.DataFrame, flat: bool = False) -> pl.DataFrame:
    """Like `writable`, but refuses a binary column that is not UTF-8, which would lose its bytes."""
    for column in (column for column in frame if holds_bytes(column.dtype)):
        if column.dtype == pl.Binary:
            with suppress(pl.exceptions.PolarsError):
                frame = frame.with_columns(column.cast(pl.String))
                continue
        raise LikewiseError(f"The column {column.name!r} holds bytes, which only Parquet can keep: -o FILE.parquet.")
    return writable(frame, flat)


def _formulas(cells: pl.Series) -> pl.Series:
    return (cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)).fill_null(False)


def check_ids(ids: pl.Series) -> None:
    """Refuse an id that a spreadsheet would run as a formula. Ids are never escaped, since that changes them."""
    if len(unsafe := ids.filter(_formulas(ids))):
        raise LikewiseError(
            f"A spreadsheet would take the id {unsafe[0]!r} in a CSV file for a formula. Write JSON Lines or "
            "Parquet, which keep every value as it is: --format jsonl, or -o FILE.jsonl or FILE.parquet."
        )


def _spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    for column in frame:
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            cells = column.cast(pl.String)
            if column.name in ID_COLUMNS:
                check_ids(cells)
            elif (risky := _formulas(cells)).any():
                frame = frame.with_columns(("'" + cells).zip_with(risky, cells).alias(column.name))
    risky_names = [name for name in frame.columns if re.match(_FORMULA, name) and not re.match(_NUMBER, name)]
    return frame.rename({name: "'" + name for name in risky_names})
