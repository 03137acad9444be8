"""Read cells as lists of tags."""

import ast
import json
import warnings
from typing import Any

import polars as pl

from likewise.values.frames import as_text

_LISTS = pl.List(pl.String)
# A comma before these belongs to the name: "Robert Downey, Jr."
_NAME_ENDING = r",(\s*(?:[JS]r|Inc|Ltd|LLC)\b)"
# MovieLens writes this for a film with no genres.
_NO_TAG = ["", "(no genres listed)"]


def tag_lists(column: pl.Series) -> pl.Series:
    """The tags of each cell: a list, JSON with names or objects, or text with one kind of separator.

    A cell is split at `|`, or else at `;`, or else at commas. No cell's tags depend on another cell, or an
    item that is added to an index would get other tags than in a fresh build.
    """
    name = column.name
    if column.dtype != _LISTS:
        cells = as_text(column).str.strip_chars()
        nested = cells.str.contains(r"(?s)^(\[.*\]|\{.*\})$").fill_null(False)
        column = _split(cells.set(nested, None))
        if nested.any():
            parsed = [_names_in(cell) if flag else None for cell, flag in zip(cells, nested, strict=True)]
            column = pl.Series(parsed, dtype=_LISTS).zip_with(nested, column)
    tag = pl.element().str.strip_chars()
    return column.list.eval(tag.filter(~tag.is_in(_NO_TAG))).fill_null([]).alias(name)


def _split(cells: pl.Series) -> pl.Series:
    lists = cells.str.replace_all(_NAME_ENDING, "$1").str.split(",")
    for separator in ";|":
        lists = cells.str.split(separator).zip_with(cells.str.contains(separator, literal=True).fill_null(False), lists)
    return lists


def _names_in(cell: str) -> list[str]:
    for parse in (json.loads, _python_literal):
        try:
            value = parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        parts = value if isinstance(value, list | set) else [value]
        return [str(name).encode(errors="replace").decode() for part in parts if (name := _name(part)) is not None]
    return cell[1:-1].split(",")


def _python_literal(cell: str) -> Any:
    """pandas writes lists to CSV as Python spells them."""
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(cell)


def _name(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    named = [part[key] for key in ("name", "title", "label", "tag", "value") if key in part]
    return next(iter(named or [value for value in part.values() if isinstance(value, str)]), None)
