"""Give each entity an id that stays the same from run to run, and never comes to mean another thing.

A counter would have to remember the ids of entities that are gone. So a new id is a hash of the entity's first row.
"""

from hashlib import blake2b

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.linkage.merge.stack import Stack
from likewise.values.frames import as_text

_BYTES = 7  # two of a million ids, or a new and a retired one, are the same once in 100,000 jobs


def entity_ids(stack: Stack, entities: Array, votes: pl.DataFrame | None, taken: set[str]) -> pl.DataFrame:
    """`entity` for each of today's entities; and with the `votes` of an earlier result, what its `change` is.

    An earlier id goes to the entity that has most of its rows. `taken` has all the earlier ids.
    """
    firsts = np.unique(entities, return_index=True)[1]
    ids: list[str | None] = [None] * len(firsts)
    changes: list[str | None] = ["new"] * len(firsts)
    if votes is not None:
        counts = (
            votes.group_by("entity", "earlier").len().sort("len", "entity", "earlier", descending=[True, False, False])
        )
        inherited: set[str] = set()
        joined: dict[int, list[str]] = {}
        for entity, earlier, _ in counts.iter_rows():
            joined.setdefault(entity, []).append(earlier)
            if ids[entity] is None and earlier not in inherited:
                ids[entity] = earlier
                inherited.add(earlier)
        are_split = {*counts.filter(pl.col("earlier").is_duplicated())["earlier"]}
        for entity, own in joined.items():
            told = [
                ("split" if earlier == ids[entity] else f"split from {earlier}")
                if earlier in are_split
                else f"joined {earlier}"
                for earlier in own
                if earlier in are_split or earlier != ids[entity]
            ]
            changes[entity] = "; ".join(told) or None
    new = [entity for entity, own in enumerate(ids) if own is None]
    for entity, cells in zip(new, _row_texts(stack, firsts[new]), strict=True):
        name = _hashed(cells)
        while name in taken:
            name = _hashed(name)
        ids[entity] = name
        taken.add(name)
    table = pl.DataFrame({"entity": ids}, {"entity": pl.String})
    return table if votes is None else table.with_columns(change=pl.Series(changes, dtype=pl.String))


def _row_texts(stack: Stack, rows: Array) -> pl.Series:
    """The cells, and the id unless it may be a row number."""
    is_numbered = pl.Series(np.array(stack.renumber)[stack.source_of[rows]])
    cells = [
        as_text(stack.ids).gather(rows).set(is_numbered, None),
        *(as_text(own.gather(rows)) for own in stack.frame),
    ]
    return pl.select(pl.concat_str([pl.lit(own) for own in cells], separator="\t", ignore_nulls=True)).to_series()


def _hashed(text: str) -> str:
    return "E-" + blake2b(text.encode(), digest_size=_BYTES).hexdigest()
