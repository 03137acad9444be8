"""What each word is worth."""

import numpy as np
import polars as pl

from likewise.arrays import Sparse, row_of_each_entry, unit_rows, with_values
from likewise.corpus.corpus import Corpus
from likewise.errors import LikewiseError, unknown
from likewise.fields.weighting import term_frequency
from likewise.values import limits
from likewise.values.frames import distinct_names

FIGURES = ("count", "tf", "idf", "weight", "unit")


def figures(corpus: Corpus, field: str) -> dict[str, Sparse]:
    """Each of FIGURES as an items × terms matrix. All have the same entries."""
    lexicon = corpus.space.lexicons[field]
    aligned = lexicon.align(corpus.features.counts[field])
    counts, weights = aligned.matrix, lexicon.weigh(aligned)
    tf = with_values(counts, term_frequency(lexicon.settings.tf_formula, counts.data))
    idf = with_values(counts, lexicon.idf[counts.indices])
    return dict(zip(FIGURES, (counts.astype(np.int64), tf, idf, weights, unit_rows(weights)), strict=True))


def _fields(corpus: Corpus) -> list[str]:
    if not corpus.space.lexicons:
        raise LikewiseError("Only text and tags have words. Name a column with `--text`.")
    return list(corpus.space.lexicons)


def long_weights(corpus: Corpus, show: tuple[str, ...]) -> pl.DataFrame:
    """id, term, count, tf, idf, weight, unit; and field, if there are several."""
    frames, owners = [], []
    for field in _fields(corpus):
        found = figures(corpus, field)
        terms = corpus.space.lexicons[field].labels.gather(found["count"].indices)
        frame = pl.DataFrame({"term": terms} | {name: matrix.data for name, matrix in found.items()})
        frames.append(frame.select(pl.lit(field).alias("field"), pl.all()) if len(_fields(corpus)) > 1 else frame)
        owners.append(row_of_each_entry(found["count"]))
    items = np.concatenate(owners)
    order = np.argsort(items, kind="stable")
    table = pl.concat(frames)[order]
    described = corpus.records.describe(items[order], show)
    return pl.DataFrame(c.alias(f"shown_{c.name}") if c.name in table.columns else c for c in described).hstack(table)


def wide_weights(corpus: Corpus, figure: str) -> pl.DataFrame:
    """A row for each term, and a column for each item."""
    if figure not in FIGURES:
        raise unknown("column", figure, FIGURES)
    fields = _fields(corpus)
    cells = len(corpus) * sum(map(len, corpus.space.lexicons.values()))
    if cells > limits.GRID_CELLS:
        raise LikewiseError(
            f"The grid would have {cells:,} cells, past the limit of {limits.GRID_CELLS:,}. Drop `--wide`."
        )
    leading = ["field", "term"] if len(fields) > 1 else ["term"]
    names = distinct_names([*leading, *corpus.records.spelled_ids])[len(leading) :]
    frames = []
    for field in fields:
        terms = corpus.space.lexicons[field].labels.to_frame("term").with_columns(field=pl.lit(field)).select(leading)
        grid = figures(corpus, field)[figure].toarray()
        frames.append(terms.hstack([pl.Series(name, row) for name, row in zip(names, grid, strict=True)]))
    return pl.concat(frames)
