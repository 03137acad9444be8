"""The column that holds the addresses of the items' pictures."""

import re

import polars as pl

from likewise.api.serve import Served
from likewise.errors import LikewiseError, UnknownNameError
from likewise.schema.headers import PICTURE_PATTERN
from likewise.values.frames import as_text

_ADDRESS = r"(?i)^\s*https?://\S"
_PICTURE = r"(?i)^\s*https?://\S+\.(jpe?g|png|gif|webp|avif|svg)([?#]\S*)?\s*$"
_SAMPLE = 1000


def checked_pictures(collection: Served, name: str, is_narrowed: bool) -> str:
    """The column that `--pictures` names, as the source spells it."""
    try:
        column = collection.records.column(name)
    except UnknownNameError:
        if not is_narrowed:
            raise
        raise LikewiseError(f"The pictures' column {name!r} is not among those shown. Add it to `--show`.") from None
    if len(column) and not as_text(column).str.contains(_ADDRESS).any():
        raise LikewiseError(f"`--pictures` needs addresses that start with http:// or https://. {name!r} has none.")
    return column.name


def picture_column(collection: Served) -> str | None:
    """The first column in which most cells are addresses of pictures, to judge by their endings or by its name."""
    for column in collection.records.frame.head(_SAMPLE).select(pl.col(pl.String)):
        cells = column.filter(column != "")
        if 2 * cells.str.contains(_ADDRESS if re.search(PICTURE_PATTERN, column.name) else _PICTURE).sum() > len(cells):
            return column.name
    return None
