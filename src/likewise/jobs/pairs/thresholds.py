"""Help with choosing a minimum score."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from likewise.arrays import Array
from likewise.engine.rows import Hits

_SAMPLES, _BAR = 2, 20


def histogram(
    best: Hits, size: int, preview: Callable[[int], str], other_preview: Callable[[int], str]
) -> pl.DataFrame:
    """How many of `size` items have their best score in each tenth, with sample pairs from it."""
    bands = np.minimum(np.floor(best.scores * 10 + 1e-9), 9).astype(np.int64)
    counts = np.bincount(bands, minlength=10)
    counts[0] += size - len(bands)
    rows = []
    for band in np.flatnonzero(counts)[::-1].tolist():
        inside = np.flatnonzero(bands == band)
        inside = inside[np.argsort(-best.scores[inside], kind="stable")]
        picks = dict.fromkeys(
            inside[(2 * np.arange(_SAMPLES) + 1) * len(inside) // (2 * _SAMPLES)] if len(inside) else ()
        )
        head = (
            f"{band / 10:.1f} to {(band + 1) / 10:.1f}",
            counts[band],
            "█" * -(-_BAR * counts[band] // counts.max()),
        )
        samples: list[tuple[Any, ...]] = [
            (best.scores[at], preview(best.rows[at]), other_preview(best.others[at])) for at in picks
        ]
        rows += [(*((None,) * 3 if n else head), *sample) for n, sample in enumerate(samples or [(None,) * 3])]
    schema = {"band": pl.String, "items": pl.Int64, "bar": pl.String, "score": pl.Float64}
    return pl.DataFrame(rows, schema | {"item": pl.String, "other": pl.String}, orient="row")


def precision_and_recall(scores: Array, right: Array, possible: int, lowest: float) -> pl.DataFrame:
    """A row for each threshold, for found pairs with these scores, of which `right` marks the true ones."""
    rows = []
    for threshold in np.arange(20, round(lowest * 20) - 1, -1) / 20:
        found = (scores >= threshold) & (scores > 0)
        count, true = int(found.sum()), int(right[found].sum())
        rows.append(
            (
                threshold,
                count,
                true / count if count else None,
                true / max(possible, 1),
                2 * true / max(count + possible, 1),
            )
        )
    schema = {"min_score": pl.Float64, "pairs": pl.Int64} | dict.fromkeys(("precision", "recall", "f1"), pl.Float64)
    return pl.DataFrame(rows, schema, orient="row")
