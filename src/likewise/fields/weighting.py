"""The formulas behind weights: term frequency, inverse document frequency and entropy."""

from collections.abc import Callable

import numpy as np

from likewise.arrays import Array

_TF: dict[str, Callable[[Array], Array]] = {
    "sublinear": lambda count: 1 + np.log(count),
    "count": lambda count: count,
    "binary": np.ones_like,
    "log10p1": lambda count: np.log10(1 + count),
}

_IDF: dict[str, Callable[[int, Array], Array]] = {
    "positive": lambda n, df: np.log((n + 1) / df),
    "none": lambda n, df: np.ones(len(df)),
    "ln": lambda n, df: np.log(n / df),
    "log2": lambda n, df: np.log2(n / df),
    "log10": lambda n, df: np.log10(n / df),
    "ln+1": lambda n, df: np.log(n / df) + 1,
    "smooth": lambda n, df: np.log((1 + n) / (1 + df)) + 1,
}


def term_frequency(formula: str, counts: Array) -> Array:
    """The tf of each count. Counts are small, so a table is quicker than a logarithm for each."""
    table = np.arange(counts.max(initial=0) + 1, dtype=np.float64)
    table[1:] = _TF[formula](table[1:])
    return np.asarray(table.take(counts))


def inverse_document_frequency(formula: str, size: int, df: Array) -> Array:
    """The idf of terms that `df` of `size` items hold. A df of 0 counts as 1, except where the formula allows 0."""
    return _IDF[formula](max(size, 1), df if formula == "smooth" else np.maximum(df, 1))


def variety(values: Array) -> float:
    """The entropy of the values, as a share of the most that it could be."""
    shares = np.unique(values, return_counts=True)[1] / max(len(values), 1)
    return float(-shares @ np.log(shares) / np.log(len(values))) if len(values) > 1 else 1.0
