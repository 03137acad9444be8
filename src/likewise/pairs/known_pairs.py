"""Read a file of pairs of ids: known matches, or pairs with a rating."""

from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.io.read.sources import is_path, name_of, read_table
from likewise.notices import log
from likewise.pairs.labels import as_digits, label_column, read_labels
from likewise.records.records import Records
from likewise.schema import headers
from likewise.settings import Settings
from likewise.values.columns import first_column
from likewise.values.frames import as_text, stacked
from likewise.values.numbers import read_numbers

# These names tell the reader that a first line with one of them is a header.
_HEADERS = Settings.of({"text": (*headers.LABELS, *headers.PAIR_RATINGS, "id_a", "id_b", "other_id")})


class KnownPairs(NamedTuple):
    """Positions in the left and the right records."""

    rows: Array
    others: Array
    ratings: Array | None
    partial: bool = False  # only these pairs were judged, so any other pair may be right too


def read_pairs(source: Any, left: Records, right: Records) -> KnownPairs:
    """Read pairs. The two columns with most known ids are used; `id` comes last, as it often numbers the pairs."""
    if isinstance(source, list) and source and isinstance(source[0], tuple | list):
        source = [dict(zip(("a", "b", "score"), pair, strict=False)) for pair in source]
    frame = read_table(source, _HEADERS)
    names = dict(zip(frame.columns, ("a", "b", "score"), strict=False))
    if sum(name in left.spelled_ids or name in right.spelled_ids for name in frame.columns) >= 2:  # there is no header
        frame = stacked([pl.DataFrame({name: [name] for name in frame.columns}), frame]).rename(names)
    elif frame.columns[:2] == ["column_1", "column_2"]:
        frame = frame.rename(names)
    is_result = {"id", "other_id"} <= set(frame.columns)
    label = _label_column(frame, is_result)
    rating = first_column(frame, headers.PAIR_RATINGS) if label is None else label
    ids = frame.select("id", "other_id") if is_result else frame
    columns = [as_text(c).str.strip_chars().replace("", None) for c in ids if rating is None or c.name != rating.name]
    if len(columns) < 2 or frame.is_empty():
        raise LikewiseError(f"{name_of(source)} needs two columns of ids, and at least one row.")
    places = [
        [c.replace_strict(side.spelled_ids, np.arange(len(side)), default=-1).to_numpy() for c in columns]
        for side in (left, right)
    ]
    choices = sorted(
        permutations(range(len(columns)), 2), key=lambda pair: any(columns[at].name == "id" for at in pair)
    )
    chosen = max(choices, key=lambda pair: sum(int((places[side][at] >= 0).sum()) for side, at in enumerate(pair)))
    values: Array | None
    if label is not None:
        values = read_labels(label, name_of(source), 1 + is_path(source), graded=True)
    else:
        values = None if rating is None else read_numbers(as_digits(rating)).values
    unlabelled = np.isnan(values) if values is not None and label is not None else np.zeros(len(frame), bool)
    # A row with one id is an item that has no match.
    used = ~unlabelled & (columns[chosen[0]].is_not_null() & columns[chosen[1]].is_not_null()).to_numpy()
    if not used.any():
        raise LikewiseError(f"No row of {name_of(source)} has two ids{'' if label is None else ' and a label'}.")
    for side, at in enumerate(chosen):
        if len(unknown := np.flatnonzero(used & (places[side][at] < 0))):
            row = int(unknown[0])
            raise LikewiseError(
                f"In row {row + 1} of {name_of(source)}, {columns[at].name} {columns[at][row]!r} is no item's id."
            )
    log.info("Pairs of %s and %s.", *(columns[at].name for at in chosen))
    pairs = KnownPairs(places[0][chosen[0]][used], places[1][chosen[1]][used], None)
    if rating is None or values is None:
        return pairs
    if (missing := used & np.isnan(values)).any():
        raise LikewiseError(f"Row {missing.argmax() + 1} of {name_of(source)} has no {rating.name}.")
    is_reviewed = is_result and label is not None and "score" in frame.columns
    return pairs._replace(ratings=values[used], partial=is_reviewed or bool(unlabelled.any()))


def _label_column(frame: pl.DataFrame, is_result: bool) -> pl.Series | None:
    """The column of a person's answers. It is preferred to a score, which likewise may have written."""
    label = label_column(frame)
    if label is None or is_result or first_column(frame, headers.PAIR_RATINGS) is None:
        return label
    return label if as_digits(label).str.contains(r"^\d").any() else None
