"""The examples and the new items as one corpus."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import corpus_of
from likewise.errors import LikewiseError
from likewise.notices import log
from likewise.records.records import Records
from likewise.schema.inference import id_column, settle
from likewise.schema.roles import Roles
from likewise.settings import Settings
from likewise.values.columns import find_column
from likewise.values.frames import as_read, stacked, without_columns

MOST_LABELS = 1000  # each has a weight for every term


class Labels(NamedTuple):
    """`numbers` has each row's place in `names`, or -1 if it has no label. Case and spacing make no other label."""

    numbers: Array
    names: pl.Series

    @classmethod
    def of(cls, column: pl.Series) -> "Labels":
        """Refuses a column that cannot be learned."""
        keys = as_read(column).replace("", None)
        numbers = keys.rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1
        if column.dtype.is_nested():
            raise LikewiseError(f"The column {column.name!r} holds lists. Each example must have one label.")
        if (count := numbers.max(initial=-1) + 1) < 2:
            raise LikewiseError(f"The column {column.name!r} has fewer than two labels, so there is nothing to choose.")
        if count > MOST_LABELS:
            raise LikewiseError(
                f"The column {column.name!r} has {count:,} labels; the limit is {MOST_LABELS:,}. Try `match`."
            )
        rows = np.flatnonzero(numbers >= 0)
        return cls(numbers, column.gather(rows[np.unique(numbers[rows], return_index=True)[1]]))


class Items(NamedTuple):
    """The corpus has the `examples`, and then the `new` items."""

    corpus: Corpus
    examples: Records
    labels: Labels
    new: Records


def items_of(frame: pl.DataFrame, label: str, new: pl.DataFrame | None, settings: Settings) -> Items:
    """With no `new` table, the rows that have no label are new. Only columns that both fill are compared."""
    labels, rest = Labels.of(frame[label]), without_columns(frame, [label])
    known, unknown = (np.flatnonzero(own) for own in (labels.numbers >= 0, labels.numbers < 0))
    if new is None and not len(unknown):
        raise LikewiseError(
            f"Every item has a label in {label!r}. Leave some empty, or give a second source of new items."
        )
    if new is not None:
        new = new.rename({own: name for name in rest.columns if (own := find_column(name, new.columns))})
    others = rest[unknown] if new is None else new
    is_plain = others.columns == ["text"]
    if not settings.fields and len(others) and not is_plain:
        named = (
            id_column(rest, Roles(None, None, ())),
            *(find_column(own or "", rest.columns) for own in (settings.id, settings.title)),
        )
        empty = [
            name for name in rest.columns if name not in named and not (name in others.columns and others[name].count())
        ]
        if len(empty) == len({*rest.columns} - {*named}):
            raise LikewiseError(f"The new items have none of the examples' columns: {', '.join(empty)}.")
        rest = without_columns(rest, empty)
    if any(find_column(name, [label]) for _, spec in settings.fields for name in spec.split(":")[0].split("+")):
        raise LikewiseError(f"{label!r} is the label, so it cannot be compared too.")
    roles, settings = settle(rest, settings)
    every = Records.of(rest, roles)
    compared = [name for field in roles.fields for name in field.columns]
    if new is None:
        items = every.take(unknown)
    else:
        new = new.rename({"text": roles.texts[-1]}) if is_plain and roles.texts else new
        if len(new) and not {*compared} & {*new.columns}:
            raise LikewiseError(f"The new items have none of the compared columns: {', '.join(compared)}.")
        own_id = None if settings.id == "none" else find_column(roles.id or "id", new.columns) or id_column(new, roles)
        items = Records.of(new, Roles(own_id, roles.title if roles.title in new.columns else None, ()))
        if len(unknown):
            log.warning("Left out %s examples that have no label.", f"{len(unknown):,}")
    examples = every.take(known)
    both = stacked(
        [own.frame[[name for name in compared if name in own.frame.columns]] for own in (examples, items) if len(own)]
    )
    corpus = corpus_of([both], Roles(None, None, roles.fields), replace(settings, merge_by=None))
    return Items(corpus, examples, labels._replace(numbers=labels.numbers[known]), items)
