"""Give plain types to the columns that Arrow, pandas and Hugging Face store in a coded form."""

import json
import uuid
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from likewise.notices import log
from likewise.values.frames import as_text

# pandas counts periods from 1970, as NumPy counts these units.
_UNITS = {"Y-DEC": "Y", "A-DEC": "Y", "M": "M", "D": "D", "h": "h", "min": "m", "s": "s"}
# The 32 digits of a UUID, which include its version and its variant.
_UUID = "^.{12}[1-8].{3}[89ab].{15}$"


def plain_types(frame: pl.DataFrame) -> pl.DataFrame:
    """With text for maps, periods, intervals, JSON and UUIDs."""
    return frame.with_columns(map(_plain, frame))


def _plain(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if isinstance(dtype, pl.BaseExtension):
        column = column.ext.storage()
        if dtype.ext_name() == "pandas.period":
            return _periods(column, json.loads(dtype.ext_metadata() or "")["freq"])
        if dtype.ext_name() == "pandas.interval":
            closed = json.loads(dtype.ext_metadata() or "")["closed"]
            form = "(["[closed in ("left", "both")] + "{}, {}" + ")]"[closed in ("right", "both")]
            return pl.select(pl.format(form, *map(pl.lit, column.struct.unnest())).alias(column.name)).to_series()
    if isinstance(column.dtype, pl.Map):
        return as_text(column)
    if column.dtype == pl.Binary and _holds_uuids(column):
        return pl.Series(column.name, [value and str(uuid.UUID(bytes=value)) for value in column], pl.String)
    return column


def _holds_uuids(column: pl.Series) -> bool:
    """Whether the values are UUIDs. polars drops the type's mark, so the values are checked."""
    values = column.drop_nulls()
    if values.is_empty() or not (values.bin.size() == 16).all():
        return False
    return bool(values.bin.encode("hex").str.contains(_UUID).all())


def _periods(counts: pl.Series, frequency: str) -> pl.Series:
    if frequency == "Q-DEC":
        texts = [None if count is None else f"{1970 + count // 4}Q{count % 4 + 1}" for count in counts]
    elif unit := _UNITS.get(frequency):
        dates = np.datetime_as_string(counts.fill_null(0).to_numpy().astype(f"datetime64[{unit}]"))
        texts = pl.Series(dates, dtype=pl.String).set(counts.is_null(), None).to_list()
    else:
        log.warning("%r is read as counts of the period %s. Save it as dates or text.", counts.name, frequency)
        return counts
    return pl.Series(counts.name, texts, pl.String)


def with_class_names(frame: pl.DataFrame, metadata: Mapping[Any, Any]) -> pl.DataFrame:
    """With names for the numbers of each Hugging Face ClassLabel. There, -1 means no label."""
    try:
        features = json.loads(metadata.get("huggingface") or metadata[b"huggingface"])["info"]["features"].items()
    except (KeyError, ValueError, TypeError, AttributeError):
        return frame
    for name, feature in features:
        names = feature.get("names") if isinstance(feature, dict) else None
        if names and len(names) == 2 and str(names[0]).lower().startswith(("not", "non")):
            continue  # not_duplicate and duplicate: a file of labelled pairs needs the 0 and 1
        if names and name in frame.columns and frame[name].dtype.is_integer() and not (frame[name] >= len(names)).any():
            labels = dict(enumerate(map(str, names)))
            frame = frame.with_columns(frame[name].replace_strict(labels, default=None, return_dtype=pl.String))
    return frame
