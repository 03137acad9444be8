"""likewise's weights, for use in a scikit-learn pipeline."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from re import Pattern
from typing import Any, Literal, get_args

import numpy as np
import polars as pl

from likewise.api.signatures import described
from likewise.arrays import Array, Sparse, reciprocal, row_sums, scale_rows, sparse_rows
from likewise.corpus.reading import read_settings
from likewise.errors import LikewiseError, unknown
from likewise.fields.lexicon import Lexicon
from likewise.io.read.objects import frame_from_object
from likewise.keywords import declared
from likewise.options import Idf, Names, Path, Preset, Tf, Words
from likewise.parallel import check_not_forked
from likewise.settings import Settings
from likewise.text.counter import TermCounter
from likewise.text.counts import Counts, numbered
from likewise.text.languages import language_of, stems
from likewise.text.words import fold
from likewise.values.frames import as_text

_SETTINGS = declared(Words)
Norm = Literal["l2", "l1"]
_NORMS = (*get_args(Norm), None)


@dataclass(kw_only=True, eq=False, repr=False)
class Vectorizer:
    __doc__ = """Turn texts into TF-IDF rows, as a step of a scikit-learn pipeline.

    >>> Vectorizer().fit_transform(["storm at sea", "calm sea"]).shape
    (2, 4)

    Args:
        norm: How each row is scaled: "l2", "l1" or None.
        vocabulary: The words to keep, in column order; a set is sorted. They are stemmed only if `language` is given.
