"""Build data frames from Python values, changing no value that could be an id."""

import datetime
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import polars as pl

from likewise.errors import LikewiseError
from likewise.values import limits

Row = TypeVar("Row")

_BATCH_CHARACTERS = 16 << 20
_BATCH_ROWS = 250_000


def in_batches(rows: Iterable[Row], size_of: Callable[[Row], int], most: int | None = None) -> Iterator[list[Row]]:
    """Group rows into batches whose sizes add up to about `most`, to bound memory. There is always one batch."""
    batch: list[Row] = []
    size = 0
    for row in rows:
        if size >= (most or _BATCH_CHARACTERS) or len(batch) >= _BATCH_ROWS:
            yield batch
            batch, size = [], 0
        batch.append(row)
        size += size_of(row)
    yield batch


def column_of(name: str, values: Sequence[Any]) -> pl.Series:
    """Values of one plain type keep it, and lists of strings stay lists. Any other mix becomes text."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds <= {str, int, bool, list}:
        values = [_plain(value) for value in values]
        kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds == {list} and set(map(type, parts := [part for value in values for part in value or ()])) <= {str}:
            return _lists(name, parts, values)
        if kinds == {int, float} and all(abs(value) < 2**53 for value in values if value is not None):
            return pl.Series(name, values, pl.Float64, strict=False)
        if len(kinds) == 1 and kinds <= {str, int, float, bool, datetime.date, datetime.datetime}:
            return pl.Series(name, values)
    except (OverflowError, TypeError, UnicodeError, pl.exceptions.PolarsError):
        pass  # a huge integer, mixed time zones or half a surrogate pair: text holds them all
    return pl.Series(name, [None if value is None else _spelled(name, value) for value in values], pl.String)


def _lists(name: str, parts: list[str], values: Sequence[list[str] | None]) -> pl.Series:
    """Lists of strings from all their parts. polars would make a series of each list, which takes ten times as long."""
    lengths = pl.Series("length", [value if value is None else len(value) for value in values], pl.Int64)
    owners = np.repeat(np.arange(len(values)), lengths.fill_null(0).to_numpy())
    lists = pl.DataFrame([pl.Series("row", owners), pl.Series("parts", parts, pl.String)]).group_by("row").agg("parts")
    rows = (
        lengths.to_frame()
        .with_columns(row=pl.int_range(pl.len()))
        .join(lists, on="row", how="left", maintain_order="left")
    )
    return rows.select(
        pl.when(pl.col("length").is_not_null()).then(pl.col("parts").fill_null([])).alias(name)
    ).to_series()


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, tuple | set | frozenset):
        return list(value) if isinstance(value, tuple) else sorted(value, key=str)
    return None if isinstance(value, float) and value != value else value


def _spelled(name: str, value: Any) -> str:
    if isinstance(value, list | Mapping):
        level = [value]
        for _ in range(limits.JSON_DEPTH):
            parts = (part.values() if isinstance(part, Mapping) else part for part in level)
            if not (level := [inner for part in parts for inner in part if isinstance(inner, list | Mapping)]):
                break
        else:
            raise too_deep(f"A value of {name!r}")
        value = json.dumps(value, ensure_ascii=False, default=str)
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return text.encode(errors="replace").decode()


def too_deep(where: str) -> LikewiseError:
    """The error for JSON past the limit on nesting."""
    return LikewiseError(f"{where} is nested past the limit of {limits.JSON_DEPTH} levels. Flatten it.")


def frame_of(rows: Sequence[Any], where: str) -> pl.DataFrame:
    """A frame from texts, which become the column 'text', or from mappings, whose keys may differ."""
    are_mappings = [issubclass(kind, Mapping) for kind in set(map(type, rows))]
    if not any(are_mappings):
        texts = column_of("text", rows)
        if texts.dtype.is_nested():
            raise LikewiseError(f"{where} holds lists. Each item must be a text, or an object with named fields.")
        return texts.cast(pl.String).to_frame()
    if not all(are_mappings):
        position = next(at for at, row in enumerate(rows, 1) if not isinstance(row, Mapping))
        raise LikewiseError(f"Item {position} of {where} has no named fields, though others have.")
    keys = dict.fromkeys(chain.from_iterable(rows))
    if len(keys) * len(rows) > limits.GRID_CELLS * 2:
        raise LikewiseError(f"The items of {where} have {len(keys):,} different keys. Give them the same few fields.")
    names = distinct_names(_spelled("a key", key) for key in keys)
    return pl.DataFrame(
        [column_of(name, [row.get(key) for row in rows]) for name, key in zip(names, keys, strict=True)]
    )


def distinct_names(names: Iterable[str]) -> list[str]:
    """Column names without spaces around them. An empty name becomes 'column_3', and a repeated one 'name_2'."""
    distinct: dict[str, None] = {}
    for place, given in enumerate(names, 1):
        name = base = given.strip() or f"column_{place}"
        repeat = 1
        while name in distinct:
            repeat += 1
            name = f"{base}_{repeat}"
        distinct[name] = None
    return list(distinct)


def as_text(column: pl.Series) -> pl.Series:
    """Any column as strings: nested values as JSON, and whole floats, as pandas makes of integers, without '.0'."""
    if column.dtype == pl.String:
        return column
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        values = [None if value is None else _spelled(column.name, value) for value in column.to_list()]
        return pl.Series(column.name, values, pl.String)
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The rows of all the frames. A column whose type differs between them becomes text, unless all are numbers."""
    if len(frames) == 1:
        return frames[0]
    types: dict[str, set[pl.DataType]] = {}
    too_long = set()  # for a float to hold
    for column in (column for frame in frames for column in frame if column.null_count() < len(column)):
        types.setdefault(column.name, set()).add(column.dtype)
        if column.dtype.is_integer() and (column.cast(pl.Float64).abs() >= 2**53).any():
            too_long.add(column.name)

    def fitted(column: pl.Series) -> pl.Series:
        kinds = types.get(column.name, {pl.String()})
        if column.null_count() == len(column):
            return pl.Series(column.name, [], next(iter(kinds)) if len(kinds) == 1 else pl.Null).clear(len(column))
        if all(kind.is_numeric() for kind in kinds) and any(kind.is_float() for kind in kinds) and len(kinds) > 1:
            return column.cast(pl.Float64) if column.name not in too_long else as_text(column)
        return column if len(kinds) == 1 or all(kind.is_integer() for kind in kinds) else as_text(column)

    return pl.concat([frame.with_columns(map(fitted, frame)) for frame in frames], how="diagonal_relaxed")


