"""Convert from and to the tables of other libraries, which are imported only when needed."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from likewise.errors import LikewiseError
from likewise.io.read.arrow_types import plain_types, with_class_names
from likewise.io.read.json_files import items_of
from likewise.io.read.npy import frame_from_matrix
from likewise.values.frames import column_of, distinct_names, frame_of


def is_pandas(source: Any) -> bool:
    """Whether results for this source should be pandas frames."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame | pandas.Series)


def frame_from_object(source: Any) -> pl.DataFrame:
    """A frame from texts, mappings, or a pandas, polars, Arrow or Hugging Face table."""
    if is_pandas(source):
        return _from_pandas(source)
    if isinstance(source, np.ndarray) and source.ndim > 1 and source.dtype.kind in "fiub":
        return frame_from_matrix(source, "The array")
    if isinstance(source, pl.LazyFrame):
        return plain_types(source.collect())
    if isinstance(source, pl.Series):
        return source.to_frame(source.name or "text")
    if isinstance(source, pl.DataFrame):
        return plain_types(source)
    if isinstance(source, Mapping):
        if source and all(hasattr(split, "with_format") for split in source.values()):
            raise LikewiseError(
                f"This DatasetDict has the splits {', '.join(source)}. Choose one: dataset[{next(iter(source))!r}]."
            )
        columns = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in source.items()}
        columns = {name: list(value) if isinstance(value, range) else value for name, value in columns.items()}
        if columns and all(isinstance(value, list) and not value for value in columns.values()):
            return pl.DataFrame(schema=dict.fromkeys(distinct_names(map(str, columns)), pl.String))
        return frame_of(items_of(columns, "the mapping"), "the mapping")
    if hasattr(source, "with_format") and hasattr(source, "__len__"):  # a Hugging Face Dataset
        source = source.with_format("arrow")[:]
    if hasattr(source, "__arrow_c_stream__") and hasattr(source, "schema"):
        return with_class_names(plain_types(pl.DataFrame(source)), getattr(source.schema, "metadata", None) or {})
    if hasattr(source, "to_pylist"):
        source = source.to_pylist()
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise LikewiseError(f"A source is a path, a list of texts or dicts, or a table; not {type(source).__name__}.")
    return frame_of(list(source), "the list")


def _from_pandas(source: Any) -> pl.DataFrame:
    frame = source if source.ndim == 2 else source.to_frame("text" if source.name is None else source.name)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for name, (_, column) in zip(distinct_names(map(str, frame.columns)), frame.items(), strict=True):
        values = column.to_numpy()
        if values.dtype.kind in "iufbM" and values.dtype == column.dtype:
            values = values.astype("datetime64[ms]") if values.dtype == "datetime64[s]" else values  # polars has no s
            columns.append(pl.Series(name, values, nan_to_null=True))
        else:
            columns.append(column_of(name, column.astype(object).where(column.notna(), None).tolist()))
    return pl.DataFrame(columns)


def original_ids(source: Any, ids: pl.Series) -> dict[str, Any]:
    """For a pandas source whose ids had to become text, as UUIDs do: what each one was."""
    if not is_pandas(source) or ids.dtype != pl.String:
        return {}
    levels = [source.index.get_level_values(at) for at, name in enumerate(source.index.names) if name is not None]
    spelled = set(ids.drop_nulls())
    for values in [*(column for _, column in (source.items() if source.ndim == 2 else ())), *levels]:
        if len(values) and str(next(iter(values))) in spelled and spelled.issubset(map(str, values)):
            return {str(value): value for value in values if not isinstance(value, str)}
    return {}


def to_pandas(frame: pl.DataFrame, originals: Mapping[str, Mapping[str, Any]] | None = None) -> Any:
    """`originals` has the result of `original_ids`, by column. polars' own conversion would need pyarrow."""
    import pandas

    def converted(column: pl.Series) -> Any:
        if own := (originals or {}).get(column.name):
            return pandas.Series([own.get(value, value) for value in column])
        if column.dtype in (pl.Int128, pl.UInt128):
            return pandas.Series(column.to_list(), dtype=object)
        if column.dtype.is_integer() and column.null_count():  # NumPy would round them to floats
            return pandas.array(column.to_list())
        return pandas.Series(column.to_list(), dtype=object) if column.dtype.is_nested() else column.to_numpy()

    return pandas.DataFrame({column.name: converted(column) for column in frame})