""" + described(_SETTINGS)

    preset: Preset | None = None
    tf: Tf | None = None
    idf: Idf | None = None
    norm: Norm | None = "l2"
    vocabulary: Iterable[str] | Mapping[str, int] | None = None
    language: str | None = None
    ngrams: int | str | tuple[int, int] | None = None
    stop_words: Path | Names = None
    min_df: int | None = None
    ignore: str | Pattern[str] | Iterable[str | Pattern[str]] | None = None
    threads: int | None = None

    def fit(self, texts: Iterable[str], y: Any = None) -> Vectorizer:
        """Learn the terms of some `texts`, and their frequencies. `y` is ignored.

        Returns: This vectorizer.
        Raises: `LikewiseError` if an option is invalid, or if `texts` is not one column of texts.
        """
        self._fit(texts)
        return self

    def fit_transform(self, texts: Iterable[str], y: Any = None) -> Sparse:
        """Do `fit` and then `transform`, and read the `texts` only once. `y` is ignored.

        Returns: A SciPy CSR array, with a row for each text and a column for each term.
        Raises: `LikewiseError`, as `fit` does.
        """
        return self._rows(self._fit(texts))

    def transform(self, texts: Iterable[str]) -> Sparse:
        """Turn `texts` into rows. Without a preset or vocabulary, unseen words add to a row's length, as in a query.

        Returns: A SciPy CSR array, with a row for each text and a column for each term.
        Raises: `LikewiseError` before `fit`. It is also scikit-learn's `NotFittedError`.
        """
        lexicon = self._fitted()
        return self._rows(lexicon.align(_count(texts, lexicon.settings)))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the columns. `input_features` is ignored.

        Returns: A NumPy array with the word of each column.
        Raises: `LikewiseError` before `fit`.
        """
        labels = self._fitted().labels
        return np.array((labels if self._order is None else labels.gather(self._order)).to_list(), object)

    @property
    def idf_(self) -> Array:
        """The idf of each column."""
        if not self.__sklearn_is_fitted__():
            raise AttributeError("idf_ is known only after fit.")
        return self._lexicon.idf if self._order is None else self._lexicon.idf[self._order]

    def _fit(self, texts: Iterable[str]) -> Counts:
        check_not_forked()
        if self.norm not in _NORMS:
            raise unknown("norm", self.norm, map(str, _NORMS))
        settings = read_settings({name: getattr(self, name) for name in _SETTINGS})
        counts = _count(texts, settings)
        self._order: Array | None = None
        if self.vocabulary is None:
            whole, aligned = Lexicon.fit(counts, language_of(settings), settings)
            self._lexicon = whole.without_rare()
            return aligned if len(whole) == len(self._lexicon) else self._lexicon.align(counts)
        words = sorted(self.vocabulary) if isinstance(self.vocabulary, Set) else self.vocabulary
        given = pl.Series(
            sorted(words, key=words.__getitem__) if isinstance(words, Mapping) else list(words), dtype=pl.String
        )
        language = language_of(settings) if self.language else "none"
        folded = pl.Series(
            [fold(word, language) if settings.rules.own else word.lower() for word in given], dtype=pl.String
        )
        keys, self._order = numbered(stems(folded, language))
        if len(keys) < len(given):
            repeated = given.filter(pl.Series(self._order).is_duplicated()).to_list()
            raise LikewiseError(f"The vocabulary has words that are one term: {', '.join(repeated[:6])}. Keep one.")
        labels = given.gather(np.argsort(self._order))
        lexicon = Lexicon(keys, labels, np.zeros(len(keys)), len(counts), len(counts), language, settings)
        aligned = lexicon.align(counts)
        self._lexicon = replace(lexicon, df=np.bincount(aligned.matrix.indices, minlength=len(keys))[: len(keys)])
        return aligned

    def _rows(self, aligned: Counts) -> Sparse:
        if self._order is not None:
            aligned = Counts(self._lexicon.labels, aligned.matrix[:, : len(self._order)])
        rows = self._lexicon.weigh(aligned, unit=self.norm == "l2")
        if self.norm == "l1":
            rows = scale_rows(rows, reciprocal(row_sums(rows, rows.data)))
        if self._order is not None:
            rows = rows[:, self._order].sorted_indices()
        rows = rows if rows.shape[1] == len(self._lexicon) else rows[:, : len(self._lexicon)]
        return sparse_rows(rows.data, rows.indices, rows.indptr, rows.shape[1])

    def _fitted(self) -> Lexicon:
        if not self.__sklearn_is_fitted__():
            raise _not_fitted("This Vectorizer has seen no texts yet. Call fit first.")
        return self._lexicon

    # The rest is what scikit-learn asks of a step in a pipeline.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the options. `deep` is ignored.

        Returns: A dict of all options, by name.
        """
        return {name: getattr(self, name) for name in (*_SETTINGS, "norm", "vocabulary")}

    def set_params(self, **options: Any) -> Vectorizer:
        """Change `options`, for the next `fit`.

        Returns: This vectorizer.
        Raises: `LikewiseError` if there is no option of that name.
        """
        for name, value in options.items():
            if name not in self.get_params():
                raise unknown("option", name, self.get_params())
            setattr(self, name, value)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_lexicon")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(False), TransformerTags(), input_tags=InputTags(string=True, two_d_array=False))

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self.get_params().items() if value is not None)
        return f"Vectorizer({', '.join(given)})"


def _not_fitted(message: str) -> Exception:
    """An error that is also scikit-learn's NotFittedError, if the program has imported that and so could catch it."""
    if (exceptions := sys.modules.get("sklearn.exceptions")) is None:
        return LikewiseError(message)
    members = {"__reduce__": lambda _: (_not_fitted, (message,))}  # so that it can come back from a worker process
    error: Exception = type("NotFittedError", (LikewiseError, exceptions.NotFittedError), members)(message)
    return error


def _count(texts: Iterable[str], settings: Settings) -> Counts:
    check_not_forked()
    if isinstance(texts, str):
        raise LikewiseError("Give a list of texts, not one string: [text].")
    frame = frame_from_object(texts.reset_index(drop=True) if hasattr(texts, "reset_index") else texts)
    if frame.width != 1:
        raise LikewiseError(f"Give one column of texts, not {frame.width}.")
    return TermCounter(settings).count(as_text(frame.to_series()))
