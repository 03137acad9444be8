"""Tell an update of known items from a file of other items that reuses their ids."""

import numpy as np
import polars as pl

from likewise.arrays import Array, column_sums, unit_rows, with_values
from likewise.corpus.corpus import Corpus
from likewise.errors import LikewiseError
from likewise.fields.terms import TermField
from likewise.fields.tfidf import TextField
from likewise.text.counts import Counts

# Two versions of one item reach this cosine. Two different items seldom do.
_RELATED = 0.2
_SAMPLE = 1000


def check_replacements(old: Corpus, new: Corpus) -> None:
    """Refuse new rows whose ids restart the numbering, if half of them are unlike the items that they replace."""
    if not _counts_again(old.records.spelled_ids, new.records.spelled_ids):
        return
    sides = [corpus.records.spelled_ids.to_frame("id").with_row_index() for corpus in (old, new)]
    shared = sides[0].join(sides[1], on="id", maintain_order="right").head(_SAMPLE)
    before, after = old.take(shared["index"].to_numpy()), new.take(shared["index_right"].to_numpy())
    others = np.flatnonzero(~_related(before, after))
    if len(others) and 2 * len(others) >= len(shared):
        raise LikewiseError(
            "The new rows count their ids from the start again, and are not the items that have those ids:\n"
            f"  old {before.records.preview(others[0])}\n  new {after.records.preview(others[0])}\n"
            "Nothing was changed. Give `--id none` to add them as new items, or `--replace=True` to replace."
        )


def _counts_again(old_ids: pl.Series, new_ids: pl.Series) -> bool:
    """Whether the new ids are running numbers, such as 1, 2, 4 or T1, T2, from where the old ones begin."""
    old, new = (
        ids.str.extract(r"^\D*(\d{1,15})$").cast(pl.Int64).drop_nulls().to_numpy() for ids in (old_ids, new_ids)
    )
    if len(new) < max(2, len(new_ids)) or not len(old):
        return False
    return bool(new.min() <= max(1, old.min()) and new.max() - new.min() < 2 * len(new))


def _related(before: Corpus, after: Corpus) -> Array:
    """For each position, whether the two rows have the same title or enough of the same terms."""
    size, names = len(before), list(before.fields_like(TextField)) or list(before.fields_like(TermField))
    related = np.full(size, not names)
    for name in names:
        counts = Counts.stacked([before.features[name][Counts], after.features[name][Counts]]).matrix
        idf = np.log((2 * size + 1) / np.maximum(column_sums(counts, weighted=False), 1))
        rows = unit_rows(with_values(counts, idf[counts.indices]))
        related |= rows[:size].multiply(rows[size:]).sum(axis=1) >= _RELATED
    if before.records.titles is not None and after.records.titles is not None:
        related |= (before.records.titles == after.records.titles).fill_null(False).to_numpy()
    return related
