"""List the weight of each term in each item."""

import numpy as np
import polars as pl

from likewise.arrays import Sparse, row_of_each_entry
from likewise.corpus.corpus import Corpus
from likewise.errors import LikewiseError, unknown
from likewise.fields.terms import FIGURES, TermField
from likewise.values import limits
from likewise.values.frames import distinct_names


def _figures(corpus: Corpus) -> dict[str, tuple[pl.Series, dict[str, Sparse]]]:
    """For each field with terms: their labels, and `TermField.figures`."""
    found = {}
    for name, field in corpus.fields_like(TermField).items():
        lexicon = corpus.space.statistics[name].lexicon
        found[name] = lexicon.labels, field.figures(lexicon, corpus.features[name])
    if not found:
        raise LikewiseError("Only text and tags have words. Name a column with `--text`.")
    return found


def weights(corpus: Corpus, wide: str | None, show: tuple[str, ...], k: int | None) -> pl.DataFrame:
    """The list, or with `wide` the grid."""
    return wide_weights(corpus, wide) if wide else long_weights(corpus, show, k)


def long_weights(corpus: Corpus, show: tuple[str, ...], k: int | None = None) -> pl.DataFrame:
    """id, term, count, tf, idf, weight, unit; and field, if there are several. With `k`, the heaviest come first."""
    frames, owners, fields = [], [], _figures(corpus)
    for field, (labels, found) in fields.items():
        frame = pl.DataFrame({"term": labels.gather(found["count"].indices)} | {n: m.data for n, m in found.items()})
        frames.append(frame.select(pl.lit(field).alias("field"), pl.all()) if len(fields) > 1 else frame)
        owners.append(row_of_each_entry(found["count"]))
    items = np.concatenate(owners)
    table = pl.concat(frames)
    if k is None:
        order = np.argsort(items, kind="stable")
    else:
        order = np.lexsort((-table["weight"].to_numpy(), items))
        order = order[np.arange(len(order)) - np.searchsorted(items[order], items[order]) < k]
    return pl.DataFrame(corpus.records.describe(items[order], show, taken=table.columns)).hstack(table[order])


def wide_weights(corpus: Corpus, figure: str) -> pl.DataFrame:
    """A row for each term, and a column for each item."""
    if figure not in FIGURES:
        raise unknown("column", figure, FIGURES)
    fields = _figures(corpus)
    cells = len(corpus) * sum(len(labels) for labels, _ in fields.values())
    if cells > limits.GRID_CELLS:
        raise LikewiseError(
            f"The grid would have {cells:,} cells, past the limit of {limits.GRID_CELLS:,}. Drop `--wide`."
        )
    leading = ["field", "term"] if len(fields) > 1 else ["term"]
    names = distinct_names([*leading, *corpus.records.spelled_ids])[len(leading) :]
    frames = []
    for field, (labels, found) in fields.items():
        terms = labels.to_frame("term").with_columns(field=pl.lit(field)).select(leading)
        grid = found[figure].toarray()
        if figure == "idf":  # it belongs to the word, whichever items hold it
            grid[:] = corpus.space.statistics[field].lexicon.idf
        frames.append(terms.hstack([pl.Series(name, row) for name, row in zip(names, grid, strict=True)]))
    return pl.concat(frames)
