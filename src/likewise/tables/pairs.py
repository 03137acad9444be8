"""Read a file of pairs of ids: known matches, or pairs with a rating."""

from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.errors import LikewiseError
from likewise.notices import log
from likewise.settings import Settings
from likewise.tables.frames import as_text, stacked
from likewise.tables.joining import first_column
from likewise.tables.numbers import read_numbers
from likewise.tables.records import Records
from likewise.tables.sources import name_of, read_table

_RATING_NAMES = ("score", "rating", "similarity", "label", "relevance", "match", "ismatch", "isduplicate")
_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


class Pairs(NamedTuple):
    """Positions in the left and the right records."""

    rows: Array
    others: Array
    ratings: Array | None


def read_pairs(source: Any, left: Records, right: Records) -> Pairs:
    """The id columns are the two that hold most ids. One named `id` is a last resort: it often numbers the pairs."""
    if isinstance(source, list) and source and isinstance(source[0], tuple | list):
        source = [dict(zip(("a", "b", "score"), pair, strict=False)) for pair in source]
    frame = read_table(source, Settings(text=(*_RATING_NAMES, "id_a", "id_b", "other_id")))
    if sum(name in left.spelled_ids or name in right.spelled_ids for name in frame.columns) >= 2:  # there is no header
        names = dict(zip(frame.columns, ("a", "b", "score"), strict=False))
        frame = stacked([pl.DataFrame({name: [name] for name in frame.columns}), frame]).rename(names)
    rating = first_column(frame, _RATING_NAMES)
    columns = [as_text(c).str.strip_chars() for c in frame if rating is None or c.name != rating.name]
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
    for side, at in enumerate(chosen):
        if len(strangers := np.flatnonzero(places[side][at] < 0)):
            row = int(strangers[0])
            raise LikewiseError(
                f"In row {row + 1} of {name_of(source)}, {columns[at].name} {columns[at][row]!r} is no item's id."
            )
    log.info("Pairs of %s and %s.", *(columns[at].name for at in chosen))
    pairs = Pairs(places[0][chosen[0]], places[1][chosen[1]], None)
    if rating is None:
        return pairs
    values = read_numbers(as_text(rating).str.to_lowercase().replace(_TRUTHS)).values
    if np.isnan(values).any():
        raise LikewiseError(f"Row {np.isnan(values).argmax() + 1} of {name_of(source)} has no {rating.name}.")
    return pairs._replace(ratings=values)
