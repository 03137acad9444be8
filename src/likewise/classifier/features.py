"""What a classifier sees of each item: its fields by the measure, and the word pairs and spelling of short texts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from likewise.arrays import Sparse, sparse_rows
from likewise.corpus.corpus import Corpus
from likewise.corpus.reading import corpus_of
from likewise.corpus.vectors import Vectors
from likewise.notices import silenced
from likewise.schema.profile import SAMPLE_ROWS, mean_words

_SHORT = 60  # words. A longer text has evidence enough in its words, and its pairs would take several times as long.
_PAIRS, _SPELLING = 0.6, 1.0  # the lengths of those vectors, beside 1 for the fields
_MEANING = 2.0  # what a dense part is multiplied by, since all its values are small


class Features(NamedTuple):
    """A row for each item. `names` has the `field` and the `term` of each column."""

    matrix: Sparse
    names: pl.DataFrame


def features_of(corpus: Corpus) -> Features:
    """A preset keeps to its own terms."""
    frame, roles, settings = corpus.records.frame, corpus.records.roles, corpus.settings
    parts = _parts(corpus.vectors, 1, None)
    texts = [own for own in corpus.fields.values() if own.is_text and own.spec.weight != 0]
    short = tuple(own.spec for own in texts if mean_words(own.cells(frame.head(SAMPLE_ROWS))) <= _SHORT)
    if short and settings.rules.own and not settings.ngrams:
        plain = replace(settings.with_measure("tfidf"), merge_by=None)
        for length, term, own in (
            (_PAIRS, None, replace(plain, ngrams=(2, 2))),
            (_SPELLING, "(spelling)", replace(plain, measure="chars", ngrams=(2, 5))),
        ):
            with silenced():  # a text of one word has no pair
                parts += _parts(corpus_of([frame], replace(roles, id=None, fields=short), own).vectors, length, term)
    matrix = sparse.hstack([own.matrix for own in parts], format="csr") if len(parts) > 1 else parts[0].matrix
    return Features(
        sparse_rows(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1]), pl.concat(own.names for own in parts)
    )


def _parts(vectors: Vectors, length: float, term: str | None) -> list[Features]:
    """With a `term`, all columns have that name."""
    names, meanings = [], []
    for span in vectors.spans:
        width, dense_width = (own.stop - own.start for own in (span.columns, span.dense_columns))
        has_terms = (
            term is None
            and isinstance(span.notes, pl.Series)
            and span.notes.dtype == pl.String
            and len(span.notes) == width
        )
        terms = span.notes if has_terms else pl.repeat(term or "(value)", width, eager=True)
        names.append(pl.DataFrame({"term": terms}, {"term": pl.String}).with_columns(field=pl.lit(span.name)))
        meanings.append(pl.DataFrame({"term": ["(meaning)"] * dense_width, "field": span.name}, names[0].schema))
    rows = vectors.rows
    found = [Features(rows.sparse * length if length != 1 else rows.sparse, pl.concat(names))]
    if rows.dense.shape[1]:
        found.append(Features(sparse.csr_array(rows.dense.astype(np.float64) * _MEANING), pl.concat(meanings)))
    return found
