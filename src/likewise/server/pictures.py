"""The column that holds the addresses of the items' pictures."""

import re

import polars as pl

from likewise.errors import LikewiseError, UnknownNameError
from likewise.server.live import Served, records_of
from likewise.values.frames import as_text

_ADDRESS = r"(?i)^\s*https?://\S"
_PICTURE = r"(?i)^\s*https?://\S+\.(jpe?g|png|gif|webp|avif|svg)([?#]\S*)?\s*$"
_NAME = re.compile(r"image|img|picture|photo|poster|cover|thumb", re.IGNORECASE)
_SAMPLE = 1000


def checked_pictures(collection: Served, name: str, is_narrowed: bool) -> str:
    """The column that `--pictures` names, as the source spells it."""
    try:
        column = records_of(collection).column(name)
    except UnknownNameError:
        if not is_narrowed:
            raise
        raise LikewiseError(f"The pictures' column {name!r} is not among those shown. Add it to `--show`.") from None
    if len(column) and not as_text(column).str.contains(_ADDRESS).any():
        raise LikewiseError(f"`--pictures` needs addresses that start with http:// or https://. {name!r} has none.")
    return column.name


def picture_column(collection: Served) -> str | None:
    """The first column in which most cells are addresses of pictures, to judge by their endings or by its name."""
    for column in records_of(collection).frame.head(_SAMPLE).select(pl.col(pl.String)):
        cells = column.filter(column != "")
        if 2 * cells.str.contains(_ADDRESS if _NAME.search(column.name) else _PICTURE).sum() > len(cells):
            return column.name
    return None