def conformed(frame: pl.DataFrame, columns: Sequence[str], where: str, strict: bool = True) -> pl.DataFrame:
    """A batch with the given spelling of the columns. Unless `strict`, it may lack some, which are added empty."""
    spelled = {name.casefold(): name for name in columns if name not in frame.columns}
    frame = frame.rename(
        {own: spelled.pop(own.casefold()) for own in frame.columns if own.casefold() in spelled and own not in columns}
    )
    absent = [name for name in columns if name not in frame.columns]
    if absent and len(frame) and (strict or len(absent) == len(columns)):
        raise LikewiseError(f"{where} has no column {absent[0]!r}, which the source's first file has.")
    return frame.with_columns(pl.Series(name, [], pl.String).clear(len(frame)) for name in absent)


def writable(frame: pl.DataFrame, flat: bool = False) -> pl.DataFrame:
    """With text for the columns that JSON cannot hold, or with `flat`, that CSV cannot."""
    return frame.with_columns(
        as_text(column)
        for column in frame
        if column.dtype in (pl.Object, pl.Duration) or holds_bytes(column.dtype) or (flat and column.dtype.is_nested())
    )


def without_columns(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """As `frame.drop`, which would take a name such as * or ^.*$ for a pattern."""
    kept = frame.clone()
    for name in names:
        kept.drop_in_place(name)
    return kept


def holds_bytes(dtype: Any) -> bool:
    """Whether a type is binary, or has a binary part."""
    parts = (
        [field.dtype for field in dtype.fields] if dtype == pl.Struct else [dtype.inner] if dtype.is_nested() else []
    )
    return dtype == pl.Binary or any(map(holds_bytes, parts))


def as_read(column: pl.Series) -> pl.Series:
    """The cells as text, without differences of letter case, Unicode form or spacing."""
    cells = as_text(column).fill_null("").str.normalize("NFKC").str.to_lowercase()
    return cells.str.replace_all(r"\s+", " ").str.strip_chars()
